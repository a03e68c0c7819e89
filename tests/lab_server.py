"""Runs a real JupyterLab for a test, and waits for what it does."""

import json
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 120


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return result


@contextmanager
def serving(command, folder, environment):
    """What the server that `command` starts says of itself, such as its `url` and `token`."""
    log, runtime = folder / "log", folder / "JUPYTER_RUNTIME_DIR"
    environment = environment | {"JUPYTER_RUNTIME_DIR": str(runtime)}
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)

    def announcement():
        assert server.poll() is None, log.read_text()
        file = runtime / f"jpserver-{server.pid}.json"
        return "is running at" in log.read_text() and file.exists() and json.loads(file.read_text() or "{}")

    try:
        info = eventually(announcement, "JupyterLab to start")
        assert info["token"]
        yield info
    finally:
        server.terminate()
        server.wait(PATIENCE)
