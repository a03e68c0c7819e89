import pytest

from ascendlab import use


@pytest.fixture(scope="module", autouse=True)
def on_the_950():
    with use("cpu", soc="Ascend950PR_9599"):
        yield
