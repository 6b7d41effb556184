"""Builds an MLIR module from a kernel's graph, through the C API."""

import operator
import os
from collections.abc import Iterable

from tilering import _compiler, _ir
from tilering._diagnostics import quote
from tilering._errors import CompileError


def emit(context: _compiler.Context, kernel: _ir.Op) -> _compiler.Module:
    """Returns a module that is not verified yet."""
    emitter = _Emitter(context)
    module, body = context.create_module(emitter.location(kernel.location))
    emitter.op(kernel, body)
    return module


def _extents(values: Iterable[int | None]) -> list[int]:
    return [_compiler.DYNAMIC if value is None else _fit(value) for value in values]


def _fit(value: int, bits: int = 64) -> int:
    if not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise ValueError(f"{value} does not fit in {bits} bits")
    return value


def _signed(value: int, type: _ir.Scalar) -> int:
    """MLIR's integers have no sign, so a value may be given either way."""
    bits = 64 if type == _ir.INDEX else int(type.name[1:])
    is_unsigned = value >> bits - 1 == 1
    return value - (1 << bits) if is_unsigned else _fit(value, bits)


class _Emitter:
    def __init__(self, context: _compiler.Context) -> None:
        self._context = context
        self._values: dict[_ir.Value, _compiler.Value] = {}

    def location(self, location: _ir.Location) -> _compiler.Location:
        caller = self.location(location.caller) if location.caller else None
        file = os.fsencode(location.file)
        return self._context.location(file, location.line, location.column, caller)

    def op(self, op: _ir.Op, parent: _compiler.Block) -> None:
        try:
            blocks = self._op_without_body(op, parent)
        except (OverflowError, TypeError, ValueError) as error:
            raise CompileError(quote(op.location, "error", str(error))) from None
        for region, block in zip(op.regions, blocks, strict=True):
            for inner in region.ops:
                self.op(inner, block)

    def _op_without_body(
        self, op: _ir.Op, parent: _compiler.Block
    ) -> list[_compiler.Block]:
        if not all(operand in self._values for operand in op.operands):
            raise ValueError(f"'{op.name}' uses a value that is not defined before it")
        at = self.location(op.location)
        results, blocks = self._context.append_op(
            parent,
            at,
            op.name,
            [self._values[operand] for operand in op.operands],
            [self._type(result.type, at) for result in op.results],
            {name: self._attribute(value, at) for name, value in op.attributes.items()},
            len(op.regions),
        )
        self._values.update(zip(op.results, results, strict=True))
        for region, block in zip(op.regions, blocks, strict=True):
            for argument in region.arguments:
                type = self._type(argument.type, at)
                self._values[argument] = self._context.add_argument(block, at, type)
        return blocks

    def _types(
        self, types: Iterable[_ir.Type], at: _compiler.Location
    ) -> list[_compiler.Type]:
        return [self._type(type, at) for type in types]

    def _type(self, type: _ir.Type, at: _compiler.Location) -> _compiler.Type:
        context = self._context
        match type:
            case _ir.Scalar(name):
                return context.scalar_type(name)
            case _ir.Tensor(shape, element):
                return context.tensor_type(at, _extents(shape), self._type(element, at))
            case _ir.MemRef(sizes, element, strides, offset):
                return context.memref_type(
                    at,
                    _extents(sizes),
                    self._type(element, at),
                    _extents(strides),
                    _extents([offset])[0],
                )
            case _ir.Partition(tile, array):
                return context.partition_type(at, _extents(tile), self._type(array, at))
            case _ir.View(shape, element):
                return context.view_type(at, _extents(shape), self._type(element, at))
            case _ir.MBarrier():
                return context.mbarrier_type()
            case _ir.Stages(count, fields):
                return context.stages_type(at, _fit(count), self._types(fields, at))
            case _ir.Cluster(pointer):
                return context.cluster_type(at, self._type(pointer, at))
            case _ir.Map():
                return context.map_type(
                    at,
                    self._type(type.view, at),
                    _extents(type.batch),
                    _extents(type.lower_corner),
                    _extents(type.upper_corner),
                    _extents(type.steps),
                    type.pads_with_nan,
                    type.is_unsigned,
                    _fit(type.promotion_bytes),
                )
            case _ir.Ring(count, views, takes_turns):
                stage = self._types(views, at)
                return context.ring_type(at, _fit(count), stage, takes_turns)
            case _ir.Cursor(count):
                return context.cursor_type(at, _fit(count))
        raise TypeError(f"{type!r} is not a type")

    def _attribute(
        self, value: _ir.Attribute, at: _compiler.Location
    ) -> _compiler.Attribute:
        context = self._context
        match value:
            case str():
                return context.string_attr(value.encode())
            case bool():
                return context.bool_attr(value)
            case tuple():
                return context.array_attr([self._attribute(item, at) for item in value])
            case _ir.Unit():
                return context.unit_attr()
            case _ir.Number(number, _ir.Tensor() as tensor):
                element = self._number(number, tensor.element, at)
                return context.splat_attr(self._type(tensor, at), element)
            case _ir.Number(number, _ir.Scalar() as scalar):
                return self._number(number, scalar, at)
            case _ir.Integers(values, 32):
                return context.i32_array_attr([_fit(n, 32) for n in _extents(values)])
            case _ir.Integers(values, 64):
                return context.i64_array_attr(_extents(values))
            case _ir.FunctionType(inputs):
                return context.function_type_attr(self._types(inputs, at))
            case _ir.FastMath(flags):
                return context.fast_math_attr(at, flags)
            case _ir.GridAxis(axis):
                return context.grid_axis_attr(at, axis)
        raise TypeError(f"{value!r} is not an attribute")

    def _number(
        self, number: int | float, scalar: _ir.Scalar, at: _compiler.Location
    ) -> _compiler.Attribute:
        type = self._type(scalar, at)
        if not scalar.name.startswith("i"):
            return self._context.float_attr(at, type, float(number))
        if isinstance(number, float):
            raise TypeError(f"{number} is not an integer")
        return self._context.integer_attr(type, _signed(operator.index(number), scalar))
