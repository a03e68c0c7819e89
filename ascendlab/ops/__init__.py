"""The documented operators. NumPy in, NumPy out, on the current backend, by the route that `via` names.

- "aclnn": the built-in operator's two phases.
- "om": single-operator models, converted for these shapes and executed with `aclopExecuteV2`.
- "kernel": ascendlab's own Ascend C kernel, by direct call.

Types, broadcasting and errors follow CANN's rules, which docs/operators.md lists.
"""

from importlib import import_module
from typing import Any, Literal

from numpy.typing import ArrayLike

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.ops import tiling
from ascendlab.ops.call import check_call
from ascendlab.ops.example_kernels import KERNEL_FOLDER, kernel_source, launches
from ascendlab.spec.dtypes import Array

__all__ = [
    "KERNEL_FOLDER",
    "add",
    "addcdiv",
    "addcmul",
    "addmm",
    "addmv",
    "addr",
    "adds",
    "kernel_source",
    "launches",
    "tanh",
    "tiling",
]

Route = Literal["kernel", "aclnn", "om"]
_ROUTES = ("kernel", "aclnn", "om")


def _run(
    name: str, via: str, arrays: dict[str, ArrayLike], scalars: dict[str, Any], mode: int | None = None
) -> Array:
    if via not in _ROUTES:
        raise ArgumentError(
            tr(
                "via={via!r} is not a route. Choose one of {names}.",
                via=via,
                names=listed(map(repr, _ROUTES), ""),
            )
        )
    call = check_call(name, arrays, scalars, mode, own_kernel=via == "kernel")
    result: Array = import_module(f"{__name__}.{via}_route").run(call)
    return result


def add(x: ArrayLike, y: ArrayLike, alpha: complex = 1, *, via: Route = "aclnn") -> Array:
    """x + alpha * y, with broadcasting."""
    return _run("add", via, {"x": x, "y": y}, {"alpha": alpha})


def adds(x: ArrayLike, other: complex, alpha: complex = 1, *, via: Route = "aclnn") -> Array:
    """x + alpha * other, where `other` is a number."""
    return _run("adds", via, {"x": x}, {"other": other, "alpha": alpha})


def tanh(x: ArrayLike, *, via: Route = "aclnn") -> Array:
    """The hyperbolic tangent. Integers give float32."""
    return _run("tanh", via, {"x": x}, {})


def addcdiv(x: ArrayLike, t1: ArrayLike, t2: ArrayLike, value: float = 1, *, via: Route = "aclnn") -> Array:
    """x + value * (t1 / t2), with broadcasting."""
    return _run("addcdiv", via, {"x": x, "t1": t1, "t2": t2}, {"value": value})


def addcmul(x: ArrayLike, t1: ArrayLike, t2: ArrayLike, value: float = 1, *, via: Route = "aclnn") -> Array:
    """x + value * (t1 * t2), with broadcasting."""
    return _run("addcmul", via, {"x": x, "t1": t1, "t2": t2}, {"value": value})


def addmm(
    x: ArrayLike,
    mat1: ArrayLike,
    mat2: ArrayLike,
    beta: float = 1,
    alpha: float = 1,
    *,
    cube_math_type: int = 0,
    via: Route = "aclnn",
) -> Array:
    """beta * x + alpha * (mat1 @ mat2). The inputs keep their precision unless `cube_math_type` lowers it."""
    arrays = {"x": x, "mat1": mat1, "mat2": mat2}
    return _run("addmm", via, arrays, {"beta": beta, "alpha": alpha}, cube_math_type)


def addmv(
    x: ArrayLike,
    mat: ArrayLike,
    vec: ArrayLike,
    beta: float = 1,
    alpha: float = 1,
    *,
    cube_math_type: int = 0,
    via: Route = "aclnn",
) -> Array:
    """beta * x + alpha * (mat @ vec). The inputs keep their precision unless `cube_math_type` lowers it."""
    return _run(
        "addmv", via, {"x": x, "mat": mat, "vec": vec}, {"beta": beta, "alpha": alpha}, cube_math_type
    )


def addr(
    x: ArrayLike, vec1: ArrayLike, vec2: ArrayLike, beta: float = 1, alpha: float = 1, *, via: Route = "aclnn"
) -> Array:
    """beta * x + alpha * outer(vec1, vec2)."""
    return _run("addr", via, {"x": x, "vec1": vec1, "vec2": vec2}, {"beta": beta, "alpha": alpha})
