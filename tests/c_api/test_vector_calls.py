"""The C API's vector calls on an Atlas A2, each in all of its forms, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

from tests.c_api.bench import Bench

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(50)
X, Y, Z = (RNG.integers(-40, 40, 256).astype(np.float32) / 4 + 0.125 for _ in range(3))
S, T = (RNG.integers(-900, 900, 256).astype(np.int16) for _ in range(2))
H, K = X.astype(np.float16), Y.astype(np.float16)
TYPES = {
    "float": np.float32,
    "half": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    **{name: np.dtype(name) for name in ("int8", "uint8", "int16", "int32", "int64")},
}
CASES = {}


def case(code, expected, *arrays):
    CASES[code] = (expected, *arrays)


def forms(name, operands, strides, expected, *arrays, lanes=64):
    case(f"{name}({operands}, 70)", expected[:70], *arrays)
    case(f"{name}_sync({operands}, 9)", expected[:9], *arrays)
    case(f"{name}({operands}, 2, {strides})", expected[: 2 * lanes], *arrays)


TWO, ONE = "1, 1, 1, 8, 8, 8", "1, 1, 8, 8"
FLOATS, SHORTS = "C(float), A(float), B(float)", "C(int16_t), A(int16_t), B(int16_t)"
for name, result in {
    "add": X + Y,
    "sub": X - Y,
    "mul": X * Y,
    "div": X / Y,
    "max": np.maximum(X, Y),
    "min": np.minimum(X, Y),
    "add_relu": np.maximum(X + Y, 0),
    "sub_relu": np.maximum(X - Y, 0),
    "fma": X * Y + Z,
    "mul_add": X * Z + Y,
    "mul_add_relu": np.maximum(X * Z + Y, 0),
}.items():
    forms(f"asc_{name}", FLOATS, TWO, result, X, Y, Z)
forms("asc_and", SHORTS, TWO, S & T, S, T, lanes=128)
forms("asc_or", SHORTS, TWO, S | T, S, T, lanes=128)
forms("asc_fma", "C(float), A(half), B(half)", "1, 1, 1, 8, 4, 4", X * Y + Z, H, K, Z)
forms("asc_add_relu", "C(half), A(float), B(float)", "1, 1, 1, 4, 8, 8", np.maximum(H + K, 0), X, Y)
forms(
    "asc_sub_relu",
    "C(int8_t), A(int16_t), B(int16_t)",
    "1, 1, 1, 4, 8, 8",
    np.clip(S - T, 0, 127).astype(np.int8),
    S,
    T,
    lanes=128,
)
forms(
    "asc_mul_cast_half2int8",
    "C(int8_t), A(half), B(half)",
    "1, 1, 1, 4, 8, 8",
    np.rint(np.rint(X) * np.rint(Y)).astype(np.int8),
    np.rint(H),
    np.rint(K),
    lanes=128,
)
for name, result in {"abs": abs(X), "relu": np.maximum(X, 0), "exp": np.exp(X), "rcp": 1 / X}.items():
    forms(f"asc_{name}", "C(float), A(float)", ONE, result, X)
for name, result in {"log": np.log(abs(X)), "sqrt": abs(X) ** 0.5, "rsqrt": abs(X) ** -0.5}.items():
    forms(f"asc_{name}", "C(float), A(float)", ONE, result, abs(X))
for name, result in {
    "add_scalar": X + 3,
    "sub_scalar": X - 3,
    "mul_scalar": X * 3,
    "max_scalar": np.maximum(X, 3),
    "min_scalar": np.minimum(X, 3),
    "leakyrelu": np.where(X > 0, X, 3 * X),
    "axpy": 3 * X + Z,
}.items():
    forms(f"asc_{name}", "C(float), A(float), 3", ONE, result, X, Y, Z)
forms("asc_mul_scalar", "C(half), A(half), 0.5f", ONE, H / 2, H, lanes=128)
for name, result in {
    "shiftleft": S << 2,
    "shiftright": S >> 2,
    "shiftright_round": (S + 2) >> 2,
    "sub_scalar": S - 2,
}.items():
    forms(f"asc_{name}", "C(int16_t), A(int16_t), 2", ONE, result, S, lanes=128)
forms("asc_not", "C(int16_t), A(int16_t)", ONE, ~S, S, lanes=128)
forms("asc_copy", "C(int16_t), A(int16_t)", ONE, S, S, lanes=128)
forms("asc_duplicate", "C(float), 7", "1, 8", np.full(256, 7, np.float32))

# Each stride has its own place among the arguments.
case(
    "asc_sub(C(float), A(float), B(float), 2, 1, 2, 1, 8, 1, 0)",
    np.concatenate([X.reshape(32, 8)[r : r + 16 : 2].ravel() - Y[:64] for r in (0, 1)]),
    X,
    Y,
)
case("asc_abs(C(float), A(float), 2, 1, 2, 8, 16)", abs(X.reshape(32, 8)[::2]), X)
case(
    "asc_set_vector_mask(0, 5); asc_abs(C(float), A(float), 1, 1, 1, 8, 8)",
    np.float32([abs(X[0]), 0, abs(X[2])]),
    X,
)
case(
    "asc_set_mask_count(); asc_set_vector_mask(0, 99); asc_abs(C(float), A(float), 1, 1, 1, 8, 8); asc_set_mask_norm()",
    abs(X[:99]),
    X,
)

ROUNDINGS = {
    "rn": np.rint,
    "rd": np.floor,
    "ru": np.ceil,
    "rz": np.trunc,
    "rna": lambda v: np.trunc(v + np.copysign(0.5, v)),
}
QUARTERS = np.arange(-128, 128) / 4


def conversion(source, target, suffix, values, expected):
    sizes = [np.dtype(TYPES[one]).itemsize for one in (target, source)]
    cpp = [one if one in ("float", "half") else f"{one}_t" for one in (target, source)]
    strides = f"1, 1, {8 * sizes[0] // max(sizes)}, {8 * sizes[1] // max(sizes)}"
    wanted = expected.astype(TYPES[target])
    wanted = wanted.view(np.uint16) if target == "bfloat16" else wanted
    forms(
        f"asc_{source}2{target}{suffix}",
        f"C({cpp[0]}), A({cpp[1]})",
        strides,
        wanted,
        values.astype(TYPES[source]),
        lanes=256 // max(sizes),
    )


for suffix, rounded in ROUNDINGS.items():
    for pair in (
        "float float",
        "float int16",
        "float int32",
        "float int64",
        "half int8",
        "half int16",
        "half int32",
        "bfloat16 int32",
    ):
        conversion(*pair.split(), f"_{suffix}", QUARTERS, rounded(QUARTERS))
    conversion("half", "uint8", f"_{suffix}", abs(QUARTERS), rounded(abs(QUARTERS)))
    # Here the target's numbers are 4 apart.
    for source, target, start in [
        ("float", "half", 4224),
        ("int16", "half", 4224),
        ("float", "bfloat16", 640),
        ("int32", "float", 2**25 + 128),
        ("int64", "float", 2**25 + 128),
    ]:
        values = start + 4 * QUARTERS
        conversion(source, target, f"_{suffix}", values, 4 * rounded(values / 4))
for source, target in [
    ("half", "float"),
    ("bfloat16", "float"),
    ("int8", "half"),
    ("uint8", "half"),
    ("int16", "float"),
    ("int16", "half"),
    ("int32", "float"),
    ("int32", "int16"),
    ("int32", "int64"),
    ("int64", "int32"),
    ("float", "half"),
    ("half", "int8"),
]:
    conversion(source, target, "", np.arange(256) % 100, np.arange(256) % 100)
case(
    "asc_set_deq_scale(half(0.5f)); asc_deq_int322half(C(half), A(int32_t), 64)",
    (S[:64] / 2).astype(np.float16),
    S.astype(np.int32),
)
case(
    "asc_set_deq_scale(2.0f, 1, true); asc_deq_int162b8_l(C(int8_t), A(int16_t), 16)",
    np.arange(1, 33, 2, dtype=np.int8),
    np.arange(16, dtype=np.int16),
)

for name, holds in {
    "lt": np.less,
    "gt": np.greater,
    "eq": np.equal,
    "le": np.less_equal,
    "ge": np.greater_equal,
    "ne": np.not_equal,
}.items():
    P, Q = np.rint(X / 4), np.rint(Y / 4)
    case(
        f"asc_{name}(c, A(float), B(float), 2, {TWO})",
        np.packbits(holds(P, Q)[:128], bitorder="little"),
        P,
        Q,
    )
    case(
        f"asc_{name}_scalar_sync(c, A(float), 1, 2, {ONE})",
        np.packbits(holds(P, 1)[:128], bitorder="little"),
        P,
    )
    case(
        f"asc_{name}(A(float), B(float), 1, {TWO}); asc_sync_pipe(PIPE_V); asc_select({FLOATS}, 64)",
        np.where(holds(P, Q), P, Q)[:64],
        P,
        Q,
    )
case(
    f"asc_set_cmp_mask(c); asc_sync_pipe(PIPE_V); asc_select({FLOATS}, 8)",
    np.where(np.arange(8) % 2, Y[:8], X[:8]),
    X,
    Y,
    np.uint8([0x55]),
)

for name, result in {
    "pair_reduce_sum": X.reshape(-1, 2).sum(1),
    "datablock_reduce_sum": X.reshape(-1, 8).sum(1),
    "datablock_reduce_max": X.reshape(-1, 8).max(1),
    "datablock_reduce_min": X.reshape(-1, 8).min(1),
    "repeat_reduce_sum": X.reshape(-1, 64).sum(1),
    "repeat_reduce_max_only_value": X.reshape(-1, 64).max(1),
    "repeat_reduce_min_only_index": X.reshape(-1, 64).argmin(1).astype(np.uint32),
    "repeat_reduce_max_index_value": np.stack(
        [X.reshape(-1, 64).argmax(1).astype(np.uint32), X.reshape(-1, 64).max(1).view(np.uint32)], 1
    ),
}.items():
    case(f"asc_{name}(C(float), A(float), 256)", result, X)
    case(f"asc_{name}(C(float), A(float), 4, 1, 1, 8)", result, X)
case(
    "float v; uint32_t i; asc_repeat_reduce_max_only_value_sync(B(float), A(float), 64); "
    "asc_get_reduce_max_cnt(v, i); C(float)[0] = v; C(float)[1] = i",
    np.float32([X[:64].max(), X[:64].argmax()]),
    X,
)

WORDS, ORDER = X.view(np.uint32), RNG.permutation(256).astype(np.uint32)
case("asc_gather(C(float), A(float), B(uint32_t), 70)", X[ORDER[:70]], X, 4 * ORDER)
case("asc_gather(C(float), A(float), B(uint32_t), 8, 2)", X[ORDER[:128]], X, 4 * ORDER)
case(
    "asc_gather_datablock(C(uint32_t), A(uint32_t), B(uint32_t), 8, 1, 1)",
    WORDS.reshape(32, 8)[ORDER[:8] % 32],
    X,
    32 * (ORDER % 32),
)
case("asc_brcb(C(uint32_t), A(uint32_t), 1, 8, 2)", WORDS[:16].repeat(8), X)
case("asc_reduce(C(uint32_t), A(uint32_t), B(uint32_t), 2, 1, 2, 8, 0)", WORDS[1:128:2], X)
case(
    "asc_reduce_sync(C(uint32_t), A(uint32_t), B(uint32_t), 8); C(uint32_t)[2] = asc_get_rsvd_count()",
    np.uint32([WORDS[0], WORDS[3], 2]),
    X,
    np.uint32([0xF09]),
)
case("asc_transpose(C(int16_t), A(int16_t))", S.reshape(16, 16).T, S)
case(
    "__ubuf__ half* rows[8]; "
    "for (int r = 0;r < 4;++r) { "
    "for (int i = 0;i < 8;++i) rows[i] = (r < 2 ? C(half) : A(half)) + 16 * (r % 2 * 8 + i); "
    "asc_set_va_reg(ub_addr8_t(r), rows); } asc_transto5hd_b16(VA0, VA2, 1, 0, 0)",
    S.reshape(16, 16).T,
    S,
)
SCORES, INDICES = ORDER.astype(np.float32), np.arange(256, dtype=np.uint32)


def entries(start, end):
    order = start + np.argsort(-SCORES[start:end])
    return np.stack([SCORES[order].view(np.uint32), INDICES[order]], 1)


case("asc_bitsort(C(float), A(float), B(uint32_t), 1)", entries(0, 32), SCORES, INDICES)
case(
    "__ubuf__ float* lists[] = {A(float), B(float), nullptr, nullptr}; "
    "asc_mrgsort4(C(float), lists, 1, 32, 16, 0, 0, false, 3)",
    entries(0, 48),
    entries(0, 32),
    entries(32, 48),
)
case(
    "int64_t all[] = {asc_popc(0xF0), asc_zero_bits_cnt(0xF0), asc_ffs(0xF0), asc_ffz(7), asc_clz(1), "
    "asc_sflbits(0x0F00000000000000), "
    "int64_t(asc_set_nthbit(1, 4)), int64_t(asc_clear_nthbit(7, 1))}; "
    "for (int i = 0;i < 8;++i) C(int64_t)[i] = all[i]",
    np.int64([4, 60, 4, 3, 63, 3, 17, 5]),
)
BENCH = Bench(CASES)


@pytest.mark.parametrize("name", sorted({code.partition("(")[0].removesuffix("_sync") for code in CASES}))
def test_a_call(name):
    for code in (code for code in CASES if code.partition("(")[0].removesuffix("_sync") == name):
        print(code)
        BENCH.check(code, *CASES[code])
