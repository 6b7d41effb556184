# RUN: %python %s %examples
"""The passes of --tile-to-nvvm, run one tile-opt at a time.

Starting tile-opt costs more than most passes, so each run gets several modules.
"""

import re
import subprocess
import sys
import unittest
from functools import reduce
from itertools import accumulate
from pathlib import Path

INPUTS = Path(__file__).parent / "Inputs"
GEMM = (INPUTS / "gemm.mlir").read_text()
LANGUAGE = (INPUTS / "language.mlir").read_text()
CLUSTER = (INPUTS / "cluster.mlir").read_text()
EXAMPLES = Path(sys.argv[1])

SPLIT = "// -----\n"
# A module that does not parse. Its error divides the messages of the others.
DIVIDER = "!divider"
DIVIDER_ERROR = re.compile(r"^<stdin>.* error: .*\n!divider\n", re.MULTILINE)


def run(text, *flags):
    command = ["tile-opt", "--split-input-file", "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def transform(text, *flags):
    result = run(text, *flags)
    if result.returncode or result.stderr:
        raise AssertionError(
            f"{flags} gave status {result.returncode}:\n{result.stderr}"
        )
    return result.stdout


def transform_with_locations(text, flag):
    return transform(text, flag, "--mlir-print-debuginfo", "--mlir-print-local-scope")


def list_steps(pipeline):
    """Returns one flag for each pass that the pipeline says it has."""
    dump = run("module {}", pipeline, "--dump-pass-pipeline").stderr
    passes = dump[dump.index("builtin.module(") :]
    passes = passes.replace("builtin.module(", "").replace("tile.kernel(", "")
    return [
        f"--{name}={options}" if options else f"--{name}"
        for name, options in re.findall(r"([\w-]+)(?:\{([^}]*)\})?", passes)
    ]


def read_example(name):
    return (EXAMPLES / f"{name}.mlir").read_text()


class StepsTest(unittest.TestCase):
    def check_text_between_steps(self, options, *sources):
        pipeline = f"--tile-to-nvvm={options}"
        source = SPLIT.join(sources)
        # The manifest quotes locations, so they pass from step to step.
        last = reduce(transform_with_locations, list_steps(pipeline), source)
        self.assertEqual(last.count("gpu.module"), len(sources))
        whole = transform_with_locations(source, pipeline)
        self.assertTrue(transform(last) == transform(whole))

    def check_step_succeeds_or_explains(self, step, modules):
        """Runs `step` on each key of `modules`, whose values describe them."""
        text = "".join(f"{module}{SPLIT}{DIVIDER}\n{SPLIT}" for module in modules)
        result = run(text, step, "--mlir-print-ir-after-failure")
        *messages, last_words = DIVIDER_ERROR.split(result.stderr)
        names = list(modules.values())
        if len(messages) < len(names):
            self.fail(f"crashed on {names[len(messages)]}: {last_words[:500]}")
        self.assertEqual(result.returncode, 1)
        for name, message in zip(names, messages, strict=True):
            if "IR Dump After" in message:
                self.assertTrue("error: " in message, f"failed silently on {name}")

    def test_the_text_between_steps_loses_nothing_on_sm_90a(self):
        examples = map(read_example, ["softmax", "attention_paged"])
        self.check_text_between_steps(
            "target=sm_90a", GEMM, LANGUAGE, CLUSTER, *examples
        )

    def test_the_text_between_steps_loses_nothing_on_sm_120a(self):
        self.check_text_between_steps("target=sm_120a", GEMM, read_example("cumsum"))

    def test_the_text_between_steps_loses_nothing_without_roles(self):
        for target in ("sm_90a", "sm_120a"):
            with self.subTest(target):
                self.check_text_between_steps(
                    f"target={target} warp-specialize=false", GEMM
                )

    def test_a_step_out_of_order_succeeds_or_explains(self):
        steps = list_steps("--tile-to-nvvm")
        sources = {"gemm": GEMM, "language": LANGUAGE, "cluster": CLUSTER}
        texts = accumulate(steps, transform, initial=SPLIT.join(sources.values()))
        # Steps that change nothing, or only drop copies of ops, leave nothing to try.
        modules = {
            module.strip() + "\n": f"{name} after {previous}"
            for text, previous in zip(texts, ["parsing", *steps], strict=True)
            for module, name in zip(text.split(SPLIT), sources, strict=True)
            if previous != "--cse"
        }
        for step in dict.fromkeys(steps):
            with self.subTest(step):
                self.check_step_succeeds_or_explains(step, modules)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
