"""Where the environment says that packages are. It imports little, since most programs use no package."""

import os
from pathlib import Path

from ascendlab.stand_in.default_opp import default_opp
from ascendlab.stand_in.vendor_list import CONFIG

MANIFEST = "op_proto/operators.json"
"""Only a package for the emulator has this file."""


def opp_folder() -> Path:
    """$ASCEND_OPP_PATH, or the default place when the environment has not been set up."""
    chosen = os.environ.get("ASCEND_OPP_PATH")
    return Path(chosen).absolute() if chosen else default_opp()


def custom_folders() -> list[Path]:
    return [
        Path(entry).absolute() for entry in os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":") if entry
    ]


def any_installed() -> bool:
    return bool(custom_folders()) or os.path.exists(opp_folder() / "vendors" / CONFIG)
