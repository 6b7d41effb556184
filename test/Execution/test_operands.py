# RUN: %python %s
"""Products in other types, major orders, tile shapes and numbers of warps."""

import itertools
import unittest

import numpy as np
from common import KernelTest, garbage, instantiate, integers, product

import harness

ROWS, COLUMNS = "[?, 1]", "[1, ?]"


class OperandTest(KernelTest):
    def check(self, tile, orders=(ROWS, ROWS, ROWS), element="f16", warps=4):
        m, n, k = tile
        source = instantiate(
            "matmul.mlir",
            m=m,
            n=n,
            k=k,
            type=element,
            warps=warps,
            **dict(zip(["a_strides", "b_strides", "c_strides"], orders, strict=True)),
        )
        dtype = np.float16 if element == "f16" else np.float32
        a, b = (
            integers(m + 8, 3 * k - 8, dtype=dtype),
            integers(3 * k - 8, n + 8, dtype=dtype),
        )
        with self.subTest(tile=tile, orders=orders, element=element, warps=warps):
            for kernel in self.kernels(source, stages=[2], specialize=[True]):
                c = kernel.run(a, b, garbage(m + 8, n + 8))[2]
                self.assert_equal(c, product(a, b))

    def test_orders_and_swizzles(self):
        # The extents 16, 32 and 64 give swizzles of 32, 64 and 128 bytes. With
        # 48 and 96, an N-major operand spans several narrow panels.
        for a_order, b_order in itertools.product([ROWS, COLUMNS], repeat=2):
            for tile in [(64, 16, 16), (64, 32, 32), (64, 48, 48), (128, 96, 64)]:
                self.check(tile, (a_order, b_order, ROWS))
            self.check((128, 128, 64), (a_order, b_order, ROWS), "bf16", warps=8)

    def test_column_major_output(self):
        self.check((64, 64, 32), (ROWS, COLUMNS, COLUMNS))

    def test_output_larger_than_shared_memory(self):
        self.check((128, 256, 32), warps=8)

    def test_deep_step(self):
        self.check((64, 64, 128), (ROWS, COLUMNS, ROWS))

    def test_awkward_n(self):
        for n, order in itertools.product([8, 24, 40], [ROWS, COLUMNS]):
            self.check((64, n, 64), (ROWS, order, ROWS))

    def test_n_split_between_warpgroups(self):
        self.check((64, 192, 32), (ROWS, COLUMNS, ROWS), warps=8)
        self.check((64, 192, 32), (ROWS, ROWS, ROWS), warps=12)

    def test_wider_than_a_box_or_an_instruction(self):
        self.check((64, 320, 16), (ROWS, COLUMNS, ROWS), warps=8)
        self.check((512, 16, 16), warps=16)

    def test_warps(self):
        for warps in (1, 2, 3, 6):
            self.check((48, 32, 32), warps=warps)
        self.check((192, 64, 32), warps=12)
        self.check((16, 8, 16), warps=8)

    def test_strides_that_only_threads_can_follow(self):
        self.check((64, 32, 32), ("[?, 2]", "[?, ?]", "[?, 3]"))

    def test_permuted_tiles(self):
        a, b = integers(136, 200, dtype=np.float32), integers(40, 136, dtype=np.float32)
        for kernel in self.kernels(harness.inputs("transposed.mlir"), stages=[3]):
            c = kernel.run(a, b, garbage(40, 200), grid=(2, 2))[2]
            self.assert_equal(c, harness.to_bf16(product(a.T, b.T).T))


if __name__ == "__main__":
    unittest.main()
