"""The few lines that stand for a launch in a notebook."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from ascendlab.findings import Finding, Severity
from ascendlab.jupyter import NO_MATH, sentence_html
from ascendlab.language import listed, padded, tr, translatable
from ascendlab.spec import dtypes
from ascendlab.trace.pipes import PIPE_COLOURS
from ascendlab.trace.timeline import Timeline

_COUNTED: dict[Severity, str] = {
    "error": translatable("{count:error}"),
    "warning": translatable("{count:warning}"),
    "note": translatable("{count:note}"),
}
_LABEL_COLUMNS = 12


def labelled(label: str, text: str) -> str:
    """One row under a heading."""
    return f"  {padded(label, _LABEL_COLUMNS)}{text}"


def _microseconds(time: float) -> str:
    """No more digits than an estimate deserves."""
    return f"{time:,.{2 if time < 1 else 1 if time < 100 else 0}f} µs"


class Summary:
    """Findings are only counted, since each was shown when it arose. A stopped kernel is given no time."""

    def __init__(self, timeline: Timeline, findings: Sequence[Finding]) -> None:
        run, counts = timeline.run, Counter(finding.severity for finding in findings)
        found = [tr(counted, count=counts[level]) for level, counted in _COUNTED.items() if counts[level]]
        self._outcome = listed(([tr("stopped")] if not run.finished else []) + found, "") or tr("no findings")
        self._kernel, self._timeline = run.kernel, timeline
        pipes = timeline.pipes_us
        self._pipes = {pipe: pipes[pipe] for pipe in PIPE_COLOURS if pipe in pipes}

    def _heading(self, kernel: str) -> str:
        run = self._timeline.run
        return tr(
            "{kernel}, {blocks:block} on an emulated {chip}: {outcome}",
            kernel=kernel,
            blocks=run.blocks,
            chip=run.chip.name,
            outcome=self._outcome,
        )

    def _partly_written(self) -> str:
        parts, buffers = [], self._timeline.run.buffers
        if not any(buffer.written for buffer in buffers):
            return tr("nothing in global memory")
        for buffer in buffers:
            if 0 < buffer.bytes_written < buffer.size and buffer.name != "workspace":
                size = dtypes.BY_CPP[buffer.type].size if buffer.type else 1
                count = buffer.size // size
                whole = tr("{count:element}", count=count) if buffer.type else tr("{count:byte}", count=count)
                parts.append(
                    tr(
                        "{written} of {whole} in {name}",
                        written=buffer.bytes_written // size,
                        whole=whole,
                        name=buffer.name,
                    )
                )
        return listed(parts)

    def text(self) -> str:
        timeline, lines = self._timeline, [self._heading(self._kernel)]
        if timeline.run.finished and (part := self._partly_written()):
            lines.append(labelled(tr("wrote"), part))
        if timeline.run.finished:
            estimate = _microseconds(timeline.estimated_us)
            busy = listed((f"{pipe} {_microseconds(time)}" for pipe, time in self._pipes.items()), "")
            lines += [
                labelled(tr("time"), tr("about {time} ({caveat})", time=estimate, caveat=timeline.caveat)),
                labelled(tr("busy"), busy),
                labelled(tr("bottleneck"), timeline.bottleneck.advice),
            ]
        return "\n".join(lines)

    def _bar(self, pipe: str, time: float) -> str:
        share = min(100 * time / self._timeline.estimated_us, 100)
        return (
            f'<span>{pipe}</span><span style="background:#8883;height:.7em">'
            f'<span style="display:block;height:100%;min-width:1px;width:{share:.1f}%;background:{PIPE_COLOURS[pipe]}">'
            f"</span></span><span>{_microseconds(time)}</span>"
        )

    def html(self) -> str:
        """Text takes the page's own colour, so that it reads in any theme."""
        timeline = self._timeline
        parts = [f"<div>{self._heading(f'<b>{escape(self._kernel)}</b>')}</div>"]
        if timeline.run.finished and (part := self._partly_written()):
            parts.append(f"<div>{escape(tr('It wrote {part}.', part=part))}</div>")
        if timeline.run.finished:
            about = tr("About {time}", time=f"<b>{_microseconds(timeline.estimated_us)}</b>")
            caveat = tr("({caveat})", caveat=timeline.caveat)
            title = tr("Busy time of each pipe, on one core")
            parts += [
                f'<div>{about} <span style="opacity:.75;font-size:90%">{escape(caveat)}</span></div>',
                '<div style="display:grid;grid-template-columns:3.2em minmax(4em,18em) auto;gap:0 .6em;'
                f'align-items:center;font-size:90%;margin:.2em 0" title="{title}">',
                *(self._bar(pipe, time) for pipe, time in self._pipes.items()),
                f"</div><div>{sentence_html(timeline.bottleneck.advice)}</div>",
            ]
        style = "border-left:3px solid #8888;padding:.2em .8em;line-height:1.5"
        return f'<div {NO_MATH} style="{style}">{"".join(parts)}</div>'
