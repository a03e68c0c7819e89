"""Draws the lessons' fixed figures in both languages, into notebooks/images and notebooks/zh/images."""

from collections.abc import Callable

from ascendlab.files import write_atomically
from ascendlab.spec.chips import DEFAULT_CHIP, GIB, KIB
from ascendlab.viz.sketch import Sketch
from ascendlab.viz.theme import LIGHT, PIPE_COLOURS
from tools.chinese_edition import ROOT

Say = Callable[[str, str], str]
"""Chooses between the English and the Chinese."""
_WIDTH = 760
_MEMORY = "#8a94a0"


def _part(
    sketch: Sketch, box: tuple[float, float, float, float], colour: str, name: str, *lines: str
) -> None:
    x, y, width, height = box
    sketch.box(*box, LIGHT.tint(colour, 0.2), colour, weight=1.5, radius=6)
    top = y + height / 2 - 8.5 * len(lines)
    sketch.text(x + width / 2, top, name, size=14, bold=True, align="center")
    for number, line in enumerate(lines, 1):
        sketch.text(x + width / 2, top + 17 * number, line, LIGHT.muted, size=12, align="center")


def _whole(sketch: Sketch, box: tuple[float, float, float, float], title: str) -> None:
    sketch.box(*box, LIGHT.panel, LIGHT.rule, radius=10)
    sketch.text(box[0] + 14, box[1] + 18, title, size=14, bold=True)


def _across(
    sketch: Sketch, start: float, end: float, y: float, colour: str, above: str, below: str = ""
) -> None:
    sketch.arrow((start, y), (end, y), colour, weight=3)
    sketch.text((start + end) / 2, y - 14, above, size=12.5, bold=True, align="center")
    sketch.text((start + end) / 2, y + 15, below, LIGHT.muted, size=12, align="center")


def host_and_device(sketch: Sketch, say: Say) -> None:
    _whole(sketch, (8, 8, 220, 290), say("Host", "Host"))
    _whole(sketch, (512, 8, 240, 290), say("Device (the NPU)", "Device（NPU）"))
    _part(sketch, (24, 42, 188, 100), PIPE_COLOURS["S"], "CPU", say("runs your program", "运行你的程序"))
    _part(sketch, (24, 186, 188, 98), _MEMORY, say("Host memory", "Host内存"), say("your arrays", "你的数组"))
    cores = say("4. run the operator", "4. 执行算子")
    _part(sketch, (528, 42, 208, 100), PIPE_COLOURS["V"], "AI Core", cores)
    kept = say("1. reserved for x and z", "1. 为x和z申请内存"), say("and freed at the end", "最后再释放")
    _part(sketch, (528, 186, 208, 98), _MEMORY, say("Device memory", "Device内存"), *kept)
    queue = say("3. queue the operator", "3. 下发算子"), say("the call returns at once", "调用立即返回")
    _across(sketch, 212, 528, 66, LIGHT.ink, *queue)
    sketch.arrow((528, 126), (212, 126), LIGHT.ink, weight=2, dashed=True)
    sketch.text(
        370, 112, say("4. wait until it is done", "4. 等待算子完成"), size=12.5, bold=True, align="center"
    )
    _across(sketch, 212, 528, 214, PIPE_COLOURS["MTE2"], say("2. copy the input x", "2. 拷贝输入x"))
    _across(sketch, 528, 212, 264, PIPE_COLOURS["MTE3"], say("5. copy the output z back", "5. 拷回输出z"))
    sketch.arrow((600, 186), (600, 142), LIGHT.muted)
    sketch.arrow((664, 142), (664, 186), LIGHT.muted)
    sketch.text(590, 164, "x", mono=True, size=13, align="right")
    sketch.text(674, 164, "z", mono=True, size=13)
    sketch.height = 300


def three_stages(sketch: Sketch, say: Say) -> None:
    _whole(sketch, (202, 8, 356, 126), say("In the core's UB", "核内的UB"))
    _part(sketch, (8, 48, 84, 70), _MEMORY, "x, y", say("in GM", "位于GM"))
    _part(sketch, (216, 48, 112, 70), PIPE_COLOURS["MTE2"], say("queues", "队列"), "inQueueX", "inQueueY")
    _part(sketch, (432, 48, 112, 70), PIPE_COLOURS["V"], say("queue", "队列"), "outQueueZ")
    _part(sketch, (668, 48, 84, 70), _MEMORY, "z", say("in GM", "位于GM"))
    _across(sketch, 92, 216, 83, PIPE_COLOURS["MTE2"], "CopyIn", "DataCopy")
    _across(sketch, 328, 432, 83, PIPE_COLOURS["V"], "Compute", "Add")
    _across(sketch, 544, 668, 83, PIPE_COLOURS["MTE3"], "CopyOut", "DataCopy")
    sketch.height = 136


def _global_memory(sketch: Sketch, say: Say, box: tuple[float, float, float, float]) -> None:
    size = f"{DEFAULT_CHIP.memory_bytes // GIB} GiB"
    _part(
        sketch, box, _MEMORY, "GM", say("global memory", "全局内存"), size, say("for all cores", "所有核共用")
    )


def vector_core(sketch: Sketch, say: Say) -> None:
    _whole(sketch, (168, 8, 584, 280), say("One vector core", "一个矢量核"))
    job = say(
        "runs your C++, and hands instructions to the three pipes", "运行你的C++代码，把指令交给三条流水"
    )
    _part(sketch, (188, 42, 544, 54), PIPE_COLOURS["S"], say("S: the scalar unit", "S：标量计算单元"), job)
    _global_memory(sketch, say, (8, 134, 120, 138))
    _part(sketch, (208, 134, 110, 58), PIPE_COLOURS["MTE2"], "MTE2", say("copies in", "搬入"))
    _part(sketch, (208, 214, 110, 58), PIPE_COLOURS["MTE3"], "MTE3", say("copies out", "搬出"))
    size = f"{DEFAULT_CHIP.ub_bytes // KIB} KiB"
    _part(sketch, (384, 134, 150, 138), _MEMORY, "UB", say("unified buffer", "统一缓冲区"), size)
    _part(sketch, (600, 134, 132, 138), PIPE_COLOURS["V"], "V", say("the vector unit", "矢量计算单元"))
    for pipe, y, stretches in (
        ("MTE2", 163, [(128, 208), (318, 384)]),
        ("MTE3", 243, [(384, 318), (208, 128)]),
        ("V", 183, [(534, 600)]),
        ("V", 223, [(600, 534)]),
    ):
        for start, end in stretches:
            sketch.arrow((start, y), (end, y), PIPE_COLOURS[pipe], weight=3)
    sketch.lines([(194, 96, 194, 226)], LIGHT.muted, dashed=True)
    for tail, tip in (((263, 96), (263, 134)), ((666, 96), (666, 134)), ((194, 226), (208, 226))):
        sketch.arrow(tail, tip, LIGHT.muted, weight=1.2, dashed=True)
    sketch.text(273, 115, say("instructions", "指令"), LIGHT.muted)
    sketch.height = 290


def cube_core(sketch: Sketch, say: Say) -> None:
    chip = DEFAULT_CHIP
    _whole(sketch, (219, 8, 533, 270), say("One cube core", "一个Cube核"))
    _global_memory(sketch, say, (8, 44, 112, 220))
    _part(sketch, (226, 44, 100, 130), _MEMORY, "L1", f"{chip.l1_bytes // KIB} KiB", "Nz")
    _part(sketch, (424, 44, 120, 56), _MEMORY, "L0A", f"{chip.l0a_bytes // KIB} KiB, Zz")
    _part(sketch, (424, 118, 120, 56), _MEMORY, "L0B", f"{chip.l0b_bytes // KIB} KiB, Zn")
    _part(
        sketch, (596, 44, 140, 130), PIPE_COLOURS["M"], "3. Mmad", say("M: the cube unit", "M：矩阵计算单元")
    )
    _part(sketch, (596, 208, 140, 56), _MEMORY, "L0C", f"{chip.l0c_bytes // KIB} KiB, Nz")
    _across(sketch, 120, 226, 109, PIPE_COLOURS["MTE2"], "1. DataCopy", "MTE2")
    for y in (72, 146):
        _across(sketch, 326, 424, y, PIPE_COLOURS["MTE1"], "2. LoadData", "MTE1")
        sketch.arrow((544, y), (596, y), PIPE_COLOURS["M"], weight=3)
    sketch.arrow((666, 174), (666, 208), PIPE_COLOURS["M"], weight=3)
    _across(sketch, 596, 120, 236, PIPE_COLOURS["FIX"], "4. Fixpipe", "FIX")
    sketch.height = 280


FIGURES = (host_and_device, three_stages, vector_core, cube_core)


def drawn(figure: Callable[[Sketch, Say], None], *, in_chinese: bool) -> Sketch:
    sketch = Sketch(LIGHT, _WIDTH)
    figure(sketch, lambda english, chinese: chinese if in_chinese else english)
    return sketch


if __name__ == "__main__":
    for folder in ("notebooks", "notebooks/zh"):
        for each in FIGURES:
            picture = drawn(each, in_chinese=folder.endswith("zh")).png(2, small=True)
            write_atomically(ROOT / folder / "images" / f"{each.__name__}.png", picture)
