# RUN: %python %s
"""Products of every type, by tensor cores and by fused multiply-adds."""

import unittest

import numpy as np
from common import DTYPES, RNG, instantiate, integers
from functions import FunctionTest

import harness

ROUNDINGS = {
    "bf16": harness.to_bf16,
    "f8E4M3FN": harness.to_e4m3,
    "f8E5M2": harness.to_e5m2,
}


def narrow(values, element):
    """Rounds whole numbers to a floating-point type, or wraps them."""
    if element in ROUNDINGS:
        return ROUNDINGS[element](values).astype(np.int64)
    return values.astype(DTYPES[element]).astype(np.int64)


def products_source(shape, lhs, rhs, total, flags):
    floating = not lhs.startswith("i")
    truncation = "arith.truncf" if floating else "arith.trunci"
    return instantiate(
        "products.mlir",
        **dict(zip("mnk", shape, strict=True)),
        lhs=lhs,
        rhs=rhs,
        sum=total,
        flags=flags,
        zero="0.0" if floating else "0",
        narrow="arith.bitcast" if lhs == total else truncation,
    )


def fill_low_bits(values):
    """Sets at random the bits that tf32 drops."""
    noise = RNG.integers(0, 2**13, values.shape, np.int32)
    return (values.astype(np.float32).view(np.int32) | noise).view(np.float32)


class ProductTest(FunctionTest):
    def check(self, shape, lhs, total, rhs=None, flags="", limit=3):
        """The elements of A are whole numbers up to `limit`, so sums are exact."""
        m, n, k = shape
        a = RNG.integers(-limit, limit + 1, (m, k))
        b, c = integers(k, n, dtype=np.int64), integers(m, n, dtype=np.int64)
        exact = {
            "plain": a @ b + c,
            "transposed": a @ b + c,
            "computed_lhs": np.tril(a) @ b + c,
            "computed_rhs": a @ np.tril(b) + c,
            "chained": narrow(a @ b + c, lhs) @ b.T,
        }
        expected = {name: [narrow(value, total)] for name, value in exact.items()}
        if flags == "tf32":
            # Zeros would become subnormals, which truncation turns back.
            a, b = fill_low_bits(a), fill_low_bits(b)
        source = products_source(shape, lhs, rhs or lhs, total, flags)
        with self.subTest(shape=shape, lhs=lhs, rhs=rhs, sum=total):
            self.check_functions(source, [a, b, a.T, b.T, c], expected)

    def test_accumulator_mistaken_for_operand_layout(self):
        self.check((64, 64, 64), "f16", "f32")
        self.check((64, 64, 64), "f32", "f32", flags="tf32")

    def test_transposed_8_bit_operand(self):
        self.check((64, 32, 32), "i8", "i32", limit=127)
        self.check((64, 32, 32), "f8E4M3FN", "f32")

    def test_mixed_fp8(self):
        self.check((64, 32, 64), "f8E5M2", "f32", rhs="f8E4M3FN", flags="fast")

    def test_narrow_sums_are_rounded_once(self):
        self.check((64, 32, 32), "bf16", "bf16", limit=100)
        self.check((5, 3, 40), "f16", "f16", limit=100)

    def test_fewer_rows_than_a_warpgroup(self):
        self.check((48, 80, 16), "bf16", "f32")
        self.check((16, 8, 8), "f32", "f32", flags="tf32")

    def test_types_without_tensor_cores(self):
        # Each limit takes more bits than the next narrower type has.
        self.check((32, 16, 8), "f32", "f32", limit=2**14)
        self.check((12, 10, 7), "f64", "f64", limit=2**40)
        self.check((12, 10, 7), "i16", "i32", limit=2**15 - 1)
        self.check((12, 10, 7), "i32", "i64", limit=2**31 - 1)

    def test_integer_sums_wrap(self):
        self.check((12, 10, 7), "i32", "i32", limit=2**31 - 1)

    def test_shapes_too_small_for_tensor_cores(self):
        self.check((1, 20, 9), "f8E4M3FN", "f32")
        self.check((7, 1, 3), "i8", "i32", limit=127)
        self.check((5, 3, 6), "f32", "f32", flags="tf32")


if __name__ == "__main__":
    unittest.main()
