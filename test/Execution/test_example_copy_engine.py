# RUN: %python %s
"""The examples that drive the copy engine by hand."""

import unittest

import numpy as np
from common import RNG, KernelTest, garbage, integers, product

import harness

# ptxas advises against multicast on sm_120a.
ADVISORY = "'.multicast::cluster' modifier"

COPY_SHAPES = {
    1: [(1,), (1001,), (0,)],
    2: [(70, 132), (1, 4), (0, 8)],
    3: [(5, 17, 36), (1, 1, 4)],
    4: [(3, 5, 9, 36), (2, 0, 3, 4)],
    5: [(3, 3, 5, 5, 36), (1, 1, 1, 1, 4)],
}


def convolve(x, filters):
    """The direct 3x3 convolution of NHWC images, with a padding of 1."""
    _, height, width, _ = x.shape
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    return sum(
        product(padded[:, r : r + height, s : s + width], filters[:, r, s].T)
        for r in range(3)
        for s in range(3)
    )


class CopyEngineExamplesTest(KernelTest):
    def test_copies(self):
        for rank, shapes in COPY_SHAPES.items():
            for kernel in self.default_kernels(harness.example(f"copy_{rank}d.mlir")):
                for shape in shapes:
                    x = RNG.standard_normal(shape, np.float32)
                    self.assert_equal(kernel.run(x, garbage(*shape))[1], x)

    def test_rows_that_the_engine_cannot_address(self):
        for kernel in self.default_kernels(harness.example("copy_2d.mlir")):
            with self.assertRaisesRegex(harness.RunError, "'source'.*stride 0"):
                kernel.run(garbage(8, 37), garbage(8, 37))

    def multicast_kernels(self, source):
        for target in self.targets:
            self.variant = target
            yield harness.compile_kernel(source, target, allow_warning=ADVISORY)

    def test_multicast_gemm(self):
        for kernel in self.multicast_kernels(harness.example("gemm_multicast.mlir")):
            for m, n, k in [(300, 200, 520), (1, 8, 8), (256, 128, 0)]:
                a, b = integers(m, k), integers(k, n)
                c = kernel.run(a, b, garbage(m, n, dtype=np.float16))[2]
                self.assert_equal(c, product(a, b))

    def test_convolution(self):
        sizes = [
            (3, 9, 11, 72, 72),
            (1, 1, 1, 8, 8),
            (2, 1, 150, 16, 8),
            (0, 4, 4, 8, 8),
        ]
        for kernel in self.default_kernels(harness.example("conv2d.mlir")):
            for n, h, w, c, f in sizes:
                x, filters = integers(n, h, w, c), integers(f, 3, 3, c)
                y = kernel.run(x, filters, garbage(n, h, w, f, dtype=np.float16))[2]
                self.assert_equal(y, convolve(x, filters))


if __name__ == "__main__":
    unittest.main()
