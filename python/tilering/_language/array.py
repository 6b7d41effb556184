"""Arrays in global memory, and views of them."""

from __future__ import annotations

import copy
import math
from typing import Any

import tilering._language as language
from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.builder import Handle, builder, emit, emit_all, segments, static
from tilering._language.launch import check_index
from tilering._language.operators import cdiv, maximum, minimum, where
from tilering._language.shapes import expand_key
from tilering._language.tile import (
    Tile,
    as_integer,
    convert,
    from_memory,
    is_natural,
    natural,
    shape_of,
    to_memory,
)

#: An axis of the grid, and the dimension of an argument that it cuts into parts of
#: some extent.
Cut = tuple[int, int, int]


class Array(Handle):
    """An array that the kernel was given, or a slice of one.

    `a[i, j]` with scalars reads or writes an element, and with tiles gathers or
    scatters. With slices it is a view, whose edges mask like an array's.
    """

    def __init__(self, value: ir.Value, name: str, dtype: dtypes.DType) -> None:
        super().__init__(value)
        self._name, self.dtype = name, dtype
        #: For each access to the argument, how it keeps to its own block's part.
        self._accesses: list[set[Cut]] = []
        self._cuts: set[Cut] = set()
        #: The argument's dimension that each one is, unless it has been shifted.
        self._dims: list[int | None] = [*range(self.ndim)]

    @property
    def _type(self) -> ir.MemRef:
        assert isinstance(self._value.type, ir.MemRef)
        return self._value.type

    @property
    def ndim(self) -> int:
        return len(self._type.sizes)

    @property
    def shape(self) -> tuple[Tile, ...]:
        """The sizes, which are known only when the kernel runs."""
        return tuple(map(self._size, range(self.ndim)))

    @property
    def size(self) -> Any:
        """The number of elements, which is known only when the kernel runs."""
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"the array '{self._name}' of rank {self.ndim}"

    def _size(self, dim: int) -> Tile:
        operands = [self._value, builder().constant(dim, ir.INDEX)]
        return natural(emit("memref.dim", operands, ir.INDEX))

    def _find_cuts(self, index: Any, extents: Any) -> set[Cut]:
        return self._cuts | {
            (entry._axis, dim, extent)
            for entry, dim, extent in zip(index, self._dims, extents, strict=False)
            if isinstance(entry, Tile) and entry._axis is not None and dim is not None
        }

    def _record(self, index: Any = (), extents: Any = None) -> None:
        self._accesses.append(self._find_cuts(index, extents or [1] * self.ndim))

    def _position(self, dim: int, entry: Any) -> ir.Value:
        """Nothing masks an element or a view, so its index is checked."""
        size = self._size(dim)
        is_from_end = not isinstance(entry, Tile) and static(entry, "an index") < 0
        value = as_integer(size + entry if is_from_end else entry, "an index")
        position = Tile(value, (), dtypes.WEAK_INT)
        message = f"an index is outside '{self._name}' along {dim}"
        check_index(position, size, is_natural(entry), message)
        return value

    def _range(self, dim: int, entry: slice) -> tuple[ir.Value, ir.Value, int]:
        """Returns the start, the length and the step, clamped as Python does."""
        size = self._size(dim)

        def clamp(end: Any, default: Any) -> Any:
            if end is None:
                return default
            as_integer(end, "the end of a slice")
            end = convert(end, dtypes.WEAK_INT)
            if not is_natural(end):
                end = maximum(where(end < 0, end + size, end), 0)
            return minimum(end, size)

        step = 1 if entry.step is None else static(entry.step, "a slice's step")
        if step < 1:
            raise ValueError(f"a slice's step must be positive, not {step}")
        start, length = clamp(entry.start, 0), clamp(entry.stop, size)
        if entry.start is not None:
            length = maximum(length - start, 0)
        length = length if step == 1 else cdiv(length, step)
        return as_integer(start, "the start"), length._value, step

    def _slice(self, entries: list[Any]) -> Array:
        starts: list[ir.Value | None] = []
        lengths: list[ir.Value | None] = []
        steps, strides, dims = [], [], []
        for dim, entry in enumerate(entries):
            if not isinstance(entry, slice):
                starts.append(self._position(dim, entry))
                lengths.append(None)
                steps.append(1)
                continue
            start, length, step = self._range(dim, entry)
            is_in_place = entry.start is None and step == 1
            starts.append(None if is_in_place else start)
            lengths.append(length)
            steps.append(step)
            stride = self._type.strides[dim]
            strides.append(stride and stride * step)
            dims.append(self._dims[dim] if is_in_place else None)

        offset = None if any(starts) else self._type.offset
        kind = ir.MemRef((None,) * len(dims), self._type.element, (*strides,), offset)
        operands, sizes = segments(
            [self._value], [*filter(None, starts)], [*filter(None, lengths)], []
        )
        view = copy.copy(self)
        view._cuts, view._dims = self._find_cuts(entries, [1] * self.ndim), dims
        view._value = emit(
            "memref.subview",
            operands,
            kind,
            operandSegmentSizes=sizes,
            static_offsets=ir.Integers(tuple(None if s else 0 for s in starts)),
            static_sizes=ir.Integers(tuple(None if n else 1 for n in lengths)),
            static_strides=ir.Integers(tuple(steps)),
        )
        return view

    def _entries(self, key: Any) -> list[Any]:
        entries = expand_key(key, self.ndim)
        if any(entry is None for entry in entries):
            raise IndexError("an array cannot get a new axis; add it to the tile")
        if any(map(shape_of, entries)) and any(isinstance(e, slice) for e in entries):
            raise IndexError(f"a gather from {self} needs an index for each axis")
        return entries

    def _element(self, entries: list[Any]) -> list[ir.Value]:
        self._record(entries)
        return [self._value, *map(self._position, range(self.ndim), entries)]

    def __getitem__(self, key: Any) -> Any:
        entries = self._entries(key)
        if any(isinstance(entry, slice) for entry in entries):
            return self._slice(entries)
        if any(map(shape_of, entries)):
            return language.memory.gather(self, tuple(entries))
        value = emit("memref.load", self._element(entries), self._type.element)
        return from_memory(value, (), self.dtype)

    def __setitem__(self, key: Any, value: Any) -> None:
        entries = self._entries(key)
        if any(isinstance(entry, slice) for entry in entries):
            raise IndexError("a slice cannot be assigned; use `tilering.store` on it")
        if any(map(shape_of, entries)):
            language.memory.scatter(self, tuple(entries), value)
        else:
            element = to_memory(value, self.dtype, ())._value
            emit_all("memref.store", [element, *self._element(entries)])

    def __iter__(self) -> Any:
        raise TypeError(f"{self} cannot be iterated over; loop over a `range`")
