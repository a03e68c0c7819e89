"""A kernel as the subject of `verify`."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from ascendlab import acl, kernels
from ascendlab.acl.switch import use
from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import DType
from ascendlab.verifying.direct_call import DirectCall, input_names
from ascendlab.verifying.functions import parameters_of, required_names
from ascendlab.verifying.reference import Inputs
from ascendlab.verifying.running import Run, is_workspace, run_kernel
from ascendlab.verifying.shapes import by_name
from ascendlab.verifying.subject import Call, Combination, read_literal
from ascendlab.verifying.trial import ANY_AXES, Shape

_PROBE_ELEMENTS, _PROBE_SIZE, _PROBE_COUNTS = 2**18, 64, (16384, 32)
_WORKSPACE_BYTES = 2**20


def _facts(kernel: kernels.Kernel) -> KernelFacts:
    return kernel._recipe.library(acl.current().chip).kernels[kernel.name]


class KernelSubject(DirectCall):
    """A number that it takes is an attribute, a size of the shapes, or else the count of the elements."""

    def __init__(
        self,
        kernel: kernels.Kernel,
        reference: Callable[..., Any],
        attributes: Mapping[str, Any],
        chosen: list[Combination],
        blocks: Sequence[int],
        size_names: Sequence[str],
    ) -> None:
        self._kernel, self.blocks = kernel, blocks
        if _facts(kernel).has_threads:
            raise ArgumentError(
                tr(
                    "`{name}` is a SIMT kernel, and only you know which threads it needs. Pass a function that "
                    "launches it and returns its outputs.",
                    name=kernel.name,
                )
            )
        self._is_template = not _facts(kernel).symbol
        if self._is_template and not chosen:
            raise ArgumentError(
                tr("`{name}` is a template. Give its types with `--dtype` or `dtypes=`.", name=kernel.name)
            )
        self._layout = _facts(self._instance(chosen[0] if chosen else ())).layout
        self._names = [one.name or f"argument{number + 1}" for number, one in enumerate(self._layout)]
        by_name(attributes, self._names, tr("the kernel's parameters"))
        self._given = {
            name: read_literal(value) if isinstance(value, str) else value
            for name, value in attributes.items()
        }
        own = dict(zip(self._names, self._layout, strict=True))
        pointers = [
            name for name, one in own.items() if one.pointer and not one.fields and name not in attributes
        ]
        self._workspaces = [name for name in pointers if is_workspace(name)]
        arrays = [name for name in pointers if name not in self._workspaces and "tiling" not in name.lower()]
        self.attribute_names = [name for name in self._names if name not in (*arrays, *self._workspaces)]
        open_ones = [name for name in self.attribute_names if name not in (*attributes, *size_names)]
        is_count = [name for name in open_ones if "int" in own[name].type and not own[name].pointer]
        self._count = is_count[0] if len(is_count) == 1 else ""
        if unknown := [name for name in open_ones if name != self._count]:
            raise ArgumentError(
                tr(
                    "`verify` has no value for {names} of `{kernel}`. Give a fixed one as an attribute, or use "
                    "the name as a size in the shapes. For one that depends on the case, pass a function that "
                    "launches the kernel, such as `lambda x, z: {kernel}[8](x, z, ...)`.",
                    names=listed(f"`{name}`" for name in unknown),
                    kernel=kernel.name,
                )
            )
        # Those that were given come first, for a reference that takes them by position.
        self.attribute_names.sort(key=lambda name: name not in self._given)
        inputs = input_names(arrays, reference, self._names_of_numbers(reference, arrays))
        super().__init__(kernel.name, arrays, inputs, chosen)

    def _names_of_numbers(self, reference: Callable[..., Any], arrays: Sequence[str]) -> list[str]:
        """The reference's parameters that are no inputs. It may have its own names for the attributes."""
        rest = [name for name in required_names(reference) if name not in self.attribute_names]
        renamed = [name for name in self._given if name not in (one.name for one in parameters_of(reference))]
        surplus = min(len(renamed), len(rest) - len(arrays) + 1) if not set(rest) <= set(arrays) else 0
        return [*self.attribute_names, *(rest[-surplus:] if surplus > 0 else [])]

    def _instance(self, combination: Combination) -> kernels.Kernel:
        if not self._is_template:
            return self._kernel
        types = list(dict.fromkeys(combination))
        count = max(len(_facts(self._kernel).template_parameters), 1)
        return self._kernel.specialize(*(one.numpy for one in types[:count]))

    def _probe(self, count: int) -> kernels.Launch:
        numbers = {self._count: count} | self._given
        arguments = [
            numbers.get(name, _PROBE_SIZE)
            if name in self.attribute_names
            else np.zeros(_PROBE_ELEMENTS, dtypes.BY_CPP.get(one.type, dtypes.UINT8).numpy)
            for name, one in zip(self._names, self._layout, strict=True)
        ]
        emulator = acl.new_emulator(acl.current().chip.name)
        with use(emulator), emulator.findings.capture(), redirect_stdout(io.StringIO()):
            return self._kernel.launch(self.blocks[0], *arguments)

    def _probed_types(self) -> dict[str, DType]:
        """GM_ADDR says nothing of the elements, but a launch on the emulator shows how each array is used."""
        arrays, known = {one.name for one in (*self.inputs, *self.outputs)}, dtypes.BY_CPP | dtypes.BY_NAME
        found: dict[str, DType] = {}
        for count in _PROBE_COUNTS:  # A faulty kernel may stop before it reaches its arrays.
            buffers = self._probe(count).buffers
            found |= {
                one.name: known[one.type] for one in buffers if one.type in known and one.name in arrays
            }
            if found:
                break
        return found

    def combinations(self) -> list[Combination]:
        if self._is_template:
            return [self._completed(one, {}) for one in self._chosen]
        typed = {
            name: dtypes.BY_CPP[one.type]
            for name, one in zip(self._names, self._layout, strict=True)
            if one.pointer and one.type in dtypes.BY_CPP and one.type != "uint8_t"
        }
        if self._chosen:
            return list(dict.fromkeys(self._completed(one, typed) for one in self._chosen))
        if not all(one.name in typed for one in (*self.inputs, *self.outputs)):
            typed = self._probed_types() | typed
        if not typed:
            self.notes.append(
                tr("The kernel does not show its dtype, so float32 was taken. `dtypes` chooses.")
            )
        return [self._completed((next(iter(typed.values()), dtypes.FLOAT32),), typed)]

    def attributes(self, sizes: Mapping[str, Shape], inputs: Inputs) -> dict[str, Any]:
        numbers = {name: axes[0] for name, axes in sizes.items() if name in self.attribute_names}
        if self._count:
            largest = max((one.size for one in inputs.values()), default=math.prod(sizes.get(ANY_AXES, ())))
            numbers[self._count] = largest
        return numbers | self._given

    def run(self, call: Call) -> Run:
        values = {**call.attributes, **self._arrays(call)}
        used = (*call.inputs.values(), *call.wanted.values())
        kernel = self._instance(tuple(dtypes.from_numpy(one.dtype) for one in used))
        room = _WORKSPACE_BYTES + 8 * max((one.size for one in call.inputs.values()), default=0)
        values |= {name: np.zeros(room, np.uint8) for name in self._workspaces}
        run = run_kernel(kernel[call.trial.blocks], self._names, [values[name] for name in self._names])
        return replace(run, changed_inputs=[name for name in run.changed_inputs if name in call.inputs])
