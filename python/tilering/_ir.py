"""A kernel as plain data, between the front end and MLIR's C API.

The front end traces a loop's body again when a type changes, and finds a role's
captures afterwards. Both are simple on a graph that owns nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

# Types.


@dataclass(frozen=True)
class Scalar:
    #: As MLIR spells it: `i1`, `index`, `bf16`, `f8E4M3FN`.
    name: str


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    element: Scalar


@dataclass(frozen=True)
class MemRef:
    """None is a size or a stride that only the launch knows."""

    sizes: tuple[int | None, ...]
    element: Scalar
    strides: tuple[int | None, ...]
    offset: int | None = 0


@dataclass(frozen=True)
class Partition:
    tile: tuple[int, ...]
    array: MemRef


@dataclass(frozen=True)
class View:
    shape: tuple[int, ...]
    element: Scalar


@dataclass(frozen=True)
class MBarrier:
    pass


@dataclass(frozen=True)
class Stages:
    count: int
    fields: tuple[View | MBarrier, ...]


@dataclass(frozen=True)
class Cluster:
    pointer: View | MBarrier


@dataclass(frozen=True)
class Map:
    view: View
    batch: tuple[int, ...] = ()
    lower_corner: tuple[int, ...] = ()
    upper_corner: tuple[int, ...] = ()
    steps: tuple[int, ...] = ()
    pads_with_nan: bool = False
    is_unsigned: bool = False
    promotion_bytes: int = 128


@dataclass(frozen=True)
class Ring:
    count: int
    fields: tuple[View, ...]
    takes_turns: bool = False


@dataclass(frozen=True)
class Cursor:
    count: int


Type = (
    Scalar
    | Tensor
    | MemRef
    | Partition
    | View
    | MBarrier
    | Stages
    | Cluster
    | Map
    | Ring
    | Cursor
)

I1, I16, I32, I64, INDEX = map(Scalar, ["i1", "i16", "i32", "i64", "index"])

# Attributes. A `str` is a string, a `bool` a BoolAttr, and a tuple an ArrayAttr.


@dataclass(frozen=True)
class Unit:
    pass


@dataclass(frozen=True)
class Number:
    """An integer or a float. With a tensor's type, a splat."""

    value: int | float
    type: Scalar | Tensor


@dataclass(frozen=True)
class Integers:
    """A dense array. None is MLIR's marker of a dynamic size."""

    values: tuple[int | None, ...]
    bits: int = 64


@dataclass(frozen=True)
class FunctionType:
    inputs: tuple[Type, ...]


@dataclass(frozen=True)
class FastMath:
    #: The bits of `arith::FastMathFlags`.
    flags: int


@dataclass(frozen=True)
class GridAxis:
    """A `#gpu.dim`, with 0 for x."""

    axis: int


Attribute = (
    str
    | bool
    | Unit
    | Number
    | Integers
    | FunctionType
    | FastMath
    | GridAxis
    | tuple["Attribute", ...]
)

# Structure.


@dataclass(frozen=True)
class Location:
    """Lines and columns count from 1. In a helper, `caller` is the call."""

    file: str
    line: int
    column: int
    caller: Location | None = None


@dataclass(eq=False)
class Value:
    type: Type


@dataclass(eq=False)
class Block:
    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)

    def walk(self) -> Iterator[Op]:
        """Yields each op before those inside it."""
        for op in self.ops:
            yield op
            for region in op.regions:
                yield from region.walk()


@dataclass(eq=False)
class Op:
    name: str
    location: Location
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    #: Each region has one block.
    regions: list[Block] = field(default_factory=list)
