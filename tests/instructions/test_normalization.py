"""LayerNorm and its relatives against their textbook formulas, with tilings from the host's functions."""

import numpy as np
import pytest

import ascendlab
from ascendlab import kernels
from ascendlab.errors import ArgumentError
from tests.instructions.bench import Bench, using
from tests.kernels.harness import run, summary

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench('#include "tiling/tiling_api.h"\n', calls_host=True)
TYPES = ("half", "float")
RNG = np.random.default_rng(5)
# Exact in half. `b` holds gamma and, from element 512, beta; the statistics go to `c` and `c[512]`.
X, OTHER = RNG.normal(1.5, 2, (2, 6, 48)).astype(np.float16).astype(float)
WEIGHTS = RNG.normal(size=1024).astype(np.float16).astype(float)
GAMMA, BETA = WEIGHTS[:48], WEIGHTS[512:560]
EPSILON = 0.125


def each_type(statement):
    return pytest.mark.parametrize("case", [bench.case(statement, t) for t in TYPES], ids=TYPES)


def assert_close(got, expected):
    tolerance = 2e-3 if got.dtype == np.float16 else 2e-6
    np.testing.assert_allclose(got[: expected.size], expected.ravel(), rtol=tolerance, atol=tolerance)


def standardized(x, axis=-1):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + EPSILON)


def layer_norm(scratch=2400, shape="2, 3, 48, 48", reuse="false", shared="t, "):
    return (
        f"LayerNormTiling k; GetLayerNormNDTilingInfo(ge::Shape({{{shape}}}), {scratch}, sizeof(T), {reuse}, k);"
        f"LayerNorm<T, {reuse}>(d, c, c[512], a, b, b[512], {shared}T(0.125f), k)"
    )


@each_type(layer_norm())  # Four rows fit the scratch space at once, which leaves a tail of two.
def test_layer_norm_gives_the_mean_and_the_variance(case):
    outcome = case(a=X, b=WEIGHTS)
    assert outcome.kinds == []
    assert_close(outcome.d, standardized(X) * GAMMA + BETA)
    assert_close(outcome.c, X.mean(1))
    assert_close(outcome.c[512:], X.var(1))


@using(case=bench.case(layer_norm(shape="2, 3, 48, 41", shared=""), "float"))
def test_that_form_counts_the_padding_in_the_variance_and_says_so(case):
    outcome = case(a=np.where(np.arange(48) < 41, X, 0), b=WEIGHTS)
    assert [(f.kind, f.severity) for f in outcome.findings] == [("invalid-argument", "warning")]
    assert "7/41" in outcome.findings[0].notes[0]
    assert_close(outcome.c[512:], X[:, :41].var(1) + 7 / 41 * X[:, :41].mean(1) ** 2)


def separate(config="LNCFG_NORM", para="{6, 41, 48}"):
    return (
        "LayerNormSeparateTiling k; GetLayerNormNDTilingInfo(ge::Shape({6, 41}), 1600, sizeof(T), false, true, k);"
        "static constexpr LayerNormConfig bare{true, true};"
        f"LayerNorm<float, T, false, {config}>(d, c, c[512], a, b, b[512], 0.125f, t, {para}, k)"
    )


@pytest.mark.parametrize(
    ("case", "gamma", "beta"),
    [(bench.case(separate(), t, t, "float"), GAMMA[:41], BETA[:41]) for t in TYPES]
    + [(bench.case(separate("bare"), "float"), 1, 0)],
    ids=[*TYPES, "bare"],
)
def test_the_form_with_rstd_leaves_the_padding_out(case, gamma, beta):
    outcome = case(a=X, b=WEIGHTS)
    assert outcome.kinds == []
    assert_close(outcome.d[:288].reshape(6, 48)[:, :41].ravel(), standardized(X[:, :41]) * gamma + beta)
    assert_close(outcome.c, X[:, :41].mean(1))
    assert_close(outcome.c[512:], (X[:, :41].var(1) + EPSILON) ** -0.5)


@using(
    case=bench.case(
        "Normalize<T, T, false, NLCFG_NOBETA>(d, c[512], c, c[8], a, b, b, 0.125f, {6, 48, 48})", "float"
    )
)
def test_normalize_takes_the_moments(case):
    outcome = case(a=X, b=WEIGHTS, c=[*X.mean(1), 0, 0, *X.var(1)])
    assert_close(outcome.d, standardized(X) * GAMMA)
    assert_close(outcome.c[512:], (X.var(1) + EPSILON) ** -0.5)


@each_type(
    "RmsNormTiling k; GetRmsNormTilingInfo(ge::Shape({1, 6, 48}), ge::Shape({1, 6, 41}), 1600, sizeof(T), k);"
    "RmsNorm(d, a, b, t, T(0.125f), k)"
)
def test_rms_norm(case):
    outcome = case(a=X, b=WEIGHTS)
    assert outcome.kinds == []
    assert_close(outcome.d, X / np.sqrt((X[:, :41] ** 2).mean(1, keepdims=True) + EPSILON) * GAMMA)


@each_type(
    "DeepNormTiling k; const ge::Shape s({2, 3, 48}); GetDeepNormTilingInfo(s, s, 2400, sizeof(T), false, false, k);"
    "DeepNorm(d, c, c[512], a, a[288], b[512], b, t, T(0.75f), T(0.125f), k)"
)
def test_deep_norm(case):
    outcome, mixed = case(a=[X, OTHER], b=WEIGHTS), 0.75 * X + OTHER
    assert_close(outcome.d, standardized(mixed) * GAMMA + BETA)
    assert_close(outcome.c[512:], mixed.var(1))


@each_type(
    "GroupNormTiling k; GetGroupNormNDTilingInfo(ge::Shape({3, 6, 4, 4}), 2400, sizeof(T), false, 2, k);"
    "GroupNorm(d, c, c[512], a, b, b[512], T(0.125f), k)"
)
def test_group_norm(case):
    outcome = case(a=X, b=WEIGHTS)
    assert_close(outcome.d, standardized(X).reshape(3, 6, 16) * GAMMA[:6, None] + BETA[:6, None])
    assert_close(outcome.c, X.mean(1))


@each_type(
    "BatchNormTiling k; const ge::Shape s({6, 3, 16}); GetBatchNormNDTilingInfo(s, s, 2800, sizeof(T), false, k);"
    "BatchNorm(d, c, c[512], a, b, b[512], t, T(0.125f), k)"
)
def test_batch_norm(case):
    outcome = case(a=X, b=WEIGHTS)
    assert_close(outcome.d, standardized(X, 0) * GAMMA[:6, None] + BETA[:6, None])
    assert_close(outcome.c[512:], X.var(0))


@using(
    case=bench.case(
        "LayerNormGradTiling k; LayerNormGradBetaTiling l; const ge::Shape s({2, 3, 48, 48});"
        "GetLayerNormGradNDTilingInfo(s, 9000, 4, false, k); GetLayerNormGradBetaNDTilingInfo(s, 9000, 4, false, l);"
        "LayerNormGrad(d, d[288], a[288], a, c[8], c, b, t, 0.125f, k);"
        "LayerNormGradBeta(c[64], c[512], d[288], a[288], l)",
        "float",
    )
)
def test_the_gradients_agree_with_finite_differences(case):
    outcome = case(a=[X, OTHER], b=WEIGHTS, c=[*X.mean(1), 0, 0, *X.var(1)])
    steps = 1e-6 * np.eye(48)[:, None]
    slopes = ((standardized(X + steps) - standardized(X - steps)) * GAMMA * OTHER).sum(-1).T / 2e-6
    assert outcome.kinds == []
    assert_close(outcome.d, slopes)
    assert_close(outcome.c[64:], (standardized(X) * OTHER).sum(0))
    assert_close(outcome.c[512:], OTHER.sum(0))


WELFORD = (
    "Duplicate(b, 0.0f, 96); for (uint32_t i = 0; i < 6; ++i)"
    "WelfordUpdate(b, b[48], b, b[48], a[48 * i], t, {1, 48, i == 5 ? uint32_t(n) : 48, 1.0f / (int(i) + 1)});"
    "WelfordFinalizePara p{6, 48, 6, uint32_t(n), 5, uint32_t(48 - n), 1.0f / 48, 1.0f / (240 + n)};"
)


@pytest.mark.parametrize("last", [48, 13])
@pytest.mark.parametrize(
    "case",
    [
        bench.case(
            WELFORD + f"WelfordFinalize(d, d[8], b, b[48], {counts}p)", "float", "half", "float", "int32_t"
        )
        for counts in ("", "c, t, ")
    ],
    ids=["lengths", "counts"],
)
def test_welford_gives_the_moments_of_a_row_that_comes_in_pieces(case, last):
    outcome, row = case(n=last, a=X, c=5 + (np.arange(48) < last)), X.ravel()[: 240 + last]
    assert outcome.kinds == []
    assert_close(outcome.d, np.array([row.mean(), *[0] * 7, row.var()]))


MISTAKES = {
    "an empty tiling": (layer_norm(scratch=500), "invalid-argument", "not filled in"),
    "three dimensions": (layer_norm(shape="2, 3, 48"), "invalid-argument", "not filled in"),
    "less scratch than planned": ("t.SetSize(1024);" + layer_norm(), "out-of-bounds", "uses 2304 bytes"),
    "unpadded rows": (layer_norm(shape="2, 3, 41, 41"), "misaligned", "164 bytes"),
    "a reused source": (layer_norm(reuse="true"), "uninitialized", "undefined"),
    "another length": (separate(para="{6, 48, 48}"), "invalid-argument", "made for 41"),
}


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [(bench.case(s, "float"), *rest) for s, *rest in MISTAKES.values()],
    ids=MISTAKES,
)
def test_mistakes(case, kind, words):
    outcome = case(a=X)
    assert outcome.kinds == [kind]
    assert words in outcome.findings[0].message


FROM_PYTHON = """
extern "C" __global__ __aicore__ void rms(GM_ADDR x, RmsNormTiling tiling) {
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> rows(TPosition::VECCALC, 0, 288), gamma(TPosition::VECCALC, 2048, 48);
    DataCopy(rows, gm, 288);
    Duplicate(gamma, 1.0f, 48);
    PipeBarrier<PIPE_ALL>();
    RmsNorm(rows, rows, gamma, 0.125f, tiling);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, rows, 288);
}
"""


def test_python_makes_a_tiling_for_a_kernel():
    x = X.astype(np.float32)
    tiling = kernels.norm_tiling("RmsNormTiling", rows=6, columns=48, dtype=np.float32, scratch=1000)
    assert run(FROM_PYTHON, "rms", x, tiling).ok
    assert_close(x.ravel(), X / np.sqrt((X**2).mean(1, keepdims=True) + EPSILON))


def test_a_310b_has_no_normalisations():
    tiling = kernels.norm_tiling("RmsNormTiling", rows=6, columns=48, dtype=np.float32, scratch=1000)
    with ascendlab.use("cpu", soc="Ascend310B4"):
        launch = run(FROM_PYTHON, "rms", X.astype(np.float32), tiling)
    assert summary(launch) == [("unsupported", "RmsNorm(rows, rows, gamma, 0.125f, tiling);")]


# What CANN's own GetLayerNormNDTilingInfo and GetRmsNormTilingInfo give for 37 rows of 100 halves in 16 KiB.
VENDORS = {
    "LayerNormTiling": (
        1, 37, 112, 100, 4144, 37, 3, 0, 40, 40, 40, 4096, 1232, 80, 1312, 2544, 3, 1232, 448, 3696, 11, 4,
        33, 1232, 11, 0.01,
    ),
    "LayerNormSeparateTiling": (
        37, 100, 0, 0, 0, 0, 4144, 37, 2, 0, 40, 4096, 2016, 40, 2056, 0, 2, 2016, 112, 4032, 18, 1, 36,
        2016, 18, 0.01,
    ),
    "RmsNormTiling": (
        1, 37, 112, 100, 0.01, 2016, 18, 24, 2, 4032, 112, 1,
    ),
}  # fmt: skip


@pytest.mark.parametrize("struct", VENDORS)
def test_the_tilings_are_the_vendors(struct):
    tiling = kernels.norm_tiling(struct, rows=37, columns=100, scratch=16384)
    assert list(tiling.values()) == pytest.approx(VENDORS[struct], rel=1e-6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"struct": "LayerNorm"}, "LayerNormSeparateTiling"),
        ({"dtype": np.int32}, "int32_t"),
        ({"rows": 0}, "`rows`"),
        ({"rows": 4000}, "UB holds"),
        ({"scratch": 1000}, "at least 1,664 bytes"),
    ],
)
def test_a_tiling_that_cannot_be_is_refused(change, words):
    with pytest.raises(ArgumentError, match=words):
        kernels.norm_tiling(
            **{"struct": "LayerNormTiling", "rows": 37, "columns": 100, "scratch": 16384} | change
        )
