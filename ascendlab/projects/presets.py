"""The two settings that the build takes from CMakePresets.json."""

import json
from dataclasses import dataclass
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.language import tr

DEFAULT_VENDOR = "customize"


@dataclass(frozen=True)
class Presets:
    vendor: str = DEFAULT_VENDOR
    families: tuple[str, ...] = ()
    """ASCEND_COMPUTE_UNIT; empty when it is not given."""


def read_presets(project: Path) -> Presets:
    path = project / "CMakePresets.json"
    if not path.exists():
        return Presets()
    try:
        variables = json.loads(path.read_bytes())["configurePresets"][0].get("cacheVariables", {})

        def setting(name: str) -> str:
            entry = variables.get(name, "")
            return str(entry["value"] if isinstance(entry, dict) else entry).strip()

        families = tuple(name.strip() for name in setting("ASCEND_COMPUTE_UNIT").split(";") if name.strip())
        return Presets(setting("vendor_name") or DEFAULT_VENDOR, families)
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}:{error.colno}"
        raise ArgumentError(tr("{place}: not JSON ({reason}).", place=place, reason=error.msg)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ArgumentError(
            tr('{path} is not UTF-8 JSON with "configurePresets" and their "cacheVariables".', path=path)
        ) from None
