"""The reference is held against the headers and the table of instructions."""

import re

import pytest

from ascendlab.compiler.assisting import declarations
from ascendlab.reference.describing import describe
from ascendlab.reference.entries import entries, last_name, lookup
from ascendlab.reference.examples import example_of
from ascendlab.reference.forms import forms_of
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.spec.instructions import GROUPS
from tests.commands import invoke

CALLS = {name: entry for name, entry in entries().items() if entry.code}
# What only the vendor's own library calls, and what our headers need for themselves.
INTERNAL = r"AscendCUtils::|.*::(view|pool|Register|operator.*|tuple)$|operator|.*Impl$|Get\w*Norm\w*Config$"


def test_every_emulated_call_has_an_entry():
    in_table = {name for rows in GROUPS.values() for row in rows for name in row.call_names}
    in_headers = {
        name
        for name, forms in declarations(DEFAULT_CHIP).items()
        if forms[0].parameters is not None and forms[0].type and not re.match(INTERNAL, name)
    }
    assert len(in_headers) > 350
    assert sorted(name for name in in_table | in_headers if not set(lookup(name)) & CALLS.keys()) == []


def test_each_example_uses_its_call():
    unused = [
        name
        for name, entry in CALLS.items()
        if not re.search(rf"\b{last_name(name)}\b", example_of(entry, name).kernel)
    ]
    assert unused == []


def test_every_parameter_has_a_meaning():
    unexplained = {
        (name, one.name)
        for name, entry in CALLS.items()
        for form in forms_of(name, DEFAULT_CHIP)
        for one in form.parameters
        if one.name and not entry.meaning_of(one.name)
    }
    assert sorted(unexplained) == []


def test_the_fields_of_a_struct_are_those_of_the_header():
    fields = {
        f"{name}::{field}"
        for name, entry in entries().items()
        for names in entry.meanings
        for field in names.split(", ")
        if not entry.code
    }
    assert len(fields) > 150 and sorted(fields - declarations(DEFAULT_CHIP).keys()) == []


def test_a_call_is_shown_with_its_forms_units_and_types():
    shown = invoke("explain", "AscendC::datacopypad").output
    assert "DataCopyPad(GlobalTensor<T> dst, LocalTensor<T> src, DataCopyExtParams params)" in shown
    assert (
        "blockLen: the length of a run, in bytes" in shown
        and "Site" not in shown
        and "ascendlab::" not in shown
    )
    assert (
        "from GM (MTE2): this chip lacks it"
        in invoke("explain", "DataCopyPad", "--soc", "Ascend310P3").output
    )
    assert "on pipe V: half, float, int16_t, int32_t" in describe("Add", DEFAULT_CHIP)
    assert "LocalTensor<T> TQue::AllocTensor<T>()" in invoke("explain", "inQueue.AllocTensor").output
    assert "SetFlag<HardEvent Event>(int32_t id)" in describe("SetFlag", DEFAULT_CHIP)
    assert "int32_t count, [bool calIndex])" in describe("ReduceMax", DEFAULT_CHIP)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("DataCopyPadd", "Did you mean DataCopyPad?"),
        ("Subs", "use `Adds`"),
        ("Gemm", "is not emulated"),
        ("?", "lists"),
    ],
)
def test_another_name_is_answered(name, words):
    result = invoke("explain", name)
    assert result.exit_code == 1 and words in result.output
