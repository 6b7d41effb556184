# RUN: %python %s
"""The examples of matrix products. Their data makes the sums exact."""

import itertools
import unittest

import numpy as np
from common import (
    F16_ROUNDOFF,
    F16_UNDERFLOW,
    F32_ROUNDOFF,
    RNG,
    KernelTest,
    garbage,
    integers,
    place_of,
    product,
    shifted,
)

import harness

# M, N and K, and whether TMA can address the rows.
SIZES = [((129, 264, 272), True), ((1, 8, 16), True), ((131, 67, 139), False)]


def offsets_of(lengths):
    return np.cumsum([0, *lengths], dtype=np.int32)


class ProductTest(KernelTest):
    def test_gemm(self):
        for kernel in self.default_kernels(harness.example("gemm.mlir")):
            for (m, n, k), aligned in [*SIZES, ((9, 8, 0), True)]:
                a, b = integers(m, k, dtype="f4"), integers(n, k, dtype="f4")
                c = self.run_variant(kernel, a, b, garbage(m, n), aligned=aligned)[2]
                self.assert_equal(c, harness.to_bf16(product(a, b.T)))

    def test_int8(self):
        for kernel in self.default_kernels(harness.example("gemm_int8.mlir")):
            for (m, n, k), aligned in SIZES:
                a, b = (RNG.integers(-128, 128, (r, k), np.int8) for r in (m, n))
                c = garbage(m, n, dtype=np.int32)
                c = self.run_variant(kernel, a, b, c, aligned=aligned)[2]
                self.assert_equal(c, product(a, b.T))

    def test_fp8_scaled(self):
        for kernel in self.default_kernels(harness.example("gemm_fp8_scaled.mlir")):
            for (m, n, k), aligned in SIZES:
                a, b = integers(m, k, dtype="f4"), integers(n, k, dtype="f4")
                a_scales, b_scales = (
                    RNG.integers(1, 16, (rows, -(-k // 128))).astype("f4") / 4
                    for rows in (m, -(-n // 128))
                )
                arguments = a, b, a_scales, b_scales, garbage(m, n)
                c = self.run_variant(kernel, *arguments, aligned=aligned)[4]

                real_a = a * a_scales.repeat(128, 1)[:, :k]
                real_b = b * b_scales.repeat(128, 0).repeat(128, 1)[:n, :k]
                self.assert_equal(c, harness.to_bf16(product(real_a, real_b.T)))
            with self.assertRaisesRegex(harness.RunError, "a row for each 128 rows"):
                kernel.run(a, b, a_scales, b_scales[:0], garbage(m, n))

    def test_batched(self):
        for kernel in self.default_kernels(harness.example("gemm_batched.mlir")):
            for (m, n, k), aligned in SIZES:
                a, b = integers(2, m, k), integers(2, k, n)
                c = garbage(2, m, n, dtype=np.float16)
                c = self.run_variant(kernel, a, b, c, aligned=aligned)[2]
                self.assert_equal(c, product(a, b))

    def test_split_k(self):
        for kernel in self.default_kernels(harness.example("gemm_split_k.mlir")):
            # The last has more splits than steps.
            for ((m, n, k), aligned), splits in zip(SIZES, [2, 1, 4], strict=True):
                a, b, c = integers(m, k), integers(k, n), integers(m, n, dtype="f4")
                result = self.run_variant(kernel, a, b, c, splits, aligned=aligned)[2]
                self.assert_equal(result, c + product(a, b))
            with self.assertRaisesRegex(harness.RunError, "splits must be positive"):
                kernel.run(a, b, c, 0)

    def test_grouped(self):
        # No group owns the first row or the last two.
        offsets = 1 + offsets_of([0, 131, 0, 1, 128, 5, 0])
        m, groups = offsets[-1] + 2, len(offsets) - 1
        source = harness.example("gemm_grouped.mlir")
        for kernel in self.default_kernels(source):
            for n, k, aligned in [(136, 72, True), (37, 67, False)]:
                a, b = integers(m, k), integers(groups, n, k)
                a[[0, -2, -1]] = np.nan
                c = garbage(m, n, dtype=np.float16)
                result = self.run_variant(kernel, a, b, offsets, c, aligned=aligned)[3]
                for g, (begin, end) in enumerate(itertools.pairwise(offsets)):
                    c[begin:end] = product(a[begin:end], b[g].T)
                self.assert_equal(result, c)

            # Beside a wgmma, a check on the device gives only its place.
            for wrong, message in [
                (offsets[:-1], "an entry for each group"),
                (offsets[::-1], place_of(source, "must not decrease")),
                (offsets + 3, place_of(source, "must lie within A")),
            ]:
                with self.assertRaisesRegex(harness.RunError, message):
                    kernel.run(a, b, wrong, c)


class MixtureTest(KernelTest):
    def check(self, kernel, width, hidden, choices, place):
        count, experts = 100, 5
        x = integers(count, width) / 4
        gate, up = integers(2, experts, hidden, width) / 4
        down = integers(experts, width, hidden)
        # Experts 0 and 3 get no token, and expert 1 more than a tile of them.
        routes = np.array(
            [RNG.choice([1, 2, 4], choices, False, [0.8, 0.1, 0.1]) for _ in x]
        )
        routed = [RNG.permutation(np.nonzero(routes == e)[0]) for e in range(experts)]
        offsets = offsets_of(map(len, routed))
        tokens = np.concatenate(routed).astype(np.int32)
        weights = RNG.uniform(0.1, 1, len(tokens)).astype(np.float32)

        expected, bound = np.zeros((2, count, width))
        for e, rows in enumerate(routed):
            g, u = product(x[rows], gate[e].T), product(x[rows], up[e].T)
            h = g / (1 + np.exp(-g)) * u
            weight = weights[offsets[e] : offsets[e + 1], None]
            expected[rows] += weight * product(h, down[e].T)
            # g and u are exact, and h is rounded to f16. The fast silu, 64 terms of
            # a sum, the weight and the atomics cost under 256 roundoffs of f32.
            error = (F16_ROUNDOFF + 256 * F32_ROUNDOFF) * abs(h) + F16_UNDERFLOW
            bound[rows] += weight * product(error, abs(down[e].T))

        matrices = [place(array) for array in (x, gate, up, down)]
        arguments = *matrices, offsets, tokens, weights, np.zeros((count, width), "f4")
        aligned = place is not shifted and width % 8 == hidden % 8 == 0
        y = self.run_variant(kernel, *arguments, aligned=aligned)[-1]
        self.assert_within(y, expected, bound)

    def test_moe(self):
        # An element of Y gets two terms, whose order cannot change its bits.
        for kernel in self.default_kernels(harness.example("moe.mlir")):
            self.check(kernel, width=136, hidden=104, choices=1, place=np.asarray)
            self.check(kernel, width=72, hidden=40, choices=2, place=np.asarray)
            self.check(kernel, width=67, hidden=37, choices=2, place=np.asarray)
            self.check(kernel, width=72, hidden=72, choices=1, place=shifted)


if __name__ == "__main__":
    unittest.main()
