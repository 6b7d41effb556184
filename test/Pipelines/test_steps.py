# RUN: %python %s
"""The passes of --tile-to-nvvm, run one tile-opt at a time."""

import re
import subprocess
import unittest
from itertools import accumulate
from pathlib import Path

SOURCE = (Path(__file__).parent / "Inputs" / "gemm.mlir").read_text()


def run(text, *flags):
    # Locations are printed, because the manifest quotes them.
    command = ["tile-opt", "--mlir-print-debuginfo", "--mlir-print-local-scope", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def transform(text, flag):
    result = run(text, flag)
    if result.returncode or result.stderr:
        raise AssertionError(
            f"{flag} gave status {result.returncode}:\n{result.stderr}"
        )
    return result.stdout


def list_steps(pipeline):
    """Returns one flag for each pass that the pipeline says it has."""
    dump = run("", pipeline, "--dump-pass-pipeline").stderr
    passes = dump[dump.index("builtin.module(") :]
    passes = passes.replace("builtin.module(", "").replace("tile.kernel(", "")
    return [
        f"--{name}={options}" if options else f"--{name}"
        for name, options in re.findall(r"([\w-]+)(?:\{([^}]*)\})?", passes)
    ]


def strip_locations(text):
    return subprocess.check_output(["tile-opt"], input=text, text=True)


class StepsTest(unittest.TestCase):
    def test_the_text_between_steps_loses_nothing(self):
        for target in ("sm_90a", "sm_120a"):
            for specialize in ("true", "false"):
                pipeline = (
                    f"--tile-to-nvvm=target={target} warp-specialize={specialize}"
                )
                with self.subTest(pipeline):
                    *_, last = accumulate(
                        list_steps(pipeline), transform, initial=SOURCE
                    )
                    self.assertIn("gpu.module", last)
                    whole = transform(SOURCE, pipeline)
                    self.assertTrue(strip_locations(last) == strip_locations(whole))

    def test_a_step_out_of_order_succeeds_or_explains(self):
        steps = list_steps("--tile-to-nvvm")
        texts = accumulate(steps, transform, initial=SOURCE)
        for text, previous in zip(texts, ["parsing", *steps], strict=True):
            for step in dict.fromkeys(steps):
                with self.subTest(step=step, after=previous):
                    result = run(text, step)
                    self.assertIn(result.returncode, (0, 1), result.stderr[:500])
                    if result.returncode:
                        self.assertIn("error: ", result.stderr)


if __name__ == "__main__":
    unittest.main()
