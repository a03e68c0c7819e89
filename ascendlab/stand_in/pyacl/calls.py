"""Makes a function with pyACL's conventions from a C prototype.

A pointer is an `int`, and an array is a `list`, which brings its own length. What C writes through a pointer is
returned, and the status comes last. As in the vendor's, no other type will do, and there are no keywords.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from ascendlab.acl.arguments import COUNTED_BY
from ascendlab.acl.switch import current
from ascendlab.errors import AscendLabError
from ascendlab.language import tr
from ascendlab.spec import abi
from ascendlab.stand_in.pyacl import host_objects

_LENGTH_OF = COUNTED_BY | {"dimsRange": "dimsCount"}
_ADDRESS_BITS = (1 << 64) - 1


class CallError(AscendLabError, TypeError):
    """Arguments that pyACL does not take."""


def _is_result(parameter: abi.Parameter) -> bool:
    target = abi.pointee(parameter.type)
    return (
        target not in (None, "void", "char", *abi.STRUCTS)
        and "*" in parameter.type
        and "const" not in parameter.type
        and not _is_list(parameter)
    )


def _is_list(parameter: abi.Parameter) -> bool:
    return parameter.name in _LENGTH_OF and abi.pointee(parameter.type) not in (
        None,
        "void",
        "void*",
        *abi.STRUCTS,
    )


def _python_type(parameter: abi.Parameter) -> type | None:
    """None for a small number, which the vendor's parser takes from NumPy too."""
    if _is_list(parameter):
        return list
    if abi.pointee(parameter.type) == "char":
        return str
    return int if abi.ctype(parameter.type) in (ctypes.c_void_p, ctypes.c_size_t) else None


def check_type(function: str, name: str, value: object, wanted: type) -> None:
    if isinstance(value, wanted):
        return
    hint = ""
    if isinstance(value, tuple) and wanted is int:
        hint = tr("Most calls return their status too: write `pointer, ret = ...`.")
    elif isinstance(value, np.ndarray) and wanted is int:
        hint = tr("`acl.util.bytes_to_ptr` gives the address of an array's bytes.")
    message = tr(
        "{function} takes `{name}` as {wanted}, not {given}.",
        function=function,
        name=name,
        wanted=wanted.__name__,
        given=type(value).__name__,
    )
    raise CallError(f"{message} {hint}".strip())


def from_prototype(name: str, function: abi.Function) -> Callable[..., Any]:
    lists = {_LENGTH_OF[one.name]: one.name for one in function.parameters if _is_list(one)}
    results = [one for one in function.parameters if _is_result(one)]
    given = [one for one in function.parameters if one not in results and one.name not in lists]
    usage = f"{name}({', '.join(one.name for one in given)})"

    def call(*arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != len(given):
            raise CallError(tr("Call it as {usage}, with no keywords.", usage=usage))
        values = {one.name: value for one, value in zip(given, arguments, strict=True)}
        for one in given:
            if wanted := _python_type(one):
                check_type(name, one.name, values[one.name], wanted)
            if wanted is int:
                values[one.name] &= _ADDRESS_BITS
        values |= {length: len(values[items]) for length, items in lists.items()}
        if "dimsRange" in values:
            values["dimsRange"] = [limit for pair in values["dimsRange"] for limit in pair]
        for one in given:  # A list of buffers is counted by its list of descriptions, or the other way round.
            if (
                _is_list(one)
                and one.name != "dimsRange"
                and len(values[one.name]) != values[_LENGTH_OF[one.name]]
            ):
                other = lists[_LENGTH_OF[one.name]]
                raise CallError(
                    tr(
                        "{function} needs `{one}` and `{other}` of one length.",
                        function=name,
                        one=one.name,
                        other=other,
                    )
                )
        written = {one.name: abi.ctype(abi.pointee(one.type) or "")() for one in results}
        status = host_objects.check_call(name, values) or getattr(current().c, function.name)(
            *((values | written)[one.name] for one in function.parameters)
        )
        if abi.pointee(function.returns) not in (None, "char"):
            return status or 0
        return (*(_number(one) for one in written.values()), status) if written else status

    call.__name__, call.__qualname__, call.__doc__ = (
        name.rpartition(".")[2],
        name,
        f"{usage}\n\nIn C: {function.prototype}",
    )
    return call


def _number(written: Any) -> Any:
    return 0 if written.value is None else written.value
