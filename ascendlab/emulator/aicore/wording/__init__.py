"""The words for each fault code of the AI Core. Every other module here has a table called `WORDINGS`.

A sentence is a format string. Its fields are the fault's facts, and these:

| Field | Meaning |
|---|---|
| `api` | The call at fault |
| `kernel`, `chip`, `blocks` | The launch: its kernel, chip and blocks |
| `seconds`, `time_advice` | A block's time limit, and how to get a longer one |
| `tensor`, `queue`, `the_queue` | The argument at fault and the object of the call, in the learner's words |
| `buffer`, `buffer_bytes` | The allocation in global memory that the fact `allocation` names |
| `thread`, `other_thread` | In code that threads run: the one at fault, and the one that the facts name |
| `other_core`, `PLACE_api` | The other core's name; the call at each related place |
| `offset_elements`, `bytes_elements`, `size_elements`, `buffer_elements` | Sizes again, given `element_bits` |

An error with the fact `is_inferred` is only a warning: no page of the vendor's gives its rule for that chip.

`{count:buffer}` gives "1 buffer" or "2 buffers". Every sentence is in the catalogue `faults` without being marked.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ascendlab.findings import Severity


@dataclass(frozen=True)
class Wording:
    kind: str
    severity: Severity
    message: str
    label: str = ""
    related: Mapping[str, str] = field(default_factory=dict)
    """The label for each of the fault's places."""
    note: str = ""
    help: str = ""
    on_npu: str = ""
    derive: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """More fields, worked out from the others."""
    blames_host: bool = False
    """The finding stands at the launch, with the kernel's line attached."""


@cache
def all_wordings() -> dict[str, Wording]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)
    )
    return {code: wording for module in modules for code, wording in module.WORDINGS.items()}
