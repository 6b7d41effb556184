# RUN: %python %s
"""The words and files of tile-launch's command line."""

import os
import unittest
from pathlib import Path

import numpy as np
from Inputs.bundles import LaunchTest, array, bundle, kernel, scalar

MATRIX = kernel("nothing", array("A", "f16", 2))


def echo(element):
    bits = element.lstrip("bfi").partition("E")[0]
    return kernel(f"echo{bits}", array("out", element, 0), scalar("x", element))


class ScalarTest(LaunchTest):
    def test_values(self):
        for element, word, expected in [
            ("i64", "-9223372036854775808", np.int64(-(2**63))),
            ("i64", "18446744073709551615", np.int64(-1)),
            ("i16", "-3", np.int16(-3)),
            ("i16", "65535", np.int16(-1)),
            ("f64", "-1e-3", np.float64(-1e-3)),
            ("f64", "-inf", np.float64(-np.inf)),
            ("f16", "-.1", np.float16(-0.1)),
            ("f16", "nan", np.float16(np.nan)),
            ("bf16", "257", np.float32(256)),
            ("f8E4M3FN", "-1.07", np.float32(-1.125)),
            ("f8E5M2", "inf", np.float32(np.inf)),
        ]:
            with self.subTest(element=element, word=word):
                self.launch(echo(element), element, word)
                self.assert_saved(0, expected)

    def test_refusals(self):
        for element, words, what in [
            ("i16", ["65536", "-32769", "1.5", "2xi16", ""], "an integer"),
            ("f16", ["65520", "one", "x.npy", ""], "a number"),
            ("f8E4M3FN", ["465", "inf", "-inf"], "a number"),
        ]:
            for word in words:
                self.assert_refused(
                    f"argument 1 ('x'): expected {what} that fits {element}, but got '{word}'",
                    echo(element),
                    element,
                    word,
                )


class ArrayTest(LaunchTest):
    def draw(self, *flags):
        code = kernel("nothing", array("A", "f32"), array("B", "f32"), array("C", "i8"))
        self.launch(code, "1000xf32", "1000xf32", "1000xi8", *flags)
        return [np.load(f"out/arg{i}.npy") for i in range(3)]

    def test_random_data(self):
        a, b, c = self.draw()
        self.assertTrue(-1 <= a.min() < -0.9 and 0.9 < a.max() <= 1)
        self.assertEqual(set(c), set(range(-8, 8)))
        self.assertFalse(np.array_equal(a, b))
        np.testing.assert_array_equal(self.draw("--seed=0")[0], a)
        self.assertFalse(np.array_equal(self.draw("--seed=1")[0], a))

    def test_summary_of_written_arrays(self):
        code = kernel(
            "nothing",
            array("A", "i8", written=False),
            array("B", "f32"),
            array("C", "i8", 2),
        )
        output = self.launch(code, "4xi8", np.float32([1, np.nan, -2, 4, 7]), "0x8xi8")
        self.assertEqual(
            output.splitlines()[1:],
            [
                "argument 1 ('B'): 5xf32, min -2, max 7, mean 2.5, 1 NaN, first [1, nan, -2, 4, ...]",
                "argument 2 ('C'): 0x8xi8, empty",
            ],
        )

    def test_refusals(self):
        malformed = "expected a .npy file or a shape such as 64x64xf16, but got"
        for word, reason in {
            "4x4xf32": "the type must be f16, but is f32",
            "4xf16": "the rank must be 2, but is 1",
            "4x4": f"{malformed} '4x4'",
            "4x4xf17": f"{malformed} '4x4xf17'",
            "-4": f"{malformed} '-4'",
            "65536x65536xf16": "an array is limited to 4294967296 bytes, but sizes [65536, 65536] need more",
            "absent.npy": "'absent.npy': No such file or directory",
        }.items():
            self.assert_refused(f"argument 0 ('A'): {reason}", MATRIX, word)
        self.assert_refused("the number of arguments must be 1 (A), but is 0", MATRIX)


class FileTest(LaunchTest):
    def assert_prints(self, message, *words):
        self.assertIn(f"error: {message}", self.tile_launch(*words, status=1))

    def test_unreadable_input(self):
        self.assert_prints("no file to run; see --help")
        self.assert_prints("'absent': No such file or directory", "absent")
        self.assert_prints("'.': not a regular file or a pipe", ".")
        Path("huge").touch()
        os.truncate("huge", 2**30 + 1)
        self.assert_prints(
            "'huge': the file is limited to 1073741824 bytes, but has 1073741825",
            "huge",
        )

    def test_source_needs_the_compiler(self):
        for text in "module {}", "{-# #-}", "":
            Path("k.mlir").write_text(text)
            self.assert_prints(
                "k.mlir: not a bundle; tile-launch has no compiler", "k.mlir"
            )

    def test_truncated_bundle(self):
        output = self.launch(bundle(MATRIX)[:100], status=1)
        self.assertIn(
            "'k.bundle': truncated or malformed JSON at [1:100, byte=100]", output
        )

    def test_entry(self):
        code = bundle(MATRIX, echo("i16"))
        self.assert_refused(
            "'k.bundle': there are several kernels; name one of: nothing, echo16", code
        )
        self.launch(code, "--entry=echo16", "i16", "5")
        self.assert_saved(0, np.int16(5))

    def test_a_failed_save_leaves_no_file(self):
        Path("out/arg1.npy").mkdir(parents=True)
        Path("k").write_text(
            bundle(kernel("nothing", array("A", "i8"), array("B", "i8")))
        )
        self.assert_prints("Is a directory", "k", "1xi8", "1xi8", "--save=out")
        self.assertEqual(list(Path("out").iterdir()), [Path("out/arg1.npy")])
        self.assert_prints(
            "'k/out': Not a directory", "k", "1xi8", "1xi8", "--save=k/out"
        )

    def test_bad_options(self):
        self.assert_refused(
            "--grid takes at most 3 numbers, but has 4", MATRIX, "--grid=1,1,1,1"
        )
        self.assert_refused("--repeat must be at least 1", MATRIX, "--repeat=0")


if __name__ == "__main__":
    unittest.main()
