"""Runs an ONNX model in ONNX Runtime, with its custom nodes on your operators."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ascendlab.errors import ArgumentError
from ascendlab.frameworks import ort_api
from ascendlab.frameworks.adapter import Adapter, Operator, adapt, each, require
from ascendlab.language import listed, tr
from ascendlab.projects.operands import TensorSpec
from ascendlab.spec.dtypes import Array

__all__ = ["Plugin", "Session"]

onnx = require("onnx", "onnx")
onnxruntime = require("onnxruntime", "onnx")

_FATAL_ONLY = 4


@dataclass(frozen=True)
class Plugin:
    """An operator whose attributes are not named as the node's are.

    `attributes` maps the node's names to the operator's, or is a function from the one dict to the other.
    """

    operator: Operator
    attributes: Mapping[str, str] | Callable[[dict[str, Any]], Mapping[str, Any]] | None = None


def _graphs(graph: Any) -> Iterator[Any]:
    """A graph, and the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graphs(attribute.g)


def _known_tensors(model: Any) -> dict[str, TensorSpec]:
    numpy_dtype, known = onnx.helper.tensor_dtype_to_np_dtype, dict[str, TensorSpec]()
    for graph in _graphs(onnx.shape_inference.infer_shapes(model).graph):
        known |= {
            one.name: TensorSpec(tuple(one.dims), numpy_dtype(one.data_type)) for one in graph.initializer
        }
        for value in (*graph.output, *graph.value_info, *graph.input):
            if (tensor := value.type.tensor_type).elem_type:
                dims: Any = tuple(
                    dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim
                )
                dims = dims if tensor.HasField("shape") else None
                known[value.name] = TensorSpec(dims, numpy_dtype(tensor.elem_type))
    return known


def _full_name(node: Any) -> str:
    return f"{node.domain}::{node.op_type}"


class _Node:
    """A custom node, checked against its operator."""

    def __init__(self, graph: Any, node: Any, plugin: Plugin, adapter: Adapter) -> None:
        self.graph, self.node, self._adapter = graph, node, adapter
        self.label = repr(node.name or node.op_type)
        self.names = list(filter(None, node.input))
        values = {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}
        values = {
            name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()
        }
        if callable(plugin.attributes):
            values = dict(plugin.attributes(values))
        elif plugin.attributes:
            values = {plugin.attributes.get(name, name): value for name, value in values.items()}
        if unknown := [name for name in values if name not in adapter.attributes]:
            known = listed((f"`{name}`" for name in adapter.attributes), "") or tr("none")
            raise ArgumentError(
                tr(
                    "The node {node} has the attribute `{attribute}`, and `{name}` has "
                    '{known}. Map it with Plugin(operator, attributes={{"{attribute}": ...}}).',
                    node=self.label,
                    attribute=unknown[0],
                    name=adapter.name,
                    known=known,
                )
            )
        if len(node.output) != adapter.outputs:
            raise ArgumentError(
                tr(
                    "The node {node} has {given} outputs, and `{name}` has {expected}.",
                    node=self.label,
                    given=len(node.output),
                    name=adapter.name,
                    expected=adapter.outputs,
                )
            )
        slots: list[Any] = [name or None for name in node.input]
        if "dynamic" in (presences := list(adapter.inputs.values())):
            first = presences.index("dynamic")  # As in ONNX, a list takes all the inputs that remain.
            slots[first:] = [slots[first:]]
        self._slots, self._attributes = adapter.bind(slots, values)

    def infer(self, known: Mapping[str, TensorSpec]) -> list[tuple[Any, Any]]:
        """The model's own declarations if it has them, because a shape function may need more than it says."""
        if all(name in known for name in self.node.output):
            return [known[name] for name in self.node.output]
        return list(self._adapter.infer_partly(each(known.__getitem__, self._slots), self._attributes))

    def lower(
        self, name: str, known: Mapping[str, TensorSpec], errors: list[BaseException]
    ) -> ort_api.CustomOp:
        """Turn it into the only node of a new type, whose attributes and element types are fixed."""
        node, code, outputs = self.node, onnx.helper.np_dtype_to_tensor_dtype, self.infer(known)
        for index, (dims, dtype) in enumerate(outputs):
            node.output[index] = node.output[index] or f"{name}_unused_{index}"
            if node.output[index] not in known:
                self.graph.value_info.append(
                    onnx.helper.make_tensor_value_info(node.output[index], code(dtype), dims)
                )
        node.domain, node.op_type, node.input[:] = ort_api.DOMAIN, name, self.names
        del node.attribute[:]

        def run(arrays: list[Array]) -> list[Array]:
            by_name = dict(zip(self.names, arrays, strict=True))
            results = self._adapter.run(each(by_name.__getitem__, self._slots), self._attributes)
            for result, (_, dtype) in zip(results, outputs, strict=True):
                if result.dtype != dtype:
                    raise ArgumentError(
                        tr(
                            "The node {node} gives {dtype}, but the model declares {declared}.",
                            node=self.label,
                            dtype=result.dtype,
                            declared=dtype,
                        )
                    )
            return results

        types = [code(known[one].dtype) for one in self.names]
        return ort_api.CustomOp(name, types, [code(dtype) for _, dtype in outputs], run, errors)


def _custom_nodes(model: Any, operators: Mapping[str, Operator | Plugin]) -> list[_Node]:
    plugins = {key: one if isinstance(one, Plugin) else Plugin(one) for key, one in operators.items()}
    adapters = {key: adapt(plugin.operator) for key, plugin in plugins.items()}
    nodes = [(graph, node) for graph in _graphs(model.graph) for node in graph.node]
    if unused := set(plugins) - {name for _, node in nodes for name in (node.op_type, _full_name(node))}:
        types = listed(sorted({_full_name(node).removeprefix("::") for _, node in nodes}), "")
        raise ArgumentError(
            tr("The model has no node of type {type!r}. It has {types}.", type=min(unused), types=types)
        )
    keys = (_full_name(node) if _full_name(node) in plugins else node.op_type for _, node in nodes)
    return [
        _Node(*pair, plugins[key], adapters[key])
        for pair, key in zip(nodes, keys, strict=True)
        if key in plugins
    ]


class Session(onnxruntime.InferenceSession):  # type: ignore[name-defined]
    """An `onnxruntime.InferenceSession` in which some types of node run on your operators. See `Adapter`.

    `model` is a path or a `ModelProto`, and is not changed. A key of `operators` is "Type" or "domain::Type".
    """

    def __init__(self, model: Any, operators: Mapping[str, Operator | Plugin]) -> None:
        if isinstance(model, (str, os.PathLike)):
            model = onnx.load(model)
        elif isinstance(model, onnx.ModelProto):
            model = onnx.ModelProto.FromString(model.SerializeToString())
        else:
            raise ArgumentError(
                tr("A model is a path or an onnx.ModelProto, not a {type}.", type=type(model).__name__)
            )
        self._errors: list[BaseException] = []
        self._custom_ops: list[ort_api.CustomOp] = []
        waiting = _custom_nodes(model, operators)
        model.opset_import.append(onnx.helper.make_opsetid(ort_api.DOMAIN, 1))
        while waiting:  # ONNX's inference stops at a custom node, and goes on once its outputs are declared.
            known = _known_tensors(model)
            ready = [node for node in waiting if all(name in known for name in node.names)]
            if not ready:
                unknown = next(name for name in waiting[0].names if name not in known)
                raise ArgumentError(
                    tr(
                        "The node {node} reads {unknown!r}, whose type is unknown. Does it come from another "
                        "custom node, which has no operator? If not, declare it in the graph's value_info.",
                        node=waiting[0].label,
                        unknown=unknown,
                    )
                )
            for node in ready:
                self._custom_ops.append(node.lower(f"Node{len(self._custom_ops)}", known, self._errors))
                waiting.remove(node)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY  # It would log each error as well as raise it.
        ort_api.add_to(options, self._custom_ops)
        super().__init__(model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    def run(self, output_names: Any, input_feed: Any, run_options: Any = None) -> Any:
        """As ONNX Runtime's, but an operator's mistake is raised as itself."""
        try:
            return super().run(output_names, input_feed, run_options)
        except Exception:
            if self._errors:
                raise self._errors.pop() from None
            raise
