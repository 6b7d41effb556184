# RUN: env TILERING_SIM_SANITIZE=strict %python %s
"""Functions of elements, reductions, scans and printing, against NumPy."""

import contextlib
import io
import math
import unittest

import numpy as np
from Inputs.arrays import RANDOM, normal, whole
from Inputs.twins import TwinTest
from numpy.testing import assert_allclose, assert_array_equal

import tilering as tr

REFERENCES = {
    name: getattr(np, name)
    for name in ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt"]
}
REFERENCES |= {name: getattr(np, name) for name in ["sin", "cos", "tan"]}
REFERENCES |= {name: getattr(np, name) for name in ["sinh", "cosh", "tanh"]}
REFERENCES |= {f"a{name}": getattr(np, f"arc{name}") for name in ["sin", "cos", "tan"]}
REFERENCES |= {
    "erf": np.vectorize(math.erf),
    "rsqrt": lambda x: x**-0.5,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
SPECIAL = np.float32([-2.5, -1.5, -0.5, 0, 0.5, 1.5, 2.7, np.inf, -np.inf, np.nan])


class ElementsTest(TwinTest):
    def test_inexact_functions(self):
        for dtype, approx, ulps in ("f4", False, 5), ("f4", True, 6), ("f2", False, 1):
            x = RANDOM.uniform(0.1, 0.9, 64).astype(dtype)
            out = np.zeros((len(REFERENCES), 64))

            def results(m, x, approx=approx):
                return [getattr(m, name)(x, approx=approx) for name in REFERENCES]

            self.run_twin(results, [x], out)
            for (name, reference), row in zip(REFERENCES.items(), out, strict=True):
                with self.subTest(name, dtype=dtype, approx=approx):
                    tolerance = ulps * np.finfo(dtype).eps
                    assert_allclose(row, reference(x.astype("f8")), tolerance)

    def test_exact_functions(self):
        def results(m, x):
            rounded = [m.floor(x), m.ceil(x), m.trunc(x), m.round(x), m.abs(x)]
            limited = [m.clip(x, -1, 2), m.clip(x, None, 1), m.maximum(x, 1)]
            classes = [m.isnan(x), m.isinf(x), m.isfinite(x)]
            return [*rounded, *limited, *classes, m.copysign(x, -1), *compare(x)]

        def compare(x):
            return [x < 1.5, x <= 1.5, x > 0, x >= 0, x == x, x != x]

        self.check(results, SPECIAL)

    def test_two_operands(self):
        x, y = normal(2, 64, dtype="f8")
        out = np.zeros((3, 64))
        self.run_twin(lambda m, x, y: [m.atan2(x, y), abs(x) ** y, 2**y], [x, y], out)
        assert_allclose(out, [np.arctan2(x, y), abs(x) ** y, 2**y], 1e-15)

    def test_only_fma_fuses(self):
        x, out = np.float32([1 + 2**-12]), np.zeros(2)
        self.run_twin(lambda m, x: [m.fma(x, x, -1), x * x - 1], [x], out)
        assert_array_equal(out, [2**-11 + 2**-24, 2**-11])

    def test_sigmoid_has_its_tails(self):
        x, out = np.float16([-np.inf, -12, 0, 100]), np.zeros(4, "f2")
        self.run_twin(lambda m, x: [m.sigmoid(x)], [x], out)
        assert_array_equal(out, np.float16([0, 1 / (1 + math.exp(12)), 0.5, 1]))

    def test_shapes(self):
        def results(m, x):
            ranges = [m.arange(3, 20, 4), m.arange(8, -8, -2), m.arange(5, 6)]
            made = [m.ones((2, 4), x.dtype), m.broadcast_to(x[1], (4, 16))]
            return [*ranges, *made, m.expand_dims(x, -1), m.expand_dims(x, 1), x[-3]]

        self.check(results, normal(8, 16))

    def test_an_index_at_run_time(self):
        @tr.kernel
        def pick(x, rows, y):
            y[0] = tr.load(x, (0, 0), (8, 16))[rows[0]].sum(keepdims=True)

        x, y = whole(8, 16, dtype="f4"), np.zeros(1, "f4")
        pick[1](x, np.int32([5]), y)
        self.assertEqual(y[0], x[5].sum())
        for row in -1, 8:
            with self.assertRaisesRegex(tr.KernelFault, "an index is outside the tile"):
                pick[1](x, np.int32([row]), y)


class ReductionTest(TwinTest):
    def test_axes(self):
        def results(m, x):
            sums = [x.sum((0, 2)), x.sum(), x.mean(-1, keepdims=True), m.mean(x)]
            truths = [(x > 2).any(1), (x > -3).all((0, 1)), (x > 0).sum(2)]
            return [*sums, *truths, m.prod(x, 0), m.argmax(x), m.cumsum(x, 1)]

        self.check(results, whole(4, 2, 16, dtype="f4"))

    def test_narrow_types_are_summed_wide(self):
        self.check(lambda m, x: [x.sum(), m.cumsum(x, 0)], np.full(64, 100, "i1"))
        self.check(lambda m, x: [x.mean()], np.full(64, 60000, "f2"))
        out = np.zeros(1)
        self.run_twin(lambda m, x: [x.mean()], [np.uint8([255, 254])], out)
        self.assertEqual(out[0], 254.5)

    def test_nan_and_ties(self):
        x = whole(4, 16, dtype="f4")
        x[1, [5, 9]] = np.nan
        self.check(lambda m, x: [x.max(1), x.min(1), m.argmax(x, 1), m.argmin(x, 1)], x)

    def test_a_function_of_two_tiles(self):
        def merge(n, mean, other_n, other_mean):
            total = n + other_n
            return total, (n * mean + other_n * other_mean) / total

        def results(m, n, x):
            return [*m.reduce((n, x), 1, merge), m.reduce(x, 1, max)]

        n, x, out = RANDOM.uniform(1, 2, (4, 32)), RANDOM.random((4, 32)), np.zeros(12)
        self.run_twin(results, [n, x], out)
        expected = [n.sum(1), np.average(x, 1, n), x.max(1)]
        assert_allclose(out.reshape(3, 4), expected, 1e-14)

    def test_a_recurrence_in_both_directions(self):
        def compose(a, b, c, d):
            return a * c, b * c + d

        def results(m, a, b):
            forward = m.scan((a, b), 0, compose)[1]
            return [forward, m.scan((a, b), 0, compose, reverse=True)[1]]

        def recur(a, b):
            state = 0
            return [state := state * p + q for p, q in zip(a, b, strict=True)]

        a, b, out = RANDOM.choice([-1, 1], 128), whole(128, dtype="i8"), np.zeros(256)
        self.run_twin(results, [a, b], out)
        assert_array_equal(out, recur(a, b) + recur(a[::-1], b[::-1])[::-1])


class PrintTest(TwinTest):
    def test_labels_tiles_and_tuples(self):
        @tr.kernel
        def report(x, scale):
            print("bytes", tr.load(x, (0, 0), (2, 1)), "scale", scale)
            print("100%s", 3, "size", x.shape)
            if scale > 1:
                print("never")
            print("done")

        with contextlib.redirect_stdout(io.StringIO()) as output:
            report[1](np.uint8([[7], [200]]), 0.5)
        lines = ["bytes[0] = 7", "bytes[1] = 200", "scale = 0.5"]
        lines += ["100%s 3 size = 2", "value = 1", "done"]
        self.assertEqual(output.getvalue(), "".join(f"(0, 0, 0) {x}\n" for x in lines))


if __name__ == "__main__":
    unittest.main()
