# RUN: %python %s
"""Compiled kernels: what they show, how they launch, and their bundles."""

import unittest
from pathlib import Path
from unittest import mock

import ml_dtypes
import numpy as np
from Inputs.launching import LaunchTest, add, bundles, fresh
from numpy.testing import assert_array_equal

import tilering as tr

SCALE = """\
!tiles = !tile.partition<8, memref<?xf32>>
tile.kernel @scale(%X: memref<?xf32>, %factor: f32) {
  %tiles = tile.partition %X : !tiles
  %first = arith.constant 0 : index
  %x = tile.load %tiles[%first] : !tiles
  %factors = tensor.splat %factor : tensor<8xf32>
  %y = arith.mulf %x, %factors : tensor<8xf32>
  tile.store %y, %tiles[%first] : !tiles
}
"""

LOAD = """
import sys, numpy as np, tilering as tr
x = np.ones(4, np.float32)
z = 0 * x
tr.load_bundle(sys.argv[1])[1](x, z=z, y=x)
print(z, "tilering._compiler" in sys.modules)
"""

X = np.arange(100, dtype=np.float32)


class FromPythonTest(LaunchTest):
    def test_what_it_shows(self):
        compiled = add.compile(X, X + 1, X + 2, target="sm_120a")
        self.assertEqual(repr(compiled), "<compiled kernel add for sm_120a>")
        self.assertIn(".target sm_120a", compiled.ptx)
        self.assertIn(compiled.registers, range(1, 256))
        self.assertIn("tile.load", compiled.ir("tile"))
        self.assertIn("llvm.func", compiled.ir("nvvm"))
        self.assertIn("define ptx_kernel", compiled.ir("llvm"))
        with self.assertRaisesRegex(ValueError, "'sass'"):
            compiled.ir("sass")

    def test_it_launches_and_never_compiles(self):
        kernel, z = fresh(add), 0 * X
        compiled = kernel.compile(X[:1], X[1:2], z[:1], BLOCK=32, warps=1)
        compiled[lambda args: tr.cdiv(100, args["BLOCK"])](X, y=X, z=z)
        assert_array_equal(z, 2 * X)
        kernel[4](X + 1, X, z, 32, warps=1)
        self.assertEqual(len(self.traced), 1)
        for message, arguments in {
            "'BLOCK': the kernel is compiled for 32, not 32.0": (X, X, z, 32.0),
            "'y': the kernel is compiled for an array or a number": (X, None, z),
            "'y'.: the type must be f32, but is f64": (X, X.astype("f8"), z),
            "'y'.: stride 0 must be 1": (X, X[::2], z),
            "'z'.: the array must not overlap": (X, z, z),
        }.items():
            with self.subTest(message), self.refuses(message):
                compiled[4](*arguments)

    def test_it_keeps_to_the_sign_of_its_integers(self):
        x = np.arange(100, 120, dtype=np.uint8)
        z = 0 * x
        compiled = add.compile(x, x + 1, z)
        for other in np.int8, np.bool_:
            with self.refuses("'y': the kernel is compiled for uint8, not (int8|bool)"):
                compiled[1](x, x.astype(other), z)
        # A bundle knows no signs.
        compiled.save(self.folder / "bytes.bundle")
        tr.load_bundle(self.folder / "bytes.bundle")[1](x, x.astype(np.int8), z)
        assert_array_equal(z, 2 * x)

    def test_one_that_works_in_place(self):
        z = X.copy()
        compiled = add.compile(z, X, z)
        compiled[1](z, X, z)
        assert_array_equal(z, 2 * X)
        with self.refuses("must not overlap"):
            compiled[1](z, z, z)
        with self.refuses("'z': the kernel is compiled for the same view as 'x'"):
            compiled[1](X, X, z)


class FromMlirTest(LaunchTest):
    def test_text_and_files(self):
        path = self.folder / "scale é.mlir"
        path.write_text(SCALE)
        for source, target in (SCALE, None), (path, "sm_120a"):
            x = X[:8].copy()
            tr.compile(source, target)[1](x, factor=2)
            assert_array_equal(x, 2 * X[:8])

    def test_a_pipelined_kernel(self):
        example = Path(__file__).parents[2] / "examples" / "gemm_bias_relu.mlir"
        compiled = tr.compile(example, stages=2)
        stage_bytes = 2 * (128 * 32 + 32 * 256)
        self.assertIn(compiled.shared_bytes, range(2 * stage_bytes, 5 * stage_bytes))
        self.assertIn("ring.specialize", compiled.ir("ring"))
        self.assertIn("tma.", compiled.ir("tma"))
        a, c = np.ones((8, 8), np.float16), np.zeros((8, 8), np.float16)
        compiled(a, a, X[:8], c)
        assert_array_equal(c, a @ a + X[:8])

    def test_errors_quote_the_text(self):
        with self.assertRaisesRegex(tr.CompileError, "<string>:7:.*\n.*arith.nope"):
            tr.compile(SCALE.replace("mulf", "nope"))
        with self.assertRaisesRegex(tr.KernelFault, "race(.|\n)*%tiles.%first."):
            tr.compile(SCALE)[2](X.copy(), 2.0)
        with self.assertRaises(FileNotFoundError):
            tr.compile(self.folder / "missing.mlir")

    def test_one_of_several_kernels(self):
        text = SCALE + "tile.kernel @idle() {}"
        self.assertEqual(tr.compile(text, entry="idle").name, "idle")
        with self.refuses("name one of: scale, idle"):
            tr.compile(text)


class BundleTest(LaunchTest):
    def test_it_launches_without_the_compiler(self):
        path = self.folder / "add é.bundle"
        compiled = add.compile(X, X + 1, X + 2)
        compiled.save(path)
        self.assertEqual(self.run_script(LOAD, path).stdout, "[2. 2. 2. 2.] False\n")
        loaded = tr.load_bundle(str(path))
        self.assertEqual(loaded.ptx, compiled.ptx)
        with self.assertRaisesRegex(tr.Error, "holds no IR"):
            loaded.ir()

    def test_a_failed_save_changes_nothing(self):
        compiled, folder = tr.compile(SCALE), self.folder / "saved"
        with self.assertRaisesRegex(FileNotFoundError, "saved/a.bundle"):
            compiled.save(folder / "a.bundle")
        folder.mkdir()
        (folder / "a.bundle").write_text("old")

        def fill_disk(path, data):
            path.write_text("half")
            raise OSError(28, "No space left on device")

        with mock.patch.object(Path, "write_bytes", fill_disk):
            self.assertRaises(OSError, compiled.save, folder / "a.bundle")
        self.assertEqual([path.read_text() for path in folder.iterdir()], ["old"])

    def test_damaged_files(self):
        path = self.folder / "damaged.bundle"
        tr.compile(SCALE).save(path)
        whole = path.read_bytes()
        for contents in (
            b"",
            b"\xff\xfe",
            b"[]",
            whole[:-50],
            whole.replace(b"f32", b""),
        ):
            path.write_bytes(contents)
            with self.subTest(contents[:9]), self.refuses("damaged.bundle: "):
                tr.load_bundle(path)

    def test_numbers_take_the_type_of_their_argument(self):
        for element, dtype, fitting, other in [
            ("i16", np.int16, [-32768, 7], [65536, -32769, 1.0]),
            ("f16", np.float16, [3, 0.1, -np.inf], [1e5, 70000]),
            ("bf16", ml_dtypes.bfloat16, [257, 0.1], [1e39]),
        ]:
            arguments = bundles.array("out", element), bundles.scalar("value", element)
            echo, out = self.load_ptx_kernel("echo16", *arguments), np.zeros(1, dtype)
            for value in fitting:
                echo(out, value)
                self.assertEqual(out[0], dtype(value))
            for value in other:
                with self.refuses(f"'value': .* is not a value of {element}"):
                    echo(out, value)


if __name__ == "__main__":
    unittest.main()
