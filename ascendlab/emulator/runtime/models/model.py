"""What a single-operator model is built for, and the file that holds it.

The file is the emulator's own and no NPU can load it: 16 bytes of magic, the version (u32), the payload's
length (u64) and SHA-256, and then the payload, which is JSON.
"""

import hashlib
import math
import struct
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ascendlab.errors import AscendLabError
from ascendlab.language import tr
from ascendlab.spec import abi, dtypes

MAGIC = b"ASCENDLAB-MODEL\n"
VERSION = 1
LARGEST_FILE = 64 << 20
UNDEFINED = -1
ANY_RANK = (-2,)

_HEADER = struct.Struct("<16sIQ32s")
_VENDOR_MAGIC = (b"IMOD", b"PK\x03\x04")
_TOO_SHORT = abi.CONSTANTS["ACL_ERROR_PARSE_MODEL"]
_UNREADABLE = abi.CONSTANTS["ACL_ERROR_DESERIALIZE_MODEL"]


@dataclass(frozen=True)
class TensorSpec:
    dtype: int
    format: int
    shape: tuple[int, ...]
    ranges: tuple[tuple[int, int], ...] = ()
    """For each -1 in the shape, its lowest and highest size; a highest of -1 is no limit."""
    constant: str | None = None
    """The bytes of a constant input, in hexadecimal."""

    @property
    def absent(self) -> bool:
        """An optional input that is not used."""
        return self.dtype == UNDEFINED

    @property
    def dynamic(self) -> bool:
        return min(self.shape, default=0) < 0

    @property
    def element(self) -> dtypes.DType:
        return dtypes.from_code(self.dtype)

    @property
    def nbytes(self) -> int:
        return 0 if self.dynamic else math.prod(self.shape) * self.element.size


@dataclass(frozen=True)
class Attribute:
    type: str
    """As in ATC's JSON: "float", "list_int" and so on. The value of a "data_type" is its code."""
    value: Any


@dataclass(frozen=True)
class Model:
    op: str
    soc: str
    inputs: tuple[TensorSpec, ...]
    outputs: tuple[TensorSpec, ...]
    attributes: dict[str, Attribute] = field(default_factory=dict)

    @property
    def dynamic(self) -> bool:
        return any(spec.dynamic for spec in self.inputs + self.outputs)


class BadModel(AscendLabError):
    """The message completes a sentence about the file."""

    def __init__(self, status: int, message: str, *, is_vendors: bool = False) -> None:
        super().__init__(message)
        self.status, self.is_vendors = status, is_vendors


def model_files(directory: Path) -> list[Path]:
    """Those that `aclopSetModelDir` reads: three levels deep."""
    return [
        path for level in range(3) for path in sorted(directory.glob("*/" * level + "*.om")) if path.is_file()
    ]


@cache
def _adapter() -> Any:
    from pydantic import ConfigDict, TypeAdapter  # Slow to import, and most programs load no model.

    return TypeAdapter(list[Model], config=ConfigDict(ser_json_inf_nan="constants"))


def to_bytes(model: Model) -> bytes:
    payload: bytes = _adapter().dump_json([model])
    return _HEADER.pack(MAGIC, VERSION, len(payload), hashlib.sha256(payload).digest()) + payload


def from_bytes(data: bytes) -> Model:
    if data.startswith(_VENDOR_MAGIC):
        reason = tr("is a real CANN offline model (.om), which holds NPU code that the emulator cannot run")
        raise BadModel(_UNREADABLE, reason, is_vendors=True)
    if len(data) < _HEADER.size:
        raise BadModel(_TOO_SHORT, tr("is too short to be a model: {count} bytes", count=len(data)))
    magic, version, length, checksum = _HEADER.unpack_from(data)
    if magic != MAGIC:
        raise BadModel(
            _UNREADABLE, tr("is not a model: it starts with neither ascendlab's signature nor CANN's")
        )
    if version != VERSION:
        raise BadModel(
            _UNREADABLE,
            tr(
                "has format version {version}, and this ascendlab reads version {known}",
                version=version,
                known=VERSION,
            ),
        )
    payload = data[_HEADER.size :][:length]
    if len(payload) < length:
        raise BadModel(
            _TOO_SHORT,
            tr(
                "is cut short: it has {size} of its {whole} bytes",
                size=len(data),
                whole=_HEADER.size + length,
            ),
        )
    if hashlib.sha256(payload).digest() != checksum:
        raise BadModel(_UNREADABLE, tr("is damaged: its checksum does not match"))
    try:
        models: list[Model] = _adapter().validate_json(payload)
        [model] = models
    except ValueError:
        raise BadModel(_UNREADABLE, tr("is damaged: its contents do not describe one model")) from None
    if any(spec.shape.count(-1) != len(spec.ranges) for spec in model.inputs + model.outputs):
        raise BadModel(_UNREADABLE, tr("is damaged: its shapes and their ranges disagree"))
    return model
