# RUN: %python %s
"""What overlaps or shortens the steps of a loop changes no result.

The harness refuses any diagnostic, so each of these schedules is also proved.
"""

import operator
import unittest

import numpy as np
from common import RNG, KernelTest, edit, garbage, instantiate, integers, product

import harness


class ChainTest(KernelTest):
    def check(self, **hints):
        source = harness.with_hints(harness.inputs("chained.mlir"), **hints)
        for kernel in self.default_kernels(source):
            for steps in (0, 1, 2, 7):
                q = integers(130, 64)
                k, v = integers(2, 64 * steps, 64)
                o = kernel.run(q, k, v, garbage(130, 64))[3]
                self.assert_equal(o, product(product(q, k.T), v))

    def test_stages(self):
        for stages in (1, 2, 3):
            self.check(stages=stages, multiprocessors=1)

    def test_pairs(self):
        self.check(stages=2, multicast=True, multiprocessors=2)

    def test_attention_has_the_same_bits(self):
        q, k, v = RNG.uniform(-2, 2, (3, 1, 1, 400, 128)).astype(np.float16)
        schedules = [
            {"overlap": False, "persistent": False},
            {"multiprocessors": 1},
            {"pingpong": True},
        ]
        for name in ("attention.mlir", "attention_causal.mlir"):
            sources = [
                harness.with_hints(harness.example(name), **each) for each in schedules
            ]
            for target in self.targets:
                results = {
                    harness.compile_kernel(source, target).run(q, k, v, q)[3].tobytes()
                    for source in sources
                }
                self.assertEqual(len(results), 1, f"{name} on {target}")


def fill_values(cursor, step):
    return f"""%v = ring.acquire %values[{cursor}] : !ring
    ring.fill %v from %v_tiles[{step}, %c0] via cp_async : !tiles
    ring.commit %values[{cursor}] : !ring"""


class ChainByHandTest(KernelTest):
    def check(self, edits):
        source = harness.inputs("chain_by_hand.mlir")
        for old, new in edits.items():
            source = edit(source, old, new)
        q, (k, v) = integers(64, 64), integers(2, 5, 64, 64)
        arguments = q, k.reshape(-1, 64), v.reshape(-1, 64), garbage(64, 64), garbage(5)
        for kernel in self.default_kernels(source):
            expected = product(2 * product(q, k), v).sum(0)
            self.assert_equal(kernel.run(*arguments)[3], expected)

    def test_a_wait_stays_before_the_read_that_it_orders(self):
        self.check({"// After the keys.": fill_values("%at", "%j")})

    def test_a_producer_that_needs_its_stage_back_early(self):
        ahead = "%j1 = arith.addi %j, %c1 : index\n" + fill_values("%next", "%j1")
        self.check(
            {
                "// Before the loop.": fill_values("%start", "%c0").replace(
                    "%v ", "%first "
                ),
                "// Before the keys.": ahead,
                "memref.load %S[%j] : memref<?xf32>": "arith.constant 2.0 : f32",
                "// After the loop.": "%last = ring.wait %values[%end] : !ring\n"
                "ring.release %values[%end] : !ring",
            }
        )


class MaskTest(KernelTest):
    def check(self, predicate, compare, dtype, shows):
        sides = "%term, %zero" if shows else "%zero, %term"
        source = instantiate("masked_sum.mlir", predicate=predicate, sides=sides)
        a, b = integers(64, 64), integers(6, 64, 64)
        ahead = np.arange(64) - np.arange(64)[:, None]
        for kernel in self.default_kernels(source):
            # The bound passes each end of the span. Two of the spans wrap.
            for offset in (0, 1000, 2**31 - 10):
                for start in (-66, 61):
                    first = int(np.int64(offset + start).astype(np.int32))
                    bounds = (first + np.arange(6)).astype(dtype)[:, None, None]
                    mask = compare((ahead + offset).astype(dtype), bounds)
                    arguments = a, b.reshape(-1, 64), garbage(64, 64), offset, first, 1
                    expected = (product(a, b) * (mask == shows)).sum(0)
                    self.assert_equal(kernel.run(*arguments)[2], expected)

    def test_signed(self):
        self.check("slt", operator.lt, np.int32, shows=True)
        self.check("sle", operator.le, np.int32, shows=False)

    def test_unsigned(self):
        self.check("uge", operator.ge, np.uint32, shows=True)
        self.check("ugt", operator.gt, np.uint32, shows=False)


class StepTest(KernelTest):
    def check_gemm(self, source):
        for kernel in self.default_kernels(source):
            for k in (0, 8, 40, 96, 200):
                self.check_gemm_bias_relu(kernel, 70, 72, k)

    def test_merged_steps_may_pass_the_end(self):
        source = harness.example("gemm_bias_relu.mlir").replace("256", "64")
        self.check_gemm(harness.with_hints(source, merge=3))

    def test_reserved_memory_leaves_no_room_to_merge(self):
        reserve = "%bytes = arith.constant 70000 : index\ntile.reserve_shared %bytes\n"
        source = harness.example("gemm_bias_relu.mlir").replace("256", "64")
        self.check_gemm(edit(source, "%m = gpu", f"{reserve}%m = gpu"))

    def test_fragments_of_no_step_leave_no_trace(self):
        # A first step that multiplied infinities by zeros would give NaN.
        a, b = np.full((8, 40), np.inf, np.float16), np.ones((40, 8), np.float16)
        for kernel in self.default_kernels(harness.example("gemm_bias_relu.mlir")):
            c = kernel.run(a, b, np.zeros(8, "f4"), garbage(8, 8, dtype="f2"))[3]
            self.assert_equal(c, np.full((8, 8), np.inf))

    def test_cache_hints(self):
        source = harness.example("gemm_bias_relu.mlir")
        source = edit(source, "%a_tiles[%m, %k]", "%a_tiles[%m, %k] evict last")
        self.check_gemm(
            edit(source, "%c_tiles[%m, %n]", "%c_tiles[%m, %n] evict first")
        )


if __name__ == "__main__":
    unittest.main()
