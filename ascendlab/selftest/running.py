"""Runs one check of the self-test, and judges its result."""

import time
from typing import Any

import numpy as np

from ascendlab import acl
from ascendlab.cann.libraries import MissingFunctionError
from ascendlab.findings import first_error
from ascendlab.language import clauses, tr
from ascendlab.ops.kernel_route import NotOnThisChipError
from ascendlab.selftest.checks import TOLERANCES, Check, lacking, unsupported
from ascendlab.selftest.report import Report
from ascendlab.spec.closeness import mismatches


def _wrong_chip(error: Exception) -> bool:
    return any(finding.kind == "wrong-chip" for finding in getattr(error, "findings", ()))


def _outcome(check: Check) -> dict[str, Any]:
    if reason := lacking(check):
        return {"result": "skipped", "message": reason}
    with acl.capture_findings() as found:
        got, expected = check.run()
    if error := first_error(found):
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


def run_check(check: Check, report: Report) -> dict[str, Any]:
    """Its entry in the report, which is written first in case the check never ends."""
    entry: dict[str, Any] = {"operator": check.operator, "via": check.route, "dtype": check.dtype}
    entry["result"] = "did not end"
    report.checks.append(entry)
    report.write()
    started = time.monotonic()
    try:
        entry |= _outcome(check)
    except Exception as error:  # On hardware anything may go wrong, and the report is there to say what.
        excuse = unsupported(check) if isinstance(error, (acl.AclError, MissingFunctionError)) else ""
        is_skipped = excuse or isinstance(error, NotOnThisChipError) or _wrong_chip(error)
        message = clauses(filter(None, [excuse, f"{type(error).__name__}: {error}"]))
        entry |= {"result": "skipped" if is_skipped else "failed", "message": message}
    if "message" in entry:
        entry["message"] = report.clean(entry["message"])
    entry["seconds"] = round(time.monotonic() - started, 2)
    return entry
