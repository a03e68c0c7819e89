"""Accesses through pointers meet every check, and scalar accesses to global memory go through a cache."""

import shutil

import numpy as np
import pytest

from tests.kernels.twins import LOADED, Twins

RAW = "__gm__ float *px = (__gm__ float*)x, *pz = (__gm__ float*)z; auto pt = (__ubuf__ float*)t.GetPhyAddr();\n"
ALL = "PipeBarrier<PIPE_ALL>();"
FLUSH = "DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(zGm);"
ERRORS = {
    "store_past_the_end": "pz[n«| - 1»] = 1; // <- out-of-bounds",
    "update_past_the_end": "pz[n«| - 1»] = px[0]; // <- out-of-bounds",
    "load_far_outside": "pz[0] = px[n * «100|0»]; // <- out-of-bounds",
    "store_before_the_start": "pz[int(n) - «1001|1000»] = 1; // <- out-of-bounds",
    "store_past_a_buffer": "for (int i = 0; i «<=|<» 64; ++i) pt[i] = 1; // <- out-of-bounds",
    "store_past_ub": "pt[n * «60|0»] = 1; // <- out-of-bounds",
    "reference_past_a_buffer": "t(n / «10|20») = 1; // <- out-of-bounds",
    "store_after_free": """auto a = in.AllocTensor<float>(); auto pa = (__ubuf__ float*)a.GetPhyAddr(); «in.FreeTensor(a);|»
        pa[0] = 1; // <- use-after-free
        «|in.FreeTensor(a);»""",
    "half_filled_through_a_pointer": f"""for (int i = 0; i < «0|64»; ++i) pt[i] = i; {ALL}
        DataCopy(zGm, t, 64); // <- uninitialized""",
    "cores_update_one_element": "// 2 blocks\npz[GetBlockIdx() * «0|16»] += 1; // <- core-overlap",
    "cores_share_a_line": "// 2 blocks\npz[GetBlockIdx() * «1|16»] = 5; // <- core-overlap",
    "core_reads_what_another_copies": f"""// 2 blocks
        {LOADED} if (GetBlockIdx() == 0) DataCopy(zGm, t, 64); «|SyncAll();»
        if (GetBlockIdx() == 1) pz[100] = pz[0]; // <- race""",
    "store_unseen_by_another_core": f"""// 2 blocks
        if (GetBlockIdx() == 0) {{ pz[0] = 1; «|{FLUSH}» }} SyncAll();
        if (GetBlockIdx() == 1) pz[100] = pz[0]; // <- stale-cache""",
    "flush_comes_after_the_barrier": f"""// 2 blocks
        if (GetBlockIdx() == 1) zGm.SetValue(0, 1); «SyncAll(); {FLUSH}|{FLUSH} SyncAll();»
        if (GetBlockIdx() == 0) DataCopy(t, zGm, 8); // <- stale-cache""",
    "line_cached_before_another_core_wrote": f"""// 2 blocks
        {LOADED} float old = zGm.GetValue(8); SyncAll(); if (GetBlockIdx() == 0) DataCopy(zGm, t, 8); SyncAll(); «|{FLUSH}»
        if (GetBlockIdx() == 1) zGm.SetValue(100, old + zGm.GetValue(0)); // <- stale-cache""",
}
WARNINGS = {
    "load_of_junk": "«|pt[3] = 1;» pz[0] = 2 * ((volatile __ubuf__ float*)pt)[3]; // <- uninitialized",
    "store_into_a_stale_line": f"""{LOADED} float old = zGm.GetValue(15); DataCopy(zGm, t, 16); {ALL} «|{FLUSH}»
        zGm.SetValue(0, old); // <- stale-cache""",
    "stale_read_after_a_copy": f"""{LOADED} float old = pz[9]; DataCopy(zGm, t, 8); {ALL} «|{FLUSH}»
        pz[100] = old + pz[0]; // <- stale-cache""",
    "copy_misses_a_store": f"""zGm(0) = 1; «|{FLUSH}» {ALL}
        DataCopy(t, zGm, 8); // <- stale-cache""",
    "store_goes_back_over_a_copy": f"""{LOADED}
        zGm.SetValue(8, 1); // <- stale-cache
        «|{FLUSH}» {ALL} DataCopy(zGm, t, 8);""",
}
CORRECT = {
    "ub_filled_and_stored": f"for (int i = 0; i < 64; ++i) pt[i] = i; {ALL} DataCopy(zGm, t, 64);",
    "tail_after_the_copy": f"{LOADED} DataCopy(zGm, t, 8); {ALL} for (int i = 8; i < 12; ++i) pz[i] = px[i];",
    "updates": "for (uint32_t i = 0; i < n; ++i) pz[i] += px[i];",
    "halves_and_structs": """struct Five { float at[5]; };
        for (int i = 0; i < 8; ++i) ((__gm__ half*)z)[i] = ((__gm__ half*)x)[i + 1];
        for (int i = 0; i < 5; ++i) ((__gm__ Five*)z)[4].at[i] = ((__gm__ Five*)x)[1].at[i];""",
    "polls_a_flag": f"""// 2 blocks
        auto flag = (volatile __gm__ float*)z;
        if (GetBlockIdx() == 1) {{ *flag = 1; {FLUSH} }} else do {{ {FLUSH} }} while (*flag == 0);""",
    "plain_arithmetic": "float s = 0; for (uint32_t i = 0; i < 100 * n; ++i) s = s * 0.5f + 1; pz[0] = s;",
    "little_arithmetic": "float s = 0; for (uint32_t i = 0; i < 10 * n; ++i) s = s * 0.5f + 1; pz[0] = s;",
}
CASES = ERRORS | WARNINGS
TWINS = Twins(*({name: RAW + text for name, text in some.items()} for some in (CASES, CORRECT)))
pytestmark = pytest.mark.usefixtures("found")


@pytest.mark.parametrize("name", CASES)
def test_a_mistake_gives_one_finding_at_its_line(name):
    (finding,) = TWINS.launch(f"wrong_{name}").findings
    assert finding.place.text.endswith(f"// <- {finding.kind}")
    assert finding.severity == ("error" if name in ERRORS else "warning")


@pytest.mark.parametrize("name", [*CASES, *CORRECT])
def test_a_correct_kernel_gives_none(name):
    launch = TWINS.launch(f"right_{name}")
    assert launch.findings == () and launch.finished


def test_each_load_and_store_of_an_update_is_traced_and_done():
    x, z = np.arange(1000, dtype=np.float32), np.full(1000, 0.5, np.float32)
    launch = TWINS.launch("right_updates", x, z)
    assert (z == x + 0.5).all()
    timeline = launch.timeline()
    assert (launch.trace.events["size"] == 4).sum() == 3000 and timeline.pipes_us["S"] > 3000 * 11 / 1800


def test_a_struct_that_is_copied_keeps_its_value_and_its_history():
    x, z = np.arange(1, 1001, dtype=np.float16), np.zeros(1000, np.float16)
    launch = TWINS.launch("right_halves_and_structs", x, z)
    assert (z[:8] == x[1:9]).all() and (z[40:50] == x[10:20]).all()
    history = launch.history("z", 5)
    assert (history.value, history.inputs["x"].tolist()) == (7, [6])


def test_plain_code_takes_time_in_proportion():
    much, little = (
        TWINS.launch(f"right_{name}_arithmetic").timeline().pipes_us["S"] for name in ("plain", "little")
    )
    # A pass has a comparison, a product, a step and a branch, and three operators on floats, at 1,850 MHz.
    assert much - little == pytest.approx(90_000 * (4 * 0.5 + 3 * 2) / 1850, rel=0.05)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
def test_clang_announces_accesses_too(monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    twins = Twins({"shared": RAW + ERRORS["cores_update_one_element"]}, {})
    assert [finding.kind for finding in twins.launch("wrong_shared").findings] == ["core-overlap"]
