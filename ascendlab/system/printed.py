"""Collects what a learner's program prints. An endless loop of `printf` fills neither memory nor a disk."""

import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from ascendlab.system.processes import interrupts_held

_SECONDS_TO_DRAIN = 2  # A process that the program left behind may hold the pipe open.


@contextmanager
def collecting(most: int, show: Callable[[str, bool], object]) -> Iterator[IO[bytes]]:
    """Gives a file for the program's output. However the block ends, `show` then gets the first `most` bytes
    as text, and whether there were more.
    """
    kept = bytearray()

    def drain() -> None:
        with reader:
            while data := reader.read(1 << 16):
                kept.extend(data[: most + 1 - len(kept)])

    with ExitStack() as stack:
        with interrupts_held():
            reader, writer = map(io.FileIO, os.pipe(), "rw")
            thread = threading.Thread(target=drain, daemon=True)
            thread.start()
            stack.callback(lambda: show(kept[:most].decode(errors="replace"), len(kept) > most))
            stack.callback(thread.join, _SECONDS_TO_DRAIN)
            stack.enter_context(writer)
        yield writer
