"""Measures `import tilering` and a cached launch. Fails if either is over budget.

    .venv/bin/python test/Benchmark/python_launch.py build

All times are of the CPU, and the median of several rounds. If PyTorch is installed,
this also measures what it takes to export a tensor.
"""

import argparse
import ctypes
import importlib.util
import os
import statistics
import subprocess
import sys
import time
import timeit
import types
from pathlib import Path

import numpy as np

import tilering as tr

sys.path.append(str(Path(__file__).parents[1] / "Python" / "Inputs"))
import dlpack

IMPORT_BUDGET_MS = 100
LAUNCH_BUDGET_US = 5
ROUNDS, CALLS = 15, 10_000

IMPORT = """
import sys, time
start = time.process_time()
import tilering
print(time.process_time() - start)
assert not {"numpy", "torch", "tilering._compiler"} & set(sys.modules)
"""


@tr.kernel
def matmul(a, b, c, BM: tr.Const = 128, BN: tr.Const = 128, BK: tr.Const = 64):
    m, n = tr.block_id(0), tr.block_id(1)
    acc = tr.zeros((BM, BN), tr.float32)
    for k in range(tr.cdiv(a.shape[1], BK)):
        acc = tr.mma(tr.load(a, (m, k), (BM, BK)), tr.load(b, (k, n), (BK, BN)), acc)
    tr.store(c, (m, n), acc.astype(c.dtype))


@tr.kernel
def scale(x, factor, y):
    i = tr.block_id(0)
    tr.store(y, i, tr.load(x, i, 1024) * factor)


def measure_import():
    # The first run may write bytecode, as an installation does.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", IMPORT]
    runs = [
        subprocess.check_output(command, env=environment) for _ in range(ROUNDS + 1)
    ]
    return 1e3 * statistics.median(map(float, runs[1:]))


def measure(statement, **names):
    timer = timeit.Timer(statement, timer=time.process_time, globals=globals() | names)
    timer.timeit(1)
    return 1e6 * statistics.median(timer.repeat(ROUNDS, CALLS)) / CALLS


def make_arrays(driver):
    """Returns arrays that take PyTorch's path, but cost nothing to export."""

    class Tensor(bytes):
        __dlpack_c_exchange_api__ = dlpack.exchange_api(
            driver.borrowTensor, driver.getCurrentStream
        )
        requires_grad = False
        is_neg = bool

    sys.modules["torch"] = types.SimpleNamespace(Tensor=Tensor)
    like = np.empty((4096, 4096), np.float16)
    matrices = [Tensor(dlpack.describe(like, n << 32)) for n in (1, 2, 3)]
    vectors = [Tensor(dlpack.describe(like[0], n << 32)) for n in (4, 5)]
    odd = Tensor(dlpack.describe(like, 6 << 32, offset=2))
    halves = [Tensor(dlpack.describe(like[:, :2048], 7 << 32, n)) for n in (0, 4096)]
    names = ["a", "b", "c", "x", "y", "odd", "left", "right"]
    return dict(zip(names, [*matrices, *vectors, odd, *halves], strict=True))


def measure_launches(driver):
    arrays = make_arrays(driver)
    for statement in [
        "scale[4](x, 2.0, y)",
        "matmul[32, 32](a, b, c)",
        "matmul[32, 32](a, b, c, BK=32, stages=3)",
        "matmul[32, 32](a, b, odd)",
        "matmul[32, 16](left, b, right)",
        "matmul[lambda args: (4096 // args['BM'], 32)](a, b, c)",
    ]:
        before = driver.countLaunches(), driver.countTensorMaps()
        cost = measure(statement, **arrays)
        calls = 1 + ROUNDS * CALLS
        assert driver.countLaunches() - before[0] == calls
        maps = (driver.countTensorMaps() - before[1]) // calls
        print(f"{cost:6.2f} us  {statement}; tensor maps: {maps}")
        yield cost


def measure_plain_dlpack():
    """Takes away the time of the producer's two methods."""

    class Producer:
        def __init__(self, address):
            tensor = dlpack.describe(np.empty((64, 64), np.float16), address)
            self.capsules = dlpack.export_many(tensor, 2 * (1 + ROUNDS * CALLS))

        def __dlpack_device__(self):
            return dlpack.CUDA, 0

        def __dlpack__(self, *, stream, max_version):
            return self.capsules.pop()

    arrays = {name: Producer(n << 32) for n, name in enumerate("abc", 1)}
    exporting = "{0}.__dlpack_device__(); {0}.__dlpack__(stream=1, max_version=(1, 1))"
    theirs = measure("; ".join(map(exporting.format, arrays)), **arrays)
    cost = measure("matmul[32, 32](a, b, c)", **arrays) - theirs
    print(f"{cost:6.2f} us  matmul[32, 32](a, b, c), by __dlpack__")
    return cost


def measure_torch_export(driver):
    """Compares real tensors, of the host, with those that cost nothing."""
    # Finding a plan reads the arrays and launches nothing.
    statement, find = "find('sm_90a', a, b, c)", matmul._dispatcher.find_plan
    free = measure(statement, find=find, **make_arrays(driver))
    del sys.modules["torch"]
    import torch

    tensors = torch.empty(3, 64, 64, dtype=torch.float16)
    real = measure(statement, find=find, **dict(zip("abc", tensors, strict=True)))
    print(
        f"{(real - free) / 3:6.2f} us  more for a tensor of PyTorch {torch.__version__}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path, help="the build folder")
    library = parser.parse_args().build.resolve() / "lib" / "libTileRingIdleGpu.so"
    os.environ["TILERING_DRIVER"] = str(library)
    driver = ctypes.CDLL(library)
    has_torch = importlib.util.find_spec("torch")

    importing = measure_import()
    print(f"{importing:6.1f} ms  import tilering")
    launching = max(measure_plain_dlpack(), *measure_launches(driver))
    if has_torch:
        measure_torch_export(driver)
    if importing >= IMPORT_BUDGET_MS or launching >= LAUNCH_BUDGET_US:
        sys.exit(f"the budgets are {IMPORT_BUDGET_MS} ms and {LAUNCH_BUDGET_US} us")


if __name__ == "__main__":
    main()
