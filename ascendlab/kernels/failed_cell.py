"""Keeps a notebook from launching the earlier kernel of a cell that has since failed."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping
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
                "`{name}` cannot be launched: its cell failed to compile when it last ran. "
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


def _cell_id() -> str:
    """Empty where the front end gives none."""
    return cell.id if (cell := running_cell()) else ""


def _code(text: str) -> str:
    closed, end, rest = text.rpartition("*/")
    return mask(closed + end + rest.replace("/*", "//"))  # An unclosed comment would hide the kernels.


def _seems_to_define(code: str, name: str) -> bool:
    """With a slip in the kernel's head, or through a macro. A call or an inline helper does not count."""
    heads = re.findall(rf"([^;{{}}]*)\b{name}\s*[(（]([^;{{}}]*)", code)
    return bool(re.search(rf"(?m)^[A-Z_]+\(\s*{name}\b", code)) or any(
        "inline" not in before
        and ("__glob" in before or re.search(r"(?:__gm__[^()]*\*|GM_ADDR)\s*\w", after))
        for before, after in heads
    )


def is_meant_as_ascendc(text: str) -> bool:
    """For a cell that IPython could not read: its magic is misplaced, misspelt or missing."""
    text = re.sub(r"(?s)(\"{3}|'{3}).*?\1", "", text)
    if magic := re.search(r"(?m)^\s*[%％]+ *(\w+)", text):
        return bool(difflib.get_close_matches(magic[1].lower(), ["ascendc"]))
    return "__global__" in _code(text)


class CellKernels:
    """The kernels that `%%ascendc` cells have put among a notebook's `names`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._owners: dict[str, str] = {}
        """For each name, the id of the cell that set it last."""
        self._defined: defaultdict[str, set[str]] = defaultdict(set)
        self._refusals: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def refusals(self) -> Mapping[str, str]:
        """For the running cell's `Recipe`, through which they reach aliases and derived kernels."""
        return self._refusals[_cell_id()]

    def define(self, module: Module) -> None:
        cell = _cell_id()
        for name in list(self._refusals[cell] if cell else module):
            self._refusals[cell].pop(name, None)
            if self._owners.get(name) == cell and isinstance(self._names.get(name), FailedKernel):
                del self._names[name]
        self._names.update(module)
        self._owners |= dict.fromkeys(module, cell)
        self._defined[cell].update(module)

    def fail(self, text: str, error: BaseException, *, is_program: bool = False) -> None:
        """The running cell has failed. Without a cell id, which kernels it had is a guess from `text`."""
        code, cell = _code(text), _cell_id()
        declared = set(re.findall(r"__global__[^;{}]{0,200}?\bvoid\s+(\w+)", code))
        earlier = {
            name for name in self._defined[cell] if cell or name in declared or _seems_to_define(code, name)
        }
        taken = {name for name in earlier if self._owners[name] == cell} | (set() if is_program else declared)
        for name in earlier | taken:
            failed = FailedKernel(name, str(error).partition("\n")[0])
            self._refusals[cell][name] = repr(failed)
            if name in taken and isinstance(self._names.get(name, failed), (Kernel, FailedKernel)):
                self._names[name], self._owners[name] = failed, cell
