"""The exception that carries findings."""

from collections.abc import Sequence

from ascendlab.errors import AscendLabError
from ascendlab.findings.finding import Finding
from ascendlab.findings.render import to_text


class FindingsError(AscendLabError):
    """Its message is the text of `findings`, each of which opens with its own label."""

    is_labelled = True

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__("\n\n".join(map(to_text, findings)))
        self.findings = list(findings)
