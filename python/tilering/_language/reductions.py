"""Reductions and scans."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language import operators, shapes
from tilering._language.builder import (
    as_tuple,
    builder,
    emit_all,
    flag,
    integer,
    segments,
)
from tilering._language.tile import (
    Tile,
    as_tile,
    broadcast_shapes,
    convert,
    dtype_of,
    type_of,
)

Axes = int | Sequence[int] | None


def _sources(x: Any) -> list[Tile]:
    shape = broadcast_shapes(*as_tuple(x))
    return [convert(each, dtype_of(each), shape) for each in as_tuple(x)]


def _combine(
    name: str,
    tiles: list[Tile],
    axis: int,
    function: Callable[..., Any],
    **attributes: ir.Attribute | None,
) -> list[Tile]:
    """The axis of a reduction stays, with an extent of 1."""
    shape = tiles[0].shape
    if shape[axis] == 1:
        return tiles
    block = ir.Block()
    elements = [
        Tile(builder().add_argument(block, type_of((), tile.dtype)), (), tile.dtype)
        for tile in tiles * 2
    ]
    with builder().enter(block):
        results = as_tuple(builder().call(function, *elements))
        if len(results) != len(tiles):
            raise ValueError(
                f"the function returns {len(results)} values for {len(tiles)} tiles"
            )
        pairs = zip(results, tiles, strict=True)
        emit_all("tile.yield", [convert(r, tile.dtype)._value for r, tile in pairs])

    dim = integer(shapes.squeezed_axis(shape, axis))
    if name == "tile.reduce":
        shape = (*shape[:axis], 1, *shape[axis + 1 :])
    operands, sizes = segments([tile._value for tile in tiles], [])
    types = [type_of(shape, tile.dtype) for tile in tiles]
    values = emit_all(
        name, operands, types, block, dim=dim, operandSegmentSizes=sizes, **attributes
    )
    return [Tile(v, shape, tile.dtype) for v, tile in zip(values, tiles, strict=True)]


def reduce(
    x: Any,
    /,
    axis: Axes,
    function: Callable[..., Any],
    *,
    keepdims: bool = False,
) -> Any:
    """Combines the elements along some axes, or along all if `axis` is None.

    `x` is a tile or a tuple of tiles. `function` takes an element of each and then
    another of each, and returns their combination. It must be associative and
    commutative.
    """
    tiles = _sources(x)
    rank = tiles[0].ndim
    given = range(rank) if axis is None else as_tuple(axis)
    axes = {shapes.normalize_axis(each, rank) for each in given}
    for each in sorted(axes, reverse=True):
        tiles = _combine("tile.reduce", tiles, each, function)
    shape = tiles[0].shape
    if not keepdims:
        shape = tuple(extent for dim, extent in enumerate(shape) if dim not in axes)
    results = tuple(Tile(tile._value, shape, tile.dtype) for tile in tiles)
    return results if isinstance(x, tuple) else results[0]


def scan(
    x: Any, /, axis: int, function: Callable[..., Any], *, reverse: bool = False
) -> Any:
    """Combines each element with all before it along an axis, or all after it.

    `x` and `function` are as for `reduce`, but the function need not commute.
    """
    tiles = _sources(x)
    axis = shapes.normalize_axis(axis, tiles[0].ndim)
    results = _combine("tile.scan", tiles, axis, function, reverse=flag(reverse))
    return tuple(results) if isinstance(x, tuple) else results[0]


def _accumulate(x: Any, dtype: Any, run: Callable[[Tile], Tile]) -> Tile:
    """As NumPy does, widens integers, and rounds narrow floats only once."""
    tile = as_tile(x)
    is_kept = tile.dtype.kind == "f" or tile.dtype == dtypes.uint64
    natural = tile.dtype if is_kept else dtypes.int64
    result = dtypes.as_dtype(dtype) if dtype else natural
    is_narrow = result.kind == "f" and result.bits < 32
    return run(tile.astype(dtypes.float32 if is_narrow else result)).astype(result)


def sum(
    x: Tile, /, axis: Axes = None, *, dtype: Any = None, keepdims: bool = False
) -> Tile:
    """Adds the elements along some axes. Narrower integers are added as int64."""
    return _accumulate(
        x, dtype, lambda wide: reduce(wide, axis, operator.add, keepdims=keepdims)
    )


def prod(
    x: Tile, /, axis: Axes = None, *, dtype: Any = None, keepdims: bool = False
) -> Tile:
    """Multiplies the elements along some axes, in the types of `sum`."""
    return _accumulate(
        x, dtype, lambda wide: reduce(wide, axis, operator.mul, keepdims=keepdims)
    )


def mean(x: Tile, /, axis: Axes = None, *, keepdims: bool = False) -> Tile:
    """Returns the mean along some axes, padding included. Integers give float32."""

    def average(wide: Tile) -> Tile:
        total = reduce(wide, axis, operator.add, keepdims=keepdims)
        return operators.divide(total, wide.size // total.size)

    return _accumulate(x, dtypes.promote(dtype_of(x), dtypes.WEAK_FLOAT), average)


def cumsum(x: Tile, /, axis: int = -1, *, dtype: Any = None) -> Tile:
    """Returns the running sums along an axis, in the types of `sum`."""
    return _accumulate(x, dtype, lambda wide: scan(wide, axis, operator.add))


def _reduce_one(x: Any, axis: Axes, function: Any, keepdims: bool) -> Tile:
    return as_tile(reduce(x, axis, function, keepdims=keepdims))


def max(x: Tile, /, axis: Axes = None, *, keepdims: bool = False) -> Tile:
    """Returns the largest element along some axes, or NaN if there is one."""
    return _reduce_one(x, axis, operators.maximum, keepdims)


def min(x: Tile, /, axis: Axes = None, *, keepdims: bool = False) -> Tile:
    """Returns the smallest element along some axes, or NaN if there is one."""
    return _reduce_one(x, axis, operators.minimum, keepdims)


def any(x: Tile, /, axis: Axes = None, *, keepdims: bool = False) -> Tile:
    """Tells whether any element along some axes is true."""
    return _reduce_one(as_tile(x).astype(bool), axis, operator.or_, keepdims)


def all(x: Tile, /, axis: Axes = None, *, keepdims: bool = False) -> Tile:
    """Tells whether all elements along some axes are true."""
    return _reduce_one(as_tile(x).astype(bool), axis, operator.and_, keepdims)


def _find(x: Tile, axis: int | None, keepdims: bool, beats: Callable[..., Any]) -> Tile:
    x = as_tile(x)
    if axis is None:
        position = _find(x.reshape(-1), 0, False, beats)
        return position.reshape((1,) * x.ndim) if keepdims else position
    axis = shapes.normalize_axis(axis, x.ndim)
    shape = [extent if dim == axis else 1 for dim, extent in enumerate(x.shape)]
    positions = shapes.arange(x.shape[axis], dtype=dtypes.int32).reshape(shape)

    def better(a: Tile, i: Tile, b: Tile, j: Tile) -> tuple[Tile, Tile]:
        a_wins, b_wins = beats(a, b) | (a != a), beats(b, a) | (b != b)
        takes_a = operators.where(a_wins == b_wins, i < j, a_wins)
        return operators.where(takes_a, a, b), operators.where(takes_a, i, j)

    found: Tile = reduce((x, positions), axis, better, keepdims=keepdims)[1]
    return found.astype(dtypes.int64)


def argmax(x: Tile, /, axis: int | None = None, *, keepdims: bool = False) -> Tile:
    """Returns where the first largest element along an axis is, or the first NaN.

    Without an axis, positions count through the whole tile.
    """
    return _find(x, axis, keepdims, operator.gt)


def argmin(x: Tile, /, axis: int | None = None, *, keepdims: bool = False) -> Tile:
    """Like `argmax`, for the smallest element."""
    return _find(x, axis, keepdims, operator.lt)
