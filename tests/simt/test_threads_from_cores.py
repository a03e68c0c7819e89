"""Threads that a core starts share its checks: against its pipes, and against other cores."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, kernels
from ascendlab.trace import Launch

TABLE = np.linspace(-2, 2, 1000, dtype=np.float32)
INDICES = np.random.default_rng(3).integers(0, TABLE.size, 512, np.int32)


@cache
def module():
    return kernels.load(Path(__file__).with_name("from_cores.asc"), timeout=0.5)


def gather(mistake):
    y = np.zeros(INDICES.size, np.float32)
    with acl.capture_findings():
        return module().gather[2](TABLE, INDICES, y, mistake), y


def test_threads_work_between_two_copies(tmp_path):
    launch, y = gather(0)
    assert launch.findings == ()
    assert np.allclose(y, np.exp(TABLE[INDICES] / 2))
    launch.save(tmp_path / "gather.launch")
    assert (
        Launch.load(tmp_path / "gather.launch").timeline().pipes_us["V"]
        == launch.timeline().pipes_us["V"]
        > 0
    )


@pytest.mark.parametrize(("mistake", "pipe"), [(1, "MTE2"), (2, "MTE3")])
def test_a_missing_flag_is_a_race_with_the_threads(mistake, pipe):
    (finding,) = gather(mistake)[0].findings
    assert finding.kind == "race"
    assert pipe in finding.facts.values()
    assert any(place.text.endswith("// reads") for place in (finding.place, *finding.related))


def test_the_bound_of_a_vector_function_holds():
    (finding,) = gather(3)[0].findings
    assert (finding.facts["threads"], finding.facts["most"]) == (512, 256)


@pytest.mark.parametrize("meets", [True, False])
def test_cores_that_meet_order_their_threads(meets):
    x = np.arange(96, dtype=np.int32)
    y = np.zeros_like(x)
    with acl.capture_findings():
        launch = module().shift_twice[3](x, np.zeros_like(x), y, meets)
    assert [finding.kind for finding in launch.findings] == ([] if meets else ["race"])
    assert np.array_equal(y, np.roll(x, -64)) == meets


def test_threads_that_wait_for_the_scalar_unit_are_not_emulated():
    with acl.capture_findings():
        launch = module().beside_its_threads[8]()
    assert [finding.kind for finding in launch.findings] == ["not-emulated"]
