"""A launch as one file: a zip of `launch.json` and `events.bin`. Opening one runs nothing that it holds."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from ascendlab.errors import AscendLabError
from ascendlab.files import OutputKind
from ascendlab.findings import Finding
from ascendlab.language import tr, translatable, without_stop
from ascendlab.spec import dtypes
from ascendlab.spec.chips import MIB, find_chip
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace import saved_version_1
from ascendlab.trace.events import EVENT, MEMORIES, MOST_EVENTS, PIPES, TYPES, CallSite, Kind, Trace
from ascendlab.trace.layout import Buffer, CoreLayout

VERSION = 2
_FORMAT = "ascendlab-launch"
_RECORD, _EVENTS = "launch.json", "events.bin"
LAUNCH_FILE = OutputKind(translatable("a saved launch"), rb"PK\x03\x04.{26}launch\.json")
_MOST_BYTES = {_RECORD: 64 * MIB, _EVENTS: MOST_EVENTS * EVENT.itemsize}
_STORED_EVENT = EVENT.newbyteorder("<")


class LaunchFileError(AscendLabError):
    """A launch cannot be saved there, or a file cannot be opened as one."""


class _Record(BaseModel):
    kernel: str
    chip: str
    blocks: Annotated[int, Field(ge=1, le=65535)]
    cubes_per_block: Annotated[int, Field(ge=0, le=1)]
    vectors_per_block: Annotated[int, Field(ge=0, le=2)]
    finished: bool
    findings: tuple[Finding, ...]
    output: str
    buffers: tuple[Buffer, ...]
    sites: tuple[CallSite, ...]
    total_events: Annotated[int, Field(ge=0, lt=1 << 63)]
    lost_by_core: tuple[Annotated[int, Field(ge=0, lt=1 << 63)], ...] = ()
    sources: dict[str, str]
    opcodes: tuple[str, ...]
    """The name of each opcode, as the ascendlab that wrote the file numbered them."""


def _holds_a_launch(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist()) >= _MOST_BYTES.keys()
    except zipfile.BadZipFile:
        return False


def save(fields: dict[str, Any], path: Path) -> None:
    """`fields` are those of a `Launch`."""
    trace: Trace = fields["trace"]
    record = {"format": _FORMAT, "version": VERSION, "chip": fields["chip"].name} | asdict(fields["cores"])
    record |= {name: fields[name] for name in ("kernel", "blocks", "finished", "output", "buffers")}
    record["findings"] = [one.to_json() | {"moments": one.moments} for one in fields["findings"]]
    record |= {"sites": trace.sites, "total_events": trace.total_events, "sources": dict(fields["sources"])}
    record |= {"lost_by_core": trace.lost_by_core, "opcodes": list(OPCODES)}
    members = {
        _RECORD: json.dumps(record, default=asdict, indent=1).encode(),
        _EVENTS: trace.events.astype(_STORED_EVENT).tobytes(),
    }
    if len(members[_RECORD]) > _MOST_BYTES[_RECORD]:
        raise LaunchFileError(
            tr(
                "Cannot save {path}: its sources and output exceed {most} MiB.",
                path=path,
                most=_MOST_BYTES[_RECORD] // MIB,
            )
        )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    LAUNCH_FILE.write(path, packed.getvalue())


def _member(archive: zipfile.ZipFile, name: str, path: Path) -> bytes:
    if (size := archive.getinfo(name).file_size) > _MOST_BYTES[name]:
        raise LaunchFileError(
            tr(
                "{path} is too large to be a saved launch: its {name} "
                "has {size:,} bytes, and the limit is {most:,}.",
                path=path,
                name=name,
                size=size,
                most=_MOST_BYTES[name],
            )
        )
    with archive.open(name) as member:
        return member.read(size + 1)


def _check(record: _Record, events: Any) -> None:
    cores = record.blocks * (record.cubes_per_block + record.vectors_per_block)
    if not cores or not record.sites:
        raise ValueError(tr("it names no core or no call"))
    limits = {"core": cores, "site": len(record.sites), "pipe": len(PIPES), "kind": len(Kind)}
    limits |= {"type": len(TYPES), "memories": len(MEMORIES), "opcode": len(record.opcodes)}
    for name, limit in limits.items():
        if events[name].max(initial=0) >= limit:
            raise ValueError(tr("an event's {name} is out of range", name=name))
    if record.total_events < len(events) or len(record.lost_by_core) > cores:
        raise ValueError(tr("it has more events than it says"))
    if any(buffer.type and buffer.type not in dtypes.BY_CPP for buffer in record.buffers):
        raise ValueError(tr("a buffer's element type is unknown"))
    if not all(
        0 <= number < 1 << 62 for buffer in record.buffers for number in (buffer.address, buffer.size)
    ):
        raise ValueError(tr("a buffer's address or size is out of range"))


def _read(path: Path) -> tuple[_Record, Any]:
    if path.exists() and not path.is_file():
        raise LaunchFileError(tr("{path} is not a file.", path=path))
    if os.path.getsize(path) > sum(_MOST_BYTES.values()):
        raise LaunchFileError(tr("{path} is too large to be a saved launch.", path=path))
    if not _holds_a_launch(path):
        raise LaunchFileError(
            tr(
                "{path} is not a saved launch, or only part of one. `launch.save(path)` writes them.",
                path=path,
            )
        )
    with zipfile.ZipFile(path) as archive:
        fields = json.loads(_member(archive, _RECORD, path))
        if (
            not isinstance(fields, dict)
            or fields.get("format") != _FORMAT
            or type(fields.get("version")) is not int
        ):
            raise ValueError(tr("it does not give its format and version"))
        if fields["version"] > VERSION:
            raise LaunchFileError(
                tr(
                    "{path} is in version {version} of the format, and this ascendlab "
                    "reads up to version {known}. Update ascendlab to open it.",
                    path=path,
                    version=fields["version"],
                    known=VERSION,
                )
            )
        is_version_1 = fields["version"] < 2
        record = _Record.model_validate(fields | {"opcodes": ["None"]} if is_version_1 else fields)
        events = np.frombuffer(_member(archive, _EVENTS, path), _STORED_EVENT).astype(EVENT)
    _check(record, events)
    if is_version_1:
        events["opcode"] = saved_version_1.opcodes(events, record.sites)
        record.findings = tuple(map(saved_version_1.with_facts, record.findings))
    else:
        events["opcode"] = np.array([OPCODES.get(name, 0) for name in record.opcodes])[events["opcode"]]
    return record, events


def _damaged(path: Path, reason: str) -> LaunchFileError:
    return LaunchFileError(tr("{path} is damaged: {reason}.", path=path, reason=reason))


def load(path: Path) -> dict[str, Any]:
    """The fields of a `Launch`."""
    try:
        record, events = _read(path)
        chip = find_chip(record.chip)
    except OSError as error:
        raise LaunchFileError(
            tr("Cannot read {path}: {reason}.", path=path, reason=error.strerror or error)
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise _damaged(path, f"{place}: {first['msg']}") from error
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise _damaged(path, without_stop(str(error)) or tr("it ends early")) from error
    kept = ("kernel", "blocks", "finished", "findings", "output", "buffers", "sources")
    return {name: getattr(record, name) for name in kept} | {
        "chip": chip,
        "cores": CoreLayout(record.cubes_per_block, record.vectors_per_block),
        "trace": Trace(events, record.sites, record.total_events, record.lost_by_core),
    }
