"""A Python with no shared library: only C++ programs are lost, and the message names this Python's cure."""

import subprocess
import sys

import pytest

from ascendlab.compiler.machine import ToolchainError, find_compiler
from ascendlab.stand_in import libpython, shim
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import invoke

RELEASE = f"3.{sys.version_info.minor}"


@pytest.fixture
def missing(monkeypatch, tmp_path):
    path = tmp_path / "libpython.so.1.0"
    for module in (libpython, shim):
        monkeypatch.setattr(module, "libpython", lambda: path)
    return path


@pytest.mark.parametrize(
    ("kind", "cure"),
    [
        ("conda", f"-c conda-forge libpython={RELEASE}"),
        ("system", f"apt install libpython{RELEASE}"),
        ("built", "--enable-shared"),
    ],
)
def test_the_cure_depends_on_where_python_came_from(kind, cure, missing, monkeypatch, tmp_path):
    (tmp_path / "conda/conda-meta").mkdir(parents=True)
    monkeypatch.setattr(sys, "base_prefix", "/usr" if kind == "system" else str(tmp_path / kind))
    with pytest.raises(ToolchainError, match=cure):
        libpython.require_libpython()


def test_run_refuses_before_it_builds(missing, tmp_path):
    (tmp_path / "main.cpp").write_text("int main() {}")
    result = invoke("run", str(tmp_path / "main.cpp"))
    assert result.exit_code == 1 and "Python's shared library" in result.output


@pytest.mark.slow
def test_a_program_links_and_works_once_the_library_is_installed(missing, monkeypatch, tmp_path):
    include = ensure_tree(libraries=False).include
    folder = shim.build_shim(include)
    source = b'#include "acl/acl.h"\nint main() { return aclInit(nullptr) + aclFinalize(); }'
    link = [folder / "libascendcl.so", "-Xlinker", "-rpath", "-Xlinker", folder, "-o", tmp_path / "main"]
    find_compiler().check(["-I", include, "-xc++", "-", "-xnone", *link], stdin=source)

    refused = subprocess.run([tmp_path / "main"], capture_output=True, text=True)
    assert refused.returncode == 70 and "`ascendlab doctor` says how to install it" in refused.stderr
    monkeypatch.undo()
    missing.symlink_to(libpython.libpython())
    assert subprocess.run([tmp_path / "main"]).returncode == 0
