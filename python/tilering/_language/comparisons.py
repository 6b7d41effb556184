"""Comparisons of each element. Those of integers are exact, whatever their types."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import emit
from tilering._language.operators import unify, where
from tilering._language.tile import (
    Tile,
    convert,
    dtype_of,
    type_of,
)

Relation = Callable[[Any, Any], Any]

#: The numbers of `arith::CmpIPredicate` and `arith::CmpFPredicate`, by kind of type.
_PREDICATES: dict[Relation, dict[str, int]] = {
    operator.eq: {"i": 0, "u": 0, "f": 1},
    operator.ne: {"i": 1, "u": 1, "f": 13},
    operator.lt: {"i": 2, "u": 6, "f": 4},
    operator.le: {"i": 3, "u": 7, "f": 5},
    operator.gt: {"i": 4, "u": 8, "f": 2},
    operator.ge: {"i": 5, "u": 9, "f": 3},
}


def _compare_alike(relation: Relation, lhs: Any, rhs: Any) -> Tile:
    lhs, rhs = unify(lhs, rhs, least=dtypes.WEAK_INT)
    value = emit(
        "arith.cmpf" if lhs.dtype.kind == "f" else "arith.cmpi",
        [lhs._value, rhs._value],
        type_of(lhs.shape, dtypes.bool_),
        predicate=ir.Number(_PREDICATES[relation][lhs.dtype.kind], ir.I64),
    )
    return Tile(value, lhs.shape, dtypes.bool_)


def _cast(tile: Tile, dtype: dtypes.DType) -> Tile:
    return convert(tile, dtype, tile.shape)


def _compare_tiles(relation: Relation, lhs: Tile, rhs: Tile) -> Tile:
    types = {lhs.dtype, rhs.dtype}
    if dtypes.uint64 in types and "i" in (lhs.dtype.kind, rhs.dtype.kind):
        signed, signs = (lhs, (-1, 0)) if lhs.dtype.kind == "i" else (rhs, (0, -1))
        bits = (_cast(tile, dtypes.uint64) for tile in (lhs, rhs))
        return where(signed < 0, relation(*signs), _compare_alike(relation, *bits))
    if dtypes.WEAK_INT in types and len(types) == 2:
        # The narrower type might not hold the number.
        lhs, rhs = (_cast(tile, dtypes.int64) for tile in (lhs, rhs))
    return _compare_alike(relation, lhs, rhs)


def compare(relation: Relation, lhs: Tile, rhs: Any) -> Tile:
    if not all(map(dtypes.is_integer, (lhs.dtype, dtype_of(rhs)))):
        return _compare_alike(relation, lhs, rhs)
    if isinstance(rhs, Tile):
        return _compare_tiles(relation, lhs, rhs)
    if int(rhs) in dtypes.values_of(lhs.dtype):
        return _compare_alike(relation, lhs, rhs)
    return convert(relation(0, int(rhs)), dtypes.bool_, lhs.shape)
