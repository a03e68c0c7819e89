"""Entry points: the two phases behind every generated aclnn interface.

A package's libcust_opapi.so and the Python binding both pass their arguments here as a list of addresses:
a handle or a string as it is, and a number by its address.
"""

from ctypes import c_bool, c_double, c_int64, c_size_t
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.custom_ops.definition import Attribute, AttributeValue, Operator
from ascendlab.emulator.custom_ops.embedded import folder_of
from ascendlab.emulator.custom_ops.interface import Argument, arguments, signature
from ascendlab.emulator.custom_ops.vendor import PackageError, Vendor
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.custom_operators import KERNEL_NOT_FOUND, Operand, find_installed, plan
from ascendlab.emulator.runtime.executors import Executor, check_results, hand_over, second_phase
from ascendlab.emulator.runtime.pointers import load_array, load_string
from ascendlab.emulator.runtime.refusal import ACLNN_INVALID, ACLNN_NULLPTR, Refusal
from ascendlab.emulator.runtime.sites import Site, python_site
from ascendlab.emulator.runtime.tensor_calls import get
from ascendlab.language import tr
from ascendlab.spec import abi, dtypes

_NUMBERS: dict[str, Any] = {"int64_t": c_int64, "double": c_double, "bool": c_bool}
_ARRAYS = {"aclIntArray": np.int64, "aclFloatArray": np.float32, "aclBoolArray": np.bool_}


def _find(name: str, folder: int) -> tuple[Vendor, Operator]:
    if not folder:
        return find_installed(name)
    try:
        vendor = Vendor.read(folder_of(load_string(folder, "vendorFolder")))
    except PackageError as error:
        raise Refusal(KERNEL_NOT_FOUND, str(error), kind="package-not-found") from None
    if operator := vendor.operator(name):
        return vendor, operator
    raise Refusal(
        KERNEL_NOT_FOUND,
        tr("{folder} has no `{name}`", folder=vendor.folder, name=name),
        kind="package-not-found",
    )


def _called_as(emulator: Emulator, function: str, caller: int) -> None:
    emulator.site = Site(function, return_addresses=(caller,)) if emulator.embedded else python_site(function)


def _tensor(emulator: Emulator, handle: int, name: str) -> TensorDescription:
    tensor: TensorDescription = get(emulator, handle, "aclTensor", name)
    return tensor._replace(name=name, handle=handle)


def _operands(emulator: Emulator, argument: Argument, handle: int) -> list[Operand]:
    kind, name = abi.pointee(argument.c_type) or "", argument.name
    if kind == "aclTensor":
        return [_tensor(emulator, handle, name)]
    value = get(emulator, handle, kind, name)
    if kind == "aclTensorList":
        return [_tensor(emulator, member, f"{name}[{index}]") for index, member in enumerate(value)]
    if kind in _ARRAYS:
        return [np.array(value, _ARRAYS[kind])]
    scalars = [value] if kind == "aclScalar" else [get(emulator, one, "aclScalar", name) for one in value]
    if not scalars or not all(scalar.dtype.size for scalar in scalars):
        raise Refusal(ACLNN_INVALID, tr("`{name}` holds no number", name=name))
    values = np.stack([dtypes.cast(scalar.value, scalars[0].dtype) for scalar in scalars])
    return [values.reshape(()) if kind == "aclScalar" else values]


def _attribute(emulator: Emulator, argument: Argument, address: int) -> AttributeValue:
    kind = abi.pointee(argument.c_type)
    if kind == "char":
        return load_string(address, argument.name, ACLNN_INVALID)
    value: AttributeValue = (
        get(emulator, address, kind, argument.name)
        if kind
        else load_array(address, _NUMBERS[argument.c_type], 1, argument.name)[0]
    )
    return value


def ascendlabPlanCustomOperator(
    emulator: Emulator,
    caller: int,
    name_address: int,
    signature_address: int,
    folder: int,
    addresses: int,
    size_result: int,
    executor_result: int,
) -> None:
    name = load_string(name_address, "opType")
    _called_as(emulator, f"aclnn{name}GetWorkspaceSize", caller)
    check_results(size_result, executor_result)
    vendor, operator = _find(name, folder)
    if (linked := load_string(signature_address, "signature")) != signature(operator):
        raise Refusal(
            KERNEL_NOT_FOUND,
            tr(
                "this program was built for another `{name}` than the one in {folder}",
                name=name,
                folder=vendor.folder,
            ),
            kind="stale-package",
            notes=[
                tr("its library passes ({linked})", linked=linked),
                tr("that package takes ({signature})", signature=signature(operator)),
            ],
            help=tr("build the program again, against the package that comes first on the search path"),
        )
    declared = arguments(operator)
    operands: dict[str, list[Operand]] = {}
    attributes: dict[str, AttributeValue] = {}
    for argument, address in zip(
        declared, load_array(addresses, c_size_t, len(declared), "arguments"), strict=True
    ):
        item = argument.declared
        if not address:
            if item.required if isinstance(item, Attribute) else item.presence != "optional":
                raise Refusal(ACLNN_NULLPTR, tr("`{name}` is a null pointer", name=argument.name))
        elif isinstance(item, Attribute):
            attributes[item.name] = _attribute(emulator, argument, address)
        else:
            operands[item.name] = _operands(emulator, argument, address)
    planned = plan(
        emulator, vendor, operator, [operands.get(one.name, []) for one in operator.parameters], attributes
    )
    executor = Executor(f"aclnn{name}", planned.inputs, planned.outputs, planned.workspace_size, planned.run)
    executor.checks_workspace = True
    hand_over(emulator, executor, size_result, executor_result)


def ascendlabRunCustomOperator(emulator: Emulator, caller: int, name_address: int, *second: int) -> None:
    _called_as(emulator, f"aclnn{load_string(name_address, 'opType')}", caller)
    second_phase(emulator, *second)
