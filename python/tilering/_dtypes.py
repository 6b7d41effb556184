"""The types of elements, and how they combine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, repr=False)
class DType:
    """The type of an element, such as `tilering.float16`."""

    name: str
    #: As MLIR spells it.
    element: str
    kind: Literal["b", "i", "f"]
    bits: int
    #: A Python number whose value only the launch knows. As in NumPy, it takes on
    #: the type of what it is combined with.
    is_weak: bool = False

    @property
    def itemsize(self) -> int:
        return (self.bits + 7) // 8

    def __repr__(self) -> str:
        return self.name


bool_ = DType("bool", "i1", "b", 1)
int8 = DType("int8", "i8", "i", 8)
int16 = DType("int16", "i16", "i", 16)
int32 = DType("int32", "i32", "i", 32)
int64 = DType("int64", "i64", "i", 64)
float8_e4m3fn = DType("float8_e4m3fn", "f8E4M3FN", "f", 8)
float8_e5m2 = DType("float8_e5m2", "f8E5M2", "f", 8)
float16 = DType("float16", "f16", "f", 16)
bfloat16 = DType("bfloat16", "bf16", "f", 16)
float32 = DType("float32", "f32", "f", 32)
float64 = DType("float64", "f64", "f", 64)

WEAK_INT = DType("int", "index", "i", 64, is_weak=True)
WEAK_FLOAT = DType("float", "f64", "f", 64, is_weak=True)

_ALL = [bool_, int8, int16, int32, int64, float8_e4m3fn, float8_e5m2]
_ALL += [float16, bfloat16, float32, float64]
_BY_NAME = {dtype.name: dtype for dtype in _ALL}
BY_ELEMENT = {dtype.element: dtype for dtype in _ALL}


def as_dtype(dtype: object) -> DType:
    """Takes one of ours, one of NumPy or PyTorch, or the name of one."""
    if isinstance(dtype, DType):
        return dtype
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    if name not in _BY_NAME:
        raise TypeError(f"the type must be one of {', '.join(_BY_NAME)}, not {name}")
    return _BY_NAME[name]


def strengthen(dtype: DType) -> DType:
    """Returns the type of a tile that is made from a scalar of `dtype`."""
    return {WEAK_INT: int64, WEAK_FLOAT: float32}.get(dtype, dtype)


def promote(lhs: DType, rhs: DType) -> DType:
    """Floats win over integers, then types over Python numbers, then wider types."""
    low, high = sorted(
        [lhs, rhs], key=lambda t: ("bif".index(t.kind), not t.is_weak, t.bits)
    )
    if high.is_weak and not low.is_weak and low.kind != "b":
        return strengthen(high)
    if low != high and not low.is_weak and (low.kind, low.bits) == ("f", high.bits):
        return float16 if high.bits == 8 else float32
    return high
