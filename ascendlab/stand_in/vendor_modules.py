"""Python modules under the vendor's names. What they lack is refused by name."""

import difflib
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from ascendlab.errors import AscendLabError
from ascendlab.language import sentences, tr


class NotEmulatedError(AscendLabError, AttributeError):
    """A name that the vendor's module may have, and ours has not."""


class ModuleNotEmulatedError(AscendLabError, ModuleNotFoundError):
    """The same, for an `import`."""


_ADVICE: dict[str, str] = {}
"""By the name that is refused: an untranslated sentence on what to do instead."""
_OURS: set[str] = set()


def _refusal(name: str) -> str:
    parent, _, last = name.rpartition(".")
    known = [one for one in vars(sys.modules.get(parent, ModuleType(""))) if not one.startswith("_")]
    if name not in _ADVICE and (close := difflib.get_close_matches(last[:100], known, n=1, cutoff=0.85)):
        return tr(
            "There is no `{name}` here. Did you mean `{other}`?", name=name, other=f"{parent}.{close[0]}"
        )
    return sentences(tr("`{name}` is not emulated.", name=name), tr(_ADVICE[name]) if name in _ADVICE else "")


class _RefusingFinder:
    @staticmethod
    def find_spec(name: str, *more: object) -> None:
        if name.rpartition(".")[0] in _OURS:
            raise ModuleNotEmulatedError(_refusal(name), name=name)


def provide(name: str, members: Mapping[str, Any], advice: Mapping[str, str] = {}) -> ModuleType:
    """Make the module `name`, or fill the one that is being imported. A parent comes before its children."""

    def refuse(missing: str) -> NoReturn:
        raise NotEmulatedError(_refusal(f"{name}.{missing}"))

    module = sys.modules.setdefault(name, ModuleType(name))
    module.__spec__ = module.__spec__ or ModuleSpec(name, None, is_package=True)
    vars(module).update(members, __getattr__=refuse, __path__=[])
    if "." in name:
        parent, _, last = name.rpartition(".")
        setattr(sys.modules[parent], last, module)
    if not _OURS:
        sys.meta_path.append(_RefusingFinder)
    _OURS.add(name)
    _ADVICE.update({f"{name}.{missing}": text for missing, text in advice.items()})
    return module


def defined_in(module: ModuleType) -> dict[str, Any]:
    """Its own public functions and classes."""
    return {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    }
