"""Shared memory, mbarriers and the copy engine, by hand.

The compiler still chooses layouts and offsets, and adds fences. The functions mirror
the ops of the `tma` dialect; docs/pointers.md says what the program must promise.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.array import Array
from tilering._language.builder import (
    Handle,
    Region,
    as_tuple,
    builder,
    case,
    emit,
    emit_all,
    flag,
    integer,
    segments,
    static,
)
from tilering._language.launch import cluster_rank
from tilering._language.memory import EVICTIONS, combination
from tilering._language.shared import TileSpec, View, read_specs, view_type
from tilering._language.tile import as_integer

__all__ = [
    "MBarrier",
    "Stages",
    "TensorMap",
    "View",
    "alloc",
    "cluster_rank",
    "elect",
    "free",
    "send",
    "store_wait",
    "sync",
]

_SCOPES = ["warp", "group", "block", "cluster"]
_REDUCTIONS = ["add", "min", "max", "umin", "umax", "inc", "dec", "and", "or", "xor"]


def _value_of(handle: Any, kind: type[Handle], rank: Any = None) -> ir.Value:
    """With a `rank`, returns the same place in that block of the cluster."""
    if not isinstance(handle, kind):
        raise TypeError(f"a {kind.__name__} is needed, not {handle!r}")
    if rank is None:
        return handle._value
    assert isinstance(handle._value.type, ir.View | ir.MBarrier)
    operands = [handle._value, as_integer(rank, "the rank")]
    return emit("tma.peer", operands, ir.Cluster(handle._value.type))


def alloc(shape: int | Sequence[int], dtype: Any) -> View:
    """Returns a tile of uninitialized shared memory."""
    return View(emit("tma.alloc", [], view_type(shape, dtype)), dtype)


def free(buffer: View | Stages | MBarrier) -> None:
    """Promises that no copy or other role will touch a buffer again."""
    if not isinstance(buffer, View | Stages | MBarrier):
        raise TypeError(f"a buffer of shared memory is needed, not {buffer!r}")
    emit_all("tma.dealloc", [buffer._value])


def elect(scope: str = "group") -> Region:
    """`with elect():` runs its body in one thread of the "group" or of each "warp".

    The group is the role, or else the block. The body cannot hold tiles.
    """

    def build(trace: Callable[[], object]) -> None:
        location, body = builder().location, ir.Block()
        with builder().enter(body):
            trace()
        builder().location = location
        emit_all("tma.elect", [], [], body, scope=case("scope", scope, _SCOPES[:2]))

    return Region(build)


def sync(scope: str = "group") -> None:
    """Waits for all threads of the "warp", "group", "block" or "cluster"."""
    emit_all("tma.sync", scope=case("scope", scope, _SCOPES))


class MBarrier(Handle):
    """An mbarrier in shared memory, which one thread must `init`."""

    def __init__(self) -> None:
        super().__init__(emit("tma.alloc", [], ir.MBarrier()))

    def __repr__(self) -> str:
        return "an mbarrier"

    def init(self, arrivals: int) -> None:
        emit_all("tma.init", [self._value], arrivals=integer(arrivals, ir.I32))

    def arrive(self, *, expect: int | None = None, rank: Any = None) -> None:
        """Arrives once for each thread, after announcing `expect` bytes.

        With `rank`, arrives at the same mbarrier of that block of the cluster.
        """
        target = _value_of(self, MBarrier, rank)
        emit_all("tma.arrive", [target], bytes=integer(expect, ir.I32))

    def wait(self, parity: Any) -> None:
        """Waits until the latest completed phase has this parity. At first that is 1."""
        emit_all("tma.wait", [self._value, as_integer(parity, "parity", dtypes.int32)])


class Stages(Handle):
    """Equal stages in shared memory. `stages[i]` gives the fields of one.

    Each field is a shape and a type, or the class `MBarrier`.
    """

    def __init__(self, count: int, fields: Sequence[TileSpec | type[MBarrier]]) -> None:
        self._tiles = [
            None if field is MBarrier else read_specs([field])[0]
            for field in as_tuple(fields)
        ]
        types = tuple(
            view_type(*each) if each else ir.MBarrier() for each in self._tiles
        )
        self._type = ir.Stages(static(count, "the number of stages"), types)
        super().__init__(emit("tma.alloc", [], self._type))

    def __repr__(self) -> str:
        return f"{self._type.count} stages"

    def __getitem__(self, index: Any) -> Any:
        operands = [self._value, as_integer(index, "the index")]
        values = emit_all("tma.stage", operands, self._type.fields)
        fields = [
            View(value, tile[1]) if tile else object.__new__(MBarrier)._rebind(value)
            for value, tile in zip(values, self._tiles, strict=True)
        ]
        return fields[0] if len(fields) == 1 else tuple(fields)

    def __iter__(self) -> Any:
        raise TypeError(f"{self} cannot be unpacked; pick one by its index")


def _integers(values: Any, what: str, dtype: dtypes.DType) -> list[ir.Value]:
    return [as_integer(value, what, dtype) for value in as_tuple(values)]


class TensorMap(Handle):
    """Describes tiles of an array to the copy engine. One thread issues its copies.

    `batch` lists the axes of the array that the tile lacks. `im2col` gives the two
    corners of an im2col map, and `steps` takes every n-th element. Coordinates count
    elements.
    """

    def __init__(
        self,
        array: Array,
        shape: int | Sequence[int],
        *,
        batch: Sequence[int] = (),
        im2col: tuple[Sequence[int], Sequence[int]] = ((), ()),
        steps: Sequence[int] = (),
        pad_nan: bool = False,
    ) -> None:
        value = _value_of(array, Array)
        array._record()
        lists = [
            tuple(static(number, "an option of a map") for number in numbers)
            for numbers in (batch, *im2col, steps)
        ]
        view = view_type(shape, array.dtype)
        flags = bool(pad_nan), array.dtype.kind == "u" and array.dtype.bits >= 32
        kind = ir.Map(view, lists[0], lists[1], lists[2], lists[3], *flags)
        super().__init__(emit("tma.tensor_map", [value], kind))
        self.dtype = array.dtype

    def _check(self, view: View) -> ir.Value:
        _value_of(view, View)
        return view._value_for(self)

    def __repr__(self) -> str:
        return "a tensor map"

    def load(
        self,
        coordinates: Any,
        view: View,
        signal: MBarrier,
        *,
        offsets: Any = (),
        multicast: Any = None,
        evict: str | None = None,
    ) -> None:
        """Starts a copy into `view`, whose bytes `signal` must expect.

        `offsets` are a filter's tap, for im2col. `multicast` is a mask of the blocks
        that receive the tile. `evict` is "first", "normal", "last" or "unchanged".
        """
        operands, sizes = segments(
            [self._value],
            _integers(coordinates, "a coordinate", dtypes.int32),
            _integers(offsets, "an offset", dtypes.int16),
            [self._check(view)],
            [_value_of(signal, MBarrier)],
            _integers(() if multicast is None else multicast, "a mask", dtypes.int16),
        )
        policy = case("evict", evict, EVICTIONS)
        emit_all("tma.load", operands, operandSegmentSizes=sizes, evict=policy)

    def store(
        self,
        coordinates: Any,
        view: View,
        *,
        reduce: str | None = None,
        evict: str | None = None,
    ) -> None:
        """Starts a copy out of `view`, which `reduce` may combine with the array.

        That is "add", "min", "max", "and", "or" or "xor", or for uint32 "inc" or "dec".
        """
        place = _integers(coordinates, "a coordinate", dtypes.int32)
        emit_all(
            "tma.store",
            [self._check(view), self._value, *place],
            reduce=combination("reduce", reduce, _REDUCTIONS, self.dtype),
            evict=case("evict", evict, EVICTIONS),
        )

    def prefetch(self, coordinates: Any = None, *, offsets: Any = ()) -> None:
        """Brings a tile into the L2 cache, or without coordinates the map itself."""
        if coordinates is None:
            emit_all("tma.prefetch_map", [self._value])
            return
        operands, sizes = segments(
            [self._value],
            _integers(coordinates, "a coordinate", dtypes.int32),
            _integers(offsets, "an offset", dtypes.int16),
        )
        emit_all("tma.prefetch", operands, operandSegmentSizes=sizes)


def store_wait(*, pending: int = 0, reads: bool = False) -> None:
    """Waits for all but this thread's latest stores, or only for their `reads`."""
    emit_all("tma.store_wait", pending=integer(pending, ir.I32), reads=flag(reads))


def send(source: View, destination: View, signal: MBarrier, *, rank: Any) -> None:
    """Starts a copy to `destination` in block `rank`, whose `signal` must expect it."""
    operands, sizes = segments(
        [_value_of(source, View)],
        [_value_of(destination, View, rank)],
        [],
        [_value_of(signal, MBarrier, rank)],
    )
    source._value_for(destination)
    emit_all("tma.send", operands, operandSegmentSizes=sizes)
