"""What a row of the table of instructions says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from ascendlab.spec.architectures import ARCHITECTURES, on

ANY = "*"
"""As a list of types: the table sets no limit."""
LACKS = ""
"""As a list of types: the chip has no such instruction."""

Types = Mapping[str, str]
"""For each architecture, the names of element types with spaces between them. `on` makes one."""
Signature = Literal["BINARY", "WIDENING_BINARY", "SCALAR", "WIDENING_SCALAR", "UNARY"]
"""A family of overloads in `ascendlab/elementwise_forms.h`."""


class Overlap(Enum):
    """Where the destination may lie."""

    UNCHECKED = ""
    LANES = "may be a source, lane for lane"
    """No repeat may read what an earlier one wrote, nor may a wider result start where its source does."""
    IN_PLACE = "may be a source, but not lie partly over one"
    UNDOCUMENTED = "should not start inside a source"
    DISCOURAGED = "should not be a source"
    """Its page forbids that, though it often works."""
    APART = "may not overlap a source"


class Operand(NamedTuple):
    name: str
    unit: str
    """Empty for a tensor, a mode or a value."""


@dataclass(frozen=True)
class Cost:
    """What a vector call takes, from the vendor's tables and source. Copies and `Mmad` are priced by their sizes."""

    repeat_cycles: float = 1
    """For a routine, the mean over its passes."""
    half_cycles: float = 0
    """The same for types of 16 bits, if it differs."""
    passes: int = 1
    """For a routine, roughly how many vector instructions a device runs over the data."""
    half_passes: int = 0
    """The same for half, if it differs."""
    short_steps: int = 0
    """Further instructions, which work on a few results and cost only their start-up."""
    strip_passes: int = 0
    """The passes that take an instruction for each row or for each strip of 64 columns, whichever are fewer."""
    row_cycles: int = 0
    """What each row adds."""
    scalar_cycles: int = 0
    """For work of the scalar unit, if it takes longer than an access to one element."""
    is_queue_call: bool = False
    """It takes the chip's `queue_call_cycles` on the scalar unit."""


@dataclass(frozen=True)
class Arithmetic:
    """All that an elementwise instruction computes."""

    formula: str
    """In C++: `a` is the first source, `b` the second or the scalar, and `d` the third source or what the
    destination held."""
    signature: Signature | None
    """None if its overloads are written by hand."""
    reads_destination: bool = False
    on_bits: bool = False
    approximate: bool = False
    """A device's result is coarse enough to deserve a note."""


@dataclass(frozen=True)
class Instruction:
    name: str
    """Its opcode: `Op::NAME` in C++, and `OPCODES["NAME"]` in Python."""
    operands: str = ""
    """Those of its usual form, as "dst src count:elements", with `_` for a space in a unit."""
    types: Types = field(default_factory=lambda: on(ANY))
    cost: Cost = Cost()
    calls: str = ""
    """The calls that issue it, with every alias, unless `name` is the only one."""
    form: str = ""
    """Which form of those calls it is, if they have others."""
    pipe: str = "V"
    overlap: Overlap = Overlap.UNCHECKED
    special_types: tuple[str, Types] | None = None
    """A case with other types, in words, and those types."""
    arithmetic: Arithmetic | None = None

    @property
    def call_names(self) -> list[str]:
        return (self.calls or self.name).split()

    @property
    def operand_list(self) -> list[Operand]:
        parts = (operand.partition(":") for operand in self.operands.split())
        return [Operand(name, unit.replace("_", " ")) for name, _, unit in parts]

    @property
    def needs_vector_functions(self) -> bool:
        """Only the chips that run them have it."""
        return all(each.runs_vector_functions or each.choose(self.types) == LACKS for each in ARCHITECTURES)

    def passes(self, element_type: str) -> int:
        return (element_type == "half" and self.cost.half_passes) or self.cost.passes
