# RUN: %python %s
"""Checking, rotating, choosing and judging, with a clock that the test controls."""

import unittest
from unittest import mock

import numpy as np

from Benchmark.speed import race, sources, table, timings, work
from Benchmark.speed.simulator import Simulator
from Benchmark.speed.suites import SUITES
from Benchmark.speed.variants import PROGRAMS, Program, Variant

WORK = work.Gemm(8, 16, 32)


class Device(Simulator):
    """A call takes the time that it says, and one of a kernel takes a millisecond."""

    l2_bytes = 4000
    peers = None

    def find_peers(self, work):
        return self.peers

    def prepare_timer(self, calls):
        self.last_calls = calls
        return lambda: getattr(calls[0], "seconds", 1e-3)


def multiply(seconds, rows=np.s_[:], factor=1):
    def method(arrays):
        a, b, c = arrays

        def call():
            c[rows] = factor * (a.astype(float) @ b.astype(float).T)[rows]
            return c

        call.seconds, call.arrays = seconds, arrays
        return call

    return method


def refuse(arrays):
    raise ValueError("too large\nfor this chip")


class RaceTest(unittest.TestCase):
    def setUp(self):
        self.device = Device("sm_90a")

    def test_only_a_right_result_can_win(self):
        methods = {
            "slow": multiply(5),
            "skips a row": multiply(1, rows=np.s_[1:]),
            "fast": multiply(3),
            "inexact": multiply(1, factor=1.02),
            "refused": refuse,
            "middling": multiply(4),
        }
        result = race.race(self.device, WORK, {"one": methods})["one"]
        self.assertEqual(result.best, "fast")
        self.assertEqual(result.final_seconds, [3] * race.FINAL_SAMPLES)
        self.assertEqual(result.wrong, ["skips a row", "inexact"])
        self.assertEqual(list(result.refused), ["refused"])
        self.assertEqual(list(result.trial_seconds), ["slow", "fast", "middling"])

    def test_inputs_rotate_past_the_cache(self):
        race.race(self.device, WORK, {"one": {"": multiply(1)}})
        _, *others = (call.arrays[:-1] for call in self.device.last_calls)
        distinct = {array.tobytes() for inputs in others for array in inputs}
        self.assertGreaterEqual(sum(map(len, distinct)), 3 * Device.l2_bytes)

    def test_a_fault_ends_the_race(self):
        self.device.synchronize = mock.Mock(side_effect=RuntimeError("fault"))
        with self.assertRaisesRegex(RuntimeError, "fault"):
            race.race(self.device, WORK, {"one": {"": refuse}})

    def measure(self, write):
        with mock.patch.dict(PROGRAMS, gemm_bf16=Program(write, [Variant()])):
            return list(timings.measure(self.device, "gemm_bf16", [WORK]))

    def test_speeds_in_the_table(self):
        self.device.peers = {"cuBLAS": {"": multiply(2e-3)}, "Triton": {"": refuse}}
        row, *shares = self.measure(sources.gemm)
        self.assertAlmostEqual(row.value * 1e12, 2 * 8 * 16 * 32 / 1e-3)
        self.assertEqual(row.peers, {"cuBLAS": row.value / 2, "Triton": None})
        self.assertEqual(row.note, "default; Triton: ValueError: too large")
        self.assertFalse(row.has_failed)
        # That was not every size.
        self.assertEqual([each.is_met for each in shares], [None, None])

    def test_a_wrong_kernel_fails_and_has_no_speed(self):
        self.device.peers = {}
        rows = self.measure(lambda _: sources.gemm().replace("<0.0>", "<1.0>"))
        self.assertRegex(
            table.render(rows), r"8x16x32 +not measured +FAILED .*TileRing is wrong"
        )


class JudgeTest(unittest.TestCase):
    def judge(self, name, first, rest):
        speeds = [first] + [rest] * (len(SUITES[name].works) - 1)
        return [(row.value, row.is_met) for row in timings.judge(name, speeds)]

    def test_the_mean_and_the_worst(self):
        slow, fast = ({"TileRing": ours, "cuBLAS": 100} for ours in (50, 200))
        mean, worst = self.judge("gemm_bf16", slow, fast)
        self.assertAlmostEqual(mean[0], 2 ** (24 / 26))
        self.assertEqual((mean[1], worst), (True, (0.5, False)))

    def test_the_faster_peer_counts(self):
        first = {"TileRing": 6, "cuBLASLt": 4, "Triton": 5}
        _, worst = self.judge("gemm_bias_relu", first, first | {"Triton": 1})
        self.assertEqual(worst, (1.2, True))
        verdicts = self.judge("gemm_bias_relu", first, first | {"Triton": None})
        self.assertEqual(verdicts, [(None, None)])


class SourceTest(unittest.TestCase):
    def test_tiles_change(self):
        self.assertEqual(
            sources.read_gemm_tile(sources.gemm((64, 64, 16))), (64, 64, 16)
        )
        source = sources.attention((192, 32), is_causal=True)
        self.assertEqual(sources.read_attention_tile(source), (192, 32))
        self.assertIn("tensor<512xf32>", sources.rows((512,), "softmax.mlir"))

    def test_an_example_that_cannot_be_edited_is_an_error(self):
        square = sources.gemm((64, 64, 64))
        for text, message in {square: "told apart", "": "no type"}.items():
            with (
                mock.patch("harness.example", return_value=text),
                self.assertRaisesRegex(sources.SourceError, message),
            ):
                sources.gemm((128, 64, 32))


if __name__ == "__main__":
    unittest.main()
