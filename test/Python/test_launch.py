# RUN: %python %s
"""Binding arguments, grids, hints, and when a kernel is compiled again."""

import copy as copying
import gc
import types
import unittest
import weakref
from unittest import mock

import numpy as np
from Inputs.launching import LaunchTest, add, copy, fresh
from numpy.testing import assert_array_equal

import tilering as tr
from tilering._signature import ConstSpec, ScalarSpec

OFFSET = 1
settings = types.SimpleNamespace(factor=2)


def shift(tile):
    return tile + OFFSET


@tr.kernel
def fill(out, value=7, *, tag: tr.Const = 0):
    tr.store(out, 0, tr.zeros(8, out.dtype) + value)


def vectors(size=300):
    x = np.arange(size, dtype=np.float32)
    return x, 2 * x, np.full_like(x, -1)


class CallTest(LaunchTest):
    def test_positions_keywords_and_defaults(self):
        x, y, z = vectors()
        add[3](x, z=z, y=y)
        assert_array_equal(z, x + y)
        add[1](y, y, z, 64)
        assert_array_equal(z, np.where(x < 64, y + y, x + y))
        # This name is not the interned string.
        add[5](x, x, z, **{"".join(["BLO", "CK"]): 64})
        assert_array_equal(z, x + x)

    def test_calls_that_do_not_bind(self):
        x, y, z = vectors()
        for message, call in {
            "add.. is missing the argument 'z'": lambda: add[1](x, y),
            "takes 4 positional arguments, but 5": lambda: add[1](x, y, z, 64, 4),
            "takes 2 positional arguments, but 40": lambda: fill[1](*[x] * 40),
            "multiple values for argument 'x'": lambda: add[1](x, y, z, x=x),
            "unexpected keyword argument 'num_warps'": lambda: fill[1](x, num_warps=4),
            "cannot take .args": lambda: tr.kernel(lambda *args: None),
            "must be a Python function": lambda: tr.kernel(print),
            "not iterable": lambda: list(add),
        }.items():
            with self.subTest(message), self.assertRaisesRegex(TypeError, message):
                call()

    def test_forms_of_the_grid(self):
        seen = []

        def by_name(args):
            seen.append([*args])
            return (tr.cdiv(len(args["x"]), args["BLOCK"]),)

        for grid in 3, (3,), [3, 1], (np.int32(3), 1, 1), by_name, lambda args: 3:
            x, y, z = vectors()
            add[grid](x, y, z)
            assert_array_equal(z, x + y)
        self.assertEqual(seen, [["x", "y", "z", "BLOCK"]])

    def test_an_empty_grid_runs_nothing(self):
        x, y, z = vectors()
        add[0](x, y, z)
        assert_array_equal(z, -1)

    def test_bad_grids(self):
        for grid in (), (1, 1, 1, 1), 2.0, "1", 2**64, np.ones(2), lambda args: None:
            with self.subTest(grid), self.refuses("one to three integers"):
                add[grid](*vectors())
        with self.refuses("blocks along x, but has -1"):
            add[-1](*vectors())
        with self.refuses("one must be given"):
            add(*vectors())
        with self.refuses("computes its own grid"):
            copy[1](np.ones((2, 2), np.float32), np.ones((2, 2), np.float32))

    def test_scalars(self):
        out = np.zeros(8, np.float32)
        for value, spec in [
            (3, ScalarSpec("index", True)),
            (2.5, ScalarSpec("f64", True)),
            (np.int16(-4), ScalarSpec("i16", False)),
            (np.float16(1.5), ScalarSpec("f16", False)),
            (np.float64(0.25), ScalarSpec("f64", False)),
            (np.True_, ConstSpec(True)),
        ]:
            fresh(fill)[1](out, value)
            assert_array_equal(out, value)
            self.assertEqual(self.traced[-1].args[1][1], spec)
        with self.refuses("'value': the integer does not fit in 64 bits"):
            fill[1](out, 2**63)
        with self.refuses("'value': .* 'str' .* mark the parameter `tilering.Const`"):
            fill[1](out, "relu")

    def test_hints(self):
        kernel = fresh(add, warps=2, tma=False)
        kernel[3](*vectors())
        kernel[3](*vectors(), warps=1, tma=None)
        kernel[3](*vectors(), warps=2)
        hints = [call.args[2] for call in self.traced]
        self.assertEqual(hints, [{"warps": 2, "tma": False}, {"warps": 1}])
        for hint in {"warps": 4.0}, {"warps": True}, {"tma": 1}, {"wraps": 4}:
            with self.subTest(hint), self.assertRaisesRegex(TypeError, "hint"):
                fresh(add, **hint)
        with self.assertRaisesRegex(ValueError, "'stages' must be 1 to"):
            add[3](*vectors(), stages=0)

    def test_a_parameter_hides_a_hint(self):
        @tr.kernel(warps=1)
        def named(out, warps):
            tr.store(out, 0, tr.zeros(8, out.dtype) + warps)

        out = np.zeros(8, np.int32)
        named[1](out, warps=99)
        assert_array_equal(out, 99)
        self.assertEqual(self.traced[0].args[2], {"warps": 1})

    def test_a_kernel_behaves_like_its_function(self):
        self.assertEqual(add.__name__, "add")
        self.assertIs(copying.deepcopy(add), add)

    def test_nothing_is_kept_alive(self):
        kernel, (x, y, z) = fresh(add), vectors()
        kernel[3](x, y, z)
        array, owner = weakref.ref(x), weakref.ref(kernel)
        del x
        self.assertIsNone(array())
        del kernel
        gc.collect()
        self.assertIsNone(owner())


class SpecializationTest(LaunchTest):
    def test_no_size_compiles_again(self):
        shapes = [(0, 5), (1, 1), (9, 1), (1, 20), (5, 0), (9, 20), (0, 0)]
        for start in range(len(shapes)):
            self.traced.clear()
            kernel = fresh(copy)
            for shape in shapes[start:] + shapes[:start]:
                source = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
                target = np.zeros(shape, np.int32)
                kernel(source, target)
                assert_array_equal(target, source)
            self.assertEqual(len(self.traced), 1)

    def test_nor_does_that_of_a_transposed_or_strided_array(self):
        for view in np.s_[...], np.s_[::2, ::2]:
            self.traced.clear()
            kernel = fresh(copy)
            for m, n in (9, 20), (1, 20), (9, 1), (1, 1), (0, 3), (2, 2):
                source = np.arange(m * n, dtype=np.int32).reshape(n, m).T[view]
                target = np.zeros(source.shape, np.int32)
                kernel(source, target)
                assert_array_equal(target, source)
            self.assertEqual(len(self.traced), 1)

    def test_constants_differ_by_type(self):
        kernel, out = fresh(fill), np.zeros(8, np.int32)

        def make_tags():
            numbers = [1, 1.0, True, 0.0, -0.0, float("nan"), int("1000"), "1", None]
            return [*numbers, (1, 2), (1.0, 2), frozenset([1]), frozenset([1.0])]

        for tag in make_tags() + make_tags():
            kernel[1](out, tag=tag)
        tags = [call.args[1][2].value for call in self.traced]
        self.assertEqual(repr(tags), repr(make_tags()))

    def test_constants_must_be_hashable(self):
        for tag in [1], (1, {}), np.ones(2):
            with self.subTest(tag), self.refuses("'tag': the value must be hashable"):
                fill[1](np.zeros(8, np.int32), tag=tag)

    def test_what_the_function_reads_from_outside(self):
        base = 10

        @tr.kernel
        def outside(out):
            tr.store(out, 0, shift(tr.zeros(8, out.dtype) + base * settings.factor))

        def run():
            out = np.zeros(8, np.int32)
            outside[1](out)
            return out[0]

        self.assertEqual([run(), run(), len(self.traced)], [21, 21, 1])
        base = 20
        self.assertEqual(run(), 41)
        with mock.patch.object(settings, "factor", 3):
            self.assertEqual(run(), 61)
        with mock.patch.dict(globals(), OFFSET=5):
            self.assertEqual(run(), 45)
        with mock.patch.dict(globals(), shift=lambda tile: -tile):
            self.assertEqual(run(), -40)

    def test_the_simulated_target(self):
        x, y, z = vectors()
        self.assertEqual(add.compile(x, y, z).target, "sm_90a")
        with self.environment(TILERING_TARGET="sm_120"):
            self.assertEqual(add.compile(x, y, z).target, "sm_120a")
            add[3](x, y, z)
        assert_array_equal(z, x + y)
        with self.environment(TILERING_TARGET="h100"), self.refuses("TILERING_TARGET"):
            add[3](x, y, z)


if __name__ == "__main__":
    unittest.main()
