# RUN: %python %s
"""Each op that cuTile Python writes, against NumPy."""

import unittest

import cuda.tile as ct
import numpy as np
from cutile import ImportTest, common, constraint, export

import harness

RNG, garbage, integers = common.RNG, common.garbage, common.integers
WIDTH = 64
Order, Round = ct.MemoryOrder, ct.RoundingMode


def elementwise(functions):
    """Returns a kernel that stores each function of two vectors in a row."""

    @ct.kernel
    def kernel(x, y, out):
        a, b = ct.load(x, (0,), (WIDTH,)), ct.load(y, (0,), (WIDTH,))
        for row, function in ct.static_iter(enumerate(functions)):
            ct.store(out, (row, 0), function(a, b).astype(out.dtype)[None, :])

    return kernel


def mixed(a, b):
    return (a & b) - (a | 5) + (a ^ b) * -b


def shifts(a, b):
    return (a >> (b & 7)) + (a << (b & 3))


def comparisons(a, b):
    bits = (a < b) * 1 + (a <= b) * 2 + (a > b) * 4
    return bits + (a >= b) * 8 + (a == b) * 16 + (a != b) * 32


def quotients(a, b):
    return a // b * 7 + a % b


def unary(function):
    def apply(a, _):
        return function(a)

    return apply


class ArithmeticTest(ImportTest):
    def check(self, pairs, x, y, dtype, tolerance=0.0):
        """Each pair is a function of cuTile, and what it must give."""
        expected = np.array([wanted for _, wanted in pairs]).astype(dtype)
        kernel = elementwise(tuple(function for function, _ in pairs))
        for *_, out in self.runs(
            kernel, (1,), x, y, garbage(len(pairs), WIDTH, dtype=dtype)
        ):
            if tolerance:
                np.testing.assert_allclose(out, expected, tolerance)
            else:
                self.assert_equal(out, expected)

    def test_integers(self):
        for dtype in (np.int8, np.uint8, np.int32, np.uint32, np.int64):
            limits = np.iinfo(dtype)
            x, y = RNG.integers(limits.min + 1, limits.max, (2, WIDTH), dtype)
            y[y == 0], y[:4] = 1, x[:4] | 1
            pairs = [(f, f(x, y)) for f in (shifts, comparisons, quotients)]
            pairs += [(ct.minimum, np.minimum(x, y)), (ct.maximum, np.maximum(x, y))]
            pairs.append((ct.cdiv, x // y + (x % y != 0)))
            if limits.min:
                pairs += [(mixed, mixed(x, y)), (unary(ct.abs), np.abs(x))]
            self.check(pairs, x, y, np.int64)

    def test_booleans(self):
        x, y = RNG.random((2, WIDTH)) < 0.5
        pairs = [
            (ct.bitwise_xor, x ^ y),
            (ct.bitwise_or, x | y),
            (ct.not_equal, x != y),
        ]
        self.check(pairs, x, y, bool)

    def test_functions(self):
        x, y = RNG.uniform(0.1, 1.4, (2, WIDTH)).astype(np.float32)
        wide = x.astype(np.float64)
        names = "ceil cos cosh exp exp2 floor log log2 negative sin sinh sqrt tan tanh"
        pairs = [(unary(getattr(ct, n)), getattr(np, n)(wide)) for n in names.split()]
        pairs += [
            (ct.atan2, np.arctan2(wide, y)),
            (ct.pow, wide**y),
            (ct.mod, wide % y),
        ]
        pairs += [(unary(ct.rsqrt), wide**-0.5), (ct.truediv, wide / y)]

        def fused(a, b):
            return ct.abs(a * b - 3) + a ** ct.full((WIDTH,), 3, ct.int32)

        def approximate(a, b):
            quotient = ct.truediv(a, b, rounding_mode=Round.APPROX)
            return quotient + ct.exp(a, rounding_mode=Round.APPROX)

        pairs += [
            (fused, np.abs(wide * y - 3) + wide**3),
            (approximate, wide / y + np.exp(wide)),
        ]
        # CUDA's functions are within 4 units in the last place.
        self.check(pairs, x, y, np.float32, tolerance=8 * common.F32_ROUNDOFF)

    def test_nan(self):
        x, y = RNG.choice(np.float32([np.nan, -1, 2]), (2, WIDTH))

        def keeping(a, b):
            return ct.maximum(a, b, propagate_nan=True)

        pairs = [(ct.maximum, np.fmax(x, y)), (ct.minimum, np.fmin(x, y))]
        pairs += [(keeping, np.maximum(x, y)), (comparisons, comparisons(x, y))]
        self.check(pairs, x, y, np.float32)

    def test_rounding_and_flushing(self):
        x = np.resize(np.float32([1, -1, 1e-39]), WIDTH)
        y = np.resize(np.float32([2**-30, 2**-30, 1e-39]), WIDTH)
        step = np.float32(2**-24)

        def sums(mode, flush=False):
            def add(a, b):
                return ct.add(a, b, rounding_mode=mode, flush_to_zero=flush)

            return add

        tiny = x[2] + y[2]
        pairs = [
            (sums(Round.RP), [1 + 2 * step, step - 1, tiny]),
            (sums(Round.RM), [1, -1, tiny]),
            (sums(Round.RZ), [1, step - 1, tiny]),
            (sums(Round.RN, flush=True), [1, -1, 0]),
        ]
        self.check([(f, np.resize(v, WIDTH)) for f, v in pairs], x, y, np.float32)

    def test_conversions(self):
        x = RNG.uniform(-100, 100, WIDTH).astype(np.float32)

        def through(*dtypes):
            def convert(a, _):
                for dtype in ct.static_iter(dtypes):
                    a = a.astype(dtype)
                return a

            return convert

        def bits(a, _):
            return ct.bitcast(ct.bitcast(a, ct.int32) ^ -(2**31), ct.float32)

        def low_bytes(a, _):
            first = ct.extract(
                ct.pack_to_bytes(a).reshape((WIDTH, 4)), (0, 0), (WIDTH, 1)
            )
            return first.reshape((WIDTH,))

        def repacked(a, _):
            return ct.unpack_from_bytes(ct.pack_to_bytes(a) & 0xF0, ct.float32)

        pairs = [
            (through(ct.int32, ct.int8), x.astype(np.int8)),
            (through(ct.int32, ct.uint8), x.astype(np.int32).astype(np.uint8)),
            (through(ct.float16, ct.bfloat16), harness.to_bf16(x.astype(np.float16))),
            (through(ct.float8_e4m3fn), harness.to_e4m3(x)),
            (through(ct.float64, ct.float8_e5m2), harness.to_e5m2(x)),
            (bits, -x),
            (low_bytes, x.view(np.uint8)[::4]),
            (repacked, (x.view(np.uint8) & 0xF0).view(np.float32)),
        ]
        self.check(pairs, x, x, np.float32)

    def test_integer_products(self):
        @ct.kernel
        def kernel(a, b, c):
            left, right = ct.load(a, (0, 0), (16, 32)), ct.load(b, (0, 0), (32, 16))
            ct.store(c, (0, 0), ct.mma(left, right, ct.ones((16, 16), ct.int32)))

        for dtype in (np.int8, np.uint8):
            a = RNG.integers(0, 256, (16, 32)).astype(dtype)
            b = RNG.integers(-128, 128, (32, 16), np.int8)
            for *_, c in self.runs(kernel, (1,), a, b, garbage(16, 16, dtype=np.int32)):
                self.assert_equal(c, common.product(a, b) + 1)


def compose(first_gain, first_shift, gain, shift):
    return first_gain * gain, first_shift * gain + shift


class ShapeTest(ImportTest):
    def test_rearrangements(self):
        @ct.kernel
        def kernel(x, out, part):
            tile = ct.load(x, (0, 0, 0), (8, 2, 4), order=(2, 0, 1))
            flat = ct.permute(tile, (1, 2, 0)).reshape((8, 8))
            corner = ct.extract(flat, (part, 1), (4, 2))
            flat = ct.insert(flat, (0, part), -corner)
            listed = ct.astile((3, 1, 4, 1, 5, 9, 2, 6), dtype=ct.int32)
            ct.store(out, (0, 0), ct.cat((flat, flat + listed), 1), order="F")

        x = np.arange(64, dtype=np.int32).reshape(2, 4, 8)
        flat = x.reshape(8, 8).copy()
        flat[:4, 2:4] = -flat[4:, 2:4]
        expected = np.hstack([flat, flat + np.array([3, 1, 4, 1, 5, 9, 2, 6])]).T
        for _, out, _ in self.runs(
            kernel, (1,), x, garbage(16, 8, dtype=np.int32), np.int32(1)
        ):
            self.assert_equal(out, expected)

    def test_reductions_and_scans(self):
        @ct.kernel
        def kernel(x, out):
            tile = ct.load(x, (0, 0), (16, 16))
            ct.store(out, (0, 0), ct.cumsum(tile, 0, reverse=True))
            ct.store(
                out, (1, 0), tile + ct.argmax(tile, 1, keepdims=True) * ct.min(tile)
            )
            _, state = ct.scan((tile % 2 + 1, tile), 1, compose, (1, 0))
            ct.store(out, (2, 0), state)

        x = RNG.permutation(256).astype(np.int32).reshape(16, 16) + 1
        state = x.copy()
        for column in range(1, 16):
            state[:, column] += state[:, column - 1] * (x[:, column] % 2 + 1)
        expected = [x[::-1].cumsum(0)[::-1], x + x.argmax(1)[:, None], state]
        for _, out in self.runs(kernel, (1,), x, garbage(48, 16, dtype=np.int32)):
            self.assert_equal(out, np.vstack(expected))


class MemoryTest(ImportTest):
    def test_overlapping_windows(self):
        @ct.kernel
        def kernel(x, out):
            padding = ct.PaddingMode.POS_INF
            windows = x.tiled_view((16,), traversal_steps=(5,), padding_mode=padding)
            for number in range(windows.num_tiles(0)):
                ct.store(out, (number, 0), windows.load((number,))[None, :])

        x = integers(23, dtype=np.float32)
        padded = np.append(x, [np.inf] * 16)
        for _, out in self.runs(kernel, (1,), x, garbage(5, 16)):
            self.assert_equal(
                out, [padded[first : first + 16] for first in range(0, 23, 5)]
            )

    def test_listed_rows(self):
        @ct.kernel
        def kernel(x, rows, out):
            listed = ct.load(rows, (0,), (4,))
            found = ct.load_advanced_indexing(
                x, (listed, ct.Slice(3, 8)), padding_mode=ct.PaddingMode.ZERO
            )
            ct.store_advanced_indexing(out, (7 - listed, ct.Slice(1, 8)), found)

        x, rows = integers(8, 9, dtype=np.float32), np.int32([5, 0, 2, 7])
        expected = garbage(8, 12)
        expected[7 - rows, 1:9] = np.pad(x[rows, 3:], [(0, 0), (0, 2)])
        for *_, out in self.runs(kernel, (1,), x, rows, garbage(8, 12)):
            self.assert_equal(out, expected)

    def test_unchecked_and_padded_gathers(self):
        @ct.kernel
        def kernel(x, out):
            lanes = ct.arange(8, dtype=ct.int32)
            diagonal = ct.gather(x, (lanes, lanes), check_bounds=False)
            lower = x.slice(0, 2, 8)
            column = ct.gather(
                lower, (lanes, 1), mask=lanes != 3, padding_value=diagonal
            )
            ct.scatter(out, 7 - lanes, column, mask=lanes > 0)

        x = RNG.random((8, 10), np.float32)
        expected = np.append(x[2:, 1], x.diagonal()[6:])
        expected[0], expected[3] = 99, x[3, 3]
        for symbol in (None, "plain"):
            for _, out in self.runs(kernel, (1,), x, garbage(8), symbol=symbol):
                self.assert_equal(out, expected[::-1])

    def test_atomics(self):
        @ct.kernel
        def kernel(x, old):
            lanes = ct.arange(8, dtype=ct.int32)
            ct.atomic_max(x, (0, lanes), lanes)
            ct.atomic_min(x, (1, lanes), lanes)
            ct.atomic_and(x, (2, lanes), lanes)
            ct.atomic_or(x, (3, lanes), lanes)
            ct.atomic_xor(x, (4, lanes), lanes)
            x.tiled_view((1, 8)).atomic_store_add((5, 0), lanes[None, :])
            ct.store(old, (0,), ct.atomic_cas(x, (6, lanes + 2), lanes % 3, -1))

        x, lanes = RNG.integers(0, 3, (7, 8), np.int32), np.arange(8)
        functions = (
            np.maximum,
            np.minimum,
            np.bitwise_and,
            np.bitwise_or,
            np.bitwise_xor,
            np.add,
        )
        expected = [f(row, lanes) for f, row in zip(functions, x, strict=False)]
        expected.append(np.where((lanes >= 2) & (x[6] == (lanes - 2) % 3), -1, x[6]))
        for result, old in self.runs(kernel, (1,), x, garbage(8, dtype=np.int32)):
            self.assert_equal(result, expected)
            # An exchange that is masked returns what it expected.
            self.assert_equal(old, [*x[6, 2:], 6 % 3, 7 % 3])

    def test_release_and_acquire(self):
        @ct.kernel
        def kernel(data, flag, out):
            scope = ct.MemoryScope.DEVICE
            ct.grid_dependency_control_wait()
            if ct.bid(0) == 0:
                ct.store(data, (0,), ct.arange(64, dtype=ct.int32))
                ct.store(flag, (0,), 1, memory_order=Order.RELEASE, memory_scope=scope)
                ct.grid_dependency_control_launch_dependents()
                return
            while (
                ct.load(flag, (0,), (), memory_order=Order.ACQUIRE, memory_scope=scope)
                == 0
            ):
                pass
            ct.store(out, (0,), ct.load(data, (0,), (64,)) * 2)

        blank = garbage(64, dtype=np.int32)
        for *_, out in self.runs(kernel, (2,), blank, np.int32([0]), blank):
            self.assert_equal(out, np.arange(64) * 2)

    def test_an_array_that_control_flow_chooses(self):
        @ct.kernel
        def kernel(x, y, out, swaps):
            for _ in range(swaps):
                x, y = y, x
            chosen = x if ct.bid(0) == 0 else y
            ct.store(
                out,
                (ct.bid(0),),
                ct.load(chosen, (0,), (8,), padding_mode=ct.PaddingMode.ZERO),
            )

        x, y = np.float32([1, 2, 3]), np.float32([4, 5, 6, 7, 8])
        for _, _, out, _ in self.runs(kernel, (2,), x, y, garbage(16), np.int32(3)):
            self.assert_equal(out, [*y, 0, 0, 0, *x, 0, 0, 0, 0, 0])

    def test_arrays_of_rank_0_and_unused_ones(self):
        @ct.kernel
        def kernel(factor, unused, is_on, x):
            if is_on:
                ct.store(x, (0,), ct.load(x, (0,), (8,)) * ct.gather(factor, ()))

        x = integers(8, dtype=np.float32)
        for symbol in (None, "plain"):
            arguments = np.array(3, np.float32), garbage(2, 2), np.True_, x
            for *_, result in self.runs(kernel, (1,), *arguments, symbol=symbol):
                self.assert_equal(result, 3 * x)


def wander(limit):
    """Runs in Python and in a kernel."""
    total, steps = limit * 0, limit * 0
    while steps < 40:
        steps += 1
        if steps % 2 == 0:
            if steps % 3 == 0:
                continue
            if total > limit:
                break
            total += 1
        for inner in range(steps):
            if inner % 4 == 1:
                continue
            total += inner
    return total * 100 + steps


class ControlTest(ImportTest):
    def test_break_and_continue(self):
        @ct.kernel
        def kernel(limits, out):
            place = (ct.bid(0),)
            ct.store(out, place, wander(ct.load(limits, place, ())))

        limits = np.int32([0, 7, 90, 10**6])
        for _, out in self.runs(kernel, (4,), limits, garbage(4, dtype=np.int32)):
            self.assert_equal(out, [wander(int(limit)) for limit in limits])

    def test_return_from_a_loop(self):
        @ct.kernel
        def kernel(out):
            block, steps = ct.bid(0), 0
            while steps < 3:
                if steps == block:
                    return
                ct.store(out, (block, steps), steps)
                steps += 1
            ct.store(out, (block, 3), -1)

        expected = [[99] * 4, [0, 99, 99, 99], [0, 1, 99, 99], [0, 1, 2, -1]]
        for (out,) in self.runs(kernel, (4,), garbage(4, 4, dtype=np.int32)):
            self.assert_equal(out, expected)

    def test_print_and_assert(self):
        @ct.kernel
        def kernel(count):
            ct.printf(
                "100%% of %d, and then %.1f\n", count, ct.full((2,), 0.5, ct.float32)
            )
            ct.printf("unsigned %u", ct.astype(count * 50, ct.uint8))
            ct.assert_(count < 5, "too many")

        for version in ("13.2", "13.4"):
            bytecode = export(kernel, [constraint(np.int32())], version=version)
            compiled = harness.compile_kernel(bytecode, self.targets[0])
            self.assertEqual(
                compiled.launch(4, grid=(1,)).stdout.splitlines(),
                [
                    "(0, 0, 0) 100% of = 4",
                    "(0, 0, 0) and then[0] = 0.5",
                    "(0, 0, 0) and then[1] = 0.5",
                    "(0, 0, 0) unsigned = 200",
                ],
            )
            with self.assertRaisesRegex(
                harness.RunError, r"test_operations.py.*too many"
            ):
                compiled.launch(5, grid=(1,))


if __name__ == "__main__":
    unittest.main()
