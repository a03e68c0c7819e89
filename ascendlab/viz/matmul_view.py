"""The two-dimensional tiling of a matrix product, and what it takes of the cube core's memories."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.acl.switch import current
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr, translatable
from ascendlab.ops import tiling
from ascendlab.viz import markup, window
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch
from ascendlab.viz.theme import ON_COLOUR, PIPE_COLOURS, SERIES
from ascendlab.viz.tiling_parts import DTYPES, Budget, dtype_name, table, too_many
from ascendlab.viz.view import View

_BASES = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_HATCH = PIPE_COLOURS["S"]
_ACROSS, _DOWN, _GAP, _LEAST_SIDE, _MOST_LABELS = 440, 340, 12, 40, 64


def _sides(first: int, second: int, room: float, pixel: float) -> tuple[float, float]:
    """To scale, unless one would be too thin to see."""
    a, b = (max(length * pixel, _LEAST_SIDE) for length in (first, second))
    return min(a, room - _LEAST_SIDE), min(b, room - min(a, room - _LEAST_SIDE))


class MatmulTiling(View):
    _keys_help = translatable("Click a tile of C. Keys: ← → ↑ ↓ tile.")

    def __init__(self, m: int, k: int, n: int, **state: Any) -> None:
        self._shape, self._chip = (m, k, n), current().chip
        dtype = state["dtype"] if state["dtype"] in DTYPES else DTYPES[0]
        self._usual = tiling.matmul_tiling(m, k, n, dtype, self._chip)
        if not m * k * n:
            raise ArgumentError(tr("An empty matrix has no tiles to draw."))
        super().__init__(**state)

    def _declare(self) -> Iterator[Setting]:
        for name in ("base_m", "base_n", "base_k"):
            usual = getattr(self._usual, name)
            yield Setting(name, sorted({*_BASES, usual, *self._wishes(name)}), usual, name)
        most = self._chip.cube_cores
        yield Setting("cores", range(1, most + 1), most, tr("Cores"))
        yield Setting("dtype", DTYPES, DTYPES[0], tr("Type"), "menu")
        tiles = table(self._plan.tiles(), 5)
        yield Setting("selected", range(len(tiles)), len(tiles) - 1 if len(tiles) else None)

    @property
    def _plan(self) -> tiling.MatmulTiling:
        chosen = {name: value for name, value in self._state.items() if name != "selected"}
        return tiling.matmul_tiling(*self._shape, chip=self._chip, **chosen)

    def _update(self, before: Changes, asked: Changes) -> None:
        self._tiles = table(self._plan.tiles(), 5)

    def _key(self, key: str) -> Changes:
        across = int((self._tiles[:, 1] == 0).sum())
        return self._moved(
            "selected", (window.STEP_KEYS | {"ArrowUp": -across, "ArrowDown": across}).get(key, 0)
        )

    def _budgets(self) -> list[Budget]:
        plan, chip = self._plan, self._chip
        return [
            Budget("L1", chip.l1_bytes, [("A", plan.l0a_bytes), ("B", plan.l0b_bytes)]),
            Budget("L0A", chip.l0a_bytes, [(tr("slices of A"), plan.l0a_bytes)]),
            Budget("L0B", chip.l0b_bytes, [(tr("slices of B"), plan.l0b_bytes)]),
            Budget("L0C", chip.l0c_bytes, [(tr("a tile of C"), plan.l0c_bytes)]),
        ]

    def _title(self) -> str:
        m, k, n = self._shape
        return tr(
            "{product} in {dtype}",
            product=f"C[{m:,} × {n:,}] = A[{m:,} × {k:,}] @ B[{k:,} × {n:,}]",
            dtype=self._state["dtype"],
        )

    def _sharing(self) -> str:
        if not len(self._tiles):
            return ""
        shares, plan = np.bincount(self._tiles[:, 0]), self._plan
        each = listed((f"{share:,}" for share in sorted({shares.min(), shares.max()})), "or")
        idle = self._state["cores"] - len(shares)
        return tr(
            "{tiles:,tile} of up to {rows} × {columns} on {cores:,core}, {each} each{idle}.",
            tiles=len(self._tiles),
            rows=plan.base_m,
            columns=plan.base_n,
            cores=len(shares),
            each=each,
            idle=tr("; {cores:,core} without work", cores=idle) if idle else "",
        )

    def _about_tile(self) -> str:
        if self._state["selected"] is None:
            return ""
        core, row, column, rows, columns = self._tiles[self._state["selected"]].tolist()
        down, across = f"{row}:{row + rows}", f"{column}:{column + columns}"
        slices = tiling.pieces(self._plan.k, self._plan.base_k)
        return tr(
            "Core {core} makes `C[{down}, {across}]` from `A[{down}, :]` and `B[:, {across}]`, in"
            " {slices:,slice} up to {base_k} deep.",
            core=core,
            down=down,
            across=across,
            slices=slices,
            base_k=self._plan.base_k,
        )

    def _facts(self) -> Iterator[str]:
        yield from filter(None, (self._title(), self._sharing(), self._about_tile()))
        yield from (f"{budget.memory}: {budget.verdict}" for budget in self._budgets())

    def _caveats(self) -> Iterator[str]:
        return iter([] if len(self._tiles) else [too_many()])

    def _detail(self) -> str:
        return markup.paragraphs(
            [tr("Drawn from `ops.tiling.matmul_tiling`, the tiling function of the model Addmm kernel.")]
        )

    def _draw(self, sketch: Sketch) -> None:
        theme, (m, k, n) = sketch.theme, self._shape
        sketch.heading(self._title(), self._sharing())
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
            step = max(self._plan.base_k, k // 60)  # Finer slices could not be told apart.
            cuts, blue = np.r_[0:k:step, k], PIPE_COLOURS["MTE2"]
            sketch.bars(a_depth(cuts[:-1]), a_depth(cuts[1:]), y, tall, theme.tint(blue, 0.35), blue)
            sketch.bars(x, x + wide, b_depth(cuts[:-1]), np.diff(b_depth(cuts)), theme.tint(blue, 0.35), blue)
            sketch.highlight(x, y, wide, tall)
        for number, budget in enumerate(self._budgets()):
            budget.draw(sketch, left + _ACROSS + 56, sketch.width - MARGIN, top + number * 62)
        sketch.height = max(down.right, top + 4 * 62) + 10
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
        short = (rows < self._plan.base_m) | (columns < self._plan.base_n)
        sketch.bars(left[short], right[short], top[short], tall[short], None, _HATCH, hatch="//", weight=0)
        for at in np.flatnonzero((right - left > 15) & (tall > 12))[:_MOST_LABELS]:
            x, y = (left[at] + right[at]) / 2, (top[at] + bottom[at]) / 2
            sketch.text(x, y, str(core[at]), ON_COLOUR, size=12, align="center", bold=True)

        def choose(x: float, y: float) -> Changes:
            return {"selected": int(np.argmax((right >= x) & (bottom >= y)))}

        sketch.region(across.left, down.left, across.right - across.left, down.right - down.left, choose)


def matmul_tiling(
    m: int = 600,
    k: int = 400,
    n: int = 1000,
    *,
    base_m: int | None = None,
    base_n: int | None = None,
    base_k: int | None = None,
    cores: int | None = None,
    dtype: DTypeLike | None = None,
    selected: int | None = None,
) -> View:
    """How [m, k] @ [k, n] is cut into tiles for the cube cores, by the model Addmm kernel's tiling function."""
    bases = {"base_m": base_m, "base_n": base_n, "base_k": base_k}
    return MatmulTiling(m, k, n, **bases, cores=cores, dtype=dtype_name(dtype), selected=selected)
