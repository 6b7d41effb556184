"""Compiles gemm_bias_relu.mlir, runs it, and compares the result with NumPy's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_name("gemm_bias_relu.mlir")
SIZE = 512
# Rounding to f16 costs up to 2**-11 of a value, and the order of the sums less.
TOLERANCE = 1e-3


def main() -> int:
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, SIZE, SIZE)).astype(np.float16)
    bias = rng.uniform(-1, 1, SIZE).astype(np.float32)
    expected = np.maximum(a.astype(np.float64) @ b.astype(np.float64) + bias, 0)

    print(f"C = relu(A @ B + bias) at {SIZE}x{SIZE}x{SIZE}, from {SOURCE.name}")
    sys.stdout.flush()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.npy") for name in ("a", "b", "bias", "c")]
        for file, array in zip(files, (a, b, bias, np.zeros_like(a)), strict=True):
            np.save(file, array)
        run = subprocess.run(
            ["tile-run", SOURCE, f"--save={folder}", *files], check=False
        )
        if run.returncode != 0:
            return run.returncode
        c = np.load(Path(folder, "arg3.npy"))

    with np.printoptions(precision=3, floatmode="fixed", suppress=True):
        print(f"TileRing: C[0, :8] = {c[0, :8].astype(np.float64)}")
        print(f"NumPy:    C[0, :8] = {expected[0, :8]}")
    wrong = np.count_nonzero(~np.isclose(c, expected, TOLERANCE, TOLERANCE))
    print(f"{c.size - wrong} of {c.size} elements match NumPy")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
