"""Saves a program's launches as they end, for `ascendlab run --save-launches`."""

import os
import re
import sys
from pathlib import Path

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.errors import AscendLabError
from ascendlab.findings.report import SAVE_VARIABLE
from ascendlab.language import tr
from ascendlab.trace.launch import Launch

_MOST_SAVED = 100


class LaunchFiles:
    """`emulator.part(LaunchFiles)`. A launch that cannot be saved does not change what the program sees."""

    def __init__(self, emulator: Emulator) -> None:
        self._folder, self._count = os.environ.get(SAVE_VARIABLE), 0

    def keep(self, launch: Launch) -> None:
        if not self._folder:
            return
        self._count += 1
        if self._count == _MOST_SAVED + 1:
            print(
                tr("ascendlab: only the first {most} launches are saved.", most=_MOST_SAVED),
                file=sys.stderr,
                flush=True,
            )
        elif self._count <= _MOST_SAVED:
            name = re.sub(r"\W+", "_", launch.kernel)[:60]
            try:
                launch.save(Path(self._folder, f"{self._count:03}_{name}.launch"))
            except AscendLabError as error:
                print(f"ascendlab: {error}", file=sys.stderr, flush=True)
