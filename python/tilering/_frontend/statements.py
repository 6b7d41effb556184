"""Traces the statements of a kernel.

`return`, `break` and `continue` set a variable. If its value is not known when
compiling, the statements that follow go under a test of it.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tilering import _dtypes as dtypes
from tilering._frontend import control
from tilering._frontend.control import JUMP, RESULT, Jump, Unusable, Variables
from tilering._frontend.expressions import Frame, operate, truth
from tilering._language import launch, operators
from tilering._language.builder import Region, is_runtime
from tilering._language.tile import Tile, as_integer, convert, is_natural

_COUNTER = "<counter>"


def _walk(nodes: Iterable[ast.AST], *, enters_loops: bool = True) -> Iterator[ast.AST]:
    """Leaves out what is inside nested functions and comprehensions."""
    closed: Any = ast.FunctionDef | ast.Lambda | ast.ListComp | ast.GeneratorExp
    for node in nodes:
        yield node
        if not isinstance(
            node, closed if enters_loops else closed | ast.For | ast.While
        ):
            yield from _walk(ast.iter_child_nodes(node), enters_loops=enters_loops)


def _holds(nodes: Iterable[ast.AST], kind: type[ast.AST]) -> bool:
    found = _walk(nodes, enters_loops=kind is ast.Return)
    return any(isinstance(node, kind) for node in found)


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    names = []
    for node in _walk(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.FunctionDef):
            names.append(node.name)
    return [*dict.fromkeys(names)]


class Tracer(Frame):
    loop_depth = 0

    def run_body(self, body: Sequence[ast.stmt]) -> Any:
        """Traces a function, and returns its result."""
        unassigned = Unusable("has not been assigned yet")
        self.variables = (
            dict.fromkeys(assigned_names(body), unassigned) | self.variables
        )
        self.variables[JUMP] = Jump.NONE
        self._run([*body, ast.copy_location(ast.Return(None), body[-1])])
        if isinstance(result := self.variables[RESULT], Unusable):
            raise TypeError(f"the result of this function {result.reason}")
        return result

    def _with(self, variables: Variables, action: Callable[[], None]) -> Variables:
        """Returns what `action` makes of a copy of `variables`."""
        outer, self.variables = self.variables, dict(variables)
        try:
            action()
            return self.variables
        finally:
            self.variables = outer

    def _branch(self, test: Any, *arms: Callable[[], None]) -> None:
        if isinstance(holds := truth(test), bool):
            return arms[0 if holds else 1]()
        traces = [functools.partial(self._with, self.variables, arm) for arm in arms]
        self.variables = control.branch(holds, *traces)

    def _in_turn(self, actions: Iterator[Callable[[], None]]) -> None:
        """Runs each action on the paths on which no jump is under way."""

        def go_on() -> None:
            self.variables[JUMP] = Jump.NONE
            action()
            self._in_turn(actions)

        def skip() -> None:
            if self.loop_depth == 0:
                self.variables[JUMP] = Jump.RETURN

        for action in actions:
            if isinstance(jump := self.variables[JUMP], Tile):
                return self._branch(jump == 0, go_on, skip)
            if jump:
                return
            action()

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        self._in_turn(functools.partial(self._execute, node) for node in statements)

    def _execute(self, node: ast.stmt) -> None:
        with self.at(node):
            self._dispatch(node)

    def _dispatch(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                result = self.evaluate(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.evaluate(value))
            case ast.AugAssign(target, op, value):
                operands = self.evaluate(target), self.evaluate(value)
                self.assign(target, operate(op, *operands))
            case ast.If(test, first, second):
                arms = lambda: self._run(first), lambda: self._run(second)
                self._branch(self.evaluate(test), *arms)
            case ast.For(orelse=[]):
                self._for(node)
            case ast.While(test, body, orelse=[]):
                self._while(body, [], lambda: self.evaluate(test), lambda: None)
            case ast.For() | ast.While():
                raise TypeError("a loop of a kernel cannot have an `else`")
            case ast.With([ast.withitem(region, None)], body):
                self._region(self.evaluate(region), body)
            case ast.Return(value):
                self.variables[RESULT] = self.evaluate(value) if value else None
                self.variables[JUMP] = Jump.RETURN
            case ast.Break():
                self.variables[JUMP] = Jump.BREAK
            case ast.Continue():
                self.variables[JUMP] = Jump.CONTINUE
            case ast.Assert(test, message):
                text = str(self.evaluate(message)) if message else ast.unparse(test)
                if isinstance(condition := self.evaluate(test), Tile):
                    launch.check(condition, text)
                elif not truth(condition):
                    raise AssertionError(text)
            case ast.FunctionDef(name, decorator_list=[]):
                self.variables[name] = self.close_over(node)
            case ast.Pass() | ast.AnnAssign():
                pass
            case _:
                kind = type(node).__name__
                raise TypeError(f"a kernel cannot hold this `{kind}` statement")

    def _region(self, region: Any, body: Sequence[ast.stmt]) -> None:
        if not isinstance(region, Region):
            raise TypeError("`with` takes `tilering.ring.role` or `tilering.tma.elect`")
        if any(_holds(body, kind) for kind in (ast.Return, ast.Break, ast.Continue)):
            raise TypeError("the body of `with` cannot be left by a jump")
        region.build(lambda: self._with(self.variables, lambda: self._run(body)))
        # Other threads have not run the body, and keep the old values.
        inner = Unusable("is assigned only inside a role or an election")
        self.variables = dict.fromkeys(assigned_names(body), inner) | self.variables

    def _end_jump(self, kind: Jump, *, is_the_only: bool) -> None:
        jump = self.variables[JUMP]
        if is_the_only:
            self.variables[JUMP] = Jump.NONE
        elif isinstance(jump, Tile):
            self.variables[JUMP] = operators.where(jump == kind, 0, jump)
        elif jump == kind:
            self.variables[JUMP] = Jump.NONE

    def _step(self, body: Sequence[ast.stmt], begin: Callable[[], None]) -> None:
        self.variables[JUMP] = Jump.NONE
        begin()
        self.loop_depth += 1
        self._run(body)
        self.loop_depth -= 1
        self._end_jump(Jump.CONTINUE, is_the_only=not self._may_leave(body))

    @staticmethod
    def _may_leave(body: Sequence[ast.stmt]) -> bool:
        return _holds(body, ast.Break) or _holds(body, ast.Return)

    def _while(
        self,
        body: Sequence[ast.stmt],
        also_assigned: list[str],
        test: Callable[[], Any],
        begin: Callable[[], None],
    ) -> None:
        def goes_on(variables: Variables) -> Any:
            def decide() -> None:
                self.variables[""] = truth(test())

            def stop() -> None:
                self.variables[""] = False

            has_left = variables[JUMP] != 0
            plain = variables | {JUMP: Jump.NONE}
            return self._with(plain, lambda: self._branch(has_left, stop, decide))[""]

        assigned = assigned_names(body) + also_assigned
        assigned += [JUMP, RESULT] if self._may_leave(body) else []
        self.variables = control.tested_loop(
            self.variables,
            assigned,
            goes_on,
            lambda variables: self._with(variables, lambda: self._step(body, begin)),
        )
        self._end_jump(Jump.BREAK, is_the_only=not _holds(body, ast.Return))

    def _unroll(self, node: ast.For, items: Iterable[Any]) -> None:
        def step(item: Any) -> None:
            self._step(node.body, lambda: self.assign(node.target, item))

        self.loop_depth += 1
        self._in_turn(functools.partial(step, item) for item in items)
        self.loop_depth -= 1
        self._end_jump(Jump.BREAK, is_the_only=not _holds(node.body, ast.Return))

    def _for(self, node: ast.For) -> None:
        call = node.iter
        if not isinstance(call, ast.Call) or self.evaluate(call.func) is not range:
            items = self.evaluate(call)
            if not isinstance(items, range):
                return self._unroll(node, items)
            limits: tuple[Any, ...] = items.start, items.stop, items.step
        else:
            limits = self.evaluate_all(call.args)
        if len(limits) not in (1, 2, 3):
            raise TypeError(f"`range` takes 1 to 3 arguments, not {len(limits)}")
        for limit in limits:
            as_integer(limit, "an argument of `range`")
        start, stop, stride = (0, *limits, 1) if len(limits) == 1 else (*limits, 1)[:3]
        if is_runtime(stride):
            launch.check(stride > 0, "a step that is not a constant must be positive")
        elif stride == 0:
            raise ValueError("the step of a `range` cannot be zero")
        # A loop that counts down is one that counts up, with the sign changed.
        sign = 1 if is_runtime(stride) or stride > 0 else -1
        bounds = [
            convert(limit if sign > 0 else -limit, dtypes.WEAK_INT)
            for limit in (start, stop, stride)
        ]
        self._count(node, bounds, sign)

    def _count(self, node: ast.For, bounds: list[Tile], sign: int) -> None:
        def enter(counter: Tile) -> None:
            counter._is_natural = is_natural(bounds[0])
            self.assign(node.target, counter if sign > 0 else -counter)

        targets = assigned_names([node.target])
        if self._may_leave(node.body):
            name = f"{_COUNTER}{self.loop_depth}"

            def begin() -> None:
                enter(self.variables[name])
                self.variables[name] += bounds[2]

            self.variables[name] = bounds[0]
            self._while(
                node.body,
                [name, *targets],
                lambda: self.variables[name] < bounds[1],
                begin,
            )
            del self.variables[name]
            return

        def step(value: Any, variables: Variables) -> Variables:
            counter = Tile(value, (), dtypes.WEAK_INT)
            return self._with(
                variables, lambda: self._step(node.body, lambda: enter(counter))
            )

        limits = [bound._value for bound in bounds]
        assigned = assigned_names(node.body) + targets
        self.variables = control.counted_loop(limits, self.variables, assigned, step)
