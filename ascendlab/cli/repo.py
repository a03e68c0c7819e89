from pathlib import Path

import click

from ascendlab import acl
from ascendlab.cli import run
from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.custom_ops.failures import raise_on_errors
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.projects.ai_cpu import repository
from ascendlab.projects.ai_cpu.building import run_unit_tests


def _generate(root: Path, target: str) -> None:
    op_class, name = repository.split_target(root, target)
    click.echo(f"Start to create the AI CPU initial directory for {name} under {op_class}")
    repository.generate_operator(root, op_class, name)
    click.echo(f"Create the AI CPU initial directory for {name} under {op_class} success")


def _test(folders: list[Path]) -> None:
    results = [run_unit_tests(folder, acl.current().chip) for folder in folders]
    raise_on_errors([finding for _, findings in results for finding in findings])
    if not (count := sum(count for count, _ in results)):
        raise ArgumentError(tr("There is no test in tests/ut/op_kernel_aicpu."))
    click.echo(f"[  PASSED  ] {count} test{'s' * (count != 1)}.")


def _run_example(ctx: click.Context, folder: Path, mode: tuple[str, ...], vendor: str) -> None:
    if "graph" in mode:
        raise ArgumentError(tr("Graph mode is not emulated. Use: --run_example <op> eager cust"))
    if mode not in (("eager",), ("eager", "cust")):
        raise ArgumentError(tr("Write: --run_example <op> eager cust"))
    if not (examples := sorted(folder.glob("examples/test_aclnn_*.cpp"))):
        raise ArgumentError(tr("{folder} has no examples/test_aclnn_*.cpp.", folder=folder.name))
    if all(found.manifest.vendor != f"{vendor}_cv" for found in registry.search().vendors):
        raise ArgumentError(
            tr(
                "The package {vendor}_cv is not installed. Build it with --pkg, "
                "then run the file in build_out/.",
                vendor=vendor,
            )
        )
    for example in examples:
        if status := run.command.main([str(example)], standalone_mode=False):
            click.echo(f"run {example.stem}, execute samples failed")
            ctx.exit(status)
        click.echo(f"run {example.stem}, execute samples success")


@click.command("repo")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The repository.",
)
@click.option("--genop_aicpu", "target", metavar="CLASS/OP", help="Write a new operator, which adds.")
@click.option("--genop", hidden=True)
@click.option("--pkg", is_flag=True, help="Build a package in build_out/.")
@click.option("-u", "--opkernel_aicpu_test", "test", is_flag=True, help="Run the kernels' unit tests.")
@click.option("--opkernel_aicpu", is_flag=True, hidden=True)
@click.option(
    "--run_example", "example", metavar="OP eager cust", help="Run an installed operator's example."
)
@click.option("--soc", default="ascend910b", show_default=True, help="The chip's family.")
@click.option("--vendor_name", "vendor", default="custom", show_default=True, help="Names the package.")
@click.option("--ops", default="", metavar="A,B", help="These operators only.")
@click.option("--experimental", is_flag=True, help="Take the operators below experimental/.")
@click.option("-j", type=click.IntRange(1), metavar="N", help="Accepted; the build chooses its own threads.")
@click.argument("mode", nargs=-1, metavar="")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    root: Path,
    target: str | None,
    genop: str | None,
    pkg: bool,
    test: bool,
    example: str | None,
    soc: str,
    vendor: str,
    ops: str,
    experimental: bool,
    mode: tuple[str, ...],
    **_: object,
) -> None:
    """Generate, test and package AI CPU operators. A repository's build.sh runs this."""
    if genop is not None:
        raise ArgumentError(
            tr("--genop is not emulated. Use --genop_aicpu, or `msopgen gen` for the AI Core.")
        )
    if (target is not None) + pkg + test + (example is not None) != 1:
        raise click.UsageError(tr("Give exactly one of --genop_aicpu, --pkg, -u and --run_example."))
    if mode and example is None:
        raise click.UsageError(tr("Unexpected argument {argument!r}.", argument=mode[0]))
    if target is not None:
        return _generate(root, target)
    names = [example] if example is not None else [name.strip() for name in ops.split(",") if name.strip()]
    folders = repository.choose(root, names, experimental=experimental)
    if example is not None:
        _run_example(ctx, folders[0], mode, vendor)
    elif test:
        _test(folders)
    else:
        package = repository.build_package(root, folders, acl.current().chip, soc=soc, vendor=vendor)
        click.echo(
            tr(
                "Built for the emulated AI CPU: {operators}",
                operators=listed((folder.name for folder in folders), ""),
            )
        )
        click.echo(f'Self-extractable archive "{package.name}" successfully created.')
