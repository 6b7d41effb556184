"""Checks the compiler on random tile programs. See docs/testing.md."""

import argparse
import sys
from pathlib import Path

# This is run by hand, without the search path that lit sets.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from checker.batch import run_seeds
from checker.case import Verdict
from checker.report import Report, describe
from generator.program import generate

import harness

_SEED_LIMIT = 2**32


def seed_range(word):
    first, colon, end = word.partition(":")
    seeds = range(int(first), int(end) if colon else int(first) + 1)
    if not 0 <= seeds.start < seeds.stop <= _SEED_LIMIT:
        raise argparse.ArgumentTypeError("needs a seed, and seeds are 0 to 2^32 - 1")
    return seeds


def _parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seeds", type=seed_range, help="SEED, or FIRST:END without END itself"
    )
    parser.add_argument("--jobs", type=int, default=1, help="seeds to run at once")
    parser.add_argument(
        "--target", choices=harness.TARGETS, help="run this one, and not all"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="save each case that does not match"
    )
    parser.add_argument(
        "--features", action="store_true", help="count the cases with each feature"
    )
    parser.add_argument(
        "--print", action="store_true", help="print the programs and run nothing"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def main():
    options = _parse_arguments()
    if options.print:
        print(
            *(generate(seed).text for seed in options.seeds), sep="// -----\n", end=""
        )
        return

    targets = [options.target] if options.target else harness.TARGETS
    outcomes = []
    for outcome in run_seeds(options.seeds, targets, options.jobs, options.keep):
        outcomes.append(outcome)
        if outcome.verdict != Verdict.MATCH:
            print(describe(outcome), flush=True)
    report = Report(outcomes)
    if options.features:
        print(report.feature_table())
    print(report.summary())
    sys.exit(0 if report.passed else 1)


if __name__ == "__main__":
    main()
