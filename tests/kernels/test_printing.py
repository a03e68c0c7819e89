"""What a kernel's printing costs, and the macro that turns it off."""

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.spec.instructions import OPCODES
from tests.kernels.harness import HEADER, compiled

SOURCE = r"""
template <typename T>
__aicore__ inline void Show(T value) { AscendC::printf("%.1f\n", value); }
#define SAY(text) printf(text "\n")
__global__ __vector__ void every_form(GM_ADDR x) {
    Show(half(1.5f));
    Show(2.5f);
    SAY("macro");
    PRINTF("one "
           "line\n");
    printf(__func__);
    GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    DumpTensor(xGm, 7, 1);
}
__global__ __vector__ void asserts() { assert(GetBlockIdx() > 5, "too low"); }
__global__ __vector__ void lines(int count) {
    for (int i = 0; i < count; ++i) printf("%d\n", i);
}
"""


def test_each_printf_is_an_event_at_its_line():
    launch = compiled(SOURCE).every_form[1](np.ones(8, np.float32))
    assert launch.output.startswith("1.5\n2.5\nmacro\none line\nevery_formDumpTensor: desc=7")
    events = launch.trace.events
    sites = events["site"][events["opcode"] == OPCODES["Printf"]]
    assert [launch.trace.sites[site].line for site in sites] == [5, 5, 10, 11, 13]


def test_printf_takes_the_scalar_units_time_and_the_advice_says_so():
    silent, printing = (compiled(SOURCE).lines[1](count).timeline(clock_mhz=1650) for count in (0, 4))
    # In the vendor's course, removing one printf takes aiv_scalar_time from 3.71 to 1.81 µs at this clock.
    assert printing.pipes_us["S"] - silent.pipes_us["S"] == pytest.approx(4 * 1.9, rel=0.02)
    assert "`printf`" in printing.bottleneck.advice


@pytest.mark.parametrize(("start", "defines"), [("", {"ASCENDC_DUMP": 0}), ("#define ASCENDC_DUMP 0\n", {})])
def test_ascendc_dump_0_takes_printing_and_assert_out(start, defines):
    module = kernels.compile(start + HEADER + SOURCE, defines=defines)
    launch = module.every_form[1](np.ones(8, np.float32))
    assert (launch.output, len(launch.trace.events)) == ("", 0)
    assert module.asserts[1]().ok
