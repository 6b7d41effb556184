"""Moves tiles and elements between arrays and the block."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.array import Array
from tilering._language.builder import (
    as_tuple,
    case,
    emit,
    emit_all,
    integer,
    segments,
    static_shape,
)
from tilering._language.shared import View
from tilering._language.tile import (
    Number,
    Shape,
    Tile,
    as_integer,
    broadcast_shapes,
    convert,
    dtype_of,
    from_memory,
    shape_of,
    squeeze,
    to_memory,
    to_tensor,
)

ENGINES = ["threads", "tma", "cp_async"]
EVICTIONS = ["first", "normal", "last", "unchanged"]
_ATOMICS = ["add", "min", "max", "umin", "umax", "and", "or", "xor", "exchange"]
_ORDERS = ["relaxed", "acquire", "release", "acq_rel"]


def _entries(array: Array, index: Any) -> tuple[Any, ...]:
    if not isinstance(array, Array):
        raise TypeError(f"an array is needed, not {array!r}")
    if len(entries := as_tuple(index)) != array.ndim:
        raise ValueError(f"{array} needs an index for each axis, not {index!r}")
    return entries


def _positions(entry: Tile, shape: Shape) -> ir.Value:
    if not dtypes.is_integer(entry.dtype):
        cure = "; pass it as a `mask`" if entry.dtype == dtypes.bool_ else ""
        raise TypeError(f"an index must hold integers, not {entry.dtype}{cure}")
    is_wide = entry.dtype.bits == 64 or entry.dtype == dtypes.uint32
    return convert(entry, dtypes.int64 if is_wide else dtypes.int32, shape)._value


def locate(array: Array, index: Any, shape: Shape) -> tuple[ir.Value, list[ir.Value]]:
    """Returns the partition and the indices of one tile."""
    entries = _entries(array, index)
    if len(shape) > array.ndim:
        raise ValueError(f"{array} has no tiles of the shape {shape}")
    extents = (1,) * (array.ndim - len(shape)) + shape
    array._record(entries, extents)
    indices = []
    for entry, extent in zip(entries, extents, strict=True):
        if shape_of(entry) not in [(), (extent,)]:
            raise ValueError(f"{entry} does not list {extent} positions")
        is_list = squeeze(shape_of(entry))
        indices.append(
            _positions(entry, entry.shape) if is_list else as_integer(entry, "an index")
        )
    kind = ir.Partition(extents, array._type)
    return emit("tile.partition", [array._value], kind), indices


def padding_of(array: Array, padding: Number) -> list[ir.Value]:
    if isinstance(padding, int) and padding == 0:
        return []
    return [to_memory(padding, array.dtype, ())._value]


def _tensor_type(array: Array, shape: Shape) -> ir.Tensor:
    return ir.Tensor(squeeze(shape) or (1,), array._type.element)


def load(
    array: Array,
    /,
    index: Any,
    shape: int | Sequence[int],
    *,
    padding: Number = 0,
    via: str | None = None,
    stages: int | None = None,
    evict: str | None = None,
) -> Tile:
    """Returns a tile of an array. Elements outside the array read as `padding`.

    `index` counts tiles. An entry may instead be a tile that lists, in elements, the
    position of each slice along its axis. A `shape` of lower rank is for the last
    axes. `via` is "tma", "cp_async" or "threads", and `stages` overrides the hint.
    `evict` is as for `tilering.tma`, if TMA moves the tile.
    """
    shape = static_shape(shape)
    partition, indices = locate(array, index, shape)
    operands, sizes = segments([partition], indices, padding_of(array, padding))
    value = emit(
        "tile.load",
        operands,
        _tensor_type(array, shape),
        operandSegmentSizes=sizes,
        via=case("via", via, ENGINES),
        stages=integer(stages),
        evict=case("evict", evict, EVICTIONS),
    )
    return from_memory(value, shape, array.dtype)


def store(
    array: Array,
    /,
    index: Any,
    tile: Number | View,
    *,
    via: str | None = None,
    evict: str | None = None,
) -> None:
    """Writes a tile to the place that `load` reads, as far as it is in the array."""
    shape = tile.shape if isinstance(tile, View) else shape_of(tile)
    partition, indices = locate(array, index, shape)
    if isinstance(tile, View):
        value = tile._value_for(array)
    else:
        value = to_tensor(to_memory(tile, array.dtype, shape), squeeze(shape) or (1,))
    emit_all(
        "tile.store",
        [value, partition, *indices],
        via=case("via", via, ENGINES),
        evict=case("evict", evict, EVICTIONS),
    )


class _Places:
    """The operands of an access to single elements."""

    def __init__(self, array: Array, index: Any, mask: Any, *values: Any) -> None:
        entries = _entries(array, index)
        array._record(entries)
        self.array = array
        self.shape = broadcast_shapes(mask, *entries, *values)
        self.indices = [
            _positions(entry, self.shape)
            if squeeze(shape_of(entry))
            else as_integer(entry, "an index")
            for entry in entries
        ]
        self.mask = []
        if mask is not True:
            if dtype_of(mask) != dtypes.bool_:
                raise TypeError(f"a mask must hold bools, not {dtype_of(mask)}")
            self.mask = [self._tensor(convert(mask, dtypes.bool_, self.shape))]

    def _tensor(self, tile: Tile) -> ir.Value:
        return to_tensor(tile, squeeze(self.shape) or (1,))

    def elements(self, value: Any) -> ir.Value:
        return self._tensor(to_memory(value, self.array.dtype, self.shape))

    def access(self, name: str, *groups: list[ir.Value], **attributes: Any) -> Tile:
        operands, sizes = segments(*groups)
        kind = _tensor_type(self.array, self.shape)
        value = emit(name, operands, kind, operandSegmentSizes=sizes, **attributes)
        return from_memory(value, self.shape, self.array.dtype)


def gather(
    array: Array, /, index: Any, *, mask: Number = True, padding: Number = 0
) -> Tile:
    """Reads each element from a place of its own. `index` counts elements.

    An element whose mask is false, or whose place is outside, reads as `padding`.
    """
    at = _Places(array, index, mask)
    pad = padding_of(array, padding)
    return at.access("tile.gather", [array._value], at.indices, at.mask, pad)


def scatter(array: Array, /, index: Any, value: Number, *, mask: Number = True) -> None:
    """Writes each element to the place that `gather` reads, if that is inside."""
    at = _Places(array, index, mask, value)
    operands, sizes = segments(
        [at.elements(value)], [array._value], at.indices, at.mask
    )
    emit_all("tile.scatter", operands, operandSegmentSizes=sizes)


def combination(
    what: str, choice: str | None, cases: Sequence[str], dtype: dtypes.DType
) -> ir.Number | None:
    """Like `case`, but the type alone chooses between "min" and "umin"."""
    case(what, choice, [each for each in cases if each not in ("umin", "umax")])
    is_unsigned = dtype.kind == "u" and choice in ("min", "max")
    return case(what, f"u{choice}" if is_unsigned else choice, cases)


def atomic(
    operation: str,
    array: Array,
    /,
    index: Any,
    value: Number,
    *,
    mask: Number = True,
    expected: Number | None = None,
    order: str = "relaxed",
) -> Tile:
    """Updates elements as `scatter` would but atomically, and returns the old ones.

    `operation` is "add", "min", "max", "and", "or", "xor" or "exchange". An exchange
    with `expected` takes place only where the array has that.
    `order` is "relaxed", "acquire", "release" or "acq_rel".
    """
    if not isinstance(operation, str):
        raise TypeError(f'an operation such as "add" comes first, not {operation!r}')
    at = _Places(array, index, mask, value, expected)
    groups = [[at.elements(value)], [array._value], at.indices, at.mask]
    groups += [[] if expected is None else [at.elements(expected)], []]
    kind = combination("the operation", operation, _ATOMICS, array.dtype)
    return at.access(
        "tile.atomic", *groups, kind=kind, order=case("order", order, _ORDERS)
    )
