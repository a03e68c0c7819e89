"""Remembers where operator packages were installed, to explain a header that the compiler did not find."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from ascendlab.compiler.cache import content_key
from ascendlab.files import state_dir
from ascendlab.findings import Finding, Place
from ascendlab.language import tr

_HEADERS = "op_api/include"


def _links() -> Path:
    return state_dir() / "installed"


def remember_package(folder: Path) -> None:
    """It serves only a hint, so a home that cannot be written is no error."""
    with suppress(OSError):
        _links().mkdir(parents=True, exist_ok=True)
        link = _links() / content_key([os.fsencode(folder)])[:16]
        for old in _links().iterdir():
            if old == link or not old.exists():
                old.unlink()
        link.symlink_to(folder)


def header_of_a_package(header: str, place: Place | None) -> Finding | None:
    """The finding, if an installed package has this header. The one installed last is named."""
    if not os.path.basename(header).startswith("aclnn_"):
        return None
    with suppress(OSError):
        for link in sorted(_links().iterdir(), key=lambda link: -link.lstat().st_mtime_ns):
            if (link / _HEADERS / header).is_file():
                return Finding(
                    "package-not-found",
                    "error",
                    tr(
                        "`{header}` belongs to the package in {folder}, which this build does not search",
                        header=header,
                        folder=link.readlink(),
                    ),
                    place,
                    on_npu=tr("the same: the compiler does not find the header"),
                    help=tr(
                        "`source {folder}/bin/set_env.bash` first; if you run the compiler yourself, "
                        "also give it `-I{folder}/op_api/include`",
                        folder=shlex.quote(str(link.readlink())),
                    ),
                )
    return None
