"""Python's operators on tiles, with the results that NumPy gives."""

from __future__ import annotations

import functools
import numbers
import operator
from collections.abc import Callable
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language import products
from tilering._language.builder import Handle, emit
from tilering._language.tile import (
    Number,
    Tile,
    as_tile,
    broadcast_shapes,
    convert,
    dtype_of,
    is_natural,
)

#: `afn`, of `arith::FastMathFlags`.
APPROXIMATE = ir.FastMath(64)
_LARGEST_EXTENT = 1 << 20


def unify(*values: Any, least: dtypes.DType = dtypes.bool_) -> list[Tile]:
    """Returns `values` in one shape, and in one type of at least `least`'s kind."""
    dtype = functools.reduce(dtypes.promote, map(dtype_of, values), least)
    shape = broadcast_shapes(*values)
    return [convert(value, dtype, shape) for value in values]


def apply(name: str, *operands: Tile, **attributes: ir.Attribute | None) -> Tile:
    values = [operand._value for operand in operands]
    return operands[0]._rebind(emit(name, values, values[0].type, **attributes))


def _keep_sign(result: Tile, is_known: bool) -> Tile:
    # Narrower integers may wrap.
    result._is_natural = is_known and result.dtype.bits == 64
    result._is_natural &= result.dtype.kind == "i"
    return result


def _arithmetic(name: str, lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = unify(lhs, rhs, least=dtypes.WEAK_INT)
    return apply(f"arith.{name}{'f' if lhs.dtype.kind == 'f' else 'i'}", lhs, rhs)


def _are_like_sizes(*values: Any) -> bool:
    """Sums and products of such values are taken not to wrap, as those of a hash do."""
    return all(
        is_natural(value) and (isinstance(value, Tile) or value <= _LARGEST_EXTENT)
        for value in values
    )


def add(lhs: Any, rhs: Any) -> Tile:
    return _keep_sign(_arithmetic("add", lhs, rhs), _are_like_sizes(lhs, rhs))


def subtract(lhs: Any, rhs: Any) -> Tile:
    return _arithmetic("sub", lhs, rhs)


def multiply(lhs: Any, rhs: Any) -> Tile:
    return _keep_sign(_arithmetic("mul", lhs, rhs), _are_like_sizes(lhs, rhs))


def divide(x: Number, y: Number, /, *, approx: bool = False) -> Tile:
    """Returns `x / y`. With `approx`, that is `x` times an approximate reciprocal."""
    lhs, rhs = unify(x, y, least=dtypes.WEAK_FLOAT)
    return apply("arith.divf", lhs, rhs, fastmath=APPROXIMATE if approx else None)


def _are_natural(*tiles: Tile) -> bool:
    return all(tile.dtype.kind == "u" or is_natural(tile) for tile in tiles)


def modulo(lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = unify(lhs, rhs, least=dtypes.WEAK_INT)
    if _are_natural(lhs, rhs):
        return _keep_sign(apply("arith.remui", lhs, rhs), True)
    rest = apply("arith.remf" if lhs.dtype.kind == "f" else "arith.remsi", lhs, rhs)
    if _are_natural(rhs):
        return _keep_sign(where(rest < 0, rest + rhs, rest), True)
    return where((rest != 0) & ((rest < 0) != (rhs < 0)), rest + rhs, rest)


def floor_divide(lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = unify(lhs, rhs, least=dtypes.WEAK_INT)
    if lhs.dtype.kind == "f":
        return apply("math.roundeven", (lhs - lhs % rhs) / rhs)
    if _are_natural(lhs, rhs):
        return _keep_sign(apply("arith.divui", lhs, rhs), True)
    return apply("arith.floordivsi", lhs, rhs)


def divide_with_rest(lhs: Any, rhs: Any) -> tuple[Tile, Tile]:
    return floor_divide(lhs, rhs), modulo(lhs, rhs)


def cdiv(x: Any, y: Any, /) -> Any:
    """Divides integers and rounds up, in a kernel or outside."""
    if not isinstance(x, Handle) and not isinstance(y, Handle):
        return -(-operator.index(x) // operator.index(y))
    lhs, rhs = _integers("cdiv", x, y, least=dtypes.WEAK_INT)
    if _are_natural(lhs, rhs):
        return _keep_sign(apply("arith.ceildivui", lhs, rhs), True)
    return apply("arith.ceildivsi", lhs, rhs)


def power(base: Any, exponent: Any) -> Tile:
    if isinstance(exponent, numbers.Integral) and exponent == 2:
        return multiply(base, base)
    base, exponent = unify(base, exponent, least=dtypes.WEAK_INT)
    if base.dtype.kind == "f":
        return apply("math.powf", base, exponent)
    if base.dtype.kind == "u":
        # The op would take a large exponent for a negative one.
        root = apply("math.ipowi", base, exponent >> 1)
        return multiply(root * root, where(exponent & 1, base, 1))
    return apply("math.ipowi", base, exponent)


def _integers(what: str, *values: Any, least: dtypes.DType) -> list[Tile]:
    tiles = unify(*values, least=least)
    if tiles[0].dtype.kind == "f":
        raise TypeError(f"{what} needs integers, not {tiles[0].dtype}")
    return tiles


def _bitwise(name: str, symbol: str, least: dtypes.DType) -> Callable[[Any, Any], Tile]:
    return lambda *both: apply(f"arith.{name}", *_integers(symbol, *both, least=least))


or_, xor = _bitwise("ori", "|", dtypes.bool_), _bitwise("xori", "^", dtypes.bool_)
shift_left = _bitwise("shli", "<<", dtypes.WEAK_INT)


def shift_right(lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = _integers(">>", lhs, rhs, least=dtypes.WEAK_INT)
    return apply("arith.shrui" if lhs.dtype.kind == "u" else "arith.shrsi", lhs, rhs)


def and_(lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = _integers("&", lhs, rhs, least=dtypes.bool_)
    result = apply("arith.andi", lhs, rhs)
    result._parts = (lhs, rhs) if result.dtype.kind == "b" else ()
    return result


def invert(tile: Tile) -> Tile:
    (tile,) = _integers("~", tile, least=dtypes.bool_)
    ones = {"b": True, "i": -1, "u": (1 << tile.dtype.bits) - 1}
    return xor(tile, ones[tile.dtype.kind])


def negative(tile: Tile) -> Tile:
    return apply("arith.negf", tile) if tile.dtype.kind == "f" else subtract(0, tile)


def absolute(tile: Tile) -> Tile:
    if tile.dtype.kind in "bu":
        return tile
    if tile.dtype == dtypes.WEAK_INT:
        return maximum(tile, -tile)
    return apply(f"math.abs{tile.dtype.kind}", tile)


def _extremum(name: str, x: Any, y: Any) -> Tile:
    lhs, rhs = unify(x, y)
    suffix = {"b": "ui", "u": "ui", "i": "si", "f": "imumf"}[lhs.dtype.kind]
    return apply(f"arith.{name}{suffix}", lhs, rhs)


def maximum(x: Number, y: Number, /) -> Tile:
    """Returns the larger of each pair of elements, or NaN if one is."""
    return _keep_sign(_extremum("max", x, y), is_natural(x) or is_natural(y))


def minimum(x: Number, y: Number, /) -> Tile:
    """Returns the smaller of each pair of elements, or NaN if one is."""
    return _keep_sign(_extremum("min", x, y), is_natural(x) and is_natural(y))


def clip(x: Number, /, min: Number | None = None, max: Number | None = None) -> Tile:
    """Brings each element within the limits that are given. NaN stays."""
    tile = as_tile(x) if min is None else maximum(x, min)
    return tile if max is None else minimum(tile, max)


def where(condition: Number, x: Number, y: Number, /) -> Tile:
    """Returns the elements of `x` where `condition` holds, and else those of `y`."""
    shape = broadcast_shapes(condition, x, y)
    dtype = dtypes.promote(dtype_of(x), dtype_of(y))
    mask = convert(condition, dtypes.bool_, shape)
    first, second = convert(x, dtype, shape), convert(y, dtype, shape)
    values = [mask._value, first._value, second._value]
    return first._rebind(emit("arith.select", values, first._value.type))


def matmul(lhs: Any, rhs: Any) -> Tile:
    return products.mma(lhs, rhs)
