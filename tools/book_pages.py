"""A Sphinx extension that fits the lessons and the manual to a static site which needs no network."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

_CPP_CELL = re.compile(r"%%ascendc|%%check(?s:.*);$", re.MULTILINE)
_PRINTED_CPP = re.compile(r"\s*(#include|extern \"C\"|constexpr |BEGIN_TILING|// )")
_INTO_JUPYTER = re.compile(r' href="(?:#cell-id=|(?:\.\./)+projects/)[^"]*"')


class _SearchBothEditions(SearchEnglish):
    def split(self, input: str) -> list[str]:
        """Chinese has no spaces, so every two neighbouring characters count as a word. search.js does the same."""
        return [*re.findall(r"[^\W一-鿿]+", input), *re.findall(r"(?=([一-鿿]{2}))", input)]


def _list_the_manual(app: Sphinx, page: str, source: list[str]) -> None:
    """The sidebar gets the pages of the manual's own table, in its order."""
    if page == "docs/README":
        pages = "\n".join(re.findall(r"(?m)^\| \[.*?\]\(([\w-]+)\.md\)", source[0]))
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{pages}\n```\n"


def _fit_cells(app: Sphinx, tree: nodes.document) -> None:
    for block in tree.findall(nodes.literal_block):
        is_cpp = (_PRINTED_CPP if "stream" in block["classes"] else _CPP_CELL).match(block.astext())
        if is_cpp:
            block["language"], block["force"] = "cpp", True
        elif "cell_input" in block.parent["classes"]:
            block["language"] = "ipython3"  # Python, with magics and shell commands.
    for html in list(tree.findall(nodes.raw)):  # A cell's line or a learner's file exists only in JupyterLab.
        html[:] = [nodes.Text(_INTO_JUPYTER.sub("", html.astext()))]


def _mark_language(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: object) -> None:
    if "zh" in Path(page).parts or page.endswith("zh-CN"):
        context["language"] = "zh-CN"


def _write_formula(writer: Any, formula: nodes.Element) -> None:
    """As MathML, which a browser draws by itself."""
    if isinstance(formula, nodes.math):
        writer.body.append(convert(formula.astext()))
    else:
        writer.body.append(f'<div class="formula">{convert(formula.astext(), display="block")}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_search_language(_SearchBothEditions)
    app.connect("source-read", _list_the_manual)
    app.connect("doctree-read", _fit_cells)
    app.connect("html-page-context", _mark_language)
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))
    return {"parallel_read_safe": True, "parallel_write_safe": True}
