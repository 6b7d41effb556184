"""Times tile-sim on square f16 products. Needs tile-sim and ptxas on PATH."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import gemm_case
from generate import generate

SIZES = (512, 1024, 2048)
INSTRUCTIONS = {"wgmma": 90, "mma.sync": 120}


def measure(size, sm, folder):
    case = gemm_case(
        "f16", "f16", (size,) * 3, (128, 256, 32), "k", "n", warps=8, sm=sm
    )
    generate({"gemm": case}, folder)
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, size, size)).astype(np.float16)
    a.tofile(folder / "a.bin")
    b.tofile(folder / "b.bin")
    start = time.perf_counter()
    subprocess.run(
        [
            "tile-sim",
            "--sanitize=false",
            folder / "gemm" / "launch.json",
            "--buffers",
            folder,
        ],
        check=True,
    )
    seconds = time.perf_counter() - start
    c = np.fromfile(folder / "c.bin", np.float16).reshape(size, size)
    np.testing.assert_allclose(
        c, a.astype(np.float32) @ b.astype(np.float32), case.rtol, case.atol
    )
    return seconds


def main():
    for instruction, sm in INSTRUCTIONS.items():
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                print(
                    f"{instruction:8} {size:5}^3 {measure(size, sm, Path(folder)):6.2f} s"
                )


if __name__ == "__main__":
    main()
