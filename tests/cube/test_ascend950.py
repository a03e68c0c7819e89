"""The Ascend 950's cube instructions and the paths between its cores, against NumPy."""

import re
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascendlab
from ascendlab import acl, kernels

SOURCE = Path(__file__).with_name("ascend950.asc")


@pytest.fixture(autouse=True)
def ascend950():
    with ascendlab.use("cpu", soc="Ascend950PR_9599"):
        yield


@cache
def module():
    return kernels.load(SOURCE)


def launch(name, *arguments):
    with acl.capture_findings():
        return module()[name][1](*arguments).findings


def constants(enum):
    return re.findall(r"\w+", re.search(rf"enum {enum} \{{(.*?)\}}", SOURCE.read_text(), re.DOTALL)[1])


def whole_numbers(*shape, dtype=np.float16):
    return np.random.default_rng(sum(shape)).integers(-8, 9, shape).astype(dtype)


def multiply(a, b, left="kGrid", right="kGrid", layout="kRows", hf32=0):
    routes = constants("Route")
    (m, k), n = a.shape, b.shape[1]
    stored = [(x if route in routes[:2] else x.T).copy() for x, route in ((a, left), (b.T, right))]
    c = np.zeros(m * n, np.int32 if a.dtype == np.int8 else np.float32)
    plan = {"m": m, "n": n, "k": k, "left": routes.index(left), "right": routes.index(right)}
    plan |= {"layout": constants("Layout").index(layout), "hf32": hf32, "pitch": 0}
    assert launch(f"of_{a.dtype}", *stored, c, plan) == (), (left, right)
    return c


@pytest.mark.parametrize("dtype", ["float16", "float32", "int8"])
def test_every_route_into_l0_gives_the_product(dtype):
    a, b = whole_numbers(64, 70, dtype=dtype), whole_numbers(70, 96, dtype=dtype)
    lefts = ["kGrid", "kImage", "kTurnedGrid", "kTurnedImage", "kColumnMajor"]
    rights = ["kTurnedGrid", "kTurnedImage", "kSquares", "kColumnMajor", "kGrid"]
    for left, right in zip(lefts, rights, strict=True):
        np.testing.assert_array_equal(
            multiply(a, b, left, right), (a.astype(float) @ b).ravel(), f"{left} {right}"
        )


@pytest.mark.parametrize("m", [1, 21])
def test_results_leave_by_rows_by_columns_or_in_groups(m):
    a, b = whole_numbers(m, 40), whole_numbers(40, 48)
    c = a.astype(float) @ b
    layouts = {"kRows": c, "kColumns": c.T, "kGroups": c.reshape(m, 3, 16).transpose(1, 0, 2)}
    for layout, expected in layouts.items():
        np.testing.assert_array_equal(multiply(a, b, layout=layout), expected.ravel())


def test_hf32_keeps_as_many_fraction_bits_as_half():
    a = np.random.default_rng(0).uniform(1, 2, (16, 16)).astype(np.float32)
    np.testing.assert_array_equal(
        multiply(a, np.eye(16, dtype=np.float32), hf32=1), a.astype(np.float16).ravel()
    )


def test_a_row_may_have_more_than_65535_elements():
    a, b, c = whole_numbers(2, 70000), whole_numbers(16, 16), np.zeros((2, 16), np.float32)
    plan = dict.fromkeys(["left", "right", "layout", "hf32"], 0) | {"m": 2, "n": 16, "k": 16, "pitch": 70000}
    assert launch("of_float16", a, b, c, plan) == ()
    np.testing.assert_array_equal(c, a[:, :16].astype(float) @ b.T)


def faulty(mistake):
    x, bias = whole_numbers(32, 48), whole_numbers(32, dtype=ml_dtypes.bfloat16)
    z = np.zeros((32, 32), np.float32)
    return (
        launch("faulty", x, bias, z, constants("Mistake").index(mistake)),
        x.astype(float),
        bias.astype(float),
        z,
    )


def test_a_bias_in_bfloat16_and_a_scale_on_floats():
    findings, x, bias, z = faulty("kNone")
    assert findings == ()
    np.testing.assert_array_equal(z, (x @ x.T + bias) / 2)


def test_a_load_written_for_the_atlas_a2_scrambles_a_and_is_explained():
    (finding,), x, bias, z = faulty("kZz")
    assert (finding.kind, finding.severity) == (
        "fractal-layout",
        "error",
    ) and "loaded as Zz" in finding.message
    in_l0a = x.reshape(2, 16, 3, 16).transpose(0, 2, 1, 3)
    as_read = in_l0a.reshape(3, 2, 16, 16).transpose(1, 2, 0, 3).reshape(32, 48)
    np.testing.assert_array_equal(z, (as_read @ x.T + bias) / 2)


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        ("kStartIndex", "fractal-layout", "`startIndex` is given as 1 and acts as 2"),
        ("kNoStride", "fractal-layout", "`dstStride` is 0"),
        ("kNoEnTranspose", "fractal-layout", "without `enTranspose`"),
        ("kOddSquares", "fractal-layout", "`kStep` must be a multiple of 2"),
        ("kOddBias", "cube-parameter", "32 bytes to the bias table"),
        ("kBlockStride", "fractal-layout", "each column group has 512 elements"),
        ("kWrongConfig", "cube-parameter", "names the other memory"),
        ("kFromL1", "unsupported", "no path from L1 to GM"),
        ("kPastL1", "unsupported", "no path from GM to L0A"),
        ("kFillL0", "unsupported", "`Fill` cannot write L0A"),
        ("kSquaresToL0a", "unsupported", "`LoadDataWithTranspose` cannot write L0A"),
        ("kBoundary", "unsupported", "no `SetLoadDataBoundary`"),
        ("kInt4", "unsupported", "int4b_t"),
        ("kSparse", "unsupported", "no sparse product"),
        ("kEightBits", "not-emulated", "8-bit float"),
    ],
)
def test_each_mistake_on_the_cube_core_is_explained(mistake, kind, words):
    first = faulty(mistake)[0][0]
    assert first.kind == kind and words in first.message, first.message


def exchange(halves, mistake="kNone"):
    x, z = whole_numbers(2, 32, 32), np.zeros(4096, np.float32)
    return launch("exchange", x, z, halves, constants("Mistake").index(mistake)), x, z


@pytest.mark.parametrize("halves", range(4))
def test_cube_and_vector_cores_write_each_others_memories(halves):
    findings, x, z = exchange(halves)
    assert findings == ()
    c = x.astype(np.float32) @ x.transpose(0, 2, 1)
    first_group = x[:, :, :16].copy().view(np.float32)
    shares = [(c, c), np.split(c, 2, 1), np.split(c, 2, 2), (first_group, first_group)][halves]
    expected = np.stack(shares, 1).ravel()
    np.testing.assert_array_equal(z[: expected.size].view(np.uint32), expected.view(np.uint32))


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        ("kHalvesWithRelu", "cube-parameter", "with `dualDstCtl`"),
        ("kNoWaitForL1", "race", "`LoadData` reads `a1` while another core"),
        ("kNoWaitForUb", "race", "in another core's UB"),
        ("kWrongPipe", "race", "`DataCopy` reads `result` while another core"),
        ("kNoWaitForReuse", "race", "in another core's UB"),
        ("kNoSixteen", "deadlock", "flag 2 is never set"),
        ("kNoMode", "deadlock", "set in another mode"),
        ("kVectorId", "field-overflow", "no flag 17"),
    ],
)
def test_each_mistake_between_cores_is_explained(mistake, kind, words):
    messages = [finding.message for finding in exchange(1, mistake)[0] if finding.kind == kind]
    assert any(words in message for message in messages), messages


def test_a_history_follows_a_value_from_core_to_core():
    ran = module().exchange[1](whole_numbers(2, 32, 32), np.zeros(2048, np.float32), 1, 0)
    told = str(ran.history("z", 5 * 32 + 20))
    assert "`x[160:192]`" in told and "`x[640:672]`" in told and "on cube core 0" in told, told
