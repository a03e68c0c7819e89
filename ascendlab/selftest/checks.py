"""What the self-test runs. Each check returns a result, and the same in float64 from NumPy's own formula."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab import acl, ops, projects, workbook
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.programs import build_and_run
from ascendlab.cann.builds import Options, find_route
from ascendlab.cann.toolkit import ToolError
from ascendlab.emulator.builtin_ops import OPERATORS as BUILT_IN
from ascendlab.emulator.builtin_ops.cube import multiplies_float32
from ascendlab.errors import AscendLabError
from ascendlab.language import tr
from ascendlab.spec.dtypes import Array
from ascendlab.system.time_limit import TimeLimit

ROUTES = ("aclnn", "om", "kernel", "project", "program")
TOLERANCES = {"float16": 4e-3, "float32": 1e-4}

# No length is a multiple of 32 bytes, so every tail is exercised.
_LENGTH, _M, _K, _N = (10007,), 37, 50, 21
_OPERATORS: dict[str, tuple[list[tuple[int, ...]], dict[str, float], Callable[..., Any]]] = {
    "add": ([_LENGTH] * 2, {"alpha": 1.5}, lambda x, y: x + 1.5 * y),
    "adds": ([_LENGTH], {"other": 0.75, "alpha": 1.5}, lambda x: x + 1.5 * 0.75),
    "tanh": ([_LENGTH], {}, np.tanh),
    "addcmul": ([_LENGTH] * 3, {"value": 0.5}, lambda x, a, b: x + 0.5 * a * b),
    "addcdiv": ([_LENGTH] * 3, {"value": 0.5}, lambda x, a, b: x + 0.5 * a / b),
    "addr": (
        [(_M, _N), (_M,), (_N,)],
        {"beta": 0.5, "alpha": 1.5},
        lambda x, a, b: x / 2 + 1.5 * np.outer(a, b),
    ),
    "addmv": ([(_M,), (_M, _K), (_K,)], {"beta": 0.5, "alpha": 1.5}, lambda x, a, b: x / 2 + 1.5 * a @ b),
    "addmm": (
        [(_M, _N), (_M, _K), (_K, _N)],
        {"beta": 0.5, "alpha": 1.5},
        lambda x, a, b: x / 2 + 1.5 * a @ b,
    ),
}
OPERATORS = tuple(_OPERATORS)


@dataclass(frozen=True)
class Check:
    operator: str
    route: str
    dtype: str
    run: Callable[[], tuple[Array, Array]]


def _inputs(shapes: list[tuple[int, ...]], dtype: str) -> list[Array]:
    """Of both signs, and far enough from 0 to divide by."""
    random = np.random.default_rng(35)
    return [
        (random.uniform(0.25, 1, shape) * random.choice([-1, 1], shape)).astype(dtype) for shape in shapes
    ]


def _operator(name: str, route: str, dtype: str) -> tuple[Array, Array]:
    shapes, scalars, formula = _OPERATORS[name]
    arrays = _inputs(shapes, dtype)
    return getattr(ops, name)(*arrays, **scalars, via=route), formula(*(a.astype(float) for a in arrays))


def lacking(check: Check) -> str:
    """Why the current device cannot do this check; empty if nothing is known against it."""
    backend = acl.current()
    chip, is_product = backend.chip, check.operator in ("addmm", "addmv")
    if is_product and check.route != "kernel" and check.dtype == "float32" and not multiplies_float32(chip):
        return tr("on an {chip}, the built-in operator multiplies only float16", chip=chip.name)
    if (check.operator, check.route, chip.family) == ("addmm", "kernel", "ascend310b"):
        with suppress(ToolError):  # The check itself then says that nothing can build a kernel.
            if isinstance(backend, NpuBackend) and find_route(backend.cann, chip) == "cmake":
                return tr(
                    "this CANN builds kernels with CMake, which first compiles for a chip that has no Fixpipe"
                )
    return ""


def unsupported(check: Check) -> str:
    """Why the device may refuse this check. A board often has more than its documentation says, so it is tried."""
    chip = acl.current().chip
    declared = [one for one in BUILT_IN.values() if one.name.lower() == check.operator]
    if check.route == "aclnn" and chip.family in declared[0].missing_on:
        return tr(
            "the vendor's documentation lists aclnn{operator} as not supported on an {chip}",
            operator=declared[0].name,
            chip=chip.name,
        )
    return ""


def _project() -> tuple[Array, Array]:
    x, y = _inputs([(8, 2048)] * 2, "float16")
    return projects.load(workbook.data("operator_project/AddCustom"))(x, y), x.astype(float) + y


def _program() -> tuple[Array, Array]:
    backend, source = acl.current(), Path(__file__).with_name("square.asc")
    with tempfile.TemporaryFile() as printed:
        report = build_and_run(backend, [source], Options(), limit=TimeLimit(60, ""), output=printed)
        printed.seek(0)
        said = printed.read().decode(errors="replace")
    values = [float(line.split()[1]) for line in said.splitlines() if line.startswith("result ")]
    if report.exit_status:
        raise AscendLabError(
            tr("The program ended with status {status}: {said}", status=report.exit_status, said=said)
        )
    return np.array(values, np.float32), np.arange(64.0) ** 2


def all_checks() -> Iterator[Check]:
    """The routes that are least likely to leave a device unusable come first."""
    for route in ROUTES[:3]:
        for name in OPERATORS:
            yield from (
                Check(name, route, dtype, partial(_operator, name, route, dtype)) for dtype in TOLERANCES
            )
    yield Check("AddCustom", "project", "float16", _project)
    yield Check("square", "program", "float32", _program)
