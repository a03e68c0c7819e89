"""Getting the workbook and the package onto a learner's machine."""

import shutil
import site
import sys
from pathlib import Path

import pytest

from tests.commands import execute, invoke, output_of

ROOT = Path(__file__).parents[2]
ALL_ROUTES = """
import numpy as np, ascendlab
x = np.arange(100, dtype=np.float16)
for via in ("kernel", "aclnn", "om"):
    assert (ascendlab.ops.add(x, x, via=via) == 2 * x).all()
print(ascendlab.__file__, ascendlab.workbook.data("add_custom/input_0.bin").stat().st_size)
"""


def test_lab_restores_what_is_missing_and_keeps_what_was_edited(tmp_path):
    folder = tmp_path / "我的 练习"
    invoke("lab", str(folder), "--copy-only")
    edited, deleted = folder / "notebooks/03_add_custom.ipynb", folder / "data/add_custom/input_0.bin"
    edited.write_text("my work")
    deleted.unlink()
    again = invoke("lab", str(folder), "--copy-only")
    assert edited.read_text() == "my work" and again.exit_code == 0
    assert deleted.stat().st_size == 8 * 2048 * 2


def test_without_a_compiler_doctor_says_so_and_two_routes_still_work(tmp_path):
    result = execute("ascendlab", "doctor", CXX="no-such-compiler", ASCENDLAB_HOME=str(tmp_path))
    states = {line[8:22].strip(): line[:8].strip() for line in result.stdout.splitlines()}
    assert (states["direct call"], states["aclnn"], states["OM"]) == ("FAILED", "ok", "ok")
    assert result.returncode == 1 and result.stdout.count("apt install g++") == 1 and not result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_installed_copy_needs_nothing_from_the_checkout(form, tmp_path):
    source, venv, pip = tmp_path / "source", tmp_path / "虚拟 环境", ["-m", "pip", "--quiet"]
    output_of("git", "clone", "--quiet", ROOT, source)
    output_of(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    # The dependencies are borrowed from this environment, where a plain path entry does not expose the checkout.
    next(venv.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        "\n".join(site.getsitepackages())
    )
    if form == "wheel":
        output_of(sys.executable, *pip, "wheel", "--no-deps", "-w", tmp_path, source)
    target = next(tmp_path.glob("*.whl")) if form == "wheel" else f"git+file://{source}"
    output_of(python, *pip, "install", "--no-deps", "--ignore-installed", target, cwd=tmp_path)
    shutil.rmtree(source)

    module, size = output_of(python, "-c", ALL_ROUTES, cwd=tmp_path).rsplit(maxsplit=1)
    assert module.startswith(str(venv)) and size == "32768"
    output_of(venv / "bin/ascendlab", "lab", "book", "--copy-only", cwd=tmp_path)
    lessons = {path.name for path in (tmp_path / "book/notebooks").glob("*.ipynb")}
    assert lessons == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
    for file in ("data/add_custom/input_1.bin", "docs/views.md", "notebooks/zh/images/vector_core.png"):
        assert (tmp_path / "book" / file).is_file()
    for file in (
        "share/jupyter/labextensions/ascendlab/static/editor.js",
        "etc/ipython/ipython_kernel_config.json",
    ):
        assert (venv / file).is_file()
