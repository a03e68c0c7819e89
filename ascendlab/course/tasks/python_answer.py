"""Runs a Python answer by itself, as the grader will: without the notebook's names, or the files beside it."""

import builtins
import linecache
import traceback
from pathlib import Path
from typing import Any

from ascendlab.files import working_folder
from ascendlab.jupyter import notebook_folder
from ascendlab.language import sentences, tr, translatable
from ascendlab.verifying.outcome import Outcome

FILE = "<answer>"  # Not CELL, which linecache would share with every other user of that name.
_USUAL_IMPORTS = {
    "np": "import numpy as np",
    **{name: f"from ascendlab import {name}" for name in ("acl", "kernels", "ops", "workbook")},
    **{name: f"from ctypes import {name}" for name in ("byref", "c_uint64", "c_void_p")},
    **{name: f"import {name}" for name in ("ascendlab", "ctypes", "json", "math")},
}


def _import(name: str, *others: Any, **named: Any) -> Any:
    module, top = builtins.__import__(name, *others, **named), name.partition(".")[0]
    own = builtins.__import__(top) if top else module
    paths = [*getattr(own, "__path__", ())] or [getattr(own, "__file__", None) or "/"]
    is_beside = Path(paths[0]).absolute().parent in (notebook_folder(), working_folder())
    if top == "__main__" or is_beside and top != "ascendlab" and Path(paths[0]).name:
        raise ModuleNotFoundError(f"No module named {top!r}", name=top)
    return module


def define(answer: str, names: dict[str, Any]) -> None:
    """Runs `answer` in `names`."""
    linecache.cache[FILE] = (len(answer), None, answer.splitlines(keepends=True), FILE)
    names |= {"__name__": "answer", "__builtins__": vars(builtins) | {"__import__": _import}}
    exec(compile(answer, FILE, "exec", dont_inherit=True), names)


def _stand_alone(error: BaseException) -> str:
    if type(error) not in (NameError, ModuleNotFoundError):
        return ""
    name = getattr(error, "name", "")
    return sentences(
        tr("An answer must stand alone: it is checked and graded without your other cells and files."),
        tr("Add `{line}` to this cell.", line=_USUAL_IMPORTS[name])
        if name in _USUAL_IMPORTS
        else tr("If `{name}` comes from one of those, copy it into this cell.", name=name),
    )


def raised(error: BaseException) -> Outcome:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
    text = error.msg if isinstance(error, SyntaxError) else str(error)[:500]
    message = (
        translatable("Line {line} raises {type}: {text}")
        if line
        else translatable("The call raises {type}: {text}")
    )
    advice = _stand_alone(error)
    said = tr(message, line=line, type=type(error).__name__, text=text + tr(".") * bool(advice))
    return Outcome("exception", sentences(said, advice))
