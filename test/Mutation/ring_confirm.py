"""Runs refuted mutants in the simulator, to see that their faults are real.

Too slow for the test suite. It lists those that run right all the same, with the
rule that each breaks.
"""

import argparse
import collections

from ring_kernels import SUBJECTS
from ring_verdicts import Trial, Verdict, judge_all

import harness

RUNS_RIGHT = "runs right"


def run(trial: Trial) -> str:
    subject = SUBJECTS[trial.kernel]
    try:
        kernel = subject.compile(trial.mutant.source)
        for steps in (5, 0, 1, 2, 10):
            subject.check(kernel, steps)
    except harness.CompileError:
        return "is refused again after its rings are lowered"
    except harness.RunError as error:
        if "status 3" not in str(error):
            raise
        return "faults in the simulator"
    except AssertionError:
        return "gives wrong numbers"
    return RUNS_RIGHT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every nth mutant")
    every = parser.parse_args().every
    refuted = [each for each in judge_all() if each.verdict is Verdict.REFUTED]
    counts = collections.Counter()
    for trial in refuted[::every]:
        outcome = run(trial)
        counts[outcome] += 1
        if outcome == RUNS_RIGHT:
            print(f"{trial}\n  {trial.message}", flush=True)
    for outcome, count in counts.most_common():
        print(count, outcome)


if __name__ == "__main__":
    main()
