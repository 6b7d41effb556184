# RUN: %python %s
"""The sanitizer catches each mutant of our PTX, unless a rule shows it harmless."""

import collections
import unittest

from ptx_mutants import KINDS, mutate
from ptx_rules import RULES, find_rule
from ptx_subjects import SUBJECTS, Compiled

FAULT_STATUS = 3


class MutationTest(unittest.TestCase):
    def judge(self, mutant, kernel):
        """Returns the rule that excuses the mutant, or None if it is caught."""
        outcome = kernel.run(mutant.ptx, "--strict")
        rule = find_rule(mutant, kernel)
        if rule is None:
            self.assertEqual(outcome.status, FAULT_STATUS, "it survives")
            # A mutant that breaks an operand would prove nothing.
            self.assertNotRegex(outcome.report, "ILLEGAL_ADDRESS.*(out-of|misaligned)")
            return None
        self.assertEqual(outcome.status, 0, f"{rule.reason}, but {outcome.report}")
        self.assertTrue(outcome.results == kernel.original.results, "wrong numbers")
        return rule

    def test_mutants(self):
        caught, harmless, uses = (collections.Counter() for _ in range(3))
        for subject in SUBJECTS:
            kernel = Compiled(subject)
            with self.subTest(str(subject)):
                self.assertEqual(kernel.original.status, 0, kernel.original.report)
                for index in kernel.executed:
                    if not kernel.lines[index].synchronizes:
                        continue
                    for mutant in mutate(kernel.lines, index):
                        with self.subTest(f"{subject}: {mutant}"):
                            rule = self.judge(mutant, kernel)
                            (harmless if rule else caught)[mutant.kind] += 1
                            uses[rule] += 1

        for kind in KINDS:
            print(f"{kind}: {caught[kind]} caught, {harmless[kind]} harmless")
        for rule in RULES:
            print(f"{uses[rule]:4} by {rule.section}: {rule.reason}")
        self.assertGreaterEqual(caught.total(), 300)


if __name__ == "__main__":
    unittest.main()
