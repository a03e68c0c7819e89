import os

import pytest


@pytest.fixture(autouse=True)
def opp(tmp_path):
    """An empty default place for packages. The environment is put back, whatever an install does to it."""
    saved = dict(os.environ)
    (tmp_path / "opp").mkdir()
    os.environ["ASCEND_OPP_PATH"] = str(tmp_path / "opp")
    os.environ.pop("ASCEND_CUSTOM_OPP_PATH", None)
    yield tmp_path / "opp"
    os.environ.clear()
    os.environ.update(saved)
