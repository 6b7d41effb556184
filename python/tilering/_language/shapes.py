"""Makes tiles, and rearranges them."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import (
    as_tuple,
    emit,
    integer,
    segments,
    static,
    static_shape,
)
from tilering._language.launch import check_index
from tilering._language.tile import (
    Number,
    Shape,
    Tile,
    as_integer,
    as_tile,
    convert,
    dtype_of,
    from_tensor,
    is_natural,
    shape_of,
    squeeze,
    to_tensor,
    type_of,
)


def full(shape: int | Sequence[int], value: Number, dtype: Any = None) -> Tile:
    """Returns a tile whose every element is `value`."""
    dtype = dtypes.as_dtype(dtype) if dtype else dtypes.strengthen(dtype_of(value))
    return convert(value, dtype, static_shape(shape))


def zeros(shape: int | Sequence[int], dtype: Any = dtypes.float32) -> Tile:
    """Returns a tile of zeros."""
    return full(shape, 0, dtype)


def ones(shape: int | Sequence[int], dtype: Any = dtypes.float32) -> Tile:
    """Returns a tile of ones."""
    return full(shape, 1, dtype)


def arange(
    start: int, stop: int | None = None, step: int = 1, *, dtype: Any = dtypes.int64
) -> Tile:
    """Returns the integers that `range` does. Add to the tile to start at run time."""
    if stop is not None and isinstance(start, Tile):
        raise TypeError("a range starts at a constant; write `start + arange(length)`")
    limits = (0, start, step) if stop is None else (start, stop, step)
    start, stop, step = (static(limit, "a tile's range") for limit in limits)
    shape = static_shape(len(range(start, stop, step)))
    dtype = dtypes.as_dtype(dtype)
    counter = dtype if dtypes.is_integer(dtype) else dtypes.int32
    if shape == (1,):
        return full(1, start, dtype)
    value = emit("tile.iota", [], type_of(shape, counter), dim=integer(0))
    positions = Tile(value, shape, counter)
    positions._is_natural = counter.kind == "i" and counter.bits >= 32
    positions = positions * step if step != 1 else positions
    return convert(positions + start if start else positions, dtype, shape)


def broadcast_to(x: Number, /, shape: int | Sequence[int]) -> Tile:
    """Repeats a tile or a number to this shape, by NumPy's rules."""
    return convert(x, dtype_of(x), static_shape(shape))


def _typed(x: Any) -> Tile:
    return convert(x, dtypes.strengthen(dtype_of(x)), shape_of(x))


def reshape(x: Tile, /, shape: int | Sequence[int]) -> Tile:
    """Returns the elements in another shape, of which one extent may be -1."""
    x = _typed(x)
    given = [static(extent, "a tile's shape") for extent in as_tuple(shape)]
    if given.count(-1) == 1 and 0 not in given:
        given[given.index(-1)] = x.size // -math.prod(given)
    if math.prod(given) != x.size:
        raise ValueError(f"the shape {x.shape} cannot be reshaped to {shape}")
    return from_tensor(x._value, static_shape(given), x.dtype)


def expand_dims(x: Tile, /, axis: int) -> Tile:
    """Returns the tile with a new axis of extent 1, as `None` in an index does."""
    shape = shape_of(x)
    at = normalize_axis(axis, len(shape) + 1)
    return reshape(x, (*shape[:at], 1, *shape[at:]))


def normalize_axis(axis: Any, rank: int) -> int:
    if not -rank <= static(axis, "an axis") < rank:
        raise ValueError(f"a tile of rank {rank} has no axis {axis}")
    return int(axis) % rank


def squeezed_axis(shape: Shape, axis: int) -> int:
    """Returns the dimension of the IR's tensor that an axis is."""
    return len(squeeze(shape[:axis]))


def transpose(x: Tile, /, axes: Sequence[int] | None = None) -> Tile:
    """Reorders the axes, or reverses them. On the way to `mma` that is free."""
    x = as_tile(x)
    given = reversed(range(x.ndim)) if axes is None else axes
    order = [normalize_axis(axis, x.ndim) for axis in given]
    if sorted(order) != [*range(x.ndim)]:
        raise ValueError(f"{axes} does not list each of {x.ndim} axes once")
    shape = tuple(x.shape[axis] for axis in order)
    dims = [squeezed_axis(x.shape, axis) for axis in order if x.shape[axis] != 1]
    if dims == sorted(dims):
        return Tile(x._value, shape, x.dtype)
    permutation = ir.Integers(tuple(dims))
    kind = type_of(shape, x.dtype)
    value = emit("tile.permute", [x._value], kind, permutation=permutation)
    return Tile(value, shape, x.dtype)


def extract(x: Tile, /, offsets: Sequence[Any], shape: Sequence[int]) -> Tile:
    """Returns a part of a tile. Offsets are clamped so that it lies within."""
    x, offsets, part = as_tile(x), as_tuple(offsets), static_shape(shape)
    if not len(offsets) == len(part) == x.ndim or any(map(int.__gt__, part, x.shape)):
        raise ValueError(f"{x} has no part of {part} at {len(offsets)} offsets")
    if part == x.shape:
        return x
    dims = [dim for dim, extent in enumerate(x.shape) if extent != 1]
    starts = [as_integer(offsets[dim], "an offset") for dim in dims]
    kind = type_of(part, x.dtype)
    if isinstance(kind, ir.Tensor):
        kind = ir.Tensor(tuple(part[dim] for dim in dims), kind.element)
    operands, sizes = segments([x._value], starts, [])
    value = emit("tile.extract", operands, kind, operandSegmentSizes=sizes)
    return from_tensor(value, part, x.dtype)


def expand_key(key: Any, rank: int) -> list[Any]:
    """Returns a subscript with an entry for each axis, beside its `None`s."""
    if isinstance(key, list):
        raise IndexError("a list cannot be an index; use a slice, or a tile to gather")
    entries = [*as_tuple(key)]
    dots = [at for at, entry in enumerate(entries) if entry is ...]
    missing = rank - sum(entry is not None and entry is not ... for entry in entries)
    if missing < 0 or len(dots) > 1:
        raise IndexError(f"too many indices for {rank} axes")
    at = dots[0] if dots else len(entries)
    entries[at : at + 1] = [slice(None)] * missing
    return entries


def _position(entry: Any, extent: int) -> Any:
    """Returns the offset that an index stands for, as in Python."""
    if shape_of(entry):
        raise IndexError(
            "a tile cannot be indexed by a tile; select by `tilering.where`, or gather "
            "from an array"
        )
    position = Tile(as_integer(entry, "an index"), (), dtypes.WEAK_INT)
    if not isinstance(entry, Tile):
        if not -extent <= entry < extent:
            raise IndexError(f"the index {entry} is outside an extent of {extent}")
        return int(entry) % extent
    check_index(position, extent, is_natural(entry), "an index is outside the tile")
    return position


def index(x: Tile, key: Any) -> Tile:
    offsets: list[Any] = []
    part, shape = [], []
    for entry in expand_key(key, x.ndim):
        if entry is None:
            shape.append(1)
            continue
        positions = range(x.shape[len(offsets)])
        if not isinstance(entry, slice):
            offsets.append(_position(entry, len(positions)))
            part.append(1)
            continue
        if any(isinstance(end, Tile) for end in (entry.start, entry.stop, entry.step)):
            raise TypeError("a slice of a tile is constant; use `tilering.extract`")
        if positions[entry].step != 1:
            raise ValueError("a slice of a tile has no step; reshape it instead")
        offsets.append(positions[entry].start)
        part.append(len(positions[entry]))
        shape.append(part[-1])
    return reshape(extract(x, offsets, part), shape) if shape else _element(x, offsets)


def _element(x: Tile, offsets: Sequence[Any]) -> Tile:
    return Tile(extract(x, offsets, [1] * x.ndim)._value, (), x.dtype)


def concatenate(tiles: Sequence[Tile], /, axis: int = 0) -> Tile:
    """Joins tiles along an axis."""
    if not isinstance(tiles, tuple | list) or not tiles:
        raise TypeError(f"a list of one or more tiles is needed, not {tiles!r}")
    dtype = functools.reduce(dtypes.promote, map(dtype_of, tiles))
    shapes = [shape_of(tile) for tile in tiles]
    axis = normalize_axis(axis, len(shapes[0]))
    if len({(len(s), s[:axis], s[axis + 1 :]) for s in shapes}) > 1:
        raise ValueError(f"the shapes {shapes} differ along other axes than {axis}")
    before, after = shapes[0][:axis], shapes[0][axis + 1 :]

    def tensor_shape(extent: int) -> Shape:
        return (*squeeze(before), extent, *squeeze(after))

    parts = [
        to_tensor(convert(tile, dtype, tile.shape), tensor_shape(tile.shape[axis]))
        for tile in tiles
    ]
    total = sum(shape[axis] for shape in shapes)
    operands, sizes = segments(parts, [])
    value = emit(
        "tile.concat",
        operands,
        ir.Tensor(tensor_shape(total), ir.Scalar(dtype.element)),
        dim=integer(len(squeeze(before))),
        operandSegmentSizes=sizes,
    )
    return from_tensor(value, (*before, total, *after), dtype)
