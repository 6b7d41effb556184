# RUN: %python %s
"""Products in other types, major orders, tile shapes and numbers of warps."""

import itertools
import unittest

import numpy as np
from common import DTYPES, KernelTest, edit, garbage, instantiate, integers, product

import harness

ROWS, COLUMNS = "[?, 1]", "[1, ?]"
BYTE_TYPES = ("i8", "f8E4M3FN", "f8E5M2")


def matmul_source(tile, orders, element, warps):
    """`element` may also be "tf32"."""
    return instantiate(
        "matmul.mlir",
        **dict(zip("mnk", tile, strict=True)),
        **dict(zip(["a_strides", "b_strides", "c_strides"], orders, strict=True)),
        type="f32" if element == "tf32" else element,
        flags="tf32" if element == "tf32" else "",
        sum="i32" if element == "i8" else "f32",
        zero="0" if element == "i8" else "0.0",
        warps=warps,
    )


class OperandTest(KernelTest):
    def check(self, tile, orders=(ROWS, ROWS, ROWS), element="f16", warps=4):
        m, n, k = tile
        dtype = DTYPES.get(element, np.float32)
        # The edges are ragged, but keep the pitches multiples of 16 bytes.
        edge = 16 if element in BYTE_TYPES else 8
        a = integers(m + edge, 3 * k - edge, dtype=dtype)
        b = integers(3 * k - edge, n + edge, dtype=dtype)
        c = garbage(m + edge, n + edge, dtype="i4" if element == "i8" else "f4")
        source = matmul_source(tile, orders, element, warps)
        with self.subTest(tile=tile, orders=orders, element=element, warps=warps):
            for kernel in self.kernels(source, stages=[2], specialize=[True]):
                self.assert_equal(kernel.run(a, b, c)[2], product(a, b))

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
            self.check((64, n, 128), (ROWS, order, ROWS))

    def test_n_split_between_warpgroups(self):
        self.check((64, 192, 32), (ROWS, COLUMNS, ROWS), warps=8)
        self.check((64, 192, 32), (ROWS, ROWS, ROWS), warps=8)
        self.check((64, 192, 32), (ROWS, ROWS, ROWS), warps=12)

    def test_n_as_two_halves(self):
        a, b = integers(128, 72), integers(72, 192)
        for order in (ROWS, COLUMNS):
            source = instantiate("halves.mlir", b_strides=order)
            for kernel in self.default_kernels(source):
                c = kernel.run(a, b, garbage(128, 192))[2]
                self.assert_equal(c, product(a, b))

    def test_blocks_that_start_with_few_registers(self):
        a, b = integers(136, 72), integers(72, 264)
        for n, warps in [(128, "8, occupancy = 2"), (256, "16")]:
            source = matmul_source((128, n, 32), [ROWS] * 3, "f16", warps)
            for kernel in self.default_kernels(source):
                self.assert_equal(kernel.run(a, b, garbage(136, 264))[2], product(a, b))

    def test_extents_that_are_not_powers_of_two(self):
        self.check((80, 112, 96), warps=5)
        self.check((96, 80, 112), (COLUMNS, COLUMNS, ROWS), warps=6)
        self.check((192, 112, 80), warps=12)

    def test_types_that_wgmma_cannot_transpose(self):
        self.check((64, 48, 24), (ROWS, COLUMNS, ROWS), "tf32")
        self.check((64, 32, 32), (COLUMNS, ROWS, ROWS), "tf32")
        self.check((64, 80, 96), (ROWS, ROWS, ROWS), "i8")
        self.check((64, 32, 64), (COLUMNS, COLUMNS, ROWS), "f8E5M2")
        self.check((64, 32, 256), (ROWS, COLUMNS, ROWS), "f8E4M3FN")

    def test_fused_multiply_adds_in_a_loop(self):
        self.check((32, 64, 16), element="f32")

    def test_k_remainder_dropped(self):
        self.check((64, 32, 24))

    def test_fp8_sums_drift(self):
        # Terms of one sign soon outgrow the bits that Hopper's tensor cores keep.
        a, b = (abs(integers(*s, dtype="f4")) for s in [(64, 8192), (8192, 16)])
        source = matmul_source((64, 16, 128), (ROWS, COLUMNS, ROWS), "f8E4M3FN", 4)
        source = harness.with_hints(source, split=1)
        for kernel in self.default_kernels(source):
            self.assert_equal(kernel.run(a, b, garbage(64, 16))[2], product(a, b))

        # The simulator models that loss, so the promotion above is what prevents it.
        if self.on_simulator:
            fast = edit(source, "%b, %sum", "%b, %sum fast")
            kernel = harness.compile_kernel(fast, "sm_90a")
            sums = kernel.run(a, b, garbage(64, 16))[2]
            self.assertTrue((sums < product(a, b)).all())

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
