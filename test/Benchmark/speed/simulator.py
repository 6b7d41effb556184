"""The simulator as the driver, so that a launch takes the same path as on a GPU."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_uint64, c_void_p
from types import ModuleType
from typing import Any

import ml_dtypes
import numpy as np

from Benchmark.speed.device import Call, Method, Timer
from Benchmark.speed.libraries import find_library, load_library
from Benchmark.speed.runtime import Kernel
from Benchmark.speed.work import Array, Operand, Work


class Simulator:
    """The driver reads its options once, so a process can have only one target."""

    name = "the simulator, which checks results and measures nothing"
    l2_bytes = 0
    xp: ModuleType = np

    def __init__(self, target: str) -> None:
        self.target = target
        os.environ.update(
            TILERING_DRIVER=str(find_library("TileRingSimDriver")),
            TILERING_SIM_CC=target.removeprefix("sm_").removesuffix("a"),
            TILERING_SIM_SANITIZE="strict",
        )
        self._driver = load_library("TileRingSimDriver")
        self._random = np.random.default_rng(0)
        context = c_void_p()
        self._call("cuInit", 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self._call("cuCtxPushCurrent_v2", context)

    def _call(self, name: str, *arguments: Any) -> None:
        if status := self._driver[name](*arguments):
            raise RuntimeError(f"{name} has failed with the status {status}")

    def _upload(self, array: Array, cleanup: ExitStack) -> int:
        address, size = c_uint64(), c_size_t(array.nbytes)
        self._call("cuMemAlloc_v2", byref(address), size)
        cleanup.callback(self._call, "cuMemFree_v2", address)
        self._call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), size)
        return address.value

    def draw(self, operand: Operand) -> Array:
        dtype = getattr(ml_dtypes, operand.element, operand.element)
        return self._random.standard_normal(operand.shape, np.float32).astype(dtype)

    def widen(self, array: Array) -> Array:
        return array.astype(np.float32)

    def bind(self, kernel: Kernel, work: Work, arrays: Sequence[Array]) -> Call:
        def call() -> Array:
            with ExitStack() as cleanup:
                addresses = [self._upload(array, cleanup) for array in arrays]
                launch = kernel.bind(work.operands, addresses)
                garbage = np.full(max(launch.workspace_bytes, 1), 0xFF, np.uint8)
                launch.enqueue(self._upload(garbage, cleanup), stream=0)
                self.synchronize()
                result = arrays[-1]
                ends = c_void_p(result.ctypes.data), c_uint64(addresses[-1])
                self._call("cuMemcpyDtoH_v2", *ends, c_size_t(result.nbytes))
            return result

        return call

    def synchronize(self) -> None:
        self._call("cuStreamSynchronize", None)

    def find_peers(self, work: Work) -> dict[str, dict[str, Method]]:
        return {}

    def prepare_timer(self, calls: Sequence[Call]) -> Timer | None:
        return None
