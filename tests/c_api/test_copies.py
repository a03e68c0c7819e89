"""The C API's copies count in other units on each chip."""

import numpy as np
import pytest

from tests.c_api.bench import ASCEND_950, Bench

X = np.arange(1, 1025, dtype=np.int16)
GM, OUT = "(__gm__ int16_t*)x", "(__gm__ int16_t*)y"
BACK = "asc_sync(); asc_copy_gm2ub(c, y, 256)"


def joined(*parts):
    return np.concatenate([np.int16(part).reshape(-1) for part in parts])


ON_BOTH = {
    "asc_copy_gm2ub(c, x + 6, 64)": X[3:35],
    "asc_copy_ub2ub(c, a, 2, 1, 2, 1)": joined(X[:16], [0] * 16, X[48:64]),
    f"asc_copy_ub2gm_align({OUT} + 1, A(int16_t), 6); {BACK}": joined(0, X[:3]),
    f"asc_set_atomic_add_int16(); asc_copy_ub2gm_sync({OUT}, A(int16_t), 32); asc_copy_ub2gm({OUT}, A(int16_t), 32); "
    f"asc_set_atomic_none(); {BACK}": 2 * X[:16],
    "asc_copy_gm2ub(b, x, 32); asc_sync_mte2(0); asc_copy_ub2ub(c, b, 32)": X[:16],
}
ON_A2 = {
    **ON_BOTH,
    "const int64_t old = asc_get_ctrl(); asc_set_ctrl(asc_clear_nthbit(old, 48)); "
    "asc_duplicate_sync(B(half), 6e4f, 1); "
    "asc_add(C(half), B(half), B(half), 1); asc_set_ctrl(old)": np.float16([65504]),
    "asc_copy_gm2ub(c, x, 2, 1, 2, 1)": joined(X[:16], [0] * 16, X[48:64]),
    f"asc_copy_ub2gm(y, a, 2, 1, 2, 1); {BACK}": joined(X[:16], [0] * 16, X[48:64]),
    f"asc_set_copy_pad_val(int16_t(-1)); asc_copy_gm2ub_align(C(int16_t), {GM}, 2, 26, 1, 2, 4, 0)": joined(
        -1, X[:13], [-1] * 3, X[15:28], -1, -1
    ),
    f"asc_copy_ub2gm_align({OUT}, A(int16_t), 2, 4, 0, 0, 1, 2); {BACK}": joined(X[:2], 0, X[32:34]),
}
ON_950 = {
    **ON_BOTH,
    "asc_copy_gm2ub(c, x, 2, 32, 96, 64)": joined(X[:16], [0] * 16, X[48:64]),
    "asc_copy_gm2ub(c, x, 2, 32, 0, 32)": joined(X[:16], X[:16]),
    "asc_copy_gm2ub(c, x, 4, 8, 20, 8)": X[:40].reshape(4, 10)[:, :4],
    f"asc_copy_ub2gm(y, a, 2, 4, 6, 64); {BACK}": joined(X[:2], 0, X[32:34]),
    f"asc_set_copy_pad_val(int16_t(-1)); asc_copy_gm2ub_align(C(int16_t), {GM}, 2, 26, 1, 2, true, 0, 30, 32)": joined(
        -1, X[:13], [-1] * 3, X[15:28], -1, -1
    ),
    f"asc_set_copy_pad_val(int16_t(9)); asc_copy_gm2ub_align(C(int16_t), {GM} + 5, 1, 28, 0, 0, true, "
    "asc_load_l2_cache_mode::NOTALLOC_DROP, 0, 0)": joined(X[5:19], 9, 9),
    f"asc_copy_ub2gm(y, a, 2, 4, 4, 0); {BACK}": joined(X[:2], X[:2]),
    "asc_set_ndim_loop0_stride(1, 4); asc_set_ndim_loop1_stride(4, 1); asc_set_ndim_pad_value(int16_t(-1)); "
    "asc_ndim_pad_count_config pads; pads.loop1_rp_count = 1; asc_set_ndim_pad_count(pads); "
    f"asc_ndim_copy_gm2ub(C(int16_t), {GM}, 3, 3, 1, 1, 1, 1, 0, true, asc_load_l2_cache_mode::NOTALLOC_KEEP)": np.pad(
        X[:12].reshape(3, 4).T[:3], ((0, 1), (1, 0)), constant_values=-1
    ),
    "__gm__ uint32_t* w = (__gm__ uint32_t*)y; const uint32_t olds[] = {asc_atomic_add(w, 13), asc_atomic_sub(w, 1), "
    "asc_atomic_and(w, 6), asc_atomic_or(w, 3), asc_atomic_xor(w, 2), asc_atomic_inc(w, 9), asc_atomic_inc(w, 6), "
    "asc_atomic_dec(w, 8), asc_atomic_max(w, 20), asc_atomic_min(w, 15), asc_atomic_cas(w, 15, 2), "
    "asc_atomic_exch(w, 1)}; for (int i = 0;i < 12;++i) C(int16_t)[i] = olds[i]": joined(
        [0, 13, 12, 4, 7, 5, 6, 0, 8, 20, 15, 2]
    ),
    "asc_set_gm2ub_loop_size(2, 3); asc_set_gm2ub_loop1_stride(200, 32); asc_set_gm2ub_loop2_stride(2, 64); "
    "asc_copy_gm2ub(c, x, 32); asc_set_gm2ub_loop_size(1, 1)": joined(
        *(X[o + i :][:16] for o in range(3) for i in (0, 100))
    ),
    "asc_set_ub2gm_loop_size(2, 1); asc_set_ub2gm_loop1_stride(64, 4); "
    f"asc_copy_ub2gm_align({OUT}, A(int16_t), 4); asc_set_ub2gm_loop_size(1, 1); {BACK}": joined(
        X[:2], X[32:34]
    ),
    "asc_lock(PIPE_MTE2, 3); asc_copy_gm2ub(b, x, 32); asc_unlock(PIPE_MTE2, 3); "
    "asc_lock(PIPE_V, 3); asc_copy_ub2ub(c, b, 32); asc_unlock(PIPE_V, 3)": X[:16],
    f"asc_store_dev({OUT} + 1, asc_float2int32_rna(2.5f) + asc_get_vf_len()); {BACK}": joined(0, 259),
}
A2, A950 = Bench(ON_A2), Bench(ON_950, ASCEND_950)


@pytest.mark.parametrize("code", ON_A2)
def test_on_an_atlas_a2(code):
    A2.check(code, ON_A2[code], X)


@pytest.mark.slow
@pytest.mark.parametrize("code", ON_950)
def test_on_an_ascend_950(code):
    A950.check(code, ON_950[code], X)
