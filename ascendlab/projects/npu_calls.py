"""Calls a project's operator on the npu backend.

CANN reads the installed packages once in a process, so each call gets a new one, and an edit takes effect.
"""

import os
import pickle
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ascendlab import acl
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.npu_custom import package_function
from ascendlab.acl.operators import run_phases
from ascendlab.compiler.cache import cached
from ascendlab.errors import AscendLabError
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.projects.c_arguments import c_arguments
from ascendlab.projects.operands import Operands
from ascendlab.projects.with_cann import build_package, install_package
from ascendlab.system.interpreter import python_command

_EXCHANGE = "call.pickle"


def _installed(backend: NpuBackend, operands: Operands) -> Path:
    sources = operands.runnable.sources
    files = {name: (sources.root / name).read_bytes() for name in sources.manifest.sources}
    package = build_package(backend, sources.manifest, files)

    def install(folder: Path) -> None:
        install_package(backend, package, folder)

    return cached("cann-installs", [str(package)], install) / "vendors" / sources.manifest.vendor


def call(backend: NpuBackend, operands: Operands) -> list[Any]:
    assert operands.request  # Inference runs in this process, where its findings can be shown.
    vendor = _installed(backend, operands)
    settings = {
        "ASCEND_CUSTOM_OPP_PATH": str(vendor),
        "LD_LIBRARY_PATH": f"{vendor}/op_api/lib:{backend.cann.environment()['LD_LIBRARY_PATH']}",
        "ASCENDLAB_SOC": backend.chip.name,
    }
    serve_there = python_command(f"from {__name__} import serve; serve()")
    with tempfile.TemporaryDirectory(prefix="ascendlab-call-") as name:
        exchange = Path(name, _EXCHANGE)
        exchange.write_bytes(pickle.dumps(operands))
        command = ["env", *(f"{key}={value}" for key, value in settings.items()), *serve_there]
        said = backend.cann.run(
            command,
            Path(name),
            shown=tr("The call of aclnn{operator}", operator=operands.runnable.operator.name),
        )
        failure, findings, arrays = pickle.loads(exchange.read_bytes())
    print(said, end="")
    for finding in findings:
        backend.findings.report(finding)
    if failure:
        raise AscendLabError(failure)
    return operands.results(arrays)


def _run(operands: Operands) -> dict[str, list[Any]]:
    backend, operator = acl.current(), operands.runnable.operator
    with ExitStack() as handles:
        made = c_arguments(backend, operands, handles)
        assert isinstance(backend, NpuBackend)
        # Looked up in the package alone, since a custom operator may have a built-in's name.
        phases = [package_function(backend, f"aclnn{operator.name}{end}") for end in ("GetWorkspaceSize", "")]
        run_phases(backend, phases, made, None)
        backend.synchronize()
        return operands.read_back()


def serve() -> None:
    """The other process's side. Its working folder holds the call, which it replaces with the answer."""
    exchange, failure, arrays, findings = Path(os.getcwd(), _EXCHANGE), "", {}, list[Finding]()
    try:
        with acl.capture_findings() as findings:
            arrays = _run(pickle.loads(exchange.read_bytes()))
    except AscendLabError as error:
        failure = str(error)
    exchange.write_bytes(pickle.dumps((failure, findings, arrays)))
