# RUN: %python %s
"""Reductions and scans."""

import itertools
import unittest

import numpy as np
from common import F32_ROUNDOFF, RNG, instantiate
from functions import Accumulated, FunctionTest

import harness


def combine_source(shape, dim, reverse):
    rest = "".join(f"{extent}x" for extent in np.delete(shape, dim))
    broadcast = f"tile.broadcast %reduced along [{dim}] : !reduced ->"
    return instantiate(
        "combine.mlir",
        shape="x".join(map(str, shape)),
        dim=dim,
        reduced_f32=f"tensor<{rest}f32>" if rest else "f32",
        reduced_i32=f"tensor<{rest}i32>" if rest else "i32",
        repeat=broadcast if rest else "tensor.splat %reduced :",
        direction="reverse" if reverse else "",
    )


def solve_recurrence(x, dim, reverse):
    h = x.astype(np.int32)
    lines = np.moveaxis(h[..., None], dim, 0)[:: -1 if reverse else 1]
    for previous, line in itertools.pairwise(lines):
        line += (2 * line + 1) * previous
    return h


class ReductionTest(FunctionTest):
    def check(self, x, dim, wrap=np.asarray, warps=None, reverse=False):
        sums, maxima = x.sum(dim, keepdims=True), x.max(dim, keepdims=True)
        expected = {
            "sum_and_max": [x.sum(dim), x - maxima + sums],
            "argmax": [x.max(dim), x.argmax(dim)],
            "running_sum": [x.cumsum(dim)],
            "recurrence": [solve_recurrence(x, dim, reverse)],
        }
        moments = [x.shape[dim], x.sum(dim), (x * x).sum(dim)]
        source = combine_source(x.shape, dim, reverse)
        with self.subTest(shape=x.shape, dim=dim, warps=warps):
            functions = [*expected, "welford"]
            for results in self.call(source, functions, wrap(x), warps=warps):
                means = results["welford"].pop()
                self.assert_results(results, expected | {"welford": moments})
                # The combiner commutes only up to rounding, yet all threads must
                # get one answer. A chain of up to 64 merges leads to it, each of
                # which is off by a few roundoffs of the largest element.
                self.assert_equal(means, np.take(means, [0] * x.shape[dim], dim))
                exact = np.broadcast_to(sums / x.shape[dim], x.shape)
                self.assert_within(means, exact, 256 * F32_ROUNDOFF * abs(x).max())

    def check_each_dimension(self, shape, **options):
        # Negative, so that a stray zero would be the maximum; and with many ties.
        for dim in range(len(shape)):
            self.check(RNG.integers(-12, 0, shape), dim, **options)

    def test_reduction_misses_or_repeats_lanes(self):
        self.check_each_dimension((64, 64), wrap=Accumulated, warps=4)
        self.check_each_dimension((64, 64), wrap=Accumulated, warps=8, reverse=True)

    def test_width_does_not_divide_threads(self):
        self.check(np.ones(96, int), 0, warps=4)
        self.check(np.ones(100, int), 0, warps=4)
        self.check_each_dimension((100,), warps=4)

    def test_accumulator_of_three_warpgroups(self):
        self.check_each_dimension((192, 40), wrap=Accumulated)

    def test_loaded_tiles(self):
        self.check_each_dimension((1152,), reverse=True)
        self.check_each_dimension((24, 112), warps=6)
        self.check_each_dimension((3, 4, 40), reverse=True)

    def test_one_element(self):
        self.check(RNG.integers(-12, 0, (80, 1)), 1)

    def test_types(self):
        x = RNG.integers(-128, 128, (24, 80))
        y = RNG.integers(-(2**45), 2**45, (24, 80))
        parity = np.bitwise_xor.reduce(y, 1)
        expected = {
            "reduce": [x.sum(1), x.min(1), parity, y.sum(1), (x > 124).any(1)],
            "scan": [np.maximum.accumulate(x[::-1])[::-1], y[::-1].cumsum(0)[::-1]],
        }
        self.check_functions(harness.inputs("combine_types.mlir"), [x, y], expected)


if __name__ == "__main__":
    unittest.main()
