# RUN: %python %s
"""Plain copies, bulk groups, slices and proxy fences."""

import unittest

import numpy as np
from common import edit, garbage
from copy_engine import EngineTest, expand_input, numbers, ptx_of

LOAD = "tma.bulk_load %part[%block, %c8] to {} count %count signal {} : !part to {}"
OWN = "!own, !tma.mbarrier"
LOCAL = LOAD.format("%buffer", "%full evict first", OWN)
MULTICAST = LOAD.format("%buffer", "%full multicast %mask evict last", OWN)
PEER = f"""%theirs = tma.peer %buffer[%next] : !any
    %signal = tma.peer %full[%next] : !any_mbarrier
    {LOAD.format("%theirs", "%signal", "!any, !any_mbarrier")}"""


class BulkLoadTest(EngineTest):
    def check(self, load, space, launches):
        """Each launch lists, for each block, the one that loads for it, or None."""
        x = numbers(2, 8, 544, dtype=np.float16)
        for kernel in self.both_levels(expand_input("bulk_load.mlir", load=load)):
            self.assertIn(f"cp.async.bulk.shared::{space}.global", ptx_of(kernel))
            for count, senders in launches:
                pairs = [(b, s) for b, s in enumerate(senders) if s is not None]
                mask = sum(1 << block for block, _ in pairs)
                sending = sum({1 << sender for _, sender in pairs})
                y = garbage(4, count, dtype=np.float16)
                result = kernel.run(x, y, mask, sending)[1]
                for block, sender in pairs:
                    y[block] = x[1, 2 * sender + 1, 24 : 24 + count]
                self.assert_equal(result, y)

    def test_local(self):
        self.check(LOCAL, "cta", [(8, [0, 1, 2, 3]), (512, [None, 1, None, 3])])

    def test_peer(self):
        self.check(PEER, "cluster", [(40, [3, 2, 1, 0]), (512, [None, None, None, 0])])

    def test_multicast(self):
        self.check(MULTICAST, "cluster", [(40, [2] * 4), (512, [None, 0, None, 0])])


class GroupsTest(EngineTest):
    def check(self, kernel):
        x = numbers(64, dtype=np.int32)
        _, y, z = kernel.run(x, *garbage(2, 7, 64, dtype=np.int32))
        self.assert_equal(y, x + np.arange(7)[:, None])
        self.assert_equal(z, y)

    def test_one_group_in_flight(self):
        source = expand_input("store_groups.mlir", pending=1, more="")
        for kernel in self.both_levels(source):
            self.check(kernel)
            self.assertRegex(ptx_of(kernel), r"wait_group\.read\s+1;")

    def test_empty_group_counts(self):
        more = "tma.store_group {\n}"
        for kernel in self.both_levels(
            expand_input("store_groups.mlir", pending=3, more=more)
        ):
            self.check(kernel)

    def test_proxy_fences(self):
        source = expand_input("store_groups.mlir", pending=1, more="")
        write = "tile.write %sum, %view : !view"
        fences = {
            "block": ".shared::cta",
            "cluster": ".shared::cluster",
            "global": ".global",
            "all": "",
        }
        added = "".join(f"\ntma.proxy_fence of {memory}" for memory in fences)
        source = edit(source, write, write + added)
        source = edit(source, "warps = 2", "warps = 2, cluster = 1")
        for kernel in self.builds(source):
            self.check(kernel)
            for space in fences.values():
                self.assertIn(f"fence.proxy.async{space};", ptx_of(kernel))


class SlicesTest(EngineTest):
    def test_slices(self):
        x = numbers(32, 128, dtype=np.float16)
        for axis, parts, layout in [
            (0, 4, "order [1, 0]"),
            (1, 2, "order [1, 0] swizzle 128"),
            (1, 4, "order [1, 0] swizzle 32"),
        ]:
            first, *others = np.split(x, parts, axis)
            rows, columns = first.shape
            source = expand_input(
                "slices.mlir",
                layout=layout,
                part=f"{rows}x{columns}xf16",
                parts=parts,
                down=rows * (1 - axis),
                right=columns * axis,
            )
            for kernel in self.builds(source, layout):
                y = kernel.run(x, garbage(32, 128, dtype=np.float16))[1]
                self.assert_equal(y, np.concatenate([first, *others[::-1]], axis))


if __name__ == "__main__":
    unittest.main()
