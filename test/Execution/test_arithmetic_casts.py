# RUN: %python %s
"""Conversions between every pair of types."""

import itertools
import math
import unittest

import numpy as np
from arithmetic import (
    E4M3,
    E5M2,
    FLOATS,
    INTEGERS,
    ROUNDINGS,
    ArithmeticTest,
    Case,
    signed,
    unsigned,
    width,
)
from common import RNG

import harness

SPECIALS = [0.0, -0.0, np.inf, -np.inf, np.nan]
SIZED = [type for type in INTEGERS if type != "index"]


def some_codes(type):
    """Returns the positive finite codes, or a sample with those at both ends."""
    last = int(FLOATS[type].encode(FLOATS[type].largest))
    if width(type) == 8:
        return np.arange(last + 1)
    return np.array([0, 1, 2, last - 1, last, *RNG.integers(0, last, 60)])


def around_ties(source, target):
    """Returns values of `source` on, next to and halfway between `target`'s."""
    wide, narrow = FLOATS[source], FLOATS[target]
    points = narrow.decode(some_codes(target))
    points = wide.round([*points, *points + np.ldexp(0.5, narrow.unit(points))])
    points = points[np.isfinite(points)]
    step = np.ldexp(1.0, wide.unit(points))
    values = wide.round([*points, *points - step, *points + step, wide.largest])
    return np.array([*values, *-values, *SPECIALS])


def truncation(source, target, values, mode=None):
    values = FLOATS[source].round(values)
    return Case(
        f"%r = arith.truncf %a {mode or ''} : {source} to {target}",
        [(source, values)],
        target,
        FLOATS[target].round(values, mode or "to_nearest_even"),
    )


def to_float(op, source, target, values):
    def round_once(value):
        value = (signed if op == "sitofp" else unsigned)(value, source)
        digits = FLOATS[target].fraction_bits + 1
        unit = 2 ** max(abs(value).bit_length() - digits, 0)
        quotient, rest = divmod(value, unit)
        return float((quotient + (2 * rest + quotient % 2 > unit)) * unit)

    return Case(
        f"%r = arith.{op} %a : {source} to {target}",
        [(source, values)],
        target,
        FLOATS[target].round([round_once(value) for value in values]),
    )


def to_integer(op, source, target, values):
    least = -(2 ** (width(target) - 1)) if op == "fptosi" else 0
    greatest = least + 2 ** width(target) - 1
    values = FLOATS[source].round(values)
    return Case(
        f"%r = arith.{op} %a : {source} to {target}",
        [(source, values)],
        target,
        [
            0 if math.isnan(x) else int(min(max(x, least), greatest))
            for x in values.tolist()
        ],
    )


def narrowings():
    return [(a, b) for a in FLOATS for b in FLOATS if width(a) > width(b)]


class CastTest(ArithmeticTest):
    def test_double_rounding_and_ties(self):
        self.check(
            Case(f"%r = arith.{op} %a : {a} to {b}", [(a, [value])], b, [expected])
            for op, a, b, value, expected in [
                ("truncf", "f32", E4M3, float(np.float32(1.0625001)), 1.125),
                ("truncf", "f16", E5M2, 1.125, 1.0),
                ("truncf", "f64", E4M3, 1.0625 + 2**-40, 1.125),
                ("truncf", "f64", "f16", 1 + 2**-11 + 2**-40, 1 + 2**-10),
                ("truncf", "f64", "bf16", 1 + 2**-8 + 2**-40, 1 + 2**-7),
                ("sitofp", "i32", "bf16", 2**30 + 2**22 + 1, 2.0**30 + 2**23),
                ("uitofp", "i64", "bf16", 2**63 + 2**55 + 1, 2.0**63 + 2**56),
            ]
        )

    def test_special_values_are_kept(self):
        cases = [
            Case(f"%r = arith.truncf %a : f32 to {to}", [("f32", SPECIALS)], to, values)
            for to, values in [(E5M2, SPECIALS), (E4M3, [0, -0.0, 448, -448, np.nan])]
        ]
        for source, target in itertools.product([E4M3, E5M2], FLOATS):
            text = f"%x = arith.bitcast %a : i8 to {source}\n"
            text += f"%r = arith.extf %x : {source} to {target}"
            values = FLOATS[source].decode(range(256))
            if width(target) > 8:
                cases.append(Case(text, [("i8", range(256))], target, values))
        self.check(cases)

    def test_widening(self):
        self.check(
            Case(f"%r = arith.extf %a : {a} to {b}", [(a, values)], b, values)
            for b, a in narrowings()
            for values in [[*FLOATS[a].decode(some_codes(a)), *SPECIALS[:2], np.nan]]
        )

    def test_rounding_mode_is_not_dropped(self):
        self.check(
            truncation(source, target, around_ties(source, target), mode)
            for source, target in narrowings()
            for mode in [None, *ROUNDINGS]
        )

    def test_sign_of_a_boolean_is_not_lost(self):
        widen = "%x = arith.extsi %a : i1 to i32\n"
        self.check(
            Case(text + target, [("i1", [0, 1])], target, [0.0, -1.0])
            for target in FLOATS
            for text in [
                "%r = arith.sitofp %a : i1 to ",
                widen + "%r = arith.sitofp %x : i32 to ",
            ]
        )

    def test_integers_to_floats(self):
        # Ties of each format, at several sizes, and their neighbours.
        values = [0, 1, 447, 464, 465, 57344, 61440, 65519, 65520] + [
            2**top + odd * 2 ** (top - digits) + nudge
            for digits in (3, 4, 8, 11, 24, 53)
            for top in (6, 14, 30, 62, 63)
            for odd in (1, 3)
            for nudge in (-1, 0, 1)
            if top > digits
        ]
        self.check(
            to_float(op, source, target, values + [-value for value in values])
            for op in ("sitofp", "uitofp")
            for source in SIZED
            for target in FLOATS
        )

    def test_floats_to_integers(self):
        values = [0.4, 0.5, 0.9, 1.5, 2.5, 100.7, 1e30, 1e300] + [
            2.0**power * factor + nudge
            for power in (0, 7, 8, 15, 16, 31, 32, 63, 64)
            for factor, nudge in [(1, 0), (1, -1), (1, -0.5), (1, 1), (1 - 2**-24, 0)]
        ]
        self.check(
            to_integer(op, source, target, [*values, *-np.array(values), *SPECIALS])
            for op in ("fptosi", "fptoui")
            for source in FLOATS
            for target in SIZED
        )

    def test_between_integers(self):
        values = [0, 1, 2, -1, -2, 2**7, 2**15, 2**31, 2**63, 0x123456789ABCDEF1]
        cases = []
        for a, b in itertools.permutations(INTEGERS, 2):
            if "index" in (a, b):
                ops = {"index_cast": signed, "index_castui": unsigned}
            elif width(a) < width(b):
                ops = {"extsi": signed, "extui": unsigned}
            else:
                ops = {"trunci": unsigned}
            for op, read in ops.items():
                text = f"%r = arith.{op} %a : {a} to {b}"
                cases.append(Case(text, [(a, values)], b, [read(x, a) for x in values]))
        self.check(cases)

    def test_folding_agrees_with_the_chip(self):
        floats = [np.inf, np.nan, -1e6, 465, 1.0625001]
        self.check_folded(
            [
                *(truncation("f32", to, floats) for to in (E4M3, E5M2, "f16")),
                *(truncation("f64", to, floats, "upward") for to in (E5M2, "f32")),
                *(truncation("f32", to, floats, "toward_zero") for to in (E4M3, "f16")),
                *(
                    to_float(op, "i32", to, [-1, 465, 61440, 2**30 + 2**22 + 1])
                    for op in ("sitofp", "uitofp")
                    for to in (E4M3, E5M2, "f16", "bf16")
                ),
                *(
                    to_integer(op, source, to, [np.nan, np.inf, -1e30, -1.5])
                    for op in ("fptosi", "fptoui")
                    for source, to in [(E5M2, "i8"), ("f32", "i32"), ("f64", "i32")]
                ),
            ]
        )

    def test_fp8_scalars(self):
        source = harness.inputs("fp8_scalars.mlir")
        for kernel in self.kernels(source, specialize=[True]):
            for trips, expected in [(0, 1.5), (3, -12), (20, 448)]:
                y = kernel.run(-2.0, trips, np.zeros(4, np.float32))[2]
                self.assert_equal(y, [expected] * 4)


if __name__ == "__main__":
    unittest.main()
