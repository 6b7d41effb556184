# RUN: %python %s
"""Wherever a block's own pointer comes from, a load through it is CTA-local."""

import re
import unittest

import numpy as np
from common import edit, garbage
from copy_engine import EngineTest, expand, expand_input, numbers, ptx_of

import harness

SHAPES = [(601,), (35, 68), (5, 9, 36), (3, 5, 5, 36), (3, 3, 3, 5, 36)]

# Each defines %tile and %full. No example's tile has more than 32 KiB.
STATIC = """
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier"""
DYNAMIC = """
  %reserved = arith.constant 33792 : index
  %past = arith.constant 1024 : index
  tile.reserve_shared %reserved
  %tile = tma.dynamic_shared[%past] : !tile
  %full = tma.dynamic_shared : !tma.mbarrier"""
BYTE_OFFSET = """
  %near = arith.constant 24 : index
  %far = arith.constant 128 : index
  %raw = tma.alloc count 32896 align 128 : !tma.ptr<i8>
  %raw_tile = tma.byte_offset %raw[%far] : !tma.ptr<i8>
  %raw_full = tma.byte_offset %raw[%near] : !tma.ptr<i8>
  %tile = tma.cast %raw_tile : !tma.ptr<i8> to !tile
  %full = tma.cast %raw_full : !tma.ptr<i8> to !tma.mbarrier"""
OWN = STATIC.replace("%", "%own_")
UNCHECKED = f"""{OWN}
  %any_tile = tma.to_generic %own_tile : !tile
  %any_full = tma.to_generic %own_full : !tma.mbarrier
  %tile = tma.from_generic_unchecked %any_tile : !tile
  %full = tma.from_generic_unchecked %any_full : !tma.mbarrier"""
RETURNED = f"""{OWN}
  %full, %tile = func.call @swap(%own_tile, %own_full)
      : (!tile, !tma.mbarrier) -> (!tma.mbarrier, !tile)"""

HELPERS = """
func.func private @swap(%tile: !tile, %full: !tma.mbarrier) -> (!tma.mbarrier, !tile)
    attributes {no_inline} {
  // LLVM drops a call whose results it knows, and does not know this zero.
  %zero = gpu.block_id z
  %same_tile = tma.byte_offset %tile[%zero] : !tile
  %same_full = tma.byte_offset %full[%zero] : !tma.mbarrier
  return %same_full, %same_tile : !tma.mbarrier, !tile
}
func.func private @fetch(%from: !map, %tile: !tile, %full: !tma.mbarrier, $parameters)
    attributes {no_inline} {
  $load
  return
}
tile.kernel"""


def copy_with(rank, origin):
    """Returns the example of that rank, with its pointers from `origin`."""
    source = harness.example(f"copy_{rank}d.mlir")
    if origin is STATIC:
        return source
    order = list(reversed(range(rank)))
    source = re.sub(r"(!tma\.(view|map)<\w+)>", rf"\1 order {order}>", source)
    source = edit(source, STATIC, origin)
    if origin is not RETURNED:
        return source
    load, coordinates = re.search(r"tma\.load %from\[(.*)\].*", source).group(0, 1)
    types = ", ".join(["!map", "!tile", "!tma.mbarrier"] + ["i32"] * rank)
    call = f"func.call @fetch(%from, %tile, %full, {coordinates}) : ({types}) -> ()"
    parameters = re.sub(r"%\w+", r"\g<0>: i32", coordinates)
    helpers = expand(HELPERS, parameters=parameters, load=load)
    return edit(edit(source, load, call), "\ntile.kernel", helpers)


class OriginsTest(EngineTest):
    def check(self, origin, helpers=()):
        for rank, shape in enumerate(SHAPES, 1):
            x = numbers(*shape)
            with self.subTest(rank=rank):
                for kernel in self.both_levels(copy_with(rank, origin)):
                    self.assert_equal(kernel.run(x, garbage(*shape))[1], x)
                    ptx = ptx_of(kernel)
                    self.assertIn(f"bulk.tensor.{rank}d.shared::cta.global", ptx)
                    self.assertNotIn(".shared::cluster", ptx)
                    for helper in helpers:
                        self.assert_calls(kernel, helper)

    def test_static(self):
        self.check(STATIC)

    def test_dynamic(self):
        self.check(DYNAMIC)

    def test_byte_offset(self):
        self.check(BYTE_OFFSET)

    def test_unchecked(self):
        self.check(UNCHECKED)

    def test_helper(self):
        self.check(RETURNED, helpers=["fetch", "swap"])

    def test_size_chosen_by_the_launch(self):
        for kernel in self.builds(expand_input("reserved.mlir")):
            # The last is more than a kernel gets without opting in.
            for size in (4, 1000, 20000):
                x, spare = numbers(size), 0
                y = kernel.run(x, garbage(size + 4), spare)[1]
                self.assert_equal(y, np.concatenate([x, x[:4]]))
            for spare in (1 << 18, 1 << 32, -32):
                with self.assertRaisesRegex(harness.RunError, "(?s)status 1.*shared"):
                    kernel.run(numbers(4), garbage(8), spare)


if __name__ == "__main__":
    unittest.main()
