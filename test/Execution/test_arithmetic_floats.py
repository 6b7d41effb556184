# RUN: %python %s
"""Every op on floats, in every format, precise and approximate."""

import itertools
import math
import operator
import unittest

import numpy as np
from arithmetic import E4M3, E5M2, FLOATS, ROUNDINGS, ArithmeticTest, Case, width
from common import RNG


def extremum(choose, keeps_nan):
    def function(a, b):
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else np.fmax(a, b)
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))

    return np.vectorize(function)


EXACT_UNARY = {
    "arith.negf": np.negative,
    "math.absf": np.abs,
    "math.ceil": np.ceil,
    "math.floor": np.floor,
    "math.round": ROUNDINGS["to_nearest_away"],
    "math.roundeven": np.rint,
    "math.sqrt": np.sqrt,
    "math.trunc": np.trunc,
}
EXACT_BINARY = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "arith.maximumf": extremum(max, keeps_nan=True),
    "arith.minimumf": extremum(min, keeps_nan=True),
    "arith.maxnumf": extremum(max, keeps_nan=False),
    "arith.minnumf": extremum(min, keeps_nan=False),
    "math.copysign": np.copysign,
}
# With the error allowed, in units of the last place.
LIBRARY = {
    "acos": (np.arccos, 2),
    "acosh": (np.arccosh, 4),
    "asin": (np.arcsin, 2),
    "asinh": (np.arcsinh, 3),
    "atan": (np.arctan, 2),
    "atan2": (np.arctan2, 3),
    "atanh": (np.arctanh, 3),
    # The host's cube root in f64 is itself several units off.
    "cbrt": (lambda x: np.cbrt(np.longdouble(x)), 1),
    "cos": (np.cos, 2),
    "cosh": (np.cosh, 2),
    "erf": (np.vectorize(math.erf), 2),
    "erfc": (np.vectorize(math.erfc), 5),
    "exp": (np.exp, 2),
    "exp2": (np.exp2, 2),
    "expm1": (np.expm1, 1),
    "log": (np.log, 1),
    "log10": (np.log10, 2),
    "log1p": (np.log1p, 1),
    "log2": (np.log2, 1),
    "powf": (np.power, 4),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "sin": (np.sin, 2),
    "sinh": (np.sinh, 3),
    "tan": (np.tan, 4),
    "tanh": (np.tanh, 2),
}


def samples(type, count=4):
    number_format = FLOATS[type]
    least_normal = 2.0**number_format.min_exponent
    values = [0, 0.5, 1, 2.5, least_normal, least_normal / 4, number_format.largest]
    values = np.array([*values, np.inf, *RNG.uniform(0, 1, count) ** 3 * 20])
    return number_format.round([*values, *-values, np.nan])


def grid(values, arity):
    return np.array(list(itertools.product(values, repeat=arity))).T


def case(op, type, function, operands, flags="", **bounds):
    names = ", ".join(["%a", "%b", "%c"][: len(operands)])
    return Case(
        f"%r = {op} {names} {flags and f'fastmath<{flags}>'} : {type}",
        [(type, values) for values in operands],
        type,
        FLOATS[type].round(function(*operands)),
        **bounds,
    )


def with_sincos(cases):
    """Adds a case of `math.sincos` for each one of a sine or a cosine."""
    for one in cases:
        yield one
        for op, results in [("sin", "%r, %x"), ("cos", "%x, %r")]:
            text = one.text.replace(f"%r = math.{op} ", f"{results} = math.sincos ")
            if text != one.text:
                yield Case(**{**vars(one), "text": text})


class FloatTest(ArithmeticTest):
    def test_exactly_rounded_ops(self):
        cases = []
        for type in FLOATS:
            values = samples(type, 100)
            cases += [case(op, type, f, [values]) for op, f in EXACT_UNARY.items()]
            for op, function in EXACT_BINARY.items():
                # The sign of a NaN is unspecified.
                values = samples(type)[: -1 if op == "math.copysign" else None]
                cases.append(case(op, type, function, grid(values, 2)))
        self.check(cases)

    def test_comparisons_and_classes(self):
        cases = []
        for type, number_format in FLOATS.items():
            a, b = grid(samples(type, 0), 2)
            unordered = np.isnan(a) | np.isnan(b)
            results = {"arith.cmpf ord,": ~unordered, "arith.cmpf uno,": unordered}
            for name in ("eq", "ne", "lt", "le", "gt", "ge"):
                holds = getattr(operator, name)(a, b)
                results[f"arith.cmpf o{name},"] = holds & ~unordered
                results[f"arith.cmpf u{name},"] = holds | unordered
            for op, expected in results.items():
                text = f"%r = {op} %a, %b : {type}"
                cases.append(Case(text, [(type, a), (type, b)], "i1", expected))
            for op, expected in {
                "isnan": np.isnan(a),
                "isinf": np.isinf(a),
                "isfinite": np.isfinite(a),
                "isnormal": np.isfinite(a)
                & (abs(a) >= 2.0**number_format.min_exponent),
            }.items():
                text = f"%r = math.{op} %a : {type}"
                cases.append(Case(text, [(type, a)], "i1", expected))
        self.check(cases)

    def test_clamp(self):
        cases = []
        for type in FLOATS:
            x = samples(type)
            low, high = np.full_like(x, -1), np.full_like(x, 2)
            cases.append(case("math.clampf", type, np.clip, [x, low, high]))
            cases[-1].text = f"%r = math.clampf %a to [%b, %c] : {type}"
        self.check(cases)

    def test_only_contraction_fuses(self):
        cases = []
        for type, number_format in FLOATS.items():
            # (1 + e)(1 - e) rounds to 1.
            e = 2.0 ** -((number_format.fraction_bits + 4) // 2)
            if width(type) == 8:
                e = 2.0**-number_format.fraction_bits
            operands = [[1 + e], [1 - e], [-1.0]]
            for text, expected in [
                ("%p = arith.mulf %a, %b : T\n%r = arith.addf %p, %c : T", 0.0),
                ("%r = math.fma %a, %b, %c : T", -e * e),
            ]:
                typed = [(type, values) for values in operands]
                cases.append(Case(text.replace("T", type), typed, type, [expected]))
        # The product is a tie, and the addend too small for f32 to notice.
        operands = np.array([[192.0], [192.0], [2.0**-16]])
        cases.append(case("math.fma", E5M2, lambda a, b, c: a * b + c, operands))
        self.check(cases)

    def test_powers_of_integers(self):
        a, b = np.array(
            list(itertools.product([0, 1, -1, 2, -0.5, np.inf], [0, 1, 2, 5, -1, -4]))
        ).T
        self.check(
            Case(
                f"%r = math.fpowi %a, %b : {type}, {exponent}",
                [(type, x), (exponent, n)],
                type,
                FLOATS[type].round(x**n),
            )
            for type in FLOATS
            for x in [FLOATS[type].round(a)]
            for exponent, n in [("i1", -(b % 2)), ("i8", b), ("i32", b), ("i64", b)]
        )

    def check_library(self, type, names):
        cases = []
        for name in names:
            function, ulps = LIBRARY[name]
            operands = [samples(type, 50)]
            if name in ("atan2", "powf"):
                operands = grid(samples(type), 2)
            # The reference has an error of its own in f64.
            ulps = {"f64": ulps + 1, "f32": ulps}.get(type, 1)
            cases.append(case(f"math.{name}", type, function, operands, ulps=ulps))
        self.check(with_sincos(cases))

    def test_library_in_f32(self):
        self.check_library("f32", LIBRARY)

    def test_library_in_f64(self):
        self.check_library("f64", LIBRARY)

    def test_library_in_narrow_formats(self):
        for type in ("f16", "bf16", E4M3, E5M2):
            self.check_library(type, ["exp", "sin", "atan2"])

    def test_approximations(self):
        names = ["cos", "exp", "exp2", "log", "log10", "log2", "rsqrt", "sin", "tan"]
        functions = {name: LIBRARY[name][0] for name in names} | {"sqrt": np.sqrt}
        cases = []
        for type in ("f32", "f16", "bf16", E4M3):
            x, y = FLOATS[type].round(RNG.uniform(0.25, 1.25, (2, 100)))
            bounds = {"ulps": 1, "tolerance": 2**-17}
            cases += [
                case("arith.divf", type, np.divide, [x, y], "afn", **bounds),
                case("arith.divf", type, np.divide, [x, y], "arcp", **bounds),
                case("math.powf", type, np.power, [x, y], "afn", **bounds),
                case("math.tanh", type, np.tanh, [x], "afn", ulps=1, tolerance=2**-11),
                case("math.exp2", type, np.exp2, [np.array([-448.0])], "afn"),
            ]
            for name, function in functions.items():
                cases.append(case(f"math.{name}", type, function, [x], "afn", **bounds))
        self.check(with_sincos(cases))

    def test_f64_is_never_approximate(self):
        x, y = RNG.uniform(0.25, 4, (2, 100))
        self.check(
            [
                case("math.sqrt", "f64", np.sqrt, [x], "afn"),
                case("arith.divf", "f64", np.divide, [x, y], "afn"),
                case("math.exp", "f64", np.exp, [x], "afn", ulps=2),
            ]
        )

    def test_folded_fp8_arithmetic_saturates(self):
        self.check_folded(
            case(op, type, EXACT_BINARY[op], np.array([[most, most], [most, tiny]]))
            for type in (E4M3, E5M2)
            for most, tiny in [(FLOATS[type].largest, -0.25)]
            for op in ("arith.addf", "arith.mulf", "arith.divf")
        )


if __name__ == "__main__":
    unittest.main()
