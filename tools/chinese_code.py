"""Puts Chinese comments and sentences into a lesson's code. translations/zh/code.po has each, whole."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ascendlab.compiler.text import NOT_CODE
from ascendlab.jupyter import split_magic
from ascendlab.language import read_catalogue

CATALOGUE = Path(__file__).parents[1] / "translations/zh/code.po"
_IN_PYTHON = re.compile(
    r"""\#.*|(?:\b[rf]{1,2})?(?:\"{3}(?s:.*?)\"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
)
_PROSE = re.compile(r"(?<![\w/.-])[A-Za-z][a-z]+[,:]? +[a-z]{2}|\} +[a-z]{3}|^f?\"[a-z]+:(?!:)")
_FOR_READERS = ("title", "label", "xlabel", "ylabel")


@cache
def translations() -> dict[str, str]:
    return read_catalogue(CATALOGUE)


def _is_cpp(source: str) -> bool:
    magic = split_magic(source)
    return bool(magic and (magic.name == "ascendc" or re.search(r"(?m);$|^\s*// ", magic.source)))


def pieces(source: str) -> Iterator[re.Match[str]]:
    """Its comments and strings."""
    return (NOT_CODE if _is_cpp(source) else _IN_PYTHON).finditer(source)


def translated(source: str) -> str:
    for piece in reversed(list(pieces(source))):
        # A single word may be data elsewhere, so its entry can name a keyword too: xlabel="cores".
        keyword = re.findall(r"\w+=$|$", source[: piece.start()].rpartition("\n")[2])[0]
        if english := next((one for one in (keyword + piece[0], piece[0]) if one in translations()), ""):
            source = source[: piece.end() - len(english)] + translations()[english] + source[piece.end() :]
    return source


def _shown_text(source: str) -> str:
    """The parts of a cell of Python that are printed, drawn or read as a docstring."""
    code = re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", source)
    shown: list[ast.AST] = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print":
            shown += node.args
        elif isinstance(node, ast.keyword) and node.arg in _FOR_READERS:
            shown.append(node.value)
        elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            shown.append(node.body[0])
    return "\n".join(ast.get_source_segment(code, node) or "" for node in shown)


def untranslated(source: str) -> Iterator[str]:
    """What a reader would meet in English. Other strings, such as a table's row names, cannot be told from data."""
    shown = source if _is_cpp(source) else _shown_text(source)
    for text in (piece[0] for piece in pieces(source)):
        is_comment = text.startswith(("#", "//", "/*"))
        if (
            text not in translations()
            and _PROSE.search(re.sub(r"\{[^{}]*\}", "{}", text))
            and (is_comment or text in shown)
        ):
            yield text
