"""Tab and Shift+Tab, as a kernel answers them. ‸ marks the cursor."""

import pytest

from ascendlab.notebook import assistance

KERNEL = """// 我的 kernel 🙂
%%ascendc -D WIDTH=8
#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
struct Tiling { uint32_t length, share; };
template <typename T>
class Scale {
    __aicore__ inline void CopyIn(int32_t tile) {}
    __aicore__ inline void Compute(Tiling tiling, GlobalTensor<T> xGm) {
        LocalTensor<T> local = inQueue.template DeQue<T>();
        HERE
    }
    TQue<TPosition::VECIN, WIDTH> inQueue;
};"""


def ask(request, typed, cell=KERNEL):
    before, after = cell.replace("HERE", typed).split("‸")
    return request(before + after, len(before))


@pytest.mark.parametrize(
    ("typed", "matches"),
    [
        ("inQueue.En‸", ["EnQue"]),
        ("xGm.SetG‸", ["SetGlobalBuffer"]),
        ("tiling.‸", ["length", "share"]),
        ("CopyI‸(0);", ["CopyIn"]),
        ("Muls(local, xG‸", ["xGm"]),
        ("datacopypade‸", ["DataCopyPadExtParams"]),
        ("TBuf<TPosition::VECC‸", ["VECCALC"]),
        ("assert(local.GetSi‸", ["GetSize"]),
        ("GET_TILING_DATA_M‸", ["GET_TILING_DATA_MEMBER"]),
        ("\n#ifdef __DAV_C220_CUBE__\nFixpipeParamsV‸\n#endif\n", ["FixpipeParamsV220"]),
        ('\n#include "missing.h"\nDuplic‸', ["Duplicate"]),
        ("local.vie‸", []),
        ("expf‸", []),
        ("// Duplic‸", []),
        ('printf("Duplic‸', []),
    ],
)
def test_completion(typed, matches):
    reply = ask(assistance.complete, typed)
    assert reply["matches"] == matches
    cell = KERNEL.replace("HERE", typed)
    assert cell[reply["cursor_end"]] == "‸" and not cell[reply["cursor_start"] - 1].isalnum()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("DataCopy‸Pad(", "blockLen: the length of a run, in bytes"),
        ("Adds(local, local[Std::min(1, 2)], ‸", "on pipe V: half, float"),
        ("local = inQueue.AllocTensor<T>(‸", "LocalTensor<T> TQue::AllocTensor<T>()"),
        ("xGm.GetValue(‸", "GlobalTensor::GetValue(uint64_t index)"),
        ("DataCopyParams runs{1, ‸", "blockCount: how many runs"),
        ("PipeBarrier<PIPE_‸", "PipeBarrier<pipe_t Pipe>()"),
        ("CopyIn(‸", "void CopyIn(int32_t tile)"),
        ("GM_AD‸DR x;", "short for `__gm__ uint8_t*`"),
    ],
)
def test_inspection(typed, words):
    assert words in ask(assistance.inspect, typed)["data"]["text/plain"]


def test_only_a_cell_of_cpp_is_answered():
    assert ask(assistance.complete, "Duplic‸", KERNEL.replace("ascendc -D WIDTH=8", "check lost-tail"))[
        "matches"
    ]
    assert ask(assistance.complete, "np.ze‸", "%%check fair-shares\nHERE") is None
    assert ask(assistance.complete, "--time‸", "%%ascendc HERE\nint a;") is None
    assert ask(assistance.inspect, "1 + ‸")["found"] is False
