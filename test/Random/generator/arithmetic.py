"""The elementwise ops whose every bit is defined, and what they compute."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from generator.elements import I1, UNBOUNDED
from generator.ir import listed


def _unbounded(*_):
    return UNBOUNDED


def _first(bound, *_):
    return bound


def _bitwise(*bounds):
    return 2 ** max(bounds).bit_length()


@dataclass(frozen=True)
class Op:
    function: Callable
    #: Gives the result's bound from the operands'.
    bound: Callable = _unbounded
    #: Whether `function` takes integers as unsigned.
    unsigned: bool = False


def _divide_toward_zero(x, y):
    return (x - np.fmod(x, y)) // y


def _divide_upward(x, y):
    return x // y + (x % y != 0).astype(x.dtype)


def _integer_power(x, y):
    return np.where((y < 0) & (np.abs(x) != 1), 0, x ** np.abs(y))


def round_half_away(x):
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


FLOAT_UNARY = {
    "arith.negf": Op(np.negative, _first),
    "math.absf": Op(np.abs, _first),
    "math.ceil": Op(np.ceil, _first),
    "math.floor": Op(np.floor, _first),
    "math.trunc": Op(np.trunc, _first),
    "math.round": Op(round_half_away, _first),
    "math.roundeven": Op(np.rint, _first),
    "math.sqrt": Op(np.sqrt),
}
# f64 has over twice the digits of f32, so rounding these again changes nothing.
FLOAT_BINARY = {
    "arith.addf": Op(np.add, operator.add),
    "arith.subf": Op(np.subtract, operator.add),
    "arith.mulf": Op(np.multiply, operator.mul),
    "arith.remf": Op(np.fmod),
    "arith.maximumf": Op(np.maximum, max),
    "arith.minimumf": Op(np.minimum, max),
    "arith.maxnumf": Op(np.fmax, max),
    "arith.minnumf": Op(np.fmin, max),
}
#: These show the sign of a zero or a NaN in their second operand.
SIGN_READING = {
    "arith.divf": Op(np.divide),
    "math.copysign": Op(np.copysign, _first),
}
INTEGER_BINARY = {
    "arith.addi": Op(np.add, operator.add),
    "arith.subi": Op(np.subtract, operator.add),
    "arith.muli": Op(np.multiply, operator.mul),
    "arith.andi": Op(np.bitwise_and, _bitwise),
    "arith.ori": Op(np.bitwise_or, _bitwise),
    "arith.xori": Op(np.bitwise_xor, _bitwise),
    "arith.maxsi": Op(np.maximum, max),
    "arith.minsi": Op(np.minimum, max),
    "arith.maxui": Op(np.maximum, max, unsigned=True),
    "arith.minui": Op(np.minimum, max, unsigned=True),
}
DIVISIONS = {
    "arith.divsi": Op(_divide_toward_zero, _first),
    "arith.floordivsi": Op(np.floor_divide, _first),
    "arith.ceildivsi": Op(_divide_upward, _first),
    "arith.remsi": Op(np.fmod, min),
    "arith.divui": Op(np.floor_divide, unsigned=True),
    "arith.ceildivui": Op(_divide_upward, unsigned=True),
    "arith.remui": Op(np.remainder, unsigned=True),
}
SHIFTS = {
    "arith.shli": Op(np.left_shift),
    "arith.shrsi": Op(np.right_shift, _first),
    "arith.shrui": Op(np.right_shift, unsigned=True),
}
_OPS = {
    **FLOAT_UNARY,
    **FLOAT_BINARY,
    **SIGN_READING,
    **INTEGER_BINARY,
    **DIVISIONS,
    **SHIFTS,
    "math.ipowi": Op(_integer_power),
    "math.absi": Op(np.abs, _first),
    # Only for operands whose exact result an f64 holds.
    "math.fma": Op(lambda x, y, z: x * y + z, lambda x, y, z: x * y + z),
}
_FLAGS = {
    **dict.fromkeys(["arith.addi", "arith.subi", "arith.muli"], ("overflow<nsw>",)),
    **dict.fromkeys(
        ["arith.addf", "arith.subf", "arith.mulf"],
        ("fastmath<contract>", "fastmath<nnan,ninf,contract>"),
    ),
}

_RELATIONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
_ORDERS = ("lt", "le", "gt", "ge")
INTEGER_PREDICATES = ("eq", "ne", *(sign + order for sign in "su" for order in _ORDERS))
FLOAT_PREDICATES = ("ord", "uno", *(nan + name for nan in "ou" for name in _RELATIONS))


def _choose_promise(b, name, element, bound):
    """Returns, now and then, a flag whose promise the result's bound keeps."""
    if name not in _FLAGS or bound > element.exact_limit or not b.dice.chance(0.15):
        return None
    return b.dice.choose(_FLAGS[name])


def apply(b, name, *operands, bound=None):
    """Emits the op `name`. Plain numbers among the operands become constants."""
    op, first = _OPS[name], operands[0]
    operands = [b.like(first, x) if np.isscalar(x) else x for x in operands]
    derived_bound = op.bound(*(x.bound for x in operands))
    flag = _choose_promise(b, name, first.element, derived_bound)

    def function(*data):
        return op.function(
            *(map(first.element.unsigned, data) if op.unsigned else data)
        )

    result = b.tile(first.element, first.shape, bound or derived_bound)
    text = f"{name} {listed(operands)}{f' {flag}' if flag else ''} : {first.type}"
    return b.compute(text, operands, result, function, ["op with a flag"] * bool(flag))


def _compare_floats(predicate, x, y):
    unordered = np.isnan(x) | np.isnan(y)
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    return np.where(unordered, predicate[0] == "u", _RELATIONS[predicate[1:]](x, y))


def compare(b, predicate, x, y):
    element = x.element
    y = b.like(x, y) if np.isscalar(y) else y

    def function(left, right):
        if element.is_float:
            return _compare_floats(predicate, left, right)
        if predicate[0] == "u":
            left, right = element.unsigned(left), element.unsigned(right)
        return _RELATIONS[predicate[-2:]](left, right)

    name = "arith.cmpf" if element.is_float else "arith.cmpi"
    text = f"{name} {predicate}, {x}, {y} : {x.type}"
    return b.compute(text, [x, y], b.tile(I1, x.shape), function)


def select(b, condition, x, y):
    result = b.tile(x.element, x.shape, max(x.bound, y.bound))
    spelled = f"{condition.type}, {x.type}" if condition.shape else x.type
    text = f"arith.select {condition}, {x}, {y} : {spelled}"
    return b.compute(text, [condition, x, y], result, np.where)


def add(b, x, y):
    return apply(b, "arith.addf" if x.element.is_float else "arith.addi", x, y)


def wrap_below(b, x, limit):
    """Returns the integer `x` brought into the range from 0 to `limit` - 1."""
    if math.log2(limit).is_integer() and b.dice.chance(0.5):
        return apply(b, "arith.andi", x, limit - 1, bound=limit - 1)
    return apply(b, "arith.remui", x, limit, bound=limit - 1)


def without_zero_or_nan(b, x):
    """Returns `x` without the values whose bits the language leaves open."""
    return select(b, compare(b, "one", x, 0), x, b.like(x, b.dice.choose([-1, 2])))
