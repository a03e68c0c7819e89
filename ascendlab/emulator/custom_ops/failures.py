"""How building or calling an operator fails."""

from collections.abc import Sequence

from ascendlab.findings import Finding, first_error
from ascendlab.findings.error import FindingsError


class OperatorError(FindingsError):
    """An operator cannot be built, found or called. `findings` say why, at the learner's lines."""


def raise_on_errors(findings: Sequence[Finding]) -> None:
    if first_error(findings):
        raise OperatorError(findings)
