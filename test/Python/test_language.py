# RUN: env TILERING_SIM_SANITIZE=strict %python %s
"""Kernels compute what the same Python computes on numbers and NumPy's arrays."""

import math
import operator
import unittest

import numpy as np
from Inputs.launching import LaunchTest

import tilering as tr

RANDOM = np.random.default_rng(0)


@tr.kernel(warps=1)
def on_numbers(x, y, function: tr.Const):
    i = tr.block_id(0)
    y[i] = function(x[i])


@tr.kernel(warps=2)
def on_tiles(x, y, z, function: tr.Const, shape: tr.Const):
    result = function(tr, tr.load(x, (0, 0), (8, 16)), tr.load(y, (0, 0), (8, 16)))
    assert result.shape == shape
    tr.store(z, 0, result.reshape(-1).astype(z.dtype))


def collatz(n):
    steps = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def first_divisor(n):
    for d in range(2, n):
        if n % d == 0:
            return d
    return -1


def jumps(n):
    total = 0
    for i in range(n, -4, -2):
        if i % 3 == 0:
            continue
        for j in range(i):
            if j > 2:
                break
            total += i * j
        if total > 60:
            break
    return total


def fibonacci(n):
    pair = (0, 1)
    for _ in range(n):
        pair = (pair[1], pair[0] + pair[1])
    return pair[0]


def conditions(n):
    if (n != 0 and 12 // n > 2) or not -2 <= n < 9:
        return min(n, 3) + abs(n)
    elif n % 2:
        return max(n, 6, -n)
    return 100


def unrolled(n):
    def scaled(by=2):
        return n * by

    total = sum([scaled(i) for i in range(3)]) + scaled()
    for i in tr.static_range(4):
        if i == n:
            break
        total += 10**i
    return total


def looks_up(n):
    rules = {"small": collatz, "other": lambda n: -n}
    if n in (1, 7, 9) and n not in [9]:
        return rules["small"](n)
    return rules["other"](n)


class ControlTest(LaunchTest):
    def test_a_kernel_is_a_helper_too(self):
        step = 2

        @tr.kernel
        def advance(n):
            return n + step

        @tr.kernel
        def twice(x):
            x[0] = advance(advance(x[0]))

        x = np.zeros(1, int)
        twice[1](x)
        step = 10
        twice[1](x)
        self.assertEqual(x[0], 24)

    def test_against_python(self):
        x = np.arange(-4, 16)
        loops = collatz, first_divisor, jumps, fibonacci, unrolled
        for function in *loops, conditions, looks_up:
            with self.subTest(function.__name__):
                y = np.zeros_like(x)
                on_numbers[len(x)](x, y, function)
                self.assertEqual(y.tolist(), [function(n) for n in x.tolist()])


class TileTest(LaunchTest):
    def check(self, dtype, *functions):
        """Each function takes `tilering` or `numpy`, and two arrays."""
        x = RANDOM.integers(-9, 10, (8, 16)).astype(dtype)
        y = RANDOM.choice([-4, -2, -1, 1, 2, 4], (8, 16)).astype(dtype)
        for number, function in enumerate(functions):
            with self.subTest(number):
                expected = np.asarray(function(np, x, y))
                z = np.full(expected.size, np.nan)
                on_tiles[1](x, y, z, function, expected.shape)
                np.testing.assert_array_equal(z, expected.ravel())

    def check_operators(self, dtype, names):
        operators = [getattr(operator, name) for name in names.split()]
        self.check(dtype, lambda m, x, y: m.concatenate([f(x, y) for f in operators]))

    def test_integer_operators(self):
        self.check_operators("i4", "add sub mul floordiv mod and_ or_ xor")
        self.check_operators("i4", "lt le gt ge eq ne")
        self.check(
            "i4",
            lambda m, x, y: (~x << abs(y)) + (-x >> 1) + x**2,
            lambda m, x, y: x / y,
        )

    def test_float_operators(self):
        self.check_operators("f4", "add sub mul truediv floordiv mod")

    def test_numbers_keep_a_narrow_type(self):
        self.check("i1", lambda m, x, y: x * 100)
        self.check("f2", lambda m, x, y: x + 4096.0)

    def test_broadcasting_and_indexing(self):
        self.check(
            "f4",
            lambda m, x, y: x[:, 3, None] * y[-1] + x[2, 5],
            lambda m, x, y: x[4:, ..., None] - y[None, 0, :, None],
            lambda m, x, y: m.where(x > y, x, m.arange(16)).T,
            lambda m, x, y: m.transpose(x.reshape(2, 4, -1), (1, 0, 2)),
        )

    def test_reductions_and_products(self):
        self.check(
            "f4",
            lambda m, x, y: x - x.max(1, keepdims=True) + y.sum(0) * x.min(),
            lambda m, x, y: m.argmax(y, 1) + 16 * m.argmin(x, -1),
            lambda m, x, y: m.cumsum(x, 0),
            lambda m, x, y: m.any(x > 8, 0) ^ m.all(y < 4, 0),
            lambda m, x, y: x @ y.T,
        )


class MemoryTest(LaunchTest):
    def test_gather_from_a_slice_and_count(self):
        @tr.kernel
        def histogram(x, order, counts):
            picked = x[2::3][tr.load(order, 0, 8)]
            tr.atomic("add", counts, picked, 1, mask=picked != 1)

        x, order = RANDOM.integers(0, 4, 30), RANDOM.integers(0, 10, 8)
        counts = np.zeros(4, "i4")
        histogram[2](x, order, counts)
        expected = np.bincount(x[2::3][order], minlength=4) * [2, 0, 2, 2]
        np.testing.assert_array_equal(counts, expected)


def tries(n):
    try:
        return n
    finally:
        pass


def mismatches(n):
    return (tr.zeros(4) + tr.zeros(8)).sum()


def assigns_on_one_path(n):
    if n > 0:
        result = 1
    return result


def sizes_at_run_time(n):
    return tr.zeros(n).sum()


def recurses(n):
    return 1 if n < 2 else n * recurses(n - 1)


class ErrorTest(LaunchTest):
    def test_errors_name_the_cause_and_quote_the_line(self):
        for function, cause, line in [
            (tries, "`Try` statement", "try:"),
            (mismatches, r"\(4,\).*\(8,\)", "tr.zeros(4) + tr.zeros(8)"),
            (assigns_on_one_path, "'result'", "return result"),
            (sizes_at_run_time, "when compiling", "tr.zeros(n)"),
            (recurses, "nested more than 16", "recurses(n - 1)"),
        ]:
            with self.subTest(function.__name__):
                with self.assertRaisesRegex(tr.CompileError, cause) as caught:
                    on_numbers[1](np.ones(1, int), np.ones(1, int), function)
                self.assertIn(line, str(caught.exception))
                self.assertRegex(str(caught.exception), r"test_language\.py:\d+")

    def test_habits_from_elsewhere_get_their_cure(self):
        @tr.kernel
        def apply(x, function: tr.Const):
            function(x, tr.load(x, (0, 0), (8, 16)))

        outside = np.ones(16)
        for cure, function in {
            "`math.sqrt` .* use `tilering.sqrt`": lambda x, t: math.sqrt(t),
            "`numpy.where` .* use `tilering.where`": lambda x, t: np.where(t, t, 0),
            "`numpy.float32` .* use `astype`": lambda x, t: np.float32(t),
            "use `tilering.block_id`": lambda x, t: tr.program_id(0),
            "has no `to`; use `astype`": lambda x, t: t.to(tr.float16),
            "use `tilering.argmax`": lambda x, t: t.argmax(),
            "has no `T`; `tilering.load`": lambda x, t: x.T,
            "'x' of rank 1 cannot be computed with": lambda x, t: x[0] == 0,
            "'x' of rank 2 cannot be computed with": lambda x, t: 1 if x else 0,
            "not the array 'x' .* `tilering.load`": lambda x, t: tr.sum(x),
            "must be one of its arguments": lambda x, t: t + outside,
            "a list cannot be an index": lambda x, t: t[[0, 1]],
            "select by `tilering.where`": lambda x, t: t[t > 0],
            "the index 8 is outside": lambda x, t: t[8],
            "list of a kernel cannot change": lambda x, t: [].append(t),
            "such as `tilering.sum`": lambda x, t: max(t),
            "not one number; use `astype`": lambda x, t: int(t),
            r"write `start \+ arange": lambda x, t: tr.arange(len(x), len(x) + 8),
            "~ needs integers": lambda x, t: ~t,
            "takes no `end`": lambda x, t: print(t, end=""),
            "in the call of collatz: too many": lambda x, t: tr.scan(t, 0, collatz),
        }.items():
            with self.subTest(cure), self.assertRaisesRegex(tr.CompileError, cure):
                apply[1](np.ones((8, 16)), function)


if __name__ == "__main__":
    unittest.main()
