# RUN: %python %s %build_root/bin
"""Packs the benchmark, and runs every variant from the kit in the simulator."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from Benchmark.speed.suites import SUITES
from Benchmark.speed.variants import PROGRAMS
from harness import TARGETS
from harness.kit import make_kit


class KitTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        make_kit(Path(sys.argv[1]), cls.folder / "kit", only="bench")

    def bench(self, *flags, status):
        """Neither the checkout nor its programs are in reach."""
        result = subprocess.run(
            [sys.executable, "kit/bench.py", *flags],
            env={"PATH": str(self.folder), "TILERING_DRIVER": "./none.so"},
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def test_every_variant_is_right_and_none_is_timed(self):
        for target in TARGETS:
            output = self.bench("--device=sim", f"--target={target}", status=0)
            self.assertIn(f"{target} on the simulator", output)
            self.assertRegex(output, r"0 targets met, 0 missed, \d+ not measured; 0 f")
            rows = json.loads((self.folder / "bench.json").read_text())["rows"]
            self.assertEqual({row["value"] for row in rows}, {None})
            races = [row["details"]["TileRing"] for row in rows if row["details"]]
            for (name, suite), ours in zip(SUITES.items(), races, strict=True):
                labels = [str(each) for each in PROGRAMS[name].select(target)]
                self.assertEqual(list(ours["errors"]), labels)
                self.assertLess(max(ours["errors"].values()), suite.small.tolerance)

    def test_it_fails_without_a_gpu(self):
        self.assertIn("error: no GPU", self.bench(status=1))

    def test_unknown_names(self):
        self.assertIn("no part has 'counts'", self.bench("counts", status=2))
        self.assertIn("no size has '77'", self.bench("--size=77", status=2))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
