"""Builds some of a repository's operators, of either engine, into one package."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ascendlab.emulator.custom_ops.failures import raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import ask
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.host_program import host_program
from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.projects.ai_cpu.building import build_operators, is_ai_cpu_operator
from ascendlab.projects.building import Tell, build_project
from ascendlab.projects.layout import units_in
from ascendlab.projects.ops_repo.repository import operator_layout, repository_name
from ascendlab.projects.packaging import check_vendor_name, write_package
from ascendlab.projects.snapshot import Built
from ascendlab.spec.chips import Chip


def _build_for_ai_core(
    root: Path, folder: Path, chip: Chip, vendor: str, families: tuple[str, ...], tell: Tell
) -> Built:
    if units_in(folder / "op_api", (".cpp",)) or any(folder.glob("op_host/op_api/*.cpp")):
        tell(
            tr(
                "{operator}: an aclnn interface written by hand, in op_api, is not emulated. "
                "The package gets the one that follows from the OpDef.",
                operator=folder.name,
            )
        )
    return build_project(
        operator_layout(root, folder, chip),
        chip,
        vendor=vendor,
        families=families,
        build_folder=root / "build",
        tell=tell,
    )


def _merged(root: Path, parts: Sequence[Built], chip: Chip) -> Built:
    """Each part was checked alone. A package has one host program, so their host code must link together."""
    if len(parts) == 1:
        return parts[0]
    manifests, seen = [part.manifest for part in parts], dict[str, str]()
    for manifest in manifests:
        if manifest.built_from != str(root):
            raise ArgumentError(
                tr(
                    "{operator} has sources outside the repository. Package it alone, with --ops.",
                    operator=manifest.operators[0].name,
                )
            )
        for operator in manifest.operators:
            if (
                earlier := seen.setdefault(snake_case(operator.name), operator.where.file)
            ) != operator.where.file:
                raise ArgumentError(
                    tr(
                        "Both {first} and {second} define `{name}`. Rename one, or choose with --ops.",
                        first=earlier,
                        second=operator.where.file,
                        name=operator.name,
                    )
                )
    lists = {
        field: tuple(dict.fromkeys(name for manifest in manifests for name in getattr(manifest, field)))
        for field in ("host_units", "host_sources", "include_dirs")
    }
    whole = manifests[0].model_copy(
        update={
            **lists,
            "operators": tuple(operator for manifest in manifests for operator in manifest.operators),
            "sources": {name: digest for manifest in manifests for name, digest in manifest.sources.items()},
        }
    )
    program = host_program(Sources(root, whole), chip)
    raise_on_errors(HostRun(program, root, ask(program, "describe")).findings())
    return Built(whole, {name: content for part in parts for name, content in part.sources.items()})


def build_package(
    root: Path, folders: Sequence[Path], chip: Chip, *, families: tuple[str, ...], vendor: str, tell: Tell
) -> Path:
    """`families` matter only to the AI Core: an AI CPU kernel is plain C++, and runs on every chip."""
    ai_cpu = list(filter(is_ai_cpu_operator, folders))
    ai_core = [folder for folder in folders if folder not in ai_cpu]
    name = repository_name(root, ai_core=bool(ai_core))
    full_vendor = check_vendor_name(f"{check_vendor_name(vendor)}_{name}")
    parts = [_build_for_ai_core(root, folder, chip, full_vendor, families, tell) for folder in ai_core]
    if ai_cpu:
        parts.append(build_operators(ai_cpu, chip, full_vendor, root if ai_core else None))
        tell(
            tr(
                "Built for the emulated AI CPU: {operators}",
                operators=listed((one.name for one in ai_cpu), ""),
            )
        )
    built = _merged(root, parts, chip)
    package = root / "build_out" / f"cann-ops-{name}-{vendor}_linux-{platform.machine()}.run"
    write_package(package, built.manifest, built.sources)
    if name == "math":
        # The vendor's course types the name that the file has on an Arm host. Some file systems have no links.
        with suppress(OSError):
            package.with_name(f"cann-ops-{name}-{vendor}_linux-aarch64.run").symlink_to(package.name)
    return package
