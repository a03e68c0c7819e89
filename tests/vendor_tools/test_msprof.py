import json
import shutil
import sys

import pytest

from ascendlab.trace import Launch, read_profiles
from tests.commands import invoke
from tests.vendor_tools.programs import BLOCKS, LENGTH, line, table

TABLES = (
    "ArithmeticUtilization L2Cache Memory MemoryL0 MemoryUB OpBasicInfo PipeUtilization ResourceConflictRatio"
)
APPLICATION = "PROF_*/mindstudio_profiler_output"


def test_op_writes_the_tables_of_the_first_kernel(run, demo, folder):
    result = run("msprof", "op", "--output=a b", demo, "whole", "part")
    assert result.returncode == 0 and "the end" in result.stdout and "emulated" in result.stdout
    [made] = (folder / "a b").iterdir()
    assert made.name.startswith("OPPROF_") and f"Profiling results saved in {made}\n" in result.stdout
    assert sorted(path.stem for path in made.glob("*.csv")) == TABLES.split()

    [basic], timeline = table(made, "OpBasicInfo.csv"), Launch.load(made / "dump/whole.launch").timeline()
    assert (basic["Op Name"], basic["Op Type"], basic["Block Dim"]) == ("whole", "vector", str(BLOCKS))
    assert float(basic["Task Duration(us)"]) == pytest.approx(timeline.estimated_us, abs=1e-6)
    pipes, memory = table(made, "PipeUtilization.csv"), table(made, "Memory.csv")
    assert [(row["block_id"], row["sub_block_id"]) for row in pipes] == [
        (str(n), "vector0") for n in range(BLOCKS)
    ]
    assert float(pipes[0]["aiv_vec_time(us)"]) == pytest.approx(timeline.pipes_us["V"], abs=1e-6)
    assert pipes[0]["aic_time(us)"] == pipes[0]["aiv_icache_miss_rate"] == "NA"
    assert {float(row[name]) for row in memory for name in ("GM_to_UB_datas(KB)", "UB_to_GM_datas(KB)")} == {
        4
    }
    rate, time = (float(pipes[0][f"aiv_mte3_{name}"]) for name in ("active_bw(GB/s)", "time(us)"))
    assert rate * 2**30 * time / 1e6 == pytest.approx(4 * LENGTH, rel=1e-4)


def test_op_chooses_among_launches(run, demo, folder):
    choice = ["--kernel-name=pa|nothing", "--launch-skip-before-match=1", "--launch-count=2", "--kill=on"]
    words = ["part", "whole", "part", "part", "part"]
    result = run("msopprof", *choice, "--aic-metrics=l2cache", demo, *words)
    assert result.returncode == 0 and "the end" not in result.stdout
    [made] = folder.glob("OPPROF_*")
    assert sorted(str(path.relative_to(made)).split("_")[0] for path in made.rglob("*.csv")) == [
        f"part/{number}/{name}" for number in (0, 1) for name in ("L2Cache", "OpBasicInfo")
    ]
    # Only the very first launch finds nothing in L2, and that one was skipped.
    assert float(table(made, "part/0/L2Cache_*.csv")[0]["aiv_read_hit_rate(%)"]) == 100


def test_simulator_writes_a_timeline_of_the_chosen_cores(run, demo, folder):
    options = ["--soc-version=Ascend910B3", "--core-id=1", f"--application='{demo}' whole"]
    assert run("msprof", "op", "simulator", *options).returncode == 0
    [made] = folder.glob("OPPROF_*/simulator")
    assert sorted(path.name for path in made.iterdir()) == ["core1.veccore0", "core1.veccore1", "trace.json"]
    trace = json.loads((made / "trace.json").read_text())
    work = [e for e in trace["traceEvents"] if e["ph"] == "X" and e["pid"] == "core1.veccore0"]
    assert [(e["tid"], e["args"]["code"].rpartition("/")[2]) for e in work if e["tid"] != "SCALAR"] == [
        ("MTE2", line("in")),
        ("VECTOR", line("compute")),
        ("MTE3", line("out")),
    ]
    scalar = sorted((e["ts"], e["ts"] + e["dur"]) for e in work if e["tid"] == "SCALAR")
    assert all(end <= start + 1e-9 for (_, end), (start, _) in zip(scalar, scalar[1:], strict=False))
    [muls] = [
        row
        for row in table(made, "core1.veccore0/*_instr_exe.csv")
        if row["pipe"] == "VECTOR" and row["instr"] == "Muls"
    ]
    assert int(muls["cycles"]) == pytest.approx(float(muls["running_time(us)"]) * 1800, abs=1)
    lines = {
        row["code"].rpartition("/")[2]: row["call_count"]
        for row in table(made, "core1.veccore0/*_code_exe.csv")
    }
    assert lines[line("compute")] == "1"
    [profile], launch = read_profiles(made), Launch.load(made.parent / "dump/whole.launch")
    assert profile.pipes_us == pytest.approx(launch.timeline().pipes_us, abs=0.005)
    assert "core" in profile.beside(launch).times_us


def test_application_mode_has_a_row_for_each_launch_of_every_process(run, demo, folder):
    (folder / "twice.sh").write_text(f"'{demo}' whole part\n'{demo}' $LAST\n")
    assert (
        run("msprof", "--application=bash twice.sh", "--environment=LAST=part", "--output=./").returncode == 0
    )
    rows = table(folder, f"{APPLICATION}/op_summary_*.csv")
    assert [(row["Op Name"], row["Task Type"]) for row in rows] == [
        (name, "AI_VECTOR_CORE") for name in ("whole", "part", "part")
    ]
    times = [float(row["Task Duration(us)"]) for row in rows]
    assert times[0] > times[2] > times[1] > 0  # The second finds its data in L2.
    [part] = [row for row in table(folder, f"{APPLICATION}/op_statistic_*.csv") if row["OP Type"] == "part"]
    assert (part["Count"], float(part["Total Time(us)"])) == ("2", pytest.approx(sum(times[1:]), abs=1e-5))
    calls = {
        row["API Name"]: (row["Count"], row["Time(us)"]) for row in table(folder, f"{APPLICATION}/api_*.csv")
    }
    assert calls["aclrtMalloc"] == ("4", "N/A")
    assert "already" in run("msprof", "--export=on", "--output=.").stdout


def test_a_built_in_operator_gets_no_invented_time(run, folder):
    (folder / "add.py").write_text(
        "import numpy as np\nfrom ascendlab import ops\nops.add(np.ones(8, 'f'), np.ones(8, 'f'), via='aclnn')"
    )
    result = run("msprof", sys.executable, "add.py")
    assert result.returncode == 0 and "aclnnAdd" in result.stdout
    assert table(folder, f"{APPLICATION}/op_summary_*.csv") == []
    [task] = table(folder, f"{APPLICATION}/task_time_*.csv")
    assert (task["kernel_name"], task["task_time(us)"]) == ("aclnnAdd", "N/A")


def test_no_file_passes_for_a_measurement_even_when_copied_out(run, demo, folder, tmp_path):
    for mode in (["op", "--aic-metrics=Default,TimelineDetail", "--core-id=0"], []):
        assert run("msprof", *mode, demo, "whole").returncode == 0
    files = [path for name in ("OpBasicInfo.csv", "op_summary*", "trace.json") for path in folder.rglob(name)]
    assert len(files) == 5
    for path in files:
        copy = shutil.copy(path, tmp_path / f"board{path.suffix}")
        assert [one.origin for one in read_profiles(copy)] == ["estimate"]
        assert "not a measurement" in invoke("profile", copy).output
    assert all(
        "emulated" in row for path in folder.rglob("*.csv") for row in path.read_text().splitlines()[1:]
    )
    # Estimated pipes beside a board's duration.
    shutil.copy(next(folder.rglob("PipeUtilization.csv")), tmp_path)
    (tmp_path / "OpBasicInfo.csv").write_text("Op Name,Task Duration(us)\nwhole,5\n")
    assert read_profiles(tmp_path / "OpBasicInfo.csv")[0].origin == "estimate"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("op DEMO shifted", 1, "shifted did not run to its end"),
        ("op --kernel-name=add DEMO whole", 1, "ran 1 operator (whole)"),
        ("op DEMO --fail", 7, "ended with status 7"),
        ("op ./absent", 1, "no program ./absent"),
        ("op --aic-metrics=Speed DEMO", 1, "not 'Speed'"),
        ("op simulator --core-id=a DEMO", 1, "from 0 to 49"),
        ("op simulator --core-id=9 DEMO whole", 1, "only the cores from 0 to 1"),
        ("op simulator --soc-version=Ascend1 DEMO", 1, "not a chip"),
        ("op --output=/dev/null/x DEMO whole", 1, "Cannot write"),
        ("--export=on --output=.", 1, "holds no tables"),
    ],
)
def test_what_cannot_be_profiled_is_explained(run, demo, folder, words, status, said):
    result = run("msprof", *(demo if word == "DEMO" else word for word in words.split()))
    assert result.returncode == status and said in result.stdout + result.stderr
    assert "Traceback" not in result.stderr and not list(folder.rglob("PipeUtilization.csv"))
