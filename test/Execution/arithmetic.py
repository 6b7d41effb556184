"""Runs many elementwise ops in one kernel, and models the number formats.

Floats are held in f64 and integers as Python's, so that every value is exact.
"""

import re
from dataclasses import dataclass

import numpy as np
from common import KernelTest


@dataclass(frozen=True)
class Format:
    width: int
    fraction_bits: int
    largest: float
    has_infinity: bool = True

    @property
    def min_exponent(self):
        return 2 - 2 ** (self.width - self.fraction_bits - 2)

    def unit(self, values):
        """Returns the exponent of each value's last place."""
        exponent = np.where(values == 0, self.min_exponent, np.frexp(values)[1] - 1)
        return np.maximum(exponent, self.min_exponent) - self.fraction_bits

    def round(self, values, mode="to_nearest_even"):
        values = np.asarray(values, np.float64)
        unit = self.unit(values)
        rounded = np.ldexp(ROUNDINGS[mode](np.ldexp(values, -unit)), unit)
        saturates = self.width == 8 or {
            "toward_zero": True,
            "upward": values < 0,
            "downward": values > 0,
        }.get(mode, False)
        beyond = np.copysign(np.where(saturates, self.largest, np.inf), values)
        rounded = np.where(np.abs(rounded) > self.largest, beyond, rounded)
        return np.where(np.isinf(values) & self.has_infinity, values, rounded)

    def decode(self, codes):
        codes = np.asarray(codes).astype(np.uint64)
        magnitude = (codes & (2 ** (self.width - 1) - 1)).astype(np.int64)
        field, fraction = np.divmod(magnitude, 2**self.fraction_bits)
        digits = fraction + (field > 0) * 2**self.fraction_bits
        unit = np.maximum(field - 1, 0) + self.min_exponent - self.fraction_bits
        values = np.ldexp(digits.astype(np.float64), unit)
        special = np.where(fraction == 0, np.inf, np.nan)
        values = np.where(values > self.largest, special, values)
        return np.where(codes >> (self.width - 1) & 1, -values, values)

    def encode(self, values):
        """Takes values that the format holds."""
        values = np.asarray(values, np.float64)
        finite = np.minimum(np.nan_to_num(np.abs(values)), self.largest)
        unit = self.unit(finite).astype(np.int64)
        field = unit + self.fraction_bits - self.min_exponent
        codes = (field << self.fraction_bits) + np.ldexp(finite, -unit).astype(np.int64)
        codes = np.where(np.isnan(values), 2 ** (self.width - 1) - 1, codes)
        codes = (codes + np.isinf(values)).astype(np.uint64)
        return codes | np.signbit(values).astype(np.uint64) << (self.width - 1)


ROUNDINGS = {
    "to_nearest_even": np.rint,
    "to_nearest_away": lambda x: np.copysign(
        np.floor(np.abs(x)) + (np.abs(x) % 1 >= 0.5), x
    ),
    "toward_zero": np.trunc,
    "upward": np.ceil,
    "downward": np.floor,
}
E4M3, E5M2 = "f8E4M3FN", "f8E5M2"
FLOATS = {
    E4M3: Format(8, 3, 448, has_infinity=False),
    E5M2: Format(8, 2, 57344),
    "f16": Format(16, 10, 65504),
    "bf16": Format(16, 7, 255 * 2.0**120),
    "f32": Format(32, 23, float(np.finfo(np.float32).max)),
    "f64": Format(64, 52, float(np.finfo(np.float64).max)),
}
INTEGERS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}

TILE = 128


def width(type):
    return FLOATS[type].width if type in FLOATS else INTEGERS[type]


def unsigned(value, type):
    return value % 2 ** width(type)


def signed(value, type):
    half = 2 ** (width(type) - 1)
    return (value + half) % (2 * half) - half


def encode(values, type):
    if type in FLOATS:
        return FLOATS[type].encode(values)
    return np.array([unsigned(int(value), type) for value in values], np.uint64)


@dataclass
class Case:
    """Ops from `%a`, `%b` and `%c` to `%r`. Types are written as for scalars."""

    text: str
    operands: list
    type: str
    expected: list
    ulps: float = 0
    tolerance: float = 0


def on_tiles(text):
    types = "|".join([*FLOATS, *INTEGERS])
    return re.sub(rf"\b({types})\b", rf"tensor<1x{TILE}x\1>", text)


def cast(source, type, result, to):
    """Returns ops that move bits from one type to another."""
    text = ""
    if type in FLOATS:
        bits = f"i{width(type)}"
        text = f"{source}.bits = arith.bitcast {source} : {type} to {bits}\n"
        source, type = f"{source}.bits", bits
    if to in FLOATS:
        bits = f"i{width(to)}"
        text += cast(source, type, f"{result}.bits", bits)
        return text + f"{result} = arith.bitcast {result}.bits : {bits} to {to}\n"
    if "index" in (type, to):
        op = "index_cast"
    else:
        op = ["bitcast", "trunci", "extui"][np.sign(width(type) - width(to))]
    return text + f"{result} = arith.{op} {source} : {type} to {to}\n"


def constant(name, type, code):
    """Returns an op that gives a tile of one value, to be folded."""
    value = hex(code) if type in FLOATS else signed(int(code), type)
    return f"{name} = arith.constant dense<{value}> : {type}\n"


def write_kernel(cases, as_constants):
    """Case i reads rows 3i to 3i + 2 of X, and writes row i of Y."""
    source = f"""
!tiles = !tile.partition<1x{TILE}, memref<?x?xi64>>
tile.kernel @ops(%X: memref<?x?xi64>, %Y: memref<?x?xi64>) {{
%x_tiles = tile.partition %X : !tiles
%y_tiles = tile.partition %Y : !tiles
%blocks = tile.count %y_tiles along 1 : !tiles
tile.grid %blocks
%block = gpu.block_id x
"""
    for row in range(3 * len(cases)):
        source += f"%row{row} = arith.constant {row} : index\n"
    for index, case in enumerate(cases):
        text = ""
        for position, (type, values) in enumerate(case.operands):
            name, row = f"%{'abc'[position]}", 3 * index + position
            if as_constants:
                text += constant(name, type, encode(values, type)[0])
                continue
            text += f"{name}.in = tile.load %x_tiles[%row{row}, %block] : !tiles\n"
            text += cast(f"{name}.in", "i64", name, type)
        text += f"{case.text}\n" + cast("%r", case.type, "%r.out", "i64")
        text += f"tile.store %r.out, %y_tiles[%row{index}, %block] via threads"
        source += re.sub(r"(%[a-z])\b", rf"\g<1>{index}", on_tiles(text))
        source += " : !tiles\n"
    return source + "}\n"


class ArithmeticTest(KernelTest):
    def setUp(self):
        super().setUp()
        self.enterContext(np.errstate(all="ignore"))

    def check(self, cases, as_constants=False):
        cases = list(cases)
        self.assertTrue(cases)
        columns = max(len(case.expected) for case in cases)
        x = np.zeros((3 * len(cases), columns), np.uint64)
        for index, case in enumerate(cases):
            for position, (type, values) in enumerate(case.operands):
                x[3 * index + position, : len(values)] = encode(values, type)
        y = np.full((len(cases), columns), 99, np.int64)
        for kernel in self.kernels(
            write_kernel(cases, as_constants), specialize=[True]
        ):
            rows = kernel.run(x.view(np.int64), y)[1].view(np.uint64)
            for case, row in zip(cases, rows, strict=True):
                with self.subTest(case.text, variant=self.variant):
                    self.compare(case, row[: len(case.expected)])

    def check_folded(self, cases):
        """Checks each element of each case as an op on constants."""
        self.check(
            (
                Case(
                    case.text,
                    [(type, values[i : i + 1]) for type, values in case.operands],
                    case.type,
                    case.expected[i : i + 1],
                )
                for case in cases
                for i in range(len(case.expected))
            ),
            as_constants=True,
        )

    def compare(self, case, actual):
        is_right = actual == encode(case.expected, case.type)
        if number_format := FLOATS.get(case.type):
            actual, expected = number_format.decode(actual), np.array(case.expected)
            is_right |= np.isnan(actual) & np.isnan(expected)
            if case.ulps or case.tolerance:
                bound = np.ldexp(float(case.ulps), number_format.unit(expected))
                is_right |= np.abs(actual - expected) <= bound + case.tolerance
        wrong = [
            f"{[values[i] for _, values in case.operands]} gives {actual[i]}, "
            f"not {case.expected[i]}"
            for i in np.flatnonzero(~is_right)
        ]
        if wrong:
            self.fail(f"{len(wrong)} wrong:\n" + "\n".join(wrong[:5]))
