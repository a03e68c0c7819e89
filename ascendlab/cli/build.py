from pathlib import Path

import click

from ascendlab import acl, projects
from ascendlab.acl.npu import NpuBackend
from ascendlab.emulator.custom_ops.places import opp_folder
from ascendlab.language import tr
from ascendlab.projects import with_cann
from ascendlab.projects.building import build_and_tell
from ascendlab.projects.installer import install_and_tell


@click.command("build")
@click.argument("project", type=Path, default=".")
@click.option("--soc", metavar="CHIP", help="Build for this chip's family only.")
@click.option("--vendor", metavar="NAME", help="In place of vendor_name in CMakePresets.json.")
@click.option("--out", type=Path, metavar="DIR", help="Where the package goes; by default PROJECT/build_out.")
@click.option(
    "--presets", is_flag=True, help="Build for ASCEND_COMPUTE_UNIT in CMakePresets.json, as build.sh does."
)
@click.option("--install", is_flag=True, help="Also install it, in the default place.")
@click.option("--install-path", type=Path, metavar="DIR", help="Also install it, below this folder.")
def command(
    project: Path,
    soc: str | None,
    vendor: str | None,
    out: Path | None,
    presets: bool,
    install: bool,
    install_path: Path | None,
) -> None:
    """Build an operator project's package from its op_host/ and op_kernel/ alone."""
    if isinstance(backend := acl.current(), NpuBackend):
        package = with_cann.build_project_for(backend, project, soc, vendor, out)
        click.echo(
            tr("Built {package} for the npu backend: {device}.", package=package, device=backend.device)
        )
        if install or install_path:
            click.echo(tr("Installed it in {folder}.", folder=projects.install(package, install_path)))
        return
    package = build_and_tell(project, soc=soc, vendor=vendor, out=out, follow_presets=presets)
    if install or install_path:
        install_and_tell(package, (install_path or opp_folder()).absolute(), list_in_config=not install_path)
