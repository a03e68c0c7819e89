"""How a call fails: with CANN's status for the program, and an explanation for the learner."""

from collections.abc import Sequence

from ascendlab.emulator.runtime.sites import Site
from ascendlab.findings import Severity
from ascendlab.spec.abi import CONSTANTS

Related = Sequence[tuple[Site | None, str]]
"""Other calls that are involved, each with its label."""

INVALID_PARAM = CONSTANTS["ACL_ERROR_INVALID_PARAM"]
INTERNAL_ERROR = CONSTANTS["ACL_ERROR_INTERNAL_ERROR"]
RT_PARAM_INVALID = CONSTANTS["ACL_ERROR_RT_PARAM_INVALID"]
CONTEXT_NULL = CONSTANTS["ACL_ERROR_RT_CONTEXT_NULL"]
ACLNN_NULLPTR = CONSTANTS["ACLNN_ERR_PARAM_NULLPTR"]
ACLNN_INVALID = CONSTANTS["ACLNN_ERR_PARAM_INVALID"]
ACLNN_INNER = CONSTANTS["ACLNN_ERR_INNER"]
ACLNN_INNER_NULLPTR = CONSTANTS["ACLNN_ERR_INNER_NULLPTR"]


class Refusal(Exception):
    """Ends the current call with `status`. With `kind=None` it is no mistake, and gives no finding."""

    def __init__(
        self,
        status: int,
        message: str,
        *,
        kind: str | None = "invalid-argument",
        severity: Severity = "error",
        related: Related = (),
        notes: Sequence[str] = (),
        help: str = "",
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.kind, self.severity = status, message, kind, severity
        self.related, self.notes, self.help = related, notes, help
