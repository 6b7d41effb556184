"""Where the ops of the kernel being traced go."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from tilering import _ir as ir


class Traced:
    """What Python cannot work with by itself, outside the source of a kernel."""


class Handle(Traced):
    """A value that exists only when the kernel runs."""

    def __init__(self, value: ir.Value) -> None:
        self._value = value

    def _rebind(self, value: ir.Value) -> Self:
        """Returns the same kind of thing, as control flow hands it on."""
        other = copy.copy(self)
        other._value = value
        return other

    def _is_like(self, other: Handle) -> bool:
        """Whether one variable can hold either. The IR's types have no signs."""
        mine, theirs = (
            vars(each) | {"_value": each._value.type} for each in (self, other)
        )
        return mine == theirs


def is_runtime(value: Any) -> bool:
    """Whether `value` is or holds something that only a kernel can work with."""
    if isinstance(value, Mapping):
        value = [*value.values()]
    if isinstance(value, tuple | list):
        return any(map(is_runtime, value))
    return isinstance(value, Traced)


class Region:
    """What a `with` statement of a kernel takes."""

    def __init__(self, build: Callable[[Callable[[], object]], None]) -> None:
        #: Is given a function that traces the statement's body.
        self.build = build

    def __enter__(self) -> None:
        raise TypeError("this `with` works only in the source of a kernel")

    def __exit__(self, *exception: object) -> None: ...


@dataclass
class _Scope:
    """The kernel's body, or a role's."""

    block: ir.Block
    constants: dict[str, ir.Value] = field(default_factory=dict)


_current: ContextVar[Builder] = ContextVar("builder")


class Builder:
    def __init__(self, location: ir.Location, call: Callable[..., Any]) -> None:
        self.location = location
        #: Calls a function of the user's as the kernel's source would.
        self.call = call
        self.body = ir.Block()
        #: The axes of the grid along which the kernel tells blocks apart.
        self.axes: set[int] = set()
        self._blocks = [self.body]
        self._scopes = [_Scope(self.body)]
        self._homes: dict[ir.Value, ir.Block] = {}

    @contextlib.contextmanager
    def activate(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    @property
    def is_at_top(self) -> bool:
        return len(self._blocks) == 1

    def add_argument(self, block: ir.Block, kind: ir.Type) -> ir.Value:
        block.arguments.append(value := ir.Value(kind))
        self._homes[value] = block
        return value

    @contextlib.contextmanager
    def enter(self, block: ir.Block, *, is_role: bool = False) -> Iterator[None]:
        self._blocks.append(block)
        self._scopes.append(_Scope(block) if is_role else self._scopes[-1])
        try:
            yield
        finally:
            self._blocks.pop()
            self._scopes.pop()

    def is_visible(self, value: object) -> bool:
        """Whether the ops that are added now can use all of `value`."""
        if isinstance(value, tuple):
            return all(map(self.is_visible, value))
        return (
            not isinstance(value, Handle) or self._homes[value._value] in self._blocks
        )

    def append(self, op: ir.Op) -> None:
        block = self._blocks[-1]
        if block.ops and block.ops[-1].name == "ring.specialize":
            raise TypeError("nothing but another role can follow a role")
        if any(self._homes.get(value) not in self._blocks for value in op.operands):
            raise TypeError("a value is used outside the code that computes it")
        block.ops.append(op)
        self._homes |= dict.fromkeys(op.results, block)

    def constant(self, number: int | float, kind: ir.Scalar | ir.Tensor) -> ir.Value:
        scope = self._scopes[-1]
        # Unlike the numbers, their spellings tell the two zeros apart.
        key = repr(attribute := ir.Number(number, kind))
        if key not in scope.constants:
            value = ir.Value(kind)
            op = ir.Op("arith.constant", self.location, [], [value])
            op.attributes["value"] = attribute
            scope.block.ops.insert(len(scope.constants), op)
            scope.constants[key], self._homes[value] = value, scope.block
        return scope.constants[key]


def builder() -> Builder:
    if (current := _current.get(None)) is None:
        raise TypeError("this function works only inside a kernel")
    return current


def emit_all(
    name: str,
    operands: Sequence[ir.Value] = (),
    types: Sequence[ir.Type] = (),
    /,
    *regions: ir.Block,
    **attributes: ir.Attribute | None,
) -> list[ir.Value]:
    """Adds an op, and returns its results. Attributes of None are left out."""
    given = {key: value for key, value in attributes.items() if value is not None}
    results = [ir.Value(kind) for kind in types]
    op = ir.Op(name, builder().location, [*operands], results, given, [*regions])
    builder().append(op)
    return results


def emit(
    name: str,
    operands: Sequence[ir.Value],
    kind: ir.Type,
    /,
    **attributes: ir.Attribute | None,
) -> ir.Value:
    return emit_all(name, operands, [kind], **attributes)[0]


def segments(*groups: Sequence[ir.Value]) -> tuple[list[ir.Value], ir.Integers]:
    """Returns the operands of an op that has several lists, and their lengths."""
    operands = [value for group in groups for value in group]
    return operands, ir.Integers(tuple(map(len, groups)), bits=32)


def integer(value: int | None, kind: ir.Scalar = ir.I64) -> ir.Number | None:
    return None if value is None else ir.Number(static(value, "this number"), kind)


def flag(is_set: bool) -> ir.Unit | None:
    return ir.Unit() if is_set else None


def case(what: str, choice: str | None, cases: Sequence[str]) -> ir.Number | None:
    """Returns the attribute of an enumeration."""
    if choice is not None and choice not in cases:
        raise ValueError(f"{what} must be one of {', '.join(cases)}, not {choice!r}")
    return None if choice is None else ir.Number(cases.index(choice), ir.I32)


def static(value: Any, what: str) -> int:
    if isinstance(value, Handle):
        raise TypeError(
            f"{what} must be known when compiling: a literal, a global, or a "
            "parameter marked `tilering.Const`"
        )
    if not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    return int(value)


def as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def static_shape(shape: Any) -> tuple[int, ...]:
    extents = tuple(static(extent, "a tile's shape") for extent in as_tuple(shape))
    if any(extent < 1 for extent in extents):
        raise ValueError(f"a tile's extents must be positive, but are {extents}")
    return extents
