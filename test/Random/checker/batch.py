"""Runs a range of seeds."""

import functools
import multiprocessing

from generator.program import generate
from generator.twin import run_twin

from checker.case import Case, Verdict, cpu_seconds


def run_seed(seed, targets, keep=None):
    """Returns an outcome for each target. What does not match is saved under `keep`."""
    start = cpu_seconds()
    try:
        program = generate(seed)
        expected, features = run_twin(program)
    except Exception as error:
        error.add_note(f"in the generator, for seed {seed}")
        raise
    seconds = cpu_seconds() - start

    outcomes = []
    for target in targets:
        case = Case(program, expected, features, target)
        outcome = case.run()
        outcome.seconds["generate"] = seconds / len(targets)
        if keep and outcome.verdict != Verdict.MATCH:
            case.keep(keep / f"{seed}-{target}")
        outcomes.append(outcome)
    return outcomes


def run_seeds(seeds, targets, jobs=1, keep=None):
    """Yields the outcomes in the order of the seeds."""
    run = functools.partial(run_seed, targets=targets, keep=keep)
    if jobs == 1:
        for seed in seeds:
            yield from run(seed)
        return
    with multiprocessing.Pool(jobs) as pool:
        for outcomes in pool.imap(run, seeds):
            yield from outcomes
