"""Steps of `arith` and `math` whose results are exact."""

from functools import partial

import numpy as np

from generator import arithmetic, elements
from generator.arithmetic import add, apply, select, without_zero_or_nan, wrap_below
from generator.casts import ROUNDING_MODES, cast, conform, truncate
from generator.elements import (
    FLOATS,
    I1,
    INTEGERS,
    STORED_INTEGERS,
    UNBOUNDED,
    WIDE_INTEGERS,
)
from generator.operands import condition, obtain, partner, pick, random_comparison

_BIT_COUNTS = {
    "math.ctlz": lambda number, bits: bits - number.bit_length(),
    "math.cttz": lambda number, bits: (
        ((number & -number) - 1).bit_length() if number else bits
    ),
    "math.ctpop": lambda number, _: number.bit_count(),
}
_CLASSES = {
    "math.isnan": lambda x, _: np.isnan(x),
    "math.isinf": lambda x, _: np.isinf(x),
    "math.isfinite": lambda x, _: np.isfinite(x),
    "math.isnormal": lambda x, least: np.isfinite(x) & (np.abs(x) >= least),
}
_EXTENDED = ("arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended")


def _unary(name, kinds, b):
    b.offer(apply(b, name, pick(b, kinds)))


def _binary(name, kinds, b):
    x = pick(b, kinds)
    b.offer(apply(b, name, *b.dice.shuffle([x, partner(b, x)])))


def _sign_reading(name, b):
    x = pick(b, FLOATS)
    b.offer(apply(b, name, x, without_zero_or_nan(b, partner(b, x))))


def _divide(name, b):
    x = pick(b, WIDE_INTEGERS)
    if b.dice.chance(0.4):
        divisor = b.dice.choose([2, 3, 7, 8, 100, -1, -4, -5])
    else:
        divisor = apply(b, "arith.ori", partner(b, x), b.dice.choose([1, 2]))
    b.offer(apply(b, name, x, divisor))


def _shift(name, b):
    x = pick(b, WIDE_INTEGERS)
    limit = b.dice.choose([4, x.element.bits])
    b.offer(apply(b, name, x, wrap_below(b, partner(b, x), limit)))


def _fused_multiply_add(b):
    x = pick(b, FLOATS)
    x = conform(b, x, x.element, 2**20)
    b.offer(apply(b, "math.fma", x, partner(b, x, 2**20), partner(b, x, 2**20)))


def _multiply_then_add(b):
    """These must round twice."""
    x = pick(b, FLOATS)
    b.offer(add(b, apply(b, "arith.mulf", x, partner(b, x)), partner(b, x)))


def _clamp(b):
    x = pick(b, FLOATS)
    high = apply(b, "math.absf", partner(b, x, 20))
    low = b.like(x, b.dice.choose([0, -2]))
    result = b.tile(x.element, x.shape, max(x.bound, high.bound, low.bound))
    text = f"math.clampf {x} to [{low}, {high}] : {x.type}"
    b.offer(b.compute(text, [x, low, high], result, np.clip))


def _integer_power(b):
    x = pick(b, STORED_INTEGERS)
    b.offer(apply(b, "math.ipowi", x, partner(b, x, 8)))


def _float_power(b):
    """Powers this small are exact however they are multiplied out."""
    x = pick(b, FLOATS)
    x = without_zero_or_nan(b, conform(b, x, x.element, 4))
    n = obtain(b, b.dice.choose(STORED_INTEGERS), x.shape, 4)

    def function(bases, exponents):
        powers = bases.astype(np.int64) ** np.abs(exponents)
        return np.where(exponents < 0, 1 / powers, powers)

    text = f"math.fpowi {x}, {n} : {x.type}, {n.type}"
    b.offer(b.compute(text, [x, n], b.tile(x.element, x.shape), function))


def _truncate(mode, b):
    x = pick(b, [element for element in FLOATS if element.bits > 8])
    if x.bound != UNBOUNDED:
        # Small whole numbers need no rounding.
        x = apply(b, "arith.mulf", x, b.dice.choose([1.0625, 0.3, 1001]))
    target = b.dice.choose([e for e in FLOATS if e.bits < x.element.bits])
    b.offer(truncate(b, x, target, mode))


def _count_bits(name, b):
    x = pick(b, STORED_INTEGERS)
    count = np.vectorize(lambda n: _BIT_COUNTS[name](int(n), x.element.bits))
    result = b.tile(x.element, x.shape, x.element.bits)
    text = f"{name} {x} : {x.type}"
    b.offer(b.compute(text, [x], result, lambda n: count(x.element.unsigned(n))))


def _classify(name, b):
    x = pick(b, FLOATS)
    result = b.tile(I1, x.shape)
    least = float(x.element.limits.smallest_normal)
    text = f"{name} {x} : {x.type}"
    b.offer(b.compute(text, [x], result, lambda data: _CLASSES[name](data, least)))


def _extended(name, b):
    x = pick(b, STORED_INTEGERS)
    y, element = partner(b, x), x.element
    is_sum = name == "arith.addui_extended"
    results = [b.tile(element, x.shape), b.tile(I1 if is_sum else element, x.shape)]

    def execute(_, *data):
        if name != "arith.mulsi_extended":
            data = map(element.unsigned, data)
        # Python's integers hold the 128 bits.
        left, right = (numbers.astype(object) for numbers in data)
        whole = left + right if is_sum else left * right
        return [np.array(p % 2**64, np.uint64) for p in (whole, whole >> element.bits)]

    text = f"{name} {x}, {y} : {x.type}" + (f", {results[1].type}" if is_sum else "")
    b.offer(*b.emit(text, [x, y], results, execute))


def _compare(kinds, b):
    x = pick(b, kinds)
    b.offer(random_comparison(b, x, partner(b, x)))


def _select(b):
    x = pick(b)
    chooser = condition(b, x.shape if b.dice.chance(0.75) else ())
    b.offer(select(b, chooser, x, partner(b, x)))


def _convert(sources, targets, unsigned, b):
    x = pick(b, sources)
    target = b.dice.choose([element for element in targets if element != x.element])
    b.offer(cast(b, x, target, unsigned))


def _bitcast(b):
    element = b.dice.choose(FLOATS)
    integer = next(e for e in STORED_INTEGERS if e.bits == element.bits)
    if b.dice.chance(0.5):
        x, target, function = pick(b, [integer]), element, element.from_bits
    else:
        x = without_zero_or_nan(b, pick(b, [element]))
        target, function = integer, element.to_bits
    result = b.tile(target, x.shape)
    text = f"arith.bitcast {x} : {x.type} to {result.type}"
    b.offer(b.compute(text, [x], result, function))


_NAMED_STEPS = {
    **{name: partial(_unary, name, FLOATS) for name in arithmetic.FLOAT_UNARY},
    **{name: partial(_binary, name, FLOATS) for name in arithmetic.FLOAT_BINARY},
    **{name: partial(_binary, name, INTEGERS) for name in arithmetic.INTEGER_BINARY},
    **{name: partial(_sign_reading, name) for name in arithmetic.SIGN_READING},
    **{name: partial(_divide, name) for name in arithmetic.DIVISIONS},
    **{name: partial(_shift, name) for name in arithmetic.SHIFTS},
    **{name: partial(_count_bits, name) for name in _BIT_COUNTS},
    **{name: partial(_classify, name) for name in _CLASSES},
    **{name: partial(_extended, name) for name in _EXTENDED},
    "math.absi": partial(_unary, "math.absi", STORED_INTEGERS),
    "math.fma": _fused_multiply_add,
    "math.clampf": _clamp,
    "math.ipowi": _integer_power,
    "math.fpowi": _float_power,
    **{f"truncf {mode}": partial(_truncate, mode) for mode in ROUNDING_MODES},
}

STEPS = {
    **dict.fromkeys(_NAMED_STEPS.values(), 1),
    partial(_compare, FLOATS): 3,
    partial(_compare, INTEGERS): 3,
    _multiply_then_add: 2,
    _select: 5,
    _bitcast: 2,
    partial(_convert, FLOATS, FLOATS, False): 3,
    partial(_convert, elements.ALL, elements.ALL, False): 2,
    partial(_convert, FLOATS, INTEGERS, True): 1,
    partial(_convert, INTEGERS, elements.ALL, True): 2,
}
FEATURES = [
    *_NAMED_STEPS,
    "op with a flag",
    "arith.cmpf",
    "arith.cmpi",
    "arith.select",
    "arith.bitcast",
]
