"""DLPack's structures, for producers written with ctypes."""

import ctypes as c

CPU, CUDA, ROCM = 1, 2, 10
READ_ONLY = 1
CODES = {"i": 0, "u": 1, "f": 2}


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_uint64),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class ManagedTensor(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", c.c_void_p),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


class ExchangeApi(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("previous", c.c_void_p),
        ("owning_functions", c.c_void_p * 3),
        ("borrow_tensor", c.c_void_p),
        ("get_current_stream", c.c_void_p),
    ]


_new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
_kept_alive = []


def describe(like, address, offset=0, device=(CUDA, 0)):
    """Returns a tensor at `address` with the layout of the NumPy array `like`."""
    extents = c.c_int64 * like.ndim
    shape = extents(*like.shape)
    strides = extents(*(stride // like.itemsize for stride in like.strides))
    _kept_alive.extend([shape, strides])
    element = CODES[like.dtype.kind], 8 * like.itemsize, 1
    return Tensor(address, device, like.ndim, *element, shape, strides, offset)


def export(tensor, flags=0):
    """Returns what `__dlpack__` does."""
    return export_many(tensor, 1, flags)[0]


def export_many(tensor, count, flags=0):
    managed = ManagedTensor((1, 1), None, None, flags, tensor)
    _kept_alive.append(managed)
    address = c.addressof(managed)
    return [_new_capsule(address, b"dltensor_versioned", None) for _ in range(count)]


def exchange_api(*functions):
    """Returns a `__dlpack_c_exchange_api__` that borrows tensors and gives streams."""
    addresses = [c.cast(function, c.c_void_p) for function in functions]
    api = ExchangeApi((1, 3), None, (None, None, None), *addresses)
    _kept_alive.extend([api, functions])
    return _new_capsule(c.addressof(api), b"dlpack_exchange_api", None)
