"""What every framework needs to know of an operator: its signature, its outputs' shapes, and how to run it."""

import importlib
import inspect
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascendlab import acl, projects
from ascendlab.emulator.custom_ops.definition import Presence
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.findings import first_error
from ascendlab.kernels import Kernel
from ascendlab.language import listed, tr
from ascendlab.projects.calling import CustomOperator
from ascendlab.projects.operands import TensorSpec
from ascendlab.spec.dtypes import Array

_KINDS = {bool: "bool", int: "int", float: "float", str: "string"}
# Stand-ins for a dimension that is not known yet: the least, one that most tilings accept, and a prime.
_PROBES = (1, 2048, 4099)
# Frameworks run operators on several threads, and one call's findings must not end up in another's.
_ONE_AT_A_TIME = threading.RLock()


class MissingFrameworkError(AscendLabError, ImportError):
    """An optional extra is not installed."""


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise MissingFrameworkError(
            tr(
                'This needs the package {module}. In ascendlab\'s folder, run: pip install ".[{extra}]"',
                module=module,
                extra=extra,
            )
        ) from None


@dataclass(frozen=True)
class Setting:
    """An attribute: an argument that is not a tensor."""

    kind: str
    required: bool
    default: Any


def each(function: Callable[[Any], Any], inputs: Iterable[Any]) -> list[Any]:
    """Apply it to every tensor. An input is a tensor, a list of tensors, or None where it is left out."""
    return [
        None if one is None else list(map(function, one)) if type(one) in (list, tuple) else function(one)
        for one in inputs
    ]


def flattened(inputs: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """Every tensor in one list, and the inputs with each tensor's position in place of it."""
    tensors: list[Any] = []

    def position(tensor: Any) -> int:
        tensors.append(tensor)
        return len(tensors) - 1

    return tensors, each(position, inputs)


def _kind(parameter: inspect.Parameter) -> str:
    for python, kind in _KINDS.items():
        if parameter.annotation in (python, python.__name__):
            return kind
        if parameter.annotation in (list[python], f"list[{python.__name__}]"):  # type: ignore[valid-type]
            return f"list_{kind}"
    if type(parameter.default) in _KINDS:
        return _KINDS[type(parameter.default)]
    raise ArgumentError(
        tr(
            "The attribute `{name}` needs a type: annotate it as int, float, bool, str or a list of one.",
            name=parameter.name,
        )
    )


def _check_tensors(name: str, tensors: Sequence[inspect.Parameter]) -> None:
    if not tensors or any(
        one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        or not (one.default is None or one.default is one.empty)
        for one in tensors
    ):
        raise ArgumentError(
            tr(
                "`{name}` must name its tensors first, then its attributes "
                "after a `*`, as in `def scale(x, *, factor=2.0)`.",
                name=name,
            )
        )


class Adapter:
    """An operator, ready for any framework.

    `operator` is the name of an installed operator, one from `projects.load`, or a function of NumPy arrays
    that launches a kernel. A function's keyword-only parameters are attributes, and it returns `outputs` arrays.

    `shape(*inputs, **attributes)` gets a `TensorSpec` for each tensor, and returns one for each output. By
    default a project's own inference functions answer, and a function's outputs are like its first input.
    """

    def __init__(
        self, operator: str | Callable[..., Any], *, shape: Callable[..., Any] | None = None, outputs: int = 1
    ) -> None:
        if isinstance(operator, Kernel):
            advice = tr(
                "A kernel does not say which arguments are outputs, or "
                "how many blocks it wants. Pass a function that does:"
            )
            example = f"def run(x):\n    y = np.empty_like(x)\n    {operator.name}[8](x, y)\n    return y"
            raise ArgumentError(f"{advice}\n\n{example}")
        if not (isinstance(operator, str) or callable(operator)):
            raise ArgumentError(
                tr("An operator is a name or a function, not a {type}.", type=type(operator).__name__)
            )
        self._run = projects.operator(operator) if isinstance(operator, str) else operator
        self._shape, self._signature, self.outputs = shape, inspect.signature(self._run), outputs
        parameters = list(self._signature.parameters.values())
        tensors = [one for one in parameters if one.kind is not one.KEYWORD_ONLY]
        keywords = parameters[len(tensors) :]
        presences: list[Presence]
        if isinstance(self._run, CustomOperator):
            self.name, definition = self._run.name, self._run.definition
            if any(one.presence == "dynamic" for one in definition.outputs):
                raise ArgumentError(
                    tr("`{name}` returns a list of tensors, which an adapter cannot pass on.", name=self.name)
                )
            self.outputs = max(1, len(definition.outputs))
            presences = [one.presence for one in definition.inputs]
            kinds = [str(one.kind) for one in definition.attributes]
        else:
            self.name = getattr(self._run, "__name__", "operator")
            _check_tensors(self.name, tensors)
            presences = ["optional" if one.default is None else "required" for one in tensors]
            kinds = list(map(_kind, keywords))
        self.inputs = {one.name: presence for one, presence in zip(tensors, presences, strict=True)}
        self.attributes = {
            one.name: Setting(kind, one.default is one.empty, one.default)
            for one, kind in zip(keywords, kinds, strict=False)  # A project's operator ends with `out`.
        }

    def bind(self, inputs: Sequence[Any], named: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Every input and every attribute of a call, with the defaults filled in."""
        try:
            bound = self._signature.bind(*inputs, **named)
        except TypeError as error:
            known = listed([*self.inputs, *self.attributes], "")
            raise ArgumentError(
                tr("`{name}` takes {known}: {error}.", name=self.name, known=known, error=error)
            ) from None
        bound.apply_defaults()
        values = bound.arguments
        return [values[name] for name in self.inputs], {name: values[name] for name in self.attributes}

    def infer(self, inputs: Sequence[Any], attributes: Mapping[str, Any]) -> list[TensorSpec]:
        """The outputs' shapes and dtypes. Each tensor of `inputs` is a `TensorSpec`."""
        if self._shape:
            answer = self._shape(*inputs, **attributes)
        elif isinstance(self._run, CustomOperator):
            answer = self._run.infer(*inputs, **attributes) or inputs[:1]
        else:
            answer = [inputs[0]] * self.outputs
        specs = list(answer) if type(answer) in (list, tuple) else [answer]
        if len(specs) != self.outputs or not all(isinstance(one, TensorSpec) for one in specs):
            raise ArgumentError(
                tr(
                    "The shape function of `{name}` must return {outputs} of "
                    "`projects.TensorSpec(shape, dtype)`, not {answer!r}.",
                    name=self.name,
                    outputs=self.outputs,
                    answer=answer,
                )
            )
        return [TensorSpec(tuple(shape), np.dtype(dtype)) for shape, dtype in specs]

    def infer_partly(
        self, inputs: Sequence[Any], attributes: Mapping[str, Any]
    ) -> list[tuple[tuple[int | None, ...] | None, Any]]:
        """As `infer`, where a dimension or a whole shape may be None, for unknown.

        Shape functions take only numbers, so each is tried with several: what differs is unknown too.
        """
        specs, _ = flattened(inputs)
        ranked = all(one.shape is not None for one in specs)
        if ranked and all(None not in one.shape for one in specs):
            return list(self.infer(inputs, attributes))

        def probe(size: int) -> list[TensorSpec]:
            def filled(spec: Any) -> TensorSpec:
                dims = (None,) if spec.shape is None else spec.shape
                return TensorSpec(tuple(size if dim is None else dim for dim in dims), spec.dtype)

            return self.infer(each(filled, inputs), attributes)

        answers, refusals = [], []
        for size in _PROBES:
            try:
                answers.append(probe(size))
            except OperatorError as refusal:
                refusals.append(refusal)
        if not answers:
            raise refusals[0]

        def agreed(shapes: list[tuple[int, ...]]) -> tuple[int | None, ...] | None:
            if not ranked or len(set(map(len, shapes))) > 1:
                return None
            return tuple(
                dims[0] if dims[1:] and len(set(dims)) == 1 else None for dims in zip(*shapes, strict=True)
            )

        return [(agreed([one.shape for one in same]), same[0].dtype) for same in zip(*answers, strict=True)]

    def run(self, inputs: Sequence[Any], attributes: Mapping[str, Any]) -> list[Array]:
        """The outputs, as new arrays. A kernel's mistake raises `OperatorError`, so that no model goes on with it."""
        specs = each(lambda array: TensorSpec(array.shape, array.dtype), inputs)
        with _ONE_AT_A_TIME:
            if not isinstance(self._run, CustomOperator):
                return self._run_function(inputs, attributes, self.infer(specs, attributes))
            out = self.infer(specs, attributes) if self._shape else [None]
            result = self._run(*inputs, **attributes, out=out[0] if len(out) == 1 else out)
            return list(result) if self.outputs > 1 else [result]

    def _run_function(
        self, inputs: Sequence[Any], attributes: Mapping[str, Any], expected: list[TensorSpec]
    ) -> list[Array]:
        sink = acl.current().findings
        with sink.capture() as found:
            # Copies, because a framework's tensors must stay as they are whatever the kernel writes to.
            result = self._run(*each(np.array, inputs), **attributes)
        if first_error(found):
            raise OperatorError(found)
        for finding in found:
            sink.report(finding)
        results = list(result) if isinstance(result, (list, tuple)) else [result]
        if not all(isinstance(one, (np.ndarray, np.generic)) for one in results):
            raise ArgumentError(
                tr(
                    "`{name}` must return NumPy arrays, not a {type}.",
                    name=self.name,
                    type=type(result).__name__,
                )
            )
        if (returned := [TensorSpec(one.shape, one.dtype) for one in results]) != expected:
            raise ArgumentError(
                tr(
                    "`{name}` returned {returned}, but the framework was told {expected}. "
                    "Describe its outputs with `Adapter(function, shape=..., outputs=...)`.",
                    name=self.name,
                    returned=_spell(returned),
                    expected=_spell(expected),
                )
            )
        return [np.array(one, order="C") for one in results]

    def gradients(
        self,
        backward: Callable[..., Any],
        grads: Sequence[Any],
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        attributes: Mapping[str, Any],
    ) -> list[Any]:
        """What `backward(grad, inputs, output, **attributes)` gives for each input."""
        answer = backward(self.pack(grads), tuple(inputs), self.pack(outputs), **attributes)
        found = list(answer) if isinstance(answer, tuple) else [answer]
        if len(found) != len(self.inputs):
            raise ArgumentError(
                tr(
                    "The backward of `{name}` must return a tuple with a "
                    "gradient, or None, for each of {names}; it returned {count}.",
                    name=self.name,
                    names=listed(self.inputs, ""),
                    count=len(found),
                )
            )
        return found

    def pack(self, outputs: Sequence[Any]) -> Any:
        """One output as itself, and several as a tuple."""
        return outputs[0] if self.outputs == 1 else tuple(outputs)


Operator = Adapter | str | Callable[..., Any]


def adapt(operator: Operator, shape: Callable[..., Any] | None = None) -> Adapter:
    if isinstance(operator, Adapter) and shape:
        raise ArgumentError(tr("Give the shape function to the Adapter itself."))
    return operator if isinstance(operator, Adapter) else Adapter(operator, shape=shape)


def _spell(specs: Sequence[TensorSpec]) -> str:
    return listed(f"{spec.dtype} {spec.shape}" for spec in specs)
