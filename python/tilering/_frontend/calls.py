"""Decides whether Python runs a function, or its source is traced."""

from __future__ import annotations

import ast
import inspect
from collections import ChainMap
from collections.abc import Sequence
from types import FunctionType, MethodType
from typing import Any

from tilering import _ir as ir
from tilering._frontend import advice, source
from tilering._frontend.expressions import Closure, adapt_to_runtime
from tilering._frontend.statements import Tracer
from tilering._language.builder import builder, is_runtime

#: Each call takes a few dozen of Python's own frames.
_MAX_DEPTH = 16


def _signature_of(closure: Closure) -> inspect.Signature:
    given, kind = closure.node.args, inspect.Parameter
    groups: list[tuple[Sequence[ast.arg | None], Any]] = [
        (given.posonlyargs, kind.POSITIONAL_ONLY),
        (given.args, kind.POSITIONAL_OR_KEYWORD),
        ([given.vararg], kind.VAR_POSITIONAL),
        (given.kwonlyargs, kind.KEYWORD_ONLY),
        ([given.kwarg], kind.VAR_KEYWORD),
    ]
    positional = [each.arg for each in given.posonlyargs + given.args]
    last = zip(reversed(positional), reversed(closure.defaults), strict=False)
    defaults = dict(last) | closure.keyword_defaults
    return inspect.Signature(
        [
            kind(each.arg, group, default=defaults.get(each.arg, kind.empty))
            for names, group in groups
            for each in names
            if each
        ]
    )


def run(
    function: FunctionType | Closure,
    variables: dict[str, Any],
    caller: ir.Location | None,
) -> Any:
    if isinstance(function, Closure):
        node = function.node
        tracer = Tracer(function.frame.file, variables, function.frame, caller)
    else:
        node = source.find_definition(function)
        outer = ChainMap(source.enclosed_values(function), function.__globals__)
        tracer = Tracer(function.__code__.co_filename, variables, outer, caller)
    if isinstance(node, ast.Lambda):
        return tracer.evaluate(node.body)
    return tracer.run_body(node.body)


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    function = source.unwrap(function)
    if is_runtime(arguments):
        advice.check_callee(function)
        function = adapt_to_runtime(function)
    if isinstance(function, MethodType):
        function, arguments = function.__func__, (function.__self__, *arguments)
    if isinstance(function, Closure):
        signature = _signature_of(function)
    elif (
        isinstance(function, FunctionType)
        and not source.is_library(function)
        and (
            is_runtime((*arguments, *keywords.values()))
            or source.mentions_language(function)
        )
    ):
        signature = inspect.signature(function, follow_wrapped=False)
    else:
        return function(*arguments, **keywords)

    depth, caller = 0, builder().location.caller
    while caller:
        depth, caller = depth + 1, caller.caller
    if depth == _MAX_DEPTH:
        raise TypeError(
            f"calls are nested more than {_MAX_DEPTH} deep; recursion must end by "
            "what is known when compiling"
        )
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        name = getattr(function, "__name__", function)
        raise TypeError(f"in the call of {name}: {error}") from None
    bound.apply_defaults()
    return run(function, dict(bound.arguments), builder().location)
