# RUN: %python %s
"""Whole kernels of cuTile Python against NumPy, on both targets."""

import itertools
import re
import unittest

import cuda.tile as ct
import kernels
import numpy as np
from cutile import VERSIONS, ImportTest, array, common, emit, export, run_tool

import harness

RNG, garbage, integers = common.RNG, common.garbage, common.integers
product = common.product


def count(size, extent):
    return -(-size // extent)


def uniform(*shape, dtype=np.float32):
    return RNG.uniform(-2, 2, shape).astype(dtype)


class ProductTest(ImportTest):
    def test_matmul_in_each_version(self):
        for version, (m, n, k) in zip(
            VERSIONS,
            [(200, 136, 72), (128, 128, 64), (65, 33, 17), (1, 8, 0)],
            strict=True,
        ):
            a, b, c = integers(m, k), integers(k, n), garbage(m, n, dtype=np.float16)
            grid = count(m, 128), count(n, 128)
            arguments = a, b, c, 128, 128, 32
            for *_, result in self.runs(
                kernels.matmul, grid, *arguments, version=version
            ):
                self.assert_equal(result, product(a, b))

    def test_tf32_operands_round_to_nearest(self):
        # Cutting off the low bits would give 1.
        a = np.full((64, 8), 1 + 2**-11 + 2**-20, np.float32)
        b = integers(8, 64, dtype=np.float32)
        for *_, c in self.runs(
            kernels.matmul, (1, 1), a, b, garbage(64, 64), 64, 64, 8
        ):
            self.assert_equal(c, product(np.full_like(a, 1 + 2**-10), b))

    def test_transposed_operand(self):
        a, b = integers(130, 80), integers(72, 80)
        arguments = a, b, garbage(130, 72), 128, 64, 32
        for *_, c in self.runs(kernels.matmul_transposed, (2, 2), *arguments):
            self.assert_equal(c, product(a, b.T))

    def test_persistent(self):
        a, b = integers(300, 72), integers(72, 136)
        for blocks in (1, 4, 20):
            arguments = a, b, garbage(300, 136), 64, 64, 32
            for *_, c in self.runs(kernels.persistent_matmul, (blocks,), *arguments):
                self.assert_equal(c, product(a, b))

    def test_batched(self):
        a, b = integers(3, 70, 40), integers(3, 40, 72)
        for batch in (1, 2):
            arguments = a, b, garbage(3, 70, 72), batch, 64, 64, 16
            for *_, c in self.runs(
                kernels.batched_matmul, (2, 2, count(3, batch)), *arguments
            ):
                self.assert_equal(c, product(a, b))

    def test_sums_under_a_lock(self):
        a, b = integers(100, 160), integers(160, 64)
        start, locks = integers(100, 64, dtype=np.float32), np.zeros(2, np.int32)
        for *_, c, left in self.runs(
            kernels.split_matmul, (2, 3), a, b, start, locks, 64, 64, 32
        ):
            self.assert_equal(c, start + product(a, b))
            self.assert_equal(left, locks)

    def test_operands_too_large_for_rings_take_turns(self):
        @ct.kernel
        def kernel(a, b, c):
            total = ct.zeros((16, 128), ct.float32)
            for step in range(0, ct.num_tiles(a, 1, (16, 256)), 2):
                for half in ct.static_iter(range(2)):
                    left = ct.load(a, (0, step + half), (16, 256))
                    total = ct.mma(
                        left, ct.load(b, (step + half, 0), (256, 128)), total
                    )
            ct.store(c, (0, 0), total)

        a, b = integers(16, 1024), integers(1024, 128)
        bytecode = export(kernel, [array(ct.float16, 2)] * 2 + [array(ct.float32, 2)])
        self.variant = "sm_120a"
        compiled = harness.compile_kernel(
            bytecode, self.variant, allow_warning="spills"
        )
        self.assert_equal(
            compiled.run(a, b, garbage(16, 128), grid=(1,))[2], product(a, b)
        )

    def test_attention(self):
        q, k, v = (uniform(2, 2, 150, 64, dtype=np.float16) for _ in range(3))
        scores = np.where(np.tri(150), product(q, k.swapaxes(2, 3)) / 8, -np.inf)
        weights = np.exp(scores - scores.max(3, keepdims=True))
        weights /= weights.sum(3, keepdims=True)
        # The weights and the result are each rounded to f16 once.
        bound = 2.1 * common.F16_ROUNDOFF * product(weights, np.abs(v)) + 1e-6
        out = garbage(*q.shape, dtype=np.float16)
        arguments = q, k, v, out, np.float32(1 / 8), 64, 64, 64
        for *_, out, _ in self.runs(kernels.attention, (3, 2, 2), *arguments):
            self.assert_within(out, product(weights, v), bound)

    def test_matmul_gets_the_code_of_our_own(self):
        signature = [array(ct.bfloat16, 2, aligned=True)] * 3 + [128, 256, 32]
        bytecode = export(kernels.matmul_transposed, signature)
        # cuTile cannot say that sizes agree, which lets two steps become one.
        source = re.sub(r"tile.same_size.*", "", harness.example("gemm.mlir")).encode()
        special = (
            r"wgmma\S+|mma.sync\S+|cp.async.bulk\S+|setmaxnreg.*|[ls][dt]matrix\S+"
        )
        for target in self.targets:
            flags = f"--target={target}", "--remarks", "--emit=ptx"
            imported, own = (
                run_tool("tile-compile", x, *flags) for x in (bytecode, source)
            )
            for pattern, stream in [(special, "stdout"), ("remark: .*", "stderr")]:
                found = [
                    sorted(re.findall(pattern, getattr(x, stream)))
                    for x in (imported, own)
                ]
                self.assertEqual(*found, target)
            self.assertIn("cp.async.bulk.tensor.2d.shared::cta", imported.stdout)
            self.assertIn("setmaxnreg.dec", imported.stdout)


class RowTest(ImportTest):
    def test_axpy(self):
        x, y = integers(300, dtype=np.float32), integers(300, dtype=np.float32)
        for _, result, _ in self.runs(kernels.axpy, (3,), x, y, np.float32(2.5), 128):
            self.assert_equal(result, 2.5 * x + y)

    def test_softmax(self):
        x = uniform(5, 200)
        powers = np.exp(x.astype(np.float64))
        expected = powers / powers.sum(1, keepdims=True)
        for _, y in self.runs(kernels.softmax, (5,), x, garbage(5, 200), 256):
            # A sum of 200 terms, and a few other roundings.
            self.assert_within(y, expected, 210 * common.F32_ROUNDOFF * expected)

    def test_layer_norm(self):
        x, gain, bias = uniform(3, 600), uniform(600), uniform(600)
        mean = x.mean(1, np.float64, keepdims=True)
        expected = (x - mean) / np.sqrt(
            x.var(1, np.float64, keepdims=True) + 1e-5
        ) * gain + bias
        arguments = x, gain, bias, garbage(3, 600), garbage(3), np.float32(1e-5), 256
        for *_, y, means, _ in self.runs(kernels.layer_norm, (3,), *arguments):
            self.assert_within(y, expected, 1e-5)
            self.assert_within(means, mean[:, 0], 1e-6)

    def test_gather(self):
        table, tokens = uniform(50, 24), RNG.integers(-5, 55, 37, np.int32)
        expected = np.where(
            ((tokens >= 0) & (tokens < 50))[:, None], table[tokens % 50], -1
        )
        # A name of the user's own does not give the ranks of the arrays.
        for symbol in (None, "embedding"):
            arguments = table, tokens, garbage(37, 24), 16, 32
            for *_, out in self.runs(
                kernels.embedding, (3,), *arguments, symbol=symbol
            ):
                self.assert_equal(out, expected)

    def test_histogram(self):
        samples = RNG.integers(0, 20, 500, np.int32)
        for _, bins in self.runs(
            kernels.histogram, (4,), samples, np.zeros(20, np.int32), 128
        ):
            self.assert_equal(bins, np.bincount(samples, minlength=20))

    def test_slices(self):
        x, starts = integers(60, 32, dtype=np.float32), np.int32([0, 5, 5, 41, 60])
        expected = [x[first:end].sum(0) for first, end in itertools.pairwise(starts)]
        for *_, sums in self.runs(
            kernels.segment_sums, (4,), x, starts, garbage(4, 32), 16, 32
        ):
            self.assert_equal(sums, expected)

    def test_transpose_with_a_fixed_grid(self):
        x = uniform(50, 70)
        bytecode = export(kernels.transpose, [array(ct.float32, 2)] * 2 + [32, 64])
        arguments = x, garbage(70, 50)
        for _, y in self.runs_of(bytecode, None, *arguments, flags=["--grid=2,2"]):
            self.assert_equal(y, x.T)

    def test_the_text_compiles_again(self):
        x = uniform(50, 70)
        text = emit(export(kernels.transpose, [array(ct.float32, 2)] * 2 + [32, 64]))
        for _, y in self.runs_of(text, (2, 2), x, garbage(70, 50)):
            self.assert_equal(y, x.T)


if __name__ == "__main__":
    unittest.main()
