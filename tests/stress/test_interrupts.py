"""However work is stopped, nothing is left running or lying about, and the next call works."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial

import nbformat
import pytest
from filelock import FileLock
from jupyter_client import KernelManager

from ascendlab import acl, workbook
from ascendlab.compiler.cache import cached
from ascendlab.emulator.runtime.streams import Task
from ascendlab.system.processes import in_parallel, run_limited, start
from tests.commands import ASCENDLAB
from tests.stress.samples import (
    ENDLESS_PROGRAM,
    KERNELS,
    SLOW_TO_COMPILE,
    is_idle_front_end,
    once_busy,
    survivors,
)


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_interrupt_ends_the_tools_of_other_threads():
    started, outcomes = threading.Event(), []

    def work(is_quick):
        if is_quick:
            return started.wait()
        started.set()
        try:
            run_limited(["sleep", "60"], 30, cwd=None, env=os.environ)
        except BaseException as error:
            outcomes.append(type(error))

    with pytest.raises(KeyboardInterrupt):
        in_parallel(work, [True, False], tell=interrupt)
    assert outcomes == [KeyboardInterrupt]


def test_an_interrupt_ends_the_wait_for_another_notebooks_build(tmp_path):
    def product():
        return cached("tests", [str(tmp_path)], lambda folder: (folder / "product").touch())

    shutil.rmtree(folder := product())
    started = threading.Event()
    jobs = [started.wait, lambda: started.set() or product()]
    with FileLock(folder.with_suffix(".lock")), pytest.raises(KeyboardInterrupt):
        in_parallel(lambda job: job(), jobs, tell=interrupt)
    assert (product() / "product").exists()


def test_an_interrupt_drops_the_rest_of_the_stream(backend):
    backend.ready()
    for _ in range(2):
        backend.emulator.streams.enqueue(backend.emulator.contexts.stream(0), Task("endless", interrupt))
    with pytest.raises(KeyboardInterrupt):
        acl.aclrtSynchronizeStream(None)
    assert backend.emulator.streams.backlog() == 0


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_at_the_very_start_of_a_call_is_not_lost(backend):
    def on_entry(frame, *_):
        if frame.f_code.co_name == "call" and frame.f_code.co_filename.endswith("entries.py"):
            interrupt()

    backend.ready()
    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(on_entry)
        acl.aclrtSynchronizeDevice()
    assert acl.aclrtSynchronizeDevice() == 0


def test_an_interrupt_while_a_process_starts_does_not_lose_it(monkeypatch, request):
    started, popen = [], subprocess.Popen.__init__

    def start_and_interrupt(process, *arguments, **options):
        popen(process, *arguments, **options)
        started.append(process)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(subprocess.Popen, "__init__", start_and_interrupt)
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt)))
    with pytest.raises(KeyboardInterrupt), ExitStack() as stack:
        start(stack, ["sleep", "60"])
    assert [process.returncode for process in started] == [-signal.SIGKILL]


@pytest.fixture
def slow_project(tmp_path):
    project = shutil.copytree(workbook.data("operator_project/AddCustom"), tmp_path / "project")
    with (project / "op_host/add_custom.cpp").open("a") as file:
        file.write(SLOW_TO_COMPILE)
    return project


@pytest.fixture
def notebook(tmp_path, temporary):
    manager = KernelManager(transport="ipc", ip=str(tmp_path / "k"), connection_file=str(tmp_path / "k.json"))
    manager.start_kernel(cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run_cell(client, code):
    reply = client.execute_interactive(code, timeout=120, output_hook=lambda message: None)["content"]
    assert reply["status"] == "ok", reply


CELLS = {
    "compile": f"%%ascendc\n{SLOW_TO_COMPILE}",
    "compile_program": f"%%ascendc\n{SLOW_TO_COMPILE}\nint main() {{}}",
    "build_project": "projects.build('project')",
    "launch": "spin[1]()",
    "stream": "stream = acl.Stream(); spin.enqueue(1, stream); spin.enqueue(1, stream); stream.synchronize()",
    "program": f"%%ascendc\n{ENDLESS_PROGRAM}",
    "launch_in_program": "%%ascendc\n#include <acl/acl.h>\n__global__ __vector__ void f() {\nfor (;;) {}\n}\n"
    "int main() { aclrtSetDevice(0); f<<<1, nullptr, nullptr>>>(); aclrtSynchronizeDevice(); }",
}
AT = r"Interrupted at cell \[{}\], line {}:\n    {}"
WHERE = {
    "build_project": AT.format(4, 1, r"projects.build\('project'\)"),
    "launch": AT.format(2, r"\d+", ".*spin.*"),
    "stream": AT.format(2, r"\d+", ".*spin.*"),
    "launch_in_program": AT.format(4, 4, r"for \(;;\) {}"),
}


@pytest.mark.slow
@pytest.mark.parametrize("work", CELLS)
def test_a_notebook_is_interrupted_and_then_killed(work, notebook, slow_project, temporary):
    manager, client = notebook
    run_cell(client, "%load_ext ascendlab\nimport numpy as np\nfrom ascendlab import acl, projects")
    run_cell(client, f"%%ascendc --timeout 600\n{KERNELS}")
    run_cell(client, "%%ascendc\nint main() {}")

    client.execute(CELLS[work], stop_on_error=False)
    started = once_busy(manager.provisioner.pid)
    manager.interrupt_kernel()
    told = client.get_shell_msg(timeout=20)["content"]["traceback"]
    assert re.fullmatch(WHERE.get(work, "Interrupted."), "\n".join(told)), told
    started = [one for one in started if not is_idle_front_end(one)]
    assert survivors(started) == [] and list(temporary.iterdir()) == []
    run_cell(client, "assert store[1](np.zeros(16, np.int32)).ok and acl.aclrtSynchronizeDevice() == 0")

    client.execute(CELLS[work], stop_on_error=False)
    started = once_busy(manager.provisioner.pid)
    os.kill(manager.provisioner.pid, signal.SIGKILL)
    assert survivors(started) == [] and list(temporary.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("run slow.asc", signal.SIGTERM),
        ("run endless.cpp", signal.SIGHUP),
        ("run endless.cpp", signal.SIGKILL),
        ("build project", signal.SIGTERM),
        ("grade .", signal.SIGTERM),
    ],
)
def test_a_command_tidies_up_after_a_signal(command, number, tmp_path, slow_project, temporary):
    (tmp_path / "slow.asc").write_text(SLOW_TO_COMPILE)
    (tmp_path / "endless.cpp").write_text(ENDLESS_PROGRAM)
    cells = [nbformat.v4.new_code_cell("while True: pass")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "endless.ipynb")
    with subprocess.Popen(
        [*ASCENDLAB, *command.split()],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # The tests may run under nohup.
    ) as process:
        started = once_busy(process.pid)
        process.send_signal(number)
        assert process.wait(20) != 0 and survivors(started) == []
        assert b"Traceback" not in process.stderr.read()
    assert list(temporary.iterdir()) == []
