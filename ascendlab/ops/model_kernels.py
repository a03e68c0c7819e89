"""The Ascend C files behind via="kernel": their text, and their launches."""

from functools import cache
from pathlib import Path
from typing import Any

from ascendlab import kernels
from ascendlab.errors import ArgumentError, AscendLabError

FOLDER = Path(__file__).with_name("ascendc")


def kernel_source(name: str) -> str:
    """The text of a model kernel, such as "tanh", or of a header that they share, such as "tiles.h"."""
    files = {path.name.removesuffix(".asc"): path for path in sorted(FOLDER.iterdir())}
    if name not in files:
        raise ArgumentError(f"There is no model kernel {name!r}. Choose one of {', '.join(files)}.")
    return files[name].read_text(encoding="utf-8")


@cache
def _kernel(name: str) -> kernels.Kernel:
    return kernels.load(FOLDER / f"{name}.asc")[f"{name}_kernel"]


def launch(name: str, types: list[Any], blocks: int, *arguments: Any) -> None:
    result = _kernel(name).specialize(*types).launch(blocks, *arguments)
    if not result.ok:
        errors = (finding.message for finding in result.findings if finding.severity == "error")
        raise AscendLabError(f"The model kernel {name}.asc failed: {next(errors, 'it did not finish.')}")
