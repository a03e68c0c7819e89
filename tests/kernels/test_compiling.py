"""Compiler errors, files as people save them, and the cache."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.compiler.build import build_library
from ascendlab.compiler.cache import cached
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError
from ascendlab.spec.chips import DEFAULT_CHIP
from tests.kernels.harness import HEADER

STORE = '// 把一个数写进全局内存\n#include "value.h"\n__global__ void store(__gm__ int32_t* out) {\n    *out = VALUE;\n    *out /= out[1];\n}\n'


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ("int a = undeclared;", "compile-error", "`undeclared`"),
        ("int a = 1；", "compile-error", "full-width"),
        ("LocalTensor<half> t; Adds(t, t, 1.0f, 8);", "compile-error", "half(2.0)"),
        ("TQue<TPosition::VECIN, 1> q; q.AllocTensor();", "compile-error", "AllocTensor<half>()"),
        ("LocalTensor<float> t; Div(t, t, 2.0f, 8);", "compile-error", "`Muls` with the scalar's reciprocal"),
        (
            "LocalTensor<float> t; ReduceSum(t, t, 8);",
            "compile-error",
            "`(dst, src, work, count)`",
        ),
        ("LocalTensor<float> t; RmsNorm(t, t);", "compile-error", "`(dst, src, gamma, epsilon, tiling)`"),
        ("LocalTensor<half> t; LocalTensor<float> f; Add(f, t, t, 8);", "compile-error", "`Cast` one first"),
        (
            "LocalTensor<half> t; LayerNormTiling tiling; LayerNorm(t, t, t, t, t, t, 1e-5f, tiling);",
            "compile-error",
            "element type `float`, but argument 1 has `half`",
        ),
        ("AscendC::DuplicateImpl(0);", "not-emulated", "`DuplicateImpl`"),
        (
            "TQue<TPosition::VECIN, 1> q; LocalTensor<half> t = q.DeQue();",
            "compile-error",
            "name the element",
        ),
        ("LocalTensor<float> t; Divs(t, t, 2.0f, 8);", "unsupported", "use `Muls`"),
        ("LocalTensor<half> t; AscendC::Conv2D(t, t, t, 0, 0);", "not-emulated", "`Conv2D`"),
        ("AscendC::Reg::RegTensor<half> r;", "unsupported", "`Reg` exists only on the Ascend 950"),
        ("AscendC::Gemm<half> r; r.Use(); nonsense;", "not-emulated", "`Gemm`"),
        ('#include "catlass/catlass.hpp"', "not-emulated", "catlass/catlass.hpp"),
        ("LocalTensor<half> t; AscendC::Duplicat(t, half(0), 8);", "unsupported", "did you mean `Duplicate`"),
        ("LocalTensor<half> t; Datacopy(t, t, 16);", "compile-error", "did you mean `DataCopy`"),
        ("LocalTensor<half> t; add(t, t, t, 16);", "compile-error", "did you mean `Add`"),
        ("LocalTensor<half> t; exp(t, t, 16);", "compile-error", "did you mean `Exp`"),
        ("int core = GetBlockId();", "compile-error", "did you mean `GetBlockIdx`"),
        ("TQue<TPosition::VECIN, 1> q; q.Deque<half>();", "compile-error", "`DeQue`"),
        ("int a = 1\nint b = 2;", "compile-error", "expected `;`"),
        ("PipeBarrier<PIPE_V>()  // wait\n\n// then\nint b = 2;", "compile-error", "expected `;`"),
        ("struct S { int a; }\nint b = 2;", "compile-error", "expected `;`"),
        ("LocalTensor<half> t; Add(t, t, t);", "compile-error", "the argument `count` is missing"),
        (
            "LocalTensor<half> t; GlobalTensor<half> g; Add(t, g, t, 8);",
            "compile-error",
            "argument 2 is a `GlobalTensor<half>`",
        ),
        (
            "LocalTensor<half> t; GlobalTensor<float> g; DataCopy(t, g, 8);",
            "compile-error",
            "argument 2 has the element type `float`",
        ),
        (
            "GlobalTensor<half> g; DataCopy(g, g, 16);",
            "compile-error",
            "no copy goes from global memory to global",
        ),
        (
            "LocalTensor<half> t; GlobalTensor<half> g; DataCopyPad(g, t, {1, 2, 0, 0, 0}, DataCopyPadExtParams<half>());",
            "compile-error",
            "from a `LocalTensor` to a `GlobalTensor`",
        ),
        (
            "LocalTensor<half> t; GlobalTensor<half> g; DataCopyPad(t, g, DataCopyExtParams());",
            "compile-error",
            "needs a padding argument",
        ),
    ],
)
def test_a_compile_error_is_one_finding_at_its_line(line, kind, words):
    with pytest.raises(kernels.CompileError) as error:
        kernels.compile(f"{HEADER}__global__ __aicore__ void k() {{\n{line}\n}}")
    (finding,) = error.value.findings
    assert (finding.kind, finding.line, finding.place.text) == (kind, 4, line.partition("\n")[0])
    assert words in str(error.value) and len(str(error.value)) < 900


def test_the_names_that_a_broken_line_would_declare_are_not_missed():
    with pytest.raises(kernels.CompileError) as error:
        kernels.compile("__global__ void k() {\nfloat top = LOWEST, sum = 0;\nsum += 1;\nother = 2;\n}")
    assert [finding.line for finding in error.value.findings] == [2, 4]


def test_a_kernel_may_have_the_name_of_a_c_function(backend):
    module = kernels.compile(
        HEADER
        + 'extern "C" __global__ __aicore__ void div(__gm__ int32_t* out) { out[0] = 1; }\n'
        + 'extern "C" { __global__ __aicore__ void tanh(GM_ADDR out, int32_t n) { out[4] = n; } }\n'
        + "__global__ __vector__ void select(__gm__ int32_t* out) { out[2] = 3; }\n"
    )
    out = np.zeros(3, np.int32)
    assert module.div[1](out).ok and module.tanh[1](out, 2).ok and module.select[1](out).ok
    assert out.tolist() == [1, 2, 3]


def test_a_macro_that_breaks_a_header_is_suspected():
    with pytest.raises(kernels.CompileError, match="macro with a short name") as error:
        kernels.compile("__global__ void k() {}", defines={"T": 4})
    assert len(error.value.findings) == 1


def test_a_missing_include_is_suggested():
    with pytest.raises(kernels.CompileError, match='add `#include "kernel_operator.h"`'):
        kernels.compile("__global__ __aicore__ void k() { AscendC::GetBlockIdx(); }")


@pytest.mark.parametrize(
    "saved",
    [
        STORE.encode(),
        STORE.encode("utf-8-sig"),
        STORE.replace("\n", "\r\n").encode("gbk"),
        STORE.rstrip().encode(),
    ],
    ids=["plain", "bom", "gbk-crlf", "no-last-newline"],
)
def test_a_file_runs_and_is_quoted_however_it_was_saved(saved, tmp_path, found):
    folder = tmp_path / "我的 算子 (1)"
    folder.mkdir()
    (folder / "value.h").write_text("#define VALUE 42\n")
    (folder / "核 函数.ASC").write_bytes(saved)
    store, out = kernels.load(folder / "核 函数.ASC").store, np.int32([0, 2])
    assert store[1](out).ok and out[0] == 21
    (crash,) = store[1](np.int32([0, 0])).findings
    assert (crash.file, crash.line, crash.place.text) == (
        str(folder / "核 函数.ASC"),
        5,
        "    *out /= out[1];",
    )


def test_utf16_is_refused_by_name(tmp_path):
    (tmp_path / "k.asc").write_bytes(STORE.encode("utf-16"))
    with pytest.raises(ArgumentError, match="UTF-16"):
        kernels.load(tmp_path / "k.asc")


def test_a_changed_header_is_rebuilt_and_a_damaged_library_too(tmp_path):
    (tmp_path / "k.asc").write_text(STORE, encoding="utf-8")
    for value in (3, 4):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        library = build_library(Source.from_file(tmp_path / "k.asc"), DEFAULT_CHIP).path
        library.write_bytes(library.read_bytes()[:100])
        store, out = kernels.load(tmp_path / "k.asc").store, np.int32([0, 1])
        shutil.rmtree(library.parent)
        store[1](out)
        assert out[0] == value


def test_many_builders_of_one_key_build_it_once(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        (folder / "product").write_text("whole")

    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: cached("tests", [str(tmp_path)], build), range(8)))
    assert len(builds) == 1 and [(folder / "product").read_text() for folder in folders] == ["whole"]


def test_one_include_folder_needs_no_list_and_macros_need_a_dict(tmp_path):
    (tmp_path / "mine.h").write_text("__global__ __aicore__ void NAME() {}")
    assert list(kernels.compile('#include "mine.h"', include_dirs=str(tmp_path), defines={"NAME": "k"})) == [
        "k"
    ]
    with pytest.raises(ArgumentError, match="maps each macro"):
        kernels.compile("", defines=["NAME=k"])


def test_an_edited_cell_sees_the_macros_and_the_changes_of_its_header(tmp_path):
    for edit, value in enumerate((3, 3, 4)):
        if edit != 1:
            (tmp_path / "mine.h").write_text(f"#define VALUE {value}\nconstexpr int kMore = {value}00;\n")
        source = f'#include "mine.h"  // 头文件\n\n__global__ void k(__gm__ int* x) {{ *x = VALUE + kMore + __LINE__ * {edit}0; }}'
        out = np.zeros(1, np.int32)
        kernels.compile(source, include_dirs=tmp_path).k[1](out)
        assert out[0] == 101 * value + 30 * edit
