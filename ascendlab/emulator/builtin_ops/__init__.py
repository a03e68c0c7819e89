"""The built-in aclnn operators, one declaration each. They know NumPy and the chips, and no runtime."""

from ascendlab.emulator.builtin_ops import arithmetic, elementwise, indexing, matrix, reductions, unary
from ascendlab.emulator.builtin_ops.declaration import Operator

OPERATORS: dict[str, Operator] = {
    value.name: value
    for module in (elementwise, matrix, unary, arithmetic, reductions, indexing)
    for value in vars(module).values()
    if isinstance(value, Operator)
}
DOCUMENTED = ("Add", "Adds", "Tanh", "Addcmul", "Addcdiv", "Addmm", "Addmv", "Addr")
"""The operators of `ascendlab.ops` and the lessons."""
