# RUN: %python %s
"""Ops that make tiles or move their elements."""

import unittest

import numpy as np
from common import RNG
from functions import Accumulated, FunctionTest

import harness


def rearranged(x, row, column):
    def part(rows, columns):
        top, left = np.clip([row, column], 0, [64 - rows, 96 - columns])
        return x[top : top + rows, left : left + columns]

    turned = x.reshape(2, 4, 8, 8, 12).transpose(3, 0, 4, 1, 2)
    corner = np.broadcast_to(x[None, 58:, None, 88:], (3, 6, 5, 8))
    return {
        "reshape": [x.reshape(96, 64), x.ravel()],
        "permute_five_dimensions": [turned.reshape(64, 96)],
        "swap_neighbours": [x[:, np.arange(96) ^ 1]],
        "swap_halves": [np.roll(x, 48, 1)],
        "stack_odd_parts": [np.vstack([x[3:8, 17:27], x[17, 3:13], x[61:, :10]])],
        "extract_at_run_time": [part(16, 40), part(1, 1).item()],
        "repeat_a_corner": [corner, x[58, 88]],
    }


class ShapeTest(FunctionTest):
    def test_iota(self):
        expected = {
            "each_dimension": list(np.indices((3, 20, 48))),
            "five_dimensions": [np.indices((2, 3, 4, 5, 6))[3]],
            "wrapped": [np.arange(300)],
            "indices": [np.arange(100)],
        }
        self.check_functions(harness.inputs("iota.mlir"), [], expected)

    def check_rearranged(self, wrap, warps):
        source = harness.inputs("rearrange.mlir")
        x = RNG.integers(-2048, 2048, (64, 96))
        for offsets in [(5, 19), (-1, 2**32), (60, 57)]:
            expected = rearranged(x, *offsets)
            self.check_functions(source, [wrap(x), *offsets], expected, warps)

    def test_loaded_tile(self):
        self.check_rearranged(np.asarray, warps=6)

    def test_accumulator(self):
        self.check_rearranged(Accumulated, warps=4)


if __name__ == "__main__":
    unittest.main()
