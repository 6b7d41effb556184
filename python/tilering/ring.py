"""Schedules written by hand: roles, and rings of stages between them.

The compiler proves them as it does its own; see docs/schedules.md.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tilering import _ir as ir
from tilering._language import memory
from tilering._language.array import Array
from tilering._language.builder import (
    Handle,
    Region,
    builder,
    case,
    emit,
    emit_all,
    integer,
    segments,
    static,
)
from tilering._language.shared import TileSpec, View, read_specs, view_type
from tilering._language.tile import Number, Tile, as_integer, natural

__all__ = ["Cursor", "Ring", "fill", "instance", "role"]


class Cursor(Handle):
    """A place in a ring. `cursor + n` is `n` stages further on."""

    def __add__(self, stages: Any) -> Cursor:
        operands = [self._value, as_integer(stages, "the number of stages")]
        return Cursor(emit("ring.advance", operands, self._value.type))

    def __repr__(self) -> str:
        return "a cursor"


class Ring(Handle):
    """A queue of stages in shared memory, each of which holds the same tiles.

    `tiles` lists a shape and a type for each. With `turns`, the instances of the
    consuming role take the stages in turn; otherwise every consumer sees each.
    """

    def __init__(
        self, stages: int, tiles: Sequence[TileSpec], *, turns: bool = False
    ) -> None:
        if not builder().is_at_top:
            raise TypeError("a ring cannot be made inside a loop, a branch or a role")
        self._tiles = read_specs(tiles)
        fields = tuple(view_type(*tile) for tile in self._tiles)
        self._type = ir.Ring(static(stages, "the number of stages"), fields, turns)
        super().__init__(emit("ring.create", [], self._type))

    def __repr__(self) -> str:
        return f"a ring of {self._type.count} stages"

    def start(self) -> Cursor:
        """Returns the cursor at which each side begins."""
        return Cursor(emit("ring.start", [], ir.Cursor(self._type.count)))

    def _visit(self, name: str, at: Cursor, *, opens: bool) -> Any:
        if not isinstance(at, Cursor):
            raise TypeError(f"a cursor is needed, not {at!r}")
        types = self._type.fields if opens else ()
        values = emit_all(name, [self._value, at._value], types)
        views = tuple(map(View, values, (dtype for _, dtype in self._tiles)))
        return views[0] if len(views) == 1 else views

    def acquire(self, at: Cursor) -> Any:
        """Waits until a stage is free. Returns its view, or a tuple of several."""
        return self._visit("ring.acquire", at, opens=True)

    def commit(self, at: Cursor) -> None:
        """Hands a stage to the consumers, who see it once its fills have landed."""
        self._visit("ring.commit", at, opens=False)

    def wait(self, at: Cursor) -> Any:
        """Waits until a stage is full. Returns its view, or a tuple of several."""
        return self._visit("ring.wait", at, opens=True)

    def release(self, at: Cursor) -> None:
        """Hands a stage back to the producer."""
        self._visit("ring.release", at, opens=False)


def fill(
    view: View, array: Array, /, index: Any, *, padding: Number = 0, via: str = "tma"
) -> None:
    """Starts to load a tile, as `tilering.load` would, into an acquired view.

    `via` is "tma", or "cp_async" for arrays that a tensor map cannot take.
    """
    if not isinstance(view, View):
        raise TypeError(f"a view of an acquired stage is needed, not {view!r}")
    partition, indices = memory.locate(array, index, view.shape)
    pad = memory.padding_of(array, padding)
    operands, sizes = segments([view._value_for(array)], [partition], indices, pad)
    engine = case("via", via, memory.ENGINES)
    emit_all("ring.fill", operands, operandSegmentSizes=sizes, via=engine)


def instance() -> Tile:
    """Returns which instance of its role this is."""
    return natural(emit("ring.instance", [], ir.INDEX))


def _capture(body: ir.Block) -> list[ir.Value]:
    """Gives `body` an argument for each value from outside, and returns those."""
    inside: set[ir.Value] = set()
    captures: dict[ir.Value, ir.Value] = {}
    for op in body.walk():
        for position, value in enumerate(op.operands):
            if value in inside:
                continue
            if isinstance(value.type, ir.Tensor):
                raise TypeError(
                    f"line {op.location.line} uses a tile from outside this role; "
                    "compute it inside, or pass it through a ring"
                )
            op.operands[position] = captures.setdefault(value, ir.Value(value.type))
        inside.update(op.results, *(region.arguments for region in op.regions))
    body.arguments = [*captures.values()]
    return [*captures]


def role(
    name: str, *, warps: int, instances: int = 1, registers: int | None = None
) -> Region:
    """`with role(...):` gives its body warps of its own.

    Roles run at the same time, and end the kernel. Each of the `instances` has `warps`
    warps. If one role sets the `registers` of its threads, all must.
    """

    def build(trace: Callable[[], object]) -> None:
        current, location, body = builder(), builder().location, ir.Block()
        if not current.is_at_top:
            raise TypeError("a role cannot be inside a loop, a branch or a role")
        with current.enter(body, is_role=True):
            trace()
        current.location = location
        if [op.name for op in current.body.ops[-1:]] != ["ring.specialize"]:
            emit_all("ring.specialize", [], [], ir.Block())
        roles = current.body.ops[-1].regions[0]
        with current.enter(roles):
            emit_all(
                "ring.role",
                _capture(body),
                [],
                body,
                name=str(name),
                warps=integer(warps),
                instances=integer(instances),
                registers=integer(registers),
            )

    return Region(build)
