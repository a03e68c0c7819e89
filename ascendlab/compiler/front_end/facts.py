"""What the front end learns from a source, as plain data. It holds no sentences of ours."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Spot(NamedTuple):
    file: str
    line: int
    token: str = ""


@dataclass
class Value:
    """A parameter or a field. For a pointer, all but `name` and `offset` describe what it points at."""

    name: str
    type: str
    """The C++ name of a number's type; empty for any other."""
    pointer: bool
    offset: int
    size: int
    count: int
    """The elements of an array; 0 if it is not one."""
    fields: list["Value"] = field(default_factory=list)


@dataclass
class KernelFacts:
    name: str
    spot: Spot
    parameters: list[tuple[str, str]]
    """The type and the name of each; the name is empty if it has none."""
    namespaces: list[str]
    """Those around it, outermost first; an unnamed one is empty."""
    is_template: bool
    template_parameters: list[str]
    used_parameters: list[str]
    tiling_parameter: str
    """The one that its own body reads with `GET_TILING_DATA`, if any."""
    symbol: str = ""
    """The C function that calls it. Empty for a template that was given no arguments, and for an overloaded name."""
    layout: list[Value] = field(default_factory=list)
    has_threads: bool = False
    """Its launch gives the threads of each block."""
    launch_prototype: str = ""
    """Of its `aclrtlaunch_` function, if it was given one."""


class Build(NamedTuple):
    """What the rewrite must know of how the source is compiled."""

    debuggable: bool
    optimised: bool
    built_for: str
    """The chip's name, a space, and `npu`, `cpu` or `sim`."""
    has_vector_functions: bool
    """Whether the chip has."""
    simt: bool
    """`--enable-simt`: every kernel is run by threads."""


class Linkage(NamedTuple):
    """How the kernels of a program's source meet the rest of the program."""

    launched_by_name: bool = False
    """Each kernel gets an `aclrtlaunch_` function."""
    workspace_position: int = 0
    """Which parameter `HAVE_WORKSPACE` means, counted from the end and from 1."""
    whole_program: bool = False
    """Device code may call no function of another source."""


class Refusal(NamedTuple):
    """A broken rule of the device's compiler. `ascendlab.compiler.refusals` words each code."""

    code: str
    spot: Spot
    fields: dict[str, str]
    related: Spot | None = None


class Parameter(NamedTuple):
    name: str
    type: str
    optional: bool


class Form(NamedTuple):
    """An overload that a call did not match."""

    parameters: list[Parameter]
    reason: str
    is_ours: bool


class Declaration(NamedTuple):
    """One form of a function, or a field."""

    name: str
    type: str
    """Of its result; empty for a constructor."""
    template_arguments: list[str]
    parameters: list[Parameter] | None


class Candidate(NamedTuple):
    """A name that may stand at some place."""

    name: str
    kind: str
    """As clang calls it, such as `CXX_METHOD`."""
    parent: str
    signature: str


class Argument(NamedTuple):
    text: str
    type: str


@dataclass
class CompilerError:
    """An error in clang's or the machine's compiler's words."""

    text: str
    spot: Spot | None
    in_header: bool
    details: list[str] = field(default_factory=list)
    binding: bool = False
    """The device's compiler would give it too, whatever the machine's compiler says."""
    needs_device: bool = False
    """Only a compiler for the device gives it."""
    arguments: list[Argument] | None = None
    forms: list[Form] = field(default_factory=list)


@dataclass
class Facts:
    kernels: list[KernelFacts]
    refusals: list[Refusal]
    errors: list[CompilerError]
    rewritten: str
    """Plain C++, line for line."""
    follows_pointers: bool
    """Whether device code may load or store through a pointer."""
