"""msprof's tables and the simulator's trace. The files here are written to their formats; none is a measurement."""

import json

import numpy as np
import pytest

from ascendlab import ops, viz
from ascendlab.errors import ArgumentError
from ascendlab.trace import read_profiles
from tests.commands import invoke

SUMMARY = (
    "Op Name,Task Start Time(us),Task Duration(us),Block Dim,Input Shapes,vec_exe_time(us),mac_exe_time(us),"
    'mte2_exe_time(us),mte2_exe_ratio\n加法,17.5\t,12.5,8,"""8,4;8,4""",1.5,0.0,6.25,0.5\nOnAiCpu,18\t,40,0,N/A,N/A,N/A,N/A,N/A\n'
)


def bar(pid, tid, start, length, name="VADD"):
    return {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": start, "dur": length}


def write_trace(path, events):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"traceEvents": events}))


@pytest.fixture
def simulated(tmp_path):
    zero, one = "core0.veccore0", "core1.veccore0"
    events = [bar(zero, "VECTOR", 11, 2), bar(zero, "VECTOR", 12, 2), bar(one, "VECTOR", 11, 1)]
    events += [bar(zero, "MTE2", 10, 1), bar(zero, "MTE3", 10, 9, "WAIT_FLAG"), bar(zero, "CACHEMISS", 0, 1)]
    write_trace(tmp_path / "simulator/trace.json", events)
    named = {"ph": "M", "name": "process_name", "pid": 30, "args": {"name": "VECTOR"}}
    write_trace(tmp_path / f"simulator/{one}/trace.json", [named, bar(30, 1, 11, 1)])
    return tmp_path


@pytest.mark.parametrize(
    "saved", [SUMMARY, "\ufeff" + SUMMARY.replace("\n", "\r\n"), SUMMARY.replace("Dim", "Num") + ",,\n"]
)
def test_an_application_summary(saved, tmp_path):
    (tmp_path / "op_summary_1.csv").write_bytes(saved.encode())
    add, other = read_profiles(tmp_path)
    assert (add.kernel, add.duration_us, add.blocks, add.pipes_us) == (
        "加法",
        12.5,
        8,
        {"V": 1.5, "MTE2": 6.25},
    )
    assert (other.duration_us, other.pipes_us) == (40, {}) and "from an msprof table" in repr(add)


def test_one_kernels_tables_are_joined(tmp_path):
    (tmp_path / "OpBasicInfo_7.csv").write_text("Op Name,Task Duration(us),Block Dim,\nadd,5.5,2,\n")
    (tmp_path / "PipeUtilization_7.csv").write_text(
        "block_id,aic_cube_time(us),aiv_time(us),aiv_vec_time(us),\n0,NA,4,1,\n1,NA,4,2,\n"
    )
    for path in (tmp_path, tmp_path / "PipeUtilization_7.csv"):
        [profile] = read_profiles(path)
        assert (profile.duration_us, profile.pipes_us) == (5.5, {"V": 1.5})


def test_a_simulated_pipe_is_busy_for_the_union_of_its_instructions(simulated):
    [whole], [core] = read_profiles(simulated), read_profiles(simulated / "simulator/core1.veccore0")
    assert (whole.origin, whole.duration_us, whole.pipes_us) == ("simulator", 4, {"V": 2, "MTE2": 1})
    assert (core.instructions[0].core, core.pipes_us) == ("core1.veccore0", {"V": 1})


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("op_summary.csv", SUMMARY.replace("12.5", '"12,5"'), "'12,5', which is not a number"),
        ("op_summary.csv", SUMMARY[:-20], "row 2 has"),
        ("op_summary.csv", "Op Name;Task Duration(us)\na;1\n", "comma-separated"),
        ("PipeUtilization.csv", "block_id\n0\n", "Keep OpBasicInfo.csv beside it"),
        ("trace.json", '{"traceEvents": [', "damaged"),
        ("trace.json", '{"traceEvents": []}', "no instruction"),
    ],
)
def test_a_bad_file_names_its_fault(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ArgumentError, match=cause):
        read_profiles(tmp_path / name)


def test_a_profile_stands_beside_the_estimate(simulated, backend):
    with ops.launches() as ran:
        ops.tanh(np.ones(4096, np.float32), via="kernel")
    (simulated / "op_summary.csv").write_text(SUMMARY.replace("加法", "<b>"))
    table, _, traced = read_profiles(simulated)
    assert table.beside(ran[0]).times_us["task"] == (12.5, ran[0].timeline().estimated_us)
    assert traced.beside(ran[0]).times_us["core"] == (4, ran[0].timeline().core_us)
    assert "<b>" not in table.beside(ran[0])._repr_html_()
    view = viz.profile(traced, ran[0], zoom=4)
    assert "vendor's simulator" in view.summary and "3 instructions of core0.veccore0" in view.summary
    assert view.figure() and viz.profile(table, ran[0]).figure()
    result = invoke("profile", str(simulated), "--kernel", "ona")
    assert result.output == "OnAiCpu: from an msprof table\n  time        40.00 µs\n"
