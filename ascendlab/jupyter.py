"""The notebook around this process, if there is one, and text for it. Nothing here starts IPython."""

import html
import re
import sys
from pathlib import Path
from typing import Any

CELL = "<cell>"
"""What findings call the running cell, in place of a file."""

NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'
"""For an element that holds a learner's text, or else Jupyter would typeset what lies between two $."""


def running_shell() -> Any:
    """IPython's shell, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def in_notebook() -> bool:
    return hasattr(running_shell(), "kernel")


def notebook_folder() -> Path:
    """Where the notebook is, even after a cell has changed directory; outside one, the working folder."""
    return Path(getattr(running_shell(), "starting_dir", None) or Path.cwd())


def running_cell() -> tuple[str, str] | None:
    """The id of the running cell and that of this run of it, where the front end gives them."""
    request = running_shell().get_parent() if in_notebook() else {}
    cell = request.get("metadata", {}).get("cellId")
    return (cell, request["header"]["msg_id"]) if cell else None


def display(bundle: dict[str, str], **options: Any) -> Any:
    """Show one thing in the running cell, given by its MIME types."""
    from IPython import display  # Loaded already, wherever there is a cell.

    return display.display(bundle, raw=True, **options)


def sentence_html(sentence: str) -> str:
    """Escaped, with the words in backquotes set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(sentence))
