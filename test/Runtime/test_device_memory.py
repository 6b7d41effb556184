# RUN: %python %s
"""What a kernel finds in memory, and what happens when it misbehaves."""

import unittest
from pathlib import Path

import numpy as np
from Inputs.bundles import LaunchTest, array, kernel, scalar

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
    def copy_box(self, source, destination, status=0):
        recipe = {
            "kind": "tensor_map",
            "order": [1, 0],
            "box": [8, 8],
            "swizzle_bytes": 0,
        }
        code = kernel(
            "copy_box",
            array("A", "i32", 2, written=False),
            array("C", "i32", 2),
            parameters=[recipe | {"argument": 0}, recipe | {"argument": 1}],
        )
        return self.launch(code, source, destination, status=status)

    def test_edges_read_as_zero(self):
        for shape in (3, 4), (1, 3), (0, 8), (8, 0):
            with self.subTest(shape=shape):
                source = np.full(shape, 7, np.int32)
                self.copy_box(source, "8x8xi32")
                self.assert_saved(1, np.pad(source, [(0, 8 - size) for size in shape]))

    def test_a_store_to_an_empty_array_harms_nothing(self):
        self.copy_box("8x8xi32", "0x8xi32")
        self.assert_saved(1, np.zeros((0, 8), np.int32))

    def test_a_misaligned_pitch_names_the_argument(self):
        self.assertIn(
            "error: argument 1 ('C'): stride 0 must be a multiple of 16 bytes",
            self.copy_box("8x8xi32", "8x7xi32", status=1),
        )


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
    def test_version_1_still_runs(self):
        code = (Path(__file__).parent / "Inputs/version-1.bundle").read_text()
        output = self.launch(code, "-3", "40x16xbf16", "3xi32")
        self.assertNotIn("warning", output)
        self.assert_saved(2, np.int32([-3, 40 + 16 + 3, 0]))


if __name__ == "__main__":
    unittest.main()
