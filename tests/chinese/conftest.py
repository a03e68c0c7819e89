import pytest


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("ASCENDLAB_LANG", "zh")
