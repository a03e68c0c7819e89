"""The Ascend C files behind via="kernel": their text, and their launches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from ascendlab import acl, kernels
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.kernels.kernel import Recipe
from ascendlab.language import listed, tr
from ascendlab.system.time_limit import TimeLimit

KERNEL_FOLDER = Path(__file__).with_name("ascendc")
"""Give it to `-I` to use the example kernels' headers in a kernel of your own."""

# They have no endless loop and may be given huge tensors, which take the emulator long. A chip that takes
# longer than the usual limit has hung.
_EMULATOR_LIMIT = TimeLimit(3600.0, "")
_records: ContextVar[tuple[list[kernels.Launch], ...]] = ContextVar("records", default=())


def kernel_source(name: str) -> str:
    """The text of a example kernel, such as "tanh", or of a header that they share, such as "tiles.h"."""
    files = {path.name.removesuffix(".asc"): path for path in sorted(KERNEL_FOLDER.iterdir())}
    if name not in files:
        raise ArgumentError(
            tr(
                "There is no example kernel {name!r}. Choose one of {names}.",
                name=name,
                names=listed(files, ""),
            )
        )
    return files[name].read_text(encoding="utf-8")


@contextmanager
def launches() -> Iterator[list[kernels.Launch]]:
    """`with ops.launches() as ran:` lists the launches that via="kernel" makes, in their order."""
    record: list[kernels.Launch] = []
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


@cache
def _kernel(name: str, limit: TimeLimit) -> kernels.Kernel:
    # Unlike kernels.load, this builds nothing until the template has its arguments.
    return kernels.Kernel(
        Recipe(Source.from_file(KERNEL_FOLDER / f"{name}.asc"), limit=limit), f"{name}_kernel"
    )


def launch(name: str, types: Sequence[Any], blocks: int, *arguments: Any) -> None:
    limit = _EMULATOR_LIMIT if acl.current().emulator else TimeLimit()
    result = _kernel(name, limit).specialize(*types).launch(blocks, *arguments)
    for record in _records.get():
        record.append(result)
    if not result.ok:
        errors = (finding.message for finding in result.findings if finding.severity == "error")
        reason = next(errors, tr("it did not finish."))
        raise AscendLabError(tr("The example kernel {name}.asc failed: {reason}", name=name, reason=reason))
