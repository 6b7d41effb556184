# RUN: %python %s
"""What a kernel finds in memory, and what happens when it misbehaves."""

import unittest
from pathlib import Path

import numpy as np
from Inputs.bundles import LaunchTest, array, kernel, pointer, scalar, tensor_map

VALUES = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
GAP = np.nan


def poke(**layout):
    return kernel("poke", array("A", "i8", 2, **layout), scalar("offset", "i64"))


class LayoutTest(LaunchTest):
    def test_static_strides_decide_the_layout(self):
        for strides, memory in [
            ([None, None], [1, 2, 3, 4, 5, 6, GAP]),
            ([None, 1], [1, 2, 3, 4, 5, 6, GAP]),
            ([1, None], [1, 4, 2, 5, 3, 6, GAP]),
            ([4, 1], [1, 2, 3, GAP, 4, 5, 6, GAP]),
            ([4, None], [1, 2, 3, GAP, 4, 5, 6, GAP]),
            ([None, 2], [1, 4, 2, 5, 3, 6, GAP]),
        ]:
            with self.subTest(strides=strides):
                code = kernel(
                    "copy_words",
                    array("A", "f32", 2, written=False, strides=strides),
                    array("memory", "f32"),
                    grid_steps=None,
                )
                self.launch(code, VALUES, f"{len(memory)}xf32", f"--grid={len(memory)}")
                self.assert_saved(0, VALUES)
                self.assert_saved(1, np.float32(memory))

    def test_impossible_layouts(self):
        self.assert_refused(
            "argument 0 ('A'): an array is limited to 4294967296 bytes, but its "
            "static strides spread it over more",
            poke(strides=[1 << 62, 1]),
            "2x3xi8",
            "0",
        )
        broadcast = kernel(
            "nothing", array("A", "f32", 2, written=False, strides=[0, 1])
        )
        self.assert_refused(
            "argument 0 ('A'): with strides [0, 1], elements that differ would share an address",
            broadcast,
            VALUES,
        )
        self.launch(broadcast, VALUES[[0, 0]])
        self.assert_saved(0, VALUES[[0, 0]])


class TensorMapTest(LaunchTest):
    def copy_box(self, source, destination, status=0, element="i32", **fields):
        code = kernel(
            "copy_box",
            array("A", element, 2, written=False),
            array("C", element, 2),
            parameters=[
                tensor_map(0, [1, 0], **{"box": [8, 8]} | fields),
                tensor_map(1, [1, 0], [8, 8]),
            ],
        )
        return self.launch(code, source, destination, status=status)

    def test_edges_read_as_zero(self):
        for shape in (3, 4), (1, 3), (0, 8), (8, 0):
            with self.subTest(shape=shape):
                source = np.full(shape, 7, np.int32)
                self.copy_box(source, "8x8xi32")
                self.assert_saved(1, np.pad(source, [(0, 8 - size) for size in shape]))

    def test_edges_may_read_as_nan(self):
        for shape in (3, 4), (0, 8):
            with self.subTest(shape=shape):
                source = np.full(shape, 7, np.float32)
                self.copy_box(source, "8x8xf32", element="f32", pads_with_nan=True)
                edges = [(0, 8 - size) for size in shape]
                self.assert_saved(1, np.pad(source, edges, constant_values=np.nan))

    def test_steps_skip_rows(self):
        source = np.arange(24 * 8, dtype=np.int32).reshape(24, 8)
        self.copy_box(source, "8x8xi32", box=[8, 24], steps=[1, 3])
        self.assert_saved(1, source[::3])

    def test_a_store_to_an_empty_array_harms_nothing(self):
        self.copy_box("8x8xi32", "0x8xi32")
        self.assert_saved(1, np.zeros((0, 8), np.int32))

    def test_the_driver_accepts_the_im2col_map_of_an_empty_array(self):
        images = tensor_map(
            0,
            [3, 2, 1, 0],
            [8, 32],
            lower_corner=[0, 127],
            upper_corner=[-2, -128],
            pads_with_nan=True,
        )
        code = kernel("nothing", array("A", "f16", 4), parameters=[images])
        for shape in (0, 256, 3, 8), (2, 0, 0, 8), (2, 1, 1, 0):
            self.launch(code, np.zeros(shape, np.float16))
            self.assert_saved(0, np.zeros(shape, np.float16))

    def test_a_misaligned_pitch_names_the_argument(self):
        self.assertIn(
            "error: argument 1 ('C'): stride 0 must be a multiple of 16 bytes",
            self.copy_box("8x8xi32", "8x7xi32", status=1),
        )


class OpaqueTest(LaunchTest):
    POKE = kernel("poke", pointer("p"), scalar("offset", "i64"))

    def test_a_file_of_any_type_and_rank(self):
        for dtype in "i1", "i2", "i4", "i8", "f2", "f4", "f8":
            with self.subTest(dtype=dtype):
                expected = np.zeros((2, 1, 3), dtype)
                self.launch(self.POKE, np.asfortranarray(expected), "5")
                expected.view(np.int8).flat[5] = 1
                self.assert_saved(0, expected)

    def test_a_shape(self):
        self.assertIn("('p'): 8x4xbf16, ", self.launch(self.POKE, "8x4xbf16", "0"))

    def test_a_shape_gives_a_file_its_type(self):
        np.save("a.npy", np.float32([0, 257]))
        self.launch(self.POKE, "2xbf16=a.npy", "0")
        self.assert_saved(0, np.float32([2.0**-133, 256]))

    def test_refusals(self):
        for arg, reason in [
            ("7", "expected a .npy file or a shape such as 64x64xf32, but got '7'"),
            (
                np.zeros(1, np.uint8),
                "in0.npy': the elements must be signed integers or floats of at most 64 bits, but are '|u1'",
            ),
            ("8x4xf32[:, :3]", "row-major order: stride 0 must be 3, but is 4"),
            ("8x4xf32=4xf32", "the rank must be 2, but is 1"),
            ("8xf32=4xf16", "the type must be f32, but is f16"),
        ]:
            self.assertIn(reason, self.launch(self.POKE, arg, "0", status=1))

    def test_the_sentinels_follow_the_callers_array(self):
        self.assertIn(
            "error: the kernel wrote outside argument 0 ('p'), at byte 128",
            self.launch(self.POKE, "8x4xf32", "128", status=3),
        )


class ClusterTest(LaunchTest):
    def test_a_kernel_that_needs_clusters_takes_only_whole_ones(self):
        code = kernel(
            "pairs", array("ranks", "i32"), cluster=[2, 1, 1], grid_steps=None
        )
        self.assert_refused(
            "the grid must be whole clusters of 2 blocks along x, but has 3",
            code,
            "4xi32",
            "--grid=3",
        )
        self.launch(code, "4xi32", "--grid=4")
        self.assert_saved(0, np.int32([0, 1, 0, 1]))


class FaultTest(LaunchTest):
    def test_sentinels(self):
        for offset in -256, -1, 3, 7, 7 + 255:
            self.assertIn(
                f"error: the kernel wrote outside argument 0 ('A'), at byte {offset} from its first element",
                self.launch(poke(strides=[4, 1]), "2x3xi8", str(offset), status=3),
            )
        self.launch(poke(strides=[4, 1]), np.zeros((2, 3), np.int8), "6")
        self.assert_saved(0, np.int8([[0, 0, 0], [0, 0, 1]]))

    def test_a_read_only_array_must_not_change(self):
        self.assertIn(
            "error: the kernel wrote in or near the read-only argument 0 ('A'), at byte 2",
            self.launch(poke(written=False), np.zeros((2, 3), np.int8), "2", status=3),
        )

    def test_an_access_beyond_the_sentinels(self):
        self.assertIn(
            "error: the kernel faulted with CUDA_ERROR_ILLEGAL_ADDRESS",
            self.launch(poke(), "2x3xi8", str(1 << 40), status=3),
        )

    def test_step_limit(self):
        code = kernel("spin", scalar("steps", "i64"))
        self.assertIn(
            "error: the kernel faulted with CUDA_ERROR_LAUNCH_TIMEOUT",
            self.launch(code, "1000", "--step-limit=1000", status=3),
        )
        self.launch(code, "1000", "--step-limit=10000")

    def test_schedule(self):
        code = kernel("race", array("last", "i32", 0), block=[96, 1, 1])
        for schedule, last in ("low-warps-first", 2), ("high-warps-first", 0):
            self.launch(code, "i32", f"--schedule={schedule}", "--repeat=2")
            self.assert_saved(0, np.int32(last))


class FrozenBundleTest(LaunchTest):
    # All threads of these kernels store to the same place.
    UNCHECKED = "--sanitize=false"

    def test_version_1_still_runs(self):
        code = (Path(__file__).parent / "Inputs/version-1.bundle").read_text()
        output = self.launch(code, "-3", "40x16xbf16", "3xi32", self.UNCHECKED)
        self.assertNotIn("warning", output)
        self.assert_saved(2, np.int32([-3, 40 + 16 + 3, 0]))

    def test_version_2_still_runs(self):
        code = (Path(__file__).parent / "Inputs/version-2.bundle").read_text()
        output = self.launch(
            code, "-3", "40x16xbf16", "3xi32", "2x5x7x8xf16", "8x4xi32", self.UNCHECKED
        )
        self.assertNotIn("warning", output)
        self.assert_saved(2, np.int32([-3, 59, 1024 + 4 * 59]))


if __name__ == "__main__":
    unittest.main()
