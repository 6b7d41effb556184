"""Evaluates the expressions of a kernel.

Python does whatever is known when compiling, and tiles add ops by their operators.
This module has the rest: logic, comparisons and the built-in functions.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._diagnostics import quote
from tilering._errors import CompileError
from tilering._frontend import advice, control
from tilering._frontend.control import Unusable, Variables
from tilering._frontend.source import Definition
from tilering._language import functions, launch, operators
from tilering._language.array import Array
from tilering._language.builder import Traced, builder, is_runtime
from tilering._language.tile import Tile, as_tile, convert

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def operate(op: ast.AST, *operands: Any) -> Any:
    """Applies one of Python's operators."""
    if not isinstance(op, ast.Is | ast.IsNot):
        advice.check_operands(*operands)
    return _OPERATORS[type(op)](*operands)


def truth(value: Any) -> Tile | bool:
    advice.check_operands(value)
    if not isinstance(value, Tile):
        return bool(value)
    if value.size > 1:
        raise TypeError(
            f"{value} has no single truth; use `&`, `|`, `~`, `tilering.where`, "
            "`tilering.any` or `tilering.all`"
        )
    return convert(value.reshape(()) if value.shape else value, dtypes.bool_)


def _negate(value: Any) -> Tile | bool:
    holds = truth(value)
    return ~holds if isinstance(holds, Tile) else not holds


def _compare(op: ast.cmpop, lhs: Any, rhs: Any) -> Any:
    """Also compares shapes, whose sizes Python could not."""
    if isinstance(op, ast.In | ast.NotIn) and isinstance(lhs, Tile):
        is_in = functools.reduce(operator.or_, [lhs == each for each in rhs], False)
        return truth(is_in) if isinstance(op, ast.In) else _negate(is_in)
    are_tuples = isinstance(lhs, tuple) and isinstance(rhs, tuple)
    if not are_tuples or not isinstance(op, ast.Eq | ast.NotEq) or len(lhs) != len(rhs):
        return operate(op, lhs, rhs)
    pairs = [truth(_compare(ast.Eq(), *pair)) for pair in zip(lhs, rhs, strict=True)]
    is_equal = functools.reduce(operator.and_, pairs) if pairs else True
    return is_equal if isinstance(op, ast.Eq) else _negate(is_equal)


def _extremum(function: Callable[[Any, Any], Tile]) -> Callable[..., Any]:
    return lambda *all: functools.reduce(function, [*all[0]] if len(all) == 1 else all)


def _round(value: Any, digits: None = None) -> Tile:
    if digits is not None:
        raise TypeError("a run-time value is rounded only to a whole number")
    return _as_scalar(functions.round(value), dtypes.WEAK_INT)


def _as_scalar(value: Any, dtype: dtypes.DType) -> Tile:
    if (tile := as_tile(value)).size > 1:
        raise TypeError(f"{tile} is not one number; use `astype` or `tilering.round`")
    return convert(Tile(tile._value, (), tile.dtype), dtype)


def _length(value: Any) -> Any:
    if isinstance(value, Array | Tile) and not value.ndim:
        raise TypeError(f"{value} has no length")
    return value.shape[0] if isinstance(value, Array | Tile) else len(value)


#: What these do if they are given a value that is not known when compiling.
_BUILTINS: dict[Any, Callable[..., Any]] = {
    bool: truth,
    float: lambda value: _as_scalar(value, dtypes.WEAK_FLOAT),
    int: lambda value: _as_scalar(value, dtypes.WEAK_INT),
    len: _length,
    max: _extremum(operators.maximum),
    min: _extremum(operators.minimum),
    round: _round,
}


def adapt_to_runtime(function: Any) -> Any:
    """Returns what stands for `function` when it is given run-time values."""
    return next((v for k, v in _BUILTINS.items() if k is function), function)


@dataclass(repr=False)
class Closure(Traced):
    """A function that is defined inside a kernel."""

    node: Definition
    frame: Frame
    defaults: tuple[Any, ...]
    keyword_defaults: dict[str, Any]

    def __repr__(self) -> str:
        return f"the function '{getattr(self.node, 'name', '<lambda>')}'"

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return builder().call(self, *arguments, **keywords)


class Frame:
    """One call of a function of the user's."""

    def __init__(
        self,
        file: str,
        variables: Variables,
        outer: Frame | Mapping[str, Any],
        caller: ir.Location | None,
    ) -> None:
        self.file, self.variables, self.outer, self.caller = (
            file,
            variables,
            outer,
            caller,
        )

    @contextlib.contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Gives ops and errors the place of `node`."""
        before = builder().location
        here = ir.Location(self.file, node.lineno, node.col_offset + 1, self.caller)
        builder().location = here
        try:
            yield
        except CompileError:
            raise
        except Exception as error:
            is_plain = type(error) in (TypeError, ValueError, IndexError, NameError)
            message = str(error) if is_plain else f"{type(error).__name__}: {error}"
            raise CompileError(quote(here, "error", message)) from None
        finally:
            builder().location = before

    def look_up(self, name: str) -> Any:
        if name in self.variables:
            if isinstance(value := self.variables[name], Unusable):
                raise NameError(f"'{name}' cannot be used here: it {value.reason}")
            return value
        if isinstance(self.outer, Frame):
            return self.outer.look_up(name)
        if name not in self.outer and not hasattr(builtins, name):
            raise NameError(f"name '{name}' is not defined")
        return self.outer[name] if name in self.outer else getattr(builtins, name)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                self._unpack(targets, [*value])
            case ast.Subscript(container, key):
                if not isinstance(array := self.evaluate(container), Array):
                    raise TypeError(
                        f"only arrays can be changed, and not {array!r}; make a new "
                        "value, as `tilering.where` does"
                    )
                array[self._evaluate_key(key)] = value
            case _:
                raise TypeError("only variables and arrays can be assigned to")

    def _unpack(self, targets: Sequence[ast.expr], values: list[Any]) -> None:
        for at, target in enumerate(targets):
            end = at + 1 + len(values) - len(targets)
            if isinstance(target, ast.Starred) and end >= at:
                values[at:end] = [tuple(values[at:end])]
        if len(values) != len(targets):
            raise ValueError(f"{len(values)} values for {len(targets)} variables")
        for target, value in zip(targets, values, strict=True):
            self.assign(
                target.value if isinstance(target, ast.Starred) else target, value
            )

    def evaluate(self, node: ast.expr) -> Any:
        with self.at(node):
            return self._evaluate(node)

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> tuple[Any, ...]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.evaluate(node.value)
            else:
                values.append(self.evaluate(node))
        return tuple(values)

    def _evaluate_key(self, node: ast.expr) -> Any:
        """To NumPy, `x[[0, 1]]` is not `x[0, 1]`."""
        key = self.evaluate(node)
        return [*key] if isinstance(node, ast.List | ast.ListComp) else key

    def close_over(self, node: Definition) -> Closure:
        pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        keywords = {name.arg: self.evaluate(value) for name, value in pairs if value}
        return Closure(node, self, self.evaluate_all(node.args.defaults), keywords)

    def _evaluate(self, node: ast.expr) -> Any:
        evaluate = self.evaluate
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.look_up(name)
            # A list that could change would be traced once for all steps of a loop.
            case ast.Tuple(items) | ast.List(items):
                return self.evaluate_all(items)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return tuple(Frame(self.file, {}, self, self.caller)._each(item, loops))
            case ast.Dict(keys, values) if all(keys):
                names = self.evaluate_all([*filter(None, keys)])
                pairs = zip(names, self.evaluate_all(values), strict=True)
                return MappingProxyType(dict(pairs))
            case ast.Attribute(owner, name):
                return advice.get_attribute(evaluate(owner), name)
            case ast.Subscript(owner, key):
                return evaluate(owner)[self._evaluate_key(key)]
            case ast.Slice(start, stop, step):
                return slice(*(end and evaluate(end) for end in (start, stop, step)))
            case ast.BinOp(lhs, op, rhs):
                return operate(op, evaluate(lhs), evaluate(rhs))
            case ast.UnaryOp(ast.Not(), operand):
                return _negate(evaluate(operand))
            case ast.UnaryOp(op, operand):
                return operate(op, evaluate(operand))
            case ast.BoolOp(op, operands):
                lazy = [functools.partial(evaluate, operand) for operand in operands]
                return _short_circuit(lazy, is_and=isinstance(op, ast.And))
            case ast.Compare():
                return self._compare_chain(node)
            case ast.IfExp(test, first, second):
                return _choose(
                    evaluate(test), lambda: evaluate(first), lambda: evaluate(second)
                )
            case ast.Call():
                return self._call(node)
            case ast.Lambda():
                return self.close_over(node)
            case ast.JoinedStr(parts):
                return "".join(self.evaluate_all(parts))
            case ast.FormattedValue(part, conversion, specification):
                if is_runtime(value := evaluate(part)):
                    raise TypeError(f"{value} cannot be formatted; pass it to `print`")
                mark = f"!{conversion:c}" if conversion > 0 else ""
                given = evaluate(specification) if specification else ""
                return f"{{0{mark}:{{1}}}}".format(value, given)
        raise TypeError(f"a kernel cannot hold a `{type(node).__name__}` expression")

    def _each(
        self, item: ast.expr, loops: Sequence[ast.comprehension]
    ) -> Iterator[Any]:
        if not loops:
            yield self.evaluate(item)
            return
        for value in self.evaluate(loops[0].iter):
            self.assign(loops[0].target, value)
            if all(map(self.evaluate, loops[0].ifs)):
                yield from self._each(item, loops[1:])

    def _compare_chain(self, node: ast.Compare) -> Any:
        operands = [self.evaluate(node.left)]

        def compare(op: ast.cmpop, right: ast.expr) -> Any:
            operands.append(self.evaluate(right))
            return _compare(op, *operands[-2:])

        pairs = zip(node.ops, node.comparators, strict=True)
        return _short_circuit(
            [functools.partial(compare, *p) for p in pairs], is_and=True
        )

    def _call(self, node: ast.Call) -> Any:
        function, arguments = self.evaluate(node.func), self.evaluate_all(node.args)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else value
        if function is print:
            return launch.show(*arguments, **keywords)
        if function is list:
            return tuple(*arguments)
        return builder().call(function, *arguments, **keywords)


def _choose(test: Any, first: Callable[[], Any], second: Callable[[], Any]) -> Any:
    if isinstance(holds := truth(test), bool):
        return first() if holds else second()
    value = control.branch(holds, lambda: {"": first()}, lambda: {"": second()})[""]
    if isinstance(value, Unusable):
        raise TypeError(f"the result {value.reason}")
    return value


def _short_circuit(operands: Sequence[Callable[[], Any]], *, is_and: bool) -> Any:
    first = operands[0]()
    if len(operands) == 1:
        return first
    later: list[Any] = []

    def rest() -> Any:
        later.append(_short_circuit(operands[1:], is_and=is_and))
        return later[0]

    if not isinstance(first, Tile) or first.dtype != dtypes.bool_:
        arms = (rest, lambda: first) if is_and else (lambda: first, rest)
        return _choose(first, *arms)
    result = _choose(
        first, *((rest, lambda: False) if is_and else (lambda: True, rest))
    )
    if is_and and isinstance(result, Tile) and builder().is_visible(later[0]):
        result._parts = (first, convert(later[0], dtypes.bool_))
    return result
