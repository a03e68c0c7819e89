"""A kernel's parameters as the compiler laid them out, and Python values checked and packed to match."""

import dataclasses
import operator
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ascendlab.compiler.front_end.facts import KernelFacts, Value
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes

_HUGE = 10**308  # A larger Python int is no float at all.


def parameters_of(kernel: KernelFacts) -> list[Value]:
    return [
        dataclasses.replace(value, name=value.name or tr("argument {number}", number=index + 1))
        for index, value in enumerate(kernel.layout)
    ]


def is_struct(given: object) -> bool:
    is_instance = dataclasses.is_dataclass(given) and not isinstance(given, type)
    return is_instance or isinstance(given, Mapping) or hasattr(given, "_asdict")


def _members(given: Any) -> Mapping[str, Any]:
    if isinstance(given, Mapping):
        return given
    if dataclasses.is_dataclass(given):
        return {member.name: getattr(given, member.name) for member in dataclasses.fields(given)}
    members: Mapping[str, Any] = given._asdict()
    return members


def _number(dtype: dtypes.DType, given: Any, path: str) -> bytes:
    if not isinstance(
        given, (int, float, np.number, np.bool_, dtypes.BFLOAT16.numpy.type)
    ) or np.iscomplexobj(given):
        raise ArgumentError(
            tr(
                "`{path}` is one {type}, and was given a {given}.",
                path=path,
                type=dtype.cpp,
                given=type(given).__name__,
            )
        )
    if dtype.category == "floating":
        wide = float(max(-_HUGE, min(given, _HUGE)) if isinstance(given, int) else given)
        with np.errstate(over="ignore"):
            stored = np.array(wide).astype(dtype.numpy)
        if np.isinf(stored) and not np.isinf(wide):
            raise ArgumentError(
                tr(
                    "`{path}` is a {type}, and {given} is too large for one.",
                    path=path,
                    type=dtype.cpp,
                    given=given,
                )
            )
        return stored.tobytes()
    try:
        whole = operator.index(int(given) if isinstance(given, np.bool_) else given)  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentError(
            tr(
                "`{path}` is a {type}, and {given!r} is not an integer; `//` divides to one.",
                path=path,
                type=dtype.cpp,
                given=given,
            )
        ) from None
    least, most = (0, 1) if dtype is dtypes.BOOL else (np.iinfo(dtype.numpy).min, np.iinfo(dtype.numpy).max)
    if not least <= whole <= most:
        raise ArgumentError(
            tr(
                "`{path}` is a {type}, which holds {least} to {most}, not {whole}.",
                path=path,
                type=dtype.cpp,
                least=least,
                most=most,
                whole=whole,
            )
        )
    return np.array(whole, dtype.numpy).tobytes()


def _struct(value: Value, given: Any, path: str) -> bytes:
    names = [member.name for member in value.fields]
    if not is_struct(given):
        raw = bytes(given) if isinstance(given, (bytes, np.void)) or hasattr(given, "_fields_") else None
        if raw is not None and len(raw) == value.size:
            return raw
        raise ArgumentError(
            tr(
                "`{path}` is a struct of {size} bytes, and was given a "
                "{type}. Pass a dict or a dataclass with the fields {names}.",
                path=path,
                size=value.size,
                type=type(given).__name__,
                names=listed(names, ""),
            )
        )
    members = _members(given)
    if unknown := [str(name) for name in members if name not in names]:
        known = listed(names, "") or tr("unknown")
        raise ArgumentError(
            tr(
                "`{path}` has no field {names}. Its fields are {known}.",
                path=path,
                names=listed(unknown, ""),
                known=known,
            )
        )
    if missing := [name for name in names if name not in members]:
        raise ArgumentError(tr("`{path}` needs a value for {names}.", path=path, names=listed(missing, "")))
    packed = bytearray(value.size)
    for member in value.fields:
        data = b"".join(_elements(member, members[member.name], f"{path}.{member.name}"))
        packed[member.offset : member.offset + len(data)] = data
    return bytes(packed)


def _elements(member: Value, given: Any, path: str) -> Iterator[bytes]:
    if member.pointer:
        yield _number(dtypes.UINT64, getattr(given, "address", given or 0), path)
    elif not member.count:
        yield pack(member, given, path)
    else:
        items = list(np.ravel(np.array(given, dtype=object))) if member.type else list(given)
        if len(items) > member.count:
            raise ArgumentError(
                tr(
                    "`{path}` has room for {count} elements, and was given {given}.",
                    path=path,
                    count=member.count,
                    given=len(items),
                )
            )
        yield from (pack(member, item, f"{path}[{index}]") for index, item in enumerate(items))


def pack(value: Value, given: Any, path: str) -> bytes:
    """The bytes of one number or struct."""
    return (
        _number(dtypes.BY_CPP[value.type], given, path)
        if value.type and not value.fields
        else _struct(value, given, path)
    )
