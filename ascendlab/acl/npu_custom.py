"""The aclnn functions of packages that are installed for the npu backend, bound as their own headers declare them."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ascendlab.acl import npu_guards
from ascendlab.acl.binding import bind
from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.libraries import MissingFunctionError, address_in
from ascendlab.cann.toolkit import API_HEADERS, API_LIBRARY
from ascendlab.compiler.text import without_comments
from ascendlab.errors import ArgumentError
from ascendlab.files import read_source
from ascendlab.language import listed, tr
from ascendlab.spec import abi


class NotInstalledError(ArgumentError, AttributeError):
    """No package on CANN's search path declares this function."""


def _declared(name: str, header: Path) -> abi.Function | None:
    code = without_comments(read_source(header))
    if not (prototype := re.search(rf"\baclnnStatus\s+{re.escape(name)}\s*\(([^()]*)\)", code)):
        return None
    pairs = re.findall(r"\s*([^,]*[\s*])(\w+)\s*(?:,|$)", prototype[1])
    parameters = tuple(abi.Parameter(" ".join(kind.split()).replace(" *", "*"), word) for kind, word in pairs)
    return abi.Function(name, "aclnnStatus", parameters, header.name, "libcust_opapi.so")


class _Package:
    def __init__(self, backend: NpuBackend, folder: Path) -> None:
        self._backend, self._path = backend, folder / API_LIBRARY

    def address_of(self, function: abi.Function) -> int:
        self._backend.libraries.named("libnnopbase.so")
        if address := address_in(self._backend.libraries.load(self._path), function.name):
            return address
        raise MissingFunctionError(
            tr(
                "{path} has no `{function}`. If it was installed again since its first use, restart Python.",
                path=self._path,
                function=function.name,
            )
        )

    def perform(self, pointer: Callable[..., Any], values: list[Any]) -> Any:
        return pointer(*values)


def package_function(backend: NpuBackend, name: str) -> Callable[..., Any]:
    if backend.hardware:
        npu_guards.refuse_emulated_packages(backend.cann)
    folders = npu_guards.vendor_folders(backend.cann)
    for folder in folders:
        for header in sorted(folder.glob(f"{API_HEADERS}/**/*.h")):
            if function := _declared(name, header):
                return partial(backend.queue, bind(function, _Package(backend, folder)))
    searched = listed(folders, "") or tr("none is installed")
    raise NotInstalledError(
        tr(
            "`{name}` is neither one of ascendlab's built-in operators nor in an installed "
            "package (searched: {searched}). Install its package and source its "
            "bin/set_env.bash before Python starts, or call its project with `projects.load`.",
            name=name,
            searched=searched,
        )
    )
