"""Toolkits for the npu backend to meet. A process can load one runtime, so each is tried in a process of its own."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from ascendlab.cann.toolkit import ARCH
from ascendlab.compiler.machine import find_compiler
from ascendlab.stand_in.tree import ensure_tree

ROOT = Path(__file__).parents[2]

# What a real runtime would answer, as the environment directs. It logs the calls that must not be repeated or made.
MOCK_RUNTIME = r"""
#include <stdio.h>
#include <stdlib.h>
static int number(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }
static bool opened;
extern "C" {
int aclInit(const char*) { puts("real aclInit"); return number("MOCK_INIT", 0); }
int aclFinalize() { puts("real aclFinalize"); return 0; }
int aclrtGetDeviceCount(unsigned* count) { *count = number("MOCK_DEVICES", 1); return 0; }
int aclrtGetCurrentContext(void**) { return opened ? 0 : 107002; }
int aclrtSetDevice(int) { opened = true; return number("MOCK_OPEN", 0); }
int aclrtResetDevice(int) { return 0; }
const char* aclrtGetSocName() { return getenv("MOCK_SOC") ? getenv("MOCK_SOC") : "Ascend910B3"; }
const char* aclGetRecentErrMsg() { return "EL0001 from the mock"; }
int aclopLoad(const void*, size_t) { puts("real aclopLoad"); return 0; }
int aclopSetModelDir(const char*) { puts("real aclopSetModelDir"); return 0; }
}
"""


def shared_library(path, source, *more):
    path.parent.mkdir(parents=True, exist_ok=True)
    find_compiler().check(
        ["-shared", "-fPIC", "-xc++", "-", "-xnone", "-o", path, *more], stdin=source.encode()
    )


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def copy_of_tree(root, libraries="lib64"):
    """The emulated tree without its marker, with its libraries in one place only."""
    tree = ensure_tree()
    shutil.copytree(tree.lib, root / libraries, symlinks=True)
    shutil.copytree(tree.root / "bin", root / "bin")
    (root / "include").symlink_to(tree.include)
    return root


def python(home, code, *, cwd=None, **settings):
    return run(home, "-c", textwrap.dedent(code), cwd=cwd, **settings)


def run(home, *arguments, cwd=None, **settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ASCEND") or k == "ASCENDLAB_HOME"}
    env = (
        inherited
        | {"ASCEND_HOME_PATH": str(home), "ASCENDLAB_BACKEND": "npu", "PYTHONPATH": str(ROOT)}
        | settings
    )
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], env=env, cwd=cwd, capture_output=True, text=True
    )
    result.said = result.stdout + result.stderr
    return result


LAYOUTS = ("lib64", f"{ARCH}/lib64")
