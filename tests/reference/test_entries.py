"""The reference is held against the headers and the table of instructions."""

import re

import pytest

from ascendlab.compiler.assisting import declarations
from ascendlab.reference.describing import describe
from ascendlab.reference.entries import MAIN_HEADER, entries, last_name, lookup
from ascendlab.reference.examples import example_of
from ascendlab.reference.forms import forms_of
from ascendlab.spec.chips import DEFAULT_CHIP, chosen_chip
from ascendlab.spec.instructions import GROUPS
from tests.commands import invoke

NAMED = [(name, entry) for name, found in entries().items() for entry in found]
CALLS = [(name, entry) for name, entry in NAMED if entry.code]
USUAL = "", (MAIN_HEADER,)
# Each but the usual one has headers of its own to precompile.
each_setting = pytest.mark.parametrize(
    ("chip", "headers"),
    [
        pytest.param(*one, id="-".join([one[0], *one[1]]), marks=[pytest.mark.slow] * (one != USUAL))
        for one in sorted({(entry.chip, entry.headers) for _, entry in NAMED})
    ],
)
# What only the vendor's own library calls, and what our headers need for themselves.
INTERNAL = (
    r"AscendCUtils::|.*::(view|pool|Register|part|those_that_agree|operator.*|tuple)$|operator"
    r"|.*Impl$|convert_from_bytes|Get\w*Norm\w*Config$"
)


def chip_called(name):
    return chosen_chip(name) if name else DEFAULT_CHIP


def without_entry(names):
    calls = {name for name, _ in CALLS}
    return sorted(name for name in names if name not in calls and not set(lookup(name)) & calls)


def test_every_instruction_has_an_entry():
    assert without_entry({name for rows in GROUPS.values() for row in rows for name in row.call_names}) == []


@each_setting
def test_every_emulated_call_has_an_entry(chip, headers):
    declared = {
        name
        for name, forms in declarations(chip_called(chip), headers).items()
        if forms[0].parameters is not None and forms[0].type and not re.match(INTERNAL, name)
    }
    assert len(declared) > (350 if MAIN_HEADER in headers else 10)
    assert without_entry(declared) == []


def test_each_example_uses_its_call():
    unused = [
        name
        for name, entry in CALLS
        if name in entry.names and not re.search(rf"\b{last_name(name)}\b", example_of(entry, name).kernel)
    ]
    assert unused == []


@each_setting
def test_the_entries_agree_with_the_headers(chip, headers):
    declared = declarations(chip_called(chip), headers)
    named = [(name, entry) for name, entry in NAMED if (entry.chip, entry.headers) == (chip, headers)]
    unexplained = {
        (name, one.name)
        for name, entry in named
        for form in forms_of(name, chip_called(chip), headers)
        for one in form.parameters
        if one.name and entry.code and not entry.forms and not entry.meaning_of(one.name)
    }
    assert sorted(unexplained) == []
    fields = {
        f"{name}::{field}"
        for name, entry in named
        for names in entry.meanings
        for field in names.split(", ")
        if not entry.code
    }
    others = {name for name, entry in named if name in entry.others and not entry.forms}
    assert named and sorted((fields | others) - declared.keys()) == []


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
        ("Gemm", "is not emulated"),
        ("?", "lists"),
    ],
)
def test_another_name_is_answered(name, words):
    result = invoke("explain", name)
    assert result.exit_code == 1 and words in result.output


@pytest.mark.slow
def test_the_chip_chooses_among_entries_of_one_name():
    ascend_950 = chosen_chip("Ascend950PR_9599")
    assert "uint32_t count)" in describe("asc_add", DEFAULT_CHIP)
    assert "vector_bool mask" in describe("asc_add", ascend_950)
    assert "len_burst: the length of a run, in 32-byte blocks" in describe("asc_copy_gm2ub", DEFAULT_CHIP)
    assert "len_burst: the length of a run, in bytes" in describe("asc_copy_gm2ub", ascend_950)
    assert "use `Adds`" in describe("Subs", DEFAULT_CHIP)
    assert "lacks it. What follows is for the Ascend950PR_9599" in describe("asc_lock", DEFAULT_CHIP)
