"""What tests and lessons share: English, and skipping what needs a framework or a tool that is missing."""

import os
import shutil
import tempfile
from importlib.util import find_spec

import pytest

_NEEDS = {
    ("32_pytorch", "test_pytorch", "test_torch_npu", "test_torch_extensions"): ("torch", ["torch"]),
    ("33_onnx", "test_onnx"): ("onnx", ["onnx", "onnxruntime"]),
    ("34_tensorflow", "test_tensorflow"): ("tensorflow", ["tensorflow"]),
}
_TOOLS = {"32_pytorch": ["cmake"], "37_vendor_tools": ["cmake", "gdb"]}


def pytest_configure(config):
    os.environ["ASCENDLAB_LANG"] = "en"  # What is about Chinese chooses it itself.
    logs = os.environ["ASCEND_PROCESS_LOG_PATH"] = tempfile.mkdtemp(
        prefix="ascendlab-logs-"
    )  # Not the home's.
    config.add_cleanup(lambda: shutil.rmtree(logs, ignore_errors=True))


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):  # A lesson. It is stored without what only a live view needs.
        from ascendlab.viz.view import VIEW_TYPE

        collector.skip_compare += (VIEW_TYPE,)


def pytest_collection_modifyitems(items):
    for item in items:
        if tools := [tool for tool in _TOOLS.get(item.path.stem, ()) if not shutil.which(tool)]:
            item.add_marker(pytest.mark.skip(reason=f"{item.path.stem} needs {' and '.join(tools)}"))
    for stems, (extra, modules) in _NEEDS.items():
        needing = [item for item in items if item.path.stem in stems]
        if needing and (missing := [module for module in modules if not find_spec(module)]):
            reason = f'{stems[0]} needs {" and ".join(missing)}: pip install ".[{extra}]"'
            if os.environ.get("ASCENDLAB_REQUIRE_FRAMEWORKS"):
                raise pytest.UsageError(reason)
            for item in needing:
                item.add_marker(pytest.mark.skip(reason=reason))
