"""Draws a finding as text in the manner of a compiler, or as HTML."""

import html
import re
import sys
from collections.abc import Iterator

from ascendlab.findings.finding import Finding, Place
from ascendlab.findings.kinds import all_kinds
from ascendlab.jupyter import NO_MATH, display, in_notebook, sentence_html
from ascendlab.language import tr, width

_COLOURS = {"error": "#d1453b", "warning": "#c27c0e", "note": "#3b82c4"}
_LONGEST_QUOTE = 200


def _underline(place: Place, text: str, mark: str) -> str:
    word = re.search(rf"(?<!\w){re.escape(place.token)}(?!\w)", text) if place.token else None
    start, end = word.span() if word else (len(text) - len(text.lstrip()), len(text))
    return f"{' ' * width(text[:start])}{mark * max(1, width(text[start:end]))} {place.label}".rstrip()


def _excerpt(finding: Finding, main: Place, gutter: str) -> Iterator[str]:
    places = sorted((main, *finding.related), key=lambda p: (p.file != main.file, p.file, p.line))
    file, line = main.file, None
    for place in places:
        if place.file != file:
            yield f"{gutter}::: {place.file}:{place.line}"
            file, line = place.file, None
        text = place.text.expandtabs(4).rstrip()[:_LONGEST_QUOTE]
        if line is not None and place.line > line + 1:
            yield "..."
        if place.line != line:
            yield f"{place.line:>{len(gutter)}} | {text}".rstrip()
        yield f"{gutter} | {_underline(place, text, '^' if place is main else '-')}"
        line = place.line


def _body(finding: Finding) -> Iterator[str]:
    main = finding.place
    gutter = " " * max(len(str(place.line)) for place in (main or Place("", 0), *finding.related))
    if main:
        context = f"   ({finding.context})" if finding.context else ""
        yield f"{gutter}--> {main.file}:{main.line}{context}"
        yield f"{gutter} |"
        yield from _excerpt(finding, main, gutter)
        yield f"{gutter} |"
    else:
        if finding.context:
            yield f"{gutter} = {tr('where: {context}', context=finding.context)}"
        for place in finding.related:
            yield f"{gutter} = {place.file}:{place.line}: {place.label}"
    for note in finding.notes:
        yield f"{gutter} = {tr('note: {note}', note=note)}"
    kind = all_kinds().get(finding.kind)
    if on_npu := finding.on_npu or (kind and tr(kind.on_npu)):
        yield f"{gutter} = {tr('on an NPU: {symptom}', symptom=on_npu)}"
    if finding.help:
        yield f"{gutter} = {tr('help: {help}', help=finding.help)}"
    if kind:
        more = tr(
            "more: `ascendlab explain {kind}`, and lesson {lesson}", kind=kind.name, lesson=tr(kind.lesson)
        )
        yield f"{gutter} = {more}"


def headline(finding: Finding) -> str:
    return f"{finding.severity}[{finding.kind}]: {finding.message}"


def to_text(finding: Finding) -> str:
    return "\n".join([headline(finding), *_body(finding)])


def to_html(finding: Finding) -> str:
    colour = _COLOURS[finding.severity]
    lines = list(_body(finding))
    first_remark = next((i for i, line in enumerate(lines) if line.lstrip().startswith("= ")), len(lines))
    excerpt = html.escape("\n".join(lines[:first_remark]))
    remarks = "".join(f"<div>{sentence_html(line.lstrip(' ='))}</div>" for line in lines[first_remark:])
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
        display({"text/plain": to_text(finding), "text/html": to_html(finding)})
    else:
        print(to_text(finding), end="\n\n", file=sys.stderr, flush=True)
