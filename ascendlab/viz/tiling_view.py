"""A flat tensor's split over cores and tiles, one tile in 32-byte blocks, and what the buffers take of UB."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.acl.switch import current
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.findings.render import headline
from ascendlab.language import tr, translatable
from ascendlab.ops.tiling import BLOCK_BYTES
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup, reading, tiling_split, window
from ascendlab.viz.nothing_to_draw import needs_trace
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch, text_width
from ascendlab.viz.spans import Array
from ascendlab.viz.theme import ON_COLOUR, SERIES
from ascendlab.viz.tiling_parts import DTYPES, dtype_name
from ascendlab.viz.tiling_split import Split
from ascendlab.viz.view import View

_LEFT, _RIGHT, _LANE, _BAR = 116, 176, 28, 23
_MOST_LANES, _MOST_BLOCKS, _MOST_LABELS = 8, 8, 8
_TILES = (16, 32, 64, 100, 128, 256, 512, 1000, 1024, 2048, 4096, 8192, 16384, 20000, 32768, 65536)
_FULL, _TAIL = SERIES[0], SERIES[1]


def _recipe(lengths: Array) -> str:
    """Such as "3 × 128 + 104"."""
    firsts = np.flatnonzero(np.diff(lengths, prepend=-1))
    runs = zip(np.diff(firsts, append=len(lengths))[:3], lengths[firsts[:3]], strict=True)
    terms = [(f"{times:,} × " if times > 1 else "") + f"{length:,}" for times, length in runs]
    if len(firsts) > 3:
        terms.append("…")
    total = f" = {lengths.sum():,}" if len(lengths) > 1 else ""
    return " + ".join(terms) + total


def _bytes(count: int) -> str:
    return tr("{bytes:,byte}", bytes=count)


class Tiling(View):
    _keys_help = translatable("Click a tile. Keys: ← → tile, ↑ ↓ core.")

    def __init__(self, launch: Launch | None, **state: Any) -> None:
        self._launch, self._chip = launch, launch.chip if launch else current().chip
        self._made: tuple[Changes, Split] | None = None
        self._longest = 4096
        super().__init__(**state)

    @property
    def _split(self) -> Split:
        wanted = {name: value for name, value in self._state.items() if name != "selected"}
        if not self._made or self._made[0] != wanted:
            if self._launch:
                self._made = wanted, tiling_split.observed(self._launch, wanted["buffer"])
            else:
                self._made = wanted, tiling_split.planned(self._chip, **wanted)
        return self._made[1]

    def _declare(self) -> Iterator[Setting]:
        if self._launch:
            buffers = reading.named_buffers(self._launch)
            sizes = {
                name: (bool(b.type), b.size // reading.element_size(b), b.written)
                for name, b in buffers.items()
            }
            yield Setting(
                "buffer", list(buffers), max(sizes, key=sizes.__getitem__, default=None), tr("Buffer"), "menu"
            )
        else:
            self._longest = max(
                [self._longest, *(2 * n for n in self._wishes("length") if n > self._longest)]
            )
            yield Setting("length", range(1, min(self._longest, 1 << 32)), 1000, tr("Length"))
            most = max(self._chip.vector_cores, 8)
            yield Setting("cores", range(1, most + 1), min(4, self._chip.vector_cores), tr("Cores"))
            yield Setting("dtype", DTYPES, DTYPES[0], tr("Type"), "menu")
            yield Setting("tile", sorted({*_TILES, *self._wishes("tile")}), 128, tr("Tile"))
            yield Setting("buffers", range(1, 5), 2, tr("Buffers"))
            yield Setting(
                "share_bytes", (BLOCK_BYTES, 512), BLOCK_BYTES, tr("Round shares to"), "menu", _bytes
            )
        tiles = self._split.tiles
        ragged = [*np.flatnonzero(tiles[:, 2] * self._split.element_size % BLOCK_BYTES), *self._cut_short()]
        self._notable = int(ragged[-1]) if len(ragged) else len(tiles) - 1 if len(tiles) else None
        yield Setting("selected", range(len(tiles)), self._notable)

    def _update(self, before: Changes, asked: Changes) -> None:
        if "selected" not in asked and self._state != before:
            self._state["selected"] = self._notable

    def _firsts(self) -> Array:
        """Where each core's tiles begin in the table, and where the last one's end."""
        return np.searchsorted(self._split.tiles[:, 0], np.arange(len(self._split.cores) + 1))

    def _key(self, key: str) -> Changes:
        if key in ("ArrowUp", "ArrowDown") and (here := self._state["selected"]) is not None:
            firsts = np.unique(self._firsts())
            at = int(np.searchsorted(firsts, here, "right")) - 1
            to = min(max(at + (1 if key == "ArrowDown" else -1), 0), len(firsts) - 2)
            return {"selected": int(min(firsts[to] + here - firsts[at], firsts[to + 1] - 1))}
        return self._moved("selected", window.STEP_KEYS.get(key, 0))

    def _lanes(self) -> list[tuple[str, int, Array]]:
        """A name, the first tile's number and the lengths. Among many cores, those with the same tiles share one."""
        split, firsts = self._split, self._firsts()
        groups: list[list[int]] = []
        lengths = [split.tiles[first:after, 2] for first, after in zip(firsts, firsts[1:], strict=False)]
        for core, mine in enumerate(lengths if len(split.tiles) else ()):
            if groups and len(lengths) > _MOST_LANES and np.array_equal(mine, lengths[core - 1]):
                groups[-1].append(core)
            else:
                groups.append([core])
        chosen = None if self._state["selected"] is None else split.tiles[self._state["selected"], 0]
        if len(groups) > 2 * _MOST_LANES:
            groups = [
                g for n, g in enumerate(groups) if min(n, len(groups) - 1 - n) < _MOST_LANES or chosen in g
            ]
        lanes = []
        for group in groups:
            name = split.cores[group[0]]
            if len(group) > 1:
                last = re.split(r"[^\d.]", split.cores[group[-1]])[-1]
                name = f"{name.replace('core', 'cores')}–{last}"
            shown = chosen if chosen is not None and chosen in group else group[0]
            lanes.append((name, int(firsts[shown]), lengths[shown]))
        return lanes

    def _about_tile(self) -> list[str]:
        if (number := self._state["selected"]) is None:
            return []
        split = self._split
        core, start, length = split.tiles[number].tolist()
        blocks, rest = divmod(length * split.element_size, BLOCK_BYTES)
        told = [
            tr(
                "{core}, tile {tile}, from {buffer}[{start}]: {elements:,element} = {bytes:,byte} = {blocks:,block}",
                core=split.cores[core].capitalize(),
                tile=number - self._firsts()[core],
                buffer=split.name,
                start=start,
                elements=length,
                bytes=length * split.element_size,
                blocks=blocks,
            )
        ]
        if rest:
            told[0] += " + " + tr("{bytes:,byte}", bytes=rest)
            lost = tr("{elements:,element}", elements=rest // split.element_size).removeprefix("1 ")
            told.append(
                tr(
                    "`DataCopy` moves whole blocks and would drop the last {lost}; `DataCopyPad` moves it"
                    " all.",
                    lost=lost,
                )
            )
        elif cut := self._cut_short().get(number):
            told.append(headline(cut) + tr("."))
        elif self._launch:  # The trace has what a copy moved, and not what it was asked to move.
            told.append(tr("It moved a whole number of 32-byte blocks."))
        else:
            told.append(tr("It is a whole number of 32-byte blocks, so `DataCopy` moves all of it."))
        return told

    def _cut_short(self) -> dict[int, Finding]:
        """The tiles that a finding about a truncated copy describes."""
        launch, split, found = self._launch, self._split, {}
        if not launch or split.events is None:
            return {}
        for finding in (one for one in launch.findings if one.kind == "copy-truncated"):
            lines = {(place.file, place.line) for place in (finding.place, *finding.related) if place}
            cores = [at for at, name in enumerate(split.cores) if finding.context.startswith(name)]
            is_like = (split.tiles[:, 2] == finding.facts.get("kept")) & np.isin(
                split.tiles[:, 0], cores[-1:]
            )
            for number in np.flatnonzero(is_like)[-1:].tolist():  # A tail is a core's last tile.
                site = reading.site_of(launch, launch.trace.events[split.events[number]])
                if (site.file, site.line) in lines:
                    found[number] = finding
        return found

    def _facts(self) -> Iterator[str]:
        yield self._split.title
        for name, _, lengths in self._lanes():
            yield f"  {name}: {_recipe(lengths) or tr('no work')}"
        yield from self._split.faults
        yield from self._about_tile()
        yield from (f"{budget.memory}: {budget.verdict}" for budget in self._split.budgets)

    def _caveats(self) -> Iterator[str]:
        yield from self._split.caveats
        if len(self._lanes()) >= 2 * _MOST_LANES:
            yield tr("Of so many cores with different tiles, only the first and the last few are drawn.")

    def _detail(self) -> str:
        if self._launch is None:
            names = {
                "cores": "cores",
                "tile": "tile_length",
                "buffers": "buffers",
                "share_bytes": "share_bytes",
            }
            options = ", ".join(f"{parameter}={self._state[name]}" for name, parameter in names.items())
            call = f'ops.tiling.vector_tiling({self._state["length"]}, "{self._state["dtype"]}", {options})'
            return markup.paragraphs([tr("Drawn from `{call}`.", call=call)])
        if self._state["selected"] is None or self._split.events is None:
            return ""
        event = self._launch.trace.events[self._split.events[self._state["selected"]]]
        return markup.paragraphs([reading.work_sentence(self._launch, event)]) + reading.source_of(
            self._launch, event
        )

    def _draw(self, sketch: Sketch) -> None:
        split = self._split
        sketch.heading(split.title)
        if len(split.tiles):
            self._draw_lanes(sketch)
        for fault in split.faults:
            sketch.paragraph(fault, sketch.theme.bad, size=13)
        if len(split.tiles):
            self._draw_blocks(sketch)
        for budget in split.budgets:
            budget.draw(sketch, MARGIN, sketch.width - MARGIN, sketch.height + 6)
            sketch.height += 56

    def _draw_lanes(self, sketch: Sketch) -> None:
        theme, lanes, full = sketch.theme, self._lanes(), self._split.tiles[:, 2].max()
        room = min(max(_RIGHT, *(text_width(_recipe(lengths)) + 20 for _, _, lengths in lanes)), 2 * _RIGHT)
        scale = Scale(0, max(lengths.sum() for _, _, lengths in lanes), _LEFT, sketch.width - room)
        for name, first, lengths in lanes:
            y, edges = sketch.height, scale(np.r_[0, np.cumsum(lengths)])
            sketch.text(MARGIN, y + _BAR / 2, name, room=_LEFT - MARGIN - 4)
            sketch.box(scale.left, y, scale.right - scale.left, _BAR, None, theme.rule, dashed=True, radius=0)
            total = _recipe(lengths) or tr("no work")
            sketch.text(scale.right + 10, y + _BAR / 2, total, theme.muted, room=room - 12)
            left, right, short = edges[:-1], edges[1:], lengths < full
            if len(lengths) * 3 > edges[-1] - edges[0]:
                sketch.bars(edges[0], edges[-1], y, _BAR, _FULL)
            else:
                sketch.bars(left[~short], right[~short], y, _BAR, _FULL, theme.paper, weight=1.2)
            tails = np.flatnonzero(short)[-200:]
            sketch.bars(
                left[tails], right[tails], y, _BAR, _TAIL, theme.paper if len(lengths) < 100 else None
            )
            for at in range(len(lengths)) if len(lengths) <= _MOST_LABELS else (0, len(lengths) - 1):
                plain = f"{lengths[at]:,}"
                texts = [tr("tail: {length:,}", length=lengths[at]), plain] if short[at] else [plain]
                for text in [t for t in texts if text_width(t, 11.5) + 3 < right[at] - left[at]][:1]:
                    sketch.text(
                        (left[at] + right[at]) / 2, y + _BAR / 2, text, ON_COLOUR, size=11.5, align="center"
                    )
            if 0 <= (at := self._state["selected"] - first) < len(lengths):
                sketch.highlight(left[at], y - 1, max(right[at] - left[at], 3), _BAR + 2)
            if len(lengths):
                sketch.region(scale.left, y, scale.right - scale.left, _LANE, partial(_tile_at, first, right))
            sketch.height += _LANE
        sketch.height += 4

    def _draw_blocks(self, sketch: Sketch) -> None:
        """The end of the selected tile, an element to a cell."""
        theme, split, (title, remark) = sketch.theme, self._split, self._about_tile()
        length, per_block = int(split.tiles[self._state["selected"], 2]), BLOCK_BYTES // split.element_size
        sketch.text(MARGIN, sketch.height + 14, title, size=13, bold=True, room=sketch.width - 2 * MARGIN)
        y, blocks = sketch.height + 30, -(-length // per_block)
        hidden = blocks - _MOST_BLOCKS + 1 if blocks > _MOST_BLOCKS else 0
        pitch = (sketch.width - 2 * MARGIN + 6) / _MOST_BLOCKS
        if hidden:
            sketch.box(MARGIN, y, pitch - 6, 22, theme.tint(_FULL, 0.4), radius=0)
            sketch.text(
                MARGIN + pitch / 2 - 3,
                y + 11,
                tr("{data_blocks:,block}", data_blocks=hidden),
                size=11,
                align="center",
                room=pitch - 8,
            )
        elements = np.arange(hidden * per_block, blocks * per_block)
        cell = (pitch - 6) / per_block
        left = MARGIN + (elements // per_block - hidden + bool(hidden)) * pitch + elements % per_block * cell
        whole, real = elements < length - length % per_block, elements < length
        for cells, fill in ((whole, _FULL), (real & ~whole, _TAIL)):
            sketch.bars(left[cells], left[cells] + cell, y, 22, fill, theme.paper, weight=0.7)
        if not real.all():
            sketch.bars(left[~real][0], left[-1] + cell, y, 22, None, theme.muted, hatch="///")
        for block, x in zip(range(hidden, blocks), left[::per_block], strict=True):
            part = (
                tr("{used} of {room}", used=length % per_block, room=per_block)
                if block == length // per_block
                else ""
            )
            ink = theme.ink if part else theme.muted
            sketch.text(
                x + pitch / 2 - 3,
                y + 32,
                part or tr("block {data_block}", data_block=block),
                ink,
                size=11,
                align="center",
                bold=bool(part),
            )
        sketch.height = y + 44
        is_doubtful = length % per_block or self._state["selected"] in self._cut_short()
        sketch.paragraph(remark, theme.doubtful if is_doubtful else None, size=12.5)


def _tile_at(first: int, rights: Array, x: float, _: float) -> Changes:
    return {"selected": first + min(int(np.searchsorted(rights, x)), len(rights) - 1)}


@needs_trace
def tiling(
    launch: Launch | None = None,
    *,
    length: int | None = None,
    dtype: DTypeLike | None = None,
    cores: int | None = None,
    tile: int | None = None,
    buffers: int | None = None,
    share_bytes: int | None = None,
    buffer: str | None = None,
    selected: int | None = None,
) -> View:
    """How a flat tensor is split over cores and tiles, with the tail, 32-byte alignment and the room in UB.

    Without a launch, sliders drive `ops.tiling.vector_tiling`, with shares of whole 32-byte blocks. With one, it
    shows the tiles in which that kernel really copied `buffer`.
    """
    plan = {"length": length, "dtype": dtype_name(dtype), "cores": cores, "tile": tile, "buffers": buffers}
    if launch is not None:
        if isinstance(launch, (int, np.integer)):
            raise ArgumentError(tr("Give the length by name: viz.tiling(length={launch}).", launch=launch))
        reading.require_launch(launch, "tiling")
    return Tiling(launch, **plan, share_bytes=share_bytes, buffer=buffer, selected=selected)
