import pytest

import ascendlab
from ascendlab import acl


@pytest.fixture(params=["Ascend910B1", "Ascend310B4"])
def soc(request):
    """Runs the test on each chip, and fails it on a finding of any severity."""
    with ascendlab.use("cpu", soc=request.param), acl.capture_findings() as found:
        yield request.param
    assert [finding.message for finding in found] == []
