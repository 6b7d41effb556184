# RUN: %python %s
"""Shared buffers that one role or both read, and stages chosen at run time."""

import unittest

import numpy as np
from common import RNG, KernelTest, garbage, instantiate, integers, product

import harness


class BufferTest(KernelTest):
    def test_read_by_the_consumer(self):
        for kernel in self.kernels(harness.inputs("staged_bias.mlir")):
            for k in (0, 200):
                a, b = integers(130, k), integers(k, 136)
                bias = np.arange(136, dtype=np.float32)
                c = kernel.run(a, b, bias, garbage(130, 136), grid=(2, 2))[3]
                self.assert_equal(c, product(a, b) + bias)

    def check_table(self, first, get_start):
        a, b = integers(64, 7 * 32), integers(7 * 32, 64)
        parts = [product(a[:, k : k + 32], b[k : k + 32]) for k in range(0, 7 * 32, 32)]
        # A tile outside the arrays is zero, even if its offset wraps 32 bits.
        parts = dict(enumerate(parts)) | dict.fromkeys([-1, 7, 2**27], 0)
        source = instantiate("staged_table.mlir", first=first)
        for kernel in self.kernels(source, stages=[1, 3]):
            for steps in (1, 140):
                table = RNG.choice(list(parts), (3, steps)).astype(np.int32)
                table[:, 0] = [4, 5, 6]
                expected = [
                    get_start(row) + sum(parts[k] for k in row) for row in table
                ]
                c = kernel.run(table, a, b, garbage(3 * 64, 64))[3]
                self.assert_equal(c, np.concatenate(expected))
        with self.assertRaisesRegex(harness.RunError, "must fit its buffer"):
            kernel.run(np.zeros((1, 161), np.int32), a, b, garbage(64, 64))

    def test_read_by_the_producer(self):
        self.check_table("%zero", lambda row: 0)

    def test_read_by_both(self):
        self.check_table("%entry", lambda row: row[0])

    def test_stage_by_step_or_by_block(self):
        a, b = integers(4 * 64, 5 * 32), integers(5 * 32, 64)
        for stage in ("%by_step", "%by_block"):
            source = instantiate("chosen_stage.mlir", stage=stage)
            for kernel in self.kernels(source, specialize=[True]):
                outputs = garbage(4 * 64, 64), garbage(4 * 64, 32, dtype=np.float16)
                *_, c, copy = kernel.run(a, b, *outputs, grid=(4,))
                self.assert_equal(c, product(a, b) + 5)
                self.assert_equal(copy, a[:, -32:])

    def test_buffer_shorter_than_a_vector(self):
        x = np.arange(1, 6, dtype=np.int16)
        source = harness.inputs("small_buffer.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            self.assert_equal(kernel.run(x, x[:1], grid=(1,))[1], [15])

    def test_padded_stage_by_cursor(self):
        a, b = integers(64, 7 * 64), integers(7 * 64, 40)
        s = integers(7, 40, dtype=np.float32)
        for kernel in self.kernels(harness.inputs("padded_ring.mlir"), stages=[3]):
            c = kernel.run(a, b, s.ravel(), garbage(64, 40))[3]
            self.assert_equal(c, product(a, b) + s.sum(0))


if __name__ == "__main__":
    unittest.main()
