"""A damaged cache, a deleted folder and a disk with no room are never the learner's fault."""

import errno
import os
import resource
import shutil
import sys
from collections import namedtuple
from contextlib import contextmanager

import nbformat
import numpy as np
import pytest

from ascendlab import kernels, ops
from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import Compiler, ToolchainError
from ascendlab.errors import AscendLabError
from ascendlab.files import write_atomically
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import execute, invoke
from tests.stress.samples import KERNELS, stores_seven


def replace_with_a_file(folder):
    shutil.rmtree(folder)
    folder.touch()


DAMAGE = {
    "cut short": lambda folder: (folder / "tool").write_bytes(b"wh"),
    "zeroed": lambda folder: (folder / "tool").write_bytes(bytes(5)),
    "missing": lambda folder: (folder / "tool").unlink(),
    "not executable": lambda folder: (folder / "tool").chmod(0o644),
    "no list": lambda folder: [(folder / "manifest.json").write_text("{}"), (folder / "tool").unlink()],
    "garbled list": lambda folder: (folder / "manifest.json").write_bytes(b"\xff[" * 9),
    "a file": replace_with_a_file,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_cache_mends_itself(damage, tmp_path):
    def build(folder):
        write_atomically(folder / "tool", "whole", executable=True)
        os.utime(folder / "tool", (0, 0))  # So that damage within one tick of the clock shows.

    DAMAGE[damage](cached("tests", [str(tmp_path)], build))
    tool = cached("tests", [str(tmp_path)], build) / "tool"
    assert tool.read_text() == "whole" and os.access(tool, os.X_OK)


def test_a_failed_build_leaves_no_files(tmp_path, monkeypatch):
    def build(folder):
        (folder / "half").touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setenv("ASCENDLAB_CACHE", str(tmp_path))
    with pytest.raises(AscendLabError, match="No space left on device"):
        cached("tests", [], build)
    assert not list(tmp_path.rglob("half"))


def test_a_kernel_that_is_damaged_after_it_was_compiled_is_built_again(backend, tmp_path):
    module = kernels.compile(KERNELS, name=tmp_path.name)
    library = module.store._recipe.library(DEFAULT_CHIP).path
    library.write_bytes(bytes(library.stat().st_size))
    assert stores_seven(module)


def test_the_tree_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCENDLAB_HOME", str(tmp_path))
    tree = ensure_tree(libraries=False)
    header = (tree.include / "acl/acl.h").read_bytes()
    (tree.root / "bin/atc").chmod(0o644)
    (tree.include / "acl/acl.h").unlink()
    (tree.include / "acl/acl.h").write_bytes(bytes(len(header)))
    shutil.rmtree(tree.lib)
    ensure_tree(libraries=False)
    assert os.access(tree.root / "bin/atc", os.X_OK) and (tree.include / "acl/acl.h").read_bytes() == header


def test_a_deleted_working_folder_stops_nothing(backend, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert stores_seven(kernels.compile(KERNELS))
    assert ops.add(np.ones(8, np.float32), np.ones(8, np.float32), via="kernel").tolist() == [2] * 8


@contextmanager
def no_room():
    """No file can grow past 1 KiB. That includes pytest's own, so the block must print nothing."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_write_with_no_room_names_the_file_and_keeps_the_old_one(tmp_path):
    (file := tmp_path / "notes").write_text("old")
    with pytest.raises(AscendLabError, match="Cannot write .*notes: File too large") as error, no_room():
        write_atomically(file, bytes(2048))
    assert error.value.errno == errno.EFBIG
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]


def test_no_room_is_no_compile_error_and_the_cell_works_once_there_is(backend):
    source = f"{KERNELS}\nint unseen{os.urandom(8).hex()};"
    with pytest.raises(ToolchainError, match="cannot write its files: File"), no_room():
        kernels.compile(source)
    assert stores_seven(kernels.compile(source))


def compiler_that_says(text):
    return Compiler(("sh", "-c", 'echo "$0" >&2; exit 1', text), "", ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<cell>:17:1: fatal error: error writing to /tmp/cc.s: No space left on device", "No space left"),
        ("cc.s: Fatal error: can't write 19 bytes to section .text of a.o: 'Disk quota exceeded'", "quota"),
        (
            "/usr/bin/ld: final link failed: No space left on device\ncollect2: error: ld returned 1",
            "No space",
        ),
        ("c++: fatal error: Killed signal terminated program cc1plus", "out of memory"),
        ("cc1plus: out of memory allocating 65536 bytes after a total of 1 bytes", "out of memory"),
    ],
)
def test_a_compilers_want_of_room_is_no_compile_error(text, cause):
    with pytest.raises(ToolchainError, match=cause):
        compiler_that_says(text).run([])


def test_those_words_in_a_learners_source_are():
    assert compiler_that_says('   3 | puts("write: No space left on device")').run([]).returncode == 1


def test_no_marks_are_written_on_a_full_disk(tmp_path, monkeypatch):
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "a.ipynb")
    rooms = iter([1 << 30] * 2)  # It fills up once grading has begun.
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(next(rooms, 0)))
    result = invoke("grade", tmp_path, "--out", tmp_path)
    assert result.exit_code == 1 and "Make room" in result.output and not (tmp_path / "grades.csv").exists()


def test_the_device_fits_under_a_limit_on_file_size():
    code = "import numpy as np; from ascendlab import ops; print(ops.tanh(np.zeros(3, 'f'), via='kernel'))"
    result = execute("bash", "-c", 'ulimit -f 1048576; exec "$@"', "-", sys.executable, "-c", code)
    assert result.stdout == "[0. 0. 0.]\n", result.stderr
