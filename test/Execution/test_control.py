# RUN: %python %s
"""Programs of other shapes than one loop around one product."""

import re
import unittest

import numpy as np
from common import RNG, garbage, integers, product
from functions import FunctionTest

import harness


class ControlTest(FunctionTest):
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

    def test_store_feeds_the_next_load(self):
        # Permutation matrices keep the values small.
        w = np.array([RNG.permutation(np.eye(64, dtype="f2")) for _ in range(9)])
        x = garbage(6, 64, 64, dtype=np.float16)
        x[0] = integers(64, 64)
        arguments = x.reshape(-1, 64).copy(), w.reshape(-1, 64), np.zeros(6, "i4"), 2
        for i in range(5):
            x[i + 1] = product(x[i], w[2 * i])
        for kernel in self.kernels(harness.inputs("feedback.mlir")):
            result, _, order, _ = kernel.run(*arguments)
            self.assert_equal(order, 2 * np.arange(6))
            self.assert_equal(result, x.reshape(-1, 64))

    def test_loops_that_depend_on_earlier_ones(self):
        a, b, d = integers(64, 200), integers(200, 64), integers(5, 64, 64)
        a[0] = np.arange(200) == 0
        for kernel in self.kernels(harness.inputs("three_loops.mlir")):
            for terms in (-1, 4):
                b[0, 0] = terms
                e = kernel.run(a, b, d.reshape(-1, 64), garbage(5 * 64, 64))[3]
                q = product(product(a, b), d[: max(terms, 0)].sum(0))
                self.assert_equal(e, (q + d).reshape(-1, 64))

    def test_pipelined_loop_in_a_while_loop(self):
        a, b = integers(200, 136), integers(136, 64)
        for kernel in self.kernels(harness.inputs("work_queue.mlir")):
            arguments = a, b, np.zeros(1, np.int32), garbage(200, 64)
            *_, counter, c = kernel.run(*arguments, grid=(2,))
            self.assert_equal(c, product(a, b))
            # Four tiles, and each block draws once in vain.
            self.assert_equal(counter, [6])

    def test_while_loop_over_tiles_with_helpers(self):
        start = RNG.integers(1, 27, (10, 24))
        x, steps = start, np.zeros_like(start)
        while (going := x != 1).any():
            x = np.where(going, np.where(x % 2, 3 * x + 1, x // 2), x)
            steps += going
        expected = {"count_steps": [steps, steps.max()]}
        self.check_functions(harness.inputs("collatz.mlir"), [start], expected)


if __name__ == "__main__":
    unittest.main()
