# RUN: %python %s
"""Schedules written in the ring and tma dialects, right and wrong."""

import unittest

from common import KernelTest, edit, garbage, integers, product

import harness

TMA_GEMM = harness.example("gemm_tma.mlir")
WAIT = "tma.wait %full parity %parity\n"
RELEASE = "tma.elect warp {\n          tma.arrive %empty\n        }\n"


class HandWrittenTest(KernelTest):
    def check_gemm(self, source):
        for kernel in self.kernels(source, specialize=[True]):
            for size in [(129, 264, 328), (1, 8, 8), (8, 8, 0)]:
                self.check_gemm_bias_relu(kernel, *size)

    def test_ring(self):
        self.check_gemm(harness.example("gemm_ring.mlir"))

    def test_ring_of_two_warpgroups(self):
        source = harness.example("gemm_ring.mlir").replace("256", "128")
        self.check_gemm(edit(source, "warps 8 registers 232", "warps 4 registers 232"))

    def test_tma(self):
        self.check_gemm(TMA_GEMM)

    def test_consumers_take_turns(self):
        for kernel in self.kernels(harness.inputs("turns.mlir"), specialize=[True]):
            for count in (1, 11):
                a, b = integers(2, count, 64, 64)
                y = garbage(count * 64, 64)
                y = kernel.run(a.reshape(-1, 64), b.reshape(-1, 64), y)[2]
                self.assert_equal(y, product(a, 2 * b).reshape(-1, 64))

    def test_consumers_share_stages(self):
        a, b = integers(300, 32), integers(32, 128)
        source = harness.inputs("shared_stage.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            self.assert_equal(kernel.run(a, b, garbage(300, 128))[2], product(a, b))

    def test_double_buffer_around_a_product_in_flight(self):
        if "sm_90a" not in self.targets:
            self.skipTest("needs wgmma")
        self.variant = "sm_90a"
        a, b = integers(128, 384), integers(384, 64)
        kernel = harness.compile_kernel(harness.inputs("double_buffer.mlir"), "sm_90a")
        self.assert_equal(kernel.run(a, b, garbage(128, 64))[2], product(a, b))

    def test_one_thread_acts_for_its_role(self):
        x = integers(32, 32, dtype="f4")
        for kernel in self.kernels(harness.inputs("relay.mlir"), specialize=[True]):
            for array in kernel.run(x, *[garbage(32, 32)] * 3, grid=(1,)):
                self.assert_equal(array, x)

    def test_stage_handed_back_by_a_negative_advance(self):
        x = integers(1024, dtype="i4")
        source = harness.inputs("handed_back.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            _, y, z = kernel.run(x, -1 - x, -1 - x[512:640])
            self.assert_equal(y, x)
            self.assert_equal(z, x[512:640])

    def test_skipped_store_still_counts_as_a_group(self):
        x = integers(1024, dtype="i4")
        source = harness.inputs("skipped_stores.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            y = kernel.run(x, -1 - x)[1]
            self.assert_equal(y[:128], x[:128])
            self.assert_equal(y[128:], -1 - x[128:])

    def check_race(self, source, k):
        if not self.on_simulator:
            self.skipTest("a GPU need not lose a race")
        for kernel in self.kernels(source, specialize=[True]):
            with self.assertRaisesRegex(
                harness.RunError, r"status 3:[\s\S]*\(kernel.mlir.*: race: "
            ):
                self.check_gemm_bias_relu(kernel, 128, 256, k)

    def test_missing_wait(self):
        # Two steps need no release. Without it, nothing can hang instead.
        source = edit(TMA_GEMM, RELEASE, "\n")
        for kernel in self.kernels(source, specialize=[True]):
            self.check_gemm_bias_relu(kernel, 128, 256, 64)
        self.check_race(edit(source, WAIT, "\n"), k=64)

    def test_release_one_step_early(self):
        source = edit(edit(TMA_GEMM, RELEASE, "\n"), WAIT, WAIT + RELEASE)
        self.check_race(source, k=320)

    def test_missing_release(self):
        if not self.on_simulator:
            self.skipTest("a GPU would hang")
        for kernel in self.kernels(edit(TMA_GEMM, RELEASE, "\n"), specialize=[True]):
            with self.assertRaisesRegex(harness.RunError, r"status 3:[\s\S]*deadlock"):
                self.check_gemm_bias_relu(kernel, 8, 8, 128)


if __name__ == "__main__":
    unittest.main()
