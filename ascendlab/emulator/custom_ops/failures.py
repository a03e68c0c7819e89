"""How building or calling an operator fails."""

from collections.abc import Sequence

from ascendlab.errors import AscendLabError
from ascendlab.findings import Finding, first_error, to_text


class OperatorError(AscendLabError):
    """An operator cannot be built, found or called. `findings` say why, at the learner's lines."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__("\n\n".join(map(to_text, findings)))
        self.findings = list(findings)


def raise_on_errors(findings: Sequence[Finding]) -> None:
    if first_error(findings):
        raise OperatorError(findings)
