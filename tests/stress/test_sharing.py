"""Many learners on one machine, and many notebooks on one ASCENDLAB_HOME."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ascendlab.course.tasks import load
from ascendlab.files import cache_dir
from tests.commands import execute

NOTEBOOK = """
import numpy as np
from ascendlab import projects, workbook
from ascendlab.course.attempts import record
package = projects.build(workbook.data("operator_project/AddCustom"), out=workbook.scratch("30"))
for _ in range(5):
    projects.install(package)
    record("shared", passed=True)
    ones = np.ones(64, np.float16)
    assert projects.operator("AddCustom")(ones, ones).tolist() == [2] * 64
"""


@pytest.mark.parametrize(("tasks", "seconds"), [(0.2, 2), (7.9, 2), (12, 6), (1000, 20)])
def test_a_checks_time_grows_with_the_tasks_for_each_core(tasks, seconds, monkeypatch):
    assert load._busy_tasks() >= 0
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.setattr(load, "_busy_tasks", lambda: tasks)
    assert load.allowing_for_load(2) == seconds


@pytest.mark.slow
def test_notebooks_build_install_call_and_record_at_once(tmp_path):
    settings = {"ASCENDLAB_HOME": str(tmp_path), "ASCENDLAB_CACHE": str(cache_dir())}
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: execute(sys.executable, "-c", NOTEBOOK, **settings), range(4)))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 4
    assert json.loads((tmp_path / "progress.json").read_bytes())["exercises"]["shared"]["attempts"] == 20
