"""Each mistake of a tiling function is a finding at the line that the sampler marks with its name."""

import platform

import numpy as np
import pytest

from ascendlab import projects
from ascendlab.emulator.custom_ops import host_calls

X = np.arange(8, dtype=np.float32)


@pytest.fixture
def faulty(opp, sampler_package, found):
    projects.install(sampler_package)
    return projects.operator("Faulty")


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("refuse", "tiling-failed", "`x` float32 (8,); `fault` = 'refuse'"),
        ("no blocks", "tiling-failed", "SetBlockDim"),
        ("zero blocks", "tiling-failed", "asks for 0 blocks"),
        ("null", "crash", "asked for input 1, but this call has 1"),
        pytest.param(
            *("divide", "crash", "divided an integer by zero"),
            marks=pytest.mark.skipif(
                platform.machine() != "x86_64", reason="Arm does not trap a division by 0"
            ),
        ),
        ("throw", "crash", "threw an exception"),
        ("assert", "crash", "aborted"),
        ("loop", "timeout", "still running after 1 s"),
        ("device", "host-reads-device", "ValueDepend"),
        ("kind", "attribute-misread", "GetStr(0)"),
        ("key", "host-kernel-mismatch", "chose tiling key 7, but the kernel handles only 1"),
        ("unsaved", "host-kernel-mismatch", "without saving `Count`"),
        ("unsized", "host-kernel-mismatch", "SetDataSize"),
    ],
)
def test_fault(faulty, monkeypatch, fault, kind, words):
    if fault == "loop":
        monkeypatch.setattr(host_calls, "SECONDS", 1)
    with pytest.raises(projects.OperatorError) as raised:
        faulty(X, fault=fault)
    [finding] = raised.value.findings
    assert finding.kind == kind and finding.place.text.endswith(f"// {fault}")
    assert words in str(raised.value)
    assert np.array_equal(faulty(X, fault="none"), X)


def test_exit_ends_only_the_tiling_function(faulty):
    with pytest.raises(projects.OperatorError, match="exit status 3"):
        faulty(X, fault="exit")


def test_a_field_set_too_late_keeps_its_old_value(faulty, found):
    assert np.array_equal(faulty(X, fault="late"), X)
    assert [(finding.severity, finding.place.text.endswith("// late")) for finding in found] == [
        ("warning", True)
    ]


def test_what_it_prints_is_shown(faulty, capsys):
    with pytest.raises(projects.OperatorError):
        faulty(X, fault="refuse")
    assert capsys.readouterr().out == "not this one\n"
