"""Checks tile-diff on random tile programs. See docs/testing.md."""

import argparse
import collections
import multiprocessing
import random
import subprocess
import sys
import tempfile
from pathlib import Path

# This is run by hand, without the search path that lit sets.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import rewriting
from checker.case import launch_value
from generator.program import generate
from run import seed_range

import harness

MUTANTS = 12
SAME, DIFFERENT, TROUBLE = range(3)


def compare(old, new):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in [("old.mlir", old), ("new.mlir", new)]:
            Path(folder, name).write_text(text, encoding="utf-8")
        command = ["tile-diff", "old.mlir", "new.mlir"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def simulate(program, text):
    """Returns the arrays that `text` leaves, or None if it does not run to its end."""
    try:
        kernel = harness.compile_kernel(text, harness.TARGETS[1], allow_warning="")
        arguments = map(launch_value, program.arguments)
        launch = kernel.launch(
            *arguments, grid=program.grid if program.needs_grid else None
        )
    except (harness.CompileError, harness.RunError):
        return None
    # Which NaN an op returns is unspecified.
    return [
        np.where(x != x, np.nan, x).astype(x.dtype).tobytes()
        if x.dtype.kind == "f"
        else x.tobytes()
        for x in launch.values
        if isinstance(x, np.ndarray)
    ]


def check_seed(seed):
    """Returns how often each thing happened, and a text about each failure."""
    program, rng = generate(seed), random.Random(seed)
    counts, failures = collections.Counter(), []
    text = program.text
    for rewrite in rewriting.REWRITES:
        before, text = text, rewrite(text, rng)
        if text == before:
            continue
        counts[rewrite.__name__] += 1
        if (result := compare(program.text, text)).returncode != SAME:
            failures.append(
                f"seed {seed}, {rewrite.__name__}:\n{result.stdout}{result.stderr}"
            )
            break

    expected = None
    for _ in range(MUTANTS):
        mutant = rewriting.mutate(program.text, rng)
        result = compare(program.text, mutant)
        verdict = {DIFFERENT: "different", TROUBLE: "invalid"}.get(result.returncode)
        if result.returncode == SAME:
            expected = expected or simulate(program, program.text)
            actual = simulate(program, mutant)
            verdict = "same, and ran the same" if actual == expected else None
            verdict = "same, but was refused or faulted" if actual is None else verdict
        if not verdict:
            lines = set(mutant.split("\n")) ^ set(program.text.split("\n"))
            failures.append(
                f"seed {seed}, status {result.returncode} for {sorted(lines)}"
            )
        counts[f"mutant: {verdict}"] += 1
    return counts, failures


def check_seeds(seeds, jobs=1):
    with multiprocessing.Pool(jobs) as pool:
        counts, failures = zip(*pool.map(check_seed, seeds), strict=True)
    return sum(counts, collections.Counter()), [x for each in failures for x in each]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=seed_range, help="SEED, or FIRST:END")
    parser.add_argument("--jobs", type=int, default=1, help="seeds to run at once")
    options = parser.parse_args()
    counts, failures = check_seeds(options.seeds, options.jobs)
    print(*failures, *(f"{n:6} {what}" for what, n in sorted(counts.items())), sep="\n")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
