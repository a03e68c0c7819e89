"""The manual agrees with the code."""

import re

import pytest

from tests.manual import PAGES, ROOT
from tools import kinds_reference


def test_the_table_of_kinds_is_fresh():
    assert kinds_reference.PAGE.read_text("utf-8") == kinds_reference.page(), (
        "run python tools/kinds_reference.py"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!https?:)([^)#]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = {page.name for page in (ROOT / "docs").glob("*.md")} - {
        "README.md"
    }  # That one is made from the list.
    assert [name for name in pages if f"docs/{name}" not in readme] == []
