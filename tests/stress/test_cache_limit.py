"""The cache stays within its limit, and keeps what a running process uses."""

import os
import subprocess
import sys

import pytest

from ascendlab.compiler import cache_limit
from ascendlab.compiler.cache import cached
from ascendlab.errors import ArgumentError

HOLDER = """
import sys
from ascendlab.compiler.cache import cached
print(cached("tests", ["held"], lambda folder: (folder / "product").write_bytes(bytes(100_000))), flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def small_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCENDLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("ASCENDLAB_CACHE_MIB", "1")
    monkeypatch.setattr(cache_limit, "_MOST_HELD", 2)
    monkeypatch.setattr(cache_limit, "_held", {})


def build(key, group="tests"):
    return cached(group, [str(key)], lambda folder: (folder / "product").write_bytes(bytes(100_000)))


def test_the_least_recently_used_go_first(tmp_path):
    favourite, built = build("favourite"), []
    for key in range(40):
        built.append(build(key))
        os.utime(built[-1], (key, key))
        if key % 4 == 0:
            assert favourite.exists() and build("favourite") == favourite
        assert sum(path.stat().st_size for path in tmp_path.rglob("product")) <= 1 << 20
    kept = [entry.exists() for entry in built]
    assert kept == sorted(kept) and 5 <= sum(kept) < 10
    assert len(list(tmp_path.glob("tests/*.lock"))) == sum(kept) + 1


def test_an_entry_stays_for_as_long_as_a_process_uses_it():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=pipe, stdout=pipe, text=True) as notebook:
        entry = notebook.stdout.readline().strip()
        for key in range(20):
            build(key)
        assert os.path.exists(f"{entry}/product")
        notebook.kill()
    for key in range(20, 30):
        build(key)
    assert not os.path.exists(entry)


def test_it_removes_neither_a_strangers_files_nor_what_learners_programs_link(tmp_path):
    (mine := tmp_path / "photos" / ("a" * 24)).mkdir(parents=True)
    (mine / "holiday").write_bytes(bytes(2 << 20))
    core = build("library", group="core")
    for key in range(20):
        build(key)
    assert (mine / "holiday").exists() and (core / "product").exists()


def test_a_wrong_limit_is_named(monkeypatch):
    monkeypatch.setenv("ASCENDLAB_CACHE_MIB", "2G")
    with pytest.raises(ArgumentError, match="ASCENDLAB_CACHE_MIB is '2G'"):
        build(0)
