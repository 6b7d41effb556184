# RUN: %python %s
"""The arrays that a kernel takes: types, strides, producers and overlap."""

import array
import unittest

import ml_dtypes
import numpy as np
from Inputs import dlpack
from Inputs.launching import LaunchTest, add, copy, fresh
from numpy.testing import assert_array_equal

import tilering as tr


def matrix(rows=10, columns=20, dtype=np.float32):
    return (np.arange(rows * columns) % 13).reshape(rows, columns).astype(dtype)


class Producer:
    def __init__(self, data, device=(dlpack.CPU, 0), flags=0):
        self.tensor = dlpack.describe(data, data.ctypes.data, device=device)
        self.device, self.flags = device, flags

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **options):
        return dlpack.export(self.tensor, self.flags)


class ArrayTest(LaunchTest):
    def test_every_type(self):
        floats = [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]
        integers = [f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)]
        for dtype in [bool, *integers, "f2", "f4", "f8", *floats]:
            with self.subTest(dtype):
                source, target = matrix(dtype=dtype), np.zeros((10, 20), np.float32)
                convert[2](source, target)
                assert_array_equal(target, source.astype(np.float32))

    def test_views_are_used_in_place(self):
        for name, view in {
            "transposed": lambda base: base[:20, :10].T,
            "sliced and unaligned": lambda base: base[1:11, 3:23],
            "strided": lambda base: base[:20:2, 1::2],
        }.items():
            with self.subTest(name):
                source, target = matrix(30, 40), np.full((30, 40), -1, np.float32)
                expected = target.copy()
                view(expected)[...] = view(source)
                copy(view(source), view(target))
                assert_array_equal(target, expected)

    def test_a_broadcast_input(self):
        source, target = np.broadcast_to(matrix(1), (10, 20)), matrix()
        copy(source, target)
        assert_array_equal(target, source)

    def test_buffers_and_other_producers(self):
        x, y = array.array("f", [1, 2, 3]), np.ones(3, np.float32)
        z = memoryview(bytearray(12)).cast("f")
        add[1](x, Producer(y), z)
        self.assertEqual(z.tolist(), [2, 3, 4])

    def test_read_only_arrays(self):
        x = np.ones(4, np.float32)
        frozen = np.frombuffer(x.tobytes(), np.float32)
        for each in frozen, frozen.data, Producer(frozen, flags=dlpack.READ_ONLY):
            with self.subTest(each):
                z = np.zeros(4, np.float32)
                add[1](each, x, z)
                assert_array_equal(z, 2)
                with self.refuses("argument 'z': the kernel writes .* read-only"):
                    add[1](x, x, each)
        assert_array_equal(frozen, 1)

    def test_refusals_name_the_argument_and_the_cure(self):
        x = np.ones(4, np.float32)
        odd = Producer(x)
        odd.tensor.lanes = 2
        for message, y in {
            "its type is not one of": odd,
            "complex64 is not one of .*; convert it": x.astype(np.complex64),
            "object is not one of": x.astype(object),
            "byte order .* `array.astype": x.astype(">f4"),
            "dimension 0 is negative; pass a copy": x[::-1],
            "stride of 5 bytes .* pass a copy": np.zeros(4, "f4,i1")["f0"],
            "'list' is neither an array nor a number": [1.0, 2.0],
            "device .10, 0.; move it": Producer(x, (dlpack.ROCM, 0)),
            "on cuda:1, but 'x' is on the host; move": Producer(x, (dlpack.CUDA, 1)),
        }.items():
            with self.subTest(message), self.refuses(f"argument 'y': .*{message}"):
                add[1](x, y, x.copy())

    def test_refusals_of_the_runtime(self):
        x = np.ones(4, np.float32)
        with self.refuses("'y'.: the address must be a multiple of 4"):
            add[1](x, np.zeros(17, np.int8)[1:].view(np.float32), x.copy())
        with self.refuses("'z'.: the kernel writes the array, so its elements"):
            add[1](x, x, np.lib.stride_tricks.as_strided(x.copy(), strides=[0]))

    def test_reversed_dimensions_of_one_element(self):
        source, target = matrix(1)[::-1], matrix(1) * 0
        copy(source, target)
        assert_array_equal(target, source)


@tr.kernel
def convert(source, target):
    at = tr.block_id(0), 0
    tr.store(target, at, tr.load(source, at, (8, 32)).astype(target.dtype))


class OverlapTest(LaunchTest):
    def same_as(self):
        return [getattr(spec, "same_as", None) for spec in self.traced[-1].args[1][:3]]

    def test_inputs_may_overlap(self):
        x, z = np.arange(9, dtype=np.int32), np.zeros(8, np.int32)
        add[1](x[1:], x[:-1], z)
        assert_array_equal(z, x[1:] + x[:-1])
        fresh(add)[1](x[1:], x[1:], z)
        assert_array_equal(z, 2 * x[1:])
        self.assertEqual(self.same_as(), [None, None, None])

    def test_disjoint_views_of_one_buffer(self):
        for parts in np.s_[:, :16, :, 16:], np.s_[:, ::2, :, 1::2]:
            packed = matrix(10, 32)
            expected = packed.copy()
            expected[parts[2:]] = packed[parts[:2]]
            copy(packed[parts[:2]], packed[parts[2:]])
            assert_array_equal(packed, expected)

    def test_in_place(self):
        kernel = fresh(add)
        x, y = np.arange(300, dtype=np.int32), np.ones(300, np.int32)
        frozen = x.view()
        frozen.flags.writeable = False
        kernel[3](frozen, y, x)
        self.assertEqual(self.same_as(), [None, None, 0])
        kernel[3](x, x[:], x)
        self.assertEqual(self.same_as(), [None, 0, 0])
        assert_array_equal(x, 2 * np.arange(1, 301))
        with self.refuses("'z': .* read-only"):
            kernel[3](x, y, frozen)

    def test_no_size_compiles_again_in_place(self):
        kernel, counts = fresh(add), set()
        for size in 0, 1, 200:
            x = np.ones(size, np.int32)
            kernel[2](x, x, x)
            assert_array_equal(x, 2)
            counts.add(len(self.traced))
        self.assertEqual(len(counts), 1)

    def test_any_other_overlap_is_refused(self):
        x, square = np.arange(9, dtype=np.int32), matrix(8, 8)
        with self.refuses("'z'.: the array must not overlap argument 0 .'x'."):
            add[1](x[:-1], x[:-1].copy(), x[1:])
        with self.refuses("must not overlap"):
            copy(square, square.T)
        assert_array_equal(x, np.arange(9))

    def test_a_kernel_that_cannot_work_in_place(self):
        @tr.kernel
        def shift(x, y):
            i = tr.block_id(0)
            tr.store(y, i + 1, tr.load(x, i, 8))

        x = np.arange(32, dtype=np.int32)
        with self.refuses("'x' and 'y' are one array"):
            shift[3](x, x)
        empty = x[:0]
        shift[3](empty, empty)
        with self.refuses("'x'"):
            shift[3](x, x)
        assert_array_equal(x, np.arange(32))


if __name__ == "__main__":
    unittest.main()
