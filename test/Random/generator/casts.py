"""Conversions between element types."""

import numpy as np

from generator.arithmetic import apply, round_half_away
from generator.elements import F32, F64, I32, I64, INDEX, UNBOUNDED

ROUNDING_MODES = {
    "to_nearest_even": np.rint,
    "to_nearest_away": round_half_away,
    "toward_zero": np.trunc,
    "upward": np.ceil,
    "downward": np.floor,
}
FEATURES = [
    f"arith.{name}"
    for name in (
        *("extf", "truncf", "extsi", "extui", "trunci", "index_cast", "index_castui"),
        *("sitofp", "uitofp", "fptosi", "fptoui"),
    )
]


def _integers_as_f64(numbers):
    """Rounds to odd, so that a second rounding to a narrower float is right."""
    magnitude = np.abs(numbers).astype(np.uint64)
    low = magnitude & np.uint64(0x7FF)
    sticky = (magnitude ^ low) | np.where(low, 0x800, 0).astype(np.uint64)
    kept = np.where(magnitude < 2**53, magnitude, sticky)
    return np.where(numbers < 0, -1.0, 1.0) * kept.astype(np.float64)


def _saturate(numbers, bits, unsigned):
    low, end = (0, 2**bits) if unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1))
    whole = np.maximum(np.trunc(np.where(np.isnan(numbers), 0, numbers)), float(low))
    too_large = whole >= float(end)
    dtype = np.uint64 if unsigned else np.int64
    inside = np.where(too_large, 0, whole).astype(dtype)
    return np.where(too_large, dtype(end - 1), inside)


def _choose_op(source, target, unsigned):
    if source.is_float and target.is_float:
        return "extf" if target.bits > source.bits else "truncf"
    if source.is_float:
        return "fptoui" if unsigned else "fptosi"
    if target.is_float:
        return "uitofp" if unsigned else "sitofp"
    if INDEX in (source, target):
        return "index_castui" if unsigned else "index_cast"
    if target.bits < source.bits:
        return "trunci"
    return "extui" if unsigned else "extsi"


def cast(b, x, target, unsigned=False):
    """Converts `x`, in two steps where no single op does it."""
    source = x.element
    if source == target:
        return x
    if source.is_float and target.is_float and source.bits == target.bits:
        return cast(b, cast(b, x, F32), target)
    if INDEX in (source, target) and (source.is_float or target.is_float):
        return cast(b, cast(b, x, b.dice.choose([I32, I64])), target, unsigned)

    def function(numbers):
        if source.is_float:
            if target.is_float:
                return numbers
            return _saturate(numbers, target.bits, unsigned)
        numbers = source.unsigned(numbers) if unsigned else numbers
        if target.is_float and target != F64:
            return _integers_as_f64(numbers)
        return numbers

    bound = 2**source.bits if unsigned and not source.is_float else x.bound
    result = b.tile(target, x.shape, bound)
    name = _choose_op(source, target, unsigned)
    text = f"arith.{name} {x} : {x.type} to {result.type}"
    return b.compute(text, [x], result, function)


def truncate(b, x, target, mode):
    """Narrows a float in one of the `ROUNDING_MODES`."""
    largest = float(target.limits.max)

    def function(numbers):
        # Clipping keeps a rounded f64 finite, and far enough out to overflow.
        near = np.clip(numbers, -4 * largest, 4 * largest)
        unit = target.ulp(near)
        rounded = ROUNDING_MODES[mode](near / unit) * unit
        low = -largest if mode in ("toward_zero", "upward") else -np.inf
        high = largest if mode in ("toward_zero", "downward") else np.inf
        return np.where(np.isfinite(numbers), np.clip(rounded, low, high), numbers)

    result = b.tile(target, x.shape, x.bound)
    text = f"arith.truncf {x} {mode} : {x.type} to {result.type}"
    return b.compute(text, [x], result, function, [f"truncf {mode}"])


def _narrow_integer(b, x, bound):
    if x.bound <= bound:
        return x
    if b.dice.chance(0.3):
        return apply(b, "arith.remsi", x, bound + 1, bound=bound)
    half = 2 ** (bound.bit_length() - 1)
    low_bits = apply(b, "arith.andi", x, 2 * half - 1)
    return apply(b, "arith.subi", low_bits, half, bound=half)


def conform(b, x, element, bound=UNBOUNDED):
    """Returns a value that depends on `x`, has this element and keeps to `bound`."""
    if element.fit(x.bound) <= bound:
        return cast(b, x, element)
    if element.is_float:
        bound = min(bound, element.exact_limit)
    if x.element.is_float:
        x = cast(b, x, I32 if element.is_float else element)
    return cast(b, _narrow_integer(b, x, bound), element)
