"""The grid, checks and printing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import builder, emit, emit_all, is_runtime, static
from tilering._language.tile import Tile, as_integer, convert, natural, shape_of


def _along(name: str, axis: int) -> Tile:
    if static(axis, "the axis") not in range(3):
        raise ValueError(f"the axis must be 0, 1 or 2, not {axis}")
    return natural(emit(name, [], ir.INDEX, dimension=ir.GridAxis(int(axis))))


def block_id(axis: int) -> Tile:
    """Returns the block's index along an axis of the grid."""
    index = _along("gpu.block_id", axis)
    index._axis = axis
    builder().axes.add(axis)
    return index


def num_blocks(axis: int) -> Tile:
    """Returns the size of the grid along an axis."""
    return _along("gpu.grid_dim", axis)


def cluster_rank() -> Tile:
    """Returns the block's place in its cluster."""
    builder().axes.add(0)
    return _along("gpu.cluster_block_id", 0)


def grid(*blocks: Any) -> None:
    """Gives the kernel its grid, from integer arguments and the sizes of arrays.

    The kernel is then called without one.
    """
    if not builder().is_at_top:
        raise TypeError("the grid cannot be given inside a loop, a branch or a role")
    emit_all("tile.grid", [as_integer(count, "a size of the grid") for count in blocks])


def static_range(*limits: int) -> Iterator[int]:
    """Like `range`, but the loop is unrolled and its variable is a constant."""
    return iter(range(*(static(limit, "a static range") for limit in limits)))


def check(condition: Any, message: str) -> None:
    """The launch checks what it can compute, and the kernel the rest."""
    truth = convert(condition, dtypes.bool_, shape_of(condition))
    for part in truth._parts:
        check(part, message)
    if not truth._parts:
        name = "tile.assume" if truth.size == 1 else "tile.assert"
        emit_all(name, [truth._value], message=message)


def check_index(index: Tile, extent: Any, is_natural: bool, message: str) -> None:
    if not is_natural:
        check(index >= 0, message)
    check(index < extent, message)


def _flatten(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, tuple) and is_runtime(value):
            yield from _flatten(value)
        else:
            yield value


def show(*values: Any, **keywords: Any) -> None:
    """Prints each tile under the label that the values before it make."""
    if keywords:
        raise TypeError(f"`print` in a kernel takes no `{next(iter(keywords))}`")
    label: list[str] = []
    for value in _flatten(values):
        if isinstance(value, Tile):
            # The op prints integers as signed.
            if value.dtype == dtypes.uint64:
                label.append("(as int64)")
            elif value.dtype.kind == "u":
                value = value.astype(dtypes.int64)
            emit_all("tile.print", [value._value], label=" ".join(label) or "value")
            label = []
        else:
            label.append(str(value))
    if label or not values:
        emit_all("tile.print", label=" ".join(label))
