"""Collects what a learner's program prints. An endless loop of `printf` fills neither memory nor a disk."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

_SECONDS_TO_DRAIN = 2  # A process that the program left behind may hold the pipe open.


@contextmanager
def collecting(most: int, show: Callable[[str, bool], object]) -> Iterator[IO[bytes]]:
    """Gives a file for the program's output. However the block ends, `show` then gets the first `most` bytes
    as text, and whether there were more.
    """
    reader, writer = os.pipe()
    kept = bytearray()

    def drain() -> None:
        with open(reader, "rb", buffering=0) as pipe:
            while data := pipe.read(1 << 16):
                kept.extend(data[: most + 1 - len(kept)])

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        with open(writer, "wb") as file:
            yield file
    finally:
        thread.join(_SECONDS_TO_DRAIN)
        show(kept[:most].decode(errors="replace"), len(kept) > most)
