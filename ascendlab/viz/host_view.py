"""The host's calls beside the work that they put on the device's streams."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ascendlab.errors import ArgumentError
from ascendlab.findings.render import headline
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import abi
from ascendlab.viz import markup
from ascendlab.viz.host_log import HostCall, Recording, Work, record
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Sketch, text_width
from ascendlab.viz.theme import PIPE_COLOURS, Theme
from ascendlab.viz.view import View

_ROW, _MOST_ROWS, _MOST_ROUTES, _MOST_STREAMS = 25, 24, 3, 4
_QUEUES, _WAITS = PIPE_COLOURS["V"], PIPE_COLOURS["M"]
_ROLES = {
    "queues": translatable("queues work"),
    "waits": translatable("waits for it"),
    "copies": translatable("copies at once"),
    "": translatable("sets up or tidies"),
}
Row = list[HostCall]


def _colour(role: str, theme: Theme) -> str:
    return {"queues": _QUEUES, "waits": _WAITS, "copies": PIPE_COLOURS["MTE2"]}.get(role, theme.rule)


def _label(row: Row) -> str:
    return row[0].name + (f" ×{len(row)}" if len(row) > 1 else "")


def _story(recording: Recording, row: Row) -> str:
    call = row[0]
    if call.status:
        return tr("returns {status}", status=abi.describe_status(call.status))
    if work := next((work for work in recording.work if work.queued_by is call), None):
        fate = (
            tr("; it fails on the device")
            if work.status
            else ""
            if work.awaited_by
            else tr("; nothing waits for it")
        )
        return tr(
            "queues `{work}` on stream {stream} and returns at once{fate}",
            work=work.name,
            stream=work.stream,
            fate=fate,
        )
    if call.role == "waits":
        names = [f"`{work.name}`" for work in recording.work if work.awaited_by is call]
        return (
            tr("waits for {tasks}", tasks=listed(names[:4] + (["..."] if len(names) > 4 else []), ""))
            if names
            else tr("has nothing to wait for")
        )
    return (
        tr("copies at once, and waits for no stream")
        if call.role == "copies"
        else tr("puts no work on a stream")
    )


class HostView(View):
    _keys_help = translatable("Click a call. Keys: ↑ ↓ call, ← → route.")

    def __init__(self, recordings: dict[str, Recording], **state: Any) -> None:
        self._recordings = recordings
        super().__init__(**state)

    def _rows(self, route: str) -> list[Row]:
        """Repeats of a call that only prepares or copies share a row."""
        rows: list[Row] = []
        for call in self._recordings[route].calls:
            if self._state["show"] == "main" and call.bookkeeping and not call.flagged:
                continue
            last = rows[-1][0] if rows else None
            if (
                last
                and last.name == call.name
                and call.role in ("", "copies")
                and not (call.flagged or last.flagged)
            ):
                rows[-1].append(call)
            else:
                rows.append([call])
        return rows

    def _declare(self) -> Iterator[Setting]:
        routes = list(self._recordings)
        labels = {"main": tr("the main calls"), "all": tr("every call")}
        yield Setting("show", list(labels), "main", tr("Show"), "menu", labels.__getitem__)
        yield Setting("route", routes, routes[0], tr("Route") if len(routes) > 1 else "", "menu")
        rows = list(enumerate(self._rows(self._state["route"]), 1))
        notable = [n for n, row in rows if row[0].flagged] + [n for n, row in rows if row[0].role == "queues"]
        yield Setting("call", range(1, len(rows) + 1), next(iter(notable), 1) if rows else None, tr("Call"))

    def _key(self, key: str) -> Changes:
        if key in ("ArrowLeft", "ArrowRight"):
            return self._moved("route", 1 if key == "ArrowRight" else -1)
        return self._moved(
            "call", {"ArrowUp": -1, "ArrowDown": 1, "Home": -(1 << 30), "End": 1 << 30}.get(key, 0)
        )

    def _facts(self) -> Iterator[str]:
        for route, recording in self._recordings.items():
            rows = self._rows(route)
            shown, made = sum(map(len, rows)), len(recording.calls)
            calls = tr("{calls:,call}", calls=made) + tr(" ({shown} listed)", shown=shown) * (shown < made)
            yield tr(
                "{route}: {calls}, {tasks:,task}",
                route=route or tr("The host"),
                calls=calls,
                tasks=len(recording.work),
            )
            for row in rows[:_MOST_ROWS]:
                told = (
                    f": {_story(recording, row)}"
                    if row[0].role in ("queues", "waits") or row[0].status
                    else ""
                )
                yield f"  {_label(row)}{told}" + "".join(f" [{finding.kind}]" for finding in row[0].findings)
            if len(rows) > _MOST_ROWS:
                yield "  " + tr("and {count:,more row}", count=len(rows) - _MOST_ROWS)

    def _caveats(self) -> Iterator[str]:
        yield tr(
            "Rows are in the order of the calls, and not to scale. A task may run at any time along its bar."
        )
        if any(recording.cut_short for recording in self._recordings.values()):
            yield tr("There were more calls than the emulator remembers, so the first ones are missing.")
        if any(
            len({work.stream for work in each.work}) > _MOST_STREAMS for each in self._recordings.values()
        ):
            yield tr("Only the first {most_streams} streams are drawn.", most_streams=_MOST_STREAMS)

    def _detail(self) -> str:
        if not self._state["call"]:
            return ""
        row = self._rows(self._state["route"])[self._state["call"] - 1]
        told = [f"`{row[0].name}` {_story(self._recordings[self._state['route']], row)}" + tr(".")]
        told += map(headline, row[0].findings)
        place = row[0].place
        source = markup.listing(place.file, place.text, place.line, 0, first_line=place.line) if place else ""
        return markup.paragraphs(told) + source

    def _draw(self, sketch: Sketch) -> None:
        theme, routes = sketch.theme, list(self._recordings)
        first = max(0, routes.index(self._state["route"]) - _MOST_ROUTES + 1)
        routes = routes[first : first + _MOST_ROUTES]
        sketch.heading(tr("Host calls and device work"))
        top, pitch = sketch.height, (sketch.width - 2 * MARGIN + 14) / len(routes)
        bottoms = [
            self._draw_route(sketch, r, MARGIN + n * pitch, top, min(pitch - 14, 640))
            for n, r in enumerate(routes)
        ]
        sketch.height = max(bottoms) + 6
        calls = [call for route in routes for row in self._rows(route) for call in row]
        roles = {call.role for call in calls}
        legend: list[tuple[str, dict[str, Any]]] = [
            (tr(meaning), {"fill": theme.tint(_colour(role, theme)), "edge": _colour(role, theme)})
            for role, meaning in _ROLES.items()
            if role in roles
        ]
        if any(call.flagged for call in calls):
            legend.append((tr("goes wrong"), {"cross": theme.bad}))
        sketch.legend(legend)
        waits = [(w.stream, w.awaited_by, route) for route in routes for w in self._recordings[route].work]
        if len(set(waits)) < len(waits):
            sketch.paragraph(
                tr("Tasks that follow each other on a stream keep their order, and share their bars.")
            )

    def _draw_route(self, sketch: Sketch, route: str, left: float, top: float, width: float) -> float:
        theme, recording, rows = sketch.theme, self._recordings[route], self._rows(route)
        chosen = self._state["call"] if route == self._state["route"] else None
        first = max(0, min((chosen or 0) - _MOST_ROWS // 2, len(rows) - _MOST_ROWS))
        visible = rows[first : first + _MOST_ROWS]
        if route:
            sketch.text(left, top + 8, route, size=13.5, bold=True, room=width)
            top += 22
        host_width, size = (min(270, width * 0.5), 12.5) if width > 400 else (width - 86, 11)
        sketch.text(
            left,
            top + 8,
            tr("host")
            + tr(" (from row {first} of {rows})", first=first + 1, rows=len(rows)) * (visible != rows),
            theme.muted,
        )
        top += 20
        bottom = top + max(1, len(visible)) * _ROW
        if not rows:
            sketch.text(left, top + 12, tr("no calls"), theme.muted)
        for number, row in enumerate(visible, first + 1):
            y, colour = top + (number - first - 1) * _ROW, _colour(row[0].role, theme)
            edge = theme.ink if number == chosen else theme.bad if row[0].flagged else colour
            sketch.box(
                left, y, host_width, _ROW - 4, theme.tint(colour), edge, weight=2 if number == chosen else 1
            )
            room = host_width - (24 if row[0].flagged else 8)
            sketch.text(left + 5, y + _ROW / 2 - 2, _label(row), mono=True, size=size, room=room)
            if row[0].flagged:
                sketch.crosses(left + host_width - 11, y + _ROW / 2 - 2, theme.bad)
            sketch.region(left, y, width, _ROW, {"route": route, "call": number})

        middles = {call: top + (n - first + 0.5) * _ROW - 2 for n, row in enumerate(rows) for call in row}
        streams = sorted({work.stream for work in recording.work})[:_MOST_STREAMS]
        lane = min(190, (width - host_width - 18) / max(1, len(streams)))
        for number, stream in enumerate(streams):
            x = left + host_width + 18 + number * lane
            name = tr("stream {stream}", stream=stream) if lane > 60 else str(stream)
            sketch.text(x + lane / 2 - 2, top - 12, name, theme.muted, align="center")
            sketch.box(x, top, lane - 4, bottom - top - 4, theme.panel)
            queued = [work for work in recording.work if work.stream == stream]
            _draw_stream(sketch, queued, middles, (left + host_width, x, lane - 4), (top, bottom - 4))
        return bottom


def _draw_stream(
    sketch: Sketch,
    queued: list[Work],
    middles: dict[HostCall, float],
    across: tuple[float, float, float],
    down: tuple[float, float],
) -> None:
    """Each task reaches from its call to the wait for it, or to the next task, which cannot start before it ends."""
    theme, (host, x, width), (top, bottom) = sketch.theme, across, down
    starts = [middles[work.queued_by] if work.queued_by else top - _ROW for work in queued]
    for work, start, following in zip(queued, starts, [*starts[1:], bottom + _ROW], strict=True):
        awaited = middles[work.awaited_by] if work.awaited_by else bottom + _ROW
        y, end = max(start - 10, top), min(awaited + 10, following - 12, bottom)
        if end - y < 8:
            continue
        colour = theme.bad if work.status else _QUEUES
        sketch.box(x, y, width, end - y, theme.tint(colour, 0.4), colour, dashed=not work.awaited_by)
        name = work.name.removeprefix("aclrt")
        size = 12 if text_width(name, 12) < width - 6 else 10
        sketch.text(x + width / 2, y + 10, name, size=size, align="center", room=width - 3)
        if (work.status or not work.awaited_by) and end - y > 32:
            fate = tr("fails") if work.status else tr("not awaited")
            sketch.text(x + width / 2, end - 10, fate, size=10.5, align="center", bold=True, room=width - 3)
        if start > top:
            sketch.arrow((host, start), (x, start), _QUEUES)
        if awaited < min(following, bottom):
            sketch.arrow((x, awaited), (host, awaited), _WAITS, dashed=True)


def host(
    routes: Callable[[], object] | Mapping[str, Callable[[], object]],
    *,
    show: str | None = None,
    route: str | None = None,
    call: int | None = None,
) -> View:
    """Call a function, or each of several by name, and draw its AscendCL calls against the device's work."""
    named = dict(routes) if isinstance(routes, Mapping) else {"": routes}
    if not named or not all(map(callable, named.values())):
        raise ArgumentError(
            tr(
                "`host` takes a function to call, or a dict of them by name, as in viz.host(lambda: "
                "ops.add(x, y))."
            )
        )
    return HostView(
        {str(name): record(run) for name, run in named.items()}, show=show, route=route, call=call
    )
