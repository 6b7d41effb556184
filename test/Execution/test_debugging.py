# RUN: %python %s
"""Printing and asserting on the device."""

import unittest

import numpy as np
from common import KernelTest, garbage, place_of

import harness

ASSERTS = harness.inputs("assert.mlir")


class DebuggingTest(KernelTest):
    def test_print(self):
        x = np.arange(-10, 14, dtype=np.float32).reshape(6, 4) / 4
        total = x.reshape(3, 2, 4).sum(0)
        lines = ["steps = 3", f"large = {-(2**40)}", "small = -5", "half = 0.5"]
        lines += ['100%d "done"'] * 3
        lines += [f"total[{i}, {j}] = {v:g}" for (i, j), v in np.ndenumerate(total)]
        lines += [f"positions[{i}] = {i}" for i in range(200)]
        for kernel in self.kernels(harness.inputs("print.mlir")):
            for schedule in harness.SCHEDULES:
                launch = kernel.launch(x, -(2**40), -5, 0.5, schedule=schedule)
                # Blocks may be interleaved, but each keeps its order.
                printed = sorted(launch.stdout.splitlines(), key=lambda line: line[:9])
                expected = [f"(0, {y}, 0) {line}" for y in (0, 1) for line in lines]
                self.assertEqual(printed, expected, self.variant)

    def assert_fault(self, kernel, arguments, message):
        with self.assertRaisesRegex(harness.RunError, "status 3") as caught:
            kernel.run(*arguments)
        self.assertIn(message, str(caught.exception))
        self.assertIn(place_of(ASSERTS, message), str(caught.exception))

    def test_assert(self):
        x, y = np.arange(1000, dtype=np.int32), garbage(1000, dtype=np.int32)
        for kernel in self.kernels(ASSERTS):
            self.assert_equal(kernel.run(x, 999, 1000, y)[3], x)
            self.assert_fault(
                kernel, (x, 1000, 1000, y), "the scalar is 100% too large"
            )
            for position in (0, 599, 999):
                spiked = np.where(x == position, 1000, x)
                self.assert_fault(
                    kernel, (spiked, 0, 1000, y), "an element is too large"
                )


if __name__ == "__main__":
    unittest.main()
