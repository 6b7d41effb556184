# RUN: env TILERING_TARGET=sm_90a TILERING_SIM_SANITIZE=strict %python %s
# RUN: env TILERING_TARGET=sm_120a TILERING_SIM_SANITIZE=strict %python %s
"""`tilering.ops` against NumPy in float64."""

import unittest

import numpy as np
from Inputs.arrays import layouts, normal, softmax, whole
from Inputs.launching import LaunchTest
from ml_dtypes import bfloat16

from tilering import ops


def attention(q, k, v, causal=False):
    k, v = (np.repeat(x, q.shape[1] // k.shape[1], 1).astype("f8") for x in (k, v))
    scores = q.astype("f8") @ k.swapaxes(2, 3) / q.shape[3] ** 0.5
    if causal:
        scores = np.where(np.tri(*scores.shape[2:], dtype=bool), scores, -np.inf)
    return softmax(scores) @ v


class MatmulTest(LaunchTest):
    def test_layouts(self):
        a, b = whole(130, 72), whole(72, 40)
        for left, right in zip(layouts(a), layouts(b), strict=True):
            np.testing.assert_array_equal(ops.matmul(left, right), a @ b)

    def test_types(self):
        for dtype in bfloat16, "f4", "f8", "i1":
            a, b = whole(9, 16, dtype=dtype), whole(16, 16, dtype=dtype)
            out = np.ones((9, 16), "f8")
            self.assertIs(ops.matmul(a, b, out=out), out)
            np.testing.assert_array_equal(out, a.astype("f8") @ b.astype("f8"))

    def test_empty(self):
        for m, k, n in (0, 8, 8), (8, 0, 8), (8, 8, 0):
            out = ops.matmul(whole(m, k), whole(k, n), out=np.ones((m, n), "f2"))
            np.testing.assert_array_equal(out, np.zeros((m, n)))

    def test_mismatched_shapes(self):
        with self.refuses("as many columns as b has rows"):
            ops.matmul(whole(8, 16), whole(8, 8))


class RowsTest(LaunchTest):
    def test_softmax(self):
        x = normal(3, 1100) * 30
        for each in layouts(x):
            np.testing.assert_allclose(ops.softmax(each), softmax(x), 2e-5, 1e-30)

    def test_other_ranks_and_types(self):
        for x, tolerance in (normal(7, dtype="f8"), 1e-14), (normal(2, 3, 2, 5), 1e-6):
            np.testing.assert_allclose(ops.softmax(x), softmax(x), tolerance)

    def test_in_place(self):
        x = normal(3, 50)
        expected = softmax(x)
        np.testing.assert_allclose(ops.softmax(x, out=x), expected, 1e-6)

    def test_layer_norm_with_a_large_mean(self):
        x, weight, bias = whole(3, 1100, dtype="f4") + 1000, normal(1100), normal(1100)
        centred = x - x.mean(1, "f8", keepdims=True)
        expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5)
        for each in layouts(x):
            # The mean is rounded to float32, whose step near 1000 is 6e-5.
            out = ops.layer_norm(each, weight, bias)
            np.testing.assert_allclose(out, expected * weight + bias, atol=1e-4)

    def test_rms_norm(self):
        x = normal(3, 70, dtype="f2")
        expected = x / np.sqrt((x.astype("f8") ** 2).mean(1, keepdims=True) + 1e-6)
        np.testing.assert_allclose(ops.rms_norm(x), expected, 2**-10)

    def test_empty(self):
        for shape in (0, 5), (5, 0):
            for op in ops.softmax, ops.rms_norm:
                self.assertEqual(op(normal(*shape)).shape, shape)

    def test_mismatched_shapes(self):
        with self.refuses("as long as a row"):
            ops.rms_norm(normal(2, 8), normal(9))


class AttentionTest(LaunchTest):
    def check(self, q, k, v, **options):
        # The weights and the result are each rounded to float16.
        out = ops.attention(q, k, v, **options)
        np.testing.assert_allclose(out, attention(q, k, v, **options), atol=3e-3)

    def test_layouts(self):
        q, k, v = (normal(2, 1, length, 40, dtype="f2") for length in (9, 70, 70))
        for arrays in zip(layouts(q), layouts(k), layouts(v), strict=True):
            self.check(*arrays)

    def test_causal_heads_of_one_packed_buffer(self):
        packed = normal(1, 140, 4, 128, dtype="f2").swapaxes(1, 2)
        self.check(packed[:, :2], packed[:, 2:3], packed[:, 3:], causal=True)

    def test_no_keys(self):
        q, none = normal(1, 1, 3, 64, dtype="f2"), normal(1, 1, 0, 64, dtype="f2")
        np.testing.assert_array_equal(ops.attention(q, none, none), 0 * q)

    def test_too_wide(self):
        with self.refuses("at most 128 wide"):
            ops.attention(*[normal(1, 1, 1, 129, dtype="f2")] * 3)


if __name__ == "__main__":
    unittest.main()
