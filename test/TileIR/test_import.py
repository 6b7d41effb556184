# RUN: %python %s
"""What an import keeps, what it refuses, and kernels of other front ends."""

import inspect
import re
import tempfile
import unittest
from pathlib import Path

import cuda.tile as ct
import kernels
import numpy as np
import other_front_ends
from assembler import DYNAMIC, MISSING_DEBUG_ATTR_ID, WEAK, Assembler, assemble, bc
from cuda.tile._bytecode import attribute
from cutile import ImportTest, array, common, emit, export, run_tool, scalar

import harness
import tilering

MATRIX = array(ct.float16, 2, aligned=True)
MATMUL = [MATRIX] * 3 + [64, 64, 32]
VECTOR = array(ct.float32, 1)


def get_parameters(text):
    (parameters,) = re.findall(r"tile.kernel @\w+\((.*)\) (?:attr|\{)", text)
    return re.findall(r"%\w+: (memref<.*?>+|\w+)", parameters)


def find_line(kernel, text):
    lines, first = inspect.getsourcelines(kernel._pyfunc)
    return first + next(i for i, line in enumerate(lines) if text in line)


class KeptTest(ImportTest):
    def test_arguments_keep_their_order(self):
        @ct.kernel
        def kernel(count, x, factor, y):
            ct.store(y, (count, 0), ct.load(x, (0, 0), (8, 8)) * factor)

        fixed = array(
            ct.float32, 2, shape_constant=[8, None], stride_constant=[1, None]
        )
        signature = [scalar(ct.int32), fixed, scalar(ct.float32), array(ct.float32, 2)]
        for symbol in (None, "named"):
            self.assertEqual(
                get_parameters(emit(export(kernel, signature, symbol=symbol))),
                [
                    "i32",
                    "memref<8x?xf32, strided<[1, ?]>>",
                    "f32",
                    "memref<?x?xf32, strided<[?, 1]>>",
                ],
            )

    def test_constants_come_from_the_name_too(self):
        @ct.kernel
        def kernel(x, count):
            ct.store(x.slice(0, count, count + 1), (0, 0), ct.ones((1, 8), x.dtype))

        signature = [array(ct.float32, 2, shape_constant=[1000, 8]), scalar(ct.int32)]
        self.assertEqual(
            get_parameters(emit(export(kernel, signature))),
            ["memref<1000x8xf32, strided<[?, 1]>>", "i32"],
        )

    def test_factors_of_an_offset_stay_arguments(self):
        @ct.kernel
        def kernel(x, one, other):
            lanes = ct.arange(8, dtype=ct.int64)
            x.get_raw_memory().store_offset(lanes * one + lanes * other, 1.0)

        bytecode = export(kernel, [VECTOR, *[scalar(ct.int32)] * 2], symbol="named")
        self.assertEqual(get_parameters(emit(bytecode))[1:], ["i32", "i32"])

    def test_the_stride_of_a_single_row(self):
        @ct.kernel
        def kernel(x):
            ct.store(x, (0, 0), x.strides[0])

        for rows in (1, 2):
            for (x,) in self.runs(
                kernel, (1,), common.garbage(rows, 9, dtype=np.int32)
            ):
                self.assertEqual(x[0, 0], 9)

    def test_hints_padding_tokens_and_locations(self):
        @ct.kernel(
            occupancy=ct.ByTarget(sm_120=3, default=2), num_ctas=2, num_worker_warps=8
        )
        def kernel(x):
            nan = ct.PaddingMode.NAN
            tile = ct.load(x, (0,), (8,), padding_mode=nan, latency=3, allow_tma=False)
            ct.store(x, (1,), tile)

        text = emit(export(kernel, [VECTOR]))
        hints = "default = {cluster = 2, occupancy = 2, warps = 8}, sm_120 = {occupancy = 3}"
        self.assertIn(hints, text.replace(" : i64", ""))
        self.assertRegex(
            text, r"%token = tile.ordered after %\d+ { tile.load .* pad %cst"
        )
        self.assertRegex(text, r"%cst = arith.constant 0x7FC00000")
        self.assertIn("{default = {latency = 3 : i64, tma = false}}", text)
        self.assertRegex(text, r"tile.ordered after %(token|\d+) { tile.store")
        line = find_line(kernel, "ct.load")
        self.assertIn(f'test_import.py":{line}:', text)
        self.assertRegex(emit(text.encode(), level="ptx"), rf"\.loc\s+1 {line} ")

    def test_hints_are_heeded_where_they_fit(self):
        def get_ptx(target="sm_90a", extent=64, **hints):
            signature = [MATRIX] * 3 + [extent, extent, 32]
            bytecode = export(kernels.matmul.replace_hints(**hints), signature)
            return emit(bytecode, f"--target={target}", level="ptx")

        by_target = ct.ByTarget(sm_120=2)
        self.assertIn(".minnctapersm 2", get_ptx("sm_120a", occupancy=by_target))
        self.assertNotIn(".minnctapersm 2", get_ptx(occupancy=by_target))
        self.assertIn(".minnctapersm 1", get_ptx(extent=128, occupancy=32))
        self.assertIn(".reqntid 256,", get_ptx())
        self.assertIn(".reqntid 384,", get_ptx(num_worker_warps=8))

    def test_a_copy_can_decline_tma(self):
        @ct.kernel
        def kernel(x, y):
            for step in range(4):
                tile = ct.load(x, (step, 0), (64, 64), allow_tma=False)
                ct.store(y, (step, 0), tile, allow_tma=False)

        self.assertNotIn(
            "cp.async.bulk", emit(export(kernel, [MATRIX] * 2), level="ptx")
        )

    def test_the_launch_checks_assumptions(self):
        kernel = harness.compile_kernel(export(kernels.matmul, MATMUL), self.targets[0])
        good = common.integers(8, 8)
        shifted = harness.embedded(good, (8, 16), np.s_[:, 1:9])
        for bad, reason in [
            (common.integers(8, 9), "multiple of 8"),
            (shifted, "tile.alignment"),
        ]:
            with self.assertRaisesRegex(harness.RunError, reason):
                kernel.launch(bad, good, good, grid=(1, 1))

    def test_each_tool_reads_it(self):
        bytecode = export(
            kernels.axpy, [VECTOR, VECTOR, scalar(ct.float32), 128], debug_info="none"
        )
        self.assertIn(
            "nvvm.kernel", run_tool("tile-opt", bytecode, "--tile-to-nvvm").stdout
        )
        words = "--device=sim", "300xf32", "300xf32", "2"
        self.assertEqual(
            run_tool("tile-run", bytecode, "--grid=3", *words).returncode, 0
        )
        self.assertIn("grid", run_tool("tile-run", bytecode, *words).stderr)
        self.assertEqual(
            run_tool("tile-diff", bytecode, "kernel.tileirbc").returncode, 0
        )

    def test_python_reads_it(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory()), "axpy.tileirbc")
        file.write_bytes(
            export(kernels.axpy, [VECTOR, VECTOR, scalar(ct.float32), 128])
        )
        x, y = np.arange(200, dtype=np.float32), np.ones(200, np.float32)
        tilering.compile(file)[(2,)](x, y, 2.0)
        np.testing.assert_array_equal(y, 2 * x + 1)


class OtherFrontEndTest(ImportTest):
    def test_bare_pointers_are_vectors(self):
        x = common.RNG.integers(-(2**31) + 1, 2**31, 70, np.int32)
        expected = (-x).view(np.uint32).astype(np.uint64) * 0x5BD1E995 >> 32
        out = common.garbage(72, dtype=np.int32)
        for _, result, _ in self.runs_of(
            other_front_ends.hash_by_pointers(), (1,), x, out, 70
        ):
            self.assert_equal(result, [*expected, 99, 99])

    def test_sizes_that_are_arguments_are_checked(self):
        bytecode = other_front_ends.copy_by_views()
        for rows in (0, 1, 20):
            x, out = (
                common.integers(rows, 24, dtype=np.float32),
                common.garbage(rows, 24),
            )
            pitched = harness.embedded(x, (rows, 28), np.s_[:, :24])
            for _, _, result, *_ in self.runs_of(
                bytecode, (2,), rows, pitched, out, 24, 28
            ):
                self.assert_equal(result, x + rows)
        with self.assertRaisesRegex(
            harness.RunError, "stride 0 of argument 1 must be argument 4"
        ):
            list(self.runs_of(bytecode, (2,), 20, x, out, 24, 28))
        self.assertIn("cp.async.bulk.tensor", emit(bytecode, level="ptx"))

    def test_a_pointer_with_several_views_is_a_vector(self):
        def write(a, x, length, stride, y):
            """The size of `y` is also that of `x`, with which it is one argument."""
            tile, view = a.tile("F32", 4), a.view("F32", [DYNAMIC], [DYNAMIC])
            partition = a.types.partition_view([4], view, [0], bc.PaddingValue.Zero)
            place = {
                "index": [a.integer(0)],
                "inbounds": [False],
                "token": None,
                **WEAK,
            }
            later = a.Offset(a.tile("F32*"), y, a.integer(4))
            source, *targets = (
                a.MakePartitionView(
                    partition, a.MakeTensorView(view, each, [length], [stride])
                )
                for each in (x, y, later)[:views]
            )
            value, _ = a.LoadViewTko(tile, a.token, view=source, **place)
            for target in targets:
                a.StoreViewTko(a.token, tile=value, view=target, **place)

        x = np.float32([1, 2, 3])
        for views in (2, 3):
            bytecode = assemble(write, "F32*", "I32", "I32", "F32*")
            expected = [1, 2, 3, 99] * (views - 1) + [99] * (12 - 4 * views)
            for _, y in self.runs_of(bytecode, (1,), x, common.garbage(8)):
                self.assert_equal(y, expected)

    def test_what_the_writer_in_cpp_does_otherwise(self):
        """It pads the functions, writes an `i1` for a Boolean, and keeps calls from
        unknown places."""
        file = bytearray()
        with bc.write_bytecode(1, file, bc.BytecodeVersion.V_13_4) as writer:
            a, debug = Assembler(writer.type_table), writer.debug_attr_table
            line = debug.loc(debug.file("k.py", ""), "k.py", 7, 2)
            call = debug.call_site(line, MISSING_DEBUG_ATTR_ID)
            hint = attribute.Dictionary(
                [("allow_tma", attribute.Integer(a.number("I1"), 1, 0))]
            )
            options = WEAK | {
                "optimization_hints": attribute.OptimizationHints([("sm_90", hint)])
            }
            with writer.function("k", [a.tile("I32*")], (), True, {}, call) as (
                a.code,
                (x,),
            ):
                a.StorePtrTko(
                    a.token,
                    destination=x,
                    value=a.integer(1),
                    mask=None,
                    token=None,
                    **options,
                )
                a.Return(())
            writer._buf += b"\xcb" * 3
        text = emit(bytes(file))
        self.assertIn("{sm_90 = {tma = false}}", text)
        self.assertIn('"k.py":7:2', text)


class RefusedTest(ImportTest):
    def test_an_op_is_named_at_its_line(self):
        @ct.kernel
        def kernel(arrays):
            ct.store(arrays[0], (0,), 1.0)

        listed = ct.compilation.ListConstraint(
            VECTOR, alias_groups=(), elements_may_alias=False
        )
        line = find_line(kernel, "ct.store")
        self.assert_refused(
            export(kernel, [listed]),
            rf"test_import.py:{line}:\d+: error: the Tile IR op 'int_to_ptr' .* not supported",
        )

    def test_without_debug_information_it_is_at_a_byte(self):
        def write(a):
            a.Alloca(a.tile("F32*"), num_elem=4, alignment=16, global_=False)

        self.assert_refused(
            assemble(write), r"kernel.tileirbc:.* 'alloca' at byte \d+ cannot"
        )

    def test_types_and_forms(self):
        def narrow(a, x):
            a.FToF(a.tile("F8E8M0FNU"), x, bc.RoundingMode.ZERO)

        def directed(a, x):
            a.AddF(a.tile("F16"), x, x, bc.RoundingMode.ZERO, False)

        def recast(a, x):
            a.PtrToPtr(a.tile("I8*"), x)

        def two_arrays(a, x, y):
            a.Cat(a.tile("F32*", 4), a.splat(x, "F32*", 2), a.splat(y, "F32*", 2), 0)

        def system(a, x):
            order = WEAK | {
                "memory_ordering_semantics": bc.MemoryOrderingSemantics.ACQUIRE,
                "memory_scope": bc.MemoryScope.SYS,
            }
            a.LoadPtrTko(
                a.tile("I32"),
                a.token,
                source=x,
                mask=None,
                paddingValue=None,
                token=None,
                **order,
            )

        for write, types, message in [
            (narrow, ["F32"], "'ftof' .* the type 'f8E8M0FNU' is not supported"),
            (lambda a, x: None, ["I4*"], "parameter 0 .* the type 'i4'"),
            (directed, ["F16"], "'addf' .* no rounding 'zero' to 'f16'"),
            (recast, ["F32*"], "'ptr_to_ptr' .* changes the type"),
            (two_arrays, ["F32*"] * 2, "'cat' .* pointers into two arrays"),
            (system, ["I32*"], "'load_ptr_tko' .* scope 'sys'"),
        ]:
            self.assert_refused(assemble(write, *types), message)

    def test_other_versions(self):
        self.assert_refused(
            export(kernels.matmul, MATMUL, version="13.5"),
            "version 13.5, but TileRing reads 13.1 to 13.4",
        )
        bytecode = export(kernels.matmul, MATMUL)
        self.assert_refused(bytecode[:8] + b"\x0c" + bytecode[9:], "version 12.4")

    def test_damage(self):
        bytecode = export(kernels.matmul, MATMUL)
        for length in (1, 9, 20, len(bytecode) // 2, len(bytecode) - 1):
            self.assert_refused(
                bytecode[:length], r"damaged at byte \d+: the file ends too early"
            )
        self.assert_refused(bytecode + b"\0", "more bytes after the last section")
        self.assert_refused(b"\x7fTile" + bytes(20), "its first bytes are wrong")

        def mistyped(a, x):
            a.AndI(a.tile("I32"), x, x)

        def undefined(a, x):
            a.AbsF(a.tile("F32"), bc.Value(7))

        def too_new(a, x):
            a.Atan2(a.tile("F32"), x, x)

        self.assert_refused(
            assemble(mistyped, "F32"), "'andi' does not fit its operands"
        )
        self.assert_refused(assemble(undefined, "F32"), "there is no value 7")
        oldest = bc.BytecodeVersion.V_13_1
        self.assert_refused(
            assemble(too_new, "F32", version=oldest), "13.1 has no opcode 110"
        )


if __name__ == "__main__":
    unittest.main()
