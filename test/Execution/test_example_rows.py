# RUN: %python %s
"""The examples that work along rows, and the transposition."""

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
    shifted,
)

import harness

# Rows shorter than a chunk, of just one, and of several; and whether TMA can
# address them.
SHAPES = [((3, 8), True), ((2, 1024), True), ((3, 2600), True)]
SHAPES += [((5, 1), False), ((3, 511), False), ((2, 2049), False)]
# For kernels without TMA. The last rows are longer than what stays in registers.
ROWS = [shape for shape, _ in SHAPES] + [(2, 9000)]

# Whatever the order, a term of a sum meets at most 1023 additions within a chunk
# and eight more across chunks. The rest covers a few other roundings.
SUM_ERROR = 1100 * F32_ROUNDOFF


def uniform(limit, shape, dtype=np.float32):
    return RNG.uniform(-limit, limit, shape).astype(dtype)


class SoftmaxTest(KernelTest):
    def check(self, x, y):
        powers = np.exp(x.astype(np.float64) - x.max(1, keepdims=True))
        expected = powers / powers.sum(1, keepdims=True)
        # Finite values are at most 8 apart, so rounding x - max moves a power by up
        # to 8 roundoffs and exp by 4 more. That is within the slack of SUM_ERROR.
        self.assert_within(y, expected, SUM_ERROR * expected)

    def test_shapes(self):
        for kernel in self.default_kernels(harness.example("softmax.mlir")):
            for shape in ROWS:
                x = uniform(4, shape)
                self.check(x, kernel.run(x, garbage(*shape))[1])

    def test_kept_tiles_change_no_bit(self):
        source = harness.example("softmax.mlir")
        for target in self.targets:
            self.variant = target
            again, kept = (
                harness.compile_kernel(harness.with_hints(source, keep=steps), target)
                for steps in (0, 2)
            )
            for shape in ROWS:
                arguments = uniform(4, shape), garbage(*shape)
                self.assert_equal(kept.run(*arguments)[1], again.run(*arguments)[1])

    def test_extreme_rows(self):
        x = uniform(4, (4, 2500))
        x[0] += 1000
        x[1] -= 1000
        x[2, :2100] = -np.inf
        x[3, 1:] = -np.inf
        for kernel in self.default_kernels(harness.example("softmax.mlir")):
            self.check(x, kernel.run(x, garbage(*x.shape))[1])
            self.check(x, kernel.run(shifted(x), shifted(garbage(*x.shape)))[1])

    def test_empty(self):
        for kernel in self.default_kernels(harness.example("softmax.mlir")):
            for shape in [(0, 8), (3, 0)]:
                y = kernel.run(garbage(*shape), garbage(*shape))[1]
                self.assertEqual(y.shape, shape)


class NormTest(KernelTest):
    def test_rmsnorm(self):
        for kernel in self.default_kernels(harness.example("rmsnorm.mlir")):
            for shape in ROWS:
                # The squares of the first row overflow f16, and epsilon outweighs
                # those of the second.
                x, w = uniform(1, shape, np.float16), uniform(2, shape[1], np.float16)
                x[0] *= 1000
                x[1] /= 1000
                y = garbage(*shape, dtype=np.float16)
                y = kernel.run(x, w, y)[2]

                x = x.astype(np.float64)
                expected = x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-6) * w
                bound = (F16_ROUNDOFF + SUM_ERROR) * abs(expected) + F16_UNDERFLOW
                self.assert_within(y, expected, bound)

    def check_layernorm(self, x, w, bias, y):
        x = x.astype(np.float64)
        spread = np.sqrt(x.var(1, keepdims=True) + 1e-5)
        normal = (x - x.mean(1, keepdims=True)) / spread
        expected = normal * w + bias
        # Each update moves a mean by up to a roundoff of the largest x, and a chain
        # of them is at most 32 long: 3 steps, a thread's elements, and a tree. Both
        # the centre and the spread inherit that error. A sum of raw squares would
        # lose the variance of the first row altogether.
        drift = 32 * F32_ROUNDOFF * abs(x).max(1, keepdims=True) / spread
        bound = drift * (1 + abs(normal)) * abs(w) + 2 * F32_ROUNDOFF * abs(expected)
        self.assert_within(y, expected, bound)

    def test_layernorm_in_place(self):
        for kernel in self.default_kernels(harness.example("layernorm_in_place.mlir")):
            for shape, aligned in SHAPES:
                x, (w, bias) = uniform(1, shape), uniform(2, (2, shape[1]))
                x[0] += 4000
                # Only threads touch X, so the variant depends on the other two.
                arguments = [a if aligned else shifted(a) for a in (x, w, bias)]
                y = self.run_variant(kernel, *arguments, aligned=aligned)[0]
                self.check_layernorm(x, w, bias, y)


class ExactTest(KernelTest):
    def test_cumsum(self):
        for kernel in self.default_kernels(harness.example("cumsum.mlir")):
            for shape, aligned in SHAPES:
                x = integers(*shape, dtype=np.float32)
                y = self.run_variant(kernel, x, garbage(*shape), aligned=aligned)[1]
                self.assert_equal(y, x.cumsum(1))

    def test_transpose(self):
        shapes = [((132, 72), True), ((4, 4), True), ((67, 129), False)]
        for kernel in self.default_kernels(harness.example("transpose.mlir")):
            for shape, aligned in shapes:
                x = uniform(1, shape)
                y = self.run_variant(kernel, x, garbage(*x.T.shape), aligned=aligned)[1]
                self.assert_equal(y, x.T)


if __name__ == "__main__":
    unittest.main()
