"""How long `ascendlab verify` takes on AddCustom, and how many slips in correct kernels it finds."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import ascendlab
from ascendlab import acl, kernels, ops, projects, workbook
from ascendlab.compiler.native import build_everything
from ascendlab.course.catalogue import find_exercise
from ascendlab.course.tasks.answer_files import folder_with
from ascendlab.course.tasks.project import split_files
from ascendlab.errors import AscendLabError
from ascendlab.findings import first_error
from ascendlab.spec.chips import DEFAULT_CHIP
from benchmarks.measure import report, seconds
from benchmarks.verify_mutations import MUTATIONS, Mutation

Files = Mapping[str, str]
ADD_CUSTOM = workbook.data("operator_project/AddCustom")
BOTH = (np.float16, np.float32)


@dataclass(frozen=True)
class Subject:
    files: Files
    load: Callable[[Path], Any]
    reference: Callable[..., Any]
    direct: Callable[[Any, Callable[..., Any], int], Any]
    """Calls it without `verify`, given a function that draws an array of a shape, and a size."""
    dtypes: tuple[Any, ...] = (np.float32,)
    options: Mapping[str, Any] = field(default_factory=dict)


def files_in(folder: Path) -> Files:
    return {str(path.relative_to(folder)): path.read_text("utf-8") for path in sorted(folder.rglob("*.*"))}


def filled(launch: Callable[..., Any], *inputs: Any, shape: Any = None, after: Any = ()) -> Any:
    out = np.zeros(shape or inputs[0].shape, np.float32 if shape else inputs[0].dtype)
    launch(*inputs, out, *after)
    return out


def example(name: str, inputs: int, reference: Callable[..., Any], *scalars: float) -> Subject:
    def load(folder: Path) -> Callable[..., Any]:
        kernel = kernels.load(folder / f"{name}.asc")[f"{name}_kernel"]

        def launch(*arrays: Any) -> Any:
            z = arrays[-1]
            plan = ops.tiling.vector_tiling(z.size, z.dtype, op=name)
            return kernel.specialize(z.dtype)[max(plan.cores, 1)](*arrays, *scalars, plan.struct())

        forms: list[Callable[..., Any]] = [
            lambda x, y: launch(x, y),
            lambda x, y, z: launch(x, y, z),
            lambda x, t1, t2, z: launch(x, t1, t2, z),
        ]
        return forms[inputs - 1]

    def direct(target: Any, draw: Callable[..., Any], size: int) -> Any:
        return filled(target, *(draw(size) for _ in range(inputs)))

    return Subject(files_in(ops.KERNEL_FOLDER), load, reference, direct, BOTH, {"dtypes": BOTH})


def load_addmv(folder: Path) -> Callable[..., Any]:
    kernel = kernels.load(folder / "addmv.asc").addmv_kernel

    def addmv(x: Any, mat: Any, vec: Any, z: Any) -> Any:
        plan = ops.tiling.addmv_tiling(mat.shape[0], mat.shape[1], z.dtype)
        return kernel.specialize(z.dtype, z.dtype)[max(plan.cores, 1)](x, mat, vec, z, 0.5, 2, plan.struct())

    return addmv


def solution(
    name: str, reference: Callable[..., Any], direct: Any, dtype: Any = np.float32, **options: Any
) -> Subject:
    exercise = find_exercise(name)
    if given := exercise.kind == "operator":
        files = {**split_files(exercise.solution), **exercise.given}
    else:
        files = {"kernel.asc": exercise.solution}

    def load(folder: Path) -> Any:
        return projects.load(folder) if given else next(iter(kernels.load(folder / "kernel.asc").values()))

    return Subject(files, load, reference, direct, (dtype,), options)


def subjects() -> dict[str, Subject]:
    def elementwise(inputs: int) -> Any:
        return lambda kernel, draw, n: filled(kernel[8], *(draw(n) for _ in range(inputs)), after=[n])

    def matrices(n: int) -> list[tuple[int, int]]:
        return [(n // 61 + 1, 61), (3, n // 3 + 1)]

    return {
        "AddCustom": Subject(
            files_in(ADD_CUSTOM),
            projects.load,
            np.add,
            lambda add, draw, n: add(draw((2, n)), draw((2, n))),
            BOTH,
        ),
        "add": example("add", 2, lambda x, y: x + 0.3 * y, 0.3),
        "tanh": example("tanh", 1, np.tanh),
        "addcdiv": example("addcdiv", 3, lambda x, t1, t2: x + 1.5 * t1 / t2, 1.5),
        "addmv": Subject(
            files_in(ops.KERNEL_FOLDER),
            load_addmv,
            lambda x, mat, vec: 0.5 * x + 2 * (mat @ vec),
            lambda addmv, draw, n: np.concatenate(
                [filled(addmv, draw(m), draw((m, k)), draw(k)) for m, k in matrices(n)]
            ),
            BOTH,
            {"dtypes": BOTH, "shapes": {"x": "M", "mat": "M,K", "vec": "K"}},
        ),
        "row-max": solution(
            "row-max",
            lambda x: x.max(axis=1),
            lambda kernel, draw, n: filled(kernel[8], draw((n % 500, 9)), shape=n % 500, after=[n % 500, 9]),
            shapes="rows,columns",
            max_size={"columns": 256, "rows": 5000},
        ),
        "dot-product": solution(
            "dot-product",
            lambda x, y: np.sum(x.astype(np.float64) * y),
            lambda kernel, draw, n: filled(kernel[8], draw(n), draw(n), shape=1, after=[n]),
            np.float16,
            zero_outputs=True,
        ),
        "divide-or-zero": solution("divide-or-zero", lambda x, y: np.where(y == 0, 0, x / y), elementwise(2)),
        "flags-by-hand": solution("flags-by-hand", np.abs, elementwise(1), multiple_of=1024),
        "elu": solution("elu", lambda x: np.where(x > 0, x, np.expm1(x)), elementwise(1)),
        "sinh-capstone": solution("sinh-capstone", np.sinh, lambda op, draw, n: op(draw(n)), np.float16),
        "ai-cpu-histogram": solution(
            "ai-cpu-histogram",
            lambda x, bins: np.bincount(x[(x >= 0) & (x < bins)], minlength=bins),
            lambda op, draw, n: op(draw(n), bins=6),
            np.int32,
            attributes={"bins": 6},
        ),
    }


def mutated(files: Files, mutation: Mutation) -> Files:
    assert sum(text.count(mutation.old) for text in files.values()) >= 1, mutation
    return {name: text.replace(mutation.old, mutation.new) for name, text in files.items()}


def direct_results(subject: Subject, target: Any) -> Iterator[bytes | None]:
    """None where the checker finds an error, as in a race that the emulator's own order survives."""
    for dtype in subject.dtypes:
        for size in (1224, 4099, 2**19 + 1024):
            rng = np.random.default_rng(size)

            def draw(shape: Any, rng: Any = rng, dtype: Any = dtype) -> Any:
                values = rng.normal(-1, 2, shape) * rng.choice([0, 1, 1, 1, 1, 1, 1, 30, 500], shape)
                return values.astype(dtype)

            with acl.capture_findings() as found:
                try:
                    result = subject.direct(target, draw, size - size % subject.options.get("multiple_of", 1))
                except AscendLabError:
                    result = None
            yield None if result is None or first_error(found) else result.tobytes()


def study(only: list[str]) -> None:
    false_alarms, missed, counted = 0, 0, 0
    for name, subject in subjects().items():
        if only and name not in only:
            continue
        original = subject.load(folder_with(subject.files))
        result = ascendlab.verify(original, subject.reference, **subject.options)
        false_alarms += not result.passed
        print(f"{name}: {'passes' if result.passed else result}", flush=True)
        before = list(direct_results(subject, original))
        for mutation in (one for one in MUTATIONS if one.subject == name):
            target = subject.load(folder_with(mutated(subject.files, mutation)))
            if list(direct_results(subject, target)) == before:
                print(f"  {mutation.slip:<40}changes no result, and is not counted", flush=True)
                continue
            result = ascendlab.verify(target, subject.reference, **subject.options)
            counted, missed = counted + 1, missed + result.passed
            print(f"  {mutation.slip:<40}{result.reason or 'MISSED':<16}{result.case}", flush=True)
    report("Correct kernels that verify fails", false_alarms, "", 0)
    report(f"Mutations that it misses, of {counted}", missed, "", counted // 30)


def time_the_command() -> None:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "golden.py").write_text("def add(x, y):\n    return x + y\n", encoding="utf-8")
        # A project in a new place shares no compiled code with an earlier one.
        shutil.copytree(ADD_CUSTOM, Path(name, "AddCustom"))
        command = [sys.executable, "-m", "ascendlab", "verify", "AddCustom", "--reference", "golden.py:add"]
        for what in ("ascendlab verify on a new AddCustom, with its build", "The same again"):
            taken = seconds(lambda: subprocess.run(command, cwd=name, check=True, capture_output=True))
            report(what, taken, "s", 15)


def main(only: list[str]) -> None:
    """`only` names subjects, or "time"."""
    os.environ["ASCENDLAB_BACKEND"] = "cpu"
    build_everything(DEFAULT_CHIP)  # Built once for a machine, by whichever kernel needs it first.
    if not only or "time" in only:
        projects.load(ADD_CUSTOM)  # So are the headers of host code.
        time_the_command()
    if only != ["time"]:
        study(only)


if __name__ == "__main__":
    main(sys.argv[1:])
