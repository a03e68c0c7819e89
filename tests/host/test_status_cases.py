"""The statuses that the vendor's own unit tests expect of each first phase."""

import ctypes
import json

import numpy as np

from ascendlab.acl.backend import EmulatedBackend
from ascendlab.spec import abi, dtypes
from ascendlab.spec.chips import find_chip

CHIP_FOR = {
    None: "Ascend910B1",
    "Ascend910B": "Ascend910B1",
    "Ascend310": "Ascend310P3",
    "Ascend950": "Ascend950PR_9599",
}


def first_phase(c, case):
    def argument(name):
        if name == "cubeMathType":
            return case[name]
        if tensor := case["tensors"].get(name):
            shape, stored = tensor["shape"], tensor.get("storage_shape", tensor["shape"])
            dtype, layout = abi.CONSTANTS[tensor["dtype"]], abi.CONSTANTS[tensor["format"]]
            strides, offset = tensor.get("strides"), tensor.get("offset", 0)
            return c.aclCreateTensor(
                shape, len(shape), dtype, strides, offset, layout, stored, len(stored), None
            )
        if scalar := case["scalars"].get(name):
            dtype = dtypes.from_code(abi.CONSTANTS[scalar["dtype"]])
            value = dtypes.cast(np.array(scalar["value"]), dtype) if dtype.size else np.zeros(1)
            return c.aclCreateScalar(value, dtype.code)
        return None

    function = abi.FUNCTIONS[case["op"] + "GetWorkspaceSize"]
    arguments = [argument(name) for _, name in function.parameters[:-2]]
    return getattr(c, function.name)(*arguments, ctypes.c_uint64(), ctypes.c_void_p())


def test_every_case_gives_the_vendors_status(shared):
    cases = json.loads((shared / "reference/aclnn-status-cases.json").read_text())["cases"]
    backends = {soc: EmulatedBackend(find_chip(name)) for soc, name in CHIP_FOR.items()}
    wrong = []
    for case in cases:
        backend = backends[case["soc"]]
        with backend.findings.capture() as found:
            status = first_phase(backend.c, case)
        explained = len(found) == bool(status) and all("`" in finding.message for finding in found)
        if status != case["expected"] or not explained:
            wrong.append((case, status, [finding.message for finding in found]))
    assert len(cases) > 150
    assert wrong == []
