# RUN: env TILERING_SIM_SANITIZE=strict %python %s
"""Signed and unsigned integers, and bools, at the ends of their ranges."""

import operator
import unittest

import numpy as np
from Inputs.launching import LaunchTest
from Inputs.twins import TwinTest
from numpy.testing import assert_array_equal

import tilering as tr

RANDOM = np.random.default_rng(0)
UNSIGNED = ["u1", "u2", "u4", "u8"]
RELATIONS = [getattr(operator, name) for name in ["lt", "le", "gt", "ge", "eq", "ne"]]


def anything(dtype):
    limits = np.iinfo(dtype)
    x = RANDOM.integers(limits.min, limits.max, (8, 16), dtype, endpoint=True)
    x[0, :4] = limits.min, limits.max, 0, 1
    return x


def compare(x, y):
    return [relation(x, y) for relation in RELATIONS]


class UnsignedTest(TwinTest):
    def test_operators(self):
        def results(m, x, y):
            wrapping = [x + y, x - y, x * y, -x, ~x, x**3, x ** y[0, 1], abs(x)]
            shifts = [x >> (y & 7), x << 3]
            return [*wrapping, *shifts, x // (y | 1), x % (y | 1), *compare(x, y)]

        for dtype in UNSIGNED:
            self.check(results, anything(dtype), anything(dtype))

    def test_reductions(self):
        def results(m, x, y):
            extrema = [m.maximum(x, y), m.minimum(x, y), x.max(1), x.min(0)]
            return [*extrema, m.argmax(x, 1), m.argmin(y), m.clip(x, 3, 200)]

        for dtype in "u1", "u8":
            self.check(results, anything(dtype), anything(dtype))
        self.check(lambda m, x: [x.sum(1), m.cumsum(x, 0)], anything("u8"))
        self.check(lambda m, x: [x.sum(1, keepdims=True) > 2000], anything("u1"))

    def test_conversions(self):
        types = [*UNSIGNED, "i1", "i4", "i8", "f4", "f8", "bool"]
        types = [np.dtype(dtype) for dtype in types]
        for source in *UNSIGNED, "i1", "i8":
            self.check(lambda m, x: [x.astype(t) for t in types], anything(source))
        self.check(lambda m, x: [x.view(np.int32), x.view(np.uint32)], anything("u4"))

    def test_floats_saturate(self):
        x = np.float32([-3, 0.9, 200.7, 3e9, np.inf, np.nan])
        narrow, wide = np.zeros(6, "u1"), np.zeros(6, "u4")
        self.run_twin(lambda m, x: [x.astype(m.uint8)], [x], narrow)
        self.run_twin(lambda m, x: [x.astype(m.uint32)], [x], wide)
        assert_array_equal(narrow, [0, 0, 200, 255, 255, 0])
        assert_array_equal(wide, [0, 0, 200, 3 * 10**9, 2**32 - 1, 0])

    def test_mixed_signs(self):
        for pair in ("u1", "i1"), ("i1", "u4"), ("u2", "i8"):
            self.check(
                lambda m, x, y: [x + y, x // (y | 1), *compare(x, y)],
                *map(anything, pair),
            )
        self.check(
            lambda m, x, y: [*compare(x, y), *compare(y, x)],
            anything("u8"),
            anything("i4"),
        )
        with self.assertRaisesRegex(tr.CompileError, "both int32 and uint64.*astype"):
            self.check(lambda m, x, y: [x + y], anything("u8"), anything("i4"))

    def test_products(self):
        for other in "u1", "i1":
            x, y, z = anything("u1"), anything(other), np.zeros((8, 8), "i4")
            self.run_twin(lambda m, x, y: [x @ y.T], [x, y], z)
            assert_array_equal(z, x.astype("i4") @ y.T)


class NumberTest(TwinTest):
    def test_comparisons_with_numbers_that_do_not_fit(self):
        def results(m, x):
            return [each for n in (-129, -1, 200, 256) for each in compare(x, n)]

        for dtype in "i1", "u1":
            self.check(results, anything(dtype))

    def test_comparisons_with_arguments_that_do_not_fit(self):
        @tr.kernel
        def below(x, limit, z):
            tr.store(z, (0, 0), tr.load(x, (0, 0), (8, 16)) < limit)

        for dtype in "i1", "i4", "u8":
            x, z = anything(dtype), np.zeros((8, 16), bool)
            for limit in -1, 200, 2**40:
                below[1](x, limit, z)
                assert_array_equal(z, x.astype(object) < limit)

    def test_other_numbers_must_fit(self):
        for dtype, number in ("i1", 200), ("u1", -1), ("i4", 2**31):
            with self.assertRaisesRegex(tr.CompileError, f"{number} does not fit"):
                self.run_twin(lambda m, x, n=number: [x // n], [anything(dtype)])

    def test_a_hash_of_positions_wraps(self):
        self.check(lambda m: [m.arange(16) * 6364136223846793005 % 1000])

    def test_scalars_of_numpy(self):
        @tr.kernel
        def halve(n, is_on, z):
            z[0] = tr.where(np.True_ & is_on, n // 2, 0)

        z = np.zeros(1, "i8")
        halve[1](np.uint32(2**32 - 2), np.True_, z)
        self.assertEqual(z[0], 2**31 - 1)

    def test_types_equal_those_of_numpy(self):
        self.check(
            lambda m, x: [x + (x.dtype == np.uint8) + 2 * (x.dtype != np.dtype("i1"))],
            anything("u1"),
        )


class MemoryTest(LaunchTest):
    def test_bytes_are_indices(self):
        @tr.kernel
        def look_up(x, table, y):
            tr.store(y, (0, 0), table[tr.load(x, (0, 0), (8, 16))] + table[x[0, 1]])

        x, table, y = anything("u1"), RANDOM.random(256), np.zeros((8, 16))
        look_up[1](x, table, y)
        assert_array_equal(y, table[x] + table[255])

    def test_atomics_follow_the_sign(self):
        @tr.kernel
        def extremes(x, least, most):
            row = tr.load(x, (tr.block_id(0), 0), 16)
            tr.atomic("min", least, tr.arange(16), row)
            tr.atomic("max", most, tr.arange(16), row)

        for dtype in "u4", "u8", "i4":
            x = anything(dtype)
            least, most = x[3].copy(), x[3].copy()
            extremes[8](x, least, most)
            assert_array_equal([least, most], [x.min(0), x.max(0)])

    def test_masks(self):
        @tr.kernel
        def flip(mask, tiles, elements):
            tile = tr.load(mask, 0, 32, padding=True)
            tr.store(tiles, 0, ~tile)
            elements[tr.arange(32)] = 256 * mask[tr.arange(32)]
            if not mask[0]:
                elements[0] = True

        # Any byte but zero is true, and only 0 and 1 are written.
        raw = np.uint8([0, 1, 2, 128, 0, 255])
        tiles, elements = np.ones((2, 8), bool)
        flip[1](raw.view(bool), tiles, elements)
        assert_array_equal(tiles.view("u1"), [1, 0, 0, 0, 1, 0, 0, 0])
        assert_array_equal(elements.view("u1"), [1, 1, 1, 1, 0, 1, 0, 0])

    def test_one_kernel_tells_the_types_of_a_width_apart(self):
        @tr.kernel
        def widen(x, y):
            y[0] = x[0]

        y = np.zeros(1, "i4")
        for dtype, expected in ("i1", -2), ("u1", 254), (bool, 1), ("i1", -2):
            widen[1](np.uint8([254]).view(dtype), y)
            self.assertEqual(y[0], expected)


if __name__ == "__main__":
    unittest.main()
