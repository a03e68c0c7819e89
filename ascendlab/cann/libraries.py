"""Loads a toolkit's shared libraries, and finds each C function in them."""

import ctypes
from contextlib import suppress
from pathlib import Path

from ascendlab.cann.toolkit import RUNTIME, Cann, NoNpuError
from ascendlab.errors import AscendLabError
from ascendlab.language import sentences, tr, translatable
from ascendlab.spec import abi

_PARTS = {
    RUNTIME: ("libacl_rt.so", "libacl_op_executor.so", "libacl_mdl.so"),
    "libopapi.so": ("libopapi_math.so", "libopapi_nn.so", "libaclnn_math.so", "libaclnn_ops_infer.so"),
}
"""Where other releases keep the functions of these two."""


class MissingFunctionError(AscendLabError):
    """The installed toolkit lacks a library, or its version lacks a function."""


def address_in(library: ctypes.CDLL, name: str) -> int | None:
    with suppress(AttributeError):
        return ctypes.cast(library[name], ctypes.c_void_p).value
    return None


class Libraries:
    def __init__(self, cann: Cann) -> None:
        self._cann, self._loaded = cann, dict[Path, ctypes.CDLL]()
        try:
            self.named(RUNTIME)
        except MissingFunctionError as error:
            raise NoNpuError(translatable("load the runtime"), str(error)) from None

    def load(self, path: Path, *, shared: bool = False) -> ctypes.CDLL:
        """With `shared`, libraries that are loaded later can use its symbols."""
        if path not in self._loaded:
            try:
                self._loaded[path] = ctypes.CDLL(
                    str(path), ctypes.RTLD_GLOBAL if shared else ctypes.RTLD_LOCAL
                )
            except OSError as error:
                problem = tr("{library} cannot be loaded: {error}.", library=path.name, error=error)
                raise MissingFunctionError(sentences(problem, self._advice(error))) from None
        return self._loaded[path]

    def _advice(self, error: OSError) -> str:
        if "libascend_hal" in str(error):
            return tr(
                "That library is the driver's: install the NPU driver, and put "
                "/usr/local/Ascend/driver/lib64/driver on LD_LIBRARY_PATH before Python starts."
            )
        if "cannot open shared object" in str(error):
            return tr(
                "Run `source {script}`, and start Python or Jupyter again from that "
                "shell: a running process does not see a change to LD_LIBRARY_PATH.",
                script=self._cann.set_env or "set_env.sh",
            )
        return tr(
            "Check that the toolkit is whole, is for this machine's architecture, and matches its driver."
        )

    def named(self, name: str) -> ctypes.CDLL | None:
        # Built-in operators stay private, or they would shadow a custom operator of the same name.
        path = self._cann.library(name)
        return self.load(path, shared=not name.startswith(("libopapi", "libaclnn"))) if path else None

    def address_of(self, function: abi.Function) -> int:
        names, present = (function.library, *_PARTS.get(function.library, ())), False
        for library in filter(None, map(self.named, names)):
            present = True
            if address := address_in(library, function.name):
                return address
        if present:
            raise MissingFunctionError(
                tr(
                    "This CANN (version {version}) has no `{function}` in {library}.",
                    version=self._cann.version,
                    function=function.name,
                    library=function.library,
                )
            )
        package = tr("the toolkit again")
        if function.library == "libopapi.so":
            package = tr(
                "the operator package for your chip (Ascend-cann-kernels; from 8.5, Ascend-cann-*-ops)"
            )
        raise MissingFunctionError(
            tr(
                "`{function}` is in {library}, which {root} lacks. Install {package}.",
                function=function.name,
                library=function.library,
                root=self._cann.root,
                package=package,
            )
        )
