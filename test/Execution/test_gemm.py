# RUN: %python %s
"""The tuned path: examples/gemm_bias_relu.mlir."""

import unittest

import numpy as np
from common import RNG, KernelTest, edit, garbage, product

import harness

SOURCE = harness.example("gemm_bias_relu.mlir")
TILE_K = 32


def random_arguments(m, n, k):
    a, b = (RNG.uniform(-1, 1, s).astype(np.float16) for s in [(m, k), (k, n)])
    bias = RNG.uniform(-1, 1, n).astype(np.float32)
    return a, b, bias, garbage(m, n, dtype=np.float16)


def assert_close(c, a, b, bias):
    expected = np.maximum(product(a, b) + bias, 0)
    np.testing.assert_allclose(c, expected, rtol=2**-10, atol=1e-4)


class GemmTest(KernelTest):
    def test_sizes(self):
        # The runner also checks the sentinels around every array.
        for kernel in self.kernels(SOURCE):
            for size in [(512, 512, 512), (129, 136, 72), (1, 8, 8), (40, 264, 0)]:
                self.check_gemm_bias_relu(kernel, *size)

    def test_pitches_that_tma_cannot_use(self):
        for kernel in self.kernels(SOURCE):
            for size in [(16, 16, 12), (129, 131, 67), (1, 1, 1)]:
                self.check_gemm_bias_relu(kernel, *size)

    def test_pitch_that_a_copy_via_tma_cannot_use(self):
        source = edit(SOURCE, "%a_tiles[%m, %k]", "%a_tiles[%m, %k] via tma")
        for kernel in self.kernels(source, specialize=[True]):
            with self.assertRaisesRegex(harness.RunError, "'A'.*multiple"):
                kernel.run(*random_arguments(16, 16, 12))

    def test_empty_output(self):
        for kernel in self.kernels(SOURCE, specialize=[True]):
            self.check_gemm_bias_relu(kernel, 0, 8, 8)
            self.check_gemm_bias_relu(kernel, 8, 0, 8)

    def test_rows_of_output_have_gaps(self):
        # The runner fills the gaps with sentinels too.
        source = SOURCE.replace("strided<[?, 1]>", "strided<[512, 1]>")
        for kernel in self.kernels(source, specialize=[True]):
            self.check_gemm_bias_relu(kernel, 129, 136, 70)

    def test_stages_by_steps(self):
        """Every schedule of one target gives the same bits on real numbers."""
        for target in self.targets:
            for steps in range(6):
                arguments = random_arguments(130, 72, steps * TILE_K)
                results = [
                    harness.compile_kernel(
                        SOURCE, target, stages=stages, warp_specialize=split
                    ).run(*arguments)[3]
                    for stages in (1, 2, 3, 4)
                    for split in (True, False)
                ]
                assert_close(results[0], *arguments[:3])
                self.assertEqual(len({c.tobytes() for c in results}), 1, target)

    def test_constant_steps(self):
        count = "tile.count %a_tiles along 1 : !a_tiles"
        for steps in (0, 1, 2, 5):
            source = edit(SOURCE, count, f"arith.constant {steps} : index")
            for kernel in self.kernels(source, stages=[3]):
                self.check_gemm_bias_relu(kernel, 64, 64, steps * TILE_K)

    def test_many_laps(self):
        arguments = random_arguments(128, 256, 40 * TILE_K)
        for kernel in self.kernels(SOURCE):
            assert_close(kernel.run(*arguments)[3], *arguments[:3])

    def test_special_values(self):
        a, b = np.ones((8, 8), np.float16), np.ones((8, 8), np.float16)
        bias = np.array([np.nan, np.inf, -np.inf, 1e6, -8, -9, 0, 0.25], np.float32)
        expected = [np.nan, np.inf, 0, np.inf, 0, 0, 8, 8.25]
        for kernel in self.kernels(SOURCE, specialize=[True]):
            self.assert_equal(kernel.run(a, b, bias, a)[3], np.tile(expected, (8, 1)))

    def test_refused_arguments(self):
        for kernel in self.kernels(SOURCE, specialize=[True]):
            a, b, bias, c = random_arguments(16, 16, 16)
            for arguments, message in [
                ((a[:, :8], b, bias, c), r"size\(A, 1\) must equal size\(B, 0\)"),
                ((a, b, bias[:8], c), r"size\(bias, 0\) must equal size\(C, 1\)"),
                ((a, b, bias.astype(np.float16), c), "'bias'.*f32"),
            ]:
                with self.assertRaisesRegex(harness.RunError, message):
                    kernel.run(*arguments)


if __name__ == "__main__":
    unittest.main()
