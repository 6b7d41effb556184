"""Measures what the sanitizer costs. See docs/sanitizer.md."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# This is run by hand, without the search path that lit sets.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import harness
from harness.settings import ROOT

_TICKETS = (ROOT / "test/Execution/Inputs/last_block.mlir").read_text()

FAULT_STATUS = 3
MAX_SLOWDOWN = 5
SCALE = 10
#: How far timings on a shared machine may exceed linear growth.
NOISE = 1.2


@dataclass(frozen=True)
class Workload:
    name: str
    source: str
    target: str
    #: Returns the arguments for `n` times the work.
    arguments: Callable[[int], str]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def _example(
    name: str, target: str, grows: str, arguments: Callable[[int], str]
) -> Workload:
    return Workload(
        f"`{name}`, `{target}`, {grows}",
        harness.example(f"{name}.mlir"),
        target,
        arguments,
    )


def _taller_gemm(n: int) -> str:
    return f"{512 * n}x512xbf16 512x512xbf16 {512 * n}x512xbf16"


def _deeper_gemm(n: int) -> str:
    return f"128x{4096 * n}xbf16 256x{4096 * n}xbf16 128x256xbf16"


def _ticketed(n: int) -> str:
    depth = 64 * 256 * n
    return f"64x{depth}xf16 {depth}x64xf16 2xi32 {depth}x64xf32 64x64xf32"


def _rows(columns: int) -> Callable[[int], str]:
    return lambda n: f"{64 * n}x{columns}xf32 {64 * n}x{columns}xf32"


WORKLOADS = (
    _example("gemm", "sm_90a", "more blocks", _taller_gemm),
    _example("gemm", "sm_90a", "longer loop", _deeper_gemm),
    _example("gemm", "sm_120a", "more blocks", _taller_gemm),
    _example(
        "gemm_multicast",
        "sm_90a",
        "more clusters",
        lambda n: f"{512 * n}x512xf16 512x512xf16 {512 * n}x512xf16",
    ),
    _example(
        "gemm_split_k",
        "sm_90a",
        "more splits",
        lambda n: f"128x{2048 * n}xf16 {2048 * n}x128xf16 128x128xf32 {16 * n}",
    ),
    Workload(
        "A chain of `acq_rel` tickets, `sm_90a`, more blocks",
        _TICKETS,
        "sm_90a",
        _ticketed,
    ),
    _example(
        "attention",
        "sm_90a",
        "more heads",
        lambda n: " ".join([f"1x{n}x512x128xf16"] * 4),
    ),
    _example("softmax", "sm_90a", "more rows", _rows(4096)),
    _example("softmax", "sm_90a", "more unaligned rows", _rows(4095)),
    _example(
        "transpose",
        "sm_90a",
        "more rows",
        lambda n: f"{512 * n}x1024xf32 1024x{512 * n}xf32",
    ),
    _example(
        "copy_2d",
        "sm_90a",
        "more rows",
        lambda n: f"{1024 * n}x1024xf32 {1024 * n}x1024xf32",
    ),
)


def measure(command: list[str], runs: int, expected_status: int = 0) -> Cost:
    """Returns the least CPU time of some runs, and its peak memory."""
    costs = []
    for _ in range(runs):
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) != expected_status:
            sys.exit(f"error: {' '.join(command)} failed")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.seconds)


def compare(command: list[str], runs: int) -> tuple[Cost, Cost]:
    """Returns the plain and the sanitized cost, less that of making the inputs."""
    setup = measure([*command, "--step-limit=0"], runs, FAULT_STATUS).seconds
    plain, sanitized = (
        measure([*command, flag], runs) for flag in ("--sanitize=false", "--strict")
    )
    return (
        Cost(plain.seconds - setup, plain.mebibytes),
        Cost(sanitized.seconds - setup, sanitized.mebibytes),
    )


def run_workload(workload: Workload, runs: int) -> bool:
    """Prints a row of the table, and returns whether it keeps to the limits."""
    bundle = harness.compile_kernel(workload.source, workload.target).bundle
    launch = ["tile-launch", str(bundle), "--device=sim", "--summary=false"]
    (small_plain, small), (plain, large) = (
        compare([*launch, *workload.arguments(size).split()], runs)
        for size in (1, SCALE)
    )
    slowdown = max(small.seconds / small_plain.seconds, large.seconds / plain.seconds)
    growths = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    print(
        f"| {workload.name} | {plain.seconds:.2f} s, {plain.mebibytes:.0f} MiB "
        f"| {large.seconds:.2f} s, {large.mebibytes:.0f} MiB "
        f"| {slowdown:.1f} | {growths[0]:.1f} | {growths[1]:.1f} |",
        flush=True,
    )
    return slowdown <= MAX_SLOWDOWN and max(growths) <= SCALE * NOISE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of which the best counts")
    parser.add_argument("--only", default="", help="run the rows whose name has this")
    options = parser.parse_args()
    chosen = [workload for workload in WORKLOADS if options.only in workload.name]
    if options.runs < 1 or not chosen:
        parser.error("there is nothing to run")
    print("| Kernel | Plain | Sanitized | Slowdown | Growth of time | Of memory |")
    print("|---|---|---|---|---|---|")
    verdicts = [run_workload(workload, options.runs) for workload in chosen]
    sys.exit(0 if all(verdicts) else "error: a row exceeds a limit")


if __name__ == "__main__":
    main()
