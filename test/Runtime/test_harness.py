# RUN: %python %s
"""The package that the execution tests use."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from Inputs.programs import install_tools

import harness


class HarnessTest(harness.ExecutionTest):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        install_tools(folder / "bin")
        self.log = folder / "log"
        variables = {"PATH": str(folder / "bin"), "COMPILER_LOG": str(self.log)}
        self.enterContext(mock.patch.dict(os.environ, variables))

    def test_run_returns_every_argument(self):
        self.assertEqual(self.targets, ("sm_90a", "sm_120a"))
        for target in self.targets:
            kernel = harness.compile_kernel("echo", target)
            for value in -0.1, np.float32(-0.1), 3:
                before = np.ones(2)
                after, scalar = kernel.run(before, value, grid=(1, 1))
                self.assertEqual(after.tolist(), [float(value), 1])
                self.assertEqual(before.tolist(), [1, 1])
                self.assertIs(scalar, value)

    def test_options_are_passed_and_results_cached(self):
        for stages in 1, 2, 1:
            harness.compile_kernel(
                "echo", "sm_90a", stages=stages, warp_specialize=False
            )
        self.assertEqual(
            self.log.read_text().splitlines(),
            [
                f"--target=sm_90a --stages={stages} --warp-specialize=false --emit=bundle -o"
                for stages in (1, 2)
            ],
        )

    def test_any_diagnostic_fails(self):
        with self.assertRaisesRegex(
            harness.CompileError, "exited with 1:\nerror: no gemm"
        ):
            harness.compile_kernel("gemm", "sm_90a")
        with self.assertRaisesRegex(harness.CompileError, "warning: spills"):
            harness.compile_kernel("echo spills", "sm_90a")

    def test_flags_are_passed_and_part_of_the_key(self):
        for flag in "-O0", "-O1", "-O0":
            harness.compile_kernel("echo", "sm_90a", flags=[flag])
        self.assertEqual(
            self.log.read_text().splitlines(),
            [f"--target=sm_90a {flag} --emit=bundle -o" for flag in ("-O0", "-O1")],
        )

    def test_only_matching_warnings_are_allowed(self):
        source = "echo spills stalls"
        kernel = harness.compile_kernel(source, "sm_90a", allow_warning="pill|^stall")
        self.assertTrue(kernel.bundle.exists())
        for pattern in "spills", "mlir", "see here", None:
            with self.assertRaisesRegex(harness.CompileError, "warning: stalls"):
                harness.compile_kernel(source, "sm_90a", allow_warning=pattern)
        with self.assertRaisesRegex(harness.CompileError, "error: no gemm"):
            harness.compile_kernel("gemm spills", "sm_90a", allow_warning="")

    def test_a_refused_launch_fails(self):
        kernel = harness.compile_kernel("nothing", "sm_90a")
        with self.assertRaisesRegex(harness.RunError, "(?s)status 1:.*must be i32"):
            kernel.run(np.ones(2))

    def test_schedules_must_agree(self):
        kernel = harness.compile_kernel("race", "sm_90a")
        with self.assertRaisesRegex(harness.RunError, "argument 0 differs between"):
            kernel.run(np.zeros(1, np.int32))

    def test_one_schedule(self):
        kernel = harness.compile_kernel("race", "sm_90a")
        for schedule, last in zip(harness.SCHEDULES, (1, 0), strict=True):
            launch = kernel.launch(np.zeros(1, np.int32), schedule=schedule)
            self.assertEqual(launch, harness.Launch([last], "", 0, None))

    def test_the_variant_is_reported(self):
        kernel = harness.compile_kernel("poke", "sm_90a")
        for blocks, variant in (4, 0), (3, 1):
            launch = kernel.launch(np.zeros((1, 1), np.int8), 0, grid=[blocks])
            self.assertEqual((launch.variant, launch.symbol), (variant, "poke"))
            self.assertEqual(launch.values[0].tolist(), [[1]])

    def test_views(self):
        kernel = harness.compile_kernel("poke", "sm_90a")
        base = np.arange(15, dtype=np.int8).reshape(3, 5)
        after, _ = kernel.run(harness.sliced(base, np.s_[1:, 1::2]), 7, grid=[1])
        self.assertEqual(after.tolist(), [[6, 8], [11, 1]])
        huge = harness.embedded(base[1:2], (2**30, 5))
        after, _ = kernel.run(huge, 5 * 2**30 - 1, grid=[1])
        self.assertEqual(after.tolist(), [[5, 6, 7, 8, 1]])

    def test_an_opaque_argument_takes_the_type_of_its_data(self):
        kernel = harness.compile_kernel("raw", "sm_90a")
        base = np.zeros((3, 2), np.int32)
        for arg in base[1:], harness.sliced(base, np.s_[1:]):
            after, _ = kernel.run(arg, 9)
            np.testing.assert_array_equal(
                after, np.int32([[0, 0], [256, 0]]), strict=True
            )

    def test_hints_join_or_replace_the_kernels_own(self):
        source = "tile.kernel @k(%A: f32,\n   %B: f32) {\n}\n"
        source = harness.with_hints(source, warps=4, tma=False)
        source = harness.with_hints(source, warps=8, band=2)
        self.assertIn("f32) attributes {tma = false, warps = 8, band = 2} {\n", source)

    def test_to_bf16(self):
        for value, rounded in [
            (257, 256),
            (259, 260),
            (-257 - 2**-30, -258),
            (3 * 2.0**-134, 2.0**-132),
            (3.4e38, np.inf),
            (np.nan, np.nan),
        ]:
            np.testing.assert_array_equal(
                harness.to_bf16([value]), np.float32([rounded]), strict=True
            )

    def test_to_fp8(self):
        values = [1.0625, 1.0625001, 1.125, 3 * 2**-10, -465, 1e9, -np.inf, np.nan]
        for rounding, rounded in [
            (harness.to_e4m3, [1, 1.125, 1.125, 2**-8, -448, 448, -448, np.nan]),
            (harness.to_e5m2, [1, 1, 1, 3 * 2**-10, -448, 57344, -np.inf, np.nan]),
        ]:
            np.testing.assert_array_equal(
                rounding(values), np.float32(rounded), strict=True
            )


if __name__ == "__main__":
    unittest.main()
