# RUN: %python %s
"""The proof must give each integer op the value that the machine does."""

import itertools
import os
import re
import subprocess
import unittest

NUMBERS = [-7, -1, 0, 1, 3, 8]


def unsigned(number):
    return number % 2**32


def signed(number):
    return (number + 2**31) % 2**32 - 2**31


def on_unsigned(function):
    return lambda x, y: signed(function(unsigned(x), unsigned(y)))


DIVISIONS = {
    "divsi": lambda x, y: int(x / y),
    "remsi": lambda x, y: x - y * int(x / y),
    "floordivsi": lambda x, y: x // y,
    "ceildivsi": lambda x, y: -(-x // y),
    "divui": on_unsigned(lambda x, y: x // y),
    "remui": on_unsigned(lambda x, y: x % y),
    "ceildivui": on_unsigned(lambda x, y: -(-x // y)),
}
SHIFTS = {
    "shli": lambda x, y: x << y,
    "shrsi": lambda x, y: x >> y,
    "shrui": on_unsigned(lambda x, y: x >> y),
}
OTHERS = {
    "muli": lambda x, y: x * y,
    "andi": lambda x, y: x & y,
    "minsi": min,
    "maxsi": max,
    "minui": on_unsigned(min),
    "maxui": on_unsigned(max),
    "cmpi ne,": lambda x, y: x != y,
    "cmpi sle,": lambda x, y: x <= y,
    "cmpi sgt,": lambda x, y: x > y,
    "cmpi ult,": on_unsigned(lambda x, y: x < y),
    "cmpi uge,": on_unsigned(lambda x, y: x >= y),
}

# It has a fault if `x op y` is `predicate` the true value. The second operand is
# either an argument or a constant.
KERNEL = """
tile.kernel @kernel(%n: i32, %m: i32) {{
  %x = arith.constant {x} : i32
  %y = arith.constant {y} : i32
  %true_value = arith.constant {value} : {type}
  %has_x = arith.cmpi eq, %n, %x : i32
  %has_y = arith.cmpi eq, %m, %y : i32
  tile.assume %has_x, "x"
  tile.assume %has_y, "y"
  %result = arith.{op} %n, {second} : i32
  %wide = arith.extui %result : {type} to i64
  %wanted = arith.extui %true_value : {type} to i64
  %fails = arith.cmpi {predicate}, %wide, %wanted : i64
  %ring = ring.create : !ring.ring<1 x [64xi32]>
  %start = ring.start : !ring.cursor<1>
  scf.if %fails {{
    ring.wait %ring[%start] : !ring.ring<1 x [64xi32]>
    ring.acquire %ring[%start] : !ring.ring<1 x [64xi32]>
  }}
}}
"""


def kernels(predicate):
    for op, function in (DIVISIONS | SHIFTS | OTHERS).items():
        for x, y, second in itertools.product(NUMBERS, NUMBERS, ["%m", "%y"]):
            if (op in DIVISIONS and y == 0) or (op in SHIFTS and y < 0):
                continue
            kind = "i1" if op.startswith("cmpi") else "i32"
            values = {"x": x, "y": y, "value": int(function(x, y)), "type": kind}
            yield KERNEL.format(op=op, second=second, predicate=predicate, **values)


class ArithmeticTest(unittest.TestCase):
    def count_verdicts(self, predicate):
        texts = list(kernels(predicate))
        command = ["tile-opt", "--ring-check=remarks=true", "--split-input-file"]
        report = subprocess.run(
            [*command, "-o", os.devnull],
            input="// -----".join(texts),
            capture_output=True,
            text=True,
        ).stderr
        kinds = re.findall(r": (remark|warning|error): ", report)
        self.assertEqual(len(kinds), len(texts))
        return {kind: kinds.count(kind) / len(kinds) for kind in set(kinds)}

    def test_no_other_value_is_seen(self):
        shares = self.count_verdicts("ne")
        self.assertNotIn("error", shares)
        self.assertGreater(shares["remark"], 0.5)

    def test_the_true_value_is_not_ruled_out(self):
        shares = self.count_verdicts("eq")
        self.assertNotIn("remark", shares)
        self.assertGreater(shares["error"], 0.5)


if __name__ == "__main__":
    unittest.main()
