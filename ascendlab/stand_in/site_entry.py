"""The tree's `python/site-packages` links to this file, so it may run in any Python, with or without ascendlab."""

import importlib
import importlib.util
import os
import sys

_OURS = {"acl": "ascendlab.stand_in.pyacl.modules", "torch_npu": "ascendlab.stand_in.torch_npu.modules"}


def _has_real_toolkit() -> bool:
    """Its `set_env.sh` may have been run after ours, which leaves this folder on PYTHONPATH."""
    home = os.environ.get("ASCEND_HOME_PATH")
    return bool(home and os.path.isdir(home) and not os.path.exists(os.path.join(home, "ascendlab.info")))


def _has_ascendlab() -> bool:
    return bool(importlib.util.find_spec("ascendlab") and importlib.util.find_spec("ascendlab.acl"))


def _step_aside() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]


def fill(name: str) -> None:
    """Called by the package `name`, as it is imported."""
    if _has_real_toolkit():
        _step_aside()
        del sys.modules[name]
        importlib.import_module(name)
    elif _has_ascendlab():
        importlib.import_module(_OURS[name]).install()
    else:  # Not translated: the catalogues are part of what is missing.
        raise ImportError(
            f"This `{name}` is ascendlab's, and {sys.executable} does not have ascendlab. "
            "Use the Python of the environment in which ascendlab is installed.",
            name=name,
        )


def load_with_torch() -> None:
    """As on a board, `import torch` brings the device. Work that needs no NPU must not fail because of that."""
    torch = sys.modules["torch"]
    if _has_real_toolkit() or _has_ascendlab() and not torch.cuda.is_available():
        try:
            importlib.import_module("torch_npu")
        except ImportError as error:
            print(f"torch_npu: {error}", file=sys.stderr)
