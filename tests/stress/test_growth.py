"""A notebook that is used all day holds no more at the end than after its first minutes."""

import gc
import os
import subprocess
import sys
import weakref

import numpy as np
import psutil
import pytest
from ipywidgets.widgets import widget

from ascendlab import acl, kernels, ops, viz
from ascendlab.jupyter import Cell
from ascendlab.system.printed import collecting
from ascendlab.viz import shown
from tests.stress.samples import KERNELS


def holdings():
    gc.collect()
    process = psutil.Process()
    return {
        "descriptors": process.num_fds(),
        "threads": process.num_threads(),
        "children": len(process.children()),
        "mappings": len(process.memory_maps(grouped=False)),
        "bytes": process.memory_info().rss,
    }


@pytest.mark.slow
@pytest.mark.parametrize("route", ["kernel", "aclnn", "om"])
def test_a_thousand_calls_hold_nothing(route, backend):
    def call(times):
        for _ in range(times):
            assert ops.add(np.ones(4096, np.float32), np.ones(4096, np.float32), via=route)[0] == 2
        return holdings()

    before, after = call(400), call(1000)
    allowed = {"mappings": 10, "bytes": 10 << 20}
    assert {name: after[name] for name in after if after[name] > before[name] + allowed.get(name, 0)} == {}


@pytest.fixture
def page(monkeypatch):
    """Shows a view as a run of a notebook's cell would, and returns a weak reference to the view."""
    launch = kernels.compile(KERNELS).store[1](np.zeros(16, np.int32))
    monkeypatch.setattr(shown, "_shown", {})

    def show(cell, run, view=None):
        monkeypatch.setattr(shown, "running_cell", lambda: Cell(1, cell, run))
        view = view or viz.pipeline(launch)
        view._repr_mimebundle_()
        return weakref.ref(view)

    return show


def test_running_a_cell_again_lets_go_of_its_views(page):
    elsewhere, first = page("other", "1"), page("cell", "1")
    widgets = len(widget._instances)
    second, beside = page("cell", "2"), page("cell", "2")
    assert second()._frame.is_live and beside()._frame.is_live
    page("cell", "3")
    gc.collect()
    assert len(widget._instances) == widgets and elsewhere()._frame.is_live
    assert [first(), second(), beside()] == [None] * 3


def test_a_view_stays_while_another_cell_shows_it(page):
    view = page("cell", "1")()
    page("other", "1", view)
    page("cell", "2")
    assert view._frame.is_live


def test_the_oldest_views_become_pictures(page, monkeypatch):
    monkeypatch.setattr(shown, "MOST_LIVE", 1)
    view = page("first", "1")()
    frame = view._frame
    page("second", "1")
    assert frame.canvas.png and "Run the cell again" in frame.canvas.detail and not frame.controls
    page("first", "2", view.set())
    assert view._frame.is_live


def test_a_flood_of_output_is_cut_and_not_stored():
    seen = []
    with collecting(10, lambda *shown: seen.append(shown)) as file:
        subprocess.run([sys.executable, "-c", "print('x' * (20 << 20))"], stdout=file, check=True)
        assert os.fstat(file.fileno()).st_size == 0
    assert seen == [("x" * 10, True)]


def test_a_race_with_many_streams_is_judged_once_for_each_task(backend, monkeypatch):
    reports, array = [], acl.DeviceArray(8, np.float32)
    monkeypatch.setattr(backend.findings, "report", reports.append)
    streams = [acl.Stream() for _ in range(30)]
    for stream in streams:
        acl.aclrtMemsetAsync(array, 32, 0, 32, stream)
    assert [finding.kind for finding in reports] == ["missing-sync"] * 29
    assert acl.aclrtSynchronizeDevice() == 0
