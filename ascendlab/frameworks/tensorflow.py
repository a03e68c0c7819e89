"""An operator as a function of TensorFlow tensors, eager or inside `tf.function`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.frameworks.adapter import Adapter, Operator, adapt, each, flattened, require
from ascendlab.language import tr
from ascendlab.projects.operands import TensorSpec

__all__ = ["wrap"]

tf = require("tensorflow", "tensorflow")


def _spec(tensor: Any) -> TensorSpec:
    shape: Any = None if tensor.shape.rank is None else tuple(tensor.shape.as_list())
    return TensorSpec(shape, tensor.dtype.as_numpy_dtype)


def _numpy(tensor: Any) -> Any:
    return np.asarray(tensor.numpy())


def _bind(
    adapter: Adapter, given: Sequence[Any], named: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    inputs, attributes = adapter.bind(given, named)
    if symbolic := [name for name, value in attributes.items() if tf.is_tensor(value)]:
        raise ArgumentError(
            tr(
                "The attribute `{name}` is fixed with the graph, so it cannot be a tensor.",
                name=symbolic[0],
            )
        )
    # A list of numbers is one tensor, unless the operator takes a list of tensors there.
    inputs = [
        one if one is None or presence == "dynamic" else tf.convert_to_tensor(one)
        for one, presence in zip(inputs, adapter.inputs.values(), strict=True)
    ]
    return inputs, attributes


def _in_graph(run: Callable[..., Any], tensors: Sequence[Any], known: Sequence[tuple[Any, Any]]) -> list[Any]:
    """The outputs of a node that calls `run`, with what is `known` of their shapes and dtypes."""
    types = [tf.as_dtype(dtype) for _, dtype in known]
    outputs: list[Any] = tf.nest.flatten(
        tf.numpy_function(run, tensors, types, stateful=False, name="Ascendlab")
    )
    for output, (dims, _) in zip(outputs, known, strict=True):
        output.set_shape(dims)
    return outputs


def _for_each_tensor(inputs: Sequence[Any], gradients: Sequence[Any]) -> list[Any]:
    """One for each input becomes one for each tensor."""
    flat: list[Any] = []
    for given, gradient in zip(inputs, gradients, strict=True):
        if isinstance(given, list):
            flat += gradient or [None] * len(given)
        elif given is not None:
            flat.append(gradient)
    return flat


def wrap(
    operator: Operator, *, shape: Callable[..., Any] | None = None, backward: Callable[..., Any] | None = None
) -> Callable[..., Any]:
    """Return a function that runs `operator` on TensorFlow tensors. See `Adapter`.

    `backward(grad, inputs, output, **attributes)` works on tensors, and returns a gradient for each input.
    """
    adapter = adapt(operator, shape)

    def call(*given: Any, **named: Any) -> Any:
        inputs, attributes = _bind(adapter, given, named)
        flat, positions = flattened(inputs)

        def run(*arrays: Any) -> Any:
            return adapter.pack(adapter.run(each(arrays.__getitem__, positions), attributes))

        @tf.custom_gradient
        def node(*tensors: Any) -> Any:
            inputs = each(tensors.__getitem__, positions)
            if tf.executing_eagerly():  # Directly, so that a mistake is raised as itself.
                outputs = list(map(tf.convert_to_tensor, tf.nest.flatten(run(*map(_numpy, tensors)))))
            else:
                outputs = _in_graph(run, tensors, adapter.infer_partly(each(_spec, inputs), attributes))

            def differentiate(*grads: Any) -> Any:
                if not backward:
                    raise ArgumentError(
                        tr("`{name}` has no gradient. Give `wrap` a `backward=` function.", name=adapter.name)
                    )
                found = adapter.gradients(backward, grads, inputs, outputs, attributes)
                return _for_each_tensor(inputs, found)

            return adapter.pack(outputs), differentiate

        return node(*map(tf.convert_to_tensor, flat))

    call.__name__ = adapter.name
    # AutoGraph would otherwise rewrite the adapter's own Python.
    wrapped: Callable[..., Any] = tf.autograph.experimental.do_not_convert(call)
    return wrapped
