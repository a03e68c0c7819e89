"""Keeps a notebook from launching the earlier kernel of a cell that has since failed."""

import re
from typing import Any, NoReturn

from ascendlab.compiler.text import mask
from ascendlab.errors import AscendLabError
from ascendlab.jupyter import running_cell
from ascendlab.kernels.kernel import Kernel, Module
from ascendlab.language import sentences, tr


class FailedKernel:
    """Has a kernel's name, and says on any use that its cell failed."""

    def __init__(self, name: str, reason: str) -> None:
        self._name, self._reason = name, reason

    def __repr__(self) -> str:
        return sentences(
            tr(
                "`{name}` cannot be launched: its %%ascendc cell failed to compile when it last ran. "
                "Fix that cell, and run it again.",
                name=self._name,
            ),
            self._reason and tr("It failed with: {reason}", reason=self._reason),
        )

    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise AscendLabError(repr(self))

    __getitem__ = __call__ = _refuse

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # IPython looks for ways to display it.
            raise AttributeError(name)
        self._refuse()


class CellKernels:
    """The kernels that `%%ascendc` cells have put among a notebook's `names`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._cells: dict[str, str] = {}
        """For each kernel, the id of its cell, where the front end gives one."""

    def define(self, module: Module) -> None:
        self._names.update(module)
        self._cells |= dict.fromkeys(module, cell[0] if (cell := running_cell()) else "")

    def fail(self, text: str, error: BaseException) -> None:
        """The running cell has failed. `text` does not compile, so which kernels it has is partly a guess."""
        code, cell = mask(text), running_cell()
        declared = re.findall(r"__global__[^;{}]{0,200}?\bvoid\s+(\w+)", code)
        mentioned = re.findall(r"(?<![\w.>:])(\w+)\s*\(", code) + re.findall(r"\b[A-Z_]+\(\s*(\w+)", code)
        earlier = [name for name, own in self._cells.items() if name in mentioned or cell and own == cell[0]]
        for name in (*declared, *earlier):
            if name not in self._names or isinstance(self._names[name], (Kernel, FailedKernel)):
                self._names[name] = FailedKernel(name, str(error).partition("\n")[0])
