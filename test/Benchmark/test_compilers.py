# RUN: %python %s
"""The parts of the benchmark that need no GPU, on real output of both compilers."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from Benchmark.speed import compile_time, counts, growth, table
from Benchmark.speed.compiler import compile_to_ptx
from Benchmark.speed.long_kernels import SHAPES
from Benchmark.speed.subjects import list_subjects
from harness.settings import ROOT

# Every lane writes another word of one bank.
CONFLICTING_PTX = """
.version 8.6
.target sm_90a
.address_size 64
.visible .entry k() {
  .shared .align 4 .b8 words[4096];
  .reg .b32 %r<3>;
  mov.u32 %r0, %tid.x;
  mov.u32 %r1, words;
  mad.lo.u32 %r2, %r0, 128, %r1;
  st.shared.u32 [%r2], %r0;
  ret;
}
"""
LAUNCH = """{"entry": "k", "arch": "sm_90a", "grid": [1, 1, 1], "block": [32, 1, 1],
             "dynamic_shared_bytes": 0, "buffers": [], "params": []}"""


class CountsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.figures = table.group_by_figure(counts.measure())

    def find(self, figure, subject):
        (rows,) = (rows for name, rows in self.figures.items() if figure in name)
        found = [row for row in rows if row.subject.startswith(subject)]
        self.assertTrue(found, subject)
        return found

    def test_our_code_has_no_defects(self):
        for row in self.find("barriers", "") + self.find("in flight", "gemm sm_90a"):
            self.assertTrue(row.is_met, row)

    def test_our_loops_are_within_their_budgets(self):
        rows = self.find("Main loop", "gemm") + self.find(
            "Main loop", "attention sm_90a"
        )
        for row in rows + self.find("MUFU.EX2", "attention sm_90a"):
            self.assertTrue(row.is_met, row)

    def test_the_defects_of_the_pinned_triton_are_found(self):
        for row in self.find("barriers", "gemm sm_90a"):
            self.assertEqual(row.peers["Triton"]["barriers"], 3)
            self.assertEqual(row.peers["Triton"]["notes"], 1)
        for row in self.find("barriers", "gemm sm_120a"):
            self.assertGreater(row.peers["Triton"]["calls"], 0)
        for row in self.find("in flight", "gemm sm_90a"):
            self.assertIs(row.peers["Triton"], False)

    def test_a_count_from_the_label_to_the_back_edge(self):
        # This loop has no branch but for its waits, so nvdisasm's lines give the count.
        (row,) = self.find("Main loop", "attention sm_90a 128x128")
        self.assertEqual(row.peers["Triton"], 491)

    def test_bank_conflicts(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "kernel.ptx").write_text(CONFLICTING_PTX)
        (folder / "launch.json").write_text(LAUNCH)
        command = ["tile-sim", "launch.json", "--buffers", "."]
        self.assertEqual(counts.count_conflicts(command, folder), 31)

    def test_the_readers_command_line(self):
        command = [sys.executable, "-m", "harness.sass", ROOT / "examples/gemm.mlir"]
        command += ["--target=sm_120a", "--path=producer"]
        output = subprocess.check_output(command, text=True)
        self.assertRegex(output, r"main loop at \w+: \d+ instr.*\n.* HMMA\.16816")
        self.assertRegex(output, r"(?s)\nproducer:\n.*UTMALDG\.2D")


class CompileTimeTest(unittest.TestCase):
    def test_the_verdict_is_against_half_of_tritons_time(self):
        with (
            mock.patch.object(compile_time, "RUNS", 1),
            mock.patch.object(
                compile_time, "list_subjects", lambda: list_subjects()[:1]
            ),
        ):
            (row,) = compile_time.measure()
        self.assertGreater(row.value, 0)
        self.assertEqual(row.is_met, 2 * row.value <= row.peers["Triton"])

    def test_a_failure_is_not_timed(self):
        with self.assertRaisesRegex(ValueError, "Parse has failed"):
            compile_to_ptx("tile.kernel", "sm_90a")
        with self.assertRaisesRegex(ValueError, "does not compile for sm_1"):
            compile_to_ptx(list_subjects()[0].source, "sm_1")

    def test_a_longer_kernel_takes_longer(self):
        with mock.patch.multiple(growth, LENGTHS=(1, 10), RUNS=1):
            for shape in SHAPES:
                for who in ("TileRing", "Triton"):
                    short, long = growth.measure_usage(who, shape, "sm_120a")["ms"]
                    self.assertLess(short, long, (who, shape))


if __name__ == "__main__":
    unittest.main()
