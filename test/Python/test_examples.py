# RUN: env TILERING_TARGET=sm_90a TILERING_SIM_SANITIZE=strict %python %s
# RUN: env TILERING_TARGET=sm_120a TILERING_SIM_SANITIZE=strict %python %s
"""The kernels of examples/python against NumPy. PyTorch's tensors run if it is there."""

import importlib.util
import sys
import unittest
from pathlib import Path

import numpy as np
from Inputs.arrays import layouts, normal, softmax, whole
from Inputs.launching import LaunchTest
from ml_dtypes import float8_e4m3fn

import tilering as tr

sys.path.append(str(Path(__file__).parents[2] / "examples" / "python"))
import by_hand
import inference
import products
import rearrange

torch = importlib.util.find_spec("torch") and importlib.import_module("torch")

# Why a tensor map cannot take an array.
NOT_DENSE = "innermost dimension is not known to have a stride of 1"
UNALIGNED = "the address must be a multiple of 16 bytes"


def as_tensor(array):
    raw = torch.from_numpy(array.view(f"i{array.itemsize}"))
    return raw.view(getattr(torch, array.dtype.name))


class ExampleTest(LaunchTest):
    def check(self, kernel, arguments, expected, *, atol=0, refusals=(), **options):
        """The last array is the output.

        `refusals` has the reasons for which a transposed, a sliced and an unaligned
        array must be refused, or None where they must work.
        """
        places = [i for i, x in enumerate(arguments) if isinstance(x, np.ndarray)]
        variants = [*zip(*(layouts(arguments[i].copy()) for i in places), strict=True)]
        runs = [(arrays, np.asarray) for arrays in variants]
        if torch:
            runs.append(([arguments[i].copy() for i in places], as_tensor))
        reasons = dict(enumerate(refusals, 1))
        for number, (arrays, wrap) in enumerate(runs):
            given = dict(zip(places, map(wrap, arrays), strict=True))
            values = [given.get(i, x) for i, x in enumerate(arguments)]
            with self.subTest(number):
                if reasons.get(number):
                    with self.assertRaisesRegex(tr.Error, reasons[number]):
                        kernel(*values, **options)
                    np.testing.assert_array_equal(arrays[-1], arguments[places[-1]])
                else:
                    kernel(*values, **options)
                    np.testing.assert_allclose(arrays[-1], expected, rtol=0, atol=atol)


class RearrangeTest(ExampleTest):
    def test_transpose(self):
        for x in normal(70, 9), normal(0, 9):
            self.check(rearrange.transpose, [x, normal(*x.T.shape)], x.T)

    def test_cumsum(self):
        for x in whole(2, 1100, dtype="f4"), normal(2, 0):
            self.check(rearrange.cumsum, [x, normal(*x.shape)], x.cumsum(1))

    def test_copy(self):
        for rank in range(1, 6):
            tile = (2,) * (rank - 1) + (32,)
            x = normal(*[3] * (rank - 1), 36)
            # Transposed, the tile's rows have two elements.
            transposed = "rows of a multiple of 16 bytes" if rank > 1 else None
            refusals = transposed, NOT_DENSE, UNALIGNED
            self.check(rearrange.copy, [x, -x], x, refusals=refusals, TILE=tile)
            self.check(rearrange.copy, [x[:0], x[:0]], x[:0], TILE=tile)


class ProductsTest(ExampleTest):
    def test_bias_relu(self):
        for depth in 72, 0:
            a, b, bias = whole(130, depth), whole(depth, 24), whole(24, dtype="f4")
            arguments = [a, b, bias, whole(130, 24)]
            self.check(products.gemm_bias_relu, arguments, np.maximum(a @ b + bias, 0))

    def test_batched(self):
        for count in 2, 0:
            a, b = whole(count, 9, 72), whole(count, 72, 24)
            self.check(products.gemm_batched, [a, b, whole(count, 9, 24)], a @ b)

    def test_split_k(self):
        for depth in 200, 0:
            a, b, c = whole(9, depth), whole(depth, 24), whole(9, 24, dtype="f4")
            self.check(products.gemm_split_k, [a, b, c, 3], c + a @ b)

    def test_grouped(self):
        for first, rows in (130, 140), (0, 0):
            a, b = whole(rows, 72), whole(3, 72, 24)
            offsets = np.int32([0, first, first, rows])
            expected = np.concatenate([a[:first] @ b[0], a[first:] @ b[2]])
            self.check(
                products.gemm_grouped, [a, b, offsets, whole(rows, 24)], expected
            )

    def test_fp8_scaled(self):
        for rows in 9, 0:
            a, b = whole(rows, 256, dtype="f4"), whole(256, 16, dtype="f4")
            a_scales, b_scales = whole(rows, 2, dtype="f4"), np.float32([[2], [-3]])
            expected = (a * a_scales.repeat(128, 1)) @ (b * b_scales.repeat(128, 0))
            operands = [a.astype(float8_e4m3fn), b.T.astype(float8_e4m3fn, "C").T]
            arguments = [*operands, a_scales, b_scales, normal(rows, 16)]
            self.check(products.gemm_fp8_scaled, arguments, expected)


class InferenceTest(ExampleTest):
    def test_moe(self):
        x = normal(20, 72, dtype="f2")
        gate, up = normal(2, 3, 40, 72, dtype="f2") / 8
        down = normal(3, 72, 40, dtype="f2") / 8
        for offsets in np.int32([0, 70, 70, 75]), np.int32([0, 0, 0, 0]):
            tokens, weights = np.arange(offsets[-1]) % 20, normal(offsets[-1]) / 2
            expected = np.zeros(x.shape)
            experts = np.arange(3).repeat(np.diff(offsets))
            for e, token, weight in zip(experts, tokens, weights, strict=True):
                opening, raised = (w[e].astype("f8") @ x[token] for w in (gate, up))
                hidden = opening / (1 + np.exp(-opening)) * raised
                expected[token] += weight * down[e].astype("f8") @ hidden
            y = np.zeros(x.shape, "f4")
            arguments = [x, gate, up, down, offsets, tokens, weights, y]
            # The hidden units are rounded to float16.
            self.check(inference.moe, arguments, expected, atol=3e-3)

    def test_attention_paged(self):
        q, (k, v) = normal(2, 2, 3, 128, dtype="f2"), normal(2, 96, 2, 128, dtype="f2")
        table, lengths = np.int32([[2, 0, 1], [0, 0, 0]]), np.int32([70, 0])
        slots = (table[0, :, None] * 32 + np.arange(32)).ravel()[:70]
        scores = np.einsum("hqd,shd->hqs", q[0], k[slots], dtype="f8") / 128**0.5
        expected = np.zeros(q.shape)
        expected[0] = np.einsum("hqs,shd->hqd", softmax(scores), v[slots])
        arguments = [q, k, v, table, lengths, 32, -q]
        self.check(inference.attention_paged, arguments, expected, atol=2e-3)


class ByHandTest(ExampleTest):
    def test_gemm(self):
        for depth in 264, 0:
            a, b, c = whole(136, depth), whole(depth, 72), whole(136, 72)
            bias = whole(72, dtype="f4")
            relu = np.maximum(a @ b + bias, 0)
            self.check(by_hand.gemm_ring, [a, b, bias, c], relu, via="cp_async")
            refusals = (None, NOT_DENSE, UNALIGNED) if depth else ()
            for kernel in by_hand.gemm_ring, by_hand.gemm_tma:
                self.check(kernel, [a, b, bias, c], relu, refusals=refusals)
            self.check(by_hand.gemm_multicast, [a, b, c], a @ b, refusals=refusals)

    def test_conv2d(self):
        for images in 2, 0:
            x, filters = whole(images, 9, 11, 16), whole(8, 3, 3, 16)
            padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
            patches = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
            expected = np.einsum("nhwcrs,frsc->nhwf", patches, filters, dtype="f4")
            arguments = [x, filters, whole(images, 9, 11, 8)]
            refusals = NOT_DENSE if images else None, NOT_DENSE, UNALIGNED
            self.check(by_hand.conv2d, arguments, expected, refusals=refusals)

    def test_unaligned_rows_are_refused(self):
        with self.refuses("stride 0 must be a multiple of 8 elements, but is 9"):
            by_hand.gemm_multicast(whole(8, 9), whole(9, 8), whole(8, 8))


if __name__ == "__main__":
    unittest.main()
