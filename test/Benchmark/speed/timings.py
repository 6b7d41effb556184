"""The rows that need a GPU."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from statistics import geometric_mean, median

from Benchmark.speed.device import Device, Method
from Benchmark.speed.race import Result, race
from Benchmark.speed.runtime import Kernel
from Benchmark.speed.suites import SUITES, Goal
from Benchmark.speed.table import OURS, Row
from Benchmark.speed.variants import PROGRAMS
from Benchmark.speed.work import Work

SHARES = "Speed on a GPU, as a share of the peer's"

#: Of each contender, for one piece of work.
Speeds = Mapping[str, float | None]


def _find_speed(work: Work, result: Result) -> float | None:
    if not result.final_seconds:
        return None
    return work.amount / median(result.final_seconds) / 1e12


def _find_share(goal: Goal, speeds: Speeds) -> float | None:
    ours, peers = speeds[OURS], [speeds.get(name) for name in goal.peers]
    if ours is None or None in peers:
        return None
    return ours / max(filter(None, peers))


def judge(name: str, speeds: Sequence[Speeds]) -> Iterator[Row]:
    """A goal is judged only if every size has been measured."""
    for goal in SUITES[name].goals:
        shares = list(filter(None, (_find_share(goal, each) for each in speeds)))
        is_whole = len(shares) == len(SUITES[name].works)
        for label, summarize, bound in (
            ("geometric mean", geometric_mean, goal.mean),
            ("worst size", min, goal.least),
        ):
            value = summarize(shares) if is_whole else None
            if value is not None or bound is not None:
                yield Row(
                    SHARES,
                    f"{name} / {' or '.join(goal.peers)}, {label}",
                    value,
                    target="" if bound is None else f"at least {bound}",
                    is_met=None if value is None or bound is None else value >= bound,
                )


def _describe(results: Mapping[str, Result]) -> str:
    ours = results[OURS]
    right = len(ours.errors.keys() - set(ours.wrong))
    notes = [ours.best or f"variants with the right result: {right}"]
    notes += [f"{label}: {reason}" for label, reason in ours.refused.items()]
    for name, result in results.items():
        notes += [f"{name} is wrong {label}".strip() for label in result.wrong]
        if name != OURS and result.best is None:
            notes += [f"{name}: {each}" for each in list(result.refused.values())[:1]]
    return "; ".join(note.splitlines()[0] for note in notes)


def measure(device: Device, name: str, works: Sequence[Work]) -> Iterator[Row]:
    program = PROGRAMS[name]
    kernels = {
        str(variant): Kernel(program.compile(variant, device.target))
        for variant in program.select(device.target)
    }
    all_speeds = []
    for work in works:
        print(f"running {name} {work.label}", file=sys.stderr, flush=True)
        methods: dict[str, Method] = {
            label: partial(device.bind, kernel, work)
            for label, kernel in kernels.items()
        }
        results = race(device, work, {OURS: methods, **device.find_peers(work)})
        speeds = {who: _find_speed(work, result) for who, result in results.items()}
        all_speeds.append(speeds)
        yield Row(
            f"{name}, {work.unit}",
            work.label,
            speeds[OURS],
            {who: speed for who, speed in speeds.items() if who != OURS},
            note=_describe(results),
            has_failed=bool(results[OURS].wrong or results[OURS].refused),
            details={who: asdict(result) for who, result in results.items()},
        )
    yield from judge(name, all_speeds)
