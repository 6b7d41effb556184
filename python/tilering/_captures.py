"""Finds what a kernel's function reads from outside, so that a change is noticed."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from tilering._frontend.source import enclosed_values, is_library, remember, unwrap


class Capture(NamedTuple):
    #: `name` is a key if this is a mapping, and otherwise an attribute.
    holder: object
    name: str
    value: object


def find_captures(kernel: FunctionType) -> list[Capture]:
    """Follows attributes, as in `config.BLOCK`, and helpers."""
    captures: dict[tuple[int, str], Capture] = {}
    seen, pending = {kernel}, [kernel]
    while pending:
        for capture in _find_own_captures(pending.pop()):
            captures[id(capture.holder), capture.name] = capture
            if helper := _as_helper(capture.value):
                pending += {helper} - seen
                seen.add(helper)
    return [*captures.values()]


def remember_sources(kernel: FunctionType) -> None:
    """The first launch may come long after the import, and after an edit."""
    helpers = (_as_helper(capture.value) for capture in find_captures(kernel))
    for function in (kernel, *filter(None, helpers)):
        remember(function)


def _as_helper(value: object) -> FunctionType | None:
    value = unwrap(value)
    return value if isinstance(value, FunctionType) and not is_library(value) else None


def _find_own_captures(function: FunctionType) -> Iterator[Capture]:
    code, enclosed = function.__code__, enclosed_values(function)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    last = None
    for instruction in _walk(code):
        name = instruction.argval
        match instruction.opname:
            case "EXTENDED_ARG":
                continue
            case "LOAD_GLOBAL":
                last = _look_up(function.__globals__, name)
            case "LOAD_DEREF" if name in enclosed:
                last = Capture(cells[name], "cell_contents", enclosed[name])
            case "LOAD_ATTR" | "LOAD_METHOD" if last and not _is_package(last.value):
                last = _look_up(getattr(last.value, "__dict__", {}), name)
            case _:
                last = None
        if last:
            yield last


def _walk(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk(constant)


def _look_up(namespace: Any, name: str) -> Capture | None:
    return Capture(namespace, name, namespace[name]) if name in namespace else None


def _is_package(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__ == "tilering"
