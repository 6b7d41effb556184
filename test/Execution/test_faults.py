# RUN: %python %s
"""Inputs aimed at faults that tile compilers are prone to, each named for its fault."""

import json
import unittest

import numpy as np
from common import (
    RNG,
    KernelTest,
    copy_source,
    edit,
    garbage,
    instantiate,
    integers,
    product,
    shifted,
)

import harness


def numbers(*shape, dtype=np.float32):
    """Returns whole numbers that bf16 holds, and that differ from `garbage`."""
    return RNG.integers(-256, 90, shape).astype(dtype)


def with_strides(source, element, strides):
    return edit(source, f"x{element}>", f"x{element}, strided<{strides}>>")


class PipelineTest(KernelTest):
    def test_fill_and_drain_overlap(self):
        a, b = integers(64, 80), integers(80, 32)
        expected = [product(a[:, : 16 * t], b[: 16 * t]) for t in range(6)]
        for kernel in self.kernels(harness.inputs("constant_trips.mlir"), [1, 2, 3, 4]):
            self.assert_equal(kernel.run(a, b, garbage(6, 64, 32))[2], expected)

    def test_single_trip_hangs(self):
        x = numbers(64, 256)
        for engine in ("tma", "cp_async"):
            source = copy_source((64, 256), "bf16", f"via {engine}", "via threads")
            for kernel in self.kernels(source, stages=[1, 3]):
                self.assert_equal(kernel.run(x, garbage(64, 256))[1], x)

    def test_refill_overtakes_ordinary_reads(self):
        x = numbers(8, 64, 64)
        for kernel in self.kernels(harness.inputs("sum_tiles.mlir"), stages=[2]):
            y = kernel.run(x.reshape(-1, 64), garbage(64, 64))[1]
            self.assert_equal(y, x.sum(0))

    def check_live_tile(self, stages):
        a, b, d = integers(64, 4 * 64), integers(4 * 64, 64), integers(64, 64)
        for kernel in self.kernels(harness.inputs("live_tile.mlir"), [stages]):
            c = kernel.run(a, b, d, garbage(64, 64))[3]
            self.assert_equal(c, 2 * product(a, b) + product(d, d) + d.T)

    def test_in_flight_registers_rewritten(self):
        self.check_live_tile(stages=3)

    def test_live_buffer_reused(self):
        # The default fills the memory, so buffers must share it.
        self.check_live_tile(stages=None)

    def test_reuse_during_an_async_store(self):
        # The one block computes two tiles, and fills the ring for the second while
        # the store of the first is in flight.
        a, b = integers(256, 192), integers(192, 128)
        source = harness.inputs("persistent.mlir")
        for old, new in [("x64", "x128"), ("x32", "x64"), ("<32x", "<64x")]:
            source = source.replace(old, new)
        for kernel in self.kernels(source):
            c = kernel.run(a, b, np.ones(3, np.int8), garbage(256, 128), grid=(1,))[3]
            self.assert_equal(c, product(a, b))

    def test_swizzled_tile_misplaced_or_missed_by_async_readers(self):
        x, bias = integers(64, 64, dtype=np.float32), integers(64)
        for kernel in self.default_kernels(harness.inputs("staged_square.mlir")):
            *_, copy, y = kernel.run(x, bias, *garbage(2, 64, 64))
            self.assert_equal(copy, x)
            self.assert_equal(y, product(x, x) + bias)

    def test_opt_in_boundary(self):
        # Three stages are the 49152 bytes that need no opt-in. The mbarriers do.
        x = numbers(200, 128, dtype=np.float16)
        source = copy_source((64, 128), "f16", "via tma", "via threads")
        for kernel in self.kernels(source, stages=[3], specialize=[True]):
            (variant,) = json.loads(kernel.bundle.read_bytes())["kernels"][0][
                "variants"
            ]
            self.assertEqual(variant["shared_bytes"], 49152 + 3 * 16)
            self.assert_equal(kernel.run(x, garbage(*x.shape, dtype=x.dtype))[1], x)


class EdgeTest(KernelTest):
    def test_pitch_or_base_not_aligned(self):
        source = with_strides(copy_source((8, 512), "bf16"), "bf16", "[?, 1]")
        for kernel in self.kernels(source):
            for columns, place, aligned in [
                (512, np.asarray, True),
                (511, np.asarray, False),
                (511, shifted, False),
            ]:
                x = numbers(20, columns)
                arguments = place(x), place(garbage(20, columns))
                y = self.run_variant(kernel, *arguments, aligned=aligned)[1]
                self.assert_equal(y, x)

    def check_store_to_view(self, first, width):
        x, y = numbers(32, width, dtype=np.int32), garbage(32, 512, dtype=np.int32)
        expected = y.copy()
        expected[:, first : first + width] = x
        source = instantiate("constant_view.mlir", first=first, width=width)
        for kernel in self.default_kernels(source):
            self.assert_equal(kernel.run(x, y)[1], expected)

    def test_inner_coordinate_misaligned(self):
        self.check_store_to_view(first=1, width=32)

    def test_store_clips_only_at_16_bytes(self):
        self.check_store_to_view(first=0, width=466)
        # The same columns as an argument, whose gaps the runner guards.
        x = numbers(32, 466, dtype=np.int32)
        source = with_strides(copy_source((8, 512), "i32"), "i32", "[512, 1]")
        for kernel in self.default_kernels(source):
            self.assert_equal(kernel.run(x, garbage(32, 466, dtype=np.int32))[1], x)

    def test_box_limits(self):
        x = numbers(1100, 64, dtype=np.float16)
        source = copy_source((512, 64), "f16", "via tma", "via threads")
        for kernel in self.default_kernels(source):
            self.assert_equal(kernel.run(x, garbage(*x.shape, dtype=x.dtype))[1], x)

    def test_padding_ignored(self):
        x = numbers(60, 60, dtype=np.int32)
        source = copy_source((64, 64), "i32", "pad %padding")
        source = edit(source, "%count =", "%padding = arith.constant -7 : i32 %count =")
        for kernel in self.kernels(source):
            y = kernel.run(x, garbage(64, 64, dtype=np.int32))[1]
            self.assert_equal(y, np.pad(x, (0, 4), constant_values=-7))

    def test_32_bit_offset(self):
        x, y = np.float32([[1, 2, 4, 8]]), garbage(1, 4)
        arguments = [harness.embedded(row, (2**29 + 1, 4)) for row in (x, y)]
        for pitch in ("4", "?"):
            for kernel in self.default_kernels(
                instantiate("last_row.mlir", pitch=pitch)
            ):
                self.assert_equal(kernel.run(*arguments)[1], 3 * x + 1)

    def test_32_bit_offset_in_a_ring(self):
        # The copy meets 20 rows, of which the last 4 are past 2^32 bytes.
        x = numbers(20, 64)
        source = with_strides(copy_source((8, 64), "bf16"), "bf16", "[?, 1]")
        for kernel in self.default_kernels(source):
            for first in (0, 1):
                place = (20, 2**27), np.s_[:, first : first + 64]
                arguments = [harness.embedded(a, *place) for a in (x, garbage(20, 64))]
                y = self.run_variant(kernel, *arguments, aligned=first == 0)[1]
                self.assert_equal(y, x)

    def test_strides_assumed(self):
        a, b = integers(2, 2, 64, 64)
        corner = np.s_[:, :64, :64]
        arguments = (
            harness.embedded(a, (2, 64, 128), corner),
            b,
            harness.embedded(garbage(2, 64, 64, dtype="f2"), (2, 128, 256), corner),
        )
        for kernel in self.default_kernels(harness.example("gemm_batched.mlir")):
            c = self.run_variant(kernel, *arguments, aligned=True)[2]
            self.assert_equal(c, product(a, b))

    def test_empty_tensor_rejected(self):
        # A is 1x128x0, with strides of 1 in both of its matrix's dimensions.
        a = harness.embedded(integers(1, 128, 0), (1, 128, 1), np.s_[:, :, :0])
        for kernel in self.default_kernels(harness.example("gemm_batched.mlir")):
            c = kernel.run(a, integers(1, 0, 8), garbage(1, 128, 8, dtype="f2"))[2]
            self.assert_equal(c, np.zeros((1, 128, 8)))


if __name__ == "__main__":
    unittest.main()
