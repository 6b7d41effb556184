# RUN: %python %s
"""Every op on integers, in every width."""

import itertools
import operator
import unittest

from arithmetic import INTEGERS, ArithmeticTest, Case, signed, unsigned, width
from common import RNG


def quotient(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def power(a, b):
    return pow(a, abs(b), 2**64) if b >= 0 or abs(a) == 1 else 0


# How each op reads its operands, and what it computes.
TOTAL = {
    "arith.addi": (signed, operator.add),
    "arith.subi": (signed, operator.sub),
    "arith.muli": (signed, operator.mul),
    "arith.andi": (signed, operator.and_),
    "arith.ori": (signed, operator.or_),
    "arith.xori": (signed, operator.xor),
    "arith.minsi": (signed, min),
    "arith.maxsi": (signed, max),
    "arith.minui": (unsigned, min),
    "arith.maxui": (unsigned, max),
    "math.ipowi": (signed, power),
}
DIVISIONS = {
    "arith.divsi": (signed, quotient),
    "arith.remsi": (signed, lambda a, b: a - b * quotient(a, b)),
    "arith.floordivsi": (signed, operator.floordiv),
    "arith.ceildivsi": (signed, lambda a, b: -(-a // b)),
    "arith.divui": (unsigned, operator.floordiv),
    "arith.remui": (unsigned, operator.mod),
    "arith.ceildivui": (unsigned, lambda a, b: -(-a // b)),
}
SHIFTS = {
    "arith.shli": (unsigned, operator.lshift),
    "arith.shrui": (unsigned, operator.rshift),
    "arith.shrsi": (signed, operator.rshift),
}


def samples(type):
    half = 2 ** (width(type) - 1)
    values = [0, 1, 2, 3, 7, -1, -2, -7, half, half - 1, half + 1]
    values += RNG.integers(0, 2**63, 4).tolist()
    return sorted({unsigned(value, type) for value in values})


def binary(text, type, read, function, pairs=None, result=None):
    pairs = list(pairs or itertools.product(samples(type), repeat=2))
    return Case(
        text,
        [(type, column) for column in zip(*pairs, strict=True)],
        result or type,
        [function(read(a, type), read(b, type)) for a, b in pairs],
    )


def cases_of(ops, pairs_of):
    for type, (op, meaning) in itertools.product(INTEGERS, ops.items()):
        yield binary(f"%r = {op} %a, %b : {type}", type, *meaning, pairs_of(type))


class IntegerTest(ArithmeticTest):
    def test_total_ops(self):
        self.check(cases_of(TOTAL, lambda type: None))

    def test_divisions(self):
        self.check(
            cases_of(
                DIVISIONS,
                lambda type: itertools.product(samples(type), samples(type)[1:]),
            )
        )

    def test_divisions_by_constants(self):
        self.check(
            binary(
                f"%d = arith.constant dense<{divisor}> : {type}\n"
                f"%r = {op} %a, %d : {type}",
                type,
                *meaning,
                [(value, divisor) for value in samples(type)],
            )
            for op, meaning in DIVISIONS.items()
            for type in ("i8", "i32", "index")
            for divisor in (-1, 7)
        )

    def test_shifts(self):
        self.check(
            cases_of(
                SHIFTS,
                lambda type: itertools.product(
                    samples(type), {0, width(type) // 2, width(type) - 1}
                ),
            )
        )

    def test_unspecified_results_are_still_values(self):
        # Poison would spread through `x | 1`, and undefined behavior further.
        cases = [
            Case(
                f"""%x = {op} %a, %b : {type}
                    %u = arith.constant dense<1> : {type}
                    %y = arith.ori %x, %u : {type}
                    %r = arith.trunci %y : {type} to i1""",
                [(type, [5, 2 ** (width(type) - 1)]), (type, operands)],
                "i1",
                [1, 1],
            )
            for ops, operands in [(DIVISIONS, [0, -1]), (SHIFTS, [64, -1])]
            for op in ops
            for type in ("i8", "i32", "i64")
        ]
        self.check(cases)
        self.check_folded(cases)

    def test_comparisons(self):
        predicates = {"eq": (signed, operator.eq), "ne": (signed, operator.ne)}
        for name in ("lt", "le", "gt", "ge"):
            predicates[f"s{name}"] = (signed, getattr(operator, name))
            predicates[f"u{name}"] = (unsigned, getattr(operator, name))
        self.check(
            binary(
                f"%r = arith.cmpi {name}, %a, %b : {type}", type, *meaning, None, "i1"
            )
            for name, meaning in predicates.items()
            for type in INTEGERS
        )

    def test_extended_results(self):
        cases = []
        for type, bits in INTEGERS.items():
            for op, read, function, suffix in [
                ("mulsi", signed, operator.mul, ""),
                ("mului", unsigned, operator.mul, ""),
                ("addui", unsigned, operator.add, ", i1"),
            ]:
                text = f"= arith.{op}_extended %a, %b : {type}{suffix}"
                cases.append(binary(f"%r, %x {text}", type, read, function))
                high = binary(f"%x, %r {text}", type, read, function)
                high.type = "i1" if suffix else type
                high.expected = [value >> bits for value in high.expected]
                cases.append(high)
        self.check(cases)

    def test_unary_ops(self):
        cases = []
        for type, bits in INTEGERS.items():
            values = samples(type)
            digits = [f"{value:0{bits}b}" for value in values]
            for op, expected in {
                "absi": [abs(signed(value, type)) for value in values],
                "ctlz": [bits - len(text.lstrip("0")) for text in digits],
                "cttz": [bits - len(text.rstrip("0")) for text in digits],
                "ctpop": [text.count("1") for text in digits],
            }.items():
                text = f"%r = math.{op} %a : {type}"
                cases.append(Case(text, [(type, values)], type, expected))
        self.check(cases)


if __name__ == "__main__":
    unittest.main()
