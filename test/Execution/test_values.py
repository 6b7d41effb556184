# RUN: %python %s
"""Copies of every rank, elementwise ops, broadcasts and conversions."""

import unittest

import numpy as np
from common import DTYPES, RNG, KernelTest, copy_source, edit, garbage, integers

import harness


def copy_via(tile, element, engine):
    return copy_source(tile, element, f"via {engine}", f"via {engine}")


class ValueTest(KernelTest):
    def check_copy(self, tile, shape, element, via):
        x = RNG.integers(-100, 100, shape).astype(DTYPES[element])
        with self.subTest(tile=tile, element=element, via=via):
            for kernel in self.kernels(copy_via(tile, element, via), [2], [True]):
                self.assert_equal(kernel.run(x, garbage(*shape, dtype=x.dtype))[1], x)

    def test_ranks(self):
        for tile, shape, element in [
            ((1024,), (3000,), "i32"),
            ((8, 128), (20, 112), "i8"),
            ((3, 8, 16), (7, 5, 16), "f16"),
            ((2, 3, 8, 4), (5, 3, 7, 2), "f64"),
            ((2, 2, 3, 2, 12), (5, 2, 2, 2, 8), "i32"),
        ]:
            for via in ("tma", "threads"):
                self.check_copy(tile, shape, element, via)

    def test_tiles_of_several_boxes(self):
        self.check_copy((512, 16), (1100, 16), "f16", "tma")
        self.check_copy((64, 128), (130, 120), "f16", "tma")

    def test_extents_that_do_not_divide_among_threads(self):
        self.check_copy((100,), (333,), "i32", "threads")
        self.check_copy((1, 1), (3, 1), "i8", "threads")

    def test_store_that_could_not_clip(self):
        # TMA would also write columns 6 and 7.
        source = copy_via((8, 8), "i32", "tma").replace(
            "xi32>", "xi32, strided<[8, 1]>>"
        )
        x = integers(8, 6, dtype=np.int32)
        for kernel in self.kernels(source, [2], [True]):
            with self.assertRaisesRegex(harness.RunError, "'Y'.*multiple of 4"):
                kernel.run(x, x)

    def test_many_parameters(self):
        unused = "".join(f", %unused{i}: !array" for i in range(8))
        source = edit(
            copy_via((8, 8), "i32", "tma"), "%Y: !array", "%Y: !array" + unused
        )
        x = integers(8, 8, dtype=np.int32)
        for kernel in self.kernels(source, [2], [True]):
            self.assert_equal(kernel.run(x, *[-x] * 9)[1], x)

    def test_elementwise(self):
        x = RNG.uniform(-4, 4, (45, 101)).astype(np.float32)
        row, column = integers(101, dtype=np.int16), integers(45, dtype=np.float64)
        above = x > column[:, None]
        for kernel in self.kernels(
            harness.inputs("elementwise.mlir"), specialize=[True]
        ):
            *_, y, sign = kernel.run(x, row, column, 0.3, x, x)
            self.assert_equal(y, np.where(above, x * np.float32(0.3), x - row))
            self.assert_equal(sign, -1.0 * above)

    def test_conversions_between_threads(self):
        x = RNG.integers(-1000, 1000, 64).astype(np.int32)
        x_i, x_j = x[:, None], x[None, :]
        for kernel in self.kernels(harness.inputs("outer.mlir"), specialize=[True]):
            y = kernel.run(x, garbage(64, 64, dtype=np.int32))[1]
            self.assert_equal(y, np.where((x_i > 0) ^ (x_j > 0), x_i, x_j))


if __name__ == "__main__":
    unittest.main()
