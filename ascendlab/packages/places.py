"""Where the environment says that packages are. It imports little, since most programs use no package."""

import os
import re
from pathlib import Path

from ascendlab.toolchain.tree import tree_location

MANIFEST = "op_proto/operators.json"
"""Only a package for the emulator has this file."""

PRIORITY_LINE = re.compile(r"^[ \t]*load_priority[ \t]*=(.*)$", re.MULTILINE)


def listed_vendors(config: str) -> list[str]:
    line = PRIORITY_LINE.search(config)
    return [name.strip() for name in line[1].split(",") if name.strip()] if line else []


def opp_folder() -> Path:
    """$ASCEND_OPP_PATH, or the emulated CANN tree's when the environment has not been set up."""
    chosen = os.environ.get("ASCEND_OPP_PATH")
    return Path(chosen).absolute() if chosen else tree_location().opp


def other_default_places() -> list[Path]:
    """The `vendors` folders of the trees that other Pythons, or other releases of ascendlab, have made."""
    own = tree_location().root
    return [folder for folder in sorted(own.parent.glob("*/opp/vendors")) if own not in folder.parents]


def custom_folders() -> list[Path]:
    return [
        Path(entry).absolute() for entry in os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":") if entry
    ]


def any_installed() -> bool:
    return bool(custom_folders()) or os.path.exists(opp_folder() / "vendors/config.ini")
