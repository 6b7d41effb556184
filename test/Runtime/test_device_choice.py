# RUN: %python %s %build_root/lib %sim_driver
"""How tile-launch finds a driver and chooses a device."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from Inputs.bundles import LaunchTest, array, bundle, kernel, scalar

LIBRARIES = Path(sys.argv[1])
MOCK_DRIVER = str(LIBRARIES / "libTileRingMockGpu.so")
SIM_DRIVER = sys.argv[2]

HOPPER = bundle(kernel("nothing"))
BOTH = bundle(kernel("nothing"), targets=("sm_90a", "sm_120a"))
SIMULATOR = "device: TileRing simulator (compute capability {})"
GPU = "device: Mock GPU (compute capability {})\n"


class LoaderTest(LaunchTest):
    def test_no_driver(self):
        reason = "no GPU: cannot load the CUDA driver: ./no-driver.so: "
        self.assertIn(
            f"error: {reason}", self.launch(HOPPER, "--device=cuda", status=1)
        )
        self.assertIn(f"{SIMULATOR.format('9.0')}; {reason}", self.launch(HOPPER))

    def test_the_default_name(self):
        Path("libcuda.so.1").symlink_to(MOCK_DRIVER)
        self.environment |= {"TILERING_DRIVER": "", "LD_LIBRARY_PATH": str(Path.cwd())}
        self.assertEqual(self.launch(HOPPER), GPU.format("9.0"))

    def test_a_missing_function_is_named_with_its_version(self):
        Path("old.so").symlink_to(LIBRARIES / "libTileRingOldMockGpu.so")
        self.environment["TILERING_DRIVER"] = "./old.so"
        self.assert_refused(
            "no GPU: ./old.so has no function cuMemAlloc_v2; a driver for CUDA 12 or newer is needed",
            HOPPER,
            "--device=cuda",
        )

    def test_the_simulator_as_a_library(self):
        self.environment |= {"TILERING_DRIVER": SIM_DRIVER, "TILERING_SIM_CC": "120"}
        echo = kernel("echo64", array("out", "i64", 0), scalar("x", "i64"))
        code = bundle(echo, targets=("sm_90a", "sm_120a"))
        self.assertIn(
            SIMULATOR.format("12.0"), self.launch(code, "i64", "5", "--device=cuda")
        )
        self.assert_saved(0, np.int64(5))

    def test_tile_launch_needs_only_the_c_library(self):
        command = ["ldd", shutil.which("tile-launch")]
        libraries = subprocess.check_output(command, text=True)
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, r"LLVM|MLIR|libz|stdc\+\+|TileRing")


class ChoiceTest(LaunchTest):
    def use_mock_gpu(self, settings):
        self.environment |= {"TILERING_DRIVER": MOCK_DRIVER, "MOCK_GPU": settings}

    def test_the_first_gpu_that_fits(self):
        self.use_mock_gpu("80 120 90")
        self.assertEqual(self.launch(HOPPER), GPU.format("9.0"))
        self.assertEqual(self.launch(BOTH), GPU.format("12.0"))
        self.assertEqual(self.launch(BOTH, "--target=sm_90a"), GPU.format("9.0"))

    def test_no_gpu_fits(self):
        self.use_mock_gpu("80")
        reason = "no GPU runs sm_90a: the first is Mock GPU (compute capability 8.0)"
        self.assert_refused(reason, HOPPER, "--device=cuda")
        self.assertEqual(self.launch(HOPPER), f"{SIMULATOR.format('9.0')}; {reason}\n")

    def test_no_device(self):
        self.use_mock_gpu("")
        self.assert_refused(
            "no GPU: the driver reports no device", HOPPER, "--device=cuda"
        )

    def test_the_simulator_follows_the_target(self):
        self.use_mock_gpu("90")
        for flags, capability in ([], "9.0"), (["--target=sm_120"], "12.0"):
            output = self.launch(BOTH, "--device=sim", *flags)
            self.assertEqual(output, SIMULATOR.format(capability) + "\n")

    def test_a_target_that_the_bundle_lacks(self):
        self.assert_refused(
            "'k.bundle': kernel 'nothing' is compiled for sm_90a, not for sm_120a",
            HOPPER,
            "--target=sm_120a",
        )

    def test_list_gpus(self):
        self.use_mock_gpu("90 120")
        self.assertEqual(
            self.tile_launch("--list-gpus"),
            "Mock GPU (compute capability 9.0)\nMock GPU (compute capability 12.0)\n",
        )

    def test_a_refused_cubin_is_a_warning(self):
        self.use_mock_gpu("90 refuses-cubins")
        output = self.launch(bundle(kernel("nothing"), cubin=b"\177ELF"))
        self.assertIn("warning: the driver, which is for CUDA 13.3, refused", output)

    def test_repeated_runs_must_agree(self):
        self.use_mock_gpu("90 racy")
        self.assertIn(
            "error: runs 1 and 2 left different bits in argument 0 ('A')",
            self.launch(
                kernel("race", array("A", "i32")), "1xi32", "--repeat=2", status=3
            ),
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
