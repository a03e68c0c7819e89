"""The notebook around this process, if there is one, and text for it. Nothing here starts IPython."""

import html
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

CELL = "<cell>"
"""What findings call the running cell, in place of a file."""

NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'
"""For an element that holds a learner's text, or else Jupyter would typeset what lies between two $."""


_MAGIC = re.compile(
    r"(?:\s|(?:#(?!\s*(?:include|define|pragma)\b)|//).*\n|/\*(?:[^*]|\*(?!/))*\*/)*%%(ascendc|check)\b(.*)"
)


class Cell(NamedTuple):
    """One run of a cell."""

    number: int
    """As in its prompt."""
    id: str = ""
    """Empty where the front end gives none."""
    run: str = ""


class Magic(NamedTuple):
    name: str
    options: str
    source: str
    """The cell, in which the magic and what is above it have become empty lines."""


def split_magic(text: str) -> Magic | None:
    """For a cell of `%%ascendc` or `%%check`. Comments may stand above the magic."""
    found = _MAGIC.match(text)
    return found and Magic(found[1], found[2].strip(), "\n" * found[0].count("\n") + text[found.end() :])


def split_check(source: str) -> tuple[str, str] | None:
    """The exercise's name and the answer, if this is the source of a `%%check` cell."""
    magic = split_magic(source)
    if not magic or magic.name != "check":
        return None
    return magic.options.partition("#")[0].strip(), magic.source.removeprefix("\n")


def running_shell() -> Any:
    """IPython's shell, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def in_notebook() -> bool:
    return hasattr(running_shell(), "kernel")


def notebook_folder() -> Path:
    """Where the notebook is, even after a cell has changed directory; outside one, the working folder."""
    return Path(getattr(running_shell(), "starting_dir", None) or Path.cwd())


def running_cell() -> Cell | None:
    if not in_notebook() or not (result := running_shell().displayhook.exec_result):
        return None
    request = running_shell().get_parent()
    cell_id = request.get("metadata", {}).get("cellId") or ""
    return Cell(result.execution_count or 0, cell_id, request.get("header", {}).get("msg_id", ""))


def cell_of_code(file: str) -> Cell | None:
    """The cell whose Python was compiled under this name."""
    shell, running = running_shell(), running_cell()
    if not (name := shell and shell.compile.format_code_name(file)):
        return None
    number = int(re.sub(r"\D", "", name[1]))
    return running if running and running.number == number else Cell(number)


def between_cells(action: Callable[[], object]) -> None:
    """JupyterLab hands a widget's events to a thread, which must not draw or launch while a cell does."""
    if in_notebook() and threading.current_thread() is not threading.main_thread():
        running_shell().kernel.io_loop.add_callback(action)
    else:
        action()


def display(bundle: dict[str, str], **options: Any) -> Any:
    """Show one thing in the running cell, given by its MIME types."""
    from IPython import display  # Loaded already, wherever there is a cell.

    return display.display(bundle, raw=True, **options)


def sentence_html(sentence: str) -> str:
    """Escaped, with the words in backquotes set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(sentence))
