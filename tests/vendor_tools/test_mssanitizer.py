from tests.vendor_tools.programs import line


def test_each_tool_reports_its_own_findings_and_mentions_the_others(run, demo):
    races = run("mssanitizer", demo, "whole", "racing", "racing", "--tool=racecheck")
    assert races.returncode == 1 and "emulated" in races.stdout and races.stderr == ""
    assert races.stdout.count("====== ERROR: Potential RAW hazard detected in racing\n") == 1
    assert line("compute") in races.stdout and "kernel whole. No error detected" in races.stdout
    assert races.stdout.count("kernel racing. See all detected errors above") == 2
    memory = run("mssanitizer", demo, "racing", "leak")
    assert memory.returncode == 0 and "======" not in memory.stdout and "--tool=racecheck" in memory.stdout


def test_what_stops_a_kernel_is_reported_by_any_tool(run, demo):
    result = run("mssanitizer", "-t", "synccheck", "--kernel-name=hift", demo, "racing", "shifted")
    assert "====== ERROR: misaligned access in shifted" in result.stdout and "racing" not in result.stdout


def test_leaks_and_unused_memory(run, demo):
    result = run("mssanitizer", "--leak-check=yes", "--check-unused-memory=yes", "--", demo, "part", "leak")
    assert result.returncode == 1 and "LeakCheck" in result.stdout and line("x") in result.stdout
    assert f"SUMMARY: {2 * (16384 - 4 * 256 * 4)} byte(s) unused memory in 2 allocation(s)" in result.stdout


def test_a_log_file_replaces_only_a_log(run, demo, folder):
    for _ in range(2):
        assert run("mssanitizer", "--log-file=记录", "--", demo, "--fail").returncode == 7
    assert (folder / "记录").read_text().count("No kernel was checked") == 1
    (folder / "mine.cpp").write_text("work")
    assert "left alone" in run("mssanitizer", "--log-file=mine.cpp", demo).stderr
    assert (folder / "mine.cpp").read_text() == "work"


def test_a_scripts_own_options_reach_it(run):
    result = run("mssanitizer", "/bin/echo", "-v", "Ascend910B1", "--tool=racecheck", "-t")
    assert "-v Ascend910B1 -t\n" in result.stdout
