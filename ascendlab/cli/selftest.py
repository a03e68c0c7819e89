import sys
from collections import Counter
from pathlib import Path

import click

from ascendlab.acl.switch import use
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.language import padded, sentences, tr, translatable
from ascendlab.selftest.checks import OPERATORS, ROUTES, all_checks
from ascendlab.selftest.report import Report
from ascendlab.selftest.running import run_check

_LABELS = {
    "passed": translatable("passed"),
    "failed": translatable("FAILED"),
    "skipped": translatable("skipped"),
}


@click.command("selftest")
@click.option(
    "--backend", metavar="auto|cpu|npu", envvar="ASCENDLAB_BACKEND", default="auto", help="What to test."
)
@click.option("--soc", metavar="CHIP", help="The chip to emulate, or that the NPU must be.")
@click.option("--via", "routes", multiple=True, type=click.Choice(ROUTES), help="Only this route.")
@click.option("--op", "operators", multiple=True, type=click.Choice(OPERATORS), help="Only this operator.")
@click.option(
    "--report",
    "path",
    metavar="OUT.json",
    default="ascendlab-selftest.json",
    show_default=True,
    type=click.Path(path_type=Path),
)
def command(
    backend: str, soc: str | None, routes: tuple[str, ...], operators: tuple[str, ...], path: Path
) -> None:
    """Run every operator by every route against NumPy, and write a report that you can send in.

    The report has versions, the chip and the results, and no user name, host name or path.
    """
    checks = [
        c for c in all_checks() if c.route in (routes or ROUTES) and c.operator in (operators or [c.operator])
    ]
    if not checks:
        raise ArgumentError(tr("--op leaves nothing to run: it goes with --via aclnn, om or kernel."))
    report = Report(path)
    try:
        device = use(backend, soc).backend
    except AscendLabError as error:
        report.fields |= {
            "failed_step": getattr(error, "step", "choose the backend"),
            "message": report.clean(error),
        }
        report.write()
        raise
    click.echo(tr("Testing {device}", device=repr(device).strip("<>")))
    report.describe(device)
    shown: set[str] = set()
    for check in checks:
        entry = run_check(check, report)
        label, message = tr(_LABELS[entry["result"]]), entry.get("message", "")
        detail = (
            tr("as above")
            if message in shown
            else message or tr("largest error {error:g}", error=entry["largest_error"])
        )
        shown |= {message} - {""}
        click.echo(f"{padded(label, 8)}{check.route:8}{check.operator:10}{check.dtype:8} {detail}")
    counts = Counter(entry["result"] for entry in report.checks)
    report.fields["passed"] = not counts["failed"]
    report.write()
    tally = {result: counts[result] for result in _LABELS}
    click.echo(
        sentences(
            tr("{passed} passed, {failed} failed, {skipped} skipped.", **tally),
            tr("The device was hardware.") if device.hardware else tr("The device was not hardware."),
            tr("The report is in {path}.", path=path),
        )
    )
    sys.exit(bool(counts["failed"]))
