"""A builder of ONNX graphs, whose values take Python's operators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .._common.types import Array

_OPSETS = {"": 20, "ai.onnx.ml": 3, "com.microsoft": 1}
_IR_VERSION = 9  # that of opset 20, so that older runtimes open the file
_DOMAINS = {"LabelEncoder": "ai.onnx.ml", "MurmurHash3": "com.microsoft"}
_TESTS = {"Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal", "IsNaN"}

Operand: TypeAlias = "Value | Array | float | str"


def _operator(name: str, reflected: bool = False) -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        pair = self, self.like(other)
        return self.graph.op(name, *(pair[::-1] if reflected else pair))

    return apply


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor. A plain number or an array beside it takes its type."""

    graph: "Graph"
    name: str
    dtype: Any

    __array_ufunc__ = None  # so that an array on the left defers to these
    __add__, __radd__ = _operator("Add"), _operator("Add", True)
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", True)
    __mul__, __rmul__ = _operator("Mul"), _operator("Mul", True)
    __truediv__, __rtruediv__ = _operator("Div"), _operator("Div", True)
    __lt__, __le__ = _operator("Less"), _operator("LessOrEqual")
    __gt__, __ge__ = _operator("Greater"), _operator("GreaterOrEqual")
    __and__, __or__, __matmul__ = _operator("And"), _operator("Or"), _operator("MatMul")
    equals = _operator("Equal")

    def __invert__(self) -> "Value":
        return self.op("Not")

    def like(self, other: Operand) -> "Value":
        return other if isinstance(other, Value) else self.graph.constant(np.asarray(other, self.dtype))

    def op(self, name: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.op(name, self, *others, **attributes)

    def astype(self, dtype: Any) -> "Value":
        return self.op("Cast", to=_type_of(dtype), dtype=dtype)

    def take(self, positions: Any, axis: int = 1) -> "Value":
        positions = positions if isinstance(positions, Value) else np.asarray(positions, np.int64)
        return self.op("Gather", positions, axis=axis)

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", np.array(shape))

    def sum(self, axis: int = 1, keepdims: bool = True) -> "Value":
        return self.op("ReduceSum", np.array([axis]), keepdims=int(keepdims))

    def is_nan(self) -> "Value":
        return self.op("IsNaN")

    def replaced(self, where: "Value", by: Operand) -> "Value":
        return self.graph.op("Where", where, self.like(by), self, dtype=self.dtype)

    def clip(self, low: Operand, high: Operand) -> "Value":
        """NaN stays."""
        return self.replaced(self < low, low).replaced(self > high, high)

    def look_up(self, table: Array) -> "Value":
        return self.graph.constant(table).take(self, 0)

    def position_among(self, keys: Array | Sequence[str]) -> "Value":
        """Return each text's or integer's first place among the keys, or -1."""
        places = {
            key: place for place, key in reversed(list(enumerate(np.asarray(keys, self.dtype).tolist())))
        }
        places = places or {"" if self.dtype is object else 0: -1}
        named = {"keys_strings" if self.dtype is object else "keys_int64s": list(places)}
        return self.op(
            "LabelEncoder", **named, values_int64s=list(places.values()), default_int64=-1, dtype=np.int64
        )

    def count_below(self, cuts: Array) -> "Value":
        """Count, by binary search, the cuts below each cell. `cuts` has a row for each column."""
        width = 1 << cuts.shape[1].bit_length()
        padded = np.pad(cuts, [(0, 0), (0, width - cuts.shape[1])], constant_values=np.inf)
        table, firsts = self.graph.constant(padded.ravel()), width * np.arange(len(cuts))
        place = self.graph.constant(firsts)
        for step in width >> np.arange(1, width.bit_length()):
            place = place + (table.take(place + (step - 1), 0) < self).astype(np.int64) * step
        return place - firsts


@dataclass
class Graph:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: dict[tuple[Any, ...], onnx.TensorProto] = field(default_factory=dict)
    inputs: list[onnx.ValueInfoProto] = field(default_factory=list)
    _numbers: "count[int]" = field(default_factory=count)

    def _new(self, dtype: Any) -> Value:
        return Value(self, f"rockelm/{next(self._numbers)}", dtype)

    def input(self, name: str, dtype: Any) -> Value:
        self.inputs.append(_described(Value(self, name, dtype), ["rows", 1]))
        return Value(self, name, dtype)

    def constant(self, array: Array) -> Value:
        is_text = array.dtype.kind in "OU"
        array = array.astype(object) if is_text else array
        key = array.dtype.str, array.shape, tuple(array.flat) if is_text else array.tobytes()
        if key not in self.constants:
            self.constants[key] = numpy_helper.from_array(array, self._new(None).name)
        return Value(self, self.constants[key].name, object if is_text else array.dtype.type)

    def op(self, name: str, *operands: Value | Array, dtype: Any = None, **attributes: Any) -> Value:
        values = [each if isinstance(each, Value) else self.constant(each) for each in operands]
        result = self._new(dtype or (np.bool_ if name in _TESTS else values[0].dtype))
        names = [each.name for each in values]
        self.nodes.append(
            helper.make_node(name, names, [result.name], domain=_DOMAINS.get(name), **attributes)
        )
        return result

    def join(self, parts: Sequence[Value], axis: int = 1) -> Value:
        return self.op("Concat", *parts, axis=axis)

    def loop(
        self,
        most: int,
        start: Sequence[Value],
        step: Callable[..., Sequence[Value]],
        goes_on: Value | None = None,
    ) -> list[Value]:
        """Repeat ``state = step(number, *state)``. With `goes_on`, a step first returns if it should."""
        outer, self.nodes = self.nodes, []
        number, condition = self._new(np.int64), self._new(np.bool_)
        state = [self._new(each.dtype) for each in start]
        results = [each.op("Identity") for each in [*([] if goes_on else [condition]), *step(number, *state)]]
        given = [_described(number, []), _described(condition, []), *map(_described, state)]
        body = helper.make_graph(self.nodes, "step", given, list(map(_described, results)))
        self.nodes, ends = outer, [self._new(each.dtype) for each in start]
        operands = [self.constant(np.array(most)), goes_on or self.constant(np.array(True)), *start]
        self.nodes.append(
            helper.make_node("Loop", [x.name for x in operands], [x.name for x in ends], body=body)
        )
        return ends

    def model(self, outputs: dict[str, tuple[Value, list[Any]]], **properties: Any) -> onnx.ModelProto:
        """Each output has a value and a shape. A name that an input has gains an underscore."""
        taken, described = {each.name for each in self.inputs}, []
        for name, (value, shape) in outputs.items():
            while name in taken:
                name += "_"
            self.nodes.append(helper.make_node("Identity", [value.name], [name]))
            described.append(_described(Value(self, name, value.dtype), shape))
        used = _names_read_by(self.nodes)
        constants = [each for each in self.constants.values() if each.name in used]
        graph = helper.make_graph(self.nodes, "rockelm", self.inputs, described, constants)
        opsets = [
            helper.make_opsetid(each, _OPSETS[each]) for each in sorted({node.domain for node in self.nodes})
        ]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION, **properties)


def _names_read_by(nodes: Sequence[onnx.NodeProto]) -> set[str]:
    bodies = [node.attribute[0].g.node for node in nodes if node.op_type == "Loop"]
    return {name for node in nodes for name in node.input}.union(*map(_names_read_by, bodies))


def _type_of(dtype: Any) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _described(value: Value, shape: list[Any] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(value.name, _type_of(value.dtype), shape)
