"""Keeps the emulator's own files from a real runtime, which would skip them in silence or misread them."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascendlab.cann.toolkit import Cann, NoNpuError
from ascendlab.emulator.custom_ops.places import MANIFEST, custom_folders
from ascendlab.emulator.runtime.models.model import MAGIC, model_files
from ascendlab.errors import AscendLabError
from ascendlab.language import tr, translatable
from ascendlab.stand_in.vendor_list import CONFIG, listed_vendors


class EmulatedFileError(AscendLabError):
    """A model or a package that was built for the emulator was about to reach hardware."""


def _refuse_model(name: object) -> EmulatedFileError:
    return EmulatedFileError(
        tr(
            "{name} is in the emulator's own format, and no NPU can load "
            "it. Convert its JSON again on this machine, with CANN's `atc`.",
            name=name,
        )
    )


def refuse_emulated_models(directory: Any) -> None:
    if not isinstance(directory, (str, bytes, os.PathLike)):
        return
    for path in model_files(Path(os.fsdecode(directory))):
        with path.open("rb") as file:
            if file.read(len(MAGIC)) == MAGIC:
                raise _refuse_model(path)


def _refuse_emulated_bytes(model: Any, size: Any) -> None:
    if model is None or getattr(size, "value", size) < len(MAGIC):
        return
    is_address = isinstance(model, (int, ctypes.c_void_p, ctypes.c_char_p))
    if is_address and not model:
        return
    start = ctypes.string_at(model, len(MAGIC)) if is_address else bytes(model)[: len(MAGIC)]
    if start == MAGIC:
        raise _refuse_model(tr("The model given to aclopLoad"))


BY_FUNCTION: dict[str, Callable[..., None]] = {
    "aclopSetModelDir": refuse_emulated_models,
    "aclopLoad": _refuse_emulated_bytes,
}


def vendor_folders(cann: Cann) -> list[Path]:
    """The installed operator packages, in the order in which the runtime searches them."""
    folders = custom_folders()
    vendors = Path(cann.environment()["ASCEND_OPP_PATH"], "vendors")
    if os.access(vendors / CONFIG, os.R_OK):
        folders += [vendors / name for name in listed_vendors(vendors)]
    return [folder.absolute() for folder in folders if os.path.isdir(folder)]


def refuse_emulated_packages(cann: Cann) -> None:
    for folder in vendor_folders(cann):
        if os.path.exists(folder / MANIFEST):
            raise NoNpuError(
                translatable("check the operator packages"),
                tr(
                    "{folder} is a package for the emulator, and CANN would "
                    "search it. Take it out of ASCEND_CUSTOM_OPP_PATH or run its "
                    "scripts/uninstall.sh, and build its project again with CANN.",
                    folder=folder,
                ),
            )
