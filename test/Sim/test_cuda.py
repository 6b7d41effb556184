# REQUIRES: clang++
# RUN: %python %s
"""What nvcc makes of NVIDIA's own headers gives NumPy's answers, under both schedules."""

import subprocess
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal
from simulate import (
    SCHEDULES,
    KernelFaultError,
    assemble,
    im2col_map,
    launch,
    tensor_map,
)

INPUTS = Path(__file__).parent / "Inputs"


def random(*shape, dtype=np.int32):
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(dtype)


def zeros(*shape):
    return np.zeros(shape, np.int32)


class CudaTest(unittest.TestCase):
    @classmethod
    def compile(cls, name):
        # The host's compiler only preprocesses, so its version does not matter.
        command = [
            "nvcc",
            "-ptx",
            "-arch=sm_90a",
            "-ccbin=clang++",
            "-allow-unsupported-compiler",
        ]
        command += [
            INPUTS / name,
            "-o",
            "-",
        ]
        cls.ptx = subprocess.check_output(command, text=True)
        assemble(cls.ptx)

    def check(self, entry, buffers, params, want, **arguments):
        arguments = {"threads": self.threads, **arguments}
        for schedule in SCHEDULES:
            got = launch(
                self.ptx, entry, buffers, params, schedule=schedule, **arguments
            )
            for name, array in want.items():
                assert_array_equal(got[name], array, f"{name} of {entry}, {schedule}")


class ClusterTest(CudaTest):
    threads = 64

    @classmethod
    def setUpClass(cls):
        cls.compile("clusters.cu")

    def test_blocks_know_their_place(self):
        z, y, x = np.indices((2, 4, 4)).reshape(3, -1)
        rank = x % 2 + y % 2 * 2 + z * 4
        place = [rank, 8, x % 2, y % 2, z, 2, x // 2 + y // 2 * 2, 4, True]
        pointers = [rank, (rank + 1) % 8, True, False, True, False, True]
        want = np.stack(np.broadcast_arrays(*place, *pointers), 1)
        self.check(
            "identify",
            {"out": zeros(32, 16)},
            ["out"],
            {"out": want},
            cluster=[2, 2, 2],
            grid=[4, 4, 2],
        )

    def test_a_plain_launch_has_clusters_of_one(self):
        want = [
            [0, 1, 0, 0, 0, 1, block, 2, 0, 0, 0, 1, 1, 1, 0, 1] for block in (0, 1)
        ]
        self.check(
            "identify", {"out": zeros(2, 16)}, ["out"], {"out": want}, grid=[2, 1, 1]
        )

    def test_histogram(self):
        values = np.random.default_rng(0).integers(0, 192, 384, np.int32)
        buffers = {"values": values, "counts": zeros(192)}
        want = {"counts": np.bincount(values, minlength=192)}
        self.check(
            "histogram",
            buffers,
            [*buffers],
            want,
            cluster=[3, 1, 1],
            grid=[6, 1, 1],
            shared=256,
        )

    def test_loads_stores_and_arrivals(self):
        x = random(3, 64)
        buffers = {"x": x, "received": zeros(3, 64), "returned": zeros(3, 64)}
        want = {"received": np.roll(x, 1, 0), "returned": x}
        self.check("exchange", buffers, [*buffers], want, cluster=[1, 3, 1])

    def test_copies_between_blocks(self):
        x = random(4, 64)
        sent = np.roll(x, 1, 0)
        want = {"out": np.stack([sent, sent, x + sent, np.maximum(x, sent)], 1)}
        self.check(
            "relay",
            {"x": x, "out": zeros(4, 4, 64)},
            ["x", "out"],
            want,
            cluster=[4, 1, 1],
        )

    def test_multicast_ring(self):
        x = random(7, 4, 32)
        want = {"sums": np.einsum("btr,trc->bc", np.indices((4, 7, 4)).sum(0), x)}
        params = [tensor_map("x", "i32", [32, 28], [128], [32, 1]), "x", 7, "sums"]
        self.check(
            "multicastRing",
            {"x": x, "sums": zeros(4, 32)},
            params,
            want,
            grid=[4, 1, 1],
        )

    def test_tensor_load_into_a_peer(self):
        x = random(3, 64)
        params = [tensor_map("x", "i32", [64, 3], [256], [64, 1]), "out"]
        want = {"out": np.roll(x, 1, 0)}
        self.check(
            "loadIntoPeer",
            {"x": x, "out": zeros(3, 64)},
            params,
            want,
            cluster=[3, 1, 1],
        )

    def test_mistakes(self):
        for entry, report in (
            ("storeFromPeer", "the address is in another block of the cluster"),
            ("readWithoutFinalSync", "block exits under a peer"),
        ):
            for schedule in SCHEDULES:
                with self.assertRaisesRegex(KernelFaultError, report):
                    launch(
                        self.ptx,
                        entry,
                        {"out": zeros(4)},
                        ["out"],
                        cluster=[2, 1, 1],
                        schedule=schedule,
                    )


# In the order of the kernels' rows.
REDUCTIONS = (
    np.add,
    np.minimum,
    np.maximum,
    np.bitwise_and,
    np.bitwise_or,
    np.bitwise_xor,
    lambda old, x: np.where(old >= x, 0, old + 1),
    lambda old, x: np.where((old == 0) | (old > x), x, old - 1),
)
# How many of those a plain copy has for each type, and which a tensor copy lacks.
REDUCED_TYPES = (
    ("u32", np.uint32, 8, []),
    ("i32", np.int32, 6, []),
    ("u64", np.uint64, 6, []),
    ("i64", np.int64, 6, [0]),
    ("f16", np.float16, 3, []),
    ("bf16", ml_dtypes.bfloat16, 3, []),
    ("f32", np.float32, 1, []),
    ("f64", np.float64, 1, [0]),
)


def convolve(x, weights, padding, stride, dilation):
    """The direct convolution of images N...C with filters ...CK."""
    padded = np.pad(x, [(0, 0), *padding, (0, 0)])
    taps = weights.shape[:-2]
    spans = (np.array(taps) - 1) * dilation + 1
    axes = tuple(range(1, x.ndim - 1))
    windows = np.lib.stride_tricks.sliding_window_view(padded, spans, axes)
    steps = (1, *stride, 1, *dilation)
    windows = windows[tuple(slice(None, None, step) for step in steps)]
    return np.tensordot(windows, np.moveaxis(weights, -2, 0), len(taps) + 1)


class CopyTest(CudaTest):
    threads = 32

    @classmethod
    def setUpClass(cls):
        cls.compile("copies.cu")

    def test_memcpy_async_and_bulk_groups(self):
        x = random(5, 32)
        self.check(
            "doubleRows", {"x": x, "y": zeros(5, 32)}, ["x", "y", 5], {"y": 2 * x}
        )

    def test_hints_change_nothing(self):
        x = random(32)
        maps = [tensor_map(name, "i32", [32], [], [32]) for name in "xy"]
        want = {"y": x, "x": x + (np.arange(32) == 0)}
        self.check(
            "copyWithHints", {"x": x, "y": zeros(32)}, [*maps, "x"], want, threads=1
        )

    def test_reductions(self):
        for name, dtype, count, lacking in REDUCED_TYPES:
            x, y = random(32, dtype=dtype), random(count, 32, dtype=dtype)
            want = np.stack([REDUCTIONS[row](y[row], x) for row in range(count)])
            buffers = {"x": x, "y": y}
            self.check(f"reduce_{name}", buffers, ["x", "y"], {"y": want}, shared=256)

            want[lacking] = y[lacking]
            mask = sum(1 << row for row in range(count) if row not in lacking)
            rows = tensor_map("y", name, [32, count], [x.nbytes], [32, 1])
            self.check(
                "reduceTensor", buffers, [rows, "x", x.nbytes, mask], {"y": want}
            )

    def check_convolution(self, shape, taps, padding, stride, dilation, box, swizzle):
        """Takes the corners as CUTLASS does. Arguments run from D to W."""
        x, weights = random(*shape), random(*taps, shape[-1], 2)
        result = convolve(x, weights, padding, stride, dilation)
        before, after = np.transpose(padding)
        upper = after - (np.array(taps) - 1) * dilation
        pixels = im2col_map(
            "x",
            "i32",
            x,
            (-before)[::-1].tolist(),
            upper[::-1].tolist(),
            box,
            16,
            element_strides=[1, *stride[::-1], 1],
            swizzle=f"{swizzle}B" if swizzle else "none",
        )
        axes = np.int32([result.shape[1:-1], taps, before, stride, dilation]).T[::-1]
        # The last tile runs past the last image, where it finds zeros.
        want = result.reshape(-1, 2)
        want = np.pad(want, [(0, 32 - len(want) % 32), (0, 0)])
        buffers = {"x": x, "axes": axes, "weights": weights, "out": zeros(*want.shape)}
        params = [
            pixels,
            "axes",
            len(taps),
            shape[-1],
            box,
            swizzle or 16,
            "weights",
            "out",
        ]
        self.check(
            "convolve", buffers, params, {"out": want}, grid=[2, len(want) // 32, 1]
        )

    def test_convolution_in_one_dimension(self):
        self.check_convolution((3, 21, 8), [4], [(2, 3)], [2], [3], 8, 32)

    def test_convolution_in_two_dimensions(self):
        same = [(1, 1), (1, 1)]
        self.check_convolution((2, 5, 7, 32), [3, 3], same, [1, 1], [1, 1], 32, 128)
        uneven = [(0, 3), (2, 1)]
        self.check_convolution((3, 11, 9, 20), [2, 3], uneven, [3, 2], [1, 2], 16, 64)

    def test_convolution_in_three_dimensions(self):
        padding = [(1, 0), (0, 2), (2, 2)]
        self.check_convolution(
            (2, 4, 6, 5, 4), [2, 3, 2], padding, [1, 2, 3], [2, 1, 1], 4, None
        )

    def test_im2col_stores(self):
        x, y = random(32, 4), random(3, 6, 9, 8)
        pixels = im2col_map(
            "y", "i32", y, [1, 2], [-2, 0], 4, 32, element_strides=[1, 2, 1, 1]
        )
        # The corners enclose 3 by 4 pixels of each image. Those past the last are dropped.
        n, h, w = np.indices((3, 4, 3)).reshape(3, -1)[:, 7:]
        for adds in 0, 1:
            want = y.copy()
            at = n, 2 + h, 1 + 2 * w, slice(4, None)
            want[at] = x[:29] + adds * y[at]
            self.check(
                "storePixels",
                {"x": x, "y": y},
                [pixels, "x", 3, 4, 0, adds],
                {"y": want},
            )


if __name__ == "__main__":
    unittest.main()
