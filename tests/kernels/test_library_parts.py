"""A part of the AI Core library is linked, and so built, only for code that needs it."""

import os
import subprocess
from pathlib import Path

import pytest

from ascendlab.compiler import native
from ascendlab.compiler.build import compile_objects
from ascendlab.compiler.sources import Source
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.tree import ensure_tree

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
namespace mine {{ __aicore__ inline void Mmad() {{}} }}
__global__ __vector__ void k() {{
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2048);
    LocalTensor<float> x = buffer.Get<float>();
    Duplicate(x, 0.0f, 64);
    {statement};
    printf("%.1f", x[64].GetValue(0));
}}
"""
COSINE = KERNEL.format(statement="Cos(x[64], x, 64)")


def parts_of(files: list[Path]) -> set[str]:
    return {Path(one).stem.removeprefix("libascendlab_") for one in native.link_args(files) if ".so" in one}


def object_of(text: str, folder: Path) -> Path:
    (folder / "k.asc").write_text(text)
    return compile_objects([Source.from_file(folder / "k.asc")], DEFAULT_CHIP, [])[0][0].file


def test_a_plain_kernel_needs_only_the_core_whatever_it_names_its_functions(tmp_path: Path) -> None:
    text = KERNEL.format(statement="mine::Mmad(); Add(x[64], x, x, 64)")
    assert parts_of([object_of(text, tmp_path)]) == {"core"}


def test_a_part_brings_the_parts_that_it_calls_and_no_others(tmp_path: Path) -> None:
    parts = parts_of([object_of(COSINE, tmp_path)])
    assert {"core", "maths", "routine"} <= parts and not parts & {"softmax", "matmul", "mmad"}


def test_a_part_is_kept_where_the_cache_limit_spares_it(tmp_path: Path) -> None:
    groups = {folder.parent for folder in native.library_folders([object_of(COSINE, tmp_path)])}
    assert groups == {native.core_folder().parent}


@pytest.mark.slow
@pytest.mark.parametrize(
    "link",
    [
        "bisheng main.cpp k.o -o demo",
        "ar rc libk.a k.o && bisheng main.cpp -L. -lk -o demo",
        "bisheng -shared k.o -o libk.so && c++ main.cpp ./libk.so -o demo",
    ],
    ids=["object", "archive", "shared"],
)
def test_a_later_link_finds_the_parts(link: str, tmp_path: Path) -> None:
    host = '#include "acl/acl.h"\nvoid run() { aclInit(nullptr); aclrtSetDevice(0); k<<<1, nullptr, nullptr>>>();'
    (tmp_path / "k.asc").write_text(f"{COSINE}{host} aclrtSynchronizeDevice(); aclFinalize(); }}")
    (tmp_path / "main.cpp").write_text("void run();\nint main() { run(); }")
    script = f"bisheng -c -fPIC k.asc -o k.o && {link} && ./demo"
    env = {**os.environ, **ensure_tree().environment()}
    result = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "1.0"), result.stderr
