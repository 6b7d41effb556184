"""Run every case as `COMMAND launch.json --buffers DIR` and compare with its reference.

DIR/NAME.bin holds each buffer as raw little-endian row-major bytes. COMMAND must run the
kernel.ptx beside launch.json, write the out and inout buffers back, and exit with status 0.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

DTYPES: dict[str, Any] = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
DTYPES |= {
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "i8": np.int8,
    "i32": np.int32,
    "i64": np.int64,
}
POISON = (
    0x7B  # Large and finite in every type: a NaN would pass wherever NaN is expected.
)


def initial_value(buffer: dict[str, Any], rng: np.random.Generator) -> NDArray[Any]:
    dtype, shape = np.dtype(DTYPES[buffer["dtype"]]), buffer["shape"]
    if buffer["role"] == "out":
        return np.full(
            [*shape[:-1], shape[-1] * dtype.itemsize], POISON, np.uint8
        ).view(dtype)
    low, high = buffer["uniform"]
    values = (
        rng.integers(low, high, shape)
        if dtype.kind == "i" or buffer.get("whole")
        else rng.uniform(low, high, shape)
    )
    return np.asarray(values).astype(dtype)


def check(path: Path, command: list[str], seed: int, timeout: float) -> str | None:
    """Return why the case fails, or None if it passes."""
    launch = json.loads(path.read_text())
    rng = np.random.default_rng(seed)
    arrays = {b["name"]: initial_value(b, rng) for b in launch["buffers"]}
    roles = {b["name"]: b["role"] for b in launch["buffers"]}
    inputs = {
        name: arrays[name].astype(np.float64) for name in arrays if roles[name] != "out"
    }
    outputs = [name for name in arrays if roles[name] != "in"]
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            array.tofile(Path(folder, f"{name}.bin"))
        argv = [*command, str(path), "--buffers", folder]
        try:
            run = subprocess.run(
                argv, capture_output=True, timeout=timeout, check=False
            )
            if run.returncode:
                message = " ".join(run.stderr.decode(errors="replace").split())
                return f"exit {run.returncode}: {message[:300]}"
            results = {
                name: Path(folder, f"{name}.bin").read_bytes() for name in outputs
            }
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    for name, raw in results.items():
        array = arrays[name]
        if len(raw) != array.nbytes:
            return f"{name} has {len(raw)} bytes, not {array.nbytes}"
        with np.errstate(invalid="ignore"):
            got = (
                np.frombuffer(raw, array.dtype).reshape(array.shape).astype(np.float64)
            )
        want = eval(launch["reference"][name], {"np": np, **inputs})
        if want.shape != got.shape:
            return f"the reference for {name} has shape {want.shape}, not {got.shape}"
        wrong = np.argwhere(
            ~np.isclose(got, want, launch["rtol"], launch["atol"], equal_nan=True)
        )
        if len(wrong):
            at = tuple(wrong[0].tolist())
            return f"{name}{list(at)} is {got[at]}, not {want[at]} ({len(wrong)} wrong)"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder that generate.py wrote")
    parser.add_argument(
        "--only", action="append", metavar="NAME", help="run this case; may repeat"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--timeout", type=float, default=300, help="seconds for each case"
    )
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    args = parser.parse_args()
    names = args.only or sorted(
        path.parent.name for path in args.cases.glob("*/launch.json")
    )
    paths = [args.cases / name / "launch.json" for name in names]
    if not paths or not all(path.is_file() for path in paths):
        parser.error(f"cannot find {' and '.join(names) or 'any case'} in {args.cases}")
    failed = 0
    for name, path in zip(names, paths, strict=True):
        problem = check(path, args.command, args.seed, args.timeout)
        failed += problem is not None
        print(
            f"PASS {name}" if problem is None else f"FAIL {name}: {problem}", flush=True
        )
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
