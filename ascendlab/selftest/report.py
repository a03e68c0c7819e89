"""The self-test's report. It names software, a chip and results, and no person, machine or path."""

import getpass
import json
import platform
import re
import socket
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ascendlab.acl.backend import Backend
from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.builds import find_route
from ascendlab.compiler.machine import find_compiler
from ascendlab.errors import AscendLabError
from ascendlab.files import OutputKind, cache_dir, state_dir, working_folder
from ascendlab.language import translatable

VERSION = 1

_FILE = OutputKind(translatable("a self-test report"), rb'\{\s*"format": "ascendlab-selftest"')
_LONGEST_MESSAGE = 4000
_ADDRESSES = (
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b(?:\d{1,3}\.){3}\d{1,3}\b(?!\.)|\b(?:[0-9a-f]{2}:){5}[0-9a-f]{2}\b"
)


def anonymous(text: str, *folders: Path) -> str:
    """A path keeps only its last part. Known folders go first, since a name with a space would hide a path's end."""
    known = {
        str(path) for path in (Path.home(), working_folder() or "/", state_dir(), cache_dir(), *folders)
    } - {"/"}
    for folder in sorted(known, key=len, reverse=True):
        text = re.sub(rf"{re.escape(folder)}(?![\w-])", "/-/FOLDER", text)
    text = re.sub(r"(?:(?<=-[IL])|(?<![\w.]))/(?:[^\s/:'\"`]+/)+", ".../", text)
    text = re.sub(_ADDRESSES, "ADDRESS", text, flags=re.I)
    names = {socket.gethostname(): "HOST"}
    with suppress(KeyError, OSError):
        names[getpass.getuser()] = "USER"
    for name, stand_in in names.items():
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", stand_in, text) if name else text
    return text[:_LONGEST_MESSAGE]


def _software() -> dict[str, str]:
    found = {name: version(name) for name in ("ascendlab", "numpy")}
    found |= {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    with suppress(OSError, KeyError):
        found["distribution"] = platform.freedesktop_os_release()["PRETTY_NAME"]
    with suppress(AscendLabError):
        found["compiler"] = anonymous(find_compiler().version)
    return found


class Report:
    """Written after every step, so that it shows where a crash or a hang happened."""

    def __init__(self, path: Path) -> None:
        self._path, self._folders = path, list[Path]()
        self.checks: list[dict[str, Any]] = []
        self.fields: dict[str, Any] = {"format": "ascendlab-selftest", "version": VERSION, "passed": False}
        self.fields |= {"hardware": False, "software": _software()}
        self.write()

    def clean(self, text: object) -> str:
        return anonymous(str(text), *self._folders)

    def describe(self, backend: Backend) -> None:
        self.fields |= backend.description
        self.fields["device"] = "hardware" if backend.hardware else "not hardware: ascendlab's emulator"
        if isinstance(backend, NpuBackend):
            self._folders.append(backend.cann.root)
            self.fields["cann"] = {"version": backend.cann.version, "emulated": backend.cann.emulated}
            with suppress(AscendLabError):  # The kernels' own checks say why there is none.
                self.fields["cann"]["direct_call"] = find_route(backend.cann, backend.chip)

    def write(self) -> None:
        _FILE.write(self._path, json.dumps(self.fields | {"checks": self.checks}, indent=1) + "\n")
