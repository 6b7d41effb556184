# RUN: env TILERING_TARGET=sm_90a TILERING_SIM_SANITIZE=strict %python %s
# RUN: env TILERING_TARGET=sm_120a TILERING_SIM_SANITIZE=strict %python %s
"""Runs the code of docs/tutorial.md, which checks its own results."""

import unittest

from Inputs.launching import LaunchTest


class TutorialTest(LaunchTest):
    def test_the_programs_hold(self):
        names = self.run_examples("tutorial.md")
        self.assertIn("left, right = ring.wait(at)", names["refusal"])


if __name__ == "__main__":
    unittest.main()
