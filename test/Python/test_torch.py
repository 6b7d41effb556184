# RUN: env TILERING_TARGET=sm_90a %python %s
# RUN: env TILERING_TARGET=sm_120a %python %s
"""PyTorch's tensors, on the host. Without PyTorch these are skipped."""

import contextlib
import importlib.util
import unittest
from unittest import mock

from Inputs.launching import LaunchTest, add, copy

import tilering as tr
from tilering import _cuda, _timing, ops

torch = importlib.util.find_spec("torch") and importlib.import_module("torch")


@tr.kernel
def widen(source, target):
    tr.store(target, 0, tr.load(source, 0, 8).astype(target.dtype))


@unittest.skipUnless(torch, "PyTorch is not installed")
class TorchTest(LaunchTest):
    def test_every_type(self):
        names = "int8 int16 int32 int64 float16 bfloat16 float32 float64"
        for name in [*names.split(), "float8_e4m3fn", "float8_e5m2"]:
            with self.subTest(name):
                source = torch.arange(-4, 4).to(getattr(torch, name))
                target = torch.zeros(8)
                widen[1](source, target)
                self.assertEqual(target.tolist(), [*range(-4, 4)])

    def test_unsigned_and_bool(self):
        for dtype in torch.uint8, torch.uint16, torch.uint32, torch.uint64, torch.bool:
            with self.subTest(dtype):
                source, target = torch.arange(-4, 4).to(dtype), torch.zeros(8)
                widen[1](source, target)
                self.assertTrue(torch.equal(target, source.float()))
                self.assertEqual(getattr(tr, str(dtype).removeprefix("torch.")), dtype)

    def test_views_and_empty_tensors(self):
        base = torch.arange(600.0).reshape(20, 30)
        for source in base.T, base[1:, 3:20:2], base[:1].expand(9, 30), base[:0]:
            target = torch.zeros(source.shape)
            copy(source, target)
            self.assertTrue(torch.equal(source, target))

    def test_ops(self):
        functional = torch.nn.functional
        x = torch.randn(1, 2, 40, 9, generator=torch.manual_seed(0)).transpose(2, 3)
        torch.testing.assert_close(ops.matmul(x[0, 0], x[0, 1].T), x[0, 0] @ x[0, 1].T)
        torch.testing.assert_close(ops.softmax(x), x.softmax(-1))
        torch.testing.assert_close(ops.layer_norm(x), functional.layer_norm(x, [40]))
        torch.testing.assert_close(
            ops.rms_norm(x), functional.rms_norm(x, [40], eps=1e-6)
        )
        expected = functional.scaled_dot_product_attention(*[x.half().float()] * 3)
        out = ops.attention(*[x.half()] * 3).float()
        torch.testing.assert_close(out, expected, rtol=0, atol=3e-3)

    def test_in_place_and_beside_numpy(self):
        x = torch.ones(5)
        add[1](x, x.numpy(), x)
        self.assertEqual(x.tolist(), [2] * 5)

    def test_gradients(self):
        weight, z = torch.nn.Parameter(torch.ones(4)), torch.zeros(4)
        with self.refuses("'y': the tensor requires grad.*detach"):
            add[1](z, weight, z)
        for mode in torch.no_grad, torch.inference_mode:
            with mode():
                add[1](z, weight, z)
        self.assertEqual(z.tolist(), [2] * 4)

    def test_refusals(self):
        x = torch.ones(4)
        with torch._subclasses.FakeTensorMode():
            fake = torch.ones(4)
        for message, y in {
            "complex64 is not one of .*; convert it": x.cfloat(),
            "float8_e4m3fnuz is not one of": x.to(torch.float8_e4m3fnuz),
            "resolve_neg": torch.complex(x, x).conj().imag,
            "to_dense": x.to_sparse(),
            "meta device": x.to("meta"),
            "": fake,
        }.items():
            with self.subTest(message), self.refuses(f"'y'.*{message}"):
                add[1](x, y, x.clone())

    def test_a_release_without_the_exchange_api(self):
        class Old(torch.Tensor):
            __dlpack_c_exchange_api__ = mock.PropertyMock(side_effect=AttributeError)

        x = torch.ones(4, dtype=torch.bfloat16, requires_grad=True).as_subclass(Old)
        z = torch.zeros(8)
        with self.refuses("requires grad"):
            widen[1](x, z)
        with torch.no_grad():
            widen[1](x, z)
        self.assertEqual(z.tolist(), [1] * 4 + [0] * 4)

    def test_timing_leaves_no_trace_on_a_tensor(self):
        base, ones = torch.arange(8.0), torch.ones(4)
        x = base[::2]
        # The specification checks our calls against those that PyTorch has.
        event = mock.create_autospec(torch.cuda.Event)
        event.return_value.elapsed_time.return_value = 2.5
        with (
            mock.patch.multiple(torch.cuda, Event=event, device=contextlib.nullcontext),
            mock.patch.object(_cuda, "allocate", return_value=torch.empty(1)),
        ):
            self.assertEqual(_timing.measure(lambda: add[1](x, ones, x), [x], 0), 2.5)
        self.assertEqual((base.tolist(), base._version), ([*range(8)], 0))

    def test_the_op_of_the_manual(self):
        names = self.run_examples("python-runtime.md", lambda code: "def add" in code)
        x = torch.linspace(-1, 1, 1500, requires_grad=True)
        y = torch.ones(1500, requires_grad=True)
        torch.library.opcheck(names["add_op"], (x, y))
        total = names["compiled_model"](x, y)
        total.backward()
        torch.testing.assert_close(total, (x.relu() + y).sum())
        self.assertTrue(torch.equal(x.grad, (x > 0).float()))


if __name__ == "__main__":
    unittest.main()
