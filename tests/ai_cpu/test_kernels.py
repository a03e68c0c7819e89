import json
import re

import ml_dtypes
import numpy as np
import pytest

from ascendlab import projects
from ascendlab.errors import ArgumentError
from ascendlab.projects.ai_cpu.op_info import describe, read_op_info

KERNEL = """\ufeff// 中文注释
#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "utils/kernel_util.h"
namespace aicpu {
template <typename T> uint32_t Scale(CpuKernelContext& ctx) {
    const T *x = static_cast<T*>(ctx.Input(0)->GetData()), factor(ctx.GetAttr("factor")->GetFloat());
    T* y = static_cast<T*>(ctx.Output(0)->GetData());
    return CpuKernelUtils::ParallelFor(ctx, ctx.Input(0)->NumElements(), 7, [&](int64_t i, int64_t end) {
        for (; i < end; ++i) y[i] = x[i] * factor + x[i];
    });
}
struct Probe : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override {
        const std::string mode = ctx.GetAttr("mode")->GetString();
        float *x = static_cast<float*>(ctx.Input(0)->GetData()), *y = static_cast<float*>(ctx.Output(0)->GetData());
        const int64_t n = ctx.Input(0)->NumElements();
        KERNEL_CHECK_FALSE(mode != "logged", KERNEL_STATUS_INNER_ERROR, "n is %ld", n);
        if (mode == "silent") return 7;
        if (mode == "past") y[n] = 1;
        if (mode == "far") y[0] = x[100000];
        if (mode == "before") y[-1] = 1;
        if (mode == "null") ctx.GetAttr("facter")->GetFloat();
        if (mode == "misread") ctx.GetAttr("factor")->GetInt();
        if (mode == "throws") std::vector<int>().at(3);
        if (mode == "endless") for (;;) {}
        if (mode == "input") x[0] = 9;
        if (mode == "shape") ctx.Output(0)->GetTensorShape()->SetDimSizes({2});
        if (mode == "short") return y[0] = 0;
        if (mode == "flag") return y[0] = ctx.GetAttr("flag")->GetBool(), 0;
        if (mode == "list") return std::copy_n(ctx.GetAttr("sizes")->GetListInt().begin(), n, y), 0;
        switch (ctx.Input(0)->GetDataType()) {
            case DT_FLOAT16: return Scale<Eigen::half>(ctx);
            case DT_BFLOAT16: return Scale<Eigen::bfloat16>(ctx);
            default: return Scale<float>(ctx);
        }
    }
};
const char* kProbe = "Probe";
REGISTER_CPU_KERNEL(kProbe, Probe);
}
"""
PROTOTYPE = 'REG_OP(Probe).ATTR(mode, String, "").ATTR(factor, Float, .3f).ATTR(sizes, ListInt, {4, -5})'
PROTOTYPE += ".ATTR(flag, Bool, false)"
TYPES = "DT_FLOAT, DT_FLOAT16,DT_BF16,DT_QINT8"
ENTRY = {
    "opInfo": {"engine": "DNN_VM_AICPU"},
    "input0": {"name": "x", "type": TYPES},
    "output0": {"name": "y", "type": TYPES},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("probe")
    files = {"op_kernel_aicpu/probe.cpp": KERNEL, "op_graph/probe_proto.h": PROTOTYPE}
    files["op_kernel_aicpu/probe.json"] = "\ufeff" + json.dumps({"Probe": ENTRY}, indent=1)
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8", newline="\r\n")
    return root


@pytest.fixture(scope="module")
def probe(folder):
    operator = projects.load(folder)
    return lambda x=None, **attributes: operator(
        x := np.ones(5, np.float32) if x is None else x,
        out=projects.TensorSpec(x.shape, x.dtype),
        **attributes,
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("shape", [(), (0,), (3, 1024), (1001,)])
def test_each_step_rounds_as_numpy_does(probe, found, dtype, shape):
    x = np.random.default_rng(1).normal(0, 50, shape).astype(dtype)
    np.testing.assert_array_equal(probe(x), x * dtype(0.3) + x)
    assert found == []


def test_attributes_and_their_defaults(probe, backend):
    one = np.ones(1, np.float32)
    assert (probe(one, mode="flag")[0], probe(one, mode="flag", flag=True)[0]) == (0, 1)
    assert probe(np.ones(2, np.float32), mode="list").tolist() == [4, -5]
    assert probe(np.ones(3, np.float32), mode="list", sizes=[1, 2, 3]).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "mode, kind, words",
    [
        ("logged", "kernel-failed", "it logged: n is 5"),
        ("silent", "kernel-failed", "returned 7"),
        ("past", "out-of-bounds", "element 5 of the output `y`, which has 5"),
        ("far", "out-of-bounds", "element 100000 of the input `x`"),
        ("null", "crash", "the attribute `facter`"),
        ("misread", "attribute-misread", "`GetFloat()`"),
        ("throws", "crash", "threw an exception"),
        ("endless", "timeout", "after 1 s"),
    ],
)
def test_a_fault_is_explained_on_its_line(probe, backend, monkeypatch, mode, kind, words):
    if kind == "timeout":
        monkeypatch.setenv("ASCENDLAB_TIMEOUT", "1")
    with pytest.raises(projects.OperatorError, match=re.escape(words)) as raised:
        probe(mode=mode)
    (finding,) = raised.value.findings
    assert finding.kind == kind and f'"{mode}"' in KERNEL.split("\n")[finding.line - 1]


def test_a_write_before_the_output_is_found_afterwards(probe, backend):
    with pytest.raises(projects.OperatorError, match="wrote element -1 of the output `y`"):
        probe(mode="before")


@pytest.mark.parametrize(
    "mode, kind, words",
    [
        ("input", "input-modified", "`x`"),
        ("shape", "not-emulated", "(2,)"),
        ("short", "uninitialized", "4 of the 5"),
    ],
)
def test_what_a_device_would_let_pass_is_a_warning(probe, found, mode, kind, words):
    probe(mode=mode)
    (finding,) = found
    assert (finding.kind, finding.severity) == (kind, "warning") and words in finding.message


def test_an_unlisted_dtype_names_the_op_info_file(probe, backend):
    with pytest.raises(
        projects.OperatorError, match=r"(?s)`x` takes float32, float16, bfloat16.*probe\.json"
    ):
        probe(np.ones(3, np.int64))


def test_there_is_no_tiling(folder, backend):
    with pytest.raises(ArgumentError, match="AI CPU"):
        projects.load(folder).tiling(np.ones(1, np.float32), out=(1,))


@pytest.mark.parametrize(
    "text, words",
    [
        ('{"A": {},}', "not valid JSON"),
        ("[]", "does not describe"),
        (json.dumps({"A b": ENTRY}), "cannot be an operator's name"),
        (json.dumps({"A": ENTRY | {"opInfo": {}}}), "DNN_VM_AICPU"),
        (json.dumps({"A": ENTRY | {"input2": ENTRY["input0"]}}), "no `input1`"),
        (json.dumps({"A": ENTRY | {"input1": ENTRY["input0"]}}), "`x` twice"),
        (json.dumps({"A": ENTRY | {"attr0": {}}}), "op_graph"),
        (json.dumps({"A": ENTRY | {"input0": {"name": "x", "type": "float"}}}), "not a data type"),
        (json.dumps({"A": ENTRY | {"input0": {"name": "x"}}}), "a name and a type"),
    ],
)
def test_a_bad_op_info_file_says_why(tmp_path, text, words):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(projects.OperatorError, match=words):
        list(map(describe, read_op_info(path, [])))


@pytest.mark.slow
def test_an_op_def_describes_it_and_must_name_a_registered_kernel(tmp_path, backend):
    (kernels := tmp_path / "op_kernel_aicpu").mkdir()
    (kernels / "probe.cpp").write_text(KERNEL, encoding="utf-8")
    definition = """#include "register/op_def_registry.h"
    namespace ops { struct Probe : OpDef { explicit Probe(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT}); Output("y").DataType({ge::DT_FLOAT});
        Attr("mode").AttrType(OPTIONAL).String(""); Attr("factor").Float(); AICPU();
    } }; OP_ADD(Probe); }"""
    (kernels / "probe_aicpu_def.cpp").write_text(definition)
    assert projects.load(tmp_path)(np.float32([1, 2]), factor=2, out=(2,)).tolist() == [3, 6]
    (kernels / "probe_aicpu_def.cpp").write_text(definition.replace("Probe", "Other"))
    with pytest.raises(projects.OperatorError, match="this registers 'Probe'"):
        projects.load(tmp_path)
