# RUN: env TILERING_DRIVER=%sim_driver %python %s
"""The autotuner. On the stand-in GPU, the grid's function says how long a run takes."""

import contextlib
import io
import sys
import unittest
from unittest import mock

import numpy as np
from Inputs.fake_cuda import make_torch
from Inputs.launching import LaunchTest
from numpy.testing import assert_array_equal

import tilering as tr
from tilering import _build, _diagnostics

CONFIGS = [{"BLOCK": 32}, {"BLOCK": 64, "warps": 2}, {"BLOCK": 128}]
MILLISECONDS = {32: 3, 64: 1, 128: 2}
#: There is no such block.
UNFIT = {"BLOCK": 32, "warps": 64}


@tr.kernel
def increment(x, step, BLOCK: tr.Const):
    assert x.shape[0] <= 16 * BLOCK, "too many blocks"
    i = tr.block_id(0)
    tr.store(x, i, tr.load(x, i, BLOCK) + step)


class AutotuneTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.torch = sys.modules["torch"] = make_torch()
        self.addCleanup(sys.modules.pop, "torch")
        # No test finds the winners of another.
        self.torch.cuda.get_device_name = lambda device: self.id()
        self.bar = self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def launch(self, kernel, size=200, on_gpu=True):
        """Checks that the array changes just once, and returns each run's block."""
        blocks = []

        def grid(args):
            blocks.append(args["BLOCK"])
            self.torch.state.clock += MILLISECONDS[args["BLOCK"]]
            return tr.cdiv(size, args["BLOCK"])

        x = np.arange(size, dtype=np.int32)
        array = self.torch.Tensor(x) if on_gpu else x.copy()
        kernel[grid](array, 5)
        assert_array_equal(array.clone() if on_gpu else array, x + 5)
        return blocks

    def spilling(self, warps):
        """Makes the kernels with that hint warn as ptxas would."""

        def build(op, build=_build.build, **options):
            if getattr(op.attributes.get("warps"), "value", None) == warps:
                message = "ptxas spills 8 bytes of registers"
                _diagnostics.warn(_diagnostics.Diagnostic(op.location, "", message))
            return build(op, **options)

        return mock.patch.object(_build, "build", build)

    def test_the_fastest_wins_and_is_remembered(self):
        tuned = tr.autotune(CONFIGS)(increment)
        blocks = self.launch(tuned)
        self.assertEqual((set(blocks), blocks[-1]), ({32, 64, 128}, 64))
        self.assertEqual(tuned.best_config, CONFIGS[1])
        self.assertRegex(self.bar.getvalue(), "tuning increment: 100%.* 3/3")
        self.traced.clear()
        self.assertEqual(self.launch(tuned, 77), [64])
        self.assertEqual(self.traced, [])
        self.assertEqual(self.launch(tr.autotune(CONFIGS)(increment)), [64])
        self.assertGreater(len(self.launch(tr.autotune(CONFIGS[::-1])(increment))), 1)

    def test_schedules_are_searched_like_any_hint(self):
        schedules = [
            {"BLOCK": 32, "keep": 0, "early_launch": True},
            {"BLOCK": 64, "persistent": True, "multiprocessors": 3},
        ]
        tuned = tr.autotune(schedules)(increment)
        self.assertEqual(set(self.launch(tuned)), {32, 64})
        self.assertEqual(tuned.best_config, schedules[1])

    def test_each_bucket_is_tuned_once(self):
        tuned = tr.autotune(CONFIGS, key=lambda a: a["x"].shape[0] // 100)(increment)
        self.assertEqual(self.launch(tuned, 110)[-1], 64)
        with mock.patch.dict(MILLISECONDS, {128: 0}):
            self.assertEqual(self.launch(tuned, 210)[-1], 128)
        self.assertEqual([self.launch(tuned, n) for n in (150, 250)], [[64], [128]])

    def test_what_does_not_fit_or_is_refused_is_dropped(self):
        tuned = tr.autotune([UNFIT, *CONFIGS])(increment)
        self.assertEqual(self.launch(tuned, 1025)[-1], 128)

    def test_what_spills_is_dropped(self):
        with self.spilling(warps=2):
            blocks = self.launch(tr.autotune(CONFIGS)(increment))
        self.assertEqual((set(blocks), blocks[-1]), ({32, 128}, 128))

    def test_unless_nothing_else_fits(self):
        tuned = tr.autotune([UNFIT, CONFIGS[1]])(increment)
        with self.spilling(warps=2), self.assertWarnsRegex(tr.CompileWarning, "spills"):
            self.assertEqual(self.launch(tuned)[-1], 64)

    def test_nothing_fits(self):
        with self.assertRaisesRegex(tr.CompileError, "warps"):
            self.launch(tr.autotune([UNFIT])(increment), on_gpu=False)
        with self.refuses("no configuration(.|\n)*'warps': 64(.|\n)*too many blocks"):
            self.launch(tr.autotune([UNFIT, CONFIGS[0]])(increment), 1025)

    def test_an_interruption_restores_the_arguments(self):
        grids = mock.Mock(side_effect=[1, 1, 1, KeyboardInterrupt])
        x = self.torch.Tensor(np.zeros(8, np.int32))
        with self.assertRaises(KeyboardInterrupt):
            tr.autotune(CONFIGS)(increment)[grids](x, 1)
        assert_array_equal(x.clone(), 0)

    def test_never_during_capture(self):
        tuned = tr.autotune(CONFIGS)(increment)
        self.torch.state.is_capturing = True
        with self.assertLogs("tilering") as logs:
            self.assertEqual(self.launch(tuned), [32])
        self.assertIn("while a graph is captured", logs.output[0])
        self.torch.state.is_capturing = False
        self.assertEqual(self.launch(tuned)[-1], 64)
        self.torch.state.is_capturing = True
        self.assertEqual(self.launch(tr.autotune(CONFIGS)(increment)), [64])

    def test_nor_on_an_empty_output(self):
        tuned = tr.autotune(CONFIGS)(increment)
        self.assertEqual(self.launch(tuned, 0), [32])
        self.assertEqual(self.launch(tuned)[-1], 64)

    def test_without_a_gpu_the_first_that_fits_is_taken(self):
        tuned = tr.autotune([UNFIT, *CONFIGS[::-1]], key=lambda a: len(a["x"]))(
            increment
        )
        with self.assertLogs("tilering") as logs:
            for size in 10, 20:
                self.assertEqual(self.launch(tuned, size, on_gpu=False), [128])
        (notice,) = (line for line in logs.output if "without a GPU" in line)
        self.assertIn("first configuration that fits: {'BLOCK': 128}", notice)

    def test_mistakes(self):
        x = np.zeros(8, np.int32)
        for message, action in {
            "one or more dicts": lambda: tr.autotune([]),
            "key must be a function": lambda: tr.autotune(CONFIGS, key=["n"]),
            "must stand above": lambda: tr.autotune(CONFIGS)(increment.__wrapped__),
            "'step' is neither": lambda: tr.autotune([{"step": 1}])(increment),
            "'BLOCK' has no default": lambda: tr.autotune([*CONFIGS, {}])(increment),
            "tunes 'BLOCK'": lambda: tr.autotune(CONFIGS)(increment)[1](x, 1, 32),
        }.items():
            with self.subTest(message), self.assertRaisesRegex(TypeError, message):
                action()
        with self.refuses("bucket of 'increment': the value must be hashable"):
            tr.autotune(CONFIGS, key=lambda args: [])(increment)[1](x, 1)


if __name__ == "__main__":
    unittest.main()
