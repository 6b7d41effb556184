"""Steps of `math` whose results may be a little off, and so go straight to outputs."""

import math
from functools import partial

import numpy as np

from generator.arithmetic import apply, without_zero_or_nan
from generator.casts import conform
from generator.elements import F32, F64, FLOATS
from generator.ir import listed
from generator.operands import partner, pick
from generator.outputs import output

#: Each function, and its largest error in f32 or f64 as CUDA documents it, in ulps.
_FUNCTIONS = {
    "math.exp": (np.exp, 2),
    "math.exp2": (np.exp2, 2),
    "math.expm1": (np.expm1, 1),
    "math.log": (np.log, 1),
    "math.log2": (np.log2, 1),
    "math.log10": (np.log10, 2),
    "math.log1p": (np.log1p, 1),
    "math.rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "math.cbrt": (np.cbrt, 1),
    "math.sin": (np.sin, 2),
    "math.cos": (np.cos, 2),
    "math.tan": (np.tan, 4),
    "math.asin": (np.arcsin, 2),
    "math.acos": (np.arccos, 2),
    "math.atan": (np.arctan, 2),
    "math.sinh": (np.sinh, 3),
    "math.cosh": (np.cosh, 2),
    "math.tanh": (np.tanh, 2),
    "math.asinh": (np.arcsinh, 3),
    "math.acosh": (np.arccosh, 4),
    "math.atanh": (np.arctanh, 3),
    "math.erf": (np.vectorize(math.erf), 2),
    "math.erfc": (np.vectorize(math.erfc), 5),
    "math.atan2": (np.arctan2, 3),
    "math.powf": (np.power, 4),
    "math.sqrt": (np.sqrt, 0),
    "arith.divf": (np.divide, 0),
}
_BINARY = ("math.atan2", "math.powf", "arith.divf")
_SIGN_READING = (*_BINARY, "math.rsqrt")

#: The twin's own functions work in f64, and are no more exact than this there.
_TWIN_ULPS = 2

#: The errors of the approximations that docs/numbers.md gives, in ulps of f32, for
#: operands up to 4 and a simulator that rounds each instruction correctly.
_APPROXIMATE = {
    **dict.fromkeys(["math.exp2", "math.log2", "math.sin", "math.cos"], 1),
    **dict.fromkeys(["math.tanh", "math.sqrt", "math.rsqrt"], 1),
    **dict.fromkeys(["math.log", "math.log10", "arith.divf"], 2),
    "math.tan": 4,
    "math.exp": 6,
    "math.powf": 16,
}
_OF_POSITIVES = ("math.log", "math.log2", "math.log10", "math.rsqrt", "math.powf")


def _output(b, result, ulps):
    # Narrower types are computed in f32, whose error can only tip their rounding.
    output(b, result, {F32: ulps, F64: ulps + _TWIN_ULPS}.get(result.element, 1))


def _evaluate(b, name, operands, ulps, flag=None):
    x = operands[0]
    text = f"{name} {listed(operands)}{f' fastmath<{flag}>' if flag else ''} : {x.type}"
    result = b.tile(x.element, x.shape)
    features = [f"fastmath {flag}"] if flag else []
    function = _FUNCTIONS[name][0]

    def twin(*data):
        # What overflows f32 is infinite before it meets fp8, which would saturate.
        exact = function(*data)
        return exact if x.element == F64 else np.asarray(exact).astype(np.float32)

    _output(b, b.compute(text, operands, result, twin, features), ulps)


def _precise(name, b):
    x = pick(b, FLOATS)
    operands = [x, partner(b, x)] if name in _BINARY else [x]
    if name in _SIGN_READING:
        operands = [without_zero_or_nan(b, operand) for operand in operands]
    _evaluate(b, name, operands, _FUNCTIONS[name][1])


def _sine_and_cosine(b):
    x = pick(b, FLOATS)
    results = [b.tile(x.element, x.shape) for _ in range(2)]
    text = f"math.sincos {x} : {x.type}"
    b.emit(text, [x], results, lambda _, data: [np.sin(data), np.cos(data)])
    for result in results:
        _output(b, result, _FUNCTIONS["math.sin"][1])


def _moderate(b, x):
    """Returns quarters from -4 to 4, without zero."""
    whole = without_zero_or_nan(b, conform(b, x, x.element, 16))
    return apply(b, "arith.mulf", whole, 0.25)


def _approximate(names, b):
    name = b.dice.choose(names)
    x = _moderate(b, pick(b, [element for element in FLOATS if element != F64]))
    operands = [apply(b, "math.absf", x) if name in _OF_POSITIVES else x]
    if name in _BINARY:
        operands.append(_moderate(b, partner(b, x)))
    flag = "arcp" if name == "arith.divf" else "afn"
    _evaluate(b, name, operands, _APPROXIMATE[name], flag)


_INEXACT = [name for name, (_, ulps) in _FUNCTIONS.items() if ulps]

# A step of weight 0 is taken only when it has its turn.
STEPS = {
    **{partial(_precise, name): 0 for name in _INEXACT},
    lambda b: _precise(b.dice.choose(_INEXACT), b): 3,
    _sine_and_cosine: 0,
    partial(_approximate, list(_APPROXIMATE)): 3,
    partial(_approximate, ["arith.divf"]): 0,
}
FEATURES = [*_INEXACT, "math.sincos", "fastmath afn", "fastmath arcp"]
