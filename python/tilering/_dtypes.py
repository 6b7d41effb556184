"""The types of elements, and how they combine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """The type of an element, such as `tilering.float16`.

    It is equal to the type of that name in NumPy and PyTorch.
    """

    name: str
    #: As the IR spells it. There the ops have a sign, and the integers none.
    element: str
    kind: Literal["b", "i", "u", "f"]
    bits: int
    #: A Python number whose value only the launch knows. As in NumPy, it takes on
    #: the type of what it is combined with.
    is_weak: bool = False

    @property
    def itemsize(self) -> int:
        return (self.bits + 7) // 8

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return self.name == _name_of(other)

    def __hash__(self) -> int:
        return hash(self.name)


def _name_of(dtype: object) -> str:
    name = getattr(dtype, "__name__", None) or str(dtype)
    # NumPy before 2.0 says `bool_`.
    return name.removeprefix("torch.").removesuffix("_")


bool_ = DType("bool", "i1", "b", 1)
int8 = DType("int8", "i8", "i", 8)
int16 = DType("int16", "i16", "i", 16)
int32 = DType("int32", "i32", "i", 32)
int64 = DType("int64", "i64", "i", 64)
uint8 = DType("uint8", "i8", "u", 8)
uint16 = DType("uint16", "i16", "u", 16)
uint32 = DType("uint32", "i32", "u", 32)
uint64 = DType("uint64", "i64", "u", 64)
float8_e4m3fn = DType("float8_e4m3fn", "f8E4M3FN", "f", 8)
float8_e5m2 = DType("float8_e5m2", "f8E5M2", "f", 8)
float16 = DType("float16", "f16", "f", 16)
bfloat16 = DType("bfloat16", "bf16", "f", 16)
float32 = DType("float32", "f32", "f", 32)
float64 = DType("float64", "f64", "f", 64)

WEAK_INT = DType("int", "index", "i", 64, is_weak=True)
WEAK_FLOAT = DType("float", "f64", "f", 64, is_weak=True)

_ALL = [bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64]
_ALL += [float8_e4m3fn, float8_e5m2, float16, bfloat16, float32, float64]
_BY_NAME = {dtype.name: dtype for dtype in _ALL}
#: By the names that the dispatcher gives them, such as `ui8`.
BY_ELEMENT = {("u" if t.kind == "u" else "") + t.element: t for t in _ALL}


def as_dtype(dtype: object) -> DType:
    """Takes one of ours, one of NumPy or PyTorch, or the name of one."""
    if isinstance(dtype, DType):
        return dtype
    name = {"int": "int64", "float": "float64"}.get(name := _name_of(dtype), name)
    if name not in _BY_NAME:
        raise TypeError(f"the type must be one of {', '.join(_BY_NAME)}, not {name}")
    return _BY_NAME[name]


def strengthen(dtype: DType) -> DType:
    """Returns the type of a tile that is made from a scalar of `dtype`."""
    return {WEAK_INT: int64, WEAK_FLOAT: float32}.get(dtype, dtype)


def stored(dtype: DType) -> DType:
    """Returns the type that memory holds, where a bool is a byte."""
    return int8 if dtype.kind == "b" else dtype


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def values_of(dtype: DType) -> range:
    """Takes a type of integers."""
    least = 0 if dtype.kind == "u" else -(1 << dtype.bits - 1)
    return range(least, least + (1 << dtype.bits))


def _mix_signs(signed: DType, unsigned: DType) -> DType:
    if unsigned.bits == 64:
        raise TypeError(
            f"no type holds both {signed} and {unsigned}; convert one with `astype`"
        )
    return _BY_NAME[f"int{max(signed.bits, 2 * unsigned.bits)}"]


def promote(lhs: DType, rhs: DType) -> DType:
    """Floats win over integers, then types over Python numbers, then wider types."""
    if {lhs.kind, rhs.kind} == {"i", "u"} and WEAK_INT not in (lhs, rhs):
        return _mix_signs(*sorted([lhs, rhs], key=lambda t: t.kind))
    ranks = {"b": 0, "i": 1, "u": 1, "f": 2}
    low, high = sorted([lhs, rhs], key=lambda t: (ranks[t.kind], not t.is_weak, t.bits))
    if high.is_weak and not low.is_weak and low.kind != "b":
        return strengthen(high)
    if low != high and not low.is_weak and (low.kind, low.bits) == ("f", high.bits):
        return float16 if high.bits == 8 else float32
    return high
