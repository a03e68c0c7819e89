"""The built-in aclnn operators, one declaration each. They know NumPy and the chips, and no runtime."""

from ascendlab.emulator.builtin_ops import elementwise, matrix
from ascendlab.emulator.builtin_ops.declaration import Operator

OPERATORS: dict[str, Operator] = {
    value.name: value
    for module in (elementwise, matrix)
    for value in vars(module).values()
    if isinstance(value, Operator)
}
