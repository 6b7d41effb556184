# RUN: %python %s
"""What a launch on host arrays says, and how it fails and stops."""

import contextlib
import io
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from Inputs.launching import LaunchTest, add, bundles
from numpy.testing import assert_array_equal

import tilering as tr

NO_LIMIT = str(2**62)

SCRIPT = """
import threading, numpy as np, tilering as tr

@tr.kernel
def collide(out):
    tr.store(out, 0, tr.zeros(8, out.dtype) + tr.block_id(0))  # é

out = np.zeros(8, np.int64)
collide[1](out)
try:
    collide[2](out)
except tr.KernelFault as fault:
    print(fault)

def forever():
    while True:
        collide[1](out)

threading.Thread(target=forever, daemon=True).start()
collide[1](out)
"""


@tr.kernel
def positive(x):
    print("start", tr.block_id(0))
    assert tr.load(x, 0, 8) > 0, "must be positive"


@tr.kernel(warps=1)
def count(out, steps):
    print("counting")
    total = tr.zeros(32, tr.int32)
    for _ in range(steps):
        total = total * 3 + tr.load(out, 0, 32)
    tr.store(out, 0, total)


class OnPrint(io.StringIO):
    def __init__(self, action):
        super().__init__()
        self.action = action

    def write(self, text):
        if text:
            self.action()
        return super().write(text)


class SimulatorTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.output = self.enterContext(contextlib.redirect_stdout(io.StringIO()))
        self.ones = np.ones(32, np.int32)

    def assert_still_works(self):
        z = np.zeros(32, np.int32)
        add[1](z + 1, z + 2, z)
        assert_array_equal(z, 3)

    def test_one_notice_a_quoted_race_and_a_clean_exit(self):
        result = self.run_script(SCRIPT)
        self.assertEqual(result.stderr.count("run in the simulator"), 1)
        self.assertIn("race", result.stdout)
        self.assertIn("script é.py:6:5: note", result.stdout)
        self.assertIn("+ tr.block_id(0))  # é\n    ^", result.stdout)

    def test_prints_go_to_sys_stdout(self):
        positive[2](self.ones)
        self.assertRegex(self.output.getvalue(), r"start.* 0\n.*start.* 1\n$")

    def test_a_fault_quotes_its_line_and_is_forgotten(self):
        with self.assertRaisesRegex(tr.KernelFault, "must be positive") as caught:
            positive[1](-self.ones)
        self.assertIn("    assert tr.load(x, 0, 8) > 0", str(caught.exception))
        self.assertIn("start", self.output.getvalue())
        self.assert_still_works()

    def test_a_kernel_cannot_leave_its_array(self):
        arguments = bundles.array("A", "i8"), bundles.scalar("offset", "i64")
        poke, base = self.load_ptx_kernel("poke", *arguments), np.zeros(9, np.int8)
        for offset in -1, 3, 2**40:
            with self.assertRaisesRegex(tr.KernelFault, "out-of-bounds write"):
                poke(base[3:6], offset)
        poke(base[3:6], 2)
        assert_array_equal(base, np.arange(9) == 5)

    def test_the_sanitizer_warns(self):
        output = bundles.array("output", "i64")
        value = bundles.scalar("value", "i64")
        echo = self.load_ptx_kernel("echo64", output, value, block=[64, 1, 1])
        with self.assertWarnsRegex(RuntimeWarning, "same"):
            echo(np.zeros(1, np.int64), 5)
        strict = self.environment(TILERING_SIM_SANITIZE="strict")
        with strict, self.assertRaises(tr.KernelFault):
            echo(np.zeros(1, np.int64), 5)

    def test_the_step_limit(self):
        limit = self.environment(TILERING_SIM_STEP_LIMIT="1000")
        with limit, self.assertRaisesRegex(tr.KernelFault, "TILERING_SIM_STEP_LIMIT"):
            count[1](self.ones, 10**6)
        with self.environment(TILERING_SIM_STEP_LIMIT="many"), self.refuses("'many'"):
            count[1](self.ones, 1)

    def test_another_thread_runs_and_presses_ctrl_c(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        press = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
        with (
            self.environment(TILERING_SIM_STEP_LIMIT=NO_LIMIT),
            contextlib.redirect_stdout(OnPrint(press.start)),
            self.assertRaises(KeyboardInterrupt),
        ):
            count[1](self.ones, 2**60)
        self.assert_still_works()

    def test_a_failed_print_stops_the_kernel(self):
        with (
            self.environment(TILERING_SIM_STEP_LIMIT=NO_LIMIT),
            contextlib.redirect_stdout(OnPrint(lambda: 1 / 0)),
            self.assertRaises(ZeroDivisionError),
        ):
            count[1](self.ones, 2**60)
        self.assert_still_works()

    def test_threads_keep_their_faults_to_themselves(self):
        def work(number):
            try:
                positive[1](self.ones * (number % 2))
            except tr.KernelFault:
                return 0
            return 1

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual([*pool.map(work, range(20))], [0, 1] * 10)


if __name__ == "__main__":
    unittest.main()
