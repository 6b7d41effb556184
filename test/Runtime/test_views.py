# RUN: %python %s
"""Arrays that are slices of larger ones."""

import resource
import unittest

import numpy as np
from Inputs.bundles import LaunchTest, array, kernel, scalar

BASE = np.arange(2, 50, dtype=np.int8).reshape(6, 8)


def poke(**layout):
    return kernel("poke", array("A", "i8", 2, **layout), scalar("offset", "i64"))


class SliceTest(LaunchTest):
    def setUp(self):
        super().setUp()
        np.save("a.npy", BASE)

    def test_ranges_mean_what_they_do_in_numpy(self):
        for text in ":", "1:, 3:7", "-2:,:-3", " ::2 , 1::3 ", "-99:99", "::99", "4:2":
            with self.subTest(text=text):
                self.launch(kernel("nothing", array("A", "i8", 2)), f"a.npy[{text}]")
                self.assert_saved(0, eval(f"BASE[{text}]"))

    def test_the_kernel_gets_the_real_address_and_strides(self):
        for dimension, stride in enumerate([32, 3]):
            code = kernel(
                "echo64",
                array("out", "i64", 0),
                array("A", "f16", 2),
                steps=[
                    {"kind": "constant", "value": 1},
                    {"kind": "stride", "argument": 1, "dimension": dimension},
                ],
                parameters=[
                    {"kind": "pointer", "argument": 0},
                    {"kind": "integer", "step": 1},
                ],
            )
            self.launch(code, "i64", "9x16xf16[1::2, 5::3]")
            self.assert_saved(0, np.int64(stride))
        code = kernel("echo64", array("out", "i64", 0), array("A", "f16", 2))
        self.launch(code, "i64", "9x16xf16[1::2, 5::3]")
        self.assertEqual(np.load("out/arg0.npy") % 256, 2 * (16 + 5))

    def test_the_rest_of_the_base_is_sentinels(self):
        for offset in -1, 4, 7, 12, -19, 28:
            self.assertIn(
                f"the kernel wrote outside argument 0 ('A'), at byte {offset} from",
                self.launch(poke(), "a.npy[2:4, 3:7]", str(offset), status=3),
            )
        self.launch(poke(), "a.npy[2:4, 3:5]", "9")
        self.assert_saved(0, np.int8([[21, 22], [29, 1]]))

    def test_static_strides_order_the_base_but_do_not_pad_it(self):
        self.assert_refused(
            "argument 0 ('A'): stride 0 must be 16, but is 8",
            poke(strides=[16, 1]),
            "a.npy[:, 1:]",
            "0",
        )
        self.launch(poke(strides=[1, None]), "a.npy[:2, :2]", "6")
        self.assert_saved(0, np.int8([[2, 1], [10, 11]]))
        self.launch(poke(strides=[None, 2]), "a.npy[:2, :4:2]", "8")
        self.assert_saved(0, np.int8([[2, 4], [1, 12]]))

    def test_names_with_brackets_and_equals_signs(self):
        for name in "a[1:].npy", "x=[2].npy", "8x8=a.npy":
            np.save(name, BASE)
            for word, expected in (name, BASE), (f"{name}[3:]", BASE[3:]):
                self.launch(kernel("nothing", array("A", "i8", 2)), word)
                self.assert_saved(0, expected)

    def test_refusals(self):
        for word, reason in {
            "a.npy[1]": "expected a range such as 1:9 or ::2, but got '1'",
            "a.npy[]": "expected a range such as 1:9 or ::2, but got ''",
            "a.npy[:, 1:x]": "expected a range such as 1:9 or ::2, but got '1:x'",
            "a.npy[:::]": "expected a range such as 1:9 or ::2, but got ':::'",
            "a.npy[::0]": "a step must be positive, but is 0",
            "a.npy[::-1]": "a step must be positive, but is -1",
            "a.npy[:,:,:]": "a slice of rank 2 cannot have 3 ranges",
            "9x7xi8=a.npy": "the data must fit sizes [9, 7], but has [6, 8]",
            "99xi8=a.npy": "the rank must be 2, but is 1",
            "9x9xi16=a.npy": "the type must be i8, but is i16",
            f"{2**32}x{2**32}xi8[:1, :1]": "the base of a slice is limited to "
            "17179869184 bytes, but sizes [4294967296, 4294967296] need more",
            f"{2**21}x{2**12}xi8[:, :1]": "data that spans over 4294967296 bytes is "
            "limited to 1048576 contiguous pieces, but has 2097152",
        }.items():
            self.assert_refused(f"argument 0 ('A'): {reason}", poke(), word, "0")


class HugeArrayTest(LaunchTest):
    def tearDown(self):
        peak_kib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self.assertLess(peak_kib, 512 << 10)

    def test_only_the_end_is_filled(self):
        np.save("a.npy", BASE[:2])
        word = f"{2**30 + 1}x8xi8=a.npy"
        self.assertIn(
            f"at byte {2**33 + 8} from",
            self.launch(poke(), word, str(2**33 + 8), status=3),
        )
        self.launch(poke(), word, str(2**33 + 7))
        self.assert_saved(0, np.where(BASE[:2] == 17, 1, BASE[:2]))

    def test_a_large_stride(self):
        np.save("a.npy", BASE[:3, :2])
        word = f"3x{2**32}xi8[:, 1:3]=a.npy"
        for offset in 2**32 - 256, 2**32 + 2, 2**33 + 257:
            self.assertIn(
                f"at byte {offset} from",
                self.launch(poke(), word, str(offset), status=3),
            )
        self.launch(poke(), word, str(2**33))
        self.assert_saved(0, np.int8([[2, 3], [10, 11], [1, 19]]))


if __name__ == "__main__":
    unittest.main()
