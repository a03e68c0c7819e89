"""The chip that a real runtime names, which may be one that ascendlab has no figures for."""

import configparser
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ascendlab.cann.toolkit import ARCH, Cann, NoNpuError
from ascendlab.errors import ArgumentError
from ascendlab.files import read_source
from ascendlab.language import tr, translatable
from ascendlab.spec.chips import Chip, find_chip

_RELATIVES = {
    "Ascend910_93": "Ascend910_9391",
    **{f"Ascend910B{n}": f"Ascend910B{n}" for n in range(1, 5)},  # A bare Ascend910B is the first generation.
    "Ascend310B": "Ascend310B4",
    "Ascend310P": "Ascend310P3",
    "Ascend950": "Ascend950PR_9599",
    "Ascend910_95": "Ascend950PR_9599",  # Its name before CANN 9.
}
_FIGURES = {
    "cube_cores": ("SoCInfo", "ai_core_cnt"),
    "l2_bytes": ("SoCInfo", "l2_size"),
    "clock_mhz": ("AICoreSpec", "cube_freq"),
}


def chip_named(name: str, cann: Cann) -> Chip:
    """A variant such as Ascend910B2C is its nearest relative, with the figures of the toolkit's platform file."""
    with suppress(ArgumentError):
        return find_chip(name)
    relative = next((find_chip(known) for start, known in _RELATIVES.items() if name.startswith(start)), None)
    if relative is None:
        raise NoNpuError(
            translatable("identify the chip"),
            tr(
                "the device is an {chip}, and ascendlab knows only Atlas A2 and A3 (910B1 to 910B4, "
                "910_93), 310B, 310P and 950. Use CANN's own commands for it.",
                chip=name or tr("unnamed chip"),
            ),
        )
    platform, figures = configparser.ConfigParser(strict=False, interpolation=None), dict[str, Any]()
    for folder in (ARCH, "compiler"):
        with suppress(OSError, ValueError, configparser.Error):
            platform.read_string(read_source(cann.root / folder / f"data/platform_config/{name}.ini"))
            figures = {field: platform.getint(*key) for field, key in _FIGURES.items()}
            figures["vector_cores"] = figures["cube_cores"] * (2 if relative.split_cores else 1)
    return replace(relative, name=name, calibrated=False, **figures)
