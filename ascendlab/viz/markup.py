"""The HTML of the detail panel. Source text goes here and not into a figure, so that it can be copied."""

import html
import textwrap
from collections.abc import Iterable

from ascendlab.findings import Finding, to_html
from ascendlab.jupyter import sentence_html
from ascendlab.language import tr

_LONGEST_LINE = 200


def paragraphs(texts: Iterable[str]) -> str:
    """A paragraph for each. Words in backquotes are set as code."""
    return "".join(f"<p>{sentence_html(text)}</p>" for text in texts if text)


def findings(found: Iterable[Finding]) -> str:
    return "".join(map(to_html, found))


def verbatim(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def listing(file: str, source: str, line: int, around: int = 1, *, first_line: int = 1) -> str:
    """The lines near `line`, with that one marked. `source` begins at `first_line`."""
    rows = source.split("\n")
    if not source or not 0 <= line - first_line < len(rows):
        return paragraphs(
            [tr("The text of {file}:{line} is not available.", file=file, line=line)] if file else []
        )
    start = max(0, min(line - first_line - around, len(rows) - 2 * around - 1))
    nearby = "\n".join(row[:_LONGEST_LINE].expandtabs(4) for row in rows[start : start + 2 * around + 1])
    parts = [f'<div class="file">{html.escape(file)}</div>']
    for number, row in enumerate(textwrap.dedent(nearby).split("\n"), start + first_line):
        opening = '<div class="here"><span>▶ ' if number == line else "<div><span>"
        parts.append(f"{opening}{number}</span>{html.escape(row)}</div>")
    return f'<div class="listing">{"".join(parts)}</div>'
