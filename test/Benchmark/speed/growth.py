"""How the time and memory from source to PTX grow with a kernel's length."""

import multiprocessing
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from Benchmark.speed.compile_time import time_once
from Benchmark.speed.compiler import compile_to_ptx
from Benchmark.speed.long_kernels import SHAPES
from Benchmark.speed.suites import TRITON
from Benchmark.speed.table import OURS, Row
from harness import TARGETS

LENGTHS = (3, 30)
RUNS = 3
_MOST_GROWTH = 12


def _read_mebibytes(field: str) -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", status)
    return int(kibibytes) / 1024


def _prepare(who: str, shape: str, length: int, target: str) -> Callable[[], None]:
    source, job = SHAPES[shape](length, target)
    return (
        partial(compile_to_ptx, source, target) if who == OURS else job.compile_to_ptx
    )


def measure_usage(who: str, shape: str, target: str) -> dict[str, list[float]]:
    """Returns the usage at each length. The process must not have compiled yet."""
    compilers = [_prepare(who, shape, length, target) for length in LENGTHS]
    # This loads the compiler, which is no part of a kernel's cost.
    _prepare(who, shape, 0, target)()
    start = _read_mebibytes("VmRSS")
    peaks = []
    for compile_once in compilers:
        compile_once()
        peaks.append(_read_mebibytes("VmHWM") - start)
    rounds = [[1000 * time_once(each) for each in compilers] for _ in range(RUNS)]
    return {"ms": [median(each) for each in zip(*rounds, strict=True)], "MiB": peaks}


def measure() -> Iterator[Row]:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for shape in SHAPES:
            for target in TARGETS:
                ours, peer = (
                    pool.submit(measure_usage, who, shape, target).result()
                    for who in (OURS, TRITON)
                )
                for figure, unit in (("Compile time", "ms"), ("Memory", "MiB")):
                    (short, long), (peer_short, peer_long) = ours[unit], peer[unit]
                    yield Row(
                        f"{figure} for a kernel ten times as long, as a multiple",
                        f"{shape} {target}",
                        long / short,
                        {TRITON: peer_long / peer_short},
                        f"at most {_MOST_GROWTH}",
                        long / short <= _MOST_GROWTH,
                        f"{short:.1f} to {long:.1f} {unit}",
                        details={OURS: ours[unit], TRITON: peer[unit]},
                    )
