import os

import pytest

from ascendlab.stand_in.tree import ensure_tree
from tests.commands import execute
from tests.vendor_tools.programs import PROGRAM


@pytest.fixture(scope="session")
def tree():
    return ensure_tree()


@pytest.fixture(scope="session")
def demo(tree, tmp_path_factory):
    folder = tmp_path_factory.mktemp("我的 程序")
    (folder / "demo.asc").write_text(PROGRAM)
    built = execute(
        tree.root / "bin/bisheng", "-g", "demo.asc", "-o", "demo", "--npu-arch=dav-2201", cwd=folder
    )
    assert built.returncode == 0, built.stderr
    return folder / "demo"


@pytest.fixture
def folder(tmp_path):
    (place := tmp_path / "性能 数据").mkdir()
    return place


@pytest.fixture
def run(tree, folder):
    """A command in `folder`, after `ascendlab env`."""

    def in_tree(*command, **variables):
        changed = {name: value for name, value in tree.environment().items() if os.environ.get(name) != value}
        return execute(*command, cwd=folder, **changed | variables)

    return in_tree
