"""Single-operator models for the npu backend, made by its toolkit's `atc`."""

import json
import tempfile
from pathlib import Path
from typing import Any

from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.toolkit import ToolError
from ascendlab.compiler.cache import cached
from ascendlab.files import write_atomically
from ascendlab.language import tr

_ONE_AT_A_TIME = {"TE_PARALLEL_COMPILER": "1", "MAX_COMPILE_CORE_NUMBER": "1"}
"""Or else `atc` runs out of memory on a small board."""


def load_model(backend: NpuBackend, entry: dict[str, Any]) -> None:
    """Convert one entry of `atc`'s JSON, once for each toolkit, and load it, once in each process."""
    cann, chip, description = backend.cann, backend.chip, json.dumps([entry])

    def convert(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="ascendlab-atc-") as name:  # It litters its working folder.
            work = Path(name)
            write_atomically(work / "op.json", description)
            options = ["--singleop=op.json", "--output=models", f"--soc_version={chip.name}"]
            said = cann.run(
                [cann.tool("atc"), *options], work, _ONE_AT_A_TIME if chip.shares_host_memory else {}
            )
            if not (models := list(work.glob("models/*.om"))):
                raise ToolError(tr("`atc` wrote no model for {operator}:", operator=entry["op"]), said)
            write_atomically(folder / "model.om", models[0].read_bytes())

    path = cached("cann-models", [cann.identity("atc"), chip.name, description], convert) / "model.om"
    if path not in backend.loaded_models:
        model = path.read_bytes()
        backend.check(backend.c.aclopLoad(model, len(model)))
        backend.loaded_models.add(path)
