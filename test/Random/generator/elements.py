"""Element types, and how the twin holds their values.

Every float is held as an f64. Every integer is held as an i64, sign-extended, so
a true i1 is -1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import ml_dtypes
import numpy as np

import harness

#: The bound of a float that need not be whole, or even finite.
UNBOUNDED = math.inf


@dataclass(frozen=True)
class Integer:
    name: str
    bits: int
    is_float = False

    @property
    def bytes(self):
        return max(self.bits // 8, 1)

    @property
    def file_dtype(self):
        return np.dtype(f"int{8 * self.bytes}")

    @property
    def exact_limit(self):
        """The type holds all whole numbers up to this magnitude."""
        return 2 ** (self.bits - 1) - 1

    def fit(self, bound):
        """Returns the bound that remains after wrapping to this type."""
        return min(bound, 2 ** (self.bits - 1))

    def represent(self, numbers):
        spare = 64 - self.bits
        return np.asarray((np.asarray(numbers).astype(np.int64) << spare) >> spare)

    def unsigned(self, numbers):
        return numbers.astype(np.uint64) & np.uint64(2**self.bits - 1)

    def to_bits(self, numbers):
        return numbers

    def literal(self, number):
        if self.bits == 1:
            return "true" if number else "false"
        return str(int(number))


@dataclass(frozen=True)
class Float:
    name: str
    dtype: type
    round: Callable | None = None
    is_float = True

    @property
    def limits(self):
        return ml_dtypes.finfo(self.dtype)

    @property
    def bits(self):
        return self.limits.bits

    @property
    def bytes(self):
        return self.bits // 8

    @property
    def file_dtype(self):
        return np.dtype(np.float32 if self.round else self.dtype)

    @property
    def exact_limit(self):
        """The type holds all whole numbers up to this magnitude."""
        return 2 ** (self.limits.nmant + 1)

    def fit(self, bound):
        """Returns the bound that remains after rounding to this type."""
        if bound <= self.exact_limit:
            return bound
        if 2 * bound > min(float(self.limits.max), 2**62):
            return UNBOUNDED
        return 2 ** int(bound).bit_length()

    def represent(self, numbers):
        numbers = np.asarray(numbers, np.float64)
        with np.errstate(over="ignore"):
            rounded = self.round(numbers) if self.round else numbers.astype(self.dtype)
        return np.asarray(rounded, np.float64)

    def to_bits(self, numbers):
        return numbers.astype(self.dtype).view(f"int{self.bits}").astype(np.int64)

    def from_bits(self, bits):
        return bits.astype(f"int{self.bits}").view(self.dtype).astype(np.float64)

    def ulp(self, numbers):
        """Returns the distance between the type's values at `numbers`."""
        normal = np.maximum(np.abs(numbers), float(self.limits.smallest_normal))
        return np.ldexp(1.0, np.frexp(normal)[1] - 1 - self.limits.nmant)

    def literal(self, number):
        if math.isfinite(number):
            mantissa, _, exponent = repr(float(number)).partition("e")
            point = "" if "." in mantissa else ".0"
            return f"{mantissa}{point}{exponent and 'e'}{exponent}"
        return f"0x{int(self.to_bits(np.asarray(number))) % 2**self.bits:X}"


I1, I8, I16, I32, I64 = (Integer(f"i{bits}", bits) for bits in (1, 8, 16, 32, 64))
INDEX = Integer("index", 64)
E4M3 = Float("f8E4M3FN", ml_dtypes.float8_e4m3fn, harness.to_e4m3)
E5M2 = Float("f8E5M2", ml_dtypes.float8_e5m2, harness.to_e5m2)
BF16 = Float("bf16", ml_dtypes.bfloat16, harness.to_bf16)
F16 = Float("f16", np.float16)
F32 = Float("f32", np.float32)
F64 = Float("f64", np.float64)

# The common types are listed more than once, to be chosen more often.
FLOATS = (E4M3, E5M2, BF16, BF16, F16, F16, F32, F32, F32, F64)
STORED_INTEGERS = (I8, I8, I16, I32, I32, I32, I64)
WIDE_INTEGERS = (*STORED_INTEGERS, INDEX)
INTEGERS = (I1, *WIDE_INTEGERS)
STORED = (*FLOATS, *STORED_INTEGERS)
ALL = (*FLOATS, *INTEGERS)
