# RUN: %python %s
"""The generator and its twins. Nothing is compiled here."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from checker.suite import SEEDS
from generator.features import FEATURES
from generator.program import generate
from generator.twin import run_twin


class GeneratorTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.programs = [generate(seed) for seed in SEEDS]
        cls.runs = [run_twin(program) for program in cls.programs]

    def test_every_feature_is_executed(self):
        self.assertEqual(
            set().union(*(features for _, features in self.runs)), FEATURES
        )

    def test_programs_verify(self):
        """An invalid program would pass for a refusal."""
        source = "// -----\n".join(program.text for program in self.programs)
        result = subprocess.run(
            ["tile-opt", "--split-input-file"],
            input=source,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_order_of_blocks_does_not_matter(self):
        for program, (forward, _) in zip(self.programs, self.runs, strict=True):
            backward, _ = run_twin(program, reverse_blocks=True)
            for one, other in zip(forward, backward, strict=True):
                np.testing.assert_array_equal(one, other, f"seed {program.seed}")

    def test_another_process_writes_the_same_programs(self):
        command = [
            sys.executable,
            Path(__file__).with_name("run.py"),
            "0:50",
            "--print",
        ]
        environment = os.environ | {"PYTHONHASHSEED": "12345"}
        printed = subprocess.check_output(command, env=environment, text=True)
        texts = [program.text for program in self.programs[:50]]
        self.assertEqual(printed.split("// -----\n"), texts)


if __name__ == "__main__":
    unittest.main()
