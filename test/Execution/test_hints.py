# RUN: %python %s
"""Hints take effect, and leave exact results as they are."""

import json
import unittest

from common import KernelTest, garbage, instantiate, integers, product

# A tile of A and one of B.
STAGE_BYTES = 8192
# The output then takes no memory of its own.
REUSES_RING = "persistent = false, multicast = false"


class HintTest(KernelTest):
    def check(self, hints="", a_hints="", b_hints="", blocks=(3,)):
        """Returns the manifest of the variant that each launch chose."""
        source = instantiate(
            "hinted.mlir", hints=hints, a_hints=a_hints, b_hints=b_hints
        )
        chosen = []
        for kernel in self.default_kernels(source):
            variants = json.loads(kernel.bundle.read_bytes())["kernels"][0]["variants"]
            for count in blocks:
                a, b = integers(64 * count - 5, 232), integers(232, 64)
                arguments = a, b, garbage(len(a), 64)
                c = product(a, b)
                self.assert_equal(
                    kernel.run(*arguments)[2], c - c.max(1, keepdims=True)
                )
                chosen.append(variants[kernel.launch(*arguments).variant])
        return chosen

    def assert_tensor_maps(self, variants, arguments):
        for variant in variants:
            maps = [p for p in variant["parameters"] if p["kind"] == "tensor_map"]
            self.assertEqual({p["argument"] for p in maps}, arguments)

    def test_warps(self):
        for warps in (2, 8):
            for variant in self.check(f"warps = {warps}, specialize = false"):
                self.assertEqual(variant["block"][0], 32 * warps)

    def test_stages(self):
        for variant in self.check(f"stages = 5, {REUSES_RING}"):
            self.assertEqual(variant["shared_bytes"] // STAGE_BYTES, 5)

    def test_occupancy(self):
        for variant in self.check("occupancy = 3"):
            self.assertLessEqual(3 * variant["block"][0] * variant["registers"], 65536)
            self.assertLessEqual(3 * variant["shared_bytes"], 232448)

    def test_cluster(self):
        chosen = self.check("cluster = 2", blocks=(4, 3))
        sizes = [variant["cluster"][0] for variant in chosen]
        self.assertEqual(sizes, [2, 1] * len(self.targets))

    def test_no_tma(self):
        self.assert_tensor_maps(self.check("tma = false"), set())

    def test_stages_of_a_load(self):
        hints = f"stages = 2, {REUSES_RING}"
        for variant in self.check(hints, a_hints="{stages = 12}"):
            # Twelve tiles of A and two of B.
            self.assertEqual(variant["shared_bytes"] // STAGE_BYTES, 7)

    def test_engine_of_a_load(self):
        self.assert_tensor_maps(self.check(a_hints="via cp_async"), {1, 2})
        self.assert_tensor_maps(self.check(b_hints="via threads"), {0, 2})


if __name__ == "__main__":
    unittest.main()
