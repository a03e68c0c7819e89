"""The user's Python functions: finding one in a file, calling it, and showing its exceptions."""

import inspect
import keyword
import os
import sys
import sysconfig
import traceback
import types
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError, is_machines_fault
from ascendlab.language import listed, printable, tr

Parameter = inspect.Parameter
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_LIBRARIES = (
    *(os.path.join(folder, "") for folder in (Path(__file__).parents[1], Path(np.__file__).parent)),
    *(os.path.join(sysconfig.get_path(name), "") for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)
_MOST_FRAMES = 4


class FunctionError(ArgumentError):
    """A function of the user's raised an exception, or returned what cannot be used."""

    raised = False


def at_users_line(error: BaseException) -> str:
    """As Python shows it, but only with the user's own frames."""
    frames = [
        one for one in traceback.extract_tb(error.__traceback__) if not one.filename.startswith(_LIBRARIES)
    ]
    lines = [*traceback.format_list(frames[-_MOST_FRAMES:]), *traceback.format_exception_only(error)]
    return printable("".join(lines).rstrip()[:4000])


@contextmanager
def blaming(sentence: str, but: type[Exception] | tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """An exception in the block is the user's. `sentence` introduces it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, but) or is_machines_fault(error):
            raise
        failure = FunctionError(f"{sentence}\n{at_users_line(error)}")
        failure.raised = True
        raise failure from None


def _forget_siblings(folder: str, known: set[str]) -> None:
    """An edited sibling is then read again by the next `verify`, and another folder's does not meet it."""
    with suppress(ValueError):
        sys.path.remove(folder)
    for name in sys.modules.keys() - known:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
        if file.startswith(os.path.join(folder, "")) and not file.startswith(_LIBRARIES):
            del sys.modules[name]


def run_file(path: Path, cleanup: ExitStack) -> types.ModuleType:
    folder, module = str(path.resolve().parent), types.ModuleType(f"_ascendlab_{path.stem}")
    module.__file__ = str(path.absolute())
    sys.path.insert(0, folder)
    cleanup.callback(_forget_siblings, folder, set(sys.modules))
    sys.modules[module.__name__] = module  # `dataclass` looks there.
    cleanup.callback(sys.modules.pop, module.__name__, None)
    with blaming(tr("{file} cannot be loaded:", file=path)):
        exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def find_function(given: Any, cleanup: ExitStack) -> Callable[..., Any]:
    """`given` is a function, or "FILE.py:FUNCTION". The file's folder can be imported from until `cleanup`."""
    if callable(given):
        return given  # type: ignore[no-any-return]
    file, _, name = str(given).replace("：", ":").rpartition(":")
    if not isinstance(given, str) or not file or not name.isidentifier():
        raise ArgumentError(
            tr(
                "{given!r:.200} names no function. Write FILE.py:FUNCTION, as in `golden.py:add`.",
                given=given,
            )
        )
    path = Path(given[: len(file)]).expanduser()
    if not path.is_file():
        raise ArgumentError(tr("There is no file {path}.", path=path))
    module = run_file(path, cleanup)
    if not callable(function := getattr(module, name, None)):
        own = (key for key, one in vars(module).items() if getattr(one, "__module__", "") == module.__name__)
        raise ArgumentError(
            tr(
                "{file} has no function `{name}`. It has: {known}.",
                file=path,
                name=name,
                known=listed(own, "") or tr("none"),
            )
        )
    return function  # type: ignore[no-any-return]


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    if isinstance(function, np.ufunc):
        return [Parameter(f"x{number + 1}", Parameter.POSITIONAL_ONLY) for number in range(function.nin)]
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return [Parameter("inputs", Parameter.VAR_POSITIONAL)]


def required_names(function: Callable[..., Any]) -> list[str]:
    """Its positional parameters that have no default."""
    return [
        one.name for one in parameters_of(function) if one.kind in _POSITIONAL and one.default is one.empty
    ]


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


class Function:
    """A function of the inputs and attributes. Each parameter takes what has its name, or else the next in order."""

    def __init__(
        self,
        function: Callable[..., Any],
        inputs: Sequence[str],
        attributes: Sequence[str],
        optional: Sequence[str] = (),
    ) -> None:
        self._function, self._parameters = function, parameters_of(function)
        self.name = getattr(function, "__name__", type(function).__name__)
        own = {one.name: one for one in self._parameters}
        kinds = {one.kind for one in self._parameters}
        self._attributes = {_python_name(name): name for name in attributes if _python_name(name) in own}
        free = [name for name, one in own.items() if one.kind in _POSITIONAL and name not in self._attributes]
        named = [name for name in own if name in inputs and name not in self._attributes]
        needed = [name for name in inputs if name not in optional]
        if set(needed) <= set(named) and set(free[: len(needed)]) <= set(named):
            self._inputs = {name: name for name in named}
            free = [name for name in free if name not in named]
        else:
            self._inputs = {}
        rest = [name for name in inputs if name not in self._inputs.values()]
        unclaimed = [name for name in attributes if name not in self._attributes.values()]
        # With too few parameters for all, those at the end are the attributes', and not the optional inputs'.
        while rest and rest[-1] in optional and len(rest) + len(unclaimed) > len(free) >= len(unclaimed) > 0:
            rest.pop()
        self._inputs |= dict(zip(free, rest, strict=False))
        self._more_inputs = rest[len(free) :] if Parameter.VAR_POSITIONAL in kinds else []
        free = free[len(rest) :]
        if len(free) != len(unclaimed):
            free = [name for name in free if own[name].default is Parameter.empty]
        self._attributes |= dict(zip(free, unclaimed, strict=False))
        self._more_attributes = unclaimed[len(free) :] if Parameter.VAR_KEYWORD in kinds else []
        self.takes = {*self._inputs.values(), *self._more_inputs}
        """The names of the inputs that it is given."""
        unfilled = [
            one
            for one in self._parameters
            if one.default is one.empty
            and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
            and one.name not in self._inputs | self._attributes
        ]
        if unfilled or not self.takes >= set(needed):
            raise ArgumentError(
                tr(
                    "`{function}` takes ({parameters}), but the inputs are ({inputs}) and the attributes are "
                    "({attributes}).",
                    function=self.name,
                    parameters=", ".join(own),
                    inputs=", ".join(inputs),
                    attributes=", ".join(attributes),
                )
            )

    def __call__(self, inputs: Mapping[str, Any], attributes: Mapping[str, Any]) -> Any:
        """It gets copies, so it may change them."""

        def copy(value: Any) -> Any:
            return [one.copy() for one in value] if isinstance(value, list) else np.copy(value)

        positional, named = [], {name: attributes[name] for name in self._more_attributes}
        for one in self._parameters:
            if one.kind == one.VAR_POSITIONAL:
                positional += [copy(inputs[name]) for name in self._more_inputs if inputs[name] is not None]
            elif one.kind != one.VAR_KEYWORD:
                value = None if one.default is one.empty else one.default
                if one.name in self._attributes:
                    value = attributes[self._attributes[one.name]]
                elif one.name in self._inputs and inputs[self._inputs[one.name]] is not None:
                    value = copy(inputs[self._inputs[one.name]])
                if one.kind == one.KEYWORD_ONLY:
                    named[one.name] = value
                else:
                    positional.append(value)
        with warnings.catch_warnings():
            warnings.simplefilter(
                "ignore", RuntimeWarning
            )  # NumPy's, about inputs that the user did not choose.
            return self._function(*positional, **named)
