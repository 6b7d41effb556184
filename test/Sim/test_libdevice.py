# RUN: %python %s
"""libdevice's functions, compiled by LLVM, give the answers of the host's."""

import json
import math
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

LIBDEVICE = (
    Path(shutil.which("ptxas")).resolve().parents[1] / "nvvm/libdevice/libdevice.10.bc"
)

TRIGONOMETRIC = ["sin", "cos", "tan", "sinh", "cosh", "tanh"]
EXPONENTIAL = ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p"]
ALGEBRAIC = ["sqrt", "cbrt", "floor", "ceil", "trunc", "rint", "fabs"]
UNARY = {
    **{name: getattr(np, name) for name in TRIGONOMETRIC + EXPONENTIAL + ALGEBRAIC},
    **{f"a{name}": getattr(np, f"arc{name}") for name in TRIGONOMETRIC},
    "erf": np.vectorize(math.erf),
    "erfc": np.vectorize(math.erfc),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
}
BINARY = {"pow": np.power, "atan2": np.arctan2, "fmod": np.fmod, "hypot": np.hypot}
FUNCTIONS = UNARY | BINARY
THREADS = 128


def write_kernel(element, suffix):
    """Thread `i` stores each function of `x[i]` and `y[i]` in column `i` of `z`."""
    declarations, body = "", ""
    for row, name in enumerate(FUNCTIONS):
        arguments = ", ".join(
            f"{element} %{v}" for v in ("ab" if name in BINARY else "a")
        )
        callee = f"{element} @__nv_{name}{suffix}({arguments})"
        declarations += f"declare {callee}\n"
        body += f"""%{name} = call {callee}
        %{name}.at = getelementptr {element}, ptr %column, i32 {row * THREADS}
        store {element} %{name}, ptr %{name}.at
        """
    return f"""target triple = "nvptx64-nvidia-cuda"
    {declarations}
    define ptx_kernel void @test(ptr %x, ptr %y, ptr %z) {{
      %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %a.at = getelementptr {element}, ptr %x, i32 %i
      %b.at = getelementptr {element}, ptr %y, i32 %i
      %column = getelementptr {element}, ptr %z, i32 %i
      %a = load {element}, ptr %a.at
      %b = load {element}, ptr %b.at
      {body} ret void
    }}"""


def evaluate(x, y, level):
    element, suffix = ("float", "f") if x.dtype == np.float32 else ("double", "")
    arrays = {"x": x, "y": y, "z": np.zeros((len(FUNCTIONS), THREADS), x.dtype)}
    launch = {
        "entry": "test",
        "arch": "sm_90a",
        "grid": [1, 1, 1],
        "block": [THREADS, 1, 1],
        "dynamic_shared_bytes": 0,
        "buffers": [
            {"name": name, "dtype": "u8", "shape": [array.nbytes], "role": "inout"}
            for name, array in arrays.items()
        ],
        "params": [{"buffer": name} for name in arrays],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ll").write_text(write_kernel(element, suffix))
        Path(folder, "launch.json").write_text(json.dumps(launch))
        for name, array in arrays.items():
            array.tofile(Path(folder, f"{name}.bin"))
        for command in [
            [
                "llvm-link",
                "--only-needed",
                "--internalize",
                "--suppress-warnings",
                "k.ll",
                LIBDEVICE,
                "-o=k.bc",
            ],
            ["opt", level, "-mcpu=sm_90a", "k.bc", "-o=k.bc"],
            ["llc", level, "-mcpu=sm_90a", "-mattr=+ptx86", "k.bc", "-o=kernel.ptx"],
            ["tile-sim", "launch.json", "--buffers=."],
        ]:
            subprocess.run(command, cwd=folder, check=True)
        ptx = Path(folder, "kernel.ptx").read_text()
        return np.fromfile(Path(folder, "z.bin"), x.dtype).reshape(-1, THREADS), ptx


class LibdeviceTest(unittest.TestCase):
    def check(self, dtype, level):
        rng = np.random.default_rng(0)
        x, y = rng.uniform(-3, 3, (2, THREADS))
        # Only some lanes of a warp take the slow paths.
        x[1::3] *= 10.0 ** rng.integers(-30, 30, len(x[1::3]))
        x[:21:3] = [0, -0.0, 1, np.inf, -np.inf, np.nan, 1e-40]
        y[::5] = np.rint(y[::5])
        x, y = x.astype(dtype), y.astype(dtype)
        rows, ptx = evaluate(x, y, level)
        limits = np.finfo(dtype)
        for row, (name, reference) in zip(rows, FUNCTIONS.items(), strict=True):
            with np.errstate(all="ignore"):
                arguments = np.float64([x, y] if name in BINARY else [x])
                want = reference(*arguments).astype(dtype)
            np.testing.assert_allclose(
                row, want, 5 * limits.eps, limits.smallest_subnormal, err_msg=name
            )
        return ptx

    def test_optimized(self):
        self.check(np.float32, "-O3")
        ptx = self.check(np.float64, "-O3")
        self.assertRegex(ptx, "call.*__internal_accurate_pow")
        self.assertRegex(ptx, "call.*__internal_trig_reduction_slowpathd")

    def test_unoptimized(self):
        self.check(np.float32, "-O0")
        self.check(np.float64, "-O0")


if __name__ == "__main__":
    unittest.main()
