"""An operator as a function of TensorFlow tensors, eager or inside `tf.function`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.frameworks.adapter import Operator, adapt, each, require
from ascendlab.language import tr
from ascendlab.projects.operands import TensorSpec

__all__ = ["wrap"]

tf = require("tensorflow", "tensorflow")


def _spec(tensor: Any) -> TensorSpec:
    shape: Any = None if tensor.shape.rank is None else tuple(tensor.shape.as_list())
    return TensorSpec(shape, tensor.dtype.as_numpy_dtype)


def wrap(
    operator: Operator, *, shape: Callable[..., Any] | None = None, backward: Callable[..., Any] | None = None
) -> Callable[..., Any]:
    """Return a function that runs `operator` on TensorFlow tensors. See `Adapter`.

    `backward(grad, inputs, output, **attributes)` works on tensors, and returns a gradient for each input.
    """
    adapter = adapt(operator, shape)

    def call(*given: Any, **named: Any) -> Any:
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
        flat: list[Any] = []
        positions = each(lambda one: flat.append(tf.convert_to_tensor(one)) or len(flat) - 1, inputs)  # type: ignore[func-returns-value]

        def run(*arrays: Any) -> Any:
            return adapter.pack(adapter.run(each(arrays.__getitem__, positions), attributes))

        @tf.custom_gradient
        def node(*tensors: Any) -> Any:
            inputs = each(tensors.__getitem__, positions)
            if tf.executing_eagerly():  # Directly, so that a mistake is raised as itself.
                outputs = list(map(tf.convert_to_tensor, tf.nest.flatten(run(*map(_numpy, tensors)))))
            else:
                known = adapter.infer_partly(each(_spec, inputs), attributes)
                types = [tf.as_dtype(dtype) for _, dtype in known]
                outputs = tf.nest.flatten(
                    tf.numpy_function(run, tensors, types, stateful=False, name="Ascendlab")
                )
                for output, (dims, _) in zip(outputs, known, strict=True):
                    output.set_shape(dims)

            def differentiate(*grads: Any) -> Any:
                if not backward:
                    raise ArgumentError(
                        tr("`{name}` has no gradient. Give `wrap` a `backward=` function.", name=adapter.name)
                    )
                found = adapter.gradients(backward, grads, inputs, outputs, attributes)
                pairs = (pair for pair in zip(inputs, found, strict=True) if pair[0] is not None)
                return [
                    one
                    for given, grad in pairs
                    for one in ((grad or [None] * len(given)) if isinstance(given, list) else [grad])
                ]

            return adapter.pack(outputs), differentiate

        return node(*flat)

    call.__name__ = adapter.name
    # AutoGraph would otherwise rewrite the adapter's own Python.
    wrapped: Callable[..., Any] = tf.autograph.experimental.do_not_convert(call)
    return wrapped


def _numpy(tensor: Any) -> Any:
    return np.asarray(tensor.numpy())
