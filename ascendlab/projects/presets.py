"""The settings that the build takes from CMakePresets.json."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.language import tr

DEFAULT_VENDOR = "customize"


@dataclass(frozen=True)
class Presets:
    vendor: str = DEFAULT_VENDOR
    families: tuple[str, ...] = ()
    """ASCEND_COMPUTE_UNIT; empty when it is not given."""
    variables: dict[str, str] = field(default_factory=dict)


def read_presets(project: Path) -> Presets:
    path = project / "CMakePresets.json"
    if not path.exists():
        return Presets()
    try:
        variables = json.loads(path.read_bytes())["configurePresets"][0].get("cacheVariables", {})

        def setting(name: str) -> str:
            entry = variables.get(name, "")
            text = str(entry["value"] if isinstance(entry, dict) else entry).strip()
            text = re.sub(r"\$p?env\{(\w+)\}", lambda match: os.environ.get(match[1], ""), text)
            return text.replace("${sourceDir}", str(project))

        families = tuple(name.strip() for name in setting("ASCEND_COMPUTE_UNIT").split(";") if name.strip())
        given = {name: setting(name) for name, entry in variables.items() if entry is not None}
        return Presets(setting("vendor_name") or DEFAULT_VENDOR, families, given)
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}:{error.colno}"
        raise ArgumentError(tr("{place}: not JSON ({reason}).", place=place, reason=error.msg)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ArgumentError(
            tr('{path} is not UTF-8 JSON with "configurePresets" and their "cacheVariables".', path=path)
        ) from None
