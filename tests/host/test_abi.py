"""The table of prototypes, against CANN's headers and against what implements it."""

import json

import pytest

from ascendlab.emulator.builtin_ops.rules import promote_types
from ascendlab.emulator.runtime.entries import implementation
from ascendlab.spec import abi, dtypes


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference/acl-abi.json").read_text())


def by_value(c_type):
    """A const on a parameter that is passed by value is no part of the function's type."""
    return c_type if "*" in c_type else c_type.removeprefix("const ")


def test_prototypes_are_canns(reference):
    for name, expected in reference["functions"].items():
        ours = abi.FUNCTIONS[name]
        assert (ours.returns, ours.library) == (expected["returns"], expected["library"])
        # CANN 9 moved aclInit and its like to acl_rt.h, which acl.h includes.
        assert ours.header == expected["header"] or (expected["header"], ours.header) == (
            "acl/acl.h",
            "acl/acl_rt.h",
        )
        assert [(by_value(c_type), name) for c_type, name in ours.parameters] == [
            (by_value(parameter["type"]), parameter["name"]) for parameter in expected["params"]
        ]


def test_constants_and_types_are_canns(reference):
    for name, enum in reference["enums"].items():
        assert abi.ENUMS[name] == enum["values"] | enum.get("added_in_9x", {})
    for header, codes in reference["status_codes"].items():
        assert abi.HEADERS[header].constants | abi.HEADERS[header].defines == codes
    assert reference["typedefs"].items() <= abi.TYPEDEFS.items()
    assert set(reference["opaque"]) <= abi.STRUCTS


def test_promotion_is_canns(reference):
    by_name = {dtype.acl_name: dtype for dtype in dtypes.DTYPES}
    for left, row in reference["promote_types"].items():
        for right, expected in row.items():
            assert promote_types(by_name[left], by_name[right]) is by_name.get(expected), (left, right)


def test_dtypes_agree_with_the_table():
    assert all(abi.CONSTANTS[dtype.acl_name] == dtype.code for dtype in dtypes.DTYPES)


def test_every_prototype_is_implemented():
    assert all(callable(implementation(name)) for name in abi.FUNCTIONS)
