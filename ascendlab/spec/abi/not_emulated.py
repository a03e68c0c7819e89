"""The host headers and functions that CANN has and ascendlab lacks, from not_emulated.txt."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ascendlab.spec import abi

TABLE = Path(__file__).with_name("not_emulated.txt")


class Lacking(NamedTuple):
    functions: list[str]
    structs: list[str]


@cache
def headers() -> dict[str, Lacking]:
    """By path under `include/`. A header that is partly emulated is in `abi.HEADERS` too."""
    found: dict[str, Lacking] = {}
    folder, lacking = "", Lacking([], [])
    for word in re.sub(r"//.*", "", TABLE.read_text(encoding="utf-8")).split():
        if word.endswith("/"):
            folder = word
        elif word.endswith(":"):
            lacking = found[folder + word[:-1]] = Lacking([], [])
        elif word.startswith("*"):
            lacking.structs.extend({word[1:]} - abi.STRUCTS)
        else:
            names = [f"aclnn{word}GetWorkspaceSize", f"aclnn{word}"] if folder == "aclnnop/" else [word]
            lacking.functions.extend(name for name in names if name not in abi.FUNCTIONS)
    return found


@cache
def functions() -> frozenset[str]:
    return frozenset(name for lacking in headers().values() for name in lacking.functions)
