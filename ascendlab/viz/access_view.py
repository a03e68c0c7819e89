"""Which core touched which elements of a buffer, with gaps, overlaps and wrong results marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.findings.render import headline
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.spec import dtypes
from ascendlab.spec.closeness import mismatches, tolerance_for
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup, reading, spans, window
from ascendlab.viz.fault_steps import faulty_instructions
from ascendlab.viz.nothing_to_draw import needs_trace
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch, text_width
from ascendlab.viz.spans import Array, Spans
from ascendlab.viz.theme import ON_COLOUR, PIPE_COLOURS, Theme
from ascendlab.viz.view import View

_LEFT, _MOST_LANES, _LANES_HEIGHT = 124, 96, 300
_READ, _WRITTEN = PIPE_COLOURS["MTE2"], PIPE_COLOURS["MTE3"]


@dataclass(frozen=True)
class _Survey:
    length: int
    touched: reading.Accesses
    lanes: list[tuple[str, Spans, Spans]]
    """A name, what it read and what it wrote."""
    marks: dict[str, Spans]
    """By what they mean; only those that there are."""
    low: int
    high: int


_UNWRITTEN, _UNREAD, _OUTSIDE = (
    translatable("never written"),
    translatable("never read"),
    translatable("outside the buffer"),
)
_SHARED, _ATOMIC, _WRONG = (
    translatable("written by several cores"),
    translatable("combined atomically"),
    translatable("wrong"),
)


def _number(value: Any) -> str:
    """A reference in float64 has more digits than any result."""
    return str(np.float32(value) if value.dtype == np.float64 and abs(value) < 1e38 else value)


def _look(meaning: str, theme: Theme) -> dict[str, Any]:
    colour, hatch = {
        _UNWRITTEN: (theme.bad, "///"),
        _SHARED: (theme.doubtful, "xxx"),
        _OUTSIDE: (theme.bad, "\\\\\\"),
    }.get(meaning, (theme.muted, "..."))
    return {"fill": theme.tint(colour, 0.15), "edge": colour, "hatch": hatch}


def _survey(launch: Launch, name: str) -> _Survey:
    buffer = reading.named_buffers(launch)[name]
    touched, length = reading.accesses(launch, buffer), buffer.size // reading.element_size(buffer)
    cores = reading.core_numbers(launch)
    order = np.argsort(touched.cores, kind="stable")
    edges = np.searchsorted(touched.cores[order], np.arange(len(cores) + 1))

    def union(first: int, last: int, writes: bool) -> Spans:
        chosen = order[edges[first] : edges[last + 1]]
        chosen = chosen[touched.writes[chosen] == writes]
        return spans.merged(touched.starts[chosen], touched.ends[chosen])

    lanes, group = [], -(-len(cores) // _MOST_LANES)
    for first in cores[::group]:
        last = min(first + group, len(cores)) - 1
        label = launch.cores.name(first) + (f"–{last}" if last > first else "")
        lanes.append((label, union(first, last, False), union(first, last, True)))

    written = touched.writes.any()
    relevant = touched.writes == written
    starts, ends = touched.starts[relevant], touched.ends[relevant]
    low, high = int(touched.starts.min(initial=0)), int(touched.ends.max(initial=length))
    marks = {}
    if len(starts) and not launch.trace.partial:
        marks[_UNWRITTEN if written else _UNREAD] = spans.gaps(starts, ends, 0, length)
    if written and touched.exact:
        # With each core's addresses moved to a stretch of their own, one merge serves all cores.
        apart = touched.cores[relevant].astype(np.int64) * (high - low + 1) - low
        first_elements, last_elements = spans.merged(starts + apart, ends + apart)
        shared = spans.covered(
            first_elements % (high - low + 1) + low, last_elements % (high - low + 1) + low, 2
        )
        atomic = reading.is_atomic(launch.trace.events[touched.events[relevant]]).all()
        marks[_ATOMIC if atomic else _SHARED] = shared
    before, after = (
        spans.clipped(touched.starts, touched.ends, *side) for side in ((low, 0), (length, high))
    )
    marks[_OUTSIDE] = spans.merged(np.r_[before[0], after[0]], np.r_[before[1], after[1]])
    return _Survey(
        length, touched, lanes, {key: found for key, found in marks.items() if len(found[0])}, low, high
    )


class AccessMap(View):
    _keys_help = translatable(
        "Scroll to zoom, drag to pan. Click an element, then: ← → element, ↑ ↓ marked stretch."
    )

    def __init__(
        self,
        launch: Launch,
        got: ArrayLike | None,
        expected: ArrayLike | None,
        tolerance: float | None,
        **state: Any,
    ) -> None:
        self._launch, self._buffers = launch, reading.named_buffers(launch)
        self._survey_of = cache(lambda name: _survey(launch, name))
        self._faulty = faulty_instructions(launch)
        self._checked, self._values = "", (np.empty(0), np.empty(0))
        self._wrong = spans.runs(np.empty(0, bool))
        if (got is None) != (expected is None):
            raise ArgumentError(tr("To mark wrong results, pass both `got` and `expected`."))
        if got is not None and self._buffers:
            got = got.numpy() if hasattr(got, "numpy") else got
            self._compare(np.ravel(got), np.ravel(np.asarray(expected)), tolerance, state.get("buffer"))
        super().__init__(**state)

    def _compare(self, got: Array, expected: Array, tolerance: float | None, chosen: str | None) -> None:
        if got.size != expected.size:
            raise ArgumentError(
                tr(
                    "`got` has {elements:,element}, and `expected` has {size:,}.",
                    elements=got.size,
                    size=expected.size,
                )
            )
        if not all(dtypes.from_numpy(values.dtype).cpp for values in (got, expected)):
            raise ArgumentError(tr("`got` and `expected` must hold real numbers."))
        sized = {
            name: buffer
            for name, buffer in self._buffers.items()
            if buffer.size // reading.element_size(buffer) == got.size
        }
        fitting = [name for name, buffer in sized.items() if buffer.written]
        if len(fitting) > 1 and chosen not in fitting:
            raise ArgumentError(
                tr("`got` could be {listed}. Say which with `buffer=`.", listed=listed(fitting, "or"))
            )
        if not fitting and self._launch.finished and any(b.written for b in self._buffers.values()):
            raise ArgumentError(
                tr(
                    "`got` has {elements:,element}, and the kernel wrote to no buffer of that length."
                    " Pass the whole array that the kernel was given.",
                    elements=got.size,
                )
            )
        if fitting:
            self._checked, self._values = chosen if chosen in fitting else fitting[0], (got, expected)
            self._wrong = spans.runs(mismatches(got, expected, tolerance_for(got, tolerance)))

    @property
    def _shown(self) -> _Survey:
        return self._survey_of(self._state["buffer"])

    def _marks(self) -> dict[str, Spans]:
        is_wrong = self._state["buffer"] == self._checked and len(self._wrong[0])
        return self._shown.marks | ({_WRONG: self._wrong} if is_wrong else {})

    def _declare(self) -> Iterator[Setting]:
        if not self._buffers:
            return
        names = list(self._buffers)
        blamed = [one.facts.get("buffer") for one in self._launch.findings if one.severity == "error"]
        outputs = [name for name in names if self._buffers[name].written]
        is_wrong = [self._checked] * bool(len(self._wrong[0]))
        output = next(name for name in (*is_wrong, *blamed, self._checked, *outputs, *names) if name in names)
        yield Setting("buffer", names, output, tr("Buffer"), "menu")
        shown = self._shown
        yield from window.settings(self._state, self._deepest)
        faults = [int(found[0][0]) for meaning, found in self._marks().items() if meaning != _UNREAD]
        flagged = shown.touched.starts[self._flagged()].tolist()
        yield Setting("element", range(shown.low, shown.high), min(faults or flagged, default=None))

    @property
    def _deepest(self) -> float:
        return (self._shown.high - self._shown.low) / 8

    def _flagged(self) -> Array:
        """Whether each access is one that a finding is about."""
        return np.isin(self._shown.touched.events, list(self._faulty))

    def _update(self, before: Changes, asked: Changes) -> None:
        if self._buffers:
            element, shown = self._state["element"], self._shown
            focus = None if element is None else (element + 0.5 - shown.low) / (shown.high - shown.low)
            window.follow(self._state, before, asked, focus)

    def _key(self, key: str) -> Changes:
        if self._buffers and key in ("ArrowUp", "ArrowDown"):
            starts = np.unique(np.concatenate([[self._shown.low], *(f[0] for f in self._marks().values())]))
            here = self._shown.low - 1 if self._state["element"] is None else self._state["element"]
            beyond = starts[starts > here] if key == "ArrowDown" else starts[starts < here][::-1]
            return {"element": int(beyond[0])} if len(beyond) else {}
        if key in window.ZOOM_KEYS:
            return self._moved("zoom", window.ZOOM_KEYS[key])
        return self._moved("element", window.STEP_KEYS.get(key, 0))

    def _title(self) -> str:
        name = self._state["buffer"]
        size = reading.size_text(self._shown.length, self._buffers[name].type)
        return tr("{kernel}: who touched {name} ({size})", kernel=self._launch.kernel, name=name, size=size)

    def _verdicts(self) -> Iterator[str]:
        for meaning, found in self._marks().items():
            yield tr(
                "{count:,} {marked}: {slices}.",
                count=spans.total(*found),
                marked=tr(meaning),
                slices=spans.as_slices(*found),
            )
        if (
            _UNWRITTEN not in self._marks()
            and self._shown.touched.writes.any()
            and not self._launch.trace.partial
        ):
            alone = not {_SHARED, _ATOMIC} & set(self._marks())
            by_one = alone and self._shown.touched.exact
            yield tr("Every element is written, by one core.") if by_one else tr("Every element is written.")
        if self._state["buffer"] == self._checked and _WRONG not in self._marks():
            yield tr("Every result is as expected.")

    def _facts(self) -> Iterator[str]:
        if not self._buffers:
            yield tr("{kernel} touched no global memory.", kernel=self._launch.kernel)
            return
        yield self._title()
        for label, read, written in self._shown.lanes[:8]:
            deeds = [
                tr(deed, slices=spans.as_slices(*s))
                for deed, s in (
                    (translatable("read {slices}"), read),
                    (translatable("wrote {slices}"), written),
                )
                if len(s[0])
            ]
            yield f"  {label}: {'; '.join(deeds) or tr('nothing')}"
        if len(self._shown.lanes) > 8:
            yield "  " + tr("and {count:,more lane}", count=len(self._shown.lanes) - 8)
        yield from self._verdicts()

    def _caveats(self) -> Iterator[str]:
        yield from reading.caveats(self._launch)
        if self._buffers and not len(self._shown.touched.starts):
            yield tr("The trace has no access to this buffer. It does not see a function such as `memcpy`.")
        if self._buffers and not self._shown.touched.exact:
            yield tr(
                "There are too many bursts to draw, so each strided copy is shown from its first byte"
                " to its last."
            )

    def _draw(self, sketch: Sketch) -> None:
        if not self._buffers:
            return sketch.heading(next(self._facts()))
        theme, shown = sketch.theme, self._shown
        sketch.heading(self._title(), sentences(*self._verdicts()))
        scale = Scale(*window.bounds(self._state, shown.low, shown.high), _LEFT, sketch.width - 2 * MARGIN)
        top = sketch.height
        self._draw_lanes(sketch, scale)
        y = sketch.height + 8
        self._draw_marks(sketch, scale, y)
        if (element := self._state["element"]) is not None and scale.low < element + 0.5 < scale.high:
            x = scale(element + 0.5)
            sketch.lines([x, top - 3, x, y + 24], theme.ink, dashed=True)

        def choose(x: float, _: float) -> Changes:
            return {"element": min(int(np.floor(scale.value_at(x))), shown.high - 1)}

        sketch.region(scale.left, top, scale.right - scale.left, sketch.height - top, choose)
        sketch.axis(
            scale,
            tr("element") if self._buffers[self._state["buffer"]].type else tr("byte"),
            grid=[(top, sketch.height)],
        )
        window.draw(sketch, self._state, scale, top, self._deepest)
        self._draw_legend(sketch)

    def _draw_marks(self, sketch: Sketch, scale: Scale, y: float) -> None:
        theme, shown, marks = sketch.theme, self._shown, self._marks()
        sketch.text(MARGIN, y + 12, tr("all cores"), bold=True)
        inside = spans.clipped(np.array([0]), np.array([shown.length]), scale.low, scale.high)
        sketch.bars(scale(inside[0]), scale(inside[1]), y, 24, theme.panel, theme.muted)
        if not marks and shown.touched.exact and not self._launch.trace.partial:
            sketch.text(_LEFT + 8, y + 12, tr("no gaps and no overlaps"), theme.muted)
        for meaning, found in marks.items():
            starts, ends = map(
                scale, spans.merged(*spans.clipped(*found, scale.low, scale.high), scale.pixel)
            )
            if meaning == _WRONG:
                columns = np.arange(scale.left, scale.right, 11)
                hit = np.searchsorted(starts, columns + 11) > np.searchsorted(ends, columns, "right")
                sketch.bars(starts, np.maximum(ends, starts + 2), y + 27, 3, theme.bad)
                sketch.crosses(columns[hit] + 5.5, y + 38, theme.bad, 3.5)
                sketch.text(MARGIN, y + 37, tr("wrong results"), theme.bad, bold=True)
            else:
                sketch.bars(starts, np.maximum(ends, starts + 3), y, 24, **_look(meaning, theme))
        sketch.height = y + (48 if _WRONG in marks else 30)

    def _draw_legend(self, sketch: Sketch) -> None:
        theme, shown, marks = sketch.theme, self._shown, self._marks()
        legend: list[tuple[str, dict[str, Any]]] = []
        if not shown.touched.writes.all():
            legend.append((tr("read"), {"fill": theme.tint(_READ, 0.3), "edge": _READ}))
        if shown.touched.writes.any():
            legend.append((tr("written"), {"fill": _WRITTEN}))
        if self._flagged().any():
            legend.append((tr("a call with a finding"), {"edge": theme.ink, "weight": 2}))
        sketch.legend(
            legend + [(tr(m), {"cross": theme.bad} if m == _WRONG else _look(m, theme)) for m in marks]
        )

    def _draw_lanes(self, sketch: Sketch, scale: Scale) -> None:
        theme, lanes = sketch.theme, self._shown.lanes
        pitch = min(24, max(4, _LANES_HEIGHT // len(lanes)))
        tall = pitch - (4 if pitch > 12 else 1)
        both = 0 < self._shown.touched.writes.sum() < len(self._shown.touched.writes)
        touched, flagged = self._shown.touched, self._flagged()
        flagged &= (touched.ends > scale.low) & (touched.starts < scale.high)
        flagged_lanes = touched.cores[flagged] // -(-len(reading.core_numbers(self._launch)) // _MOST_LANES)
        bars: dict[bool, list[Array]] = {False: [], True: []}
        for number, (label, *deeds) in enumerate(lanes):
            y = sketch.height + number * pitch
            if number % -(-15 // pitch) == 0:
                sketch.text(MARGIN, y + tall / 2, label, room=_LEFT - MARGIN - 4)
            for writes, found in zip((False, True), deeds, strict=True):
                starts, ends = map(
                    scale, spans.merged(*spans.clipped(*found, scale.low, scale.high), scale.pixel)
                )
                bars[writes].append(
                    np.stack([starts, ends, np.full(len(starts), y + both * writes * tall / 2)])
                )
                if (
                    len(found[0]) == len(starts) == 1
                    and tall >= 14
                    and not both
                    and number not in flagged_lanes
                ):
                    text = spans.as_slices(*found)
                    if text_width(text, 11) + 4 < ends[0] - starts[0]:
                        colour, middle = ON_COLOUR if writes else theme.ink, (starts[0] + ends[0]) / 2
                        sketch.text(middle, y + tall / 2, text, colour, size=11, align="center")
        for writes, look in ((False, (theme.tint(_READ, 0.3), _READ)), (True, (_WRITTEN, None))):
            left, right, top = np.concatenate(bars[writes], axis=1)
            sketch.bars(left, right, top, tall / (1 + both), *look)
        left, right = scale(touched.starts[flagged]), scale(touched.ends[flagged])
        sketch.bars(left, right, sketch.height + flagged_lanes * pitch, tall, None, theme.ink, weight=2)
        sketch.height += pitch * len(lanes)

    def _detail(self) -> str:
        if not self._buffers or (element := self._state["element"]) is None:
            return ""
        launch, name, touched = self._launch, self._state["buffer"], self._shown.touched
        meanings = [
            m for m, (starts, ends) in self._marks().items() if ((starts <= element) & (element < ends)).any()
        ]
        chosen = f"`{name}[{element}]`"
        marked = tr(" and ").join(map(tr, meanings))
        told = [tr("{element} is {marked}.", element=chosen, marked=marked) if meanings else chosen]
        if name == self._checked and 0 <= element < self._shown.length:
            got, expected = (_number(values[element]) for values in self._values)
            if meanings:
                told[0] = sentences(
                    told[0], tr("It holds {got}, and {expected} is expected.", got=got, expected=expected)
                )
            else:
                told[0] = tr("{element} holds {got}.", element=chosen, got=got)
        hits = touched.events[(touched.starts <= element) & (element < touched.ends)]
        if not len(hits) and len(touched.starts):
            gaps = np.maximum(touched.starts - element + 0.5, element + 1 - touched.ends)
            hits = touched.events[[np.lexsort((gaps, ~touched.writes))[0]]]
            told.append(tr("No call touches it. This one comes nearest:"))
        hits = np.array(sorted(hits, key=lambda hit: hit not in self._faulty), int)
        events = launch.trace.events[hits[:3]]
        found: dict[Finding, None] = {one: None for hit in hits[:3] for one in self._faulty.get(hit, ())}
        told += [
            tr(
                "On {where}, {work}",
                where=launch.cores.name(int(e["core"])),
                work=reading.work_sentence(launch, e),
            )
            for e in events
        ]
        if len(hits) > 3:
            told.append(tr("It is touched {count:,} times in all.", count=len(hits)))
        source = reading.source_of(launch, events[0]) if len(events) else ""
        return markup.paragraphs([*told, *map(headline, found)]) + source


@needs_trace
def access_map(
    launch: Launch,
    *,
    got: ArrayLike | None = None,
    expected: ArrayLike | None = None,
    tolerance: float | None = None,
    buffer: str | None = None,
    zoom: int | None = None,
    pan: int | None = None,
    element: int | None = None,
) -> View:
    """Which core read and wrote which elements of a buffer; by default of the one with a fault, or an output.

    With `got`, the output array, and `expected`, wrong results are marked too. `tolerance` is both relative
    and absolute, and by default suits the type of `got`.
    """
    reading.require_launch(launch, "access_map")
    return AccessMap(launch, got, expected, tolerance, buffer=buffer, zoom=zoom, pan=pan, element=element)
