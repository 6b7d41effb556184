# RUN: env TILERING_DRIVER=%sim_driver %python %s
"""Launches on CUDA arrays, with the simulator as the driver."""

import sys
import unittest
from unittest import mock

import numpy as np
from Inputs import dlpack
from Inputs.fake_cuda import SIDE_STREAM, CudaArray, make_torch
from Inputs.launching import LaunchTest, add, bundles, copy
from numpy.testing import assert_array_equal

import tilering as tr

X = np.arange(200, dtype=np.float32)


class OldProducer(CudaArray):
    def __dlpack__(self, *, stream=None):
        return super().__dlpack__(stream=stream)


class CudaTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.torch = sys.modules["torch"] = make_torch()
        self.addCleanup(sys.modules.pop, "torch")

    def test_each_kind_of_producer(self):
        for kind in self.torch.Tensor, CudaArray, OldProducer:
            with self.subTest(kind), self.assertNoLogs("tilering"):
                x, z = kind(X), kind(0 * X)
                add[2](x, x, z)
                add[2](x, z, z)
                assert_array_equal(z.clone(), 3 * X)

    def test_offsets_and_strides(self):
        expected = X.reshape(10, 20).copy()
        for kind in self.torch.Tensor, CudaArray:
            packed = kind(expected)
            copy(packed[1:, 1:9], packed[1:, 11:19])
            expected[1:, 11:19] = expected[1:, 1:9]
            assert_array_equal(packed.clone(), expected)
            expected += X.reshape(10, 20)

    def test_the_driver_gets_the_current_stream(self):
        self.torch.state.stream = 0x1234
        for kind in self.torch.Tensor, CudaArray:
            with self.subTest(kind), self.refuses("the stream does not exist"):
                add[2](kind(X), kind(X), kind(X))

    def test_other_producers_are_told_the_stream(self):
        x, y, z = CudaArray(X), self.torch.Tensor(X), CudaArray(X)
        add[2](x, y, z)
        self.torch.state.stream = SIDE_STREAM
        add[2](x, y, z)
        with mock.patch.dict(sys.modules, torch=None):
            add[2](x, CudaArray(X), z)
        # To DLPack, the default stream is 1.
        self.assertEqual([x.streams, z.streams], [[1, SIDE_STREAM, 1]] * 2)
        self.assertEqual(y.streams, [])

    def test_workspace_is_allocated_for_each_launch(self):
        kernel = self.load_ptx_kernel(
            "copy_words",
            bundles.array("output", "i32"),
            steps=[{"kind": "constant", "value": value} for value in (1, 3, 12)],
            parameters=[{"kind": "workspace"}, {"kind": "pointer", "argument": 0}],
            grid_steps=[1, 0, 0],
            workspace_step=2,
            zero_workspace=True,
        )
        for _ in range(2):
            output = CudaArray(np.ones(4, np.int32))
            kernel(output)
            assert_array_equal(output.clone(), [0, 0, 0, 1])
        self.assertEqual(self.torch.state.allocated, [(12, "cuda:0")] * 2)

        on_host = np.ones(4, np.int32)
        kernel(on_host)
        assert_array_equal(on_host, [0, 0, 0, 1])
        with mock.patch.dict(sys.modules, torch=None), self.refuses("PyTorch is need"):
            kernel(output)

    def test_the_target_is_the_gpus(self):
        x, z = CudaArray(X), CudaArray(X)
        with self.environment(TILERING_TARGET="sm_120a"):
            self.assertEqual(add.compile(x, x, z).target, "sm_90a")
        with self.refuses("compiled for sm_120a, which .* cannot run"):
            add.compile(x, x, z, target="sm_120a")[2](x, x, z)

    def test_refusals(self):
        x, z = CudaArray(X), CudaArray(X)
        with self.refuses("'y': the array is on the host, but 'x' is on cuda:0"):
            add[2](x, X, z)
        z.flags = dlpack.READ_ONLY
        with self.refuses("'z': .* read-only"):
            add[2](x, x, z)
        x.device = dlpack.CUDA, 3
        with self.refuses("'z': the array is on cuda:0, but 'x' is on cuda:3"):
            add[2](x, x, z)
        with self.refuses("there is no device 3"):
            add[2](x, x, x)

    def test_a_fault_on_the_host_leaves_the_gpu_alone(self):
        arguments = bundles.array("A", "i8"), bundles.scalar("offset", "i64")
        poke, zeros = self.load_ptx_kernel("poke", *arguments), np.zeros(2, np.int8)
        with self.assertRaises(tr.KernelFault):
            poke(zeros, 2)
        array = CudaArray(zeros)
        poke(array, 1)
        assert_array_equal(array.clone(), [0, 1])


if __name__ == "__main__":
    unittest.main()
