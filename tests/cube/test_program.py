"""The host's tiler and the Matmul API together, in a program."""

from pathlib import Path

from tests.commands import execute


def test_a_program_tiles_and_multiplies(tmp_path):
    ran = execute("ascendlab", "run", Path(__file__).with_name("fused.asc"), cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (0, "refused -1\nshare 32 x 64, corners 64 64\n"), ran.stderr
    assert "baseM and baseN must be multiples of 16" in ran.stderr
