# RUN: %python %s %build_root/lib/libTileRingMockGpu.so
"""Makes a GPU kit from a small checkout, and runs it away from that checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from Inputs.programs import install_script, install_tools

from harness.settings import ROOT

TEST = """\
import unittest
import numpy as np
import harness

class Test(harness.ExecutionTest):
    def test(self):
        for target in self.targets:
            kernel = harness.compile_kernel(harness.example("good"), target)
            self.assertEqual(kernel.run(np.int32([5]))[0].tolist(), [5])
            with self.assertRaises(harness.CompileError):
                harness.compile_kernel(harness.inputs("bad"), target)

unittest.main()
"""

SANITIZER = """\
import os, sys
if sys.argv[1] == "--tool=synccheck":
    sys.exit("Barrier error detected")
command = sys.argv[sys.argv.index("tile-launch"):]
os.execvp(command[0], command)
"""


class KitTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = self.folder / "checkout"
        self.kit = self.folder / "kit"
        shutil.copytree(ROOT / "test/harness", self.checkout / "test/harness")
        install_tools(self.checkout / "bin")
        for name, text in {
            "docs/gpu-kit.md": "",
            "examples/good": "nothing",
            "test/Execution/Inputs/bad": "gemm",
            "test/Execution/test_good.py": TEST,
        }.items():
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (self.checkout / name).write_text(text)

    def python(self, words, status, **variables):
        """Runs Python with none of our programs or packages in reach."""
        result = subprocess.run(
            [sys.executable, *words],
            env={"PATH": str(self.folder), "TILERING_DRIVER": "./none.so"} | variables,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def make(self, status=0):
        return self.python(
            ["-m", "harness.kit", "--bin=checkout/bin", "--output=kit", "--only=tests"],
            status,
            PYTHONPATH=str(self.checkout / "test"),
            COMPILER_LOG=os.devnull,
        )

    def run_kit(self, *flags, status=0, gpus=None):
        mock = {"TILERING_DRIVER": sys.argv[1], "MOCK_GPU": gpus} if gpus else {}
        return self.python(["kit/run.py", *flags], status, **mock)

    def test_the_kit_stands_alone(self):
        self.make()
        self.assertEqual(len(list(self.kit.glob("bundles/*.xz"))), 2)
        shutil.rmtree(self.checkout)
        output = self.run_kit("--device=sim")
        self.assertIn("sm_90a and sm_120a: the simulator, not a GPU", output)
        self.assertRegex(
            output, r"test +simulator\ntest_good +pass .*\n\n1 passed, 0 failed\n$"
        )

    def test_it_fails_without_a_gpu(self):
        self.make()
        self.assertIn(
            "error: no GPU: cannot load the CUDA driver", self.run_kit(status=1)
        )
        self.assertIn(
            "error: no GPU runs sm_90a or sm_120a: Mock",
            self.run_kit(status=1, gpus="80"),
        )

    def test_a_gpu_with_the_sanitizer(self):
        self.make()
        install_script(self.folder / "compute-sanitizer", SANITIZER)
        output = self.run_kit(status=1, gpus="120")
        self.assertIn("sm_90a: not run, for lack of such a GPU", output)
        self.assertIn("sm_120a: Mock GPU (compute capability 12.0)", output)
        self.assertIn("Barrier error detected", output)
        self.assertRegex(
            output,
            r"test +gpu +memcheck +synccheck\ntest_good +pass .* pass .* FAIL .*\n\n2 passed, 1 failed\n$",
        )

    def test_verdicts(self):
        self.make()
        for name, text in {
            "hangs": "import time; time.sleep(600)",
            "is_empty": "",
            "is_new": TEST.replace('harness.example("good")', '"echo"'),
            "skips": TEST.replace(
                "    def test", "    @unittest.skip('')\n    def test"
            ),
        }.items():
            (self.kit / f"test/Execution/test_{name}.py").write_text(text)
        output = self.run_kit("--device=sim", "--timeout=0.2", "hangs", status=1)
        self.assertRegex(output, r"test_hangs +TIMEOUT .*\n\n0 passed, 1 failed")
        output = self.run_kit("--device=sim", "is_", "skips", status=1)
        self.assertIn("the kit has no bundle of this source", output)
        self.assertRegex(
            output, r"test_is_empty +FAIL .*\ntest_is_new +FAIL .*\ntest_skips +skip "
        )
        self.assertIn("error: there is no such test", self.run_kit("absent", status=1))

    def test_only_a_kit_is_replaced(self):
        self.make()
        (self.kit / "stale").touch()
        self.make()
        self.assertFalse((self.kit / "stale").exists())
        (self.kit / "run.py").unlink()
        self.assertIn("holds something other than a kit", self.make(status=1))

    def test_no_kit_is_better_than_a_broken_one(self):
        (self.checkout / "examples/good").write_text("gemm")
        self.assertIn(
            "error: test_good.py must pass in the simulator", self.make(status=1)
        )
        (self.checkout / "test/Execution/test_good.py").unlink()
        self.assertIn(
            "error: there is no test/Execution/test_*.py", self.make(status=1)
        )
        self.assertEqual(list(self.folder.iterdir()), [self.checkout])

    def test_size_limit(self):
        (self.checkout / "examples/big").write_bytes(bytes(50_000_000))
        self.assertIn(
            "error: the kit must be under 50000000 bytes", self.make(status=1)
        )
        self.assertFalse(self.kit.exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
