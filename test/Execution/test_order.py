# RUN: %python %s
"""What must not change when loads run early, ops fuse or the program is folded."""

import unittest

import numpy as np
from common import F32_ROUNDOFF, RNG, KernelTest, garbage, instantiate, integers

import harness

CHECK = 'tile.assert %exists, "the table is too short" : i1'


class OrderTest(KernelTest):
    def test_read_after_atomic(self):
        x = integers(128, dtype=np.int32)
        updated = x + np.arange(128)
        for kernel in self.default_kernels(harness.inputs("read_after_atomic.mlir")):
            for n in (0, 1):
                y = kernel.run(x, x, n, grid=[1])[1]
                self.assert_equal(y, updated[::-1] + n * updated)

    def test_list_is_read_in_program_order(self):
        x = integers(32, 32, dtype=np.float32)
        for kernel in self.kernels(harness.inputs("changing_list.mlir")):
            y = kernel.run(x, garbage(96, 32), 3, grid=[1])[1]
            self.assert_equal(y, np.tile(x, (3, 1)))

    def test_load_does_not_overtake_its_guard(self):
        x, table = integers(4, 256, dtype=np.float32), np.int32([2, 0, 3, 1])
        for kernel in self.kernels(instantiate("guarded_table.mlir", check=CHECK)):
            y = kernel.run(x.ravel(), table, garbage(1024), 4, 1, grid=[1])[2]
            self.assert_equal(y, x[table].ravel())
            with self.assertRaisesRegex(harness.RunError, "the table is too short"):
                kernel.run(x.ravel(), table, garbage(1024), 10**6, 10**5, grid=[1])

    def test_step_whose_multiples_wrap(self):
        x = integers(256, dtype=np.float32)
        for kernel in self.kernels(instantiate("guarded_table.mlir", check="")):
            y = kernel.run(x, np.int32([0]), garbage(256), 1, 2**30, grid=[1])[2]
            self.assert_equal(y, x)

    def test_threads_agree_on_a_fused_sum(self):
        for kernel in self.default_kernels(harness.inputs("fused_sum.mlir")):
            for x in RNG.standard_normal((8, 32), np.float32):
                y = kernel.run(x, garbage(32), grid=[1])[1]
                self.assert_equal(y, np.full(32, y[0]))
                # Each term is rounded once, and passes through five additions.
                total = np.square(x, dtype=np.float64).sum()
                np.testing.assert_allclose(y[0], total, rtol=6 * F32_ROUNDOFF)

    def test_unsigned_conversion_is_not_narrowed(self):
        x = np.arange(512, dtype=np.int32)
        small = (x & 127) - 64
        for kernel in self.default_kernels(harness.inputs("unsigned_to_float.mlir")):
            y = kernel.run(x, garbage(512), grid=[1])[1]
            self.assert_equal(y, np.where(small < 0, 2.0**64, small))

    def test_store_to_a_view_that_folding_changes(self):
        x, y = integers(16, 32, dtype=np.float32), garbage(20, 32)
        for kernel in self.kernels(harness.inputs("folded_view.mlir")):
            stored = kernel.run(x, y, grid=[1])[1]
            self.assert_equal(stored, np.concatenate([y[:16], x[:4]]))


if __name__ == "__main__":
    unittest.main()
