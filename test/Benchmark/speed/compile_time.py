"""The time from source to PTX."""

import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from Benchmark.speed.compiler import compile_to_ptx
from Benchmark.speed.subjects import list_subjects
from Benchmark.speed.suites import TRITON
from Benchmark.speed.table import Row

RUNS = 7
_SHARE_OF_TRITON = 0.5


def time_once(compile_once: Callable[[], None]) -> float:
    """Returns the CPU time of all threads, which a busy machine disturbs least."""
    return timeit.timeit(compile_once, timer=time.process_time, number=1)


def measure() -> Iterator[Row]:
    for subject in list_subjects():
        compilers = (
            partial(compile_to_ptx, subject.source, subject.target),
            subject.peer.compile_to_ptx,
        )
        # The two take turns, and the first round only warms up.
        _, *rounds = [[time_once(each) for each in compilers] for _ in range(1 + RUNS)]
        ours, peer = (1000 * median(each) for each in zip(*rounds, strict=True))
        yield Row(
            "Source to PTX, ms",
            subject.name,
            ours,
            {TRITON: peer},
            f"at most {_SHARE_OF_TRITON * peer:.0f}",
            ours <= _SHARE_OF_TRITON * peer,
            f"{ours / peer:.2f} of Triton's",
            details={"seconds": rounds},
        )
