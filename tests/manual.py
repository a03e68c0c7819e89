"""Reads the manual's pages and their examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md"), reverse=True), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language="python", *, with_lead=False):
    """The text of each block of code; with `with_lead`, the line that introduces it too."""
    found = re.findall(rf"(?m)^(.*)\n\n```{language}\n((?s:.*?))^```", (ROOT / page).read_text("utf-8"))
    return found if with_lead else [text for _, text in found]


def run_examples(page, numbers=None, **names):
    """Runs a page's Python, or the blocks with these numbers, and returns the names that it leaves."""
    examples = blocks(page)
    assert examples
    for number in numbers or range(len(examples)):
        exec(examples[number], names)
    return names
