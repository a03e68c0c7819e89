from collections.abc import Collection
from pathlib import Path

import click

from ascendlab import acl
from ascendlab.cli import run
from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.custom_ops.matching import chip_for
from ascendlab.errors import ArgumentError
from ascendlab.findings import first_error, show
from ascendlab.language import listed, tr
from ascendlab.projects.ai_cpu.building import KERNEL_FOLDER, is_ai_cpu_operator, run_unit_tests
from ascendlab.projects.generating import family_of
from ascendlab.projects.ops_repo import generating, repository
from ascendlab.projects.ops_repo.host_tests import run_host_tests
from ascendlab.projects.ops_repo.kernel_tests import run_kernel_tests
from ascendlab.projects.ops_repo.packaging import build_package
from ascendlab.projects.ops_repo.test_results import Results
from ascendlab.spec.chips import Chip

_PARTS = {"ophost": "op_host", "opkernel": "op_kernel", "opkernel_aicpu": KERNEL_FOLDER}
"""Each flag that chooses tests, and their folder in tests/ut."""


def _generate(root: Path, target: str, *, ai_core: bool) -> None:
    op_class, name = generating.split_target(root, target)
    what = f"the {'' if ai_core else 'AI CPU '}initial directory for {name} under {op_class}"
    click.echo(f"Start to create {what}")
    generating.generate_operator(root, op_class, name, ai_core=ai_core)
    click.echo(f"Create {what} success")


def _tests(names: list[str]) -> str:
    return f"{len(names)} test{'s' * (len(names) != 1)}"


def _test(root: Path, folders: list[Path], chip: Chip, parts: Collection[str], only: str) -> int:
    results = Results()
    try:
        for folder in folders:
            if "opkernel_aicpu" in parts and (ran := run_unit_tests(folder, chip, only)):
                results.add(ran, ran.findings())
            if "ophost" in parts:
                run_host_tests(root, folder, chip, only, results, click.echo)
            if "opkernel" in parts and not is_ai_cpu_operator(folder):
                run_kernel_tests(root, folder, chip, only, results, click.echo)
    finally:
        for finding in results.findings:
            show(finding)
    failed = bool(results.failed or first_error(results.findings))
    if not (ran_all := results.passed + results.skipped + results.failed) and not failed:
        places = listed((f"tests/ut/{_PARTS[part]}" for part in parts), "or")
        if only:
            raise ArgumentError(tr("No test in {folders} matches {filter!r}.", folders=places, filter=only))
        raise ArgumentError(tr("There is no test to run in {folders}.", folders=places))
    click.echo(f"[==========] {_tests(ran_all)} ran on the emulator.")
    if results.passed or not failed:
        click.echo(f"[  PASSED  ] {_tests(results.passed)}.")
    for label, names in (("[  SKIPPED ]", results.skipped), ("[  FAILED  ]", results.failed)):
        for line in [f"{_tests(names)}, listed below:", *names] if names else ():
            click.echo(f"{label} {line}")
    return int(failed)


def _run_example(root: Path, folder: Path, chip: Chip, mode: tuple[str, ...], vendor: str, only: str) -> int:
    if "graph" in mode:
        raise ArgumentError(tr("Graph mode is not emulated. Use: --run_example <op> eager cust"))
    if mode not in (("eager",), ("eager", "cust")):
        raise ArgumentError(tr("Write: --run_example <op> eager cust"))
    examples = [
        file
        for file in repository.units_for(folder / "examples", chip)
        if file.stem.startswith("test_aclnn_") and only in ("", file.stem.removeprefix("test_aclnn_"))
    ]
    if not examples:
        raise ArgumentError(
            tr("{folder} has no examples/test_aclnn_{name}.cpp.", folder=folder.name, name=only or "*")
        )
    # An AI CPU operator may also be in a package with AI Core ones.
    packages = [
        f"{vendor}_{repository.repository_name(root, ai_core=one)}"
        for one in (not is_ai_cpu_operator(folder), True)
    ]
    if all(found.manifest.vendor not in packages for found in registry.search().vendors):
        raise ArgumentError(
            tr(
                "The package {package} is not installed. Build it with --pkg, then run the file in build_out/. "
                "After --install-path, source its bin/set_env.bash too.",
                package=packages[0],
            )
        )
    for example in examples:
        if status := run.command.main([str(example), "--soc", chip.name], standalone_mode=False):
            click.echo(f"run {example.stem}, execute samples failed")
            return int(status)
        click.echo(f"run {example.stem}, execute samples success")
    return 0


def _not_emulated(ctx: click.Context, option: click.Parameter, given: bool) -> None:
    if given:
        raise ArgumentError(tr("{flag} is not emulated.", flag=option.opts[0]))


@click.command("repo")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The repository.",
)
@click.option("--genop", metavar="CLASS/OP", help="Write a new AI Core operator, which adds.")
@click.option("--genop_aicpu", metavar="CLASS/OP", help="Write a new AI CPU operator, which adds.")
@click.option("--pkg", is_flag=True, help="Build a package in build_out/.")
@click.option("-u", "test", is_flag=True, help="Run the unit tests: all, or those of the next three flags.")
@click.option("--ophost", is_flag=True, help="With -u: the tests of tiling and shape inference.")
@click.option("--opkernel", is_flag=True, help="With -u: the tests of AI Core kernels.")
@click.option("--opkernel_aicpu", is_flag=True, help="With -u: the tests of AI CPU kernels.")
@click.option("--ophost_test", is_flag=True, hidden=True)
@click.option("--opkernel_test", is_flag=True, hidden=True)
@click.option("--opkernel_aicpu_test", is_flag=True, hidden=True)
@click.option(
    "--gtest_filter", default="", metavar="PATTERN", help="With -u: these tests only, such as Suite.*"
)
@click.option(
    "--run_example", "example", metavar="OP eager cust", help="Run an installed operator's example."
)
@click.option("--example_name", default="", metavar="NAME", help="Run examples/test_aclnn_NAME.cpp only.")
@click.option("--soc", metavar="FAMILY", help="The chip's family, such as ascend910b.")
@click.option("--vendor_name", "vendor", default="custom", show_default=True, help="Names the package.")
@click.option("--ops", default="", metavar="A,B", help="These operators only.")
@click.option("--experimental", is_flag=True, help="Take the operators below experimental/.")
@click.option("-j", type=click.IntRange(1), metavar="N", help="Accepted; the build chooses its own threads.")
@click.option("--opapi", is_flag=True, hidden=True, callback=_not_emulated)
@click.option("--opgraph", is_flag=True, hidden=True, callback=_not_emulated)
@click.argument("mode", nargs=-1, metavar="")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    root: Path,
    genop: str | None,
    genop_aicpu: str | None,
    pkg: bool,
    test: bool,
    gtest_filter: str,
    example: str | None,
    example_name: str,
    soc: str | None,
    vendor: str,
    ops: str,
    experimental: bool,
    mode: tuple[str, ...],
    **flags: object,
) -> None:
    """Generate, test and package operators. A repository's build.sh runs this."""
    test = test or any(flags[f"{part}_test"] for part in _PARTS)
    if pkg + test + sum(one is not None for one in (genop, genop_aicpu, example)) != 1:
        raise click.UsageError(tr("Give exactly one of --genop, --genop_aicpu, --pkg, -u and --run_example."))
    if mode and example is None:
        raise click.UsageError(tr("Unexpected argument {argument!r}.", argument=mode[0]))
    if genop is not None or genop_aicpu is not None:
        return _generate(root, genop or genop_aicpu or "", ai_core=genop is not None)
    names = [example] if example is not None else [name.strip() for name in ops.split(",") if name.strip()]
    folders = repository.choose(root, names, experimental=experimental)
    families = tuple(family_of(name, warn=lambda message: None) for name in soc.split(",")) if soc else ()
    chip = chip_for(families, acl.current().chip)
    if families and not chip and not all(map(is_ai_cpu_operator, folders)):
        raise ArgumentError(
            tr(
                "ascendlab does not model {family}, so only CANN can build the project for it.",
                family=families[0],
            )
        )
    chip = chip or acl.current().chip
    if example is not None:
        ctx.exit(_run_example(root, folders[0], chip, mode, vendor, example_name))
    if test:
        parts = [part for part in _PARTS if flags[part] or flags[f"{part}_test"]]
        ctx.exit(_test(root, folders, chip, parts or list(_PARTS), gtest_filter))
    package = build_package(root, folders, chip, families=families, vendor=vendor, tell=click.echo)
    click.echo(f'Self-extractable archive "{package.name}" successfully created.')
