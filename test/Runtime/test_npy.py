# RUN: %python %s
"""The .npy files that tile-launch reads and writes."""

import io
import unittest
from pathlib import Path

import numpy as np
from Inputs.bundles import LaunchTest, array, kernel

from harness import to_bf16, to_e4m3, to_e5m2

DATA = np.arange(-12, 12).reshape(2, 3, 4)


def keep(element, rank):
    """A kernel that leaves its one array alone."""
    return kernel("nothing", array("A", element, rank))


def encode(values, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, values, version)
    return file.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


class NpyTest(LaunchTest):
    def test_every_type_byte_order_and_element_order(self):
        for code in "i1", "i2", "i4", "i8", "f2", "f4", "f8":
            for byte_order, order in "<C", "<F", ">C", ">F":
                with self.subTest(code=code, byte_order=byte_order, order=order):
                    element = f"{code[0]}{8 * int(code[1])}"
                    self.launch(keep(element, 3), DATA.astype(byte_order + code, order))
                    self.assert_saved(0, DATA.astype(code))

    def test_versions(self):
        for version in (1, 0), (2, 0), (3, 0):
            Path("a.npy").write_bytes(encode(DATA + version[0], version))
            self.launch(keep("i64", 3), "a.npy")
            self.assert_saved(0, DATA + version[0])

    def test_degenerate_shapes(self):
        for shape in (), (1,), (0,), (3, 0), (0, 1 << 40):
            values = np.full(shape, 5, np.int8)
            self.launch(keep("i8", len(shape)), values)
            self.assert_saved(0, values)

    def test_headers_of_other_writers(self):
        header = '{ "shape":(2L,1L) ,"fortran_order":False,"descr":"=i2"}'
        Path("a.npy").write_bytes(with_header(header, b"\1\0\2\0"))
        self.launch(keep("i16", 2), "a.npy")
        self.assert_saved(0, np.array([[1], [2]], np.int16))

    def test_bf16_and_fp8_travel_as_f32(self):
        high = np.arange(1 << 16, dtype=np.uint32) << 16
        low = np.array([[0], [0x7FFF], [0x8000], [0x8001]], np.uint32)
        values = (high | low).view(np.float32)
        for element, rounding in [
            ("bf16", to_bf16),
            ("f8E4M3FN", to_e4m3),
            ("f8E5M2", to_e5m2),
        ]:
            with self.subTest(element=element):
                self.launch(keep(element, 2), values)
                # Two implementations of the rounding check each other.
                self.assert_saved(0, rounding(values))

    def assert_file_refused(self, message, contents, element="i64"):
        Path("a.npy").write_bytes(contents)
        self.assert_refused(
            f"argument 0 ('A'): 'a.npy': {message}", keep(element, 3), "a.npy"
        )

    def test_truncation(self):
        whole = encode(DATA)
        for size, reason in {
            0: "the signature needs 8 bytes, but 0 remain",
            7: "the signature needs 8 bytes, but 7 remain",
            9: "the header's length needs 2 bytes, but 1 remain",
            20: "the header needs 118 bytes, but 10 remain",
            len(whole) - 1: "the data needs 192 bytes, but 191 remain",
        }.items():
            self.assert_file_refused(f"the file is truncated: {reason}", whole[:size])
        self.assert_file_refused(
            "the data must have 192 bytes, but has 193", whole + b"x"
        )

    def test_signature(self):
        self.assert_file_refused(
            r"not a .npy file: it does not start with \x93NUMPY", b"PK"
        )
        self.assert_file_refused(
            "the .npy version must be from 1 to 3, but is 4", b"\x93NUMPY\4\0"
        )

    def test_wrong_type(self):
        self.assert_file_refused(
            "the elements must be bf16 (NumPy's '<f4'), but are '<f2'",
            encode(DATA.astype(np.float16)),
            "bf16",
        )
        self.assert_file_refused(
            "the elements must be i64 (NumPy's '<i8'), but are '|O'",
            encode(DATA.astype(object)),
        )

    def test_malformed_headers(self):
        for header, reason in {
            "[]": "'{' at \"[]\"",
            "{1: 2}": "a key and ':' at \"1: 2}\"",
            "{'descr': [1]}": 'a type without fields at "[1]}"',
            "{'descr': '<i8'": "',' or '}' at \"\"",
            "{'fortran_order': 0}": 'True or False at "0}"',
            "{'shape': 3}": "'(' at \"3}\"",
            "{'shape': (-3,)}": 'a size at "-3,)}"',
            "{'shape': (3 4)}": "',' or ')' at \"4)}\"",
        }.items():
            self.assert_file_refused(
                f"malformed header: expected {reason}", with_header(header)
            )
        self.assert_file_refused("the header has no key 'descr'", with_header("{}"))
        self.assert_file_refused(
            "the header has an unknown or repeated key 'shape'",
            with_header("{'shape': (), 'shape': ()}"),
        )

    def test_limits(self):
        header = "{'descr': '<i8', 'fortran_order': False, 'shape': %s}"
        self.assert_file_refused(
            "an array is limited to 4294967296 bytes, but sizes "
            "[4294967296, 4294967296] need more",
            with_header(header % str((1 << 32, 1 << 32))),
        )
        self.assert_file_refused(
            "the rank is limited to 16, but is 17", with_header(header % str((1,) * 17))
        )


if __name__ == "__main__":
    unittest.main()
