"""Tiles in shared memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import Handle, as_tuple, emit, emit_all, static_shape
from tilering._language.tile import (
    Shape,
    Tile,
    as_integer,
    element_in_memory,
    from_memory,
    to_memory,
    to_tensor,
)

#: A shape and a type.
TileSpec = tuple[Sequence[int], Any]


def read_specs(specs: Any) -> list[TileSpec]:
    for spec in as_tuple(specs):
        if not isinstance(spec, tuple | list) or len(spec) != 2:
            raise TypeError(
                f"a list of pairs (shape, type) is needed, but has {spec!r}"
            )
    return [(static_shape(shape), dtypes.as_dtype(dtype)) for shape, dtype in specs]


def view_type(shape: Any, dtype: Any) -> ir.View:
    return ir.View(static_shape(shape), element_in_memory(dtypes.as_dtype(dtype)))


class View(Handle):
    """A tile in the block's shared memory. `mma` takes it as it is."""

    def __init__(self, value: ir.Value, dtype: Any) -> None:
        super().__init__(value)
        self.dtype = dtypes.as_dtype(dtype)

    def _value_for(self, other: Any) -> ir.Value:
        """Checks a copy to or from `other`, where the IR could not tell the signs."""
        if other.dtype != self.dtype:
            raise TypeError(f"{other} holds {other.dtype}, but is copied with {self}")
        return self._value

    @property
    def _type(self) -> ir.View:
        assert isinstance(self._value.type, ir.View)
        return self._value.type

    @property
    def shape(self) -> Shape:
        return self._type.shape

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"a shared view of {'x'.join(map(str, self.shape))} {self.dtype}"

    @property
    def T(self) -> View:
        """The same memory, with the axes reversed."""
        order = ir.Integers(tuple(reversed(range(len(self.shape)))))
        kind = view_type(self.shape[::-1], self.dtype)
        return self._rebind(emit("tma.permute", [self._value], kind, permutation=order))

    def part(self, index: Any, shape: Sequence[int]) -> View:
        """Returns part number `index`, of equal ones along one axis."""
        operands = [self._value, as_integer(index, "the index")]
        return self._rebind(emit("tma.slice", operands, view_type(shape, self.dtype)))

    def read(self) -> Tile:
        kind = ir.Tensor(self.shape, self._type.element)
        return from_memory(
            emit("tile.read", [self._value], kind), self.shape, self.dtype
        )

    def write(self, tile: Any) -> None:
        value = to_tensor(to_memory(tile, self.dtype, self.shape), self.shape)
        emit_all("tile.write", [value, self._value])

    def __getitem__(self, key: Any) -> Tile:
        """Reads one element, whose indices must lie within the view."""
        indices = [as_integer(entry, "an index") for entry in as_tuple(key)]
        value = emit("tile.read_element", [self._value, *indices], self._type.element)
        return from_memory(value, (), self.dtype)
