"""Our compiler in this process, by its C API. The Python package cannot stop at PTX."""

import ctypes
import functools
from contextlib import ExitStack
from ctypes import c_char_p, c_size_t, c_void_p
from typing import Any

from Benchmark.speed.libraries import load_library

_OUTPUT_PTX = 5


class _StringRef(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("length", c_size_t))


_Callback = ctypes.CFUNCTYPE(None, _StringRef, c_void_p)


def _refer(text: str) -> _StringRef:
    data = text.encode()
    return _StringRef(data, len(data))


@functools.cache
def _load() -> ctypes.CDLL:
    return load_library("TileRing")


def compile_to_ptx(source: str, target: str) -> None:
    """Parses and compiles in a new context. Diagnostics go to the standard error."""
    library = _load()
    with ExitStack() as cleanup:

        def create(creator: str, destroyer: str, *arguments: Any) -> c_void_p:
            function = library[creator]
            function.restype = c_void_p
            if not (handle := c_void_p(function(*arguments))):
                raise ValueError(f"{creator} has failed")
            cleanup.callback(library[destroyer], handle)
            return handle

        context = create("mlirContextCreate", "mlirContextDestroy")
        library.tileRingContextLoadDialects(context)
        text = context, _refer(source), _refer("kernel.mlir")
        module = create("tileRingModuleCreateParse", "mlirModuleDestroy", *text)
        chip = _refer(target)
        options = create("tileRingOptionsCreate", "tileRingOptionsDestroy", chip)
        discard = _Callback(lambda ptx, _: None)
        library.tileRingModuleCompile.restype = ctypes.c_int8
        if not library.tileRingModuleCompile(
            module, options, _OUTPUT_PTX, discard, None
        ):
            raise ValueError(f"the kernel does not compile for {target}")
