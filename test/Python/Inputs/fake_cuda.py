"""CUDA arrays and a stand-in for PyTorch, on the driver that TILERING_DRIVER names."""

import contextlib
import ctypes as c
import os
import types

import numpy as np

from . import dlpack

#: The simulator has this stream and the default one, and refuses any other.
SIDE_STREAM = 2

_driver = c.CDLL(os.environ["TILERING_DRIVER"])


def _call(function, *arguments):
    result = getattr(_driver, function)(*arguments)
    assert result == 0, f"{function} gave {result}"


_context = c.c_void_p()
_call("cuInit", 0)
_call("cuDevicePrimaryCtxRetain", c.byref(_context), 0)
_call("cuCtxPushCurrent_v2", _context)


class CudaArray:
    """A producer of DLPack. It slices like the NumPy array that it is made from."""

    device = dlpack.CUDA, 0
    flags = 0

    def __init__(self, data):
        self._whole = self._view = np.array(data)
        self._address = c.c_uint64()
        self.streams = []
        _call("cuMemAlloc_v2", c.byref(self._address), c.c_size_t(data.nbytes or 1))
        self.copy_(data)

    @property
    def shape(self):
        return self._view.shape

    def __getitem__(self, index):
        part = object.__new__(type(self))
        vars(part).update(vars(self), _view=self._view[index])
        return part

    def describe(self):
        offset = self._view.ctypes.data - self._whole.ctypes.data
        return dlpack.describe(self._view, self._address.value, offset, self.device)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.streams.append(stream)
        return dlpack.export(self.describe(), self.flags)

    def _on_host(self):
        return c.c_void_p(self._whole.ctypes.data), c.c_size_t(self._whole.nbytes)

    def clone(self):
        host, size = self._on_host()
        _call("cuMemcpyDtoH_v2", host, self._address, size)
        return self._view.copy()

    def copy_(self, data):
        self.clone()
        self._view[...] = data
        _call("cuMemcpyHtoD_v2", self._address, *self._on_host())


def make_torch():
    """Returns a module with what the package calls, and a `state` that tests steer."""
    state = types.SimpleNamespace(stream=0, is_capturing=False, clock=0, allocated=[])

    @c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(dlpack.Tensor))
    def borrow_tensor(tensor, result):
        result[0] = tensor.describe()
        return 0

    @c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))
    def get_current_stream(device_type, device, result):
        result[0] = state.stream
        return 0

    class Tensor(CudaArray):
        __dlpack_c_exchange_api__ = dlpack.exchange_api(
            borrow_tensor, get_current_stream
        )
        requires_grad = False

        def is_neg(self):
            return False

        def detach(self):
            return self

        def data_ptr(self):
            return self._address.value

        def zero_(self):
            pass

    class Event:
        def __init__(self, *, enable_timing):
            assert enable_timing and not state.is_capturing

        def record(self):
            self._time = state.clock

        def synchronize(self):
            pass

        def elapsed_time(self, end):
            return end._time - self._time

    def empty(size, *, dtype, device):
        state.allocated.append((size, device))
        # What flushes the cache is never read.
        return Tensor(np.full(min(size, 1 << 16), 0xFF, dtype))

    cuda = types.SimpleNamespace(
        Event=Event,
        current_stream=lambda device: types.SimpleNamespace(cuda_stream=state.stream),
        device=contextlib.nullcontext,
        get_device_name=lambda device: "Stand-in",
        is_current_stream_capturing=lambda: state.is_capturing,
        is_initialized=lambda: True,
    )
    return types.SimpleNamespace(
        Tensor=Tensor,
        cuda=cuda,
        empty=empty,
        from_dlpack=lambda array: array,
        state=state,
        uint8=np.uint8,
    )
