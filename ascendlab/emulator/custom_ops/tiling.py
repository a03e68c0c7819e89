"""What a tiling function decided."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.emulator.custom_ops.definition import TilingField, TilingLayout
from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.spec import dtypes


@dataclass(frozen=True)
class Tiling:
    """The answer of an operator's tiling function for one call."""

    blocks: int
    key: int
    workspace_bytes: int
    data: bytes
    """What the kernel gets as `tiling`."""
    fields: dict[str, Any]
    """`data` by field name. Empty for a plain struct, whose fields the build does not see."""
    schedule_mode: int = 0
    dynamic_ub_bytes: int = 0

    def __repr__(self) -> str:
        content = self.fields or f"{len(self.data)} bytes"
        return (
            f"Tiling(blocks={self.blocks}, key={self.key}, workspace_bytes={self.workspace_bytes}, {content})"
        )


def layout_of(described: Event, root: Path) -> TilingLayout:
    def field(entry: Event) -> TilingField:
        nested = isinstance(entry["type"], dict)
        return TilingField.model_validate(
            entry | {"type": layout_of(entry["type"], root) if nested else entry["type"]}
        )

    return TilingLayout(
        name=described["name"],
        size=described["size"],
        fields=tuple(map(field, described["fields"])),
        built_in=not Path(described["file"]).is_relative_to(root),
    )


def _decode(layout: TilingLayout, data: bytes) -> dict[str, Any]:
    def value(field: TilingField) -> Any:
        if isinstance(field.type, TilingLayout):
            return _decode(field.type, data[field.offset :])
        items = np.frombuffer(data, dtypes.BY_CPP[field.type].numpy, field.count or 1, field.offset).tolist()
        return items if field.count else items[0]

    return {field.name: value(field) for field in layout.fields}


def saved_layout(run: HostRun) -> TilingLayout | None:
    saved = run.last("saved")
    return layout_of(saved["layout"], run.root) if saved else None


def read_tiling(run: HostRun) -> Tiling | None:
    if not (answer := run.last("tiling")):
        return None
    data, layout = bytes.fromhex(answer["data"]), saved_layout(run)
    fields = _decode(layout, data) if layout and len(data) >= layout.size else {}
    return Tiling(
        answer["blocks"],
        answer["key"],
        sum(answer["workspaces"]),
        data,
        fields,
        answer["schedule_mode"],
        answer["dynamic_ub_bytes"],
    )
