# RUN: %python %s
"""Programs of other shapes than one loop around one product."""

import re
import unittest

import numpy as np
from common import KernelTest, garbage, integers, product

import harness


class ControlTest(KernelTest):
    def check_persistent(self, source, masks):
        for kernel in self.kernels(source, stages=[1, 2]):
            for mask in masks:
                a, b = integers(3 * 128, 32 * len(mask)), integers(32 * len(mask), 64)
                arguments = a, b, np.array(mask, np.int8), garbage(3 * 128, 64)
                c = kernel.run(*arguments, grid=(1,))[3]
                self.assert_equal(c, product(a * np.repeat(mask, 32), b))

    def test_phases_run_on_across_tiles(self):
        source, count = re.subn(
            r"%next = scf.if %on -> !sum \{(.*?)%added =(.*?)scf.yield %added.*?"
            r"scf.yield %sum : !sum\s*\}",
            r"\1%next =\2",
            harness.inputs("persistent.mlir"),
            flags=re.DOTALL,
        )
        self.assertEqual(count, 1)
        self.check_persistent(source, [[], [1], [1, 1, 1]])

    def test_loads_under_a_condition(self):
        masks = [[1, 0, 0, 1], [0, 0, 0, 0], [0, 1, 1, 1, 0]]
        self.check_persistent(harness.inputs("persistent.mlir"), masks)

    def test_chained_products(self):
        q, k, v = integers(100, 64), integers(200, 64), integers(200, 64)
        for kernel in self.kernels(harness.inputs("chained.mlir")):
            o = kernel.run(q, k, v, garbage(100, 64))[3]
            self.assert_equal(o, product(product(q, k.T), v))

    def test_two_loops_and_an_update_in_place(self):
        a, b = integers(64, 9 * 16), integers(9 * 16, 64)
        c = integers(64, 64, dtype=np.float32)
        for kernel in self.kernels(harness.inputs("two_loops.mlir"), stages=[3]):
            for steps in (-3, 1, 9):
                depth = 16 * max(steps, 0)
                part = product(a[:, :depth], b[:depth])
                self.assert_equal(kernel.run(a, b, c, steps)[2], c + part + part.T)

    def test_program_order_in_global_memory(self):
        x = np.arange(24 * 24, dtype=np.int32).reshape(24, 24)
        source = harness.inputs("through_memory.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            self.assert_equal(kernel.run(x, 4)[0], 8 * x.T)


if __name__ == "__main__":
    unittest.main()
