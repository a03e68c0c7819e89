"""Every public host header compiles. What is refused is a call, by its name and at its line."""

import ctypes
import os
import subprocess
import sys

import pytest

from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.machine import find_compiler
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.headers import refusing_headers
from ascendlab.stand_in.programs import build_for_emulator
from ascendlab.stand_in.tree import ensure_tree

LANGUAGES = [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]]


def plain_compiler(source, *flags):
    include = ensure_tree(libraries=False).include
    result = find_compiler().run(["-I", include, *flags, "-c", "-o", os.devnull, "-"], stdin=source.encode())
    return result.returncode, result.stderr.decode()


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_headers_that_we_lack_are_clean(language):
    paths = refusing_headers()
    assert {
        "acl/ops/acl_dvpp.h",
        "aclnnop/level2/aclnn_sinh.h",
        "hccl/hccl.h",
        "runtime/dev.h",
    } <= paths.keys()
    source = "".join(f'#include "{path}"\n' for path in paths) + "aclError status = 0;\n"
    assert plain_compiler(source, *language, "-Wall", "-Wextra", "-pedantic", "-Werror") == (0, "")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_plain_compiler_names_the_call(language):
    source = '#include "acl/ops/acl_dvpp.h"\nint main(void) {\n    return acldvppFree(0);\n}\n'
    status, output = plain_compiler(source, *language)
    assert status and ":3:" in output and "not-emulated: acldvppFree is part of CANN" in output


def test_the_runtimes_own_header_is_enough_for_a_program():
    source = '#include "acl/acl_rt.h"\nint main() { return aclInit(0) || aclGetRecentErrMsg() || aclFinalize(); }\n'
    assert plain_compiler(source, "-xc++") == (0, "")


@pytest.mark.parametrize("name", ["aclnnop/aclnn_sinh.h", "aclnn_sinh.h"])
def test_a_custom_header_wins_even_from_later_on_the_path(tmp_path, name):
    header = tmp_path / "我的 算子" / name
    header.parent.mkdir(parents=True)
    header.write_text("int aclnnSinh(int);\n")
    source = '#include "aclnnop/aclnn_sinh.h"\nint main(void) { return aclnnSinh(1); }\n'
    assert plain_compiler(source, "-I", tmp_path / "我的 算子", "-xc", "-Werror") == (0, "")


@pytest.mark.parametrize(
    ("header", "statement", "kind", "line", "words"),
    [
        (
            "acl/ops/acl_dvpp.h",
            "acldvppPicDesc* p = acldvppCreatePicDesc();",
            "not-emulated",
            3,
            "acldvppCreatePicDesc",
        ),
        ("acl/acl.h", "aclmdlUnload(1);", "not-emulated", 3, "aclmdlUnload"),
        ("aclnnop/aclnn_div.h", "aclnnDivMod(0, 0, 0, 0);", "not-emulated", 3, "aclnnDivMod"),
        ("acl/acl.h", "aclrtMemCpy(0, 0, 0, 0, 0);", "compile-error", 3, "`aclrtMemcpy`"),
        ("acl/acl.h", "ACL_CHECK(aclInit(0));", "compile-error", 3, "ACL_CHECK"),
        ("acl/acl.h", "aclRet = aclInit(0);", "compile-error", 3, "aclRet"),
        ("acl/ops/acl_dvp.h", "", "compile-error", 1, "`acl/ops/acl_dvpp.h`"),
        ("aclnnop/aclnn_nonesuch.h", "", "compile-error", 1, "aclnn_nonesuch.h"),
    ],
)
def test_findings(tmp_path, header, statement, kind, line, words):
    (source := tmp_path / "主 程序.cpp").write_text(
        f'#include "{header}"\nint main() {{\n    {statement}\n}}\n'
    )
    with pytest.raises(CompileError) as raised:
        build_for_emulator([source], DEFAULT_CHIP)
    [finding] = raised.value.findings
    assert (finding.kind, finding.line) == (kind, line) and words in finding.message + finding.help


@pytest.mark.parametrize("flags", [[], ["-I", "-S"]], ids=["our Python", "a Python without ascendlab"])
def test_a_script_can_ask_for_the_chip(flags):
    script = (
        "import ctypes; name = ctypes.create_string_buffer(64); ask = ctypes.CDLL('libruntime.so').rtGetSocVersion;"
        "print(ask(name, 4), ask(name, 64), name.value.decode())"
    )
    environment = ensure_tree().environment() | {"ASCENDLAB_SOC": "Ascend310P3", "ASCENDLAB_BACKEND": "cpu"}
    result = subprocess.run(
        [sys.executable, *flags, "-c", script], env=environment, capture_output=True, text=True
    )
    assert result.stdout.split()[-3:] == ["107000", "0", "Ascend310P3"], result.stderr


def test_each_operator_library_has_only_its_own():
    """Or a library that comes earlier in a link would hide a custom operator of the same name."""
    libraries = [ctypes.CDLL(str(ensure_tree().lib / f"libopapi{part}.so")) for part in ("", "_math", "_nn")]
    assert [hasattr(library, "aclnnAbs") for library in libraries] == [True, True, False]
    assert [hasattr(library, "aclnnSigmoid") for library in libraries] == [True, False, True]


PLATFORM = """#include "tiling/platform/platform_ascendc.h"
int main(int, char** names) {
    auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance(names[1]);
    uint64_t ub;
    platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    printf("%u %lu %u", platform->GetCoreNumAiv(), ub, platform->GetVecRegLen());
}
"""


def test_the_platform_answers_for_the_chip_or_a_smaller_variant(tmp_path):
    command = ["-I", ensure_tree(libraries=False).include, "-xc++", "-o", tmp_path / "ask", "-"]
    assert find_compiler().run(command, stdin=PLATFORM.encode()).returncode == 0
    for running, named, answer, warned in [
        ("Ascend950PR_9599", "Ascend950PR_9599", "72 253952 256", False),
        ("Ascend950PR_9599", "ascend950pr_9589", "64 253952 256", False),
        ("Ascend950PR_9589", "Ascend950PR_9599", "64 253952 256", True),
        ("Ascend910B1", "Ascend910B3", "40 196352 0", False),
        ("Ascend910B1", "Ascend910B", "48 196352 0", True),
    ]:
        ran = subprocess.run(
            [tmp_path / "ask", named], env={"ASCENDLAB_SOC": running}, capture_output=True, text=True
        )
        assert (ran.stdout, f"answers for {running}" in ran.stderr) == (answer, warned)
