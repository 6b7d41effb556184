"""Chooses among configurations of a kernel by timing them."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tilering import _notices, _runtime
from tilering._dispatch import Launchable, Plan, Request
from tilering._errors import CompileError, Error, LaunchError
from tilering._kernel import Kernel
from tilering._signature import ConstSpec

Config = Mapping[str, object]
GetBucket = Callable[[dict[str, Any]], Hashable]


class _Tuned:
    def __repr__(self) -> str:
        return "<tuned>"


#: Stands for the value of a tuned parameter until one is chosen.
_TUNED = _Tuned()


class _Candidate(NamedTuple):
    position: int
    plan: Plan
    warned: list[warnings.WarningMessage]

    @property
    def spills(self) -> bool:
        return any("ptxas spills" in str(each.message) for each in self.warned)


class TunedKernel(Launchable):
    """What `tilering.autotune` makes of a kernel."""

    __name__: str
    __qualname__: str

    def __init__(
        self, kernel: Kernel, configs: list[Config], key: GetBucket | None
    ) -> None:
        if not isinstance(kernel, Kernel):
            raise TypeError("`@autotune` must stand above `@kernel`")
        functools.update_wrapper(self, kernel, updated=())
        self._kernel, self._configs = kernel, configs
        self._defaults = _find_defaults(kernel, configs)
        self._notices: set[str] = set()
        #: The configuration that was chosen last.
        self.best_config: dict[str, object] | None = None
        parameters = [
            each._replace(has_default=True, default=_TUNED)
            if each.name in self._defaults
            else each
            for each in kernel._parameters
        ]
        super().__init__(
            _runtime.Dispatcher(kernel.__name__, parameters, self._make_plan, key)
        )

    def __repr__(self) -> str:
        return f"<tuned kernel {self.__qualname__}>"

    def __reduce__(self) -> str:
        return self.__qualname__

    def _make_plan(self, request: Request) -> Plan:
        for name in self._defaults:
            if request.arguments[name] is not _TUNED:
                raise TypeError(f"{self.__name__}() tunes {name!r}, so do not pass it")
        if request.device is None:
            chosen = self._take_first(request, "without a GPU nothing can be timed")
        else:
            chosen = self._choose(request, request.device)
        for each in chosen.warned:
            warnings.warn_explicit(
                each.message, each.category, each.filename, each.lineno
            )
        self.best_config = dict(self._configs[chosen.position])
        return chosen.plan

    def _choose(self, request: Request, device: int) -> _Candidate:
        from tilering import _cache, _timing

        entry = _cache.key(
            "autotune",
            _cache.compiler_id(),
            _timing.get_device_name(device),
            inspect.getsource(self._kernel._function),
            repr((self._configs, request.signature, request.bucket)),
        )
        if remembered := _cache.read(entry):
            for winner in self._compile(request, [int(remembered)], {}):
                return winner
        if _timing.is_capturing(device):
            reason = "nothing can be timed while a graph is captured"
            return _for_now(self._take_first(request, reason))
        winner = self._tune(request, device)
        if winner.plan.is_final:
            _cache.write(entry, b"%d" % winner.position)
        return winner

    def _take_first(self, request: Request, reason: str) -> _Candidate:
        failures: dict[int, Error] = {}
        for first in self._compile(request, range(len(self._configs)), failures):
            if reason not in self._notices:
                self._notices.add(reason)
                _notices.give(
                    f"{reason}, so {self.__name__} takes the first configuration that "
                    f"fits: {self._configs[first.position]}"
                )
            return first
        raise self._explain(failures)

    def _tune(self, request: Request, device: int) -> _Candidate:
        from tqdm.auto import tqdm

        from tilering import _timing

        arguments = [request.arguments[p.name] for p in self._kernel._parameters]
        given = {
            each.name: request.arguments[each.name]
            for each in self._kernel._parameters
            if not each.is_hint and each.name not in self._defaults
        }
        failures: dict[int, Error] = {}
        timed = []
        positions = range(len(self._configs))
        with tqdm(positions, desc=f"tuning {self.__name__}", unit="config") as bar:
            for candidate in self._compile(request, bar, failures):
                plan = candidate.plan
                if plan.written and all(request.is_empty[at] for at in plan.written):
                    return _for_now(candidate)
                compiled = self._kernel._freeze(plan)
                launch = functools.partial(compiled._launch, request.grid, **given)
                written = [arguments[position] for position in plan.written]
                try:
                    timed.append((_timing.measure(launch, written, device), candidate))
                except LaunchError as error:
                    failures[candidate.position] = error
        if not timed:
            raise self._explain(failures)
        return min(timed, key=lambda pair: pair[0])[1]

    def _compile(
        self, request: Request, positions: Iterable[int], failures: dict[int, Error]
    ) -> Iterator[_Candidate]:
        """Yields those that fit. Those that spill come only if all others failed."""
        spilling, yielded = [], []
        for position in positions:
            choices = {**self._defaults, **self._configs[position]}
            signature = tuple(
                ConstSpec(choices[each.name]) if each.name in choices else spec
                for each, spec in zip(
                    self._kernel._parameters, request.signature, strict=True
                )
            )
            arguments = request.arguments | choices
            try:
                with warnings.catch_warnings(record=True, action="always") as warned:
                    plan = self._kernel._make_plan(
                        request._replace(signature=signature, arguments=arguments)
                    )
            except (CompileError, LaunchError) as error:
                failures[position] = error
                continue
            candidate = _Candidate(position, plan._replace(choices=choices), warned)
            if candidate.spills:
                spilling.append(candidate)
            else:
                yielded.append(position)
                yield candidate
        if all(position in failures for position in yielded):
            yield from spilling

    def _explain(self, failures: Mapping[int, Error]) -> Error:
        errors = [*failures.values()]
        if len({str(error) for error in errors}) == 1:
            return errors[0]
        lines = [f"{self._configs[at]}: {error}" for at, error in failures.items()]
        kind = type(errors[-1])
        return kind("\n".join([f"no configuration of {self.__name__} fits", *lines]))


def autotune(
    configs: Iterable[Config], *, key: GetBucket | None = None
) -> Callable[[Kernel], TunedKernel]:
    """Makes a kernel time `configs` at its first launch, and keep the fastest.

    A configuration is a dict of `Const` parameters and hints. `key` gets the arguments
    by name and returns their bucket, any hashable value; each bucket is tuned once.
    """
    listed = [*configs]
    if not listed or not all(isinstance(config, Mapping) for config in listed):
        raise TypeError(
            f"the configurations must be one or more dicts, not {configs!r}"
        )
    if key is not None and not callable(key):
        raise TypeError(
            f"the key must be a function such as `lambda args: args['n']`, not {key!r}"
        )
    return functools.partial(TunedKernel, configs=[*map(dict, listed)], key=key)


def _find_defaults(kernel: Kernel, configs: list[Config]) -> dict[str, object]:
    """Returns the names that are tuned, with their values where one is left out."""
    parameters = {each.name: each for each in kernel._parameters}
    defaults = {}
    for name in (name for config in configs for name in config):
        parameter = parameters.get(name)
        if not parameter or not parameter.is_const:
            raise TypeError(
                f"{name!r} is neither a hint nor a Const parameter of {kernel.__name__}"
            )
        if not parameter.has_default and any(name not in each for each in configs):
            raise TypeError(f"{name!r} has no default, so each configuration needs it")
        defaults[name] = parameter.default
    return defaults


def _for_now(candidate: _Candidate) -> _Candidate:
    return candidate._replace(plan=candidate.plan._replace(is_final=False))
