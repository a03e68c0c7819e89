import re

import numpy as np
import pytest

import ascendlab
from ascendlab import acl


@pytest.fixture(params=["Ascend910B1", "Ascend310B4"])
def soc(request):
    """Runs the test on each chip, and fails it on any finding but the one that every aclnn call gets on a 310B."""
    with ascendlab.use("cpu", soc=request.param), acl.capture_findings() as found:
        yield request.param
    expected = r"the vendor's documentation lists aclnn\w+ as not supported on an Ascend310B4"
    assert [finding.message for finding in found if not re.fullmatch(expected, finding.message)] == []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Compiling is most of the time, and each chip and type needs its own build of every kernel.
    for item in items:
        params = item.callspec.params if item.path.parent.name == "ops" and hasattr(item, "callspec") else {}
        if params.get("soc") == "Ascend310B4" and params.get("dtype") is np.float32:
            item.add_marker(pytest.mark.slow)
