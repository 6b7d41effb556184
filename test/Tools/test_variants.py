# RUN: %python %s
"""What tile-compile makes of a kernel that has a general variant."""

import json
import subprocess
import unittest


def fill(name, hints="", extent=64):
    tiles = f"!tile.partition<{extent}, memref<?xf32>>"
    return f"""
      tile.kernel @{name}(%X: memref<?xf32>, %i: index) attributes {{{hints}}} {{
        %tiles = tile.partition %X : {tiles}
        %ones = arith.constant dense<1.0> : tensor<{extent}xf32>
        tile.store %ones, %tiles[%i] : {tiles}
      }}"""


def compile_source(source):
    return subprocess.run(
        ["tile-compile", "-"], input=source, capture_output=True, text=True
    )


def list_variants(source):
    """Returns, by kernel, whether each variant has a tensor map, and its cluster."""

    def describe(variant):
        kinds = {parameter["kind"] for parameter in variant["parameters"]}
        return "tensor_map" in kinds, variant["cluster"][0]

    bundle = json.loads(compile_source(source).stdout)
    return [
        (kernel["name"], [describe(variant) for variant in kernel["variants"]])
        for kernel in bundle["kernels"]
    ]


class VariantsTest(unittest.TestCase):
    def test_each_kernel_keeps_its_own(self):
        self.assertEqual(
            list_variants(fill("a") + fill("a_general", "tma = false") + fill("b")),
            [
                ("a", [(True, 1), (False, 1)]),
                ("a_general", [(False, 1)]),
                ("b", [(True, 1), (False, 1)]),
            ],
        )

    def test_clusters_are_given_up_before_the_copy_engine(self):
        self.assertEqual(
            list_variants(fill("a", "cluster = 2")),
            [("a", [(True, 2), (True, 1), (False, 2), (False, 1)])],
        )

    def test_an_error_in_both_is_given_once(self):
        result = compile_source(fill("a", "warps = 1", extent=40960))
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("error: each thread would hold"), 1)


if __name__ == "__main__":
    unittest.main()
