"""The two-dimensional tiling of a matrix product, and what it takes of the cube core's memories."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.acl.switch import current
from ascendlab.errors import ArgumentError
from ascendlab.findings.render import headline
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.ops import tiling
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup, matmul_split, reading, window
from ascendlab.viz.matmul_split import Sides, Split
from ascendlab.viz.nothing_to_draw import needs_trace
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch
from ascendlab.viz.theme import ON_COLOUR, PIPE_COLOURS, SERIES
from ascendlab.viz.tiling_parts import DTYPES, dtype_name, too_many
from ascendlab.viz.view import View

_SPLITS = {
    "shares": (matmul_split.in_shares, translatable("a share for each core"), "kernels.matmul_tiling"),
    "turns": (matmul_split.in_turns, translatable("tiles in turn"), "ops.tiling.matmul_tiling"),
}
_BASE_NAMES = ("base_m", "base_k", "base_n")
_BASES = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_HATCH = PIPE_COLOURS["S"]
_ACROSS, _DOWN, _GAP, _LEAST_SIDE, _MOST_LABELS = 440, 340, 12, 40, 64


def _sides(first: int, second: int, room: float, pixel: float) -> tuple[float, float]:
    """To scale, unless one would be too thin to see."""
    a, b = (max(length * pixel, _LEAST_SIDE) for length in (first, second))
    return min(a, room - _LEAST_SIDE), min(b, room - min(a, room - _LEAST_SIDE))


class NoProduct(View):
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        super().__init__()

    def _facts(self) -> Iterator[str]:
        yield tr("{kernel} wrote no product to global memory with `Fixpipe`.", kernel=self._launch.kernel)
        yield from (headline(one) for one in self._launch.findings[:1])

    def _draw(self, sketch: Sketch) -> None:
        sketch.height += 6
        for fact in self._facts():
            sketch.paragraph(fact, sketch.theme.ink, size=13)


class MatmulTiling(View):
    _keys_help = translatable("Click a tile of C. Keys: ← → ↑ ↓ tile.")

    def __init__(self, given: Split | Sides, **state: Any) -> None:
        self._given, self._chip = given, current().chip
        self._made: tuple[Changes, Split] | None = None
        super().__init__(**state)

    def _plan(self, shape: Sides, bases: Changes, *, runs: bool) -> Split:
        make, state = _SPLITS[self._state["split"]][0], self._state
        return make(self._chip, shape, state["dtype"], state["cores"], bases, runs=runs)

    @property
    def _split(self) -> Split:
        if isinstance(self._given, Split):
            return self._given
        wanted = {name: value for name, value in self._state.items() if name != "selected"}
        if not self._made or self._made[0] != wanted:
            self._made = (
                wanted,
                self._plan(self._given, {name: wanted[name] for name in _BASE_NAMES}, runs=True),
            )
        return self._made[1]

    @property
    def _tiles(self) -> Any:
        return self._split.tiles

    def _declare(self) -> Iterator[Setting]:
        if not isinstance(self._given, Split):
            most = self._chip.cube_cores
            yield Setting(
                "split", list(_SPLITS), "shares", tr("Split"), "menu", lambda one: tr(_SPLITS[one][1])
            )
            yield Setting("dtype", DTYPES, DTYPES[0], tr("Type"), "menu")
            yield Setting("cores", range(1, most + 1), most, tr("Cores"), reruns=True)
            usual = dict(zip(_BASE_NAMES, self._plan(self._given, {}, runs=False).base, strict=True))
            for name in ("base_m", "base_n", "base_k"):
                yield Setting(
                    name, sorted({*_BASES, usual[name], *self._wishes(name)}), usual[name], name, reruns=True
                )
        yield Setting("selected", range(len(self._tiles)), len(self._tiles) - 1 if len(self._tiles) else None)

    def _key(self, key: str) -> Changes:
        across = int((self._tiles[:, 1] == 0).sum())
        return self._moved(
            "selected", (window.STEP_KEYS | {"ArrowUp": -across, "ArrowDown": across}).get(key, 0)
        )

    def _costs(self) -> str:
        launch = self._split.launch
        if launch and launch.finished:
            return sentences(*matmul_split.costs(launch))
        if launch:
            return sentences(*(headline(one) + tr(".") for one in launch.findings[:1]))
        if any(budget.overflows for budget in self._split.budgets):
            return tr("These tiles do not fit, so there is no time to show.")
        return tr("This product takes too long to emulate, so it has no time or bytes.")

    def _title(self) -> str:
        m, k, n = self._split.shape
        return tr(
            "{product} in {dtype}",
            product=f"C[{m:,} × {n:,}] = A[{m:,} × {k:,}] @ B[{k:,} × {n:,}]",
            dtype=self._split.dtype,
        )

    def _sharing(self) -> str:
        if not len(self._tiles):
            return ""
        shares, (base_m, _, base_n) = np.unique(self._tiles[:, 0], return_counts=True)[1], self._split.base
        each = listed((f"{share:,}" for share in sorted({shares.min(), shares.max()})), "or")
        idle = self._split.cores - len(shares)
        return tr(
            "{tiles:,tile} of up to {rows} × {columns} on {cores:,core}, {each} each{idle}.",
            tiles=len(self._tiles),
            rows=base_m,
            columns=base_n,
            cores=len(shares),
            each=each,
            idle=tr("; {cores:,core} without work", cores=idle) if idle else "",
        )

    def _about_tile(self) -> str:
        if self._state["selected"] is None:
            return ""
        core, row, column, rows, columns = self._tiles[self._state["selected"]].tolist()
        down, across = f"{row}:{row + rows}", f"{column}:{column + columns}"
        slices = tiling.pieces(self._split.shape[1], self._split.base[1])
        return tr(
            "Core {core} makes `C[{down}, {across}]` from `A[{down}, :]` and `B[:, {across}]`, in"
            " {slices:,slice} up to {base_k} deep.",
            core=core,
            down=down,
            across=across,
            slices=slices,
            base_k=self._split.base[1],
        )

    def _facts(self) -> Iterator[str]:
        yield from filter(None, (self._title(), self._sharing(), self._costs(), self._about_tile()))
        yield from (f"{budget.memory}: {budget.verdict}" for budget in self._split.budgets)

    def _caveats(self) -> Iterator[str]:
        if not len(self._tiles):
            yield too_many()
        if launch := self._split.launch:
            yield from reading.caveats(launch)
            yield tr("Times are {caveat}.", caveat=launch.timeline().caveat)

    def _detail(self) -> str:
        if isinstance(self._given, Split):
            told = tr("Drawn from the launch's `Fixpipe` and `Mmad` calls. Each bar shows one base tile.")
        else:
            function = _SPLITS[self._state["split"]][2]
            told = tr(
                "Drawn from `{function}`, and timed by running a kernel that follows it.", function=function
            )
        return markup.paragraphs([told])

    def _draw(self, sketch: Sketch) -> None:
        theme, (m, k, n) = sketch.theme, self._split.shape
        sketch.heading(self._title(), self._sharing())
        sketch.paragraph(self._costs(), theme.ink, size=13)
        sketch.height += 6
        top, left, pixel = sketch.height + 4, MARGIN + 20, min(_ACROSS / (k + n), _DOWN / (k + m))
        (a_width, c_width), (b_height, c_height) = _sides(k, n, _ACROSS, pixel), _sides(k, m, _DOWN, pixel)
        a_depth, b_depth = Scale(0, k, left, left + a_width), Scale(0, k, top, top + b_height)
        across = Scale(0, n, a_depth.right + _GAP, a_depth.right + _GAP + c_width)
        down = Scale(0, m, b_depth.right + _GAP, b_depth.right + _GAP + c_height)
        sketch.bars(
            [left, across.left],
            [a_depth.right, across.right],
            [down.left, top],
            [c_height, b_height],
            theme.panel,
            theme.rule,
        )
        sketch.text(MARGIN, down.left + c_height / 2, "A", size=14, bold=True)
        sketch.text(across.right + 8, top + b_height / 2, "B", size=14, bold=True)
        sketch.text(across.right + 8, down.left + c_height / 2, "C", size=14, bold=True)
        if len(self._tiles):
            self._draw_tiles(sketch, across, down)
            _, row, column, rows, columns = self._tiles[self._state["selected"]].tolist()
            x, y = across(column), down(row)
            wide, tall = max(across(column + columns) - x, 2), max(down(row + rows) - y, 2)
            step = max(self._split.base[1], k // 60)  # Finer slices could not be told apart.
            cuts, blue = np.r_[0:k:step, k], PIPE_COLOURS["MTE2"]
            sketch.bars(a_depth(cuts[:-1]), a_depth(cuts[1:]), y, tall, theme.tint(blue, 0.35), blue)
            sketch.bars(x, x + wide, b_depth(cuts[:-1]), np.diff(b_depth(cuts)), theme.tint(blue, 0.35), blue)
            sketch.highlight(x, y, wide, tall)
        for number, budget in enumerate(self._split.budgets):
            budget.draw(sketch, left + _ACROSS + 56, sketch.width - MARGIN, top + number * 62)
        sketch.height = max(down.right, top + len(self._split.budgets) * 62) + 10
        sketch.paragraph(self._about_tile(), theme.ink, size=13)
        sketch.legend(
            [
                (tr("a tile, with its core's number"), {"fill": SERIES[0]}),
                (tr("cut short by an edge"), {"fill": SERIES[0], "edge": _HATCH, "hatch": "//"}),
                (
                    tr("the slices for the chosen tile"),
                    {"fill": theme.tint(PIPE_COLOURS["MTE2"], 0.35), "edge": PIPE_COLOURS["MTE2"]},
                ),
            ]
        )

    def _draw_tiles(self, sketch: Sketch, across: Scale, down: Scale) -> None:
        core, row, column, rows, columns = self._tiles.T
        left, right, top, bottom = across(column), across(column + columns), down(row), down(row + rows)
        tall, theme = bottom - top, sketch.theme
        outline = theme.paper if min(right[0] - left[0], tall[0]) > 4 else None
        for shade, colour in enumerate(SERIES):
            mine = core % len(SERIES) == shade
            sketch.bars(left[mine], right[mine], top[mine], tall[mine], colour, outline, weight=1.2)
        short = (rows < self._split.base[0]) | (columns < self._split.base[2])
        sketch.bars(left[short], right[short], top[short], tall[short], None, _HATCH, hatch="//", weight=0)
        for at in np.flatnonzero((right - left > 15) & (tall > 12))[:_MOST_LABELS]:
            x, y = (left[at] + right[at]) / 2, (top[at] + bottom[at]) / 2
            sketch.text(x, y, str(core[at]), ON_COLOUR, size=12, align="center", bold=True)

        def choose(x: float, y: float) -> Changes:
            return {"selected": int(np.argmax((left <= x) & (x <= right) & (top <= y) & (y <= bottom)))}

        sketch.region(across.left, down.left, across.right - across.left, down.right - down.left, choose)


@needs_trace
def matmul_tiling(
    m: int | Launch = 600,
    k: int = 400,
    n: int = 1000,
    *,
    base_m: int | None = None,
    base_n: int | None = None,
    base_k: int | None = None,
    cores: int | None = None,
    dtype: DTypeLike | None = None,
    split: str | None = None,
    selected: int | None = None,
) -> View:
    """How [m, k] @ [k, n] is cut into tiles for the cube cores, with the time and the bytes that this costs.

    `split` is "shares", as the Matmul API cuts, or "turns", as the example Addmm kernel does. Given a launch in
    place of the sizes, it shows the tiles that this kernel really made.
    """
    plan = {"base_m": base_m, "base_n": base_n, "base_k": base_k, "cores": cores, "split": split}
    if isinstance(m, Launch):
        found = matmul_split.observed(m)
        return MatmulTiling(found, **plan, dtype=dtype, selected=selected) if found else NoProduct(m)
    tiling.matmul_tiling(m, k, n, DTYPES[0])  # It refuses what is no size.
    if not m * k * n:
        raise ArgumentError(tr("An empty matrix has no tiles to draw."))
    return MatmulTiling((m, k, n), **plan, dtype=dtype_name(dtype), selected=selected)
