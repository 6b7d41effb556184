"""Functions of each element. docs/numbers.md gives their accuracy."""

from __future__ import annotations

from typing import Protocol

from tilering import _dtypes as dtypes
from tilering._language.builder import emit
from tilering._language.operators import APPROXIMATE, absolute, apply, divide, unify
from tilering._language.tile import Number, Tile, as_tile, type_of


class _Function(Protocol):
    def __call__(self, x: Number, /, *, approx: bool = False) -> Tile: ...


def _function(name: str) -> _Function:
    def function(x: Number, /, *, approx: bool = False) -> Tile:
        (tile,) = unify(x, least=dtypes.WEAK_FLOAT)
        return apply(f"math.{name}", tile, fastmath=APPROXIMATE if approx else None)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Returns {name} of each element; `approx` allows a fast one."
    return function


exp, exp2, expm1 = map(_function, ["exp", "exp2", "expm1"])
log, log2, log10, log1p = map(_function, ["log", "log2", "log10", "log1p"])
sin, cos, tan = map(_function, ["sin", "cos", "tan"])
asin, acos, atan = map(_function, ["asin", "acos", "atan"])
sinh, cosh, tanh = map(_function, ["sinh", "cosh", "tanh"])
sqrt, rsqrt, erf = map(_function, ["sqrt", "rsqrt", "erf"])


def sigmoid(x: Number, /, *, approx: bool = False) -> Tile:
    """Returns `1 / (1 + exp(-x))`; `approx` allows a fast one."""
    (tile,) = unify(x, least=dtypes.WEAK_FLOAT)
    # In a narrow type, `exp` overflows before the result underflows.
    wide = tile.astype(dtypes.float32) if tile.dtype.bits < 32 else tile
    result = divide(1, 1 + exp(-wide, approx=approx), approx=approx)
    return result.astype(tile.dtype)


def _round(name: str, x: Number) -> Tile:
    tile = as_tile(x)
    return apply(f"math.{name}", tile) if tile.dtype.kind == "f" else tile


def floor(x: Number, /) -> Tile:
    """Rounds each element down."""
    return _round("floor", x)


def ceil(x: Number, /) -> Tile:
    """Rounds each element up."""
    return _round("ceil", x)


def trunc(x: Number, /) -> Tile:
    """Rounds each element toward zero."""
    return _round("trunc", x)


def round(x: Number, /) -> Tile:
    """Rounds each element to the nearest whole number, and ties to an even one."""
    return _round("roundeven", x)


def abs(x: Number, /) -> Tile:
    """Returns the magnitude of each element."""
    return absolute(as_tile(x))


def atan2(y: Number, x: Number, /) -> Tile:
    """Returns the angle of each point (x, y)."""
    return apply("math.atan2", *unify(y, x, least=dtypes.WEAK_FLOAT))


def copysign(x: Number, y: Number, /) -> Tile:
    """Returns the magnitudes of `x` with the signs of `y`."""
    return apply("math.copysign", *unify(x, y, least=dtypes.WEAK_FLOAT))


def fma(x: Number, y: Number, z: Number, /) -> Tile:
    """Returns `x * y + z`, rounded once. The operators never fuse."""
    return apply("math.fma", *unify(x, y, z, least=dtypes.WEAK_FLOAT))


def _test(name: str, x: Number) -> Tile:
    (tile,) = unify(x, least=dtypes.WEAK_FLOAT)
    value = emit(f"math.{name}", [tile._value], type_of(tile.shape, dtypes.bool_))
    return Tile(value, tile.shape, dtypes.bool_)


def isnan(x: Number, /) -> Tile:
    """Tells which elements are NaN."""
    return _test("isnan", x)


def isinf(x: Number, /) -> Tile:
    """Tells which elements are infinite."""
    return _test("isinf", x)


def isfinite(x: Number, /) -> Tile:
    """Tells which elements are neither infinite nor NaN."""
    return _test("isfinite", x)
