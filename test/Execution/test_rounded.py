# RUN: %python %s
"""`tile.rounded` against exact arithmetic."""

import itertools
import math
import unittest
from fractions import Fraction

import numpy as np
from common import RNG, KernelTest, garbage

COUNT = 64
EXACT = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "fma": lambda a, b, c: a * b + c,
    # No root of these numbers is this close to a float without being one.
    "sqrt": lambda a: Fraction(math.isqrt(math.floor(a * 4**200)), 2**200),
}


def count_operands(kind):
    return {"fma": 3, "sqrt": 1}.get(kind, 2)


def round_to(dtype, exact, mode):
    nearby = dtype(float(exact))
    steps = [np.nextafter(nearby, dtype(side)) for side in (-np.inf, np.inf)]
    values = {Fraction(float(x)): x for x in [nearby, *steps]}
    if mode == "nearest":
        bits = f"u{nearby.itemsize}"
        return values[
            min(values, key=lambda x: (abs(x - exact), values[x].view(bits) & 1))
        ]
    if mode == "down" or (mode == "zero" and exact > 0):
        return values[max(x for x in values if x <= exact)]
    return values[min(x for x in values if x >= exact)]


def write_kernel(element, forms):
    """Row i of the output gets form i of the input's three rows."""
    tile = f"tensor<{COUNT}x{element}>"
    lines = [f"%c{i} = arith.constant {i} : index" for i in range(max(3, len(forms)))]
    lines += [f"%x{i} = tile.load %from[%c{i}, %c0] : !tiles, {tile}" for i in range(3)]
    for i, (kind, rounding) in enumerate(forms):
        operands = ", ".join(f"%x{j}" for j in range(count_operands(kind)))
        lines.append(f"%y{i} = tile.rounded {kind} {operands} to {rounding} : {tile}")
        lines.append(f"tile.store %y{i}, %to[%c{i}, %c0] : !tiles, {tile}")
    body = "\n".join(lines)
    return f"""!array = memref<?x{COUNT}x{element}>
        !tiles = !tile.partition<1x{COUNT}, !array>
        tile.kernel @rounded(%X: !array, %Y: !array) {{
          %from = tile.partition %X : !tiles
          %to = tile.partition %Y : !tiles
          {body}
        }}"""


class RoundedTest(KernelTest):
    def results(self, x, forms):
        source = write_kernel(f"f{8 * x.itemsize}", forms)
        for kernel in self.default_kernels(source):
            yield kernel.run(x, garbage(len(forms), COUNT, dtype=x.dtype), grid=(1,))[1]

    def test_directions(self):
        forms = list(itertools.product(EXACT, ["nearest", "zero", "down", "up"]))
        for dtype in (np.float32, np.float64):
            x = RNG.normal(size=(3, COUNT)).astype(dtype)
            x[0] = np.abs(x[0])
            columns = [[Fraction(float(each)) for each in column] for column in x.T]
            expected = [
                [
                    round_to(dtype, EXACT[kind](*c[: count_operands(kind)]), mode)
                    for c in columns
                ]
                for kind, mode in forms
            ]
            for y in self.results(x, forms):
                self.assert_equal(y, expected)

    def test_extrema(self):
        functions = {
            "maximum": np.maximum,
            "minimum": np.minimum,
            "maxnum": np.fmax,
            "minnum": np.fmin,
        }
        for dtype in (np.float32, np.float64):
            x = RNG.choice([np.nan, -2, 1e-40, 3], (3, COUNT)).astype(dtype)
            for y in self.results(x, [(kind, "up") for kind in functions]):
                self.assert_equal(y, [f(x[0], x[1]) for f in functions.values()])

    def test_flushing(self):
        x = np.float32([[1e-40, 1e-20], [-1e-40, 1e-20], [0, 0]]).repeat(COUNT // 2, 1)
        expected = np.float32([[0, 0], [0, 0], [0, 1e-20]]).repeat(COUNT // 2, 1)
        for y in self.results(
            x, [(kind, "nearest flush") for kind in ("sub", "mul", "maxnum")]
        ):
            self.assert_equal(y, expected)

    def test_approximations(self):
        x = RNG.uniform(0.5, 9, (3, COUNT)).astype(np.float32)
        wide = x.astype(np.float64)
        expected = np.array([wide[0] / wide[1], wide[0] / wide[1], np.sqrt(wide[0])])
        for y in self.results(
            x, [("div", "approx"), ("div", "full flush"), ("sqrt", "approx")]
        ):
            # The PTX ISA allows two units in the last place.
            self.assert_within(y, expected, 2 * np.spacing(expected.astype(np.float32)))


if __name__ == "__main__":
    unittest.main()
