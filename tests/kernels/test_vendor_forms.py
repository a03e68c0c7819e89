"""Our headers accept a form of a call only if the vendor's do.

Each expectation was checked by parsing the same text with the headers of CANN 9 and of CANN 8.1, except that
those of the elementwise calls, `Duplicate`, `Copy` and `Cast` were read from CANN 9's declarations.
"""

import re

from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import INCLUDE
from ascendlab.spec.chips import DEFAULT_CHIP, chip_defines

# A form names these as `$x`. A name that starts with `c` is const.
OPERANDS = """
using namespace AscendC;
struct Operands {
    static int n;
    static bool yes;
    static float f;
    static RoundMode mode;
    static uint64_t mask[2], rows[16];
    static const uint64_t cmask[2], crows[16];
    static uint32_t shape[2];
    static LocalTensor<float> x;
    static const LocalTensor<float> cx;
    static LocalTensor<half> h;
    static LocalTensor<int8_t> i8;
    static LocalTensor<uint8_t> u8;
    static const LocalTensor<uint8_t> cu8;
    static LocalTensor<int32_t> i32;
    static LocalTensor<uint32_t> u32;
    static GlobalTensor<float> g;
    static const GlobalTensor<float> cg;
    static GlobalTensor<int32_t> gi;
    static TQue<TPosition::VECIN, 1> q;
    static TBuf<> buffer;
    static ListTensorDesc list;
    static const ListTensorDesc clist;
    static BinaryRepeatParams strides;
    static DataCopyParams blocks;
    static DataCopyEnhancedParams enhanced;
    static LoadData3DParamsV2<half> image;
    static SoftMaxTiling softmax;
    static LogSoftMaxTiling log_softmax;
    static LayerNormTiling norm;
    static const LayerNormTiling cnorm;
    static PadParams pad;
    static PadTiling pad_tiling;
    static SumParams sum;
    static MeanParams mean;
};
"""

SELECT = "Select($x, $u8, $x, $x, SELMODE::VSEL_TENSOR_TENSOR_MODE, {}, 1, $strides)"

# A form that is refused, and its nearest relative that is accepted.
PAIRS = [
    ("$q.FreeTensor($cx)", "$q.FreeTensor($x)"),
    ("$q.FreeTensor($q.template DeQue<float>())", "$q.EnQue($q.template AllocTensor<float>())"),
    ("$buffer.FreeTensor($cx)", "$buffer.FreeTensor($x)"),
    ("$cg.SetValue(0, $f)", "$cx.SetValue(0, $f)"),
    ("$g.SetGlobalBuffer($g.GetPhyAddr())", "$g.SetGlobalBuffer($cg.GetPhyAddr(0))"),
    ("$x.SetAddrWithOffset($cx, 8)", "$x.SetAddrWithOffset($x, 8)"),
    ("$clist.GetSize()", "$list.GetSize()"),
    ("Add<float, true>($x, $x, $x, $n)", "Adds<float, true>($x, $x, $f, $n)"),
    ("Axpy<float, float, true>($x, $x, $f, $n)", "Axpy<float, float>($x, $x, $f, $n)"),
    ("MulAddDst<float, float, true>($x, $x, $x, $n)", "MulAddDst<float, float>($x, $x, $x, $n)"),
    ("Add($x, $x, $x, $cmask, 1, $strides)", "MulAddDst($x, $x, $x, $cmask, 1, $strides)"),
    ("Muls($x, $x, $f, $cmask, 1, {})", "Muls($x, $x, $f, $mask, 1, {})"),
    ("Sqrt($x, $x, $cmask, 1, {})", "Cast($h, $x, RoundMode::CAST_NONE, $cmask, 1, {})"),
    ("Duplicate($x, $f, $cmask, 1, 1, 8)", "Copy($x, $x, $cmask, 1, {})"),
    ("Cast($h, $x, decltype($mode)::CAST_HYBRID, $n)", "Cast($h, $x, decltype($mode)::CAST_ODD, $n)"),
    ("InitGlobalMemory($g[8], 8, $f)", "InitOutput($g[8], 8, $f)"),
    ("InitGlobalMemory($g, 8)", "InitGlobalMemory($g, 8, $f)"),
    ("WaitPreBlock($gi[0], $i32)", "WaitPreBlock($gi, $i32)"),
    (SELECT.format("$cmask"), SELECT.format("$mask")),
    ("MulCast($i8, $h, $h, $cmask, 1, $strides)", "MulCast($i8, $h, $h, $mask, 1, $strides)"),
    ("CreateVecIndex($x, $f, $cmask, 1, 1, 8)", "CreateVecIndex($x, $f, $mask, 1, 1, 8)"),
    ("CreateVecIndex($cx, $f, 64, 1, 1, 8)", "CreateVecIndex($cx, $f, 64)"),
    ("TransDataTo5HD<half>($crows, $crows, {})", "TransDataTo5HD<half>($rows, $rows, {})"),
    (
        "WholeReduceSum($x, $x, 64, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
        "WholeReduceMax($x, $x, 64, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
    ),
    ("Sort<float, true>($x, $x, $u32, $cx, 1)", "Sort<float, true>($cx, $cx, $u32, $x, 1)"),
    ("DataCopy($x, $i32, $blocks, $enhanced)", "DataCopy($h, $i32, $blocks, $enhanced)"),
    ("LoadData($x, $x, $image)", "LoadData($h, $h, $image)"),
    ("FixpipeParamsV220($n, 1, 1, 1, false, NoQuant)", "FixpipeParamsV220($n, 1, 1, 1, false)"),
    ("Floor($x, $x)", "Trunc($x, $x)"),
    ("Gelu($x, $x, $u8)", "Gelu($x, $x, $u8, 8)"),
    ("Silu($x, $x)", "Silu($x, $x, 8)"),
    ("Log($x, $x, $u8, 8)", "Log2($x, $x, $u8, 8)"),
    ("Exp<float, 4>($x, $x)", "Exp<float, 4>($x, $x, 8)"),
    ("Digamma($x, $x, $cu8, 8)", "Lgamma($x, $x, $cu8, 8)"),
    ("ReGlu($x, $x, $x)", "GeGLU($x, $x, $x)"),
    ("SwiGLU($cx, $x, $x, $f, 8)", "SwiGLU($x, $cx, $cx, $f, 8)"),
    ("SwiGLU($x, $cx, $cx, $f)", "SwiGLU($x, $x, $x, $f)"),
    (
        "Broadcast<float, 2, 1>($x, $x, $shape, $shape, $cu8)",
        "Broadcast<float, 2, 1>($cx, $cx, $shape, $shape, $u8)",
    ),
    ("CumSum($cx, $x, $x, CumSumInfo{})", "CumSum($x, $x, $cx, CumSumInfo{})"),
    ("Mean($x, $x, $sum)", "Mean($x, $x, $mean)"),
    ("Pad($x, $x, PadParams(), $pad_tiling)", "Pad($x, $x, $pad, $cu8, $pad_tiling)"),
    ("PadParams($n, 1)", "UnPadParams($n, 1)"),
    ("SoftMax($h, $x, $x, $h, $softmax)", "SoftMax<half>($h, $x, $x, $h, $softmax)"),
    ("SimpleSoftMax<float>($x, $h, $h, $x, $softmax)", "SimpleSoftMax($h, $h, $h, $h, $softmax)"),
    ("LogSoftMax($x, $x, $x, $x, $log_softmax)", "LogSoftMax($x, $x, $x, $x, $u8, $log_softmax)"),
    ("SoftmaxConfig{$yes, 8}", "SoftmaxConfig($yes, 8, 8)"),
    ("LayerNorm($x, $x, $x, $x, $x, $x, $f, $cnorm)", "LayerNorm($x, $x, $x, $x, $x, $x, $f, $norm)"),
    ("AscendQuant($i8, $x, $x, $f, 8)", "AscendQuant($i8, $x, $x, $f, 8, 8)"),
    ("AscendQuant($i8, $x, $x, $x, 8, 8)", "AscendQuant($i8, $x, $x, $x)"),
    ("DropOutShapeInfo{$shape[0], 8, 8}", "TopKInfo{$n, 32, 8}"),
]
EXPECTED = {
    **{refused: False for refused, _ in PAIRS},
    **{accepted: True for _, accepted in PAIRS},
    "BlockReduceSum($x, $x, 1, $cmask, 1, 1, 8)": True,
    "ReduceMax($x, $x, $x, $cmask, 1, 8)": True,
    "Compare($u8, $x, $x, CMPMODE::LT, $cmask, 1, $strides)": True,
    "Gather($x, $x, $u32, 0, $cmask, 1, 8)": True,
    "CastDeq($i8, $i32, $cmask, 1, {})": True,
    "DumpTensor<float>($g, 1, 8)": True,
}


def assertions() -> str:
    """C++ that fails to compile, naming the form's index, wherever an expectation does not hold."""
    return OPERANDS + "".join(
        f"template <typename D, typename = void> constexpr bool accepts{index} = false;\n"
        f"template <typename D> constexpr bool accepts{index}<D, decltype(void({form.replace('$', 'D::')}))>"
        " = true;\n"
        f'static_assert(accepts{index}<Operands> == {int(expected)}, "form #{index}#");\n'
        for index, (form, expected) in enumerate(EXPECTED.items())
    )


def test_each_form_is_accepted_or_refused_as_by_the_vendor() -> None:
    source = f'#include "kernel_operator_list_tensor_intf.h"\n{assertions()}'
    defines = [f"-D{define}" for define in chip_defines(DEFAULT_CHIP)]
    command = ["-std=gnu++17", "-w", "-fsyntax-only", *defines, "-I", INCLUDE, "-xc++", "-"]
    errors = find_compiler().run(command, stdin=source.encode()).stderr.decode()
    forms = list(EXPECTED)
    assert [forms[int(index)] for index in re.findall(r"form #(\d+)#", errors)] == []
    assert errors == ""
