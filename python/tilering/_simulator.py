"""Runs kernels on arrays of the host."""

from __future__ import annotations

import functools
import os
import re
import threading
import warnings
from dataclasses import replace
from urllib.parse import unquote

from tilering import _notices, _runtime
from tilering._diagnostics import quote
from tilering._errors import KernelFault, LaunchError
from tilering._ir import Location
from tilering._program import Program

_TARGETS = ("sm_90a", "sm_120a")
_POSITION = r"(.+?):(\d+):(\d+)"
_PLACE = rf"PTX line \d+ \({_POSITION}(?:, inlined at {_POSITION})?\)"

# The simulator has a lock too, but Ctrl-C cannot end a wait for that one.
_turn = threading.RLock()


def get_target() -> str:
    """Returns the chip for which kernels on host arrays are compiled."""
    given = os.environ.get("TILERING_TARGET") or _TARGETS[0]
    target = given.removesuffix("a") + "a"
    if target not in _TARGETS:
        raise LaunchError(
            f"TILERING_TARGET must be {' or '.join(_TARGETS)}, but is {given!r}"
        )
    return target


def run(program: Program, call: _runtime.Call) -> None:
    # A bundle may lack that target, and then brings its own chip.
    target = get_target()
    variant = min(program.variants, key=lambda each: each.target != target)

    def warn(report: str) -> None:
        message = _quote_lines(report, program)
        warnings.warn(message, RuntimeWarning, stacklevel=3)

    with _turn:
        _announce()
        try:
            _load(program, variant.capability).run(call, _print, warn)
        except KernelFault as fault:
            report = str(fault).replace("--step-limit", "TILERING_SIM_STEP_LIMIT")
            raise KernelFault(_quote_lines(report, program)) from None


@functools.cache
def _announce() -> None:
    _notices.give(
        "the arrays are on the host, so kernels run in the simulator, which is slow; "
        "pass CUDA tensors to use a GPU"
    )


@functools.lru_cache(maxsize=64)
def _load(program: Program, capability: int) -> _runtime.SimulatedKernel:
    return _runtime.SimulatedKernel(program.bundle, program.name, capability)


def _print(text: str) -> None:
    print(text, end="", flush=True)


def _quote_lines(report: str, program: Program) -> str:
    """Appends the source of each place that `report` names."""
    quotes = {}
    for place in re.finditer(_PLACE, report):
        caller = _read_position(*place.group(4, 5, 6)) if place[4] else None
        location = replace(_read_position(*place.group(1, 2, 3)), caller=caller)
        quotes[location] = quote(location, "note", "that is here", program.text)
    return "\n".join([report, *quotes.values()])


def _read_position(file: str, line: str, column: str) -> Location:
    # PTX is ASCII, so the compiler writes a path as in a URL.
    return Location(unquote(file, errors="surrogateescape"), int(line), int(column))
