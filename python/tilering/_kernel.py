"""The decorator `kernel`: a function that is compiled for each signature it meets."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, TypedDict, Unpack, get_type_hints, overload

from tilering import _frontend, _runtime
from tilering._captures import find_captures, remember_sources
from tilering._compiled import CompiledKernel, plan_directly
from tilering._dispatch import Launchable, Parameter, Plan, Request, first_view
from tilering._errors import LaunchError
from tilering._program import read_program
from tilering._signature import ArraySpec, ConstSpec, Signature


class Hints(TypedDict, total=False):
    warps: int | None
    stages: int | None
    specialize: bool | None
    tma: bool | None
    occupancy: int | None
    cluster: int | None
    persistent: bool | None
    multiprocessors: int | None
    band: int | None
    multicast: bool | None
    split: int | None
    batch_invariant: bool | None
    merge: int | None
    overlap: bool | None
    pingpong: bool | None
    slices: int | None
    keep: int | None
    early_launch: bool | None


_HINTS = get_type_hints(Hints)


class Kernel(Launchable):
    """What `tilering.kernel` makes of a function."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[..., object], hints: Hints) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"a kernel must be a Python function, not {function!r}")
        functools.update_wrapper(self, function, updated=())
        remember_sources(function)
        self._function = function
        self._hints = _check_hints(hints)
        self._parameters = _read_parameters(function, self._hints)
        self._dispatcher = _runtime.Dispatcher(
            function.__name__, self._parameters, self._make_plan
        )
        super().__init__(self._dispatcher)

    def __repr__(self) -> str:
        return f"<kernel {self.__qualname__}>"

    def __reduce__(self) -> str:
        """Like a function, it is pickled by name and never copied."""
        return self.__qualname__

    def compile(
        self, /, *args: object, target: str | None = None, **kwargs: object
    ) -> CompiledKernel:
        """Compiles for arguments like these, and runs nothing.

        The default target is that of the arrays' GPU, or else the simulator's.
        """
        return self._freeze(self._dispatcher.find_plan(target, *args, **kwargs))

    def _freeze(self, plan: Plan) -> CompiledKernel:
        from tilering import _build

        assert plan.signature is not None and plan.op
        parameters = [
            each._replace(has_default=True, default=spec.value, is_const=True)
            if isinstance(spec, ConstSpec)
            else each
            # The hints are left over.
            for each, spec in zip(self._parameters, plan.signature, strict=False)
        ]
        target = plan.program.variants[0].target
        lower = functools.partial(_build.lower, plan.op, target=target)
        return CompiledKernel(plan, parameters, lower)

    def _make_plan(self, request: Request) -> Plan:
        given = {
            p.name: request.arguments[p.name] for p in self._parameters if p.is_hint
        }
        hints = _check_hints({**self._hints, **given})
        signature = request.signature[: len(self._parameters) - len(given)]

        # Only the compiler knows which arrays are written.
        apart = self._build(_keep_views(signature, set()), hints, request.target)
        views = {first_view(signature, position) for position in apart.written}
        in_place = _keep_views(signature, views)
        if in_place == apart.signature:
            return apart
        try:
            plan = self._build(in_place, hints, request.target)
        except LaunchError:
            if all(request.is_empty[position] for position in views):
                return apart
            raise
        return plan._replace(written=apart.written)

    def _build(
        self, signature: Signature, hints: dict[str, int | bool], target: str
    ) -> Plan:
        from tilering import _build

        captures = find_captures(self._function)
        op = _frontend.trace(self._function, signature, hints)
        plan = plan_directly(read_program(_build.build(op, target=target)))
        sources = tuple(
            position
            for position, spec in enumerate(signature)
            if not isinstance(spec, ConstSpec)
            and first_view(signature, position) == position
        )
        written = tuple(sources[argument] for argument in plan.written)
        return Plan(plan.program, sources, written, signature, op, captures)


@overload
def kernel(function: Callable[..., object], /, **hints: Unpack[Hints]) -> Kernel: ...
@overload
def kernel(**hints: Unpack[Hints]) -> Callable[[Callable[..., object]], Kernel]: ...
def kernel(
    function: Callable[..., object] | None = None, /, **hints: Unpack[Hints]
) -> Kernel | Callable[[Callable[..., object]], Kernel]:
    """Makes a function a kernel, to be launched as `function[grid](...)`.

    The hints, such as `warps` and `stages`, are those of `tile.kernel`. A launch may
    override one by keyword, unless a parameter has that name.
    """
    if function is None:
        return functools.partial(Kernel, hints=hints)
    return Kernel(function, hints)


def _read_parameters(
    function: FunctionType, hints: Mapping[str, object]
) -> list[Parameter]:
    declared = inspect.signature(function, follow_wrapped=False).parameters
    parameters = []
    for each in declared.values():
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise TypeError(
                f"kernel {function.__name__}() cannot take {each}; name each parameter"
            )
        parameters.append(
            Parameter(
                each.name,
                has_default=each.default is not each.empty,
                default=each.default,
                is_const=_frontend.is_const(each.annotation),
                is_keyword_only=each.kind == each.KEYWORD_ONLY,
            )
        )
    hint = Parameter("", True, is_const=True, is_keyword_only=True, is_hint=True)
    return parameters + [
        hint._replace(name=name, default=hints.get(name))
        for name in _HINTS
        if name not in declared
    ]


def _check_hints(hints: Mapping[str, Any]) -> dict[str, int | bool]:
    """Leaves out those that are None, for the compiler to choose."""
    checked: dict[str, int | bool] = {}
    for name, value in hints.items():
        if name not in _HINTS:
            raise TypeError(f"{name!r} is not one of the hints {', '.join(_HINTS)}")
        if value is None:
            continue
        least = 0 if name == "keep" else 1
        if _HINTS[name] == bool | None:
            if not isinstance(value, bool):
                raise TypeError(f"the hint {name!r} must be a bool, not {value!r}")
            checked[name] = value
        elif isinstance(value, bool) or not hasattr(value, "__index__"):
            raise TypeError(f"the hint {name!r} must be an integer, not {value!r}")
        elif not least <= value < 2**31:
            raise ValueError(
                f"the hint {name!r} must be {least} to 2**31 - 1, not {value}"
            )
        else:
            checked[name] = operator.index(value)
    return checked


def _keep_views(signature: Signature, firsts: set[int]) -> Signature:
    """Clears each `same_as` that is not among `firsts`."""
    return tuple(
        spec._replace(same_as=None)
        if isinstance(spec, ArraySpec) and spec.same_as not in firsts
        else spec
        for spec in signature
    )
