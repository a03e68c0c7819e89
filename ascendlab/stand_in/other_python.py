"""Run as a script by the bridge, in a Python that has loaded one of our libraries with ctypes.

That Python may be any version, and may not have ascendlab. A `run.sh` uses it only to ask for the chip's name.
"""

from __future__ import annotations

from collections.abc import Callable


def connector(ask_for_chip: list[str]) -> Callable[[int], None]:
    # This script's globals are gone once it has run, so the functions use only what they enclose.
    import ctypes
    import importlib.util
    import subprocess
    import sys

    invalid, address = 107000, ctypes.c_void_p

    def soc_version(caller: int, result: int, room: int) -> int:
        name = subprocess.run(ask_for_chip, stdout=subprocess.PIPE, check=False).stdout.strip()
        if not name or not result or room <= len(name):
            return invalid
        ctypes.memmove(result, name + b"\0", len(name) + 1)
        return 0

    entry = ctypes.CFUNCTYPE(ctypes.c_int32, address, address, ctypes.c_uint32)(soc_version)

    def resolve(name: bytes) -> int | None:
        if name == b"rtGetSocVersion":
            return ctypes.cast(entry, address).value
        # Not translated: the catalogues are part of what is missing.
        print(
            f"ascendlab: to call {name.decode()}, run this with {ask_for_chip[0]}",
            file=sys.stderr,
            flush=True,
        )
        return None

    def connect(slot: int) -> None:
        if importlib.util.find_spec("ascendlab.acl") if importlib.util.find_spec("ascendlab") else None:
            importlib.import_module("ascendlab.acl.hosted").connect(slot)
            return
        callback = ctypes.CFUNCTYPE(address, ctypes.c_char_p)(resolve)
        ctypes.pythonapi.Py_IncRef(
            ctypes.py_object(callback)
        )  # The bridge holds it for the life of the process.
        address.from_address(slot).value = ctypes.cast(callback, address).value

    return connect
