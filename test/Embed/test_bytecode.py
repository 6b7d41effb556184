# RUN: %python %s
"""Stored bytecode keeps working. The files in Inputs are never written again."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

FROZEN = Path(__file__).with_name("Inputs") / "version-1"


def run(name, *arrays):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.npy") for i in range(len(arrays))]
        for path, array in zip(paths, arrays, strict=True):
            np.save(path, array)
        command = ["tile-run", FROZEN / name, "--device=sim", f"--save={folder}"]
        subprocess.run([*command, *paths], check=True, stdout=subprocess.DEVNULL)
        return {path.stem: np.load(path) for path in Path(folder).iterdir()}


class BytecodeTest(unittest.TestCase):
    def setUp(self):
        random = np.random.default_rng(0)
        self.a = random.integers(-3, 4, (40, 96)).astype(np.float16)
        self.b = random.integers(-3, 4, (96, 96)).astype(np.float16)
        self.bias = random.integers(-3, 4, 96).astype(np.float32)
        self.layer = np.maximum(self.a.astype(float) @ self.b + self.bias, 0)

    def test_kernels_run(self):
        for name in "gemm_ring.mlirbc", "gemm_tma.mlirbc":
            saved = run(name, self.a, self.b, self.bias, np.zeros_like(self.a))
            np.testing.assert_array_equal(saved["arg3"], self.layer)

    def test_fusions_and_launches_run(self):
        identity = np.eye(96, dtype=np.float16)
        saved = run("mlp.mlirbc", self.a, self.b, self.bias, identity, self.bias)
        np.testing.assert_array_equal(saved["result0"], self.layer + self.bias)

    def test_a_scope_opens(self):
        command = ["tile-opt", FROZEN / "prefill_projection.mlirbc"]
        self.assertIn("tile.scope", subprocess.check_output(command, text=True))

    def test_a_newer_version_is_refused_by_name(self):
        named = set()
        for file in "gemm_ring.mlirbc", "gemm_tma.mlirbc":
            data = (FROZEN / file).read_bytes()
            # A section of kind 7 holds a version: its length, 1, then its number.
            for section in re.finditer(b"\x07\x03\x03", data[:200]):
                newer = data[: section.end() - 1] + b"\x05" + data[section.end() :]
                done = subprocess.run(["tile-opt"], input=newer, capture_output=True)
                # MLIR asks for the version only of a dialect whose ops it reads.
                if done.returncode != 1:
                    continue
                named.update(
                    re.findall(
                        r"version 2 of the dialect '(\w+)', but this TileRing reads "
                        "only up to version 1",
                        done.stderr.decode(errors="replace"),
                    )
                )
        self.assertEqual(named, {"ring", "tile", "tma"})


if __name__ == "__main__":
    unittest.main()
