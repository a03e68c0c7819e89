"""SIMT's function library, against NumPy, `math` and exact fractions. Each thread computes every expression."""

import math
import operator
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest

import ascendlab
from ascendlab import kernels
from ascendlab.compiler.diagnostics import CompileError

SOC = "Ascend950PR_9599"
HEADERS = "".join(f'#include "simt_api/asc_{name}.h"\n' for name in ("simt", "fp16", "bf16"))
INF, NAN = math.inf, math.nan
RNG = np.random.default_rng(52)
EDGES = [0.5, 1.5, 2.5, -0.5, -2.5, 2049, 2051, -2049, 65519, 65520, 1e5, -3e9, 5e9, 1e19, 3e-8, 1 + 2**-8, 0]
X = np.float32([*EDGES, INF, -INF, NAN, *RNG.normal(0, 2, 30), *RNG.uniform(-1, 1, 14)])
Y, Z = (np.float32([*RNG.permutation(X)]) for _ in "yz")
WIDE = np.int64(
    [0, 1, -1, 2**31, 2**63 - 1, 2049, 2**24 + 1, 2**40 + 2**32 + 1, *RNG.integers(-(2**62), 2**62, 56)]
)
OTHER = RNG.permutation(WIDE)

FORMATS = {"half": (11, 15), "bfloat16": (8, 127), "float": (24, 127)}  # Digits, and the highest exponent.
RANGES = {"int": (-(2**31), 2**31), "uint": (0, 2**32), "ll": (-(2**63), 2**63), "ull": (0, 2**64)}
MODES = {
    "rn": round,
    "rd": math.floor,
    "ru": math.ceil,
    "rz": math.trunc,
    "rna": lambda value: math.floor(abs(value) + Fraction(1, 2)) * (1 if value > 0 else -1),
}


def to_odd(value):
    return math.floor(value) if value == math.floor(value) else math.floor(value) | 1


def rounded(value, to, mode=round, saturates=False):
    digits, top = FORMATS[to]
    largest = (2**digits - 1) * 2.0 ** (top + 1 - digits)
    if value != value:
        return 0 if saturates else NAN
    if value and math.isfinite(value):
        length = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
        step = Fraction(2) ** (max(length, 2 - top) - digits)
        value = float(mode(Fraction(value) / step) * step)
    return value if abs(value) <= largest else math.copysign(largest if saturates else INF, value)


def wrapped(value, to):
    low, high = RANGES[to]
    return (value - low) % (high - low) + low


def to_integer(value, to, mode):
    low, high = RANGES[to]
    return 0 if value != value else mode(Fraction(min(max(value, low), high - 1)))


def whole(value, mode):
    return mode(Fraction(value)) if math.isfinite(value) else value


def guarded(function, otherwise=NAN):
    def call(*values):
        try:
            return function(*values)
        except (ValueError, OverflowError):
            return otherwise

    return call


def bessel(order, x):
    angles = (np.arange(200) + 0.5) * np.pi / 200
    return np.mean(np.cos(order * angles - x * np.sin(angles)))


class Values:
    """What the names in an expression stand for, in one thread."""

    def __init__(self, at):
        self.float = self.x, self.y, self.z = [float(one[at]) for one in (X, Y, Z)]
        self.half, self.bfloat16 = ([rounded(one, to) for one in self.float] for to in ("half", "bfloat16"))
        self.small = min(max(self.x, -8), 8) if self.x == self.x else 1.0
        for name in RANGES:
            setattr(self, name, [wrapped(int(one[at]), name) for one in (WIDE, OTHER)])


FIRST = {"float": "x", "half": "h", "bfloat16": "b", "int": "i", "uint": "u", "ll": "l", "ull": "ul"}
NAMES = """
    const float x = xs[at], y = ys[at], z = zs[at], small = x != x ? 1.0f : fminf(fmaxf(x, -8.0f), 8.0f);
    const half h = x, h2 = y, h3 = z;
    const bfloat16_t b = x, b2 = y, b3 = z;
    const half2 hp = make_half2(h, h2), hq = make_half2(h2, h3);
    const bfloat16x2_t bp = make_bfloat162(b, b2), bq = make_bfloat162(b2, b3);
    const long long l = wide[at], l2 = other[at];
    const unsigned long long ul = l, ul2 = l2;
    const int i = l, i2 = l2;
    const unsigned u = l, u2 = l2;
    float out = 0, out2 = 0;
    int count = 0;
"""


def conversions():
    for suffix, mode in MODES.items():
        for one in FORMATS:
            yield f"__{one}2{one}_{suffix}({FIRST[one]})", lambda v, o=one, m=mode: whole(getattr(v, o)[0], m)
        pairs = [
            (one, to) for one in FIRST for to in FORMATS if one != to and (to != "float" or one in RANGES)
        ]
        for one, to in pairs:
            has_saturation = one == "float" or (to == "half" and one not in ("ll", "ull"))
            for end in ("", "_sat")[: 1 + has_saturation]:
                yield (
                    f"__{one}2{to}_{suffix}{end}({FIRST[one]})",
                    lambda v, o=one, t=to, m=mode, e=end: rounded(getattr(v, o)[0], t, m, bool(e)),
                )
        for to in ("half", "bfloat16"):
            yield f"__float22{to}2_{suffix}(make_float2(x, y)).y", lambda v, t=to, m=mode: rounded(v.y, t, m)
    yield "__float2half_ro(x)", lambda v: rounded(v.x, "half", to_odd)
    yield (
        "(AscendC::Simt::Cast<half, float, AscendC::RoundMode::CAST_CEIL>(x))",
        lambda v: rounded(v.x, "half", math.ceil),
    )


def narrow_arithmetic():
    arithmetic = {
        "add": ("+", np.add),
        "sub": ("-", np.subtract),
        "mul": ("*", np.multiply),
        "div": ("/", np.divide),
    }
    for to in ("half", "bfloat16"):
        a = FIRST[to]
        for name, (sign, function) in arithmetic.items():
            for call in (
                f"__h{name}({a}, {a}2)",
                f"{a} {sign} {a}2",
                f"__h{name}x2({a}p, {a}q).x",
                f"({a}p {sign} {a}q).x",
            ):
                yield call, lambda v, t=to, f=function: rounded(float(f(*getattr(v, t)[:2])), t)
        for call in (f"__hfma({a}, {a}2, {a}3)", f"__hfmax2({a}p, {a}q, __high2{to}2({a}q)).x"):
            yield call, lambda v, t=to: rounded(exact_fma(*getattr(v, t)), t)
        yield f"__hmax({a}, {a}2)", lambda v, t=to: np.fmax(*getattr(v, t)[:2])
        yield f"__hmin_nan({a}, {a}2)", lambda v, t=to: np.minimum(*getattr(v, t)[:2])
        yield f"(-{a}p).y", lambda v, t=to: -getattr(v, t)[1]
        yield f"__lowhigh2highlow({a}p).x", lambda v, t=to: getattr(v, t)[1]
        yield f"__low2float(__highs2{to}2({a}q, {a}p))", lambda v, t=to: getattr(v, t)[2]
        yield f"h2floor({a}p).x", lambda v, t=to: np.floor(getattr(v, t)[0])
        yield f"hsqrt({a})", lambda v, t=to: rounded(float(np.sqrt(getattr(v, t)[0])), t)
    yield "x > 0 ? h : 0.0f", lambda v: v.half[0] if v.x > 0 else 0
    yield "x > 0 ? 1 : bp.x", lambda v: 1 if v.x > 0 else v.bfloat16[0]
    yield "half(b)", lambda v: rounded(v.bfloat16[0], "half")
    yield "(make_float4(x, y, z, 1.0f) * 2.0f - make_float4(1, 2, 3, 4)).z", lambda v: np.float32(2 * v.z - 3)


def exact_fma(x, y, z):
    return Fraction(x) * Fraction(y) + Fraction(z) if math.isfinite(x * y + z) else x * y + z


def comparisons():
    for name in ("eq", "ge", "gt", "le", "lt"):
        holds = getattr(operator, name)
        yield f"__h{name}(h, h2)", lambda v, f=holds: f(*v.half[:2])
        yield f"__h{name}u(b, b2)", lambda v, f=holds: f(*v.bfloat16[:2]) or np.isnan(v.float[:2]).any()
        yield f"__hb{name}x2(hp, hq)", lambda v, f=holds: f(*v.half[:2]) and f(*v.half[1:])
        yield (
            f"__h{name}x2_mask(hp, hq)",
            lambda v, f=holds: 0xFFFF * (f(*v.half[:2]) + (f(*v.half[1:]) << 16)),
        )


SMALL = {  # Of values from -8 to 8.
    "sinpif(small)": lambda x: math.sin(math.pi * x),
    "cospif(small)": lambda x: math.cos(math.pi * x),
    "tanpif(small / 17)": lambda x: math.tan(math.pi * x / 17),
    "(sincospif(small, &out, &out2), out2)": lambda x: math.cos(math.pi * x),
    "(sincosf(small, &out, &out2), out)": math.sin,
    "erff(erfinvf(small / 9))": lambda x: x / 9,
    "logf(erfcf(erfcinvf(expf(-9 * fabsf(small)))))": lambda x: -9 * abs(x),
    "erfcxf(small)": lambda x: math.exp(x * x) * math.erfc(x),
    "erfcxf(25.0f)": lambda x: math.exp(625) * math.erfc(25),
    "normcdff(small)": NormalDist().cdf,
    "normcdfinvf((small + 9) / 18)": lambda x: NormalDist().inv_cdf((x + 9) / 18),
    "cyl_bessel_i0f(small * 8)": lambda x: np.i0(8 * x),
    "cyl_bessel_i1f(small)": lambda x: (np.i0(x + 1e-5) - np.i0(x - 1e-5)) / 2e-5,
    "jnf(2, small)": lambda x: bessel(2, x),
    "AscendC::Simt::J0(small)": lambda x: bessel(0, x),
    "exp10f(small)": lambda x: 10**x,
    "rcbrtf(small + 9)": lambda x: (x + 9) ** (-1 / 3),
    "AscendC::Simt::Tgamma(small + 9)": lambda x: math.gamma(x + 9),
}
CLOSE = {
    **{call: lambda v, f=function: f(v.small) for call, function in SMALL.items()},
    "expf(x)": lambda v: np.exp(np.float32(v.x)),
    "AscendC::Simt::Log(x)": lambda v: np.log(v.x),
    "powf(fabsf(small), 2.5f)": lambda v: abs(v.small) ** 2.5,
    "__logf(x) + ::__sqrtf(y)": lambda v: np.log(v.x) + np.sqrt(v.y),
    "rsqrtf(x)": lambda v: 1 / np.sqrt(v.x),
    "norm3df(x, y, z)": lambda v: math.hypot(*v.float),
    "rnorm4df(x, y, z, 1.0f)": lambda v: 1 / math.hypot(*v.float, 1),
    "normf(3, xs)": lambda v: math.hypot(*X[:3]),
    "(remquof(small, 0.75f, &count), float(count))": lambda v: round(v.small / 0.75),
}
SPECIAL = {  # From the vendor's pages, where they differ from the C library.
    "expf(small * 0 - 100)": 0,
    "sqrtf(ASCRT_MIN_DENORM_F)": 0,
    "copysignf(2.0f, ASCRT_NEG_ZERO_F)": 2,
    "1 / fmaxf(ASCRT_NEG_ZERO_F, 0.0f)": INF,
    "jnf(-1, small)": NAN,
    "sinpif(ASCRT_MAX_NORMAL_F)": NAN,
    "erfinvf(-1.0f)": -INF,
    "ASCRT_MAX_NORMAL_FP16": 65504,
    "ASCRT_PI_F": np.float32(np.pi),
}
EXACT = {
    **dict(conversions()),
    **dict(narrow_arithmetic()),
    **{call: lambda v, value=value: value for call, value in SPECIAL.items()},
    "fmaxf(x, y)": lambda v: np.fmax(v.x, v.y),
    "AscendC::Simt::Min(x, y)": lambda v: np.fmin(v.x, v.y),
    "AscendC::Simt::Abs(h)": lambda v: abs(v.half[0]),
    "modff(x, &out)": lambda v: math.modf(v.x)[0],
    "frexpf(x, &count)": lambda v: math.frexp(v.x)[0],
    "remainderf(x, y)": lambda v: guarded(math.remainder)(v.x, v.y),
    "__saturatef(small)": lambda v: min(max(v.small, 0), 1),
}
INTEGERS = {
    **{
        f"__{one}2{to}_{suffix}({FIRST[one]})": lambda v, o=one, t=to, m=mode: to_integer(
            getattr(v, o)[0], t, m
        )
        for one in FORMATS
        for to in RANGES
        for suffix, mode in MODES.items()
    },
    **dict(comparisons()),
    "lroundf(x)": lambda v: to_integer(v.x, "ll", MODES["rna"]),
    "isnan(x) + 2 * isinf(y)": lambda v: math.isnan(v.x) + 2 * math.isinf(v.y),
    "__float_as_uint(small)": lambda v: int(np.float32(v.small).view(np.uint32)),
    "__brev(u)": lambda v: int(f"{v.uint[0]:032b}"[::-1], 2),
    "__brev(ul)": lambda v: int(f"{v.ull[0]:064b}"[::-1], 2),
    "__clz(i)": lambda v: 32 - v.uint[0].bit_length(),
    "__clz(l)": lambda v: 64 - v.ull[0].bit_length(),
    "__ffs(i)": lambda v: (v.int[0] & -v.int[0]).bit_length(),
    "__popc(ul)": lambda v: v.ull[0].bit_count(),
    "__byte_perm(u, u2, 0x5410)": lambda v: v.uint[0] % 2**16 + (v.uint[1] % 2**16 << 16),
    "__hadd(i, i2)": lambda v: sum(v.int) // 2,
    "__urhadd(u, u2)": lambda v: (sum(v.uint) + 1) // 2,
    "__sad(i, i2, 1)": lambda v: (abs(v.int[0] - v.int[1]) + 1) % 2**32,
    "__mul24(i, i2)": lambda v: wrapped(math.prod((one + 2**23) % 2**24 - 2**23 for one in v.int), "int"),
    "__mulhi(i, i2)": lambda v: math.prod(v.int) >> 32,
    "__umulhi(u, u2)": lambda v: math.prod(v.uint) >> 32,
    "__mul64hi(l, l2)": lambda v: math.prod(v.ll) >> 64,
    "__umul64hi(ul, ul2)": lambda v: math.prod(v.ull) >> 64,
    "__mul_i32toi64(i, i2)": lambda v: math.prod(v.int),
    "max(i, i2)": lambda v: max(v.int),
    "ullmin(ul, ul2)": lambda v: min(v.ull),
    "AscendC::Simt::Max(int64_t(l), int64_t(l2))": lambda v: max(v.ll),
    "AscendC::Simt::UintDiv(u / 2, 0x24924925U, 3U)": lambda v: v.uint[0] // 2 // 7,
    "sizeof(char2) + 10 * sizeof(half2) + 100 * alignof(float4) + 10000 * alignof(long4)": lambda v: 321642,
}
FLOATS = {**EXACT, **CLOSE}


@pytest.fixture(scope="module")
def results():
    lines = [
        f"{array}[{row} * {len(X)} + at] = {call};"
        for array, table in (("floats", FLOATS), ("integers", INTEGERS))
        for row, call in enumerate(table)
    ]
    source = f"""{HEADERS}#include "kernel_operator.h"
__simt_vf__ inline void compute(__gm__ float* xs, __gm__ float* ys, __gm__ float* zs, __gm__ int64_t* wide,
                                __gm__ int64_t* other, __gm__ float* floats, __gm__ int64_t* integers) {{
    const uint32_t at = threadIdx.x;{NAMES}{chr(10).join(lines)}
}}
__global__ __vector__ void every(__gm__ float* xs, __gm__ float* ys, __gm__ float* zs, __gm__ int64_t* wide,
                                 __gm__ int64_t* other, __gm__ float* floats, __gm__ int64_t* integers) {{
    asc_vf_call<compute>(dim3({len(X)}), xs, ys, zs, wide, other, floats, integers);
}}"""
    floats, integers = (
        np.zeros((len(FLOATS), len(X)), np.float32),
        np.zeros((len(INTEGERS), len(X)), np.int64),
    )
    with ascendlab.use("cpu", SOC):
        assert kernels.compile(source).every[1](X, Y, Z, WIDE, OTHER, floats, integers).ok
    return dict(zip([*FLOATS, *INTEGERS], [*floats, *integers], strict=True))


def wrong_ones(results, table, agrees):
    threads = [Values(at) for at in range(len(X))]
    with np.errstate(all="ignore"):
        expected = {call: [function(one) for one in threads] for call, function in table.items()}
    return {
        call: (at, got, value)
        for call, values in expected.items()
        for at, (got, value) in enumerate(zip(results[call].tolist(), values, strict=True))
        if not agrees(got, value)
    }


@pytest.mark.slow
def test_conversions_and_arithmetic_are_exact(results):
    assert (
        wrong_ones(results, EXACT, lambda got, value: got == value or (got != got and value != value)) == {}
    )


@pytest.mark.slow
def test_the_maths_is_close(results):
    def agrees(got, value):
        return got == pytest.approx(value, rel=2e-5, abs=1e-6, nan_ok=True)

    assert wrong_ones(results, CLOSE, agrees) == {}


@pytest.mark.slow
def test_the_integers_are_exact(results):
    assert wrong_ones(results, INTEGERS, lambda got, value: got == wrapped(int(value), "ll")) == {}


@pytest.fixture(scope="module")
def module():
    source = f"""{HEADERS}#include <cmath>
float on_the_host(float x) {{ return expf(x) + std::exp(x) + std::max(x, 1.0f); }}
__global__ void waves(const float4* x, float* sines, float* cosines, half2* pairs) {{
    const float4 four = x[threadIdx.x];
    sincosf(four.x + four.w, sines + threadIdx.x, cosines + threadIdx.x);
    float2 parts = {{0, four.z}};
    modff(four.y, &parts.x);
    half2 pair = __float22half2_rn(parts);
    pairs[threadIdx.x] = ++pair;
}}
__global__ void shifted(float* x, float4* y, int shift) {{
    float4 four = reinterpret_cast<float4*>(x + shift)[threadIdx.x];
    four.x += 1;
    *(y + threadIdx.x) = four;
}}"""
    with ascendlab.use("cpu", SOC):
        yield kernels.compile(source)


def test_a_kernel_stores_through_pointers_and_the_host_keeps_the_c_library(module):
    x = np.arange(32, dtype=np.float32).reshape(8, 4)
    sines, cosines, pairs = np.zeros(8, np.float32), np.zeros(8, np.float32), np.zeros((8, 2), np.float16)
    assert not module.waves[1, 8](x, sines, cosines, pairs).findings
    assert np.allclose(cosines + 1j * sines, np.exp(1j * (x[:, 0] + x[:, 3])))
    assert (pairs == x[:, 1:3] + 1).all()
    finding = module.waves[1, 8](x, sines, cosines[:4].copy(), pairs).findings[0]
    assert finding.kind == "out-of-bounds" and "sincosf" in finding.place.text


def test_a_read_just_past_a_whole_page_is_reported_and_goes_on(module):
    x, y = np.ones(16384, np.float32), np.zeros(8, np.float32)
    assert [one.kind for one in module.shifted[1, 2](x, y, x.size - 4).findings] == ["out-of-bounds"]
    assert y[0] == 2 and y[4] != 0


def test_a_short_vector_must_be_aligned(module):
    x, y = np.arange(12, dtype=np.float32), np.zeros(8, np.float32)
    assert module.shifted[1, 2](x, y, 4).ok and y.tolist() == [5, 5, 6, 7, 9, 9, 10, 11]
    (finding,) = module.shifted[1, 2](x, y, 1).findings
    assert finding.kind == "misaligned" and "x + shift" in finding.place.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "kind", "words"),
    [
        ("auto narrow = __float22hif82_rna(make_float2(*x, *x));", "not-emulated", "does not emulate"),
        ("float8_e4m3x2_t narrow;", "not-emulated", "does not emulate"),
        ("*x = AscendC::Simt::Exp(half(*x));", "compile-error", "takes only float"),
        ("*x = exp(*x);", "unsupported", "with its `f`"),
        ("*x = __sinf(*x);", "unsupported", "with its `f`"),
        ("*x = __shfl_down_sync(~0U, *x, 1);", "compile-error", "`asc_shfl_down`, and leave out the mask"),
        ("__shared__ float tile[8];", "compile-error", "write `__ubuf__`"),
    ],
)
def test_what_is_missing_is_refused(statement, kind, words):
    with ascendlab.use("cpu", SOC), pytest.raises(CompileError) as refusal:
        kernels.compile(f"{HEADERS}__global__ void refused(float* x) {{ x += threadIdx.x;\n{statement}\n}}")
    assert [(one.kind, one.place.line) for one in refusal.value.findings] == [(kind, 5)]
    assert words in str(refusal.value)
