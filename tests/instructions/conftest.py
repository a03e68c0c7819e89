import pytest

import ascendlab


@pytest.fixture
def ascend950():
    with ascendlab.use("cpu", soc="Ascend950PR_9599") as fresh:
        yield fresh
