"""Makes a Chinese lesson from the English one and its translations. As a script, lists the cells to translate.

translations/zh/NN_topic.md has the text of each Markdown cell, under a line with the cell's id and a digest of
the English that was translated. Exercises come from the message catalogues, and comments from `chinese_code`.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ascendlab import language
from ascendlab.course.cells import exercise_cells, is_exercise_cell
from tools import chinese_code
from tools.messages import lost_code

ROOT = Path(__file__).parents[1]
_MARKER = re.compile(r"^<!-- cell (\S+) (\w+) -->\n", re.MULTILINE)
_CHOOSE_CHINESE = f"# 让ascendlab在本课中用中文给出诊断和图表。\n%env {language.VARIABLE}=zh"
_FENCE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
_KEPT = {
    "links": r"\]\(([^)\s]+)\)",
    "headings": r"(?m)^#+ ",
    "table rows": r"(?m)^\|",
    "answers": r"</?details>",
}


def digest(english: str) -> str:
    """Rewrapping the English does not change it."""
    return hashlib.sha256(" ".join(english.split()).encode()).hexdigest()[:8]


def _english(name: str) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    return notebook


def _translations(name: str) -> dict[str, tuple[str, str]]:
    path = ROOT / "translations" / "zh" / f"{name}.md"
    _, *parts = _MARKER.split(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    return {parts[i]: (parts[i + 1], parts[i + 2].strip()) for i in range(0, len(parts), 3)}


def mismatch(english: str, chinese: str) -> str:
    """Why the Markdown `chinese` cannot stand for `english`; empty if it can."""
    if _FENCE.findall(english) != _FENCE.findall(chinese):
        return "its blocks of code differ"
    english, chinese = _FENCE.sub("", english), _FENCE.sub("", chinese)
    if not re.search("[一-鿿]", chinese):
        return "it is not in Chinese"
    for what, pattern in _KEPT.items():
        if sorted(re.findall(pattern, english)) != sorted(re.findall(pattern, chinese)):
            return f"its {what} differ"
    if lost := lost_code(english, chinese):
        return f"it lacks {', '.join(sorted(lost))}"
    for bold in re.finditer(r"(?=(\w?))\w?\*\*(.+?)\*\*(?=(\w?))", chinese):
        if (bold[1] and not bold[2][0].isalnum()) or (bold[3] and not bold[2][-1].isalnum()):
            return f"Markdown shows the stars of **{bold[2]}** unless a space parts them from the next letter"
    return ""


def problems(name: str) -> Iterator[str]:
    translations = _translations(name)
    for cell in _english(name).cells:
        if cell.cell_type == "code":
            yield from (f"{name}: code.po lacks {text}" for text in chinese_code.untranslated(cell.source))
        if cell.cell_type != "markdown" or is_exercise_cell(cell):
            continue
        translated, chinese = translations.pop(cell.id, ("", ""))
        if translated != digest(cell.source):
            state = "the English has changed" if translated else "it has no translation"
            yield f"{name}: {state}:\n<!-- cell {cell.id} {digest(cell.source)} -->\n{cell.source}\n"
        elif reason := mismatch(cell.source, chinese):
            yield f"{name}: cell {cell.id}: {reason}"
    yield from (f"{name}: cell {cell_id}: the lesson no longer has it" for cell_id in translations)


def chinese_lesson(name: str) -> NotebookNode:
    """With the English lesson's outputs, which running it replaces."""
    if found := list(problems(name)):
        raise SystemExit("\n".join(found))
    notebook = _english(name)
    texts = {cell_id: chinese for cell_id, (_, chinese) in _translations(name).items()}
    with language.speaking("zh"):
        texts |= {cell.id: cell.source for cell in exercise_cells(name[:2])}
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = texts[cell.id].replace("](../docs/", "](../../docs/")
        else:
            cell.source = chinese_code.translated(cell.source)
    first_code = next(index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code")
    notebook.cells.insert(first_code, new_code_cell(_CHOOSE_CHINESE, id="language"))
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(ROOT.glob("notebooks/*.ipynb")):
        for problem in problems(path.stem):
            print(problem)
