"""Runs tensor programs with tile-run, in the strict simulator."""

import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import CompileError, RunError


@dataclass
class Run:
    results: list
    #: The arrays among the arguments as the program left them, by position.
    arguments: dict


def run(source, *arguments, target="sm_90a", flags=()):
    """An argument is an array, a number, or a word for the command line."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "program.mlir").write_text(source)
        command = ["tile-run", "program.mlir", f"--target={target}", "--device=sim"]
        command += ["--strict", "--save=out", *flags]
        for position, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                np.save(folder / f"{position}.npy", argument)
                argument = f"{position}.npy"
            command.append(str(argument))
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode or done.stderr:
            raise RunError(f"status {done.returncode}: {done.stderr}")
        return Run(
            [np.load(file) for file in sorted(folder.glob("out/result*"))],
            {int(file.stem[3:]): np.load(file) for file in folder.glob("out/arg*")},
        )


def emit(source, level, target="sm_90a"):
    command = ["tile-compile", "-", f"--emit={level}", f"--target={target}"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    if done.returncode or done.stderr:
        raise CompileError(done.stderr)
    return done.stdout


def spell(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(0)

    def integers(self, *shape, dtype=np.float32):
        """Small enough that their sums and products are exact."""
        return self.random.integers(-4, 5, shape).astype(dtype)

    def check(self, source, arguments, *expected, kernels=None, tolerance=0):
        """Runs on both targets, and compares the results."""
        if kernels is not None:
            self.assertEqual(emit(source, "tile").count("tile.kernel "), kernels)
        for target in ("sm_90a", "sm_120a"):
            results = run(source, *arguments, target=target).results
            for result, wanted in zip(results, expected, strict=True):
                self.assertEqual(result.shape, np.shape(wanted))
                np.testing.assert_allclose(
                    result, wanted, rtol=tolerance, atol=tolerance, err_msg=target
                )
