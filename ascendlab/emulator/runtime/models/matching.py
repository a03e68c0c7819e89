"""The loaded models, and which of them a call means. File names play no part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.models.lookup import IrOperator
from ascendlab.emulator.runtime.models.model import ANY_RANK, Attribute, Model, TensorSpec
from ascendlab.language import tr, translatable
from ascendlab.spec import abi
from ascendlab.spec.chips import CHIPS

_FLOAT_TOLERANCE = 1e-6
_FAMILIES = {chip.name: chip.family for chip in CHIPS}


@dataclass
class Loaded:
    model: Model
    file: str = ""
    """Its name, if it came from one."""
    operator: IrOperator | None = None

    @property
    def origin(self) -> str:
        """What a message calls it."""
        return f"`{self.file}`" if self.file else tr("one that `aclopLoad` loaded")


def _same_value(left: Any, right: Any) -> bool:
    if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
        return len(left) == len(right) and all(map(_same_value, left, right))
    if isinstance(left, float) and isinstance(right, float):
        return left == right or abs(left - right) <= _FLOAT_TOLERANCE
    return bool(left == right)


def _describe(attribute: Attribute | None) -> str:
    if attribute is None:
        return tr("not set")
    value = attribute.value
    return f"{attribute.type} {value:.7g}" if isinstance(value, float) else f"{attribute.type} {value!r}"


def _holds(spec: TensorSpec, shape: tuple[int, ...]) -> bool:
    if spec.shape == ANY_RANK or len(spec.shape) != len(shape):
        return spec.shape == ANY_RANK
    ranges = iter(spec.ranges)
    limits = (next(ranges) if dim == -1 else (dim, dim) for dim in spec.shape)
    return all(
        low <= size and (size <= high or high == -1) for size, (low, high) in zip(shape, limits, strict=True)
    )


def _constant_text(spec: TensorSpec) -> str:
    return tr("the constant {digits}", digits=spec.constant[:32]) if spec.constant else tr("not constant")


def _shape_text(spec: TensorSpec) -> str:
    ranges = (f"{low}..{'' if high == -1 else high}" for low, high in spec.ranges)
    return f"[{', '.join(next(ranges) if dim == -1 else str(dim) for dim in spec.shape)}]"


def _tensor_differences(
    spec: TensorSpec, actual: TensorSpec, tensor: str
) -> Iterator[tuple[str, object, object]]:
    if spec.dtype != actual.dtype:
        yield tr("the type of {tensor}", tensor=tensor), actual.element, spec.element
    if spec.format != actual.format:
        yield (
            tr("the format of {tensor}", tensor=tensor),
            abi.format_name(actual.format),
            abi.format_name(spec.format),
        )
    if not _holds(spec, actual.shape):
        yield tr("the shape of {tensor}", tensor=tensor), list(actual.shape), _shape_text(spec)
    if spec.constant != actual.constant:
        yield tensor, _constant_text(actual), _constant_text(spec)


def differences(model: Model, call: Model) -> Iterator[tuple[str, object, object]]:
    """Each field that keeps `model` from serving `call`, with its value in the call and in the model."""
    if model.op != call.op:
        yield tr("the operator type"), f"`{call.op}`", f"`{model.op}`"
    if _FAMILIES.get(model.soc) != _FAMILIES[call.soc]:
        yield tr("the chip"), call.soc, model.soc
    for count, port, specs, given in (
        (translatable("the number of inputs"), translatable("input {index}"), model.inputs, call.inputs),
        (translatable("the number of outputs"), translatable("output {index}"), model.outputs, call.outputs),
    ):
        if len(specs) != len(given):
            yield tr(count), len(given), len(specs)
        for index, (spec, actual) in enumerate(zip(specs, given, strict=False)):
            if spec != actual:
                yield from _tensor_differences(spec, actual, tr(port, index=index))
    for name in sorted(model.attributes.keys() | call.attributes.keys()):
        built, set_now = model.attributes.get(name), call.attributes.get(name)
        if not (built and set_now and built.type == set_now.type and _same_value(built.value, set_now.value)):
            yield tr("the attribute `{name}`", name=name), _describe(set_now), _describe(built)


class Models:
    def __init__(self, emulator: Emulator) -> None:
        self.directory: str | None = None
        self.latest: Loaded | None = None
        self.added = 0
        self._static: dict[object, dict[str, Loaded]] = {}
        self._dynamic: dict[str, Loaded] = {}

    @staticmethod
    def _key(model: Model) -> object:
        return model.op, model.inputs, model.outputs

    def add(self, model: Model, file: str = "") -> None:
        """Loading the same model again replaces it."""
        group = self._dynamic if model.dynamic else self._static.setdefault(self._key(model), {})
        identity = repr(replace(model, attributes=dict(sorted(model.attributes.items()))))
        self.latest = group[identity] = Loaded(model, file)
        self.added += 1

    def match(self, call: Model) -> Loaded | None:
        candidates = [*self._static.get(self._key(call), {}).values(), *self._dynamic.values()]
        matches = [loaded for loaded in candidates if not any(differences(loaded.model, call))]
        return min(matches, key=lambda loaded: loaded.model.soc != call.soc, default=None)

    def nearest(self, call: Model) -> Loaded | None:
        def distance(loaded: Loaded) -> tuple[bool, int]:
            return loaded.model.op.lower() != call.op.lower(), sum(1 for _ in differences(loaded.model, call))

        static = (loaded for group in self._static.values() for loaded in group.values())
        return min([*static, *self._dynamic.values()], key=distance, default=None)
