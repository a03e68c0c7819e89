import pytest

from ascendlab.compiler.native import build_everything


@pytest.fixture(scope="session", autouse=True)
def _built():
    """So that a child process spends its time on what a test means to disturb."""
    build_everything()


@pytest.fixture
def temporary(tmp_path):
    """A child's TMPDIR."""
    (folder := tmp_path / "tmp").mkdir()
    return folder
