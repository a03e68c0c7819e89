"""What the tree's `python/site-packages` holds, as data. It is on PYTHONPATH only after `ascendlab env`."""

from pathlib import Path

from ascendlab.compiler.native import NATIVE

SITE_PACKAGES = "python/site-packages"
TORCH_NPU = f"{SITE_PACKAGES}/torch_npu"
TORCH_NPU_SOURCES = NATIVE / "torch_npu"

_ENTRY = "_ascendlab_entry"
_CORE = "torch_npu/emulated/core.h"
_CORE_NAMES = {
    "aten": "CustomFunctions NPUNativeFunctions",
    "core/npu": "DeviceUtils NPUCachingAllocator NPUException NPUFormat NPUFunctions NPUGuard NPUMacros NPUStream "
    "npu_log",
    "framework": "FormatHelper OpCommand interface/EnvVariables",
    "framework/utils": "CalcuOpUtil NpuUtils OpAdapter OpPreparation",
}
_OP_API_NAMES = ("include/npu_cpp_extension", "utils/op_api_common", "utils/op_api_common_base")


def files() -> dict[str, str]:
    """The text of each, by its path from the tree's root."""
    package = f"import {_ENTRY}\n\n{_ENTRY}.fill(__name__)\n"
    texts = {
        "acl/__init__.py": package,
        "torch_npu/__init__.py": package,
        "torchair.py": "import torch_npu\n\ntorch_npu.dynamo\n",  # The vendor's is a part of that.
        # By the vendor's name, so that PyTorch passes over an installed torch_npu, and pip fetches none.
        "torch_npu-0+emulated.dist-info/METADATA": "Metadata-Version: 2.1\nName: torch_npu\nVersion: 0+emulated\n",
        "torch_npu-0+emulated.dist-info/entry_points.txt": f"[torch.backends]\ntorch_npu = {_ENTRY}:load_with_torch\n",
    }
    for folder, names in _CORE_NAMES.items():
        for name in names.split():
            texts[f"torch_npu/include/torch_npu/csrc/{folder}/{name}.h"] = f'#include "{_CORE}"\n'
    for name in _OP_API_NAMES:
        path = f"torch_npu/include/third_party/op-plugin/op_plugin/{name}.h"
        texts[path] = '#include "torch_npu/emulated/op_api.h"\n'
    return {f"{SITE_PACKAGES}/{path}": text for path, text in texts.items()}


def links(include: Path) -> dict[str, Path]:
    """Where each leads. `include` is the tree's."""
    return {
        f"{SITE_PACKAGES}/{_ENTRY}.py": Path(__file__).with_name("site_entry.py"),
        f"{TORCH_NPU}/include/torch_npu/emulated": TORCH_NPU_SOURCES / "include",
        f"{TORCH_NPU}/include/third_party/acl/inc": include,
        **{f"{TORCH_NPU}/include/{name}": include / name for name in ("acl", "ascendlab")},
    }
