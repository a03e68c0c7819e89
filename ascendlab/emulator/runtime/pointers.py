"""Reads and writes through the caller's pointers, and refuses those that point nowhere."""

import ctypes
import mmap
import os
from typing import Any

from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.language import tr
from ascendlab.system import libc

MOST_ELEMENTS = 1 << 20
"""In a list of dims, handles or attribute values."""


def is_mapped(address: int, size: int) -> bool:
    start = address & -mmap.PAGESIZE
    return address + size < 1 << 63 and libc.msync(start, address + size - start, libc.MS_ASYNC) == 0


def require(address: int, size: int, name: str, status: int = INVALID_PARAM) -> None:
    if not address:
        raise Refusal(status, tr("`{name}` is a null pointer", name=name))
    if not is_mapped(address, size):
        raise Refusal(
            status,
            tr("`{name}` does not point at {size} bytes of this program's memory", name=name, size=size),
        )


def store(address: int, ctype: Any, value: object, name: str, status: int = INVALID_PARAM) -> None:
    require(address, ctypes.sizeof(ctype), name, status)
    ctype.from_address(address).value = value


def store_string(address: int, room: int, text: str, name: str, status: int = INVALID_PARAM) -> None:
    data = os.fsencode(text) + b"\0"
    if room < len(data):
        raise Refusal(
            status,
            tr(
                "`{name}` has room for {room} bytes, and the text needs {size}",
                name=name,
                room=room,
                size=len(data),
            ),
        )
    require(address, len(data), name, status)
    ctypes.memmove(address, data, len(data))


def load_array(
    address: int, ctype: Any, count: int, name: str, status: int = INVALID_PARAM
) -> tuple[Any, ...]:
    if not count:
        return ()
    if not 0 < count <= MOST_ELEMENTS:
        raise Refusal(
            status,
            tr(
                "`{name}` is said to have {count} elements; the limit is {most}",
                name=name,
                count=count,
                most=MOST_ELEMENTS,
            ),
        )
    require(address, count * ctypes.sizeof(ctype), name, status)
    return tuple((ctype * count).from_address(address))


def load_bytes(address: int, size: int, name: str, status: int = INVALID_PARAM) -> bytes:
    require(address, size, name, status)
    return ctypes.string_at(address, size)


def load_string(address: int, name: str, status: int = INVALID_PARAM) -> str:
    require(address, 1, name, status)
    return os.fsdecode(ctypes.string_at(address))
