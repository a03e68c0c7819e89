import pytest

from ascendlab.compiler.native import build_everything
from ascendlab.spec.chips import DEFAULT_CHIP


@pytest.fixture(scope="session", autouse=True)
def _built():
    """So that a child process spends its time on what a test means to disturb."""
    build_everything(DEFAULT_CHIP)


@pytest.fixture
def temporary(tmp_path):
    """A child's TMPDIR."""
    (folder := tmp_path / "tmp").mkdir()
    return folder
