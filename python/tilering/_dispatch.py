"""What the native dispatcher and its owners exchange.

The dispatcher binds and reads the arguments of a call. When it has seen none like
them, it makes a `Request`, and keeps the `Plan` that it gets for the next time.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, SupportsIndex

from tilering import _ir, _runtime
from tilering._captures import Capture
from tilering._program import Program
from tilering._signature import ArraySpec, Signature

Blocks = SupportsIndex | Sequence[SupportsIndex]
Grid = Blocks | Callable[[dict[str, Any]], Blocks]


class Parameter(NamedTuple):
    name: str
    has_default: bool = False
    default: object = None
    is_const: bool = False
    is_keyword_only: bool = False
    #: A keyword that the function does not see. These come last.
    is_hint: bool = False


class Request(NamedTuple):
    #: One for each parameter. `same_as` is set whether or not an array is written.
    signature: Signature
    #: For each parameter, whether it is an array without elements.
    is_empty: tuple[bool, ...]
    arguments: dict[str, Any]
    grid: Grid | None
    target: str
    #: The ordinal of a GPU, or None for the host.
    device: int | None
    bucket: Hashable


class Plan(NamedTuple):
    program: Program
    #: For each argument of the program, the position of its parameter.
    sources: tuple[int, ...]
    #: The positions of the parameters that the kernel writes.
    written: tuple[int, ...]
    #: What a Python kernel was traced for, without hints, and the result.
    signature: Signature | None = None
    op: _ir.Op | None = None
    #: The plan lasts as long as these do not change.
    captures: Sequence[Capture] = ()
    #: Values of parameters that the plan has chosen, for the grid's function.
    choices: Mapping[str, object] = MappingProxyType({})
    #: Whether to keep it.
    is_final: bool = True


def first_view(signature: Signature, position: int) -> int:
    """Returns the first parameter that is the same view as the one at `position`."""
    spec = signature[position]
    if isinstance(spec, ArraySpec) and spec.same_as is not None:
        return spec.same_as
    return position


class Launchable:
    """`self[grid](...)` launches a kernel, and `self(...)` one that has a grid."""

    # Python would otherwise iterate by indexing, without end.
    __iter__ = None

    def __init__(self, dispatcher: _runtime.Dispatcher) -> None:
        self._launch = dispatcher.launch

    def __getitem__(self, grid: Grid) -> Callable[..., None]:
        return functools.partial(self._launch, grid)

    def __call__(self, /, *args: object, **kwargs: object) -> None:
        self._launch(None, *args, **kwargs)
