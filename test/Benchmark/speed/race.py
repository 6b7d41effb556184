"""Checks every way to do one piece of work, and times each contender's best."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

from Benchmark.speed.device import Device, Method, Timer
from Benchmark.speed.suites import COPY
from Benchmark.speed.work import Array, Work

#: An input is used again only after this many times the L2's size of others.
L2_MULTIPLE = 3
TRIAL_SAMPLES, FINAL_SAMPLES = 3, 11


@dataclass
class Result:
    """Of one contender. The dictionaries go by the name of the method."""

    #: The worst relative error of a row.
    errors: dict[str, float] = field(default_factory=dict)
    #: Why it did not run.
    refused: dict[str, str] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)
    trial_seconds: dict[str, float] = field(default_factory=dict)
    best: str | None = None
    #: Fresh samples of the best, so that a lucky trial does not count.
    final_seconds: list[float] = field(default_factory=list)


def _draw_sets(device: Device, work: Work) -> list[list[Array]]:
    input_bytes = sum(operand.size_bytes for operand in work.operands[:-1])
    count = 1 + math.ceil(L2_MULTIPLE * device.l2_bytes / input_bytes)
    return [[device.draw(each) for each in work.operands] for _ in range(count)]


def _measure_error(
    device: Device, method: Method, arrays: list[Array], expected: Array
) -> float:
    """Is NaN if an element is not written."""
    arrays[-1][...] = math.nan
    difference = device.widen(method(arrays)()) - expected
    squares = (difference * difference).sum(-1) / (expected * expected).sum(-1)
    return math.sqrt(float(squares.max()))


def race(
    device: Device, work: Work, contenders: Mapping[str, Mapping[str, Method]]
) -> dict[str, Result]:
    sets = _draw_sets(device, work)
    truth = work.compute(device.xp, [device.widen(each) for each in sets[0][:-1]])
    results = {name: Result() for name in contenders}
    finalists: dict[str, Timer] = {}
    for name, result in results.items():
        expected = device.widen(sets[0][0]) if name == COPY else truth
        for label, method in contenders[name].items():
            try:
                error = _measure_error(device, method, sets[0], expected)
            # The peers' refusals have no type in common.
            except Exception as refusal:
                result.refused[label] = f"{type(refusal).__name__}: {refusal}"
                # After a fault nothing can run, so let that end the race.
                device.synchronize()
                continue
            if not error <= work.tolerance:
                result.wrong.append(label)
            if math.isfinite(error):
                result.errors[label] = error
            if label in result.wrong:
                continue
            if timer := device.prepare_timer([method(arrays) for arrays in sets]):
                seconds = median(timer() for _ in range(TRIAL_SAMPLES))
                if seconds < min(result.trial_seconds.values(), default=math.inf):
                    result.best, finalists[name] = label, timer
                result.trial_seconds[label] = seconds
    # They take turns, so that a change of the card's clock meets them all.
    for _ in range(FINAL_SAMPLES):
        for name, timer in finalists.items():
            results[name].final_seconds.append(timer())
    return results
