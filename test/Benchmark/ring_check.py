"""Measures the cost of --ring-check. docs/schedules.md gives the results.

Needs tile-opt and tile-compile on PATH, and test/ on PYTHONPATH.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from Mutation.ring_pipeline import Pipeline, prove

from harness.settings import ROOT

TARGET = "sm_90a"
LENGTHS = (1, 10, 100)
# The check is repeated for about this long, to stand out from parsing and start-up.
REPEATED_SECONDS = 0.3
NOISE_SECONDS = 0.002


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_kib: float


def run_once(command: list[str]) -> Usage:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def measure_beyond(baseline: list[str], command: list[str], runs: int) -> Usage:
    """The two take turns, so that a change of the machine's load meets both."""
    pairs = [(run_once(baseline), run_once(command)) for _ in range(runs)]
    return Usage(
        statistics.median(b.cpu_seconds - a.cpu_seconds for a, b in pairs),
        statistics.median(b.peak_kib - a.peak_kib for a, b in pairs),
    )


def measure_check(scheduled: str, runs: int) -> Usage:
    """Compares tile-opt with and without the check, which changes no IR."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        print(scheduled, file=file, flush=True)
        plain = ["tile-opt", file.name, "--mlir-disable-threading", "--verify-each=0"]
        once = measure_beyond(plain, [*plain, "--ring-check"], runs)
        count = round(REPEATED_SECONDS / max(once.cpu_seconds, NOISE_SECONDS))
        if count <= 1:
            return once
        repeated = measure_beyond(plain, plain + ["--ring-check"] * count, runs)
    return Usage(repeated.cpu_seconds / count, once.peak_kib)


def measure_compilation(path: Path, specialize: str, runs: int) -> Usage:
    """From source to PTX, without the start of the process and without ptxas."""
    command = ["tile-compile", str(path), f"--target={TARGET}", "--emit=ptx"]
    command.append(f"--warp-specialize={specialize}")
    return measure_beyond(["tile-compile", "--version"], command, runs)


def print_shares(runs: int) -> None:
    print(f"{'example':20} specialized  check ms  compile ms  share")
    for specialize in ("true", "false"):
        pipeline = Pipeline(f"target={TARGET} warp-specialize={specialize}")
        for path in sorted((ROOT / "examples").glob("*.mlir")):
            scheduled = pipeline.schedule(path.read_text(encoding="utf-8"))
            row = f"{path.stem:20} {specialize:11}"
            if not re.search(r"ring\.(create|specialize)", scheduled):
                print(row, " no ring and no role")
                continue
            check = measure_check(scheduled, runs).cpu_seconds
            whole = measure_compilation(path, specialize, runs).cpu_seconds
            cost = f"{1000 * check:9.1f} {1000 * whole:11.0f} {check / whole:6.1%}"
            print(row, cost, flush=True)


def write_product(name: str, step: str, accumulator: str) -> str:
    return f"""
      %row{name} = arith.constant {name} : index
      %a{name} = tile.load %a_tiles[%row{name}, {step}] : !a_tiles
      %b{name} = tile.load %b_tiles[{step}, %row{name}] : !b_tiles
      %next{name} = tile.mma %a{name}, %b{name}, {accumulator}
          : tensor<64x16xf16>, tensor<16x64xf16> -> !sum"""


def write_loop(name: str, first: str, body: str, last: str) -> str:
    """Each loop has a bound of its own, so any of them may have no steps."""
    return f"""
    %at{name} = arith.constant {name} : index
    %bound{name} = memref.load %bounds[%at{name}] : memref<?xi32>
    %steps{name} = arith.index_cast %bound{name} : i32 to index
    %sum{name} = scf.for %k{name} = %c0 to %steps{name} step %c1
        iter_args(%carried{name} = {first}) -> !sum {{{body}
      scf.yield {last} : !sum
    }}"""


def write_loops(length: int, first: str) -> str:
    return "".join(
        write_loop(
            str(i),
            f"%sum{i - 1}" if i > 1 else first,
            write_product(str(i), f"%k{i}", f"%carried{i}"),
            f"%next{i}",
        )
        for i in range(1, length + 1)
    )


def write_kernel(body: str, result: str) -> str:
    return f"""
!a_tiles = !tile.partition<64x16, memref<?x?xf16>>
!b_tiles = !tile.partition<16x64, memref<?x?xf16>>
!c_tiles = !tile.partition<64x64, memref<64x64xf32>>
!sum = tensor<64x64xf32>
tile.kernel @long(%A: memref<?x?xf16>, %B: memref<?x?xf16>, %bounds: memref<?xi32>,
                  %C: memref<64x64xf32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1{body}
  tile.store {result}, %c_tiles[%c0, %c0] : !c_tiles
}}
"""


def loops_in_sequence(length: int) -> str:
    return write_kernel(write_loops(length, "%zero"), f"%sum{length}")


def products_in_a_loop(length: int) -> str:
    body = "".join(
        write_product(str(i), "%k0", f"%next{i - 1}" if i > 1 else "%carried0")
        for i in range(1, length + 1)
    )
    return write_kernel(write_loop("0", "%zero", body, f"%next{length}"), "%sum0")


def loops_in_a_loop(length: int) -> str:
    body = write_loops(length, "%carried0")
    return write_kernel(write_loop("0", "%zero", body, f"%sum{length}"), "%sum0")


def print_growth_of(shape: Callable[[int], str], specialize: str, runs: int) -> None:
    options = f"target={TARGET} stages=3 warp-specialize={specialize}"
    # The longest kernels fit no chip, and fitting them would take their roles away.
    pipeline = Pipeline(options, without="tile-fit-stages")
    previous = None
    for length in LENGTHS:
        scheduled = pipeline.schedule(shape(length))
        row = f"{shape.__name__:20} {specialize:11} {length:7}"
        row += f" {len(scheduled.splitlines()):6}"
        (proof,) = prove([scheduled])
        if not proof.remark:
            print(row, " not proved:", proof.error or proof.warning, flush=True)
            return
        usage = measure_check(scheduled, runs)
        growth = f"{usage.cpu_seconds / previous.cpu_seconds:.1f}x" if previous else ""
        cost = f"{1000 * usage.cpu_seconds:9.2f} {growth:>7} {usage.peak_kib:9.0f}"
        print(row, cost, flush=True)
        previous = usage


def print_growth(runs: int) -> None:
    print(f"{'shape':20} specialized  length  lines  check ms  growth  more KiB")
    for shape in (loops_in_sequence, products_in_a_loop, loops_in_a_loop):
        for specialize in ("true", "false"):
            print_growth_of(shape, specialize, runs)


def main() -> None:
    parts = {"share": print_shares, "growth": print_growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="measure just this")
    parser.add_argument("--runs", type=int, default=5, help="runs for each median")
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.runs)


if __name__ == "__main__":
    main()
