"""Branches and loops that are decided when the kernel runs.

They work on a function's variables as a whole. Whatever differs between two paths
becomes a result of the op where they meet.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._language.array import Array
from tilering._language.builder import Handle, builder, emit, emit_all
from tilering._language.tile import (
    Shape,
    Tile,
    convert,
    dtype_of,
    is_natural,
    is_number,
    shape_of,
    type_of,
)

Variables = dict[str, Any]

#: The variables, named as no user's can be, for a jump under way and for the result.
JUMP, RESULT = "<jump>", "<result>"


class Jump(enum.IntEnum):
    NONE = 0
    CONTINUE = 1
    BREAK = 2
    RETURN = 3


@dataclass(frozen=True)
class Unusable:
    """Stands for a variable that it would be an error to read."""

    reason: str


@dataclass(frozen=True)
class _Numeric:
    dtype: dtypes.DType
    shape: Shape


#: The value of a variable on a path that never reads it.
_ANY = object()


def _is_same(lhs: Any, rhs: Any) -> bool:
    is_plain = type(lhs) is type(rhs) and isinstance(lhs, bool | int | float | str)
    return lhs is rhs or (is_plain and repr(lhs) == repr(rhs))


def _rebuild(like: tuple[Any, ...], items: Iterable[Any]) -> tuple[Any, ...]:
    return like._make(items) if hasattr(like, "_make") else tuple(items)


def _form_of(value: Any) -> Any:
    """Returns what all the values that a variable may take have in common."""
    if isinstance(value, tuple):
        return _rebuild(value, map(_form_of, value))
    return _Numeric(dtype_of(value), shape_of(value)) if is_number(value) else value


def _is_passed(form: Any) -> bool:
    return isinstance(form, Handle) and not isinstance(form, Array)


def _join(lhs: Any, rhs: Any) -> Any:
    """Returns `lhs` itself if that form covers `rhs`."""
    if rhs is _ANY or isinstance(lhs, Unusable) or _is_same(lhs, rhs):
        return lhs
    if lhs is _ANY or isinstance(rhs, Unusable):
        return rhs
    if isinstance(lhs, tuple) and isinstance(rhs, tuple) and len(lhs) == len(rhs):
        items = [*map(_join, lhs, rhs)]
        unusable = (item for item in items if isinstance(item, Unusable))
        is_covered = all(new is old for new, old in zip(items, lhs, strict=True))
        return lhs if is_covered else next(unusable, _rebuild(lhs, items))
    if isinstance(lhs, _Numeric) and isinstance(rhs, _Numeric):
        if lhs.shape and rhs.shape and lhs.shape != rhs.shape:
            return Unusable(f"has the shape {lhs.shape} or {rhs.shape}, by the path")
        dtype, shape = dtypes.promote(lhs.dtype, rhs.dtype), lhs.shape or rhs.shape
        joined = _Numeric(dtypes.strengthen(dtype) if shape else dtype, shape)
        return lhs if joined == lhs else joined
    if _is_passed(lhs) and _is_passed(rhs) and lhs._is_like(rhs):
        return lhs
    return Unusable("differs between paths, as only numbers and tiles may")


def _flatten(value: Any, form: Any) -> list[ir.Value]:
    if isinstance(form, tuple):
        items = [_ANY] * len(form) if value is _ANY else value
        return [v for pair in zip(items, form, strict=True) for v in _flatten(*pair)]
    if isinstance(form, _Numeric):
        return [convert(0 if value is _ANY else value, form.dtype, form.shape)._value]
    if not _is_passed(form):
        return []
    if value is _ANY:
        raise TypeError(f"{form} is defined on only some of the paths through here")
    return [value._value]


def _unflatten(form: Any, make: Callable[[ir.Type], ir.Value]) -> Any:
    if isinstance(form, tuple):
        return _rebuild(form, [_unflatten(item, make) for item in form])
    if isinstance(form, _Numeric):
        return Tile(make(type_of(form.shape, form.dtype)), form.shape, form.dtype)
    return form._rebind(make(form._value.type)) if _is_passed(form) else form


def _pack(variables: Variables, forms: Variables) -> list[ir.Value]:
    pairs = ((variables.get(name, _ANY), form) for name, form in forms.items())
    return [value for pair in pairs for value in _flatten(*pair)]


def _unpack(forms: Variables, values: Iterator[ir.Value]) -> Variables:
    return {name: _unflatten(f, lambda _: next(values)) for name, f in forms.items()}


def _as_arguments(forms: Variables, block: ir.Block) -> Variables:
    def add(kind: ir.Type) -> ir.Value:
        return builder().add_argument(block, kind)

    return {name: _unflatten(form, add) for name, form in forms.items()}


def _is_cheap(block: ir.Block) -> bool:
    """Whether the block only computes scalars, which never traps."""
    return all(
        op.name.startswith(("arith.", "math.", "memref.dim"))
        and isinstance(op.results[0].type, ir.Scalar)
        for op in block.ops
    )


def _get_live(variables: Variables, name: str) -> Any:
    jump = variables.get(JUMP, 0)
    has_returned = not isinstance(jump, Tile) and jump == Jump.RETURN
    if has_returned and name not in (JUMP, RESULT):
        return _ANY
    if name in variables:
        return variables[name]
    if name == RESULT or (not isinstance(jump, Tile) and jump):
        return _ANY
    return Unusable("is assigned on only some of the paths")


def branch(condition: Tile, *arms: Callable[[], Variables]) -> Variables:
    """Traces both arms, and returns the variables as they are after either."""
    location, blocks, ends = builder().location, [ir.Block(), ir.Block()], []
    for block, arm in zip(blocks, arms, strict=True):
        with builder().enter(block):
            ends.append(arm())
    builder().location = location

    kept, forms = {}, {}
    for name in ends[0] | ends[1]:
        first, second = (_get_live(end, name) for end in ends)
        known = [value for value in (first, second) if value is not _ANY]
        if not known:
            continue
        if _is_same(known[0], known[-1]) and builder().is_visible(known[0]):
            kept[name] = known[0]
        else:
            forms[name] = _join(_form_of(first), _form_of(second))

    yielded, lives = [], []
    for block, end in zip(blocks, ends, strict=True):
        lives.append({name: _get_live(end, name) for name in forms})
        with builder().enter(block):
            yielded.append(_pack(lives[-1], forms))
    types = [value.type for value in yielded[0]]
    if all(map(_is_cheap, blocks)) and all(isinstance(t, ir.Scalar) for t in types):
        for op in blocks[0].ops + blocks[1].ops:
            builder().append(op)
        results = [
            emit("arith.select", [condition._value, first, second], first.type)
            for first, second in zip(*yielded, strict=True)
        ]
    else:
        for block, values in zip(blocks, yielded, strict=True):
            with builder().enter(block):
                emit_all("scf.yield", values)
        results = emit_all("scf.if", [condition._value], types, *blocks)

    merged = _unpack(forms, iter(results))
    for name, value in merged.items():
        if isinstance(value, Tile) and value.dtype == dtypes.WEAK_INT:
            given = (live[name] for live in lives if live[name] is not _ANY)
            value._is_natural = all(map(is_natural, given))
    return kept | merged


def _settle(
    variables: Variables,
    assigned: Iterable[str],
    trace: Callable[[Variables], tuple[ir.Block, Variables]],
) -> Variables:
    """Traces a loop's step until its variables keep their forms, and returns those.

    A sum that starts as `0.0` so gets the shape and the type of what is added to it.
    """
    location = builder().location
    forms = {name: _form_of(variables[name]) for name in assigned if name in variables}
    while True:
        block, end = trace(forms)
        builder().location = location
        names = [*forms, *({RESULT} & end.keys())]
        joined = {
            name: _join(forms.get(name, _ANY), _form_of(_get_live(end, name)))
            for name in names
        }
        if all(joined[name] is forms.get(name) for name in names):
            with builder().enter(block):
                live = {name: _get_live(end, name) for name in forms}
                emit_all("scf.yield", _pack(live, forms))
            return forms
        forms = joined


def _after_loop(
    variables: Variables, assigned: Iterable[str], carried: Variables
) -> Variables:
    inner = Unusable("is assigned only inside a loop, which may make no step")
    return dict.fromkeys({*assigned} - {RESULT}, inner) | variables | carried


def counted_loop(
    limits: list[ir.Value],
    variables: Variables,
    assigned: list[str],
    step: Callable[[ir.Value, Variables], Variables],
) -> Variables:
    """`step` takes the counter and the variables, and returns their new values."""
    body = ir.Block()

    def trace(forms: Variables) -> tuple[ir.Block, Variables]:
        nonlocal body
        body = ir.Block()
        counter = builder().add_argument(body, ir.INDEX)
        with builder().enter(body):
            return body, step(counter, variables | _as_arguments(forms, body))

    forms = _settle(variables, assigned, trace)
    inits = _pack(variables, forms)
    results = emit_all("scf.for", limits + inits, [v.type for v in inits], body)
    return _after_loop(variables, assigned, _unpack(forms, iter(results)))


def tested_loop(
    variables: Variables,
    assigned: list[str],
    test: Callable[[Variables], Any],
    step: Callable[[Variables], Variables],
) -> Variables:
    """Repeats `step` while `test` of the variables holds."""
    before, body = ir.Block(), ir.Block()

    def trace(forms: Variables) -> tuple[ir.Block, Variables]:
        nonlocal body
        body = ir.Block()
        with builder().enter(body):
            return body, step(variables | _as_arguments(forms, body))

    location = builder().location
    forms = _settle(variables, assigned, trace)
    with builder().enter(before):
        goes_on = convert(test(variables | _as_arguments(forms, before)), dtypes.bool_)
        builder().location = location
        emit_all("scf.condition", [goes_on._value, *before.arguments])
    inits = _pack(variables, forms)
    results = emit_all("scf.while", inits, [v.type for v in inits], before, body)
    return _after_loop(variables, assigned, _unpack(forms, iter(results)))
