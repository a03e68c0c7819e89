"""A progress line for builds that take more than a moment. It leaves nothing behind in a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ascendlab.jupyter import display, in_notebook
from ascendlab.language import tr


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the number of steps done and their total."""
    if in_notebook():
        # Only updates carry text, so a stored or compared notebook is the same with and without a build.
        line = display({}, display_id=True)

        def advance(done: int, total: int) -> None:
            text = tr("{title}: {done} of {total}", title=title, done=done, total=total)
            line.update({"text/plain": text}, raw=True)

        try:
            yield advance
        finally:
            line.update({}, raw=True)
        return
    print(f"{title} ", end="", file=sys.stderr, flush=True)
    try:
        yield lambda done, total: print(".", end="", file=sys.stderr, flush=True)
    finally:
        print(file=sys.stderr, flush=True)
