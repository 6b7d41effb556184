# RUN: %python %s
"""Every way of dealing the places of a grid to blocks computes the same product.

The harness refuses any diagnostic, so each of these schedules is also proved.
"""

import unittest

import numpy as np
from common import RNG, KernelTest, edit, garbage, integers, product, shifted

import harness

# With tiles of 64x128x32, so that small arrays have many places.
GEMM = harness.example("gemm.mlir").replace("128", "64").replace("256", "128")

# Grids of 5x3, 2x1 and 1x2 places with ragged edges, and one without a step.
SIZES = [(300, 264, 200), (128, 8, 32), (1, 136, 72), (130, 136, 0)]


def real_arguments(m, n, k):
    a, b = (harness.to_bf16(RNG.uniform(-1, 1, (rows, k))) for rows in (m, n))
    return a, b, garbage(m, n)


class ScheduleTest(KernelTest):
    def hinted(self, source=GEMM, **hints):
        return self.default_kernels(harness.with_hints(source, **hints))

    def check_product(self, kernel, m, n, k, grid=None):
        a, b = integers(m, k, dtype="f4"), integers(n, k, dtype="f4")
        c = kernel.run(a, b, garbage(m, n), grid=grid)[2]
        self.assert_equal(c, harness.to_bf16(product(a, b.T)))

    def check(self, source=GEMM, sizes=SIZES, **hints):
        for kernel in self.hinted(source, **hints):
            for size in sizes:
                self.check_product(kernel, *size)


class PersistentTest(ScheduleTest):
    def test_blocks_take_several_places(self):
        self.check(multiprocessors=2, multicast=False)

    def test_one_role(self):
        self.check(multiprocessors=2, persistent=True, specialize=False, stages=3)

    def test_last_band_is_narrow(self):
        self.check(multiprocessors=4, band=2)
        self.check(persistent=False, band=3)

    def test_stores_in_slices(self):
        for slices in (2, 4):
            self.check(multiprocessors=1, slices=slices)

    def test_default_tile(self):
        self.check(harness.example("gemm.mlir"), [(300, 264, 136)], multiprocessors=2)

    def test_caller_gives_the_grid(self):
        source = edit(GEMM, "  tile.grid %rows, %columns\n", "")
        for kernel in self.hinted(source, multiprocessors=2, multicast=True):
            self.check_product(kernel, 300, 264, 72, grid=(5, 3))

    def test_batches(self):
        source = harness.example("gemm_batched.mlir")
        a, b = integers(3, 260, 72), integers(3, 72, 136)
        for kernel in self.hinted(source, multiprocessors=4, multicast=True):
            c = kernel.run(a, b, garbage(3, 260, 136, dtype=np.float16))[2]
            self.assert_equal(c, product(a, b))

    def test_general_variant(self):
        a, b = integers(130, 72, dtype="f4"), integers(136, 72, dtype="f4")
        for kernel in self.hinted(multiprocessors=2, multicast=True, split=2):
            c = self.run_variant(
                kernel, shifted(a), b, garbage(130, 136), aligned=False
            )
            self.assert_equal(c[2], harness.to_bf16(product(a, b.T)))


class PairTest(ScheduleTest):
    def test_persistent_pairs(self):
        self.check(multiprocessors=4, multicast=True, band=4)

    def test_pairs_that_end(self):
        self.check(persistent=False, multicast=True)

    def test_pairs_of_one_role(self):
        self.check(multiprocessors=2, multicast=True, specialize=False, stages=2)

    def test_pairs_along_y(self):
        source = harness.example("gemm.mlir").replace("256", "64")
        self.check(source, multiprocessors=2, multicast=True)

    def test_launch_chooses(self):
        self.check(multiprocessors=6)


class PingPongTest(ScheduleTest):
    def test_halves_take_places_in_turn(self):
        # Blocks get odd and even numbers of places.
        self.check(multiprocessors=2, pingpong=True, multicast=False)

    def test_steps_that_the_launch_gives(self):
        source = harness.example("gemm_split_k.mlir")
        a, b = integers(130, 200), integers(200, 72)
        for kernel in self.hinted(source, persistent=True, pingpong=True):
            c = kernel.run(a, b, np.zeros((130, 72), "f4"), 3)[2]
            self.assert_equal(c, product(a, b))

    def test_with_pairs_and_parts(self):
        self.check(multiprocessors=2, pingpong=True, multicast=True, split=2)


class SplitTest(ScheduleTest):
    def test_parts_may_be_short_or_empty(self):
        self.check(split=3, multiprocessors=4, multicast=False)

    def test_parts_of_pairs(self):
        self.check(split=2, persistent=False, multicast=True)

    def test_integers(self):
        source = harness.example("gemm_int8.mlir")
        a, b = integers(130, 656, dtype="i1"), integers(72, 656, dtype="i1")
        for kernel in self.hinted(source, split=4):
            c = kernel.run(a, b, garbage(130, 72, dtype="i4"))[2]
            self.assert_equal(c, product(a, b.T))

    def test_a_negative_scalar_in_an_unsigned_bound(self):
        source = edit(GEMM, "%C: !matrix)", "%C: !matrix, %limit: index)")
        source = edit(
            source,
            "  %product = scf.for %k = %c0 to %steps",
            "  %end = arith.minui %steps, %limit : index\n"
            "  %product = scf.for %k = %c0 to %end",
        )
        a, b = integers(2, 8, 72, dtype="f4")
        for kernel in self.hinted(source):
            self.assert_equal(kernel.run(a, b, garbage(8, 8), -1)[2], product(a, b.T))

    def test_epilogue_sees_the_whole_sum(self):
        for kernel in self.hinted(harness.example("gemm_bias_relu.mlir"), split=2):
            self.check_gemm_bias_relu(kernel, 129, 72, 264)


class OrderOfSumsTest(ScheduleTest):
    # The output keeps every bit of the sums.
    SOURCE = edit(
        GEMM.replace("%C: !matrix", "%C: !wide")
        .replace("64x128, !matrix", "64x128, !wide")
        .replace("!matrix =", "!wide = memref<?x?xf32, strided<[?, 1]>>\n!matrix =")
        .replace("%C[0] : !matrix, !matrix", "%C[0] : !matrix, !wide")
        .replace("%C[1] : !matrix, !matrix", "%C[1] : !matrix, !wide"),
        "%c = arith.truncf %product : !sum to tensor<64x128xbf16>\n  tile.store %c,",
        "tile.store %product,",
    )

    def run_all(self, arguments, **hints):
        return [each.run(*arguments)[2] for each in self.hinted(self.SOURCE, **hints)]

    def test_parts_are_added_in_order(self):
        a, b, c = real_arguments(64, 128, 384)
        parts = [
            self.run_all((a[:, k : k + 128], b[:, k : k + 128], c), split=1)
            for k in (0, 128, 256)
        ]
        for total, *own in zip(self.run_all((a, b, c), split=3), *parts, strict=True):
            self.assert_equal(total, own[0] + own[1] + own[2])

    def test_deep_sums_of_a_small_grid_are_split(self):
        arguments = real_arguments(8, 8, 2048)
        halves = self.run_all(arguments, split=2)
        whole = self.run_all(arguments, split=1)
        for default, two, one in zip(
            self.run_all(arguments), halves, whole, strict=True
        ):
            self.assert_equal(default, two)
            self.assertFalse(np.array_equal(default, one))

    def test_batch_invariant(self):
        arguments = real_arguments(8, 8, 2048)
        invariant = self.run_all(arguments, batch_invariant=True, split=2)
        for c, one in zip(invariant, self.run_all(arguments, split=1), strict=True):
            self.assert_equal(c, one)

    def test_other_schedules_keep_the_order(self):
        arguments = real_arguments(130, 136, 200)
        plain = self.run_all(arguments, persistent=False, merge=1, overlap=False)
        fast = self.run_all(arguments, multiprocessors=2, multicast=True, merge=2)
        for one, other in zip(plain, fast, strict=True):
            self.assert_equal(one, other)


if __name__ == "__main__":
    unittest.main()
