"""A progress line for work that takes more than a moment. It leaves nothing behind in a notebook."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ascendlab.jupyter import display, in_notebook
from ascendlab.language import tr

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the number of steps done and their total."""

    def text(done: int, total: int) -> str:
        return tr("{title}: {done} of {total}", title=title, done=done, total=total)

    if in_notebook():
        # Only updates carry text, so a stored or compared notebook is the same with and without a build.
        line = display({}, display_id=True)
        try:
            yield lambda done, total: line.update({"text/plain": text(done, total)}, raw=True)
        finally:
            line.update({}, raw=True)
        return
    on_terminal, printed_at = sys.stderr.isatty(), -math.inf

    def tell(done: int, total: int) -> None:
        nonlocal printed_at
        if on_terminal:
            print(f"\r{text(done, total)}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES:
            printed_at = time.monotonic()
            print(text(done, total), file=sys.stderr, flush=True)

    try:
        yield tell
    finally:
        if on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
