# RUN: %python %s
"""The sanitizer's flags, --seed, --stats and --trace, in tile-sim and tile-launch."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

import harness

KERNEL = """\
.version 8.8
.target sm_90a
.address_size 64
.entry test(.param .b64 out) {{
.shared .align 16 .b8 words[16384];
.reg .b32 %t, %own, %r<4>; .reg .b64 %out, %d;
ld.param.b64 %out, [out]; mov.b32 %t, %tid.x; mov.b32 %own, words;
{}
}}
"""
LAUNCH = {
    "entry": "test",
    "arch": "sm_90a",
    "grid": [1, 1, 1],
    "block": [128, 1, 1],
    "dynamic_shared_bytes": 0,
    "buffers": [{"name": "out", "dtype": "u32", "shape": [129], "role": "inout"}],
    "params": [{"buffer": "out"}],
}
RACE = "st.global.b32 [%out], %t;"
SAME_VALUE = "st.global.b32 [%out], 1;"
TICKETS = """atom.global.add.u32 %r0, [%out+512], 1;
mad.wide.u32 %d, %t, 4, %out; st.global.b32 [%d], %r0;"""
GEMM_ARGUMENTS = ["128x256xbf16", "256x256xbf16", "128x256xbf16"]


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "trace.json"

    def run_tool(self, *command, status=0):
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def simulate(self, body, *flags, status=0):
        (self.folder / "kernel.ptx").write_text(KERNEL.format(body))
        (self.folder / "launch.json").write_text(json.dumps(LAUNCH))
        np.zeros(129, np.uint32).tofile(self.folder / "out.bin")
        command = ["tile-sim", "launch.json", "--buffers=.", *flags]
        return self.run_tool(*command, status=status)

    def launch_gemm(self, *flags, status=0):
        source = harness.example("gemm.mlir")
        bundle = harness.compile_kernel(source, "sm_90a", stages=2).bundle
        command = ["tile-launch", bundle, *GEMM_ARGUMENTS, *flags]
        return self.run_tool(*command, status=status)


class SanitizeTest(ToolTest):
    def test_on_by_default(self):
        self.assertIn("race", self.simulate(RACE, status=3).stderr)
        self.assertEqual(self.simulate(RACE, "--sanitize=false").stderr, "")

    def test_a_warning_is_given_once_and_is_a_fault_if_strict(self):
        stderr = self.simulate(SAME_VALUE).stderr
        self.assertEqual(stderr.count("warning: PTX line 8: several threads"), 1)
        stderr = self.simulate(SAME_VALUE, "--strict", status=3).stderr
        self.assertRegex(stderr, "^tile-sim: error: .*PTX line 8: several threads")

    def test_strict_needs_the_sanitizer(self):
        result = self.simulate("", "--strict", "--sanitize=false", status=1)
        self.assertIn("--strict needs the sanitizer", result.stderr)


class SeedTest(ToolTest):
    def draw_tickets(self, *flags):
        self.simulate(TICKETS, *flags)
        tickets = np.fromfile(self.folder / "out.bin", np.uint32)[:128]
        self.assertEqual(sorted(tickets), list(range(128)))
        return tuple(tickets)

    def test_seeds_differ_and_repeat(self):
        orders = [self.draw_tickets(f"--seed={seed}") for seed in range(6)]
        self.assertGreater(len(set(orders)), 3)
        self.assertEqual(self.draw_tickets("--seed=5"), orders[5])
        self.assertEqual(self.draw_tickets("--schedule=random"), orders[0])

    def test_a_named_schedule_wins(self):
        tickets = self.draw_tickets("--seed=5", "--schedule=low-warps-first")
        self.assertEqual(tickets, tuple(range(128)))

    def test_a_right_kernel_does_not_depend_on_it(self):
        fixed = self.launch_gemm(
            "--device=sim", "--seed=3", "--schedule=low-warps-first"
        )
        self.assertEqual(
            self.launch_gemm("--device=sim", "--seed=3", "--strict").stdout,
            fixed.stdout,
        )


def read_table(stdout):
    rows = re.findall(r"^  (.*?) +(\d+) +(\d+) +(\d+) +(\d+)$", stdout, re.MULTILINE)
    return {name: tuple(map(int, counts)) for name, *counts in rows}


class StatisticsTest(ToolTest):
    def test_bank_conflicts(self):
        # For each of the four warps.
        for access, stride, size, conflicts in [
            ("ld.shared.b32 %r0, [%own]", 4, 4, 0),
            ("ld.shared.b32 %r0, [%own]", 0, 4, 0),
            ("ld.shared.u8 %r0, [%own]", 1, 1, 0),
            ("ld.shared.b32 %r0, [%own]", 8, 4, 1),
            ("st.shared.b32 [%own], %t", 128, 4, 31),
            ("ld.shared.v4.b32 {%r0, %r1, %r2, %r3}, [%own]", 16, 16, 0),
            ("ld.shared.v4.b32 {%r0, %r1, %r2, %r3}, [%own]", 32, 16, 4),
            (
                "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}, [%own]",
                128,
                16,
                28,
            ),
        ]:
            body = f"mad.lo.s32 %own, %t, {stride}, %own;\n{access};"
            table = read_table(self.simulate(body, "--stats").stdout)
            self.assertEqual(
                table["PTX line 9"], (4, 0, 128 * size, 4 * conflicts), body
            )

    def test_source_lines(self):
        table = read_table(self.launch_gemm("--stats").stdout)
        total = table.pop("total")
        self.assertEqual(total, tuple(np.sum(list(table.values()), axis=0)))
        moved = {name: row[1] for name, row in table.items() if row[1]}
        lines = harness.example("gemm.mlir").splitlines()
        for name in moved:
            self.assertRegex(lines[int(name.split(":")[1]) - 1], r"tile\.(load|store)")
        self.assertEqual(list(moved.values()), [65536, 131072, 65536])


class TraceTest(ToolTest):
    def read_tracks(self):
        events = json.loads(self.trace.read_text())
        names = {
            e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"
        }
        tracks = {name: [] for name in names.values()}
        for event in events:
            if event["ph"] == "X":
                span = (event["ts"], event["ts"] + event["dur"], event["name"])
                tracks[names[event["tid"]]].append(span)
        return tracks

    def test_roles_and_stages(self):
        self.launch_gemm("--trace=trace.json")
        tracks = self.read_tracks()
        for name, spans in tracks.items():
            times = [time for start, end, _ in spans for time in (start, end)]
            self.assertEqual(times, sorted(times), name)
        stage = next(name for name in tracks if name.startswith("stage"))
        self.assertEqual(
            [span[2] for span in tracks[stage]], [f"phase {lap}" for lap in range(4)]
        )
        self.assertIn("warp 0: load", tracks)
        # Eight steps of two products each, which start once the stage is full.
        products = tracks["wgmma of warpgroup 2"]
        self.assertEqual(len(products), 16)
        self.assertGreaterEqual(products[0][0], tracks[stage][0][1])
        self.assertIn(stage, [span[2] for span in tracks["warp 8: math"]])

    def test_is_kept_after_a_fault(self):
        self.simulate(RACE, "--trace=trace.json", status=3)
        self.assertEqual(self.read_tracks()["warp 0"], [(0, 4, "run")])

    def test_refusals_leave_an_older_file(self):
        self.trace.write_text("older")
        self.simulate("nonsense;", "--trace=trace.json", status=1)
        for flag in ("--repeat=2", "--device=cuda"):
            result = self.launch_gemm("--trace=trace.json", flag, status=1)
            self.assertIn("for one run in the simulator", result.stderr)
        self.assertEqual(self.trace.read_text(), "older")
        self.assertEqual(list(self.folder.glob("trace*")), [self.trace])

    def test_bad_paths(self):
        for path, reason in [
            ("missing/t.json", "No such file"),
            (".", "Is a directory"),
        ]:
            result = self.simulate("", f"--trace={path}", status=1)
            self.assertIn(f"'{path}': {reason}", result.stderr)


if __name__ == "__main__":
    unittest.main()
