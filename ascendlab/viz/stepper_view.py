"""One core's program, a call at a time: where the data is, and the line that moved it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ascendlab.findings.render import headline
from ascendlab.language import tr, translatable
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import MEMORIES, PIPES, Flags, Kind
from ascendlab.trace.launch import Launch
from ascendlab.trace.layout import Buffer
from ascendlab.viz import local_buffers, markup, reading, spans, window
from ascendlab.viz.fault_steps import Fault, cores_with_faults, faults_among
from ascendlab.viz.local_buffers import STATES, LocalBuffer, latest
from ascendlab.viz.nothing_to_draw import needs_trace
from ascendlab.viz.reading import GM
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch
from ascendlab.viz.spans import Array
from ascendlab.viz.step_values import values_sentence
from ascendlab.viz.theme import PIPE_COLOURS
from ascendlab.viz.view import View

_MOST_CARDS, _CARDS_IN_A_ROW, _MOST_SLOTS, _MOST_STRIPS = 12, 3, 4, 4
_CARD_HEIGHT, _ROW_GAP = 70, 26
_FLOW = ("L1", "L0A", "L0B", "BIAS", "L0C", "FIXBUF", "UB")
_MEANINGS = {
    OPCODES["AllocTensor"]: translatable("`AllocTensor` hands out {buffer}, which is free{waits}."),
    OPCODES["EnQue"]: translatable(
        "`EnQue` puts {buffer} in the queue, for the next pipe to take once it is filled{waits}."
    ),
    OPCODES["DeQue"]: translatable("`DeQue` takes {buffer} out of the queue{waits}."),
    OPCODES["FreeTensor"]: translatable(
        "`{call}` gives {buffer} back, to be used again once {pipe} has finished with it{waits}."
    ),
}
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Program:
    events: Array
    numbers: Array
    """Where each event is in the whole trace."""
    steps: Array
    """For each step, the last of its events."""
    buffers: list[LocalBuffer]
    faults: list[Fault]


def _program(launch: Launch, core: int) -> _Program:
    numbers = np.flatnonzero(launch.trace.events["core"] == core)
    events = launch.trace.events[numbers]
    written = np.array([bool(site.name) and "TPipe" not in site.name for site in launch.trace.sites])
    starts_threads = (events["opcode"] == reading.THREADS) & (events["kind"] == Kind.MARK)
    steps = np.flatnonzero(
        written[events["site"]] & (events["flags"] & Flags.AUTOMATIC == 0) & ~starts_threads
    )
    # A call such as InitBuffer or PipeBarrier leaves several events, and is one step.
    site, kind, queue = (events[field][steps] for field in ("site", "kind", "size"))
    continued = (site[:-1] == site[1:]) & (kind[:-1] != Kind.WORK) & (queue[:-1] == queue[1:])
    continued &= ~np.isin(events["opcode"][steps[1:]], list(STATES))
    steps = steps[np.r_[~continued, True][: len(steps)]]
    return _Program(
        events, numbers, steps, local_buffers.find(launch, events), faults_among(launch, core, steps)
    )


class Stepper(View):
    _width = 540
    _keys_help = translatable("Click the picture, then: ← → step, ↑ ↓ instruction, f finding, Home, End.")
    _detail_beside = True

    def __init__(self, launch: Launch, **state: Any) -> None:
        self._launch = launch
        self._program_of = lru_cache(4)(lambda core: _program(launch, core))
        self._accesses = {buffer: reading.accesses(launch, buffer, bursts=False) for buffer in launch.buffers}
        super().__init__(**state)

    @property
    def _program(self) -> _Program:
        return self._program_of(self._state["core"])

    @property
    def _at(self) -> int:
        return int(self._program.steps[self._state["step"] - 1])

    def _instruction_steps(self) -> Array:
        return 1 + np.flatnonzero(self._program.events["kind"][self._program.steps] == Kind.WORK)

    def _declare(self) -> Iterator[Setting]:
        launch, events = self._launch, self._launch.trace.events
        busy = np.unique(events["core"]).tolist() or [0]
        working = events["core"][events["kind"] == Kind.WORK]
        first = int(working.min()) if len(working) else busy[0]
        first = next(iter(cores_with_faults(launch, "error", "warning")), first)
        yield Setting("core", reading.core_numbers(launch), first, tr("Core"), "menu", launch.cores.name)
        program = self._program
        on_a_pipe = [
            s for s in self._instruction_steps()[:64].tolist() if program.events["pipe"][program.steps[s - 1]]
        ]
        faulty = [fault.position + 1 for fault in program.faults if fault.finding.severity != "note"]
        opening = [*faulty, *on_a_pipe, 1][0] if len(program.steps) else None
        yield Setting("step", range(1, len(program.steps) + 1), opening, tr("Step"))

    def _faulty_steps(self) -> list[int]:
        return sorted({fault.position + 1 for fault in self._program.faults})

    def _faults(self) -> list[Fault]:
        """Those of the current step."""
        return list(
            {
                one.finding: one for one in self._program.faults if one.position + 1 == self._state["step"]
            }.values()
        )

    def _about_faults(self) -> Iterator[str]:
        for finding, _, is_next_call in self._faults():
            told = headline(finding)
            yield (
                tr("Next, at line {line}: {finding}", line=finding.line, finding=told)
                if is_next_call
                else told
            )

    def _key(self, key: str) -> Changes:
        if key == "f" and (faulty := self._faulty_steps()):
            return {"step": next((step for step in faulty if step > self._state["step"]), faulty[0])}
        if key in ("ArrowUp", "ArrowDown") and self._state["step"]:
            steps, here = self._instruction_steps(), self._state["step"]
            beyond = steps[steps > here] if key == "ArrowDown" else steps[steps < here][::-1]
            return {"step": int(beyond[0])} if len(beyond) else {}
        return self._moved("step", window.STEP_KEYS.get(key, 0))

    def _live(self) -> list[LocalBuffer]:
        return local_buffers.live(self._program.buffers, self._at)

    def _operands(self, live: list[LocalBuffer]) -> dict[int, LocalBuffer]:
        """The local buffers of the current event, by slot."""
        event = self._program.events[self._at]
        return {
            slot: buffer
            for slot in reading.used_slots(event)
            for buffer in live
            if buffer.memory == event["memories"][slot]
            and 0 <= int(event["ranges"][slot]["address"]) - buffer.address < buffer.size
        }

    def _condition(self, buffer: LocalBuffer) -> tuple[str, str, Any]:
        """Its state in its queue, what it holds, and the event that wrote that."""
        launch, events = self._launch, self._program.events
        call, write = latest(buffer.calls, self._at), latest(buffer.writes, self._at)
        state = STATES.get(int(events["opcode"][call]), "free") if call >= 0 else "free"
        in_a_queue = any(len(other.calls) for other in self._program.buffers if other.group == buffer.group)
        state = state if in_a_queue else ""
        stale = state == "free" or (state == "allocated" and write < call)
        if write <= latest(buffer.made, self._at) or stale:
            return state, "", None
        event = events[write]
        if event["memories"][1] == GM:
            return state, reading.operand_text(launch, event, 1, brief=True), event
        return state, f"{reading.site_of(launch, event).name}(…)", event

    def _title(self) -> str:
        core = self._launch.cores.name(self._state["core"])
        if not self._state["step"]:
            return tr(
                "{kernel}: {core} made no call that the trace records", kernel=self._launch.kernel, core=core
            )
        site = reading.site_of(self._launch, self._program.events[self._at])
        return tr(
            "{core}, step {step:,} of {steps:,}: {call}, line {line}",
            core=core,
            step=self._state["step"],
            steps=len(self._program.steps),
            call=site.name,
            line=site.line,
        )

    def _sentence(self) -> str:
        launch, event, live = self._launch, self._program.events[self._at], self._live()
        site, pipe, names = reading.site_of(launch, event), PIPES[event["pipe"]], {}
        operands = self._operands(live)
        for slot, buffer in operands.items():
            siblings = [other for other in live if other.group == buffer.group]
            name = translatable("buffer {number} of `{queue}`") if len(siblings) > 1 else "`{queue}`"
            names[slot] = tr(name, number=siblings.index(buffer), queue=buffer.owner)
        if event["kind"] == Kind.WORK:
            return tr("On {where}, {work}", where=pipe, work=reading.work_sentence(launch, event, names))
        if event["opcode"] == OPCODES["InitBuffer"] and operands:
            buffer = operands[0]
            return tr(
                "`InitBuffer` gives `{queue}` {count:,buffer} of {size:,} bytes in {memory}.",
                queue=buffer.owner,
                count=sum(other.group == buffer.group for other in live),
                size=buffer.size,
                memory=MEMORIES[buffer.memory],
            )
        if (meaning := _MEANINGS.get(int(event["opcode"]))) and operands:
            is_only = names[0] == f"`{operands[0].owner}`"
            which = tr("the buffer of {queue}", queue=names[0]) if is_only else names[0]
            waits = (
                tr("; {pipe} will wait until it is ready", pipe=pipe) if event["kind"] == Kind.WAIT else ""
            )
            return tr(meaning, call=site.name, buffer=which, pipe=pipe, waits=waits)
        if event["kind"] == Kind.SIGNAL:
            return tr(
                "`{site}` raises a flag once {pipe} has finished its earlier work.", site=site.name, pipe=pipe
            )
        if event["kind"] == Kind.WAIT:
            held = tr("the whole core") if pipe == "S" else pipe
            return tr("`{site}` holds up {held} until its flag is raised.", site=site.name, held=held)
        return tr("`{site}` moves no data.", site=site.name)

    def _values(self) -> list[str]:
        event, replay = self._program.events[self._at], self._launch.replay
        sentence = values_sentence(replay, event, self._at) if replay and event["kind"] == Kind.WORK else ""
        return [sentence] * bool(sentence)

    def _cards(self) -> list[list[LocalBuffer]]:
        groups: dict[tuple[int, int], list[LocalBuffer]] = {}
        for buffer in self._live():
            groups.setdefault(buffer.group, []).append(buffer)
        return list(groups.values())

    def _facts(self) -> Iterator[str]:
        yield self._title()
        if self._state["step"]:
            yield from self._about_faults()
            yield self._sentence()
            yield from self._values()
            cards = self._cards()[:_MOST_CARDS]
            for card in cards:
                alike = sum(other[0].owner == card[0].owner for other in cards) > 1
                place = tr(
                    "{memory} at {address:,}", memory=MEMORIES[card[0].memory], address=card[0].address
                )
                where = f" ({place})" if alike else ""
                conditions = (
                    ", ".join(filter(None, (tr(state), content))) or tr("empty")
                    for state, content, _ in map(self._condition, card[:_MOST_SLOTS])
                )
                yield f"  {card[0].owner}{where}: {' | '.join(conditions)}"

    def _caveats(self) -> Iterator[str]:
        yield from reading.caveats(self._launch)
        if self._state["step"]:
            cards = self._cards()
            if len(cards) > _MOST_CARDS or any(len(card) > _MOST_SLOTS for card in cards):
                yield tr(
                    "There are more buffers than fit; those of this step are always among the ones drawn."
                )

    def _detail(self) -> str:
        if not self._state["step"]:
            return ""
        launch, faults = self._launch, self._faults()
        source = reading.source_of(launch, self._program.events[self._at], 4 if faults else 7)
        found = markup.findings(fault.finding for fault in faults)
        return source + markup.paragraphs([self._sentence(), *self._values()]) + found

    def _draw_track(self, sketch: Sketch) -> None:
        """All the steps in a row, with a cross on each that has a finding."""
        theme, count, y = sketch.theme, len(self._program.steps), sketch.height - 4
        scale, faulty = (
            Scale(0.5, count + 0.5, MARGIN + 80, sketch.width - MARGIN - 4),
            np.array(self._faulty_steps()),
        )
        sketch.text(MARGIN, y + 8, tr("findings"), theme.muted)
        sketch.bars(scale.left, scale.right, y, 16, theme.panel, theme.rule)
        sketch.crosses(scale(faulty), y + 8, theme.bad)
        here = scale(self._state["step"])
        sketch.box(here - 7, y - 1, 14, 18, None, theme.ink, weight=1.6, radius=2)

        def nearest(x: float, _: float) -> Changes:
            return {"step": int(faulty[np.abs(scale(faulty) - x).argmin()])}

        sketch.region(scale.left, y, scale.right - scale.left, 16, nearest)
        sketch.height = y + 22
        for told in self._about_faults():
            sketch.paragraph(told, theme.bad, size=12.5)
        sketch.height += 6

    def _draw(self, sketch: Sketch) -> None:
        sketch.heading(self._title())
        if not self._state["step"]:
            return
        if self._program.faults:
            self._draw_track(sketch)
        event = self._program.events[self._at]
        boxes = self._draw_global(sketch, writes=False)
        boxes |= self._draw_local(sketch)
        boxes |= self._draw_global(sketch, writes=True)
        if event["kind"] == Kind.WORK and 0 in boxes:
            x, y, width, height = boxes.pop(0)
            colour = PIPE_COLOURS[PIPES[event["pipe"]]]
            for left, top, wide, tall in set(boxes.values()) - {(x, y, width, height)}:
                if top == y:
                    start, end = (
                        (left + wide * (left < x), y + tall / 2),
                        (x + width * (left > x), y + tall / 2),
                    )
                else:
                    start = (left + wide / 2, top + tall * (top < y))
                    end = (
                        x + width / 2 + np.clip(left + wide / 2 - x - width / 2, -12, 12),
                        y + height * (top > y),
                    )
                sketch.arrow(start, end, colour, weight=3)

    def _draw_global(self, sketch: Sketch, *, writes: bool) -> dict[int, Box]:
        """Strips for the part of each buffer that this core reads, or writes. Returns the current operands."""
        theme, launch, event = sketch.theme, self._launch, self._program.events[self._at]
        now = self._program.numbers[self._at]
        strips: list[tuple[Buffer, Array, Array, Array]] = []
        for buffer, touched in self._accesses.items():
            if (mine := (touched.cores == self._state["core"]) & (touched.writes == writes)).any():
                strips.append((buffer, touched.starts[mine], touched.ends[mine], touched.events[mine]))
        if not strips:
            return {}
        strips = _keeping(strips, [now in strip[3] for strip in strips], _MOST_STRIPS)
        top, boxes = sketch.height, {}
        y = top + (12 if writes else 40)
        caption = (
            tr("Global memory that this core writes") if writes else tr("Global memory that this core reads")
        )
        sketch.text(MARGIN, y + 48 if writes else top + 6, caption, theme.muted)
        pitch = (sketch.width - 2 * MARGIN + 12) / len(strips)
        colour = PIPE_COLOURS["MTE3" if writes else "MTE2"]
        for number, (buffer, starts, ends, events) in enumerate(strips):
            scale = Scale(
                starts.min(), ends.max(), MARGIN + number * pitch, MARGIN + (number + 1) * pitch - 12
            )
            label = f"{buffer.name}[{scale.low}:{scale.high}]"
            sketch.text(scale.left, y + (30 if writes else -12), label, mono=True, bold=True, room=pitch - 12)
            sketch.bars(scale.left, scale.right, y, 18, theme.panel, theme.rule)
            for chosen, fill in ((events > now, theme.panel), (events < now, theme.tint(colour, 0.45))):
                found = starts[chosen], ends[chosen]
                found = found if len(starts) <= 64 else spans.merged(*found, scale.pixel)
                sketch.bars(scale(found[0]), scale(found[1]), y, 18, fill, theme.rule)
            for start, end in zip(scale(starts[events == now]), scale(ends[events == now]), strict=True):
                sketch.bars(start, end, y, 18, colour, theme.ink, weight=2)
                slots = [
                    s for s in reading.used_slots(event) if event["memories"][s] == GM and (s == 0) == writes
                ]
                for slot in slots:
                    if reading.buffer_at(launch, int(event["ranges"][slot]["address"])) is buffer:
                        boxes[slot] = (start, y, end - start, 18.0)
        sketch.height = y + (58 if writes else 40)
        return boxes

    def _rows(self, active: list[LocalBuffer]) -> list[list[list[LocalBuffer]]]:
        """The cards in the order that data flows: by memory, and in UB first those that are filled from GM."""
        cards, events = self._cards(), self._program.events
        stages: dict[tuple[int, bool], list[list[LocalBuffer]]] = {}
        for card in _keeping(cards, [any(b in active for b in card) for card in cards], _MOST_CARDS):
            memory = MEMORIES[card[0].memory]
            fed = any((events["memories"][buffer.writes[:8], 1] == GM).any() for buffer in card[:_MOST_SLOTS])
            stage = _FLOW.index("L0A" if memory in ("L0B", "BIAS") else memory)
            stages.setdefault((stage, not fed), []).append(card)
        rows = []
        for _, row in sorted(stages.items()):
            fit = 2 if any(len(card) > 1 for card in row) else _CARDS_IN_A_ROW
            rows += [row[first : first + fit] for first in range(0, len(row), fit)]
        return rows

    def _draw_local(self, sketch: Sketch) -> dict[int, Box]:
        theme, operands = sketch.theme, self._operands(self._live())
        active = list(operands.values())
        rows, top = self._rows(active), sketch.height
        boxes: dict[int, Box] = {}
        height = max(1, len(rows)) * (_CARD_HEIGHT + _ROW_GAP) + 4
        sketch.box(MARGIN, top, sketch.width - 2 * MARGIN, height, theme.panel, theme.rule, radius=8)
        core = self._launch.cores.name(self._state["core"])
        sketch.text(
            sketch.width - MARGIN - 10,
            top + height - 12,
            tr("inside {core}", core=core),
            theme.muted,
            align="right",
        )
        for row_number, row in enumerate(rows):
            pitch = min(300, (sketch.width - 2 * MARGIN - 8) / len(row))
            y = top + 8 + row_number * (_CARD_HEIGHT + _ROW_GAP)
            for number, card in enumerate(row):
                x = sketch.width / 2 + (number - len(row) / 2) * pitch + 8
                size = (f"{len(card)} × " if len(card) > 1 else "") + f"{card[0].size:,} B"
                size = tr("{size} in {memory}", size=size, memory=MEMORIES[card[0].memory])
                taken = sketch.text(x + pitch - 16, y + 8, size, theme.muted, size=11, align="right")
                sketch.text(x, y + 8, card[0].owner, mono=True, bold=True, room=pitch - 22 - taken)
                slots = _keeping(card, [buffer in active for buffer in card], _MOST_SLOTS)
                wide = (pitch - 12) / len(slots)
                for place, buffer in enumerate(slots):
                    box = (x + place * wide, y + 20, wide - 4, _CARD_HEIGHT - 20.0)
                    self._draw_buffer(sketch, buffer, box, buffer in active)
                    labelled = (
                        box[0],
                        y,
                        box[2],
                        _CARD_HEIGHT,
                    )  # So that arrows stop short of the card's name.
                    boxes |= {slot: labelled for slot, operand in operands.items() if operand is buffer}
        sketch.height = top + height + 10
        return boxes

    def _draw_buffer(self, sketch: Sketch, buffer: LocalBuffer, box: Box, active: bool) -> None:
        theme, (x, y, width, height) = sketch.theme, box
        state, content, write = self._condition(buffer)
        colour = PIPE_COLOURS[PIPES[write["pipe"]]] if content else theme.muted
        fill = theme.tint(colour, 0.25) if content else theme.paper
        sketch.box(
            *box, fill, theme.ink if active else colour, weight=2.2 if active else 1, dashed=state == "free"
        )
        if content:
            offset = int(write["ranges"][0]["address"]) - buffer.address
            filled = Scale(0, buffer.size, x + 5, x + width - 5)
            sketch.bars(filled.left, filled.right, y + height - 9, 4, theme.paper)
            sketch.bars(
                filled(offset), filled(offset + int(write["ranges"][0]["extent"])), y + height - 9, 4, colour
            )
            sketch.text(
                x + width / 2,
                y + (29 if state else 21),
                content,
                mono=True,
                size=11,
                align="center",
                room=width - 4,
            )
        if state or not content:
            middle, ink = (
                y + (13 if content else height / 2),
                theme.muted if state in ("free", "") else theme.ink,
            )
            sketch.text(x + width / 2, middle, tr(state) or tr("empty"), ink, align="center", room=width - 4)


def _keeping(items: list[Any], needed: list[bool], most: int) -> list[Any]:
    """At most `most` of them, in order, and first of all those that are needed."""
    return [items[at] for at in sorted(sorted(range(len(items)), key=lambda at: not needed[at])[:most])]


@needs_trace
def stepper(launch: Launch, *, core: int | None = None, step: int | None = None) -> View:
    """Walk through one core's calls, and watch data move between global memory, the queues and UB.

    Steps count from 1, in the order of the program. It opens at the first finding, or else at the first
    instruction. Each instruction shows the values that it writes, if the launch has kept its inputs.
    """
    reading.require_launch(launch, "stepper")
    return Stepper(launch, core=core, step=step)
