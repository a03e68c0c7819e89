"""Write docs/operators.md from the operators' declarations."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path

from ascendlab.emulator.builtin_ops import OPERATORS
from ascendlab.emulator.builtin_ops.declaration import Operator
from ascendlab.emulator.builtin_ops.rules import promote_types
from ascendlab.emulator.runtime.models.ir import BUILT_IN
from ascendlab.files import write_atomically
from ascendlab.spec import dtypes

PAGE = Path(__file__).parent.parent / "docs/operators.md"

INTRODUCTION = """\
<!-- Written by `python tools/operator_reference.py` from the declarations in ascendlab/emulator/builtin_ops/. -->

# Built-in operators

These follow CANN's published source. None has been compared with an NPU.

The first eight are those of `ascendlab.ops` and the lessons. For any other operator of CANN's, the header compiles, and
a call is refused as `not-emulated`.

Every operator has two phases. The first checks and plans; the second is always
`aclnnXxx(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)`.
An Inplace form has no `out` and writes to `selfRef`, which must therefore pass the checks for `out` too.

- A null argument gives 161001, and any other broken rule 161002.
- Inputs and outputs may be strided views of rank 8 at most. One that leaves its storage gives 561103.
- Empty tensors are checked like any others; the call then succeeds and does nothing.
- bfloat16 needs an Atlas A2 or A3 (Ascend910B, Ascend910_93) or an Ascend 950.
- The Ascend 950's own rules are followed for the first eight, Subs and Muls. The others behave there as on an Atlas A2.
- The vendor's pages list most operators as not supported on the 310B, so a call there gets a warning.
  That chip is assumed to have no bfloat16, and the 310P's cube unit.
"""

CASTS = """
A result *casts* to `out` unless it would move down the order complex, floating, integer, bool. Narrowing,
such as float64 to float16, is allowed. uint16, uint32 and uint64 are accepted only by Cast and Copy.

## cubeMathType

The precision in which Addmm, Addmv and Matmul multiply when either matrix is float32. Sums are kept in float32.

| Value | Name | Atlas A2, A3 and Ascend 950 | 310P, and assumed for the 310B |
|---|---|---|---|
| 0 | `KEEP_DTYPE` | float32 | 161002 |
| 1 | `ALLOW_FP32_DOWN_PRECISION` | HF32 | float16 |
| 2 | `USE_FP16` | float16 | float16 |
| 3 | `USE_HF32` | HF32 | 161002 |

HF32 is float32 with its mantissa rounded to 11 bits (10 on the Ascend 950), ties away from zero. Two float16 or
two bfloat16 matrices are multiplied as they are; one of each counts as float32. On A2 and A3, -1 and 4 multiply like 0.
The Ascend 950 takes 4, and gives 161002 for -1.

## Differences from PyTorch

`ascendlab.ops` was compared once with PyTorch 2.13 on a CPU, over 2,222 combinations of operator, types and
scalars. All 910 that both accept with the same result type agree within 3 epsilons of the coarsest type. Both
refuse 633. The rest differ in what they accept, or in the result's type:

| Operator | Only PyTorch accepts | Only CANN accepts |
|---|---|---|
| Tanh | float64, complex | |
| Addcmul | bool, int16, complex, uint8 with int8 | |
| Addcdiv | complex; a bool or a narrower integer as `self` | int64 divided by int64 |
| Addmm | integers, float64, complex | mixed floating types |
| Addmv | complex | mixed types, bool |
| Addr | complex | |

With integer tensors and a fractional scalar, `ops.addmv` gives float32 where PyTorch keeps the integer type.

## IR operators

What `atc --singleop` accepts besides installed custom operators. Each has one output, and none promotes
types. An input marked ? is optional.

| Type | Inputs | Attributes | Types |
|---|---|---|---|\
"""


def _operator(operator: Operator) -> Iterator[str]:
    yield f'## {operator.name}\n\n`out = {operator.formula}`\n\n```cpp\n#include "{operator.header_path}"'
    for prototype in operator.prototypes[::2]:
        yield textwrap.fill(
            prototype.replace(" ", "~").replace(",~", ", "), 110, subsequent_indent="    "
        ).replace("~", " ")
    yield "```\n\n| Parameter | Types |\n|---|---|"
    for names, allowed in operator.dtypes.items():
        yield f"| {', '.join(f'`{name}`' for name in names.split())} | {', '.join(map(str, allowed))} |"
    yield f"\n{inspect.getdoc(operator.body)}"
    if operator.missing_on:
        families = " and ".join(operator.missing_on)
        yield f"- The vendor lists it as not supported on {families}; there it runs with a warning."
    yield ""


def _promotion() -> Iterator[str]:
    types = [
        dtype
        for dtype in dtypes.DTYPES
        if promote_types(dtypes.BOOL, dtype) and dtype is not dtypes.COMPLEX32
    ]
    yield "## Type promotion\n\nThe common type of two tensors. An integer never widens a float.\n"
    yield f"| | {' | '.join(map(str, types))} |\n{'|---' * (len(types) + 1)}|"
    for left in types:
        yield f"| **{left}** | {' | '.join(str(promote_types(left, right)) for right in types)} |"


def _ir_rows() -> Iterator[str]:
    for name, ir in sorted(BUILT_IN.items()):
        attributes = ", ".join(f"{kind} `{key}`" for key, (kind, _) in ir.attributes.items())
        yield f"| {name} | {', '.join(ir.ports)} | {attributes} | {', '.join(map(str, ir.dtypes))} |"


def page() -> str:
    operators = [line for operator in OPERATORS.values() for line in _operator(operator)]
    return "\n".join([INTRODUCTION, *operators, *_promotion(), CASTS, *_ir_rows(), ""])


if __name__ == "__main__":
    write_atomically(PAGE, page())
