# RUN: %python %s
"""Shared pointers in the device functions that LLVM emits, optimized or not."""

import functools
import itertools
import subprocess
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from simulate import SCHEDULES, KernelFaultError, assemble, launch, tensor_map

SOURCE = Path(__file__).parent / "Inputs" / "functions.ll"
TARGET = ["-mcpu=sm_90a", "-mattr=+ptx86"]


def compile_source(level):
    ir = subprocess.check_output(["opt", level, *TARGET, SOURCE])
    ptx = subprocess.check_output(["llc", level, *TARGET], input=ir).decode()
    assemble(ptx)
    return ptx


class FunctionTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.modules = [compile_source("-O0"), compile_source("-O3")]

    def each_launch(self, entry, buffers, params):
        """Yields a function that runs the kernel for each module and schedule."""
        for ptx, schedule in itertools.product(self.modules, SCHEDULES):
            yield functools.partial(
                launch,
                ptx,
                entry,
                buffers,
                params,
                threads=64,
                cluster=[2, 1, 1],
                shared=256,
                schedule=schedule,
            )

    def test_pointers_survive_parameters_results_and_memory(self):
        x = np.arange(1, 129, dtype=np.int32).reshape(2, 64)
        buffers = {"x": x, "out": np.ones((2, 3, 64), np.int32)}
        params = [tensor_map("x", "i32", [64, 2], [256], [64, 1]), "out", 1]
        for run in self.each_launch("carry", buffers, params):
            assert_array_equal(run()["out"], np.stack([x[::-1], x, 0 * x], 1))

    def test_a_hidden_pointer_must_be_the_blocks_own(self):
        buffers = {"out": np.zeros(1, np.int32)}
        for run in self.each_launch("hide", buffers, ["out", 0]):
            assert_array_equal(run()["out"], 7)
        for choice, report in (
            (1, r"the address is in another block of the cluster.*\n.*\n  called from"),
            (2, "a generic pointer that is not in shared memory"),
            (3, "a generic pointer that is not in shared memory"),
        ):
            for run in self.each_launch("hide", buffers, ["out", choice]):
                self.assertRaisesRegex(KernelFaultError, report, run)


if __name__ == "__main__":
    unittest.main()
