# RUN: %python %s
"""tile-sim's files, messages and exit statuses."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from simulate import POISON, im2col_map, tensor_map

PTX = """\
.version 8.0
.target sm_90
.address_size 64
.entry add(.param .b64 x, .param .b64 y, .param .b32 offset) {
  .reg .b32 %r<2>;
  .reg .b64 %d<2>;
  ld.param.b64 %d0, [x];
  ld.param.b64 %d1, [y];
  ld.param.b32 %r0, [offset];
  ld.global.b32 %r1, [%d0]; // Comments may say déjà vu.
  add.s32 %r1, %r1, %r0;
  st.global.b32 [%d1], %r1;
}
"""
X = {"name": "x", "dtype": "i32", "shape": [1], "role": "in"}
Y = {"name": "y", "dtype": "i32", "shape": [2], "role": "out"}
POINTERS = [{"buffer": "x"}, {"buffer": "y"}]
LAUNCH = {
    "entry": "add",
    "arch": "sm_90a",
    "grid": [1, 1, 1],
    "block": [1, 1, 1],
    "dynamic_shared_bytes": 0,
    "buffers": [X, Y],
    "params": [*POINTERS, {"i32": -2}],
}


class CommandLineTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é è")))

    def simulate(self, files=None, options=(), **changes):
        """Runs tile-sim on the default files and `files`, where None removes one."""
        defaults = {
            "launch.json": json.dumps(LAUNCH | changes).encode(),
            "kernel.ptx": PTX.encode(),
            "x.bin": np.int32(7).tobytes(),
        }
        for name, contents in (defaults | (files or {})).items():
            (self.folder / name).unlink(missing_ok=True)
            if contents is not None:
                (self.folder / name).write_bytes(contents)
        command = ["tile-sim", self.folder / "launch.json", "--buffers", self.folder]
        return subprocess.run(
            [*command, *options], capture_output=True, encoding="utf-8"
        )

    def check_result(self, files, want):
        result = self.simulate(files)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(np.fromfile(self.folder / "y.bin", np.int32).tolist(), want)

    def check_failure(self, message, files=None, status=1, **arguments):
        result = self.simulate(files, **arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(message, result.stderr)
        self.assertEqual(list(self.folder.glob("y.bin*")), [])

    def test_output_starts_as_its_file_or_as_poison(self):
        self.check_result({}, [5, POISON])
        self.check_result({"y.bin": bytes(8)}, [5, 0])

    def test_byte_order_mark_and_crlf(self):
        texts = {"kernel.ptx": PTX, "launch.json": json.dumps(LAUNCH, indent=1)}
        files = {
            name: text.replace("\n", "\r\n").encode("utf-8-sig")
            for name, text in texts.items()
        }
        self.check_result(files, [5, POISON])

    def test_fault_has_its_own_status(self):
        params = [{"null": True}, *LAUNCH["params"][1:]]
        self.check_failure(
            "kernel.ptx': PTX line 10: out-of-bounds", status=3, params=params
        )

    def test_bad_files(self):
        for name in ("launch.json", "kernel.ptx", "x.bin"):
            self.check_failure(f"{name}': No such file", {name: None})
        self.check_failure(
            "x.bin': has 3 bytes, but its buffer needs 4", {"x.bin": b"abc"}
        )
        self.check_failure(
            "x.bin': has 5 bytes, but may have only 4", {"x.bin": b"abcde"}
        )
        self.check_failure("may have only 16777216", {"kernel.ptx": bytes(2**24 + 1)})
        self.check_failure(
            "line 1: unexpected NUL", {"kernel.ptx": PTX.encode("utf-16")}
        )
        self.check_failure("PTX line 1: expected '.version'", {"kernel.ptx": b""})
        self.check_failure(
            "PTX line 11: unknown instruction",
            {"kernel.ptx": PTX.replace("add.", "sum.").encode()},
        )
        self.check_failure("launch.json': [2:", {"launch.json": b'{\n"entry": '})
        self.check_failure(
            "nests deeper than the limit of 64", {"launch.json": b"[" * 10**6}
        )
        self.check_failure("expected object", {"launch.json": b"[]"})

    def test_bad_options(self):
        self.check_failure("--schedule", options=["--schedule=any"])
        self.check_failure("--seed", options=["--seed=-1"])
        self.check_failure("--step-limit", options=["--step-limit=-1"])

    def test_bad_launch(self):
        self.check_failure("expected string at launch.entry", entry=1)
        self.check_failure("the module has no kernel 'sum'", entry="sum")
        self.check_failure("unknown value at launch.arch", arch="sm_80")
        self.check_failure("expected three extents at launch.grid", grid=[1])
        self.check_failure("below 2^32 at launch.block", block=[2**32 + 1, 1, 1])
        self.check_failure("but is (0, 1, 1)", grid=[0, 1, 1])
        self.check_failure("must be whole clusters of (2, 1, 1)", cluster=[2, 1, 1])
        self.check_failure(
            "do not fit the device's 101376",
            arch="sm_120a",
            dynamic_shared_bytes=101377,
        )

    def test_bad_buffers(self):
        self.check_failure("duplicate name at launch.buffers[2]", buffers=[X, Y, X])
        self.check_failure("unknown buffer at launch.params[1]", buffers=[X])
        self.check_failure(
            "without a folder at launch.buffers[0].name", buffers=[X | {"name": "../x"}]
        )
        self.check_failure(
            "y.bin': cannot allocate", buffers=[X, Y | {"shape": [2**40] * 2}]
        )
        self.check_failure(
            "at launch.buffers[1].shape[0]", buffers=[X, Y | {"shape": [-1]}]
        )

    def test_bad_parameters(self):
        for last, message in (
            ([], "params has 2 entries, but the kernel takes 3"),
            ([{"i64": 1}], "params[2] has 8 bytes, but the kernel takes 4"),
            ([{"i32": 2**32}], "does not fit its type at launch.params[2].i32"),
            ([{"i33": 1}], "unknown kind of parameter at launch.params[2]"),
            ([{"tensor_map": tensor_map("x", "u8", [16], [], [])}], "tensor_map.box"),
        ):
            self.check_failure(message, params=POINTERS + last)
        self.check_failure(
            "'params[2]': illegal tensor map: the inner box must be a multiple of 16",
            {"kernel.ptx": PTX.replace(".b32 offset", ".b8 offset[128]").encode()},
            params=[*POINTERS, {"tensor_map": tensor_map("x", "u8", [4], [], [4])}],
        )

    def test_bad_im2col_maps(self):
        image = np.zeros((1, 4, 16), np.uint8)
        good = im2col_map("x", "u8", image, [0], [0], 16, 4)
        for fields, message in (
            (good | {"box": [16, 1, 1]}, "expected either box or im2col"),
            (im2col_map("x", "u8", image[0], [], [], 16, 4), "three or more entries"),
            (im2col_map("x", "u8", image, [0], [0, 0], 16, 4), "two entries fewer"),
            (im2col_map("x", "u8", image, [2**31], [0], 16, 4), "signed 32-bit"),
        ):
            self.check_failure(message, params=[*POINTERS, {"tensor_map": fields}])


if __name__ == "__main__":
    unittest.main()
