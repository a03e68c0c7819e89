"""The colours of every view. Each is backed by a label, a hatch or a mark."""

from dataclasses import dataclass

from ascendlab.language import translatable
from ascendlab.trace import pipes

PIPE_COLOURS = {name: pipes.PIPE_COLOURS[name] for name in ("S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3")}
"""In the order of a figure's lanes, where the cube unit comes before the vector unit that it feeds."""

PIPE_JOBS = {
    "S": translatable("scalar"),
    "MTE2": translatable("copy in"),
    "MTE1": translatable("L1 to L0"),
    "M": translatable("cube"),
    "FIX": translatable("cube out"),
    "V": translatable("vector"),
    "MTE3": translatable("copy out"),
}

SERIES = ("#8ec1ee", "#f5c26b", "#8fd6b4", "#c9b3f0", "#f2a9b8", "#c3d680")
"""For things that are merely numbered, such as tiles. `ON_COLOUR` can be read on each, in both themes."""
ON_COLOUR = "#14181d"


@dataclass(frozen=True)
class Theme:
    paper: str
    panel: str
    rule: str
    muted: str
    ink: str
    bad: str
    doubtful: str

    def tint(self, colour: str, strength: float = 0.25) -> str:
        """`colour`, thinned with the paper until ink can be read on it."""
        pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(self.paper[1:]), strict=True)
        return "#" + bytes(round(a * strength + b * (1 - strength)) for a, b in pairs).hex()


LIGHT = Theme("#ffffff", "#f2f4f7", "#c6ccd4", "#59626e", "#1b2027", "#c92a2a", "#a86200")
DARK = Theme("#111111", "#1f2329", "#4a525c", "#a7b0bb", "#eef1f5", "#ff7b72", "#f0b849")
