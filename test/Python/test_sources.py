# RUN: %python %s
"""Where the source of a kernel comes from: notebooks, and files that are edited."""

import importlib
import linecache
import sys
import unittest
from unittest import mock

import numpy as np
from Inputs.launching import LaunchTest

import tilering as tr

MODULE = """\
import tilering as tr
def shift(n):
    return n + {}
@tr.kernel
def change(x):
    x[0] = shift(x[0]) * {}
"""


def run(kernel):
    x = np.ones(1, int)
    kernel[1](x)
    return x[0]


class NotebookTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.names, self.count = {"__name__": "__main__", "tr": tr}, 0
        self.enterContext(mock.patch.dict(linecache.cache))

    def run_cell(self, text):
        """As in IPython, the cell's text is in `linecache` and in no file."""
        self.count += 1
        name = f"<cell {self.count}>"
        linecache.cache[name] = len(text), None, text.splitlines(True), name
        exec(compile(text, name, "exec"), self.names)

    def test_cells_are_run_again(self):
        self.run_cell("@tr.kernel\ndef change(x):\n    x[0] = shift(x[0])\n")
        for step in 1, 5:
            self.run_cell(f"def shift(n):\n    return n + {step} if n else 0\n")
            self.assertEqual(run(self.names["change"]), 1 + step)
        self.run_cell("@tr.kernel\ndef change(x):\n    x[0] = -shift(x[0])\n")
        self.assertEqual(run(self.names["change"]), -6)

    def test_errors_and_faults_quote_the_cell(self):
        self.run_cell("@tr.kernel\ndef change(x):\n    x[0] = shift(x)\n")
        self.run_cell("def shift(x):\n    return x[0] + missing\n")
        with self.assertRaisesRegex(
            tr.CompileError, r"(?s)<cell 2>:2.*\+ missing.*<cell 1>:3.*= shift\(x\)"
        ):
            run(self.names["change"])
        self.run_cell("def shift(x):\n    return x[x[0]]\n")
        with self.assertRaisesRegex(tr.KernelFault, r"(?s)<cell 3>:2.*return x\[x"):
            run(self.names["change"])

    def test_text_that_is_nowhere(self):
        exec("@tr.kernel\ndef change(x):\n    x[0] = 2\n", self.names)
        with self.assertRaisesRegex(tr.CompileError, "source of 'change' cannot be"):
            run(self.names["change"])


class FileTest(LaunchTest):
    def test_an_edit_counts_once_the_module_is_reloaded(self):
        self.enterContext(mock.patch.object(sys, "path", [str(self.folder), *sys.path]))
        file = self.folder / "edited.py"
        file.write_text(MODULE.format(1, 2))
        module = importlib.import_module("edited")
        file.write_text(MODULE.format(10, 20))
        self.assertEqual(run(module.change), 4)
        importlib.reload(module)
        file.write_text("def unfinished(")
        self.assertEqual(run(module.change), 220)


if __name__ == "__main__":
    unittest.main()
