"""Adapts the arguments that the native dispatcher does not read by itself.

An adapter returns a Python number or `bool`, or a pair. The pair's first part is a
producer of DLPack or the bits of a scalar, and the second is its element, unless
DLPack is to say. The dispatcher puts the argument's name before any error.
"""

from __future__ import annotations

import sys
from typing import Any

from tilering._dtypes import BY_ELEMENT

Adapted = bool | int | float | tuple[object, str | None]

_ELEMENTS = {dtype.name: element for element, dtype in BY_ELEMENT.items()}


def find_adapter(kind: type) -> object:
    """Returns an adapter, the capsule of PyTorch's C functions, or None for DLPack."""
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and issubclass(kind, torch.Tensor):
        return getattr(kind, "__dlpack_c_exchange_api__", adapt_tensor)
    if numpy and issubclass(kind, numpy.ndarray):
        return _adapt_array
    if numpy and issubclass(kind, numpy.generic):
        return _adapt_scalar
    if issubclass(kind, int):
        return int.__int__
    if issubclass(kind, float):
        return float.__float__
    return None if hasattr(kind, "__dlpack__") else _adapt_buffer


def explain_type(array: object) -> str:
    name = str(getattr(array, "dtype", "its type")).removeprefix("torch.")
    return f"{name} is not one of {', '.join(_ELEMENTS)}; convert it"


def check_tensor(tensor: Any) -> None:
    """Refuses a tensor of PyTorch that is more than its memory."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            "the tensor requires grad, but a launch records none; pass "
            "`tensor.detach()`, or launch under `torch.no_grad()`"
        )
    if tensor.is_neg():
        raise ValueError("the tensor is negated lazily; pass `tensor.resolve_neg()`")
    if tensor.layout != torch.strided:
        raise ValueError(f"the layout is {tensor.layout}; pass `tensor.to_dense()`")
    if tensor.is_meta:
        raise ValueError("the tensor is on the meta device, so it has no memory")


def adapt_tensor(tensor: Any) -> Adapted:
    check_tensor(tensor)
    return tensor.detach(), None


def _find_element(array: Any) -> str:
    if array.dtype.name not in _ELEMENTS:
        raise TypeError(explain_type(array))
    if not array.dtype.isnative:
        raise TypeError(
            "the byte order is not the machine's; pass "
            "`array.astype(array.dtype.newbyteorder())`"
        )
    return _ELEMENTS[array.dtype.name]


def _adapt_array(value: Any) -> Adapted:
    array = sys.modules["numpy"].asarray(value)
    element = _find_element(array)
    for size, stride in zip(array.shape, array.strides, strict=True):
        if size > 1 and array.size and stride % array.itemsize:
            raise ValueError(
                f"a stride of {stride} bytes is not a multiple of the element's "
                f"{array.itemsize}; pass a copy"
            )
    # NumPy exports none of the types of ml_dtypes.
    return array.view(f"u{array.itemsize}"), element


def _adapt_scalar(value: Any) -> Adapted:
    if value.dtype.name == "bool":
        return bool(value)
    element = _find_element(value)
    return int.from_bytes(value.tobytes(), sys.byteorder), element


def _adapt_buffer(value: Any) -> Adapted:
    import numpy

    try:
        buffer = memoryview(value)
    except TypeError:
        raise TypeError(
            f"a value of type '{type(value).__name__}' is neither an array nor a "
            "number; convert it, or mark the parameter `tilering.Const`"
        ) from None
    return _adapt_array(numpy.asarray(buffer))
