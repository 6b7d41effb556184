# RUN: %python %s
"""The static checks catch every harmful mutant of a schedule. See docs/schedules.md."""

import collections
import itertools
import unittest

from ring_harmless import RULES
from ring_kernels import SUBJECTS
from ring_mutants import SYNCHRONIZING
from ring_verdicts import Verdict, judge_all

KINDS = ("drop", "double", "move", "miscount")
# No step at all, and more steps than any of the rings has stages.
STEPS = (0, 5)


def print_counts(trials):
    print(f"{len(trials)} mutants of {len(SUBJECTS)} kernels")
    print(f"{'':9}", *(f"{verdict.value:>13}" for verdict in Verdict))
    counts = collections.Counter((each.mutant.kind, each.verdict) for each in trials)
    counts.update(("all", each.verdict) for each in trials)
    for kind in (*KINDS, "all"):
        print(f"{kind:9}", *(f"{counts[kind, verdict]:13}" for verdict in Verdict))


class RingMutationTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trials = judge_all()
        cls.survivors = [t for t in cls.trials if t.verdict is Verdict.SURVIVED]
        print_counts(cls.trials)

    def test_each_op_is_mutated_in_each_way(self):
        self.assertGreaterEqual(len(self.trials), 300)
        self.assertEqual({each.kernel for each in self.trials}, set(SUBJECTS))
        made = {(each.mutant.op, each.mutant.kind) for each in self.trials}
        missing = set(itertools.product(SYNCHRONIZING, KINDS)) - made
        self.assertEqual(missing, {("ring.advance", "move")})

    def test_each_survivor_has_a_reason(self):
        unexplained = [
            str(each)
            for each in self.survivors
            if not any(rule.covers(each) for rule in RULES)
        ]
        self.assertFalse(unexplained, "\n" + "\n".join(unexplained))

    def test_each_reason_has_a_survivor(self):
        for rule in RULES:
            self.assertTrue(any(map(rule.covers, self.survivors)), rule.pattern)

    def test_survivors_run_right(self):
        for trial in self.survivors:
            with self.subTest(str(trial)):
                subject = SUBJECTS[trial.kernel]
                kernel = subject.compile(trial.mutant.source)
                for steps in STEPS:
                    subject.check(kernel, steps)


if __name__ == "__main__":
    unittest.main()
