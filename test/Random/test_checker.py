# RUN: %python %s
"""The checker tells every kind of failure from a match."""

import shlex
import subprocess
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import numpy as np
from checker import diagnostics
from checker.case import Case, Outcome, Verdict
from checker.comparison import find_differences
from checker.report import Report
from generator.arguments import Argument
from generator.elements import F32
from generator.ir import MemRefType, Region, View
from generator.program import Program

ARRAY = View("%X", MemRefType(F32, (None,), (1,)), (2,), (1,), 9, writable=True)
STORE_ONE = """
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  memref.store %one, %X[%c0] : memref<?xf32>"""


def program(body="", tolerance=0):
    text = f"tile.kernel @k(%X: memref<?xf32>) {{{body}\n}}\n"
    argument = Argument(ARRAY, np.array([7.0, 8.0]), [(1, 2)], tolerance)
    return Program(0, text, [argument], Region([]), (1,), True, set())


def case(body, expected=(1.0, 8.0)):
    return Case(program(body), [np.array(expected)], set(), "sm_90a")


class VerdictTest(unittest.TestCase):
    def test_match(self):
        self.assertEqual(case(STORE_ONE).run().verdict, Verdict.MATCH)

    def test_missing_and_extra_writes(self):
        for wrong in (case(""), case(STORE_ONE, expected=(7.0, 8.0))):
            outcome = wrong.run()
            self.assertEqual(outcome.verdict, Verdict.MISMATCH)
            self.assertIn("1 of 2 elements differ; at [0]", outcome.detail)

    def test_fault(self):
        body = '\n%no = arith.constant false\ntile.assert %no, "broken" : i1'
        outcome = case(body).run()
        self.assertEqual(outcome.verdict, Verdict.CRASH)
        self.assertIn("broken", outcome.detail)

    def test_refusal(self):
        outcome = case("\n%t = tile.iota along 0 : tensor<2000000xi32>").run()
        self.assertEqual(outcome.verdict, Verdict.REFUSAL)
        self.assertIn("at most N elements", diagnostics.normalize(outcome.detail))

    def test_kept_case_runs_again(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        case(STORE_ONE).keep(folder)
        command = shlex.split((folder / "command.txt").read_text())
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        for name in ("actual/arg0.npy", "expected0.npy"):
            self.assertEqual(np.load(folder / name).tolist(), [1, 8])


class JudgementTest(unittest.TestCase):
    def test_tolerance(self):
        def differs(ulps, expected, actual):
            checked = program(tolerance=ulps)
            arrays = [np.full(2, expected)], [np.full(2, actual, np.float32)]
            return bool(find_differences(checked, *arrays))

        self.assertTrue(differs(0, 1.0, 1 + 2**-23))
        self.assertFalse(differs(2, 1.0, 1 + 2 * 2**-23))
        self.assertTrue(differs(2, 1.0, 1 + 3 * 2**-23))
        self.assertTrue(differs(2, 1.0, np.nan))
        self.assertTrue(differs(2, np.inf, 1.0))
        self.assertFalse(differs(0, np.nan, np.nan))

    def test_refusal_needs_a_place_in_the_source(self):
        self.assertEqual(diagnostics.refusal("kernel.mlir:3:1: error: no\n"), "no")
        self.assertIsNone(diagnostics.refusal("<unknown>:0: error: no\n"))
        self.assertIsNone(diagnostics.refusal("kernel.mlir:1:1: error: ptxas: bad\n"))

    def test_only_warnings_about_speed_pass(self):
        spill = "kernel.mlir:1:1: warning: ptxas spills 8 bytes of registers\n"
        other = "kernel.mlir:2:1: warning: cannot show that the ring is sound\n"
        self.assertFalse(diagnostics.has_serious_warning(spill))
        self.assertTrue(diagnostics.has_serious_warning(spill + other))

    def test_what_fails_a_run(self):
        def passes(verdict, among):
            match = Outcome(0, "sm_90a")
            others = [match] * (among - 1)
            return Report([replace(match, verdict=verdict), *others]).passed

        self.assertTrue(passes(Verdict.REFUSAL, among=51))
        self.assertFalse(passes(Verdict.REFUSAL, among=50))
        self.assertFalse(passes(Verdict.MISMATCH, among=5000))
        self.assertFalse(passes(Verdict.CRASH, among=5000))


if __name__ == "__main__":
    unittest.main()
