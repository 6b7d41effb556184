# RUN: %python %s
"""Views of arrays, padding, and listed rows."""

import unittest

import numpy as np
from common import (
    DTYPES,
    RNG,
    KernelTest,
    garbage,
    instantiate,
    integers,
    product,
    shifted,
)

import harness

ENGINES = ("tma", "cp_async", "threads")

# The corner of the source, the corner of the target, and the size.
WINDOWS = [
    (0, 0, 0, 0, 32, 64),
    (3, 8, 5, 16, 21, 40),
    (1, 1, 2, 3, 17, 33),
    (16, 32, 0, 1, 16, 32),
    (7, 5, 7, 8, 1, 1),
    (9, 9, 9, 9, 0, 5),
]


def pad(x, shape, value):
    padded = np.full(shape, value, x.dtype)
    padded[: x.shape[0], : x.shape[1]] = x
    return padded


class ViewTest(KernelTest):
    def check_windows(self, element, via, steps=(1, 1), pitches=(192,)):
        def view(array, top, left, rows, columns):
            return array[top :: steps[0], left :: steps[1]][:rows, :columns]

        source = instantiate(
            "window.mlir",
            type=element,
            via=via,
            row_step=steps[0],
            column_step=steps[1],
        )
        dtype = DTYPES[element]
        for kernel in self.default_kernels(source):
            for pitch in pitches:
                for window in WINDOWS:
                    size = window[4:]
                    values = RNG.integers(0, 90, size).astype(dtype)
                    x = np.full((64, pitch), np.nan, dtype)
                    view(x, *window[:2], *size)[:] = values
                    y, tiles = (
                        garbage(64, pitch, dtype=dtype),
                        garbage(48, 64, dtype=dtype),
                    )
                    *_, result, tiles = kernel.run(x, np.int32(window), y, tiles)
                    view(y, *window[2:4], *size)[:] = values
                    with self.subTest(element=element, via=via, window=window):
                        self.assert_equal(result, y)
                        self.assert_equal(tiles, pad(values, tiles.shape, -7))

    def test_offsets_and_sizes_from_memory(self):
        self.check_windows("f16", "", pitches=(192, 191))
        for engine in ENGINES:
            self.check_windows("f32", f"via {engine}")

    def test_steps(self):
        self.check_windows("f32", "", steps=(2, 1))
        self.check_windows("f16", "", steps=(2, 3))

    def test_product_of_nested_views(self):
        for kernel in self.kernels(harness.inputs("view_product.mlir")):
            for first, depth in [(8, 64), (16, 41), (3, 70), (0, 96), (5, 0)]:
                a, b = integers(50, depth), integers(depth, 40)
                planes = np.full((3, 70, 96), np.nan, np.float16)
                matrix = np.full((96, 80), np.nan, np.float16)
                planes[1, 2:52, first : first + depth] = a
                matrix[first : first + depth, 8:48] = b
                c = kernel.run(planes, matrix, 1, first, depth, garbage(64, 64))[-1]
                self.assert_equal(c, pad(product(a, b), (64, 64), 0))

    def test_assumptions_let_tma_store_to_a_view(self):
        x, y = RNG.integers(0, 90, (32, 96), np.int32), garbage(40, 96, dtype="i4")
        for kernel in self.default_kernels(harness.inputs("aligned_view.mlir")):
            for first, width in [(0, 96), (12, 64), (4, 0)]:
                expected = y.copy()
                expected[3:35, first : first + width] = x[:, :width]
                self.assert_equal(kernel.run(x, np.array(first), width, y)[3], expected)
            refusal = r"status 1:[\s\S]*the width must be whole tiles"
            with self.assertRaisesRegex(harness.RunError, refusal):
                kernel.run(x, np.array(12), 44, y)
            fault = r"status 3:[\s\S]*the first column must be a multiple of 4"
            with self.assertRaisesRegex(harness.RunError, fault):
                kernel.run(x, np.array(13), 64, y)


class PaddingTest(KernelTest):
    def check(self, engine, element, nan, minus_infinity, place=np.asarray):
        source = instantiate(
            "padding.mlir",
            via=engine,
            type=element,
            nan=nan,
            minus_infinity=minus_infinity,
        )
        for kernel in self.default_kernels(source):
            # The first has whole tiles, and each has some wholly outside.
            for shape in [(35, 64), (20, 40), (0, 8)]:
                x = RNG.integers(1, 90, shape).astype(DTYPES[element])
                y = garbage(5, 64, 64, dtype=x.dtype)
                y = kernel.run(place(x), 0.5, y)[2]
                values = 0, np.nan, -np.inf, -7, 0.5
                self.assert_equal(y, [pad(x, (64, 64), value) for value in values])

    def test_engines(self):
        for engine in ENGINES:
            with self.subTest(engine=engine):
                self.check(engine, "f32", "0x7FC00000", "0xFF800000")

    def test_narrow_elements(self):
        self.check("tma", "bf16", "0x7FC0", "0xFF80")
        self.check("cp_async", "f16", "0x7E00", "0xFC00", shifted)


class ListTest(KernelTest):
    def check(self, element, outside):
        source = instantiate("listed_rows.mlir", type=element)
        for kernel in self.kernels(source):
            for depth in (136, 67):
                a, b = integers(50, depth), integers(depth, 90)
                # Rows may repeat when loaded, but not when stored.
                sources, columns = RNG.integers(0, 50, 100), RNG.integers(0, 90, 64)
                targets = RNG.permutation(120)[:100]
                expected = garbage(120, 64)
                rows = a[sources]
                sources[[3, 64, 99]], rows[[3, 64, 99]] = [-1, 50, outside], 1
                expected[targets[3:]] = product(rows, b[:, columns])[3:]
                targets[:3] = -1, 120, outside

                lists = (x.astype(DTYPES[element]) for x in (sources, columns, targets))
                c = kernel.run(a, b, *lists, garbage(120, 64))[-1]
                self.assert_equal(c, expected)

    def test_listed_rows_feed_a_ring(self):
        self.check("i32", outside=-(2**31))

    def test_positions_of_64_bits(self):
        self.check("i64", outside=2**32 + 1)


if __name__ == "__main__":
    unittest.main()
