"""The C API's calls on registers, against NumPy."""

import numpy as np
import pytest

from ascendlab import acl, kernels, use
from tests.c_api.bench import ASCEND_950, Bench

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(950)
X, Y = (RNG.integers(-40, 40, 128).astype(np.float32) / 4 + 0.125 for _ in range(2))
S, T = (RNG.integers(-900, 900, 256).astype(np.int16) for _ in range(2))
P, Q = X[:64], Y[:64]
CASES = {}


def case(code, expected, *arrays):
    CASES[code] = (expected, *arrays)


def computed(code, expected, a=X, b=Y, source="float", result=None):
    """`code` has the registers `u` and `v`, and leaves its result in `r`."""
    result = result or source
    case(
        f"vector_{source} u, v; vector_{result} r; vector_bool all = asc_create_mask_b8(PAT_ALL), m; "
        f"asc_loadalign(u, A({source})); asc_loadalign(v, B({source})); {code}; asc_storealign(C({result}), r, all)",
        expected,
        a,
        b,
    )


def first(values, lanes=64):
    return np.pad(np.float32(values).reshape(-1), (0, lanes - np.size(values)))


for name, result in {
    "add": P + Q,
    "sub": P - Q,
    "mul": P * Q,
    "div": P / Q,
    "max": np.maximum(P, Q),
    "min": np.minimum(P, Q),
    "abs_sub": abs(P - Q),
    "prelu": np.where(P > 0, P, P * Q),
    "exp_sub": np.exp(P - Q),
    "and": (P.view(np.uint32) & Q.view(np.uint32)),
    "or": (P.view(np.uint32) | Q.view(np.uint32)),
}.items():
    computed(f"asc_{name}(r, u, v, all)", result)
computed("asc_duplicate_scalar(r, 2); asc_madd(r, u, v, all)", 2 * P + Q)
computed("asc_copy(r, v, all); asc_axpy(r, u, 3, all)", 3 * P + Q)
for name, result in {
    "abs": abs(P),
    "neg": -P,
    "relu": np.maximum(P, 0),
    "exp": np.exp(P),
    "not": ~P.view(np.uint32),
    "floor": np.floor(P),
    "ceil": np.ceil(P),
    "trunc": np.trunc(P),
    "rint": np.rint(P),
    "duplicate": np.full(64, P[0]),
    "reduce_sum": first(P.sum()),
    "reduce_sum_datablock": first(P.reshape(8, 8).sum(1)),
    "reduce_max_datablock": first(P.reshape(8, 8).max(1)),
    "reduce_min_datablock": first(P.reshape(8, 8).min(1)),
    "pair_reduce_sum": first(P.reshape(32, 2).sum(1)),
}.items():
    computed(f"asc_{name}(r, u, all)", result)
computed("asc_reduce_max(r, u, all); asc_duplicate(r, r, all)", np.full(64, P.max()))
computed("asc_ln(r, u, all)", np.log(abs(P)), abs(X))
computed("asc_sqrt(r, u, all)", abs(P) ** 0.5, abs(X))
for name, result in {
    "add_scalar": P + 3,
    "mul_scalar": 3 * P,
    "max_scalar": np.maximum(P, 3),
    "min_scalar": np.minimum(P, 3),
    "leakyrelu": np.where(P > 0, P, 3 * P),
}.items():
    computed(f"asc_{name}(r, u, 3, all)", result)
for name, holds in {
    "lt": np.less,
    "gt": np.greater,
    "eq": np.equal,
    "le": np.less_equal,
    "ge": np.greater_equal,
    "ne": np.not_equal,
}.items():
    computed(
        f"asc_{name}(m, u, v, all); asc_duplicate_scalar(r, 1, m)",
        np.float32(holds(P // 4, Q // 4)),
        X // 4,
        Y // 4,
    )
    computed(
        f"asc_{name}_scalar(m, u, 1, all); asc_select(r, u, v, m)",
        np.where(holds(P // 4, 1), P // 4, Q),
        X // 4,
    )
computed(
    "uint32_t n = 70; m = asc_update_mask_b32(n); m = asc_update_mask_b32(n); asc_abs(r, u, m)",
    first(abs(P[:6])),
)
computed(
    "m = asc_create_mask_b32(PAT_M3); asc_not(m, m, all); asc_abs(r, u, m)",
    np.where(np.arange(64) % 3, abs(P), 0),
)
computed("asc_arange(r, 5)", np.arange(5, 69, dtype=np.float32))
computed("asc_arange_descend(r, 5)", np.arange(68, 4, -1, dtype=np.float32))
computed("asc_intlv(r, u, u, v)", np.stack([P, Q], 1)[:32])
computed("asc_deintlv(u, r, u, v)", np.concatenate([P, Q])[1::2])
computed("vector_int32_t i; asc_arange_descend(i, 0); asc_gather(r, u, (vector_uint32_t&)i)", P[::-1])
computed(
    "vector_int32_t i; asc_arange_descend(i, 9); asc_gather(r, A(float), (vector_uint32_t&)i, all)",
    X[72:8:-1],
)
computed("asc_shiftleft_scalar(r, u, 2, all)", S[:128] << 2, S, source="int16_t")
computed("asc_shiftright(r, u, v, all)", S[:128] >> (T[:128] % 5), S, T % 5, "int16_t")
computed("asc_xor(r, u, v, all)", (S ^ T)[:128], S, T, "int16_t")
computed("asc_unpack_upper(r, u)", S[64:128].astype(np.int32), S, T, "int16_t", "int32_t")

HALVES = X.astype(np.float16)
computed("asc_half2float(r, u, all)", X[::2], HALVES, source="half", result="float")
computed("asc_half2float_v2(r, u, all)", X[1::2], HALVES, source="half", result="float")
computed("asc_float2half_rn_v2(r, u, all)", np.stack([0 * HALVES[:64], HALVES[:64]], 1), result="half")
computed(
    "asc_uint82uint32_v3(r, u, all)", S.view(np.uint8)[2:256:4].astype(np.uint32), S, T, "uint8_t", "uint32_t"
)
computed(
    "asc_int322float_rn(r, u, all)", np.float32(S[:64]), S.astype(np.int32), source="int32_t", result="float"
)
for suffix, rounded in {
    "rn": np.rint,
    "rd": np.floor,
    "ru": np.ceil,
    "rz": np.trunc,
    "rna": lambda v: np.trunc(v + np.copysign(0.5, v)),
}.items():
    computed(
        f"asc_float2int32_{suffix}(r, u, all)",
        rounded(P - 0.125).astype(np.int32),
        X - 0.125,
        result="int32_t",
    )
computed("asc_int162uint8_sat(r, u, all)", np.clip(S[:128], 0, 255), S, T, "int16_t", "uint8_t")

for code, result in {
    "asc_load(r, A(float) + 3)": X[3:67],
    "asc_loadalign(r, A(float), 8)": X[8:72],
    "asc_loadalign(r, A(float), 2, 1, all)": X.reshape(16, 8)[1::2],
    "asc_loadalign_brc_elem(r, A(float) + 5)": np.full(64, X[5]),
    "asc_loadalign_brc_datablock(r, A(float), 8)": np.tile(X[8:16], 8),
    "asc_loadalign_brc_elem2datablock(r, A(float))": X[:8].repeat(8),
    "asc_loadalign_deintlv(u, r, A(float))": X[1::2],
    "__ubuf__ float* p = A(float); asc_loadalign_postupdate(u, p, 16); asc_loadalign(r, p)": X[16:80],
    "__ubuf__ float* p = A(float) + 1; vector_load_unalign h; asc_loadunalign_pre(h, p); "
    "asc_loadunalign_postupdate(u, h, p, 64); asc_loadunalign(r, h, p)": first(X[65:]),
}.items():
    computed(code, result)
computed("asc_loadalign_upsample(r, A(int16_t))", S[:64].repeat(2), S, source="int16_t")
computed("asc_loadalign_downsample(r, A(int16_t))", S[::2], S, source="int16_t")
computed("asc_loadalign_unpack(r, A(int16_t))", S[:64].view(np.uint16).astype(np.uint32), S, source="int16_t")

LOADED = "vector_float u; vector_bool all = asc_create_mask_b32(PAT_ALL), m; asc_loadalign(u, A(float)); "
for code, result in {
    "asc_store(C(float) + 1, u, 3)": np.float32([0, *P[:3]]),
    "asc_storealign(C(float), u, 8, asc_create_mask_b32(PAT_VL2))": np.float32([0] * 8 + [*P[:2]]),
    "asc_storealign_1st(C(float), u, 2)": np.float32([0, 0, P[0]]),
    "asc_storealign_pack(C(float), u, all)": P.view(np.uint16)[::2],
    "__ubuf__ float* p = C(float); asc_storealign_postupdate(p, u, 64, all); asc_storealign(p, u, all)": np.tile(
        P, 2
    ),
    "vector_int32_t i; asc_arange_descend(i, 0); asc_scatter(C(float), u, (vector_uint32_t&)i, all)": P[::-1],
    "asc_gt_scalar(m, u, 0, all); asc_storealign(C(uint32_t), m)": np.packbits(
        np.outer(P > 0, [1, 0, 0, 0]), bitorder="little"
    ),
    "__ubuf__ float* p = C(float); vector_store_unalign h; asc_storeunalign_postupdate(p, h, u, 3); "
    "asc_storeunalign_postupdate(p, h, u, 2); asc_storeunalign_post(p, h, 0)": np.concatenate([P[:3], P[:2]]),
    "vector_store_unalign h; asc_clear_ar_spr(); asc_gt_scalar(m, u, 0, all); asc_squeeze_with_status(u, u, m); "
    "asc_storeunalign_postupdate(C(float), h, u); asc_storeunalign_post(C(float), h)": P[P > 0],
    "asc_storealign(B(float), u, all); asc_mem_bar(VST_VLD); asc_load(u, B(float) + 1); asc_store(C(float), u, 4)": P[
        1:5
    ],
}.items():
    case(LOADED + code, result, X)

MISTAKES = {
    LOADED + "asc_loadalign(u, A(float) + 1)": "misaligned",
    LOADED + "asc_storealign(B(float), u, all); vector_float v; asc_loadalign(v, B(float))": "race",
}
BENCH = Bench([*CASES, *MISTAKES], ASCEND_950, in_registers=True)


@pytest.mark.parametrize("code", CASES, ids=range(len(CASES)))
def test_a_call(code):
    print(code)
    BENCH.check(code, *CASES[code])


@pytest.mark.parametrize("code", MISTAKES, ids=MISTAKES.values())
def test_a_mistake_is_explained_in_the_c_api(code):
    launch, _ = BENCH.launch(code, X)
    assert launch.findings[0].kind == MISTAKES[code]
    assert not any(word in str(launch.findings[0]) for word in ("LocalMemBar", "LoadUnAlign", "Reg::"))


def test_threads_and_the_scalar_unit_each_get_their_own_atomics():
    source = """#include "c_api/asc_simd.h"
    #include "simt_api/asc_simt.h"
    __simt_vf__ inline void count(__gm__ int32_t* total) { asc_atomic_add(total, 2); }
    __global__ __vector__ void both(__gm__ int32_t* total) {
        asc_init();
        asc_vf_call<count>(dim3(64), total);
        asc_atomic_add(total + 32, 5);
        ::asc_atomic_max(total + 64, block_idx);
    }"""
    total = np.zeros(96, np.int32)
    with use("cpu", ASCEND_950), acl.capture_findings():
        assert kernels.compile(source).both[3](total).ok
    assert total[::32].tolist() == [384, 15, 2]
