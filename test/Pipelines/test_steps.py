# RUN: %python %s %examples
"""The passes of --tile-to-nvvm, run one tile-opt at a time."""

import re
import subprocess
import sys
import unittest
from itertools import accumulate
from pathlib import Path

INPUTS = Path(__file__).parent / "Inputs"
SOURCE = (INPUTS / "gemm.mlir").read_text()
LANGUAGE = (INPUTS / "language.mlir").read_text()
EXAMPLES = Path(sys.argv[1])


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
    def check_text_between_steps(self, source, pipeline):
        *_, last = accumulate(list_steps(pipeline), transform, initial=source)
        self.assertIn("gpu.module", last)
        whole = transform(source, pipeline)
        self.assertTrue(strip_locations(last) == strip_locations(whole))

    def check_steps_out_of_order(self, source):
        steps = list_steps("--tile-to-nvvm")
        texts = accumulate(steps, transform, initial=source)
        # Steps that change nothing leave no new text to try.
        for text, previous in dict(
            zip(texts, ["parsing", *steps], strict=True)
        ).items():
            for step in dict.fromkeys(steps):
                with self.subTest(step=step, after=previous):
                    result = run(text, step)
                    self.assertIn(result.returncode, (0, 1), result.stderr[:500])
                    if result.returncode:
                        self.assertIn("error: ", result.stderr)

    def test_the_text_between_steps_loses_nothing(self):
        for target in ("sm_90a", "sm_120a"):
            for specialize in ("true", "false"):
                pipeline = (
                    f"--tile-to-nvvm=target={target} warp-specialize={specialize}"
                )
                with self.subTest(pipeline):
                    self.check_text_between_steps(SOURCE, pipeline)

    def test_the_text_of_the_whole_language_loses_nothing(self):
        self.check_text_between_steps(LANGUAGE, "--tile-to-nvvm")

    def test_the_text_of_examples_loses_nothing(self):
        for name, target in [
            ("softmax", "sm_90a"),
            ("cumsum", "sm_120a"),
            ("attention_paged", "sm_90a"),
        ]:
            with self.subTest(name):
                source = (EXAMPLES / f"{name}.mlir").read_text()
                self.check_text_between_steps(source, f"--tile-to-nvvm=target={target}")

    def test_a_step_out_of_order_succeeds_or_explains(self):
        self.check_steps_out_of_order(SOURCE)

    def test_a_step_out_of_order_copes_with_the_whole_language(self):
        self.check_steps_out_of_order(LANGUAGE)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
