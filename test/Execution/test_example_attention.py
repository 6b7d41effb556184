# RUN: %python %s
"""The examples of attention."""

import re
import unittest

import numpy as np
from common import (
    F16_ROUNDOFF,
    F16_UNDERFLOW,
    F32_ROUNDOFF,
    RNG,
    KernelTest,
    edit,
    garbage,
    integers,
    product,
    shifted,
)

import harness


def random_values(*shape):
    return RNG.uniform(-1, 1, shape).astype(np.float16)


def attend(q, k, v, visible=True):
    """Returns the output and its largest error, for whole numbers in q and k."""
    scores = np.where(visible, product(q, k.swapaxes(-1, -2)) / np.sqrt(128), -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf))
    weights /= weights.sum(-1, keepdims=True)
    # The weights and the output are each rounded to f16. Scores below 64 in base 2,
    # the fast exp2, and sums of at most 300 terms cost under 1024 roundoffs of f32.
    relative = 2 * F16_ROUNDOFF + 1024 * F32_ROUNDOFF
    underflow = (k.shape[-2] + 1) * F16_UNDERFLOW
    return product(weights, v), relative * product(weights, abs(v)) + underflow


def with_width(source, width):
    """Gives an example's heads another width, and leaves the scale as it is."""
    source = re.sub(
        r"(?m)^(!(array|\w+_tiles|queries|keys|sum) = .*x)128", rf"\g<1>{width}", source
    )
    return edit(source, "transposed = tensor<128x", f"transposed = tensor<{width}x")


class DenseTest(KernelTest):
    def check(self, kernel, shape, causal, aligned=True):
        (q, k), v = integers(2, *shape), random_values(*shape)
        arguments = q, k, v, garbage(*shape, dtype=np.float16)
        if not aligned:
            arguments = map(shifted, arguments)
        o = self.run_variant(kernel, *arguments, aligned=aligned)[3]
        visible = np.tri(shape[2], dtype=bool) if causal else True
        self.assert_within(o, *attend(q, k, v, visible))

    def check_lengths(self, name, causal):
        for kernel in self.default_kernels(harness.example(name)):
            for sizes in [(2, 2, 65), (1, 1, 1), (1, 1, 128), (1, 1, 299)]:
                self.check(kernel, (*sizes, 128), causal)
            self.check(kernel, (1, 2, 131, 128), causal, aligned=False)
            empty = integers(1, 2, 0, 128)
            self.assertEqual(kernel.run(*[empty] * 4)[3].shape, empty.shape)

    def test_attention(self):
        self.check_lengths("attention.mlir", causal=False)

    def test_causal(self):
        self.check_lengths("attention_causal.mlir", causal=True)

    def test_keys_past_the_end_get_no_weight(self):
        # Every real score is far below the zero of a padded key.
        q, v = np.full((1, 1, 70, 128), 3, np.float16), random_values(1, 1, 70, 128)
        k = np.full_like(q, -1)
        for kernel in self.default_kernels(harness.example("attention.mlir")):
            self.assert_within(kernel.run(q, k, v, q)[3], *attend(q, k, v))

    def test_other_widths(self):
        for width in (80, 112):
            source = with_width(harness.example("attention_causal.mlir"), width)
            for kernel in self.default_kernels(source):
                self.check(kernel, (1, 1, 150, width), causal=True)


class PagedTest(KernelTest):
    def check(self, kernel, lengths, group, page_size, aligned):
        heads, width = 2, -(-max(lengths) // page_size)
        table = RNG.permutation(len(lengths) * width).reshape(-1, width).astype("i4")
        # Slots that no token uses must not be read.
        k, v = np.full((2, table.size * page_size, heads, 128), np.nan, np.float16)
        q = integers(len(lengths), heads, group, 128)
        expected, bound = np.zeros((2, *q.shape))
        for b, length in enumerate(lengths):
            pages, places = np.divmod(np.arange(length), page_size)
            slots = table[b, pages] * page_size + places
            k[slots] = integers(length, heads, 128)
            v[slots] = random_values(length, heads, 128)
            by_head = k[slots].swapaxes(0, 1), v[slots].swapaxes(0, 1)
            expected[b], bound[b] = attend(q[b], *by_head)

        o = garbage(*q.shape, dtype=np.float16)
        q, k, v, o = (a if aligned else shifted(a) for a in (q, k, v, o))
        arguments = q, k, v, table, np.int32(lengths), page_size, o
        o = self.run_variant(kernel, *arguments, aligned=aligned)[-1]
        self.assert_within(o, expected, bound)

    def test_paged(self):
        for kernel in self.default_kernels(harness.example("attention_paged.mlir")):
            self.check(kernel, [150, 0, 1, 64], group=4, page_size=16, aligned=True)
            self.check(kernel, [65, 3], group=19, page_size=100, aligned=True)
            self.check(kernel, [0, 77], group=1, page_size=7, aligned=False)


if __name__ == "__main__":
    unittest.main()
