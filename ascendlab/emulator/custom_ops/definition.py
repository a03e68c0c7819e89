"""An operator as a package records it. Only `Operator.kernel` depends on the engine that runs it."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from ascendlab.emulator.custom_ops.names import IDENTIFIER
from ascendlab.errors import ArgumentError
from ascendlab.language import tr

ANY_FAMILY = "*"


def check_inside(path: str) -> str:
    pure = PurePosixPath(path)
    if pure.is_absolute() or ".." in pure.parts or not pure.parts or "\0" in path:
        raise ValueError(tr("{path!r} is not a path inside the package", path=path))
    return path


Identifier = Annotated[str, StringConstraints(pattern=IDENTIFIER)]
InnerPath = Annotated[str, AfterValidator(check_inside)]
Presence = Literal["required", "optional", "dynamic"]
AttributeKind = Literal["int", "float", "bool", "string", "list_int", "list_float", "list_bool"]
AttributeValue = bool | int | float | str | tuple[bool, ...] | tuple[int, ...] | tuple[float, ...]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants", defer_build=True)


class Line(Record):
    """A line of one of the package's sources."""

    file: InnerPath
    line: int


class Parameter(Record):
    """An input or an output."""

    name: Identifier
    presence: Presence = "required"
    form: Literal["tensor", "values", "scalar", "scalar_list"] = "tensor"
    """How aclnn takes an input. "values" is ValueDepend: an array on the host that tiling may read."""
    to_dtype: str | None = None
    to_input: Identifier | None = None
    """A scalar is converted to `to_dtype`, or to the dtype of this input."""
    shape_of: Identifier | None = None
    """The input whose shape an output follows."""
    cleared: bool = False
    """InitValue(0): an output is filled with zeros before the kernel starts."""
    views: Literal["refused", "copied", "passed"] = "refused"
    """What becomes of a strided input: by default, with AutoContiguous, and with IgnoreContiguous."""


class Attribute(Record):
    name: Identifier
    kind: AttributeKind
    required: bool = True
    default: AttributeValue | None = None


class Combination(Record):
    """One column of the prototype: a dtype and a format for each input, then for each output."""

    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


class TilingField(Record):
    name: Identifier
    type: "Identifier | TilingLayout"
    count: int
    """0 unless the field is an array."""
    offset: int


class TilingLayout(Record):
    """A class declared with BEGIN_TILING_DATA_DEF."""

    name: Identifier
    size: int
    fields: tuple[TilingField, ...]
    built_in: bool = False
    """True for one such as TCubeTiling, which the kernel library declares itself."""


class TemplateParameter(Record):
    name: str
    kind: Literal["type", "uint", "number", "struct", "setting"]
    bits: int
    values: tuple[int, ...]


class Template(Record):
    """What ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL say."""

    parameters: tuple[TemplateParameter, ...]
    selections: tuple[tuple[TemplateParameter, ...], ...]


class KernelOptions(Record):
    """What the project's CMake files ask for, on one chip family."""

    flags: tuple[Annotated[str, StringConstraints(pattern=r"^-([DU].|[gO]\w*$|std=)")], ...] = ()
    include_dirs: tuple[InnerPath | Literal["."], ...] = ()
    includes: tuple[InnerPath, ...] = ()
    keys: tuple[int, ...] | None = None
    """--tiling_key: only these are built."""
    template_values: dict[str, tuple[str, ...]] = {}
    """--kernel-template-input: only these are built."""


class AiCoreKernel(Record):
    engine: Literal["ai_core"] = "ai_core"
    function: Identifier
    file: InnerPath
    line: int
    uses_workspace: bool = False
    reads_tiling: Line | None = None
    keys: dict[int, Line] | None = {}
    """The keys that TILING_KEY_IS tests for; None when they are not all plain numbers."""
    key_is_constant: bool = False
    """The source uses TILING_KEY_VAR, so each key is compiled apart."""
    layout: TilingLayout | None = None
    layouts_by_key: dict[int, TilingLayout] = {}
    other_layouts: tuple[TilingLayout, ...] = ()
    template: Template | None = None
    options: dict[str, KernelOptions] = {}
    """By chip family."""

    def options_on(self, family: str) -> KernelOptions:
        return self.options.get(family) or KernelOptions()


class AiCpuKernel(Record):
    engine: Literal["ai_cpu"] = "ai_cpu"
    units: tuple[InnerPath, ...]
    """The files to compile."""
    sources: tuple[InnerPath, ...]
    """Those, and all that they include."""
    needs_eigen: bool = False
    """It uses more of Eigen than the 16-bit numbers."""


class Operator(Record):
    name: Identifier
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...] = ()
    combinations: dict[str, tuple[Combination, ...]]
    """By chip family, or under ANY_FAMILY."""
    unbuilt_families: tuple[str, ...] = ()
    """Those that the operator names, but that its package was not built for."""
    strict_formats: bool = False
    where: Line
    """Where it says which chips it is for."""
    kernel: AiCoreKernel | AiCpuKernel

    @property
    def ai_core(self) -> AiCoreKernel:
        if not isinstance(self.kernel, AiCoreKernel):
            raise ArgumentError(tr("`{name}` runs on the AI CPU, and so has no tiling.", name=self.name))
        return self.kernel

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.inputs + self.outputs

    def combinations_on(self, family: str) -> tuple[Combination, ...]:
        return self.combinations.get(family) or self.combinations.get(ANY_FAMILY, ())

    def is_in_place(self, parameter: Parameter) -> bool:
        """Whether it is an input and an output of one name, which share their memory."""
        return all(
            any(other.name == parameter.name for other in side) for side in (self.inputs, self.outputs)
        )
