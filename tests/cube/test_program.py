"""The host's tiler and the Matmul API together, in a program."""

import subprocess
import sys
from pathlib import Path


def test_a_program_tiles_and_multiplies(tmp_path):
    command = [Path(sys.executable).with_name("ascendlab"), "run", Path(__file__).with_name("fused.asc")]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout) == (0, "refused -1\nshare 32 x 64, corners 64 64\n"), ran.stderr
    assert "baseM and baseN must be multiples of 16" in ran.stderr
