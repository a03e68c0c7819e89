"""The aclnn interface that follows from an operator's definition."""

from dataclasses import dataclass
from typing import Literal

from ascendlab.emulator.custom_ops.definition import Attribute, Operator, Parameter
from ascendlab.emulator.custom_ops.names import CPP_KEYWORDS, lower_camel_case

_ATTRIBUTE_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "string": "char *",
    "list_int": "const aclIntArray *",
    "list_float": "const aclFloatArray *",
    "list_bool": "const aclBoolArray *",
}
_VALUE_ARRAYS = {"float32": "const aclFloatArray *", "bool": "const aclBoolArray *"}


@dataclass(frozen=True)
class Argument:
    """A parameter of aclnnXxxGetWorkspaceSize, before the size and the executor."""

    name: str
    c_type: str
    role: Literal["input", "attribute", "output"]
    declared: Parameter | Attribute

    @property
    def declaration(self) -> str:
        return f"{self.c_type}{'' if self.c_type.endswith('*') else ' '}{self.name}"


def _tensor_type(operator: Operator, position: int) -> str:
    parameter = operator.parameters[position]
    if parameter.form == "values":
        first = next(iter(operator.combinations.values()))[0]
        return _VALUE_ARRAYS.get(first.dtypes[position], "const aclIntArray *")
    if parameter.form != "tensor":
        return "const aclScalar *" if parameter.form == "scalar" else "const aclScalarList *"
    kind = "aclTensorList *" if parameter.presence == "dynamic" else "aclTensor *"
    return kind if operator.is_in_place(parameter) else f"const {kind}"


def arguments(operator: Operator) -> tuple[Argument, ...]:
    """Inputs, attributes, then the outputs that are not also inputs."""
    found: list[Argument] = []
    taken = {"workspaceSize", "executor", *CPP_KEYWORDS}

    def add(
        name: str, c_type: str, role: Literal["input", "attribute", "output"], declared: Parameter | Attribute
    ) -> None:
        name = lower_camel_case(name)
        while name in taken:
            name += "_"
        taken.add(name)
        found.append(Argument(name, c_type, role, declared))

    def optional(parameter: Parameter) -> str:
        return "Optional" if parameter.presence == "optional" else ""

    for position, parameter in enumerate(operator.inputs):
        name = parameter.name + ("Ref" if operator.is_in_place(parameter) else "") + optional(parameter)
        add(name, _tensor_type(operator, position), "input", parameter)
    for attribute in operator.attributes:
        c_type = _ATTRIBUTE_TYPES[attribute.kind]
        may_be_null = not attribute.required and c_type.endswith("*")
        add(attribute.name + ("Optional" if may_be_null else ""), c_type, "attribute", attribute)
    for position, parameter in enumerate(operator.outputs, len(operator.inputs)):
        if not operator.is_in_place(parameter):
            name = "out" if len(operator.outputs) == 1 else f"{parameter.name}Out"
            add(name + optional(parameter), _tensor_type(operator, position), "output", parameter)
    return tuple(found)


def signature(operator: Operator) -> str:
    """What a compiled caller was built against, to tell it from another version of the operator."""
    return ", ".join(argument.c_type for argument in arguments(operator))
