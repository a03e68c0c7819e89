import pytest


@pytest.fixture(autouse=True)
def _no_packages(opp):
    """Every test here may install one."""
