"""What a `.run` file and an installed `uninstall.sh` run. Their options and messages are CANN's."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ascendlab.emulator.custom_ops.archive import unpack
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.language import tr
from ascendlab.projects.installing import install_package, uninstall_package

_SETTINGS = {"help_option_names": ["-h", "--help"]}


def _log(level: str, message: str) -> None:
    click.echo(
        f"[ops_custom] [{time.strftime('%Y-%m-%d %H:%M:%S')}] [{level}] {message}", err=level == "ERROR"
    )


@contextmanager
def _errors_logged() -> Iterator[None]:
    try:
        yield
    except (AscendLabError, OSError) as error:
        _log("ERROR", str(error))
        raise SystemExit(1) from None


def _root(install_path: str | None) -> Path:
    if install_path is not None:
        # The shell leaves a ~ after `=` alone.
        if not (root := Path(os.path.expanduser(install_path))).is_absolute():
            raise ArgumentError(
                tr(
                    "use absolute path for --install-path argument, not {install_path!r}",
                    install_path=install_path,
                )
            )
        return root
    if custom := os.environ.get("ASCEND_CUSTOM_OPP_PATH"):
        if ":" in custom:
            raise ArgumentError(
                tr(
                    "ASCEND_CUSTOM_OPP_PATH lists several places ({custom}). Choose with --install-path.",
                    custom=custom,
                )
            )
        root = Path(custom).absolute()
        if root.parent.name == "vendors":
            again = shlex.quote(str(root.parent.parent))
            raise ArgumentError(
                tr(
                    "ASCEND_CUSTOM_OPP_PATH names an installed package ({custom}), "
                    "and this one would land inside it. Pass --install-path={root}",
                    custom=custom,
                    root=again,
                )
            )
        return root
    if not (opp := os.environ.get("ASCEND_OPP_PATH")):
        raise ArgumentError(
            "env ASCEND_OPP_PATH no exist. "
            + tr('Run eval "$(ascendlab env)" first, or pass --install-path.')
        )
    if not os.path.isdir(opp):
        raise ArgumentError(tr("ASCEND_OPP_PATH names {opp}, which is not a folder.", opp=opp))
    return Path(opp).absolute()


def install_and_tell(package: Path, root: Path, *, list_in_config: bool, quiet: bool = False) -> None:
    def log(level: str, message: str) -> None:
        if not (quiet and message.startswith("upgrade")):
            _log(level, message)

    vendor = install_package(package, root, list_in_config=list_in_config, log=log)
    log(
        "INFO",
        tr(
            "before running a program that uses it: source {script}",
            script=shlex.quote(str(vendor.folder / "bin/set_env.bash")),
        ),
    )
    click.echo("SUCCESS")


def _only_links(ctx: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> None:
    """A package may have a second name, and `./build_out/*.run` then passes that as an argument."""
    for path in paths:
        if os.path.realpath(path) != os.path.realpath(ctx.params["package"]):
            raise click.UsageError(tr("Unexpected argument {argument!r}.", argument=str(path)))


@click.command(context_settings=_SETTINGS)
@click.argument("package", type=Path, metavar="")
@click.argument("links", nargs=-1, type=Path, metavar="", expose_value=False, callback=_only_links)
@click.option("--install-path", metavar="DIR", help="An absolute path; by default $ASCEND_OPP_PATH.")
@click.option("--quiet", is_flag=True, help="Ask nothing, as always, and print less.")
@click.option("--check", is_flag=True, help="Check the package for damage, and stop.")
@click.option("--list", "list_files", is_flag=True, help="List the package's files, and stop.")
@click.option("--install-for-all", is_flag=True, help="Let all users read the package, whatever the umask.")
@click.option(
    "--force", is_flag=True, expose_value=False, help="There is no check of CANN's version to skip."
)
def install(
    package: Path, install_path: str | None, quiet: bool, check: bool, list_files: bool, install_for_all: bool
) -> None:
    """Install this custom operator package, for ascendlab's emulator."""
    with _errors_logged():
        if check or list_files:
            files = unpack(package).files
            click.echo("\n".join(files) if list_files else tr("The package is whole."))
            return
        if install_for_all:
            os.umask(0o022)
        install_and_tell(package, _root(install_path), list_in_config=install_path is None, quiet=quiet)


@click.command(context_settings=_SETTINGS)
@click.argument("folder", type=Path, metavar="")
def uninstall(folder: Path) -> None:
    """Remove this custom operator package."""
    with _errors_logged():
        uninstall_package(folder)
    click.echo(f"Successfully deleted {folder.name}.")
