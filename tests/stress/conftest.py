import pytest

from ascendlab.compiler.native import core_folder


@pytest.fixture(scope="session", autouse=True)
def _built():
    """So that a child process spends its time on what a test means to disturb."""
    core_folder()


@pytest.fixture
def temporary(tmp_path):
    """A child's TMPDIR."""
    (folder := tmp_path / "tmp").mkdir()
    return folder
