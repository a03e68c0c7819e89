"""The C functions as Python callables. It is the same code whether the emulator or CANN is behind them."""

import ctypes
import os
from collections.abc import Callable
from typing import Any, Protocol

from ascendlab.acl.arguments import COUNTED_BY, converter, length
from ascendlab.errors import ArgumentError
from ascendlab.language import tr, translatable
from ascendlab.spec import abi


class Library(Protocol):
    def address_of(self, function: abi.Function) -> int:
        """A pointer to the C function. Raises an `AscendLabError` if there is none."""

    def perform(self, pointer: Callable[..., Any], values: list[Any]) -> Any:
        """Make the call, and raise what went wrong in it and could not cross the C frames."""


def _counted(function: abi.Function) -> list[tuple[int, int, bool]]:
    names = [parameter.name for parameter in function.parameters]
    return [
        (index, names.index(COUNTED_BY[name]), abi.pointee(c_type) == "void")
        for index, (c_type, name) in enumerate(function.parameters)
        if COUNTED_BY.get(name) in names
    ]


def _explain(function: abi.Function, arguments: tuple[Any, ...]) -> ArgumentError:
    if len(arguments) != len(function.parameters):
        count = len(function.parameters)
        return ArgumentError(
            tr(
                "{function} takes {expected} arguments, not {given}: {prototype}",
                function=function.name,
                expected=count,
                given=len(arguments),
                prototype=function.prototype,
            )
        )
    for parameter, value in zip(function.parameters, arguments, strict=True):
        try:
            abi.ctype(parameter.type).from_param(converter(parameter)(value))
        except (TypeError, ValueError, ctypes.ArgumentError) as error:
            return ArgumentError(
                tr(
                    "{function} cannot take this {type} as `{parameter}`: {error}.",
                    function=function.name,
                    type=type(value).__name__,
                    parameter=" ".join(parameter),
                    error=error,
                )
            )
    return ArgumentError(tr("These arguments do not fit {prototype}", prototype=function.prototype))


def bind(function: abi.Function, library: Library) -> Callable[..., Any]:
    gives_text = abi.pointee(function.returns) == "char"
    returns = ctypes.c_char_p if gives_text else abi.ctype(function.returns)
    prototype = ctypes.CFUNCTYPE(returns, *(abi.ctype(parameter.type) for parameter in function.parameters))
    pointer, perform = prototype(library.address_of(function)), library.perform
    converters, counted = [converter(parameter) for parameter in function.parameters], _counted(function)

    def call(*arguments: Any) -> Any:
        try:
            values = [convert(value) for convert, value in zip(converters, arguments, strict=True)]
        except ArgumentError:
            raise
        except (TypeError, ValueError, ctypes.ArgumentError):
            raise _explain(function, arguments) from None
        for buffer, count, in_bytes in counted:
            held = length(arguments[buffer], in_bytes=in_bytes)
            if held is not None and values[count] > held:
                raise ArgumentError(
                    tr(
                        translatable(
                            "{function}: `{counter}` is {count}, and `{buffer}` holds only {held} bytes."
                        )
                        if in_bytes
                        else translatable(
                            "{function}: `{counter}` is {count}, and `{buffer}` holds only {held} elements."
                        ),
                        function=function.name,
                        counter=function.parameters[count].name,
                        count=values[count],
                        buffer=function.parameters[buffer].name,
                        held=held,
                    )
                )
        try:
            result = perform(pointer, values)
        except ctypes.ArgumentError:
            raise _explain(function, arguments) from None
        return os.fsdecode(result) if gives_text and result is not None else result

    call.__name__ = call.__qualname__ = function.name
    call.__doc__ = function.prototype
    return call


class Binding:
    """Has each function of the table as an attribute, bound on first use."""

    def __init__(self, make: Callable[[abi.Function], Callable[..., Any]]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in abi.FUNCTIONS:
            raise AttributeError(name)
        call = self._make(abi.FUNCTIONS[name])
        setattr(self, name, call)
        return call
