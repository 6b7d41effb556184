"""The runtime's C API. Unlike the Python package, this suits any version of Python."""

import ctypes
import functools
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from Benchmark.speed.libraries import load_library
from Benchmark.speed.work import Operand

_TYPES = {"float16": 5, "bfloat16": 6, "float32": 7, "float8_e4m3fn": 9}


class LaunchError(RuntimeError):
    """The runtime has refused a bundle or a launch."""


class _Argument(ctypes.Structure):
    _fields_ = (
        ("type", c_int32),
        ("rank", c_int32),
        ("data", c_void_p),
        ("sizes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    )


_print_notice = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)(
    lambda message, _: print(message.decode(), file=sys.stderr)
)


@functools.cache
def _load() -> ctypes.CDLL:
    library = load_library("TileRingRuntime")
    library.tileRingErrorGetMessage.restype = c_char_p
    return library


def _call(name: str, *arguments: Any) -> None:
    function = _load()[name]
    function.restype = c_void_p
    if error := c_void_p(function(*arguments)):
        message = _load().tileRingErrorGetMessage(error).decode()
        _load().tileRingErrorDestroy(error)
        raise LaunchError(message)


def _describe(operand: Operand, address: int) -> _Argument:
    strides = [1]
    for size in operand.shape[:0:-1]:
        strides.insert(0, size * strides[0])
    vector = c_int64 * len(strides)
    element, sizes = _TYPES[operand.element], vector(*operand.shape)
    return _Argument(element, len(strides), address, sizes, vector(*strides))


class Kernel:
    """A bundle on the first device. It stays loaded, since graphs may refer to it."""

    def __init__(self, bundle: Path) -> None:
        text, self._handle = bundle.read_bytes(), c_void_p()
        arguments = text, c_size_t(len(text)), None, 0, _print_notice, None
        _call("tileRingKernelLoad", *arguments, byref(self._handle))

    def bind(self, operands: Sequence[Operand], addresses: Sequence[int]) -> "Launch":
        """The arrays are packed in row-major order."""
        arguments = map(_describe, operands, addresses)
        return Launch(self._handle, (_Argument * len(operands))(*arguments))


class Launch:
    def __init__(self, kernel: c_void_p, arguments: ctypes.Array[_Argument]) -> None:
        self._head = kernel, arguments, c_size_t(len(arguments))
        size = c_size_t()
        _call("tileRingKernelGetWorkspaceBytes", *self._head, None, byref(size))
        self.workspace_bytes = size.value

    def enqueue(self, workspace: int, stream: int) -> None:
        tail = c_void_p(workspace), c_size_t(self.workspace_bytes), c_void_p(stream)
        _call("tileRingKernelLaunch", *self._head, None, *tail)
