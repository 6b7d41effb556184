# RUN: %python %s
"""Blocks that reach into their peers."""

import re
import unittest

import numpy as np
from common import garbage, place_of
from copy_engine import EngineTest, expand_input, numbers, ptx_of

import harness


class ClustersTest(EngineTest):
    def test_multicast_from_a_block_that_finishes_early(self):
        x = numbers(3, 64)
        for kernel in self.both_levels(expand_input("early_exit.mlir")):
            for sender in (0, 1):
                y = kernel.run(x, garbage(3, 64), sender, grid=(6,))[1]
                self.assert_equal(y, x)

    def test_grid_of_partial_clusters(self):
        refusal = "(?s)status 1.*cluster"
        for kernel in self.builds(expand_input("early_exit.mlir")):
            with self.assertRaisesRegex(harness.RunError, refusal):
                kernel.run(numbers(3, 64), garbage(3, 64), 0, grid=(5,))
        for kernel in self.builds(expand_input("neighbours.mlir")):
            with self.assertRaisesRegex(harness.RunError, refusal):
                kernel.run(*garbage(2, 6, 4, dtype=np.int32), 8)

    def test_reads_writes_arrivals_and_split_barriers(self):
        x = numbers(2, 4, 4, dtype=np.int32)
        for kernel in self.both_levels(expand_input("neighbours.mlir")):
            y = kernel.run(x.reshape(8, 4), garbage(8, 4, dtype=np.int32), 8)[1]
            self.assert_equal(y, np.roll(x, 1, axis=1).reshape(8, 4))

    def test_send_right_after_the_init(self):
        x = numbers(2, 64, dtype=np.int32)
        # The peer's engine reads what this block's threads wrote.
        fenced = r"(?s)st\.shared.*fence\.proxy\.async.*cluster\.arrive.*cp\.reduce"
        for kernel in self.both_levels(expand_input("exchange.mlir")):
            y = kernel.run(x.ravel(), garbage(128, dtype=np.int32))[1]
            self.assert_equal(y, np.tile(x.sum(0), 2))
            self.assertTrue(re.search(fenced, ptx_of(kernel)), self.variant)

    def test_own_pointer_by_way_of_the_cluster(self):
        x = numbers(2, 4, dtype=np.int32)
        for kernel in self.both_levels(expand_input("laundered.mlir")):
            self.assert_equal(kernel.run(x, garbage(2, 4, dtype=np.int32), 0)[1], x)

    def test_laundered_pointer_faults(self):
        if not self.on_simulator:
            self.skipTest("a GPU does not check the promise")
        source = expand_input("laundered.mlir")
        place = place_of(source, "tma.bulk_load")
        fault = f"(?s)status 3.*{place}.*in another block of the cluster"
        for kernel in self.both_levels(source):
            with self.assertRaisesRegex(harness.RunError, fault):
                kernel.run(*garbage(2, 2, 4, dtype=np.int32), 1)


if __name__ == "__main__":
    unittest.main()
