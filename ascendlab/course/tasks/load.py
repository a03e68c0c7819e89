"""A check's time limits on a machine that a whole class is using."""

import os
from pathlib import Path

_MOST_STRETCH = 10


def _busy_tasks() -> float:
    """The average lags by a minute, and a class runs one cell at the same moment, so the present counts too."""
    average, _, _, present, _ = Path("/proc/loadavg").read_text().split()
    return max(float(average), float(present.partition("/")[0]))


def allowing_for_load(seconds: float) -> float:
    """So that a right answer does not run out of time while it waits for a core."""
    return seconds * min(max(_busy_tasks() // (os.cpu_count() or 1), 1), _MOST_STRETCH)
