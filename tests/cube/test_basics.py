"""The cube unit's instructions, against layouts and products that NumPy works out."""

import re
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascendlab
from ascendlab import acl, kernels

SOURCE = Path(__file__).with_name("basics.asc")
F322F16, F322BF16, DEQF16, QF322B8_PRE = 1, 2, 3, 5
TYPES = {"bfloat16": ml_dtypes.bfloat16}


@cache
def module():
    return kernels.load(SOURCE)


def launch(name, *arguments):
    with acl.capture_findings():
        return module()[name][1](*arguments)


def fractals(matrix):
    """[row group][column group][16][32 bytes], with padding that would spoil any sum that it entered."""
    lanes = 32 // matrix.itemsize
    padded = np.pad(matrix, [(0, -len(matrix) % 16), (0, -matrix.shape[1] % lanes)], constant_values=99)
    return padded.reshape(len(padded) // 16, 16, -1, lanes).transpose(0, 2, 1, 3)


def multiply(name, a, b, bias, shape=None, **options):
    source, target = (np.dtype(TYPES.get(each, each)) for each in name.split("_to_"))
    (m, k), n = a.shape, b.shape[1]
    zz, zn = fractals(a.astype(source)), fractals(b.T.astype(source)).transpose(1, 0, 2, 3)
    if m == 1:
        zz = np.resize(a.astype(source), zz.size)
    row = np.resize(bias, -(-n // 16) * 16).astype(np.int32 if source == np.int8 else np.float32)
    c = np.zeros(shape or (m, n), target)
    defaults = dict.fromkeys(["hf32", "relu", "nz", "quant", "twice", "scale"], 0)
    ran = launch(name, zz.copy(), zn.copy(), row, c, defaults | {"m": m, "n": n, "k": k} | options)
    assert ran.findings == ()
    return c


def operands(m, n, k):
    rng = np.random.default_rng(m * n * k)
    return (rng.integers(-8, 9, shape).astype(np.float64) for shape in ((m, k), (k, n), n))


def float_bits(value):
    return int(np.float32(value).view(np.uint32))


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend310B4"])
def test_mmad_ignores_padding_adds_its_bias_and_accumulates(soc):
    with ascendlab.use("cpu", soc=soc):
        for name in ("float16_to_float32", "float32_to_float32", "int8_to_int32"):
            for shape in [(16, 16, 16), (30, 40, 70), (1, 50, 100), (2, 1, 1), (65, 17, 33)]:
                a, b, bias = operands(*shape)
                np.testing.assert_array_equal(multiply(name, a, b, bias), a @ b + bias)
                np.testing.assert_array_equal(multiply(name, a, b, bias, twice=1), 2 * a @ b + bias)


def test_fixpipe_converts_on_the_way_out(backend):
    a, b, bias = operands(20, 48, 90)
    exact = a @ b + bias
    equal = np.testing.assert_array_equal
    equal(multiply("float16_to_float16", a, b, bias, quant=F322F16, relu=1), np.maximum(exact, 0))
    equal(multiply("bfloat16_to_bfloat16", a, b, bias, quant=F322BF16), exact.astype(ml_dtypes.bfloat16))
    equal(
        multiply("int8_to_float16", a, b, bias, quant=DEQF16, scale=float_bits(0.375)),
        (exact * 0.375).astype("f2"),
    )
    shifted = float_bits(0.5) | (-3 & 0x1FF) << 37
    equal(
        multiply("float16_to_int8", a, b, bias, quant=QF322B8_PRE, scale=shifted),
        np.clip(np.rint(exact / 2) - 3, -128, 127),
    )


def test_fixpipe_keeps_nz_if_asked(backend):
    a, b, bias = operands(20, 64, 8)
    exact = a @ b + bias
    floats = multiply("float16_to_float32", a, b, bias, (4, 20, 16), nz=1)
    np.testing.assert_array_equal(floats, exact.reshape(20, 4, 16).transpose(1, 0, 2))
    merged = multiply(
        "float16_to_int8", a, b, bias, (2, 20, 32), nz=1, quant=QF322B8_PRE, scale=float_bits(1)
    )
    np.testing.assert_array_equal(merged, exact.clip(-128, 127).reshape(20, 2, 32).transpose(1, 0, 2))


def test_hf32_keeps_eleven_fraction_bits(backend):
    a = np.random.default_rng(0).uniform(1, 2, (16, 16)).astype(np.float32)
    np.testing.assert_array_equal(multiply("float32_to_float32", a, np.eye(16), [0]), a)
    np.testing.assert_array_equal(
        multiply("float32_to_float32", a, np.eye(16), [0], hf32=1), np.rint(a * 2048) / 2048
    )


def test_nd_to_nz_pads_columns_with_zeros_and_leaves_rows_alone(backend):
    x, z = np.arange(20 * 50, dtype=np.float16).reshape(20, 50), np.zeros((3, 32, 16), np.float16)
    assert launch("to_nz", x, z, 20, 35, 50).findings == ()
    expected = np.full((32, 48), -1.0)
    expected[:20] = np.pad(x[:, :35], [(0, 0), (0, 13)])
    np.testing.assert_array_equal(z, expected.reshape(32, 3, 16).transpose(1, 0, 2))


def test_nz_to_nd_undoes_it(backend):
    x, z = np.arange(20 * 48, dtype=np.float16), np.zeros(20 * 48, np.float16)
    assert launch("there_and_back", x, z).findings == ()
    np.testing.assert_array_equal(z, x)


def test_load_3d_unrolls_an_image(backend):
    rng = np.random.default_rng(1)
    image, weights = (rng.integers(-4, 5, shape).astype(np.float16) for shape in ((8, 8, 16), (3, 3, 16, 16)))
    z = np.zeros((8, 8, 16), np.float32)
    assert launch("convolve", image, weights, z).findings == ()
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(image, [(1, 1), (1, 1), (0, 0)]), (3, 3), (0, 1)
    )
    np.testing.assert_array_equal(
        z, np.einsum("yxchw,hwoc->yxo", windows.astype(float), weights.astype(float))
    )


def test_a_310p_empties_l0c_through_ub():
    x, z = next(operands(16, 1, 16)).astype(np.float16), np.zeros((16, 16), np.float32)
    with ascendlab.use("cpu", soc="Ascend310P3"):
        assert launch("by_way_of_ub", x, z).findings == ()
    np.testing.assert_array_equal(z, x.astype(float) @ x)


def faulty(mistake):
    names = re.findall(r"\w+", re.search(r"enum Mistake \{(.*?)\}", SOURCE.read_text(), re.DOTALL)[1])
    x, z = next(operands(24, 1, 24)).astype(np.float16), np.zeros((24, 24), np.float32)
    return launch("faulty", x, z, names.index(mistake)), x.astype(np.float32), z


def test_the_kernel_without_a_mistake_is_quiet_and_right(backend):
    ran, x, z = faulty("kNone")
    assert ran.findings == ()
    np.testing.assert_array_equal(z, -2 * x @ x.T)


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        ("kGroupStride", "fractal-layout", "`dstNzC0Stride` is 16"),
        ("kWideRows", "field-overflow", "`srcDValue` is 65560"),
        ("kTransposeFloat", "unsupported", "cannot transpose float"),
        ("kAscend950Form", "unsupported", "LoadData2DParamsV2"),
        ("kBackwards", "out-of-bounds", "fractal -1"),
        ("kNoFlag", "race", "`a2`"),
        ("kNoBarrier", "race", "the last `Mmad`"),
        ("kPaddedK", "uninitialized", "padding by zeros"),
        ("kLoneRow", "fractal-layout", "m = 1"),
        ("kStaleSums", "uninitialized", "reaches `z`"),
        ("kBiasIgnored", "cube-parameter", "start from zero"),
        ("kHalfSums", "unsupported", "half by half into half"),
        ("kNoUnitFlag", "deadlock", "no `Mmad` has marked"),
        ("kEarlyUnitFlag", "deadlock", "no `Fixpipe` has released"),
        ("kBadUnitFlag", "field-overflow", "0, 2 or 3"),
        ("kSourceStride", "fractal-layout", "`srcStride` is 16"),
        ("kRowStride", "fractal-layout", "`dstStride` is 16"),
        ("kNoQuant", "cube-parameter", "does not turn float into half"),
        ("kZeroScale", "cube-parameter", "the scale 2"),
        ("kNoScales", "cube-parameter", "was given none"),
        ("kToUb", "unsupported", "from L0C to UB"),
        ("kNoMatrixCount", "cube-parameter", "never set"),
        ("kOldCopy", "unsupported", "DataCopyEnhancedParams"),
        ("kSmallSums", "out-of-bounds", "spans 1024 elements of `sums`, which was declared with 576"),
        ("kNoCrossFlag", "deadlock", "1"),
        ("kNoCrossWait", "race", "`z`"),
    ],
)
def test_each_mistake_is_explained(backend, mistake, kind, words):
    first = faulty(mistake)[0].findings[0]
    assert first.kind == kind and words in first.message, first.message
