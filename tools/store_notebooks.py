"""Bring lessons' exercises up to date, run both editions and store them with their outputs, as they are committed."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from ascendlab.course.cells import with_exercises
from ascendlab.files import cache_dir, write_atomically
from ascendlab.viz.view import VIEW_TYPE
from tools.chinese_edition import ROOT, chinese_lesson

# Outside JupyterLab, a stored widget shows "model not found" in place of its picture.
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def tidied(outputs: list[Any]) -> list[Any]:
    """The same however the kernel happened to flush its text, and whether or not it had to build first."""
    kept: list[Any] = []
    for output in outputs:
        for live in (WIDGET_VIEW, VIEW_TYPE):
            output.get("data", {}).pop(live, None)
        if output.output_type == "stream" and kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        elif output.get("data") != {}:
            kept.append(output)
    return kept


def store(notebook: nbformat.NotebookNode, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as workbook:  # A new one, in which nobody has edited a project.
        folder = workbook / path.parent.relative_to(ROOT)
        folder.mkdir(parents=True)
        NotebookClient(
            notebook,
            timeout=600,
            kernel_name="python3",
            record_timing=False,
            store_widget_state=False,
            resources={"metadata": {"path": folder}},
        ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    for index, cell in enumerate(notebook.cells):
        cell.setdefault("id", hashlib.sha256(f"{index}{cell.source}".encode()).hexdigest()[:8])
        if cell.cell_type == "code":
            cell.outputs = tidied(cell.outputs)
    write_atomically(path, nbformat.writes(notebook) + "\n")


def main(wanted: list[str]) -> None:
    """Each of `wanted` is a lesson's number or its file. With none, every lesson is stored."""
    lessons = {path.name[:2]: path for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}
    for number in [Path(name).name[:2] for name in wanted] or lessons:
        if number not in lessons:
            raise SystemExit(f"There is no lesson {number} in notebooks/.")
        english = lessons[number]
        print(english.name, flush=True)
        notebook = nbformat.read(english, as_version=4)
        notebook.cells = with_exercises(notebook.cells, number)
        store(notebook, english)
        store(chinese_lesson(english.stem), english.parent / "zh" / english.name)


if __name__ == "__main__":
    # A new home, so that nobody's progress or packages are stored. A Chinese lesson chooses Chinese itself.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            ASCENDLAB_CACHE=str(cache_dir()),
            ASCENDLAB_HOME=home,
            ASCENDLAB_LANG="en",
            ASCENDLAB_BACKEND="cpu",
        )
        main(sys.argv[1:])
