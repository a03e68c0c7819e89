import re

import pytest

from ascendlab.emulator.runtime import plog
from ascendlab.findings import Finding
from tests.vendor_tools.programs import line

FAULT = Finding("crash", "error", "it broke")


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, folder):
    monkeypatch.setenv("HOME", str(folder))
    for name in ("PROCESS_LOG_PATH", "WORK_PATH", "GLOBAL_LOG_LEVEL", "SLOG_PRINT_TO_STDOUT"):
        monkeypatch.delenv(f"ASCEND_{name}", raising=False)


def test_only_a_failing_program_leaves_a_log_in_the_home(run, demo, folder):
    run(demo, "whole")
    assert list(folder.iterdir()) == []
    run(demo, "shifted")
    [log] = folder.glob("ascend/log/debug/plog/plog-*_*.log")
    lines = [text for text in log.read_text().splitlines() if "ERROR" in text]
    form = r"\[ERROR\] [A-Z]+\(\d+,demo\):\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d\.\d{3}\.\d{3} \[\S+:\d+\]\d+ \[emulated\] "
    assert all(re.match(form, text) for text in lines)
    assert (
        f"[{line('out')}]" in lines[0] and "errorStr: instruction address misalign(ADDR_MISALIGN)" in lines[0]
    )
    assert "aclrtSynchronizeDevice failed, error code is 507015" in lines[-1]


def test_the_level_and_printing(run, demo, folder):
    printed = run(demo, "whole", ASCEND_SLOG_PRINT_TO_STDOUT="1", ASCEND_GLOBAL_LOG_LEVEL="1").stdout
    assert len(re.findall(r"(?m)^\[INFO\] ASCENDCL.*aclrtMalloc succeeded", printed)) == 2
    run(demo, "shifted", ASCEND_GLOBAL_LOG_LEVEL="4")
    assert list(folder.iterdir()) == []


def test_python_keeps_a_log_only_when_asked(backend, folder, monkeypatch):
    backend.findings.report(FAULT)
    assert list(folder.iterdir()) == []
    monkeypatch.setenv("ASCEND_PROCESS_LOG_PATH", str(folder / "log"))
    backend.findings.report(Finding("crash", "error", "again"))
    [log] = folder.glob("log/debug/plog/*")
    assert log.read_text().endswith("error[crash]: again\n")


def test_logs_are_bounded_and_a_real_one_is_kept(folder, monkeypatch):
    monkeypatch.setattr(plog, "MOST_BYTES", 500)
    (logs := folder / "ascend/log/debug/plog").mkdir(parents=True)
    (real := logs / "plog-1_20200101000000000.log").write_text("[ERROR] from a board")
    log = plog.ProcessLog(compiled=True)
    for number in range(300):
        log.finding(Finding("crash", "error", f"number {number}"))
    texts = [path.read_text() for path in logs.iterdir()]
    assert real.exists() and len(texts) == plog.MOST_FILES + 1 and max(map(len, texts)) <= 500
    assert "number 299\n" in "".join(texts)


def test_a_log_that_cannot_be_written_says_so_once(monkeypatch, capsys):
    monkeypatch.setenv("ASCEND_PROCESS_LOG_PATH", "/dev/null/log")
    log = plog.ProcessLog(compiled=True)
    log.finding(FAULT)
    log.finding(FAULT)
    assert capsys.readouterr().err.count("cannot write the process log") == 1
