"""Matrix products."""

from __future__ import annotations

from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import emit, flag
from tilering._language.shared import View
from tilering._language.tile import (
    Tile,
    convert,
    dtype_of,
    from_tensor,
    shape_of,
    to_tensor,
)


def mma(
    a: Tile | View,
    b: Tile | View,
    /,
    acc: Any = 0,
    *,
    tf32: bool = False,
    fast: bool = False,
) -> Tile:
    """Returns `a @ b + acc`, on the tensor cores if the types and shapes suit them.

    The result has the type of `acc` if that is a tile. Otherwise it is that of the
    operands, but at least int32 or float32. `tf32` lets float32 operands lose
    their low 13 bits. `fast` leaves whole sums of fp8 to Hopper's shorter
    accumulators.
    """
    for operand in (a, b):
        if not isinstance(operand, Tile | View) or len(operand.shape) != 2:
            raise TypeError(f"a product needs tiles of rank 2, not {operand!r}")
    if a.shape[1] != b.shape[0]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} cannot be multiplied")
    shape = (a.shape[0], b.shape[1])
    common = dtypes.promote(a.dtype, b.dtype)

    if shape_of(acc):
        dtype = acc.dtype
    else:
        least = dtypes.float32 if common.kind == "f" else dtypes.int32
        dtype = common if common.bits >= 32 else least
    if ("f" in (dtype.kind, dtype_of(acc).kind)) != (common.kind == "f"):
        raise TypeError(f"products of {common} cannot be added to {dtype_of(acc)}")
    if common.kind == "u" and common.bits < dtype.bits:
        # The op extends signs.
        common = dtype
    # The two types of fp8 may be mixed.
    are_fp8 = all(each.dtype.kind == "f" and each.dtype.bits == 8 for each in (a, b))

    def prepare(operand: Tile | View) -> ir.Value:
        wanted = operand.dtype if are_fp8 else dtypes.stored(common)
        if isinstance(operand, View):
            if operand.dtype == wanted:
                return operand._value
            operand = operand.read()
        return to_tensor(operand.astype(wanted), operand.shape)

    operands = [prepare(a), prepare(b), to_tensor(convert(acc, dtype, shape), shape)]
    value = emit(
        "tile.mma", operands, operands[2].type, tf32=flag(tf32), fast=flag(fast)
    )
    return from_tensor(value, shape, dtype)
