"""Loads a toolkit's shared libraries, and finds each C function in them."""

import ctypes
from contextlib import suppress
from pathlib import Path

from ascendlab import abi
from ascendlab.errors import AscendLabError
from ascendlab.toolchain.cann import RUNTIME, Cann, NoNpuError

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
            raise NoNpuError("load the runtime", str(error)) from None

    def load(self, path: Path, *, shared: bool = False) -> ctypes.CDLL:
        """With `shared`, libraries that are loaded later can use its symbols."""
        if path not in self._loaded:
            try:
                self._loaded[path] = ctypes.CDLL(
                    str(path), ctypes.RTLD_GLOBAL if shared else ctypes.RTLD_LOCAL
                )
            except OSError as error:
                raise MissingFunctionError(
                    f"{path.name} cannot be loaded: {error}. {self._advice(error)}"
                ) from None
        return self._loaded[path]

    def _advice(self, error: OSError) -> str:
        if "libascend_hal" in str(error):
            return (
                "That library is the driver's: install the NPU driver, and put "
                "/usr/local/Ascend/driver/lib64/driver on LD_LIBRARY_PATH before Python starts."
            )
        if "cannot open shared object" in str(error):
            return (
                f"Run `source {self._cann.set_env or 'set_env.sh'}`, and start Python or Jupyter again from that "
                "shell: a running process does not see a change to LD_LIBRARY_PATH."
            )
        return "Check that the toolkit is whole, is for this machine's architecture, and matches its driver."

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
                f"This CANN (version {self._cann.version}) has no `{function.name}` in {function.library}."
            )
        package = "the toolkit again"
        if function.library == "libopapi.so":
            package = "the operator package for your chip (Ascend-cann-kernels; from 8.5, Ascend-cann-*-ops)"
        raise MissingFunctionError(
            f"`{function.name}` is in {function.library}, which {self._cann.root} lacks. Install {package}."
        )
