# RUN: %python %s
"""The tensor programs in examples/."""

import re
import unittest

import numpy as np
from programs import ProgramTest, emit, run

from harness import TARGETS, example, to_bf16

PROJECTION = example("prefill_projection.mlir")

INSERT = re.compile(r"    %next = tensor.insert_slice .*\n.*\n")
INSIDE = (
    INSERT.sub("", PROJECTION)
    .replace("%tile = tile.scope -> !tile", "%next = tile.scope -> !out")
    .replace(
        "      tile.yield %product : !tile",
        INSERT.search(PROJECTION)[0]
        .replace("%next", "%all")
        .replace("%tile", "%product")
        + "tile.yield %all : !out",
    )
)


def reduced(source):
    return source.replace("5120", "192").replace("16x128x", "3x40x")


class ProjectionTest(ProgramTest):
    def assert_writes_in_place(self, source, strides):
        text = emit(source, "tile")
        (parameters,) = re.findall(r"tile.kernel @\w+\((.*)\)", text)
        self.assertIn(f"memref<16x64xf32, strided<{strides}, offset: ?>>", parameters)
        self.assertEqual(text.count("tile.launch"), 1)
        self.assertNotRegex(text, "memref.alloc|memref.copy")

    def test_the_parameter_has_the_strides_of_the_slice(self):
        for source in (PROJECTION, INSIDE):
            self.assert_writes_in_place(source, [5120, 1])
            wider = source.replace("16x128x5120", "16x128x8192")
            self.assert_writes_in_place(wider, [8192, 1])

    def test_a_destination_of_rank_two(self):
        source = PROJECTION.replace("16x128x5120", "16x8192").replace(
            "[%b, %p, %q] [1, 16, 64] [1, 1, 1]", "[0, %q] [16, 64] [1, 1]"
        )
        self.assert_writes_in_place(source, [8192, 1])

    def test_full_size_compiles_to_tensor_cores(self):
        for target in TARGETS:
            self.assertRegex(emit(PROJECTION, "ptx", target), r"wgmma|mma\.sync")

    def test_numbers(self):
        x, w = (to_bf16(self.random.normal(size=(n, 192))) for n in (16, 192))
        out = self.integers(3, 40, 192)
        outside = np.ones(out.shape, bool)
        outside[1, 7:23] = False
        for target in TARGETS:
            after, inside = (
                run(reduced(source), x, w, out, 1, 7, target=target)
                for source in (PROJECTION, INSIDE)
            )
            (result,) = after.results
            np.testing.assert_allclose(result[1, 7:23], x @ w, atol=1e-4)
            np.testing.assert_array_equal(result[outside], out[outside])
            self.assertEqual(result.tobytes(), after.arguments[2].tobytes())
            self.assertEqual(result.tobytes(), inside.results[0].tobytes())


class ModelTest(ProgramTest):
    def normal(self, *shape, scale=1.0, dtype=np.float16):
        return self.random.normal(scale=scale, size=shape).astype(dtype)

    def assert_products_are_as_in_gemm(self, source, count):
        marks = r"cp\.async\.bulk\.tensor\.\dd\.shared::c\w+\.global|wgmma\.mma_async"
        marks += r"|mma\.sync|setmaxnreg|mbarrier\.try_wait"

        def find_paths(text, target):
            entries = emit(text, "ptx", target).split(".entry ")[1:]
            return [
                {re.sub(r"\.\dd.*", "", mark) for mark in re.findall(marks, entry)}
                for entry in entries
                if "mma" in entry and "_general" not in entry.split("(")[0]
            ]

        for target in TARGETS:
            (wanted,) = find_paths(example("gemm.mlir"), target)
            self.assertIn("cp.async.bulk.tensor", wanted)
            paths = find_paths(source, target)
            self.assertEqual(len(paths), count)
            for path in paths:
                self.assertEqual(path | {"setmaxnreg"}, wanted | {"setmaxnreg"})

    def test_mlp(self):
        source = example("mlp.mlir")
        self.assert_products_are_as_in_gemm(source, 2)
        # TMA can serve the first sizes, and not the second.
        for rows, inner, hidden, columns in (150, 96, 264, 72), (5, 33, 17, 3):
            x = self.normal(rows, inner)
            w1 = self.normal(inner, hidden, scale=0.1)
            w2 = self.normal(hidden, columns, scale=0.1)
            b1, b2 = (self.normal(n, dtype=np.float32) for n in (hidden, columns))
            h = np.maximum(x.astype(float) @ w1 + b1, 0).astype(np.float16)
            y = h.astype(float) @ w2 + b2
            self.check(source, [x, w1, b1, w2, b2], y, kernels=2, tolerance=2e-3)

    def test_attention(self):
        source = example("attention_block.mlir")
        self.assert_products_are_as_in_gemm(source, 2)
        for heads, queries, keys in (2, 136, 200), (1, 3, 37):
            q = self.normal(heads, queries, 64)
            k, v = (self.normal(heads, keys, 64) for _ in range(2))
            weights = np.exp(q.astype(float) @ k.transpose(0, 2, 1) / 8)
            o = weights / weights.sum(-1, keepdims=True) @ v
            self.check(source, [q, k, v], o, kernels=3, tolerance=2e-3)


if __name__ == "__main__":
    unittest.main()
