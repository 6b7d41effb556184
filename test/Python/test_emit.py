# RUN: %python %s
"""Graphs become MLIR, and broken ones become errors at their line."""

import math
import unittest

from tilering import _build, _ir
from tilering._errors import CompileError

HERE = _ir.Location("kernel.py", 1, 1)
THERE = _ir.Location("kernel.py", 7, 5)
F16, F32 = _ir.Scalar("f16"), _ir.Scalar("f32")
VIEW = _ir.View((64, 32), F16)
MATRIX = _ir.MemRef((None, 8), F16, (None, 1), None)


def kernel(*ops, location=HERE):
    attributes = {"sym_name": "k", "function_type": _ir.FunctionType(())}
    body = _ir.Block([], [*ops, _ir.Op("tile.return", location)])
    return _ir.Op("tile.kernel", location, attributes=attributes, regions=[body])


def poison(type, **attributes):
    return _ir.Op("ub.poison", THERE, [], [_ir.Value(type)], attributes)


def marked(attribute):
    """An op that takes any attribute."""
    return poison(F32, **{"test.mark": attribute})


def lower(*ops):
    return _build.lower(kernel(*ops), "tile", target="sm_90a")


class EmitTest(unittest.TestCase):
    def assert_refused(self, message, *ops):
        with self.subTest(message):
            with self.assertRaises(CompileError) as caught:
                lower(*ops)
            self.assertRegex(
                str(caught.exception), f"^kernel.py:7:5: error: .*{message}"
            )

    def test_types(self):
        for type, text in [
            (_ir.INDEX, "index"),
            (_ir.Scalar("f8E4M3FN"), "f8E4M3FN"),
            (_ir.Tensor((4, 8), _ir.I1), "tensor<4x8xi1>"),
            (MATRIX, "memref<?x8xf16, strided<[?, 1], offset: ?>>"),
            (_ir.Partition((4, 8), MATRIX), "!tile.partition<4x8, memref<?x8xf16"),
            (VIEW, "!tma.view<64x32xf16>"),
            (_ir.Stages(3, (VIEW, _ir.MBarrier())), "<3 x [64x32xf16, mbarrier]>"),
            (_ir.Cluster(_ir.MBarrier()), "!tma.cluster<!tma.mbarrier>"),
            (
                _ir.Map(
                    VIEW, (0,), steps=(2, 1), pads_with_nan=True, promotion_bytes=64
                ),
                "batch [0], steps [2, 1], pad nan, promote 64>",
            ),
            (_ir.Map(VIEW, (), (-1, -2), (0, -3)), "im2col [-1, -2] to [0, -3]>"),
            (_ir.Ring(2, (VIEW,), True), "<2 x [64x32xf16], consumers = turns>"),
            (_ir.Cursor(2), "!ring.cursor<2>"),
        ]:
            with self.subTest(text):
                self.assertIn(text, lower(poison(type)))

    def test_attributes(self):
        for attribute, text in [
            ('a "b"\n\0é', r'= "a \22b\22\0A\00\C3\A9"'),
            ((True, (_ir.Unit(),)), "= [true, [unit]]"),
            (_ir.Number(2**64 - 1, _ir.I64), "= -1 : i64"),
            (_ir.Number(-(2**63), _ir.INDEX), "= -9223372036854775808 : index"),
            (_ir.Number(1, _ir.I1), "= true"),
            (_ir.Number(-math.inf, F32), "= 0xFF800000 : f32"),
            (
                _ir.Number(2, _ir.Tensor((4,), F16)),
                "= dense<2.000000e+00> : tensor<4xf16>",
            ),
            (_ir.Integers((1, None)), "= array<i64: 1, -9223372036854775808>"),
            (_ir.Integers((1, 2), 32), "= array<i32: 1, 2>"),
            (_ir.FunctionType((F32,)), "= (f32) -> ()"),
            (_ir.FastMath(64), "= #arith.fastmath<afn>"),
            (_ir.GridAxis(2), "= #gpu<dim z>"),
        ]:
            with self.subTest(text):
                self.assertIn(text, lower(marked(attribute)))

    def test_bad_types(self):
        for type, message in [
            (_ir.Scalar("f32> evil"), "unknown scalar type"),
            (_ir.Tensor((-4,), F32), "invalid tensor dimension"),
            (_ir.Tensor((2**70,), F32), "does not fit in 64 bits"),
            (_ir.MemRef((4, 4), F32, (1,)), "strides"),
            (_ir.Partition((4,), MATRIX), "the array's rank"),
            (_ir.Partition((4,), F32), "must be of a memref"),
            (_ir.View((0,), F32), "positive extents"),
            (_ir.View((8,), _ir.I1), "elements in memory"),
            (_ir.Stages(2, ()), "one or more"),
            (_ir.Cluster(F32), "into the cluster"),
            (_ir.Map(F32), "must be of a view"),
            (_ir.Map(VIEW, (9,)), "batch"),
            (_ir.Map(VIEW, (), (0,), ()), "the same rank"),
            (_ir.Ring(2, (F32,)), "one or more tiles"),
            (_ir.Cursor(0), "number of stages"),
            ("f32", "is not a type"),
        ]:
            self.assert_refused(message, poison(type))

    def test_bad_attributes(self):
        for attribute, message in [
            (_ir.Number(2**16, _ir.I16), "does not fit in 16 bits"),
            (_ir.Number(-(2**15) - 1, _ir.I16), "does not fit in 16 bits"),
            (_ir.Number(0.5, _ir.I32), "not an integer"),
            (_ir.Number(10**400, F32), "too large"),
            (_ir.Number(1, _ir.Tensor((None,), F32)), "static tensor"),
            (_ir.Integers((2**31,), 32), "does not fit in 32 bits"),
            (_ir.FastMath(1 << 20), "unknown fast-math flags"),
            (_ir.GridAxis(3), "0, 1 or 2"),
            ("\ud800", "surrogates"),
            (None, "is not an attribute"),
        ]:
            self.assert_refused(message, marked(attribute))

    def test_bad_ops(self):
        one = _ir.Value(F32)
        self.assert_refused(
            "unknown op 'tile.nonsense'", _ir.Op("tile.nonsense", THERE)
        )
        self.assert_refused("result", _ir.Op("arith.addf", THERE))
        self.assert_refused("region", _ir.Op("scf.for", THERE))
        self.assert_refused(
            "not defined before it", _ir.Op("arith.negf", THERE, [one], [one])
        )
        self.assert_refused(
            "'dimension' of 'gpu.block_id' is of the wrong kind",
            _ir.Op(
                "gpu.block_id", THERE, [], [_ir.Value(_ir.INDEX)], {"dimension": "x"}
            ),
        )

    def test_value_outside_its_region(self):
        inner = poison(F32)
        region = _ir.Block([], [inner, _ir.Op("scf.yield", HERE)])
        self.assert_refused(
            "does not dominate",
            _ir.Op("scf.execute_region", HERE, regions=[region]),
            _ir.Op("arith.negf", THERE, inner.results, [_ir.Value(F32)]),
        )

    def test_callers_become_notes(self):
        inner = _ir.Location("a é.py", 2, 3, _ir.Location("b.py", 4, 5, THERE))
        with self.assertRaises(CompileError) as caught:
            lower(_ir.Op("arith.addf", inner))
        self.assertRegex(
            str(caught.exception),
            "^a é.py:2:3: error: .*\n"
            "b.py:4:5: note: called from\n"
            "kernel.py:7:5: note: called from$",
        )

    def test_ptx_names_the_helpers_line(self):
        place = _ir.Location("my helper.py", 42, 9, THERE)
        op = _ir.Op("tile.print", place, attributes={"label": "hello"})
        bundle = _build.build(kernel(op), target="sm_90a").decode()
        self.assertRegex(bundle, r'\.file\\t(\d) \\"my helper.py\\"')
        self.assertRegex(bundle, r"\.loc\\t\d 42 9")


if __name__ == "__main__":
    unittest.main()
