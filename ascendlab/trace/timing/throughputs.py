"""What the pipes of each generation do in a cycle. These are published or read off single timings, and not fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ascendlab.spec.chips import Chip
from ascendlab.trace.timing import banks
from ascendlab.trace.timing.banks import Banks


@dataclass(frozen=True)
class Throughputs:
    vector_start_cycles: int
    repeat_cycles: Mapping[str, tuple[float, float]]
    """Instructions that do not take what their row says: the cycles of a repeat, and the same for types of 16 bits."""
    ub_banks: Banks | None
    """None if nothing is published."""
    cube_start_cycles: int
    cube_latency_cycles: int
    """What an `Mmad` takes besides, unless it was ready while the one before it ran."""
    float_fractal_cycles: int
    """For a product of two fractals of floats without HF32. Any other takes one."""
    narrow_paths: tuple[tuple[str, str], ...]
    """From and to which memories a core copies 128 bytes a cycle, and not 256. "*" is any memory."""
    narrow_loads: tuple[str, ...] = ()
    """Instructions that fill L0B at that rate, though its path is wider."""


_A2 = Throughputs(
    vector_start_cycles=22,
    repeat_cycles={},
    ub_banks=banks.sixteen_groups,
    cube_start_cycles=10,
    cube_latency_cycles=52,
    float_fractal_cycles=2,
    narrow_paths=(("*", "L0B"),),
)
_JOINED_CORES = replace(_A2, ub_banks=None)
_A950 = Throughputs(
    vector_start_cycles=30,
    repeat_cycles={
        **dict.fromkeys(("Exp", "Ln", "Sqrt", "Div"), (4, 8)),
        **{
            f"{over}{kind}": (1, 1)
            for over in ("Reduce", "Repeat", "Block")
            for kind in ("Sum", "Max", "Min")
        },
    },
    ub_banks=banks.eight_pairs,
    cube_start_cycles=2,
    cube_latency_cycles=90,
    float_fractal_cycles=8,
    narrow_paths=(("L0C", "*"), ("UB", "L1"), ("L1", "UB")),
    narrow_loads=("LoadDataWithTranspose",),
)


def throughputs(chip: Chip) -> Throughputs:
    return chip.architecture.choose(
        {"a2": _A2, "a310b": _JOINED_CORES, "a310p": _JOINED_CORES, "a950": _A950}
    )
