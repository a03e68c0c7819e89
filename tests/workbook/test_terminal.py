"""A terminal of a real JupyterLab, started as a service or a container starts it: with no terminal of its own."""

import json
import os
import re
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import websocket

from ascendlab.stand_in.tree import tree_location
from tests.commands import ASCENDLAB
from tests.lab_server import PATIENCE, serving


@pytest.mark.slow
@pytest.mark.parametrize(("shell", "by_us"), [("/bin/bash", True), ("/bin/sh", True), ("/bin/bash", False)])
def test_a_terminal_has_our_commands_whatever_the_shells_settings_do(tmp_path, shell, by_us):
    home = tmp_path / "我的 家"
    home.mkdir()
    for name in (".bashrc", ".profile"):
        (home / name).write_text("PATH=/usr/bin:/bin; mine=kept\n")
    environment = os.environ | {"HOME": str(home), "SHELL": shell, "PATH": "/usr/bin:/bin"}
    start = (
        [*ASCENDLAB, "lab", home / "workbook"]
        if by_us
        else [sys.executable, "-m", "jupyterlab", "--allow-root"]
    )
    command = [*start, "--no-browser", "--ip=127.0.0.1", "--port=0"]
    wanted = tree_location().root / "bin/msprof" if by_us else Path(sys.executable).with_name("ascendlab")
    with serving(command, tmp_path, environment) as info:
        token = {"Authorization": f"token {info['token']}"}
        with urlopen(Request(f"{info['url']}api/terminals", b"{}", token)) as reply:
            address = f"ws{info['url'].removeprefix('http')}terminals/websocket/{json.load(reply)['name']}"
        with closing(websocket.create_connection(address, PATIENCE, header=token)) as terminal:
            terminal.send(
                json.dumps(["stdin", f'printf "<%s|%s>\\n" "$(command -v {wanted.name})" "$mine"\n'])
            )
            shown = ""
            while not (answer := re.search(r"<([^%<]*)\|(\w*)>", shown)):
                shown += str(json.loads(terminal.recv())[1])
    assert answer.groups() == (str(wanted), "kept" if "bash" in shell else "")
