"""Draws a finding as text in the manner of a compiler, or as HTML."""

import html
import re
import sys
from collections.abc import Iterator

from ascendlab.findings.finding import Finding, Place
from ascendlab.findings.kinds import all_kinds
from ascendlab.jupyter import NO_MATH, display, in_notebook, sentence_html
from ascendlab.language import tr, width
from ascendlab.workbook.projects import name_in_workbook

_COLOURS = {"error": "#d1453b", "warning": "#c27c0e", "note": "#3b82c4"}
_LONGEST_QUOTE = 200


def _underline(place: Place, text: str, mark: str) -> str:
    word = re.search(rf"(?<!\w){re.escape(place.token)}(?!\w)", text) if place.token else None
    start, end = word.span() if word else (len(text) - len(text.lstrip()), len(text))
    return f"{' ' * width(text[:start])}{mark * max(1, width(text[start:end]))} {place.label}".rstrip()


def location(place: Place) -> str:
    if place.cell:
        return tr("cell [{number}], line {line}", number=place.cell.number, line=place.line)
    return f"{place.file}:{place.line}"


def _source_of(place: Place) -> tuple[str, int]:
    return place.file, place.cell.number if place.cell else 0


def _gutter(finding: Finding) -> str:
    return " " * max(len(str(place.line)) for place in (finding.place or Place("", 0), *finding.related))


def _excerpt(finding: Finding) -> Iterator[tuple[str, Place | None]]:
    """Its rows, each with the place that a click on it should go to."""
    if not (main := finding.place):
        return
    gutter, source, line = _gutter(finding), _source_of(main), None
    yield f"{gutter}--> {location(main)}" + f"   ({finding.context})" * bool(finding.context), main
    yield f"{gutter} |", None
    for place in sorted(
        (main, *finding.related), key=lambda p: (_source_of(p) != source, _source_of(p), p.line)
    ):
        if _source_of(place) != source:
            yield f"{gutter}::: {location(place)}", place
            source, line = _source_of(place), None
        text = place.text.expandtabs(4).rstrip()[:_LONGEST_QUOTE]
        if line is not None and place.line > line + 1:
            yield "...", None
        if place.line != line:
            yield f"{place.line:>{len(gutter)}} | {text}".rstrip(), place
        yield f"{gutter} | {_underline(place, text, '^' if place is main else '-')}", None
        line = place.line
    yield f"{gutter} |", None


def _remarks(finding: Finding) -> Iterator[str]:
    if not finding.place:
        if finding.context:
            yield tr("where: {context}", context=finding.context)
        for place in finding.related:
            yield f"{location(place)}: {place.label}"
    for note in finding.notes:
        yield tr("note: {note}", note=note)
    kind = all_kinds().get(finding.kind)
    if on_npu := finding.on_npu or (kind and tr(kind.on_npu)):
        yield tr("on an NPU: {symptom}", symptom=on_npu)
    if finding.help:
        yield tr("help: {help}", help=finding.help)
    if kind:
        yield tr(
            "more: `ascendlab explain {kind}`, and lesson {lesson}", kind=kind.name, lesson=tr(kind.lesson)
        )


def headline(finding: Finding) -> str:
    return f"{finding.severity}[{finding.kind}]: {finding.message}"


def to_text(finding: Finding) -> str:
    remarks = (f"{_gutter(finding)} = {remark}" for remark in _remarks(finding))
    return "\n".join([headline(finding), *(row for row, _ in _excerpt(finding)), *remarks])


def _linked(row: str, place: Place | None) -> str:
    """JupyterLab itself follows the link to the cell, and ascendlab's extension to the line."""
    if not (place and place.cell):
        return html.escape(row)
    cell = html.escape(place.cell.id)
    colour = "var(--jp-content-link-color, inherit)" if row.lstrip().startswith(("-->", ":::")) else "inherit"
    return (
        f'<a class="ascendlab-place" href="#cell-id={cell}" data-cell="{cell}" data-number="{place.cell.number}" '
        f'data-line="{place.line}" draggable="false" style="color:{colour};user-select:text">{html.escape(row)}</a>'
    )


def to_html(finding: Finding) -> str:
    colour = _COLOURS[finding.severity]
    excerpt = "\n".join(_linked(*row) for row in _excerpt(finding))
    remarks = "".join(f"<div>{sentence_html(remark)}</div>" for remark in _remarks(finding))
    return (
        f'<div {NO_MATH} style="border-left:4px solid {colour};'
        'padding:2px 10px;margin:6px 0">'
        f'<div><b style="color:{colour}">{finding.severity}[{html.escape(finding.kind)}]</b> '
        f"<b>{sentence_html(finding.message)}</b></div>"
        f'<pre style="margin:4px 0;white-space:pre;overflow-x:auto">{excerpt}</pre>{remarks}</div>'
    )


def show(finding: Finding) -> None:
    """Put a finding in front of the user: in the running cell, or else on standard error."""
    if in_notebook():
        finding = finding.relocated(name_in_workbook)
        display({"text/plain": to_text(finding), "text/html": to_html(finding)})
    else:
        print(to_text(finding), end="\n\n", file=sys.stderr, flush=True)
