"""A picture under construction, in CSS pixels from its top left corner, and what a click on each part means.

It puts artists straight on a matplotlib figure: axes and ticks would take most of the time of a redraw.
"""

import io
import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context, rcParamsDefault
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike
from PIL import Image

from ascendlab.viz.lettering import advance, outline
from ascendlab.viz.theme import Theme

WIDTH = 860
MARGIN = 12
Changes = Mapping[str, Any]
Click = Changes | Callable[[float, float], Changes]
Tip = Callable[[float, float], str]

# What stays on one line, with the space before it. Chinese may break before any character but punctuation.
_WORD = re.compile(r" ?[（“]*(?:[一-鿿]|[^ 一-鿿]+)[，。、：；？！）”]*")
_DPI = 72  # At which a point is a pixel.
# A learner's own style, such as hand-drawn lines or a tight layout, must not reach these figures.
_STYLE: Any = {
    key: rcParamsDefault[key]
    for key in rcParamsDefault
    if key.startswith(("patch.", "hatch.", "path.", "figure.autolayout", "figure.constr"))
}


def text_width(text: str, size: float = 12, *, mono: bool = False, bold: bool = False) -> float:
    return size * sum(advance(char, mono, bold) for char in text)


class Scale:
    """Maps values from `low` to `high` onto the pixels from `left` to `right`."""

    def __init__(self, low: float, high: float, left: float, right: float) -> None:
        self.low, self.high, self.left, self.right = low, high if high > low else low + 1, left, right
        self.pixel = (self.high - low) / (right - left)
        """How much one pixel stands for."""

    def __call__(self, value: Any) -> Any:
        return self.left + (np.clip(value, self.low, self.high) - self.low) / self.pixel

    def value_at(self, x: float) -> float:
        return self.low + (x - self.left) * self.pixel


class Window(NamedTuple):
    """The part of a picture that the wheel zooms and a drag moves, and what those change."""

    area: tuple[float, float, float, float]
    """Its left, top, right and bottom."""
    is_zoomed: bool
    zoomed: Callable[[int, float], Changes]
    """By so many steps, about this x."""
    dragged: Callable[[float], Changes]


class Sketch:
    def __init__(self, theme: Theme, width: int = WIDTH) -> None:
        self.theme, self.width = theme, width
        self.height = 0.0
        """Where the next part goes, and in the end the picture's height."""
        self.undrawn: dict[str, str] = {}
        """Words that the fonts lack, such as Korean names, and the marks that stand for them."""
        self.window: Window | None = None
        self._artists: list[Artist] = []
        self._words: dict[str, list[Path]] = {}
        self._regions: list[tuple[float, float, float, float, Click, Tip | None]] = []

    def _patch(self, path: Path, fill: str | None, edge: str | None, weight: float, **style: Any) -> None:
        self._artists.append(
            PathPatch(path, facecolor=fill or "none", edgecolor=edge or "none", linewidth=weight, **style)
        )

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str | None = None,
        edge: str | None = None,
        *,
        weight: float = 1,
        dashed: bool = False,
        radius: float = 4,
    ) -> None:
        shape = BoxStyle.Round(0, min(radius, width / 2, height / 2))(x, y, width, height, 1)
        self._patch(shape, fill, edge, weight, linestyle=(0, (3, 2.5)) if dashed else "-")

    def highlight(self, x: float, y: float, width: float, height: float) -> None:
        """The outline of what is selected. Its rim of paper sets it off from any fill."""
        self.box(x, y, width, height, None, self.theme.paper, weight=5 if width > 10 else 0, radius=1)
        self.box(x, y, width, height, None, self.theme.ink, weight=2.4, radius=1)

    def bars(
        self,
        left: ArrayLike,
        right: ArrayLike,
        top: ArrayLike,
        height: ArrayLike,
        fill: str | None = None,
        edge: str | None = None,
        *,
        hatch: str | None = None,
        weight: float = 0.8,
    ) -> None:
        """Any number of rectangles, as one path. None is too thin to see. A hatch has the colour of `edge`."""
        x0, x1, y0, tall = (np.ravel(side) for side in np.broadcast_arrays(left, right, top, height))
        if len(x0):
            x1, y1 = np.maximum(x1, x0 + 1), y0 + tall
            corners = np.stack([x0, y0, x1, y0, x1, y1, x0, y1], axis=1).reshape(-1, 4, 2)
            self._patch(Path.make_compound_path_from_polys(corners), fill, edge, weight, hatch=hatch)

    def lines(self, segments: ArrayLike, colour: str, *, weight: float = 1, dashed: bool = False) -> None:
        """Each segment is x0, y0, x1, y1."""
        points = np.reshape(np.asarray(segments, float), (-1, 2))
        if len(points):
            path = Path(points, np.tile([Path.MOVETO, Path.LINETO], len(points) // 2))
            self._patch(path, None, colour, weight, linestyle=(0, (3, 2.5)) if dashed else "-")

    def crosses(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 4) -> None:
        across, down = (np.ravel(each) for each in np.broadcast_arrays(x, y))
        for slope in (size, -size):
            strokes = np.stack([across - size, down - slope, across + size, down + slope], axis=1)
            self.lines(strokes, colour, weight=1.8)

    def arrow(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        colour: str,
        *,
        weight: float = 2,
        dashed: bool = False,
    ) -> None:
        tail, tip = np.array(start, float), np.array(end, float)
        if (length := np.hypot(*(tip - tail))) > 1:
            along = (tip - tail) / length * min(4 + 2.5 * weight, length)
            base, side = tip - along, along[::-1] * (0.5, -0.5)
            self.lines([*tail, *base], colour, weight=weight, dashed=dashed)
            self._patch(Path([tip, base + side, base - side, tip], closed=True), colour, None, 0)

    def _drawable(self, text: str, mono: bool, bold: bool) -> str:
        parts = itertools.groupby(" ".join(text.split()), lambda char: advance(char, mono, bold) > 0)
        return "".join(
            "".join(run) if known else self.undrawn.setdefault("".join(run), f"[{len(self.undrawn) + 1}]")
            for known, run in parts
        )

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str | None = None,
        *,
        size: float = 12,
        align: str = "left",
        bold: bool = False,
        mono: bool = False,
        room: float | None = None,
    ) -> float:
        """One line whose middle is at `y`, cut short if it is wider than `room`. Returns its width."""
        text = self._drawable(text, mono, bold)
        widths = size * np.cumsum([0, *(advance(char, mono, bold) for char in text)])
        width = float(widths[-1])
        if room is not None and width > room:
            kept = max(0, int(np.searchsorted(widths, room - size)) - 1)
            text, width = text[:kept] + "…", float(widths[kept]) + size
        corner = x - width * {"left": 0, "center": 0.5, "right": 1}[align], y + 0.36 * size
        word = outline(text, mono, bold)
        placed = Path(np.multiply(word.vertices, size) + corner, word.codes)
        self._words.setdefault(colour or self.theme.ink, []).append(placed)
        return width

    def heading(self, title: str, subtitle: str = "") -> None:
        room = self.width - 2 * MARGIN
        self.text(MARGIN, self.height + 18, title, size=15, bold=True, room=room)
        self.height += 32
        if subtitle:
            self.paragraph(subtitle, size=12.5)
        self.height += 6

    def paragraph(self, text: str, colour: str | None = None, *, size: float = 12) -> None:
        rows = [""]
        for word in _WORD.findall(" " + " ".join(text.replace("`", "").split())):
            if rows[-1] and text_width(rows[-1] + word, size) > self.width - 2 * MARGIN:
                rows.append("")
            rows[-1] += word
        for row in rows:
            self.text(MARGIN, self.height + 8, row, colour or self.theme.muted, size=size, room=self.width)
            self.height += size + 5

    def axis(
        self, scale: Scale, label: str, *, grid: Iterable[tuple[float, float]] = (), whole: bool = True
    ) -> None:
        """A ruler at the current height, with `label` to its left, and rules behind each band of `grid`."""
        y, theme = self.height, self.theme
        bins = max(2, int(scale.right - scale.left) // 110)
        ticks = np.asarray(
            MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole).tick_values(scale.low, scale.high)
        )
        decimals = max(0, -int(np.floor(np.log10(ticks[1] - ticks[0]) + 1e-6)))
        ticks = ticks[(ticks >= scale.low) & (ticks <= scale.high)]
        drawn = len(self._artists)
        rules = [(x, top, x, bottom) for top, bottom in grid for x in scale(ticks)]
        self.lines(rules, theme.tint(theme.rule, 0.55))
        for artist in self._artists[drawn:]:
            artist.set_zorder(0.5)
        self.lines([(scale.left, y, scale.right, y), *((x, y, x, y + 4) for x in scale(ticks))], theme.muted)
        for tick in ticks:
            self.text(
                scale(tick), y + 14, f"{tick + 0:,.{decimals}f}", theme.muted, size=11.5, align="center"
            )
        self.text(MARGIN, y + 14, label, theme.muted, size=11.5)
        self.height += 28

    def legend(self, entries: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
        """Each entry is a label and the arguments of `bars`, or `cross` or `dash` and a colour."""
        x: float = MARGIN
        for label, look in entries:
            if x + 26 + text_width(label) > self.width:
                x, self.height = MARGIN, self.height + 20
            if "cross" in look:
                self.crosses(x + 10, self.height + 10, look["cross"])
            elif "dash" in look:
                self.lines([x, self.height + 10, x + 20, self.height + 10], look["dash"], dashed=True)
            else:
                self.bars(x, x + 20, self.height + 4, 12, **look)
            x += 44 + self.text(x + 26, self.height + 10, label, self.theme.muted)
        self.height += 24

    def region(
        self, x: float, y: float, width: float, height: float, click: Click, tip: Tip | None = None
    ) -> None:
        self._regions.append((x, y, x + width, y + height, click, tip))

    def _region_at(self, x: float, y: float) -> tuple[Click, Tip | None]:
        for left, top, right, bottom, click, tip in reversed(self._regions):
            if left <= x <= right and top <= y <= bottom:
                return click, tip
        return {}, None

    def changes_at(self, x: float, y: float) -> Changes:
        click, _ = self._region_at(x, y)
        return click(x, y) if callable(click) else click

    def tip_at(self, x: float, y: float) -> str:
        """HTML about what is under the pointer."""
        _, tip = self._region_at(x, y)
        return tip(x, y) if tip else ""

    def figure(self, scale: float = 1.5) -> Figure:
        """The artists go to this figure, so a sketch makes only one."""
        height = int(self.height) + 6
        figure = Figure((self.width / _DPI, height / _DPI), _DPI * scale, facecolor=self.theme.paper)
        pixels = Affine2D().scale(1 / self.width, -1 / height).translate(0, 1) + figure.transFigure
        for colour, words in self._words.items():
            self._patch(Path.make_compound_path(*words), colour, None, 0, snap=False)
        for artist in self._artists:
            artist.set_transform(pixels)
            figure.add_artist(artist)
        return figure

    def png(self, scale: float, *, small: bool = False) -> bytes:
        """`small` takes longer, and is for the copy that a notebook stores."""
        with rc_context(_STYLE):
            canvas = FigureCanvasAgg(self.figure(scale))
            canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        file = io.BytesIO()
        if small:
            image = image.quantize(96, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        image.save(file, "png", compress_level=9 if small else 1)
        return file.getvalue()
