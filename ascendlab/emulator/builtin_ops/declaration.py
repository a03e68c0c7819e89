"""One operator's declaration, from which its prototypes, header, checks and reference page follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import Invalid, assumed_for, has_bfloat16
from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription
from ascendlab.language import listed, tr
from ascendlab.spec.chips import Chip
from ascendlab.spec.dtypes import BFLOAT16, DType

Body = Callable[..., Value | None]
"""Takes a `Plan` and the arguments, checks them, and returns the result; None if there is nothing to do."""

ON_BOTH_310S = ("ascend310b", "ascend310p")

_RESULTS = "uint64_t* workspaceSize, aclOpExecutor** executor"
_SECOND_PHASE = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream"


@dataclass(frozen=True)
class Operator:
    name: str
    parameters: str
    """As in C, up to the workspace size. A name that ends in `Optional` may be null."""
    formula: str
    dtypes: Mapping[str, tuple[DType, ...]]
    """Names of parameters, and the types that they take. Others take what the rules allow."""
    body: Body
    in_place: str = ""
    """The first parameter of the Inplace form, which stands for `self` and `out`; "" if there is none."""
    header: str = ""
    missing_on: tuple[str, ...] = ("ascend310b",)
    """Chip families on which the vendor's documentation says that it is not supported."""
    only_in_place: bool = False
    part: Literal["math", "nn"] = "math"
    """Which of CANN 9's libraries has it, besides libopapi.so."""

    @property
    def header_path(self) -> str:
        return f"aclnnop/{self.header or f'aclnn_{self.name.lower()}.h'}"

    @cached_property
    def forms(self) -> dict[str, str]:
        """The name of each second phase, and the parameters of its first."""
        forms = {} if self.only_in_place else {f"aclnn{self.name}": self.parameters}
        if self.in_place:
            others = [text for text in self.parameters.split(", ")[1:] if not text.endswith(" out")]
            forms[f"aclnnInplace{self.name}"] = ", ".join([self.in_place, *others])
        return forms

    @property
    def prototypes(self) -> list[str]:
        return [
            f"aclnnStatus {prototype};"
            for name, parameters in self.forms.items()
            for prototype in (f"{name}GetWorkspaceSize({parameters}, {_RESULTS})", f"{name}({_SECOND_PHASE})")
        ]

    @cached_property
    def _allowed(self) -> dict[str, tuple[DType, ...]]:
        return {name: allowed for names, allowed in self.dtypes.items() for name in names.split()}

    def plan(self, chip: Chip, arguments: Mapping[str, Any]) -> Plan:
        """The first phase. `arguments` are those of the form with `out`, in order."""
        for name, argument in arguments.items():
            allowed = self._allowed.get(name)
            if isinstance(argument, DType):
                self._check_type(chip, name, argument, allowed)
            for one in argument if type(argument) is tuple else [argument]:
                if isinstance(one, (TensorDescription, Scalar)):
                    self._check_type(chip, one.name, one.dtype, allowed)
                if isinstance(one, TensorDescription) and min(one.shape, default=0) < 0:
                    raise Invalid(
                        tr(
                            "`{name}` has shape {shape}, with a negative size",
                            name=one.name,
                            shape=list(one.shape),
                        )
                    )
        plan = Plan(chip)
        if result := self.body(plan, *arguments.values()):
            plan.finish(result, arguments["out"])
        return plan

    def _check_type(self, chip: Chip, name: str, dtype: DType, allowed: tuple[DType, ...] | None) -> None:
        if allowed and dtype not in allowed:
            takes = listed((other for other in allowed if other is not BFLOAT16 or has_bfloat16(chip)), "or")
            raise Invalid(
                tr(
                    "`{name}` is {dtype}, and {operator} takes only {allowed} there",
                    name=name,
                    dtype=dtype,
                    operator=self.name,
                    allowed=takes,
                )
            )
        if not dtype.size:
            raise Invalid(
                tr(
                    "`{name}` has {dtype}, which is not a type of number that {operator} can use",
                    name=name,
                    dtype=dtype,
                    operator=self.name,
                )
            )
        if allowed and dtype is BFLOAT16 and not has_bfloat16(chip):
            raise Invalid(
                tr(
                    "`{name}` is bfloat16, which needs an Atlas A2, A3 or Ascend 950, not an {chip}{if_assumed}",
                    name=name,
                    chip=chip.name,
                    if_assumed=assumed_for(chip),
                )
            )


def operator(name: str, parameters: str, **fields: Any) -> Callable[[Body], Operator]:
    """Declares an operator. The function's docstring is its rules on the reference page."""
    return lambda body: Operator(name, parameters, body=body, **fields)
