"""The seeds that the test suite runs, in parts so that they run in parallel."""

import unittest

from checker.batch import run_seeds
from checker.case import Verdict
from checker.report import LAUNCH_FEATURES, Report, describe

SEEDS = range(200)


class PartTest(unittest.TestCase):
    def check_part(self, target, parity):
        outcomes = list(run_seeds(SEEDS[parity::2], [target]))
        report = Report(outcomes)
        failures = [describe(o) for o in outcomes if o.verdict != Verdict.MATCH]
        self.assertTrue(report.passed, "\n".join(["", *failures, report.summary()]))
        self.assertLessEqual(LAUNCH_FEATURES, set(report.exercised))
