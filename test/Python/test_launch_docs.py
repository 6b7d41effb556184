# RUN: %python %s
"""Runs the code of docs/python-runtime.md, less what needs PyTorch."""

import contextlib
import unittest

from Inputs.launching import LaunchTest


class DocsTest(LaunchTest):
    def test_the_examples_hold(self):
        with contextlib.chdir(self.folder):
            names = self.run_examples(
                "python-runtime.md", lambda code: "torch" not in code
            )
        self.assertEqual(names["double"].best_config, {"BLOCK": 256})


if __name__ == "__main__":
    unittest.main()
