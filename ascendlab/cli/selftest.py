import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import click
import numpy as np

from ascendlab import acl
from ascendlab.acl.switch import use
from ascendlab.closeness import mismatches
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.language import later, padded, sentences, tr
from ascendlab.ops.kernel_route import NotOnThisChipError
from ascendlab.selftest.checks import OPERATORS, ROUTES, TOLERANCES, Check, all_checks
from ascendlab.selftest.report import Report

_LABELS = {"passed": later("passed"), "failed": later("FAILED"), "skipped": later("skipped")}


def _wrong_chip(error: Exception) -> bool:
    return any(finding.kind == "wrong-chip" for finding in getattr(error, "findings", ()))


def _outcome(check: Check) -> dict[str, Any]:
    with acl.capture_findings() as found:
        got, expected = check.run()
    if error := next((finding for finding in found if finding.severity == "error"), None):
        return {"result": "failed", "message": f"error[{error.kind}]: {error.message}"}
    if (got.dtype.name, got.shape) != (check.dtype, expected.shape):
        message = tr(
            "the result is {got}, not {expected}", got=f"{got.dtype} {got.shape}", expected=expected.shape
        )
        return {"result": "failed", "message": message}
    wrong, errors = (
        mismatches(got, expected, TOLERANCES[check.dtype]),
        abs(got - expected) / (1 + abs(expected)),
    )
    largest = {"largest_error": float(f"{errors.max():.2g}") if np.isfinite(errors).all() else None}
    if not wrong.any():
        return {"result": "passed"} | largest
    at = int(wrong.argmax())
    message = tr(
        "{wrong} of {size} are wrong; element {at} is {got}, not {expected:.6g}",
        wrong=wrong.sum(),
        size=wrong.size,
        at=at,
        got=got.flat[at],
        expected=expected.flat[at],
    )
    return {"result": "failed", "message": message} | largest


def _run(check: Check, report: Report) -> dict[str, Any]:
    entry: dict[str, Any] = {"operator": check.operator, "via": check.route, "dtype": check.dtype}
    entry["result"] = "did not end"
    report.checks.append(entry)
    report.write()
    started = time.monotonic()
    try:
        entry |= _outcome(check)
    except Exception as error:  # On hardware anything may go wrong, and the report is there to say what.
        result = "skipped" if isinstance(error, NotOnThisChipError) or _wrong_chip(error) else "failed"
        entry |= {"result": result, "message": f"{type(error).__name__}: {error}"}
    if "message" in entry:
        entry["message"] = report.clean(entry["message"])
    entry["seconds"] = round(time.monotonic() - started, 2)
    return entry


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
        entry = _run(check, report)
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
