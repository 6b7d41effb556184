"""A program as statements that have both a text and a meaning."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

from generator.elements import Float, Integer


def listed(items):
    return ", ".join(map(str, items))


def types(values):
    return listed(value.type for value in values)


def declared(values):
    return listed(f"{value}: {value.type}" for value in values)


def crossed(*items):
    return "x".join(map(str, items))


def maybe(number):
    """Spells a size, a stride or an offset that may be dynamic."""
    return "?" if number is None else str(number)


@dataclass(eq=False)
class Value:
    name: str
    used: bool = field(default=False, kw_only=True)

    def __str__(self):
        return self.name


@dataclass(eq=False)
class Tile(Value):
    """A tile, or a scalar if `shape` is empty."""

    element: Integer | Float
    shape: tuple[int, ...]
    #: If finite, every element is a whole number of at most this magnitude.
    bound: float
    is_constant: bool = False

    @property
    def rank(self):
        return len(self.shape)

    @property
    def size(self):
        return math.prod(self.shape)

    @property
    def type(self):
        name = self.element.name
        return f"tensor<{crossed(*self.shape, name)}>" if self.shape else name


@dataclass(frozen=True)
class MemRefType:
    """None stands for what is dynamic."""

    element: Integer | Float
    sizes: tuple[int | None, ...]
    strides: tuple[int | None, ...]
    offset: int | None = 0
    is_identity: bool = False

    def __str__(self):
        shaped = crossed(*map(maybe, self.sizes), self.element.name)
        if self.is_identity:
            return f"memref<{shaped}>"
        offset = "" if self.offset == 0 else f", offset: {maybe(self.offset)}"
        strides = listed(map(maybe, self.strides))
        return f"memref<{shaped}, strided<[{strides}]{offset}>>"


@dataclass(frozen=True)
class Shares:
    """Block b may touch only the b-th run of `length` positions along `dim`."""

    dim: int
    length: int


@dataclass(eq=False)
class View(Value):
    """An array argument or a subview."""

    type: MemRefType
    #: How many positions along each dimension every block is sure to have.
    room: tuple[int, ...]
    #: The tile shape that the array was made for.
    tile_shape: tuple[int, ...]
    bound: float
    writable: bool
    #: None if a block may touch all of it.
    shares: Shares | None = None

    @property
    def element(self):
        return self.type.element

    @property
    def rank(self):
        return len(self.room)

    def is_shared_along(self, dim):
        return self.shares is not None and self.shares.dim == dim


@dataclass(eq=False)
class Partition(Value):
    view: View
    tile_shape: tuple[int, ...]

    @property
    def type(self):
        return f"!tile.partition<{crossed(*self.tile_shape)}, {self.view.type}>"


@dataclass
class Statement:
    text: str
    operands: list[Value]
    results: list[Value]
    #: Takes the twin's block and the operands' data, and returns the results'.
    execute: Callable
    features: list[str]
    regions: list["Region"]

    def __str__(self):
        return f"{listed(self.results)} = {self.text}" if self.results else self.text


@dataclass
class Region:
    arguments: list[Value]
    statements: list[Statement] = field(default_factory=list)
    yields: list[Value] = field(default_factory=list)
    #: What later statements may build on. Each tile here must come to be used.
    tiles: list[Tile] = field(default_factory=list)
    views: list[View] = field(default_factory=list)

    def braced(self, *last_lines):
        lines = "\n".join([*map(str, self.statements), *last_lines])
        return f"{{\n{textwrap.indent(lines, '  ')}\n}}"

    def ending_in(self, terminator):
        values = f" {listed(self.yields)} : {types(self.yields)}" if self.yields else ""
        return self.braced(terminator + values)

    def defined(self):
        return [*self.arguments, *(r for s in self.statements for r in s.results)]

    def captured(self):
        """Returns the values from outside that the region uses, in order."""
        uses = [*self.yields]
        for statement in self.statements:
            uses += statement.operands
            uses += [value for inner in statement.regions for value in inner.captured()]
        defined = set(self.defined())
        return [value for value in dict.fromkeys(uses) if value not in defined]
