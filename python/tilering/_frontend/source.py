"""Finds the syntax of Python functions."""

from __future__ import annotations

import ast
import functools
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from weakref import WeakKeyDictionary

import tilering
from tilering._language.builder import Handle

Definition = ast.FunctionDef | ast.Lambda

_LANGUAGE = ("tilering._", "tilering.ring", "tilering.tma")

_texts: WeakKeyDictionary[CodeType, str] = WeakKeyDictionary()


@functools.lru_cache(maxsize=16)
def _parse(text: str) -> dict[tuple[int, str], list[Definition]]:
    """Returns the functions of a file by their first line and their name."""
    found: dict[tuple[int, str], list[Definition]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:  # It is not the file that was imported.
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            line = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            found.setdefault((line, node.name), []).append(node)
    return found


def parameter_names(node: Definition) -> list[str]:
    given = node.args
    every = [*given.posonlyargs, *given.args, *given.kwonlyargs]
    return [each.arg for each in [*every, given.vararg, given.kwarg] if each]


def _is_body_of(node: Definition, code: CodeType) -> bool:
    """Tells lambdas on one line apart, by where their outermost instruction is."""
    if not isinstance(body := node.body, ast.expr):
        return True
    span = body.lineno, body.end_lineno, body.col_offset, body.end_col_offset
    return span in code.co_positions()


def remember(function: FunctionType) -> str:
    """Returns the function's file as it first was. It may be edited, or reloaded."""
    code = function.__code__
    if not _texts.get(code):
        linecache.checkcache(code.co_filename)
        # Notebooks register the text of each cell here.
        lines = linecache.getlines(code.co_filename, function.__globals__)
        _texts[code] = "".join(lines)
    return _texts[code]


def find_definition(function: FunctionType) -> Definition:
    code, text = function.__code__, remember(function)
    candidates = [
        node
        for node in _parse(text).get((code.co_firstlineno, code.co_name), [])
        if (names := parameter_names(node)) == [*code.co_varnames[: len(names)]]
    ]
    if len(candidates) > 1:
        candidates = [node for node in candidates if _is_body_of(node, code)]
    if len(candidates) != 1:
        raise TypeError(
            f"the source of '{code.co_name}' cannot be found; it must be a `def` in a "
            "notebook, or in a file that has not changed since it was imported"
        )
    return candidates[0]


def unwrap(value: object) -> object:
    """As in Triton, a kernel that another calls is a helper."""
    return value._function if isinstance(value, tilering.Kernel) else value


def is_library(function: FunctionType) -> bool:
    """Whether `function` is one of ours, or of Python's, and so needs no tracing."""
    module = function.__module__ or ""
    package = module.partition(".")[0]
    return module.startswith(_LANGUAGE) or package in sys.stdlib_module_names


def enclosed_values(function: FunctionType) -> dict[str, object]:
    names, values = function.__code__.co_freevars, {}
    for name, cell in zip(names, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # It has not been assigned yet.
            continue
    return values


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def mentions_language(function: FunctionType) -> bool:
    """Whether `function`, or one that it names, may call the kernel language."""
    seen, pending = {function}, [function]
    while pending:
        current = pending.pop()
        named = map(current.__globals__.get, _global_names(current.__code__))
        for value in map(unwrap, [*named, *enclosed_values(current).values()]):
            is_module = isinstance(value, ModuleType)
            home = getattr(value, "__name__" if is_module else "__module__", None)
            if isinstance(value, Handle) or str(home).partition(".")[0] == "tilering":
                return True
            if isinstance(value, FunctionType) and not is_library(value):
                pending += {value} - seen
                seen.add(value)
    return False
