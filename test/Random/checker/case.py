"""Compiles and launches one program for one target."""

import enum
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from generator.ir import View

import harness
from checker import diagnostics
from checker.comparison import find_differences
from harness.kernel import SCHEDULES

_COMPILE_TIMEOUT_SECONDS = 120


class Verdict(enum.Enum):
    MATCH = "matched"
    MISMATCH = "mismatched"
    #: Also a fault, a refused launch, a serious warning, or an error without a place.
    CRASH = "crashed"
    REFUSAL = "refused"


@dataclass
class Outcome:
    seed: int
    target: str
    verdict: Verdict = Verdict.MATCH
    detail: str = ""
    #: Those of the program that were executed, and of its launch.
    features: set[str] = field(default_factory=set)
    seconds: dict[str, float] = field(default_factory=dict)


def cpu_seconds():
    """Counts this process and the ones that it has waited for."""
    return sum(os.times()[:4])


def launch_value(argument):
    data = argument.data.astype(argument.value.element.file_dtype)
    if not isinstance(argument.value, View):
        return data.item()
    if not argument.margins:
        return data
    ranges = list(zip(argument.margins, data.shape, strict=True))
    return harness.embedded(
        data,
        [before + size + after for (before, after), size in ranges],
        tuple(slice(before, before + size) for (before, _), size in ranges),
    )


class Case:
    def __init__(self, program, expected, features, target):
        self._program, self._expected, self._target = program, expected, target
        self._outcome = Outcome(program.seed, target, features=set(features))
        turn = program.seed + harness.TARGETS.index(target)
        self._schedule = SCHEDULES[turn % len(SCHEDULES)]
        self._grid = program.grid if program.needs_grid else None

    def run(self):
        with tempfile.TemporaryDirectory() as name:
            bundle = Path(name, "kernel.bundle")
            if self._timed("compile", self._compile, bundle):
                self._timed("launch", self._launch, bundle)
        return self._outcome

    def _timed(self, phase, function, bundle):
        start = cpu_seconds()
        result = function(bundle)
        self._outcome.seconds[phase] = cpu_seconds() - start
        return result

    def _fail(self, verdict, detail):
        self._outcome.verdict, self._outcome.detail = verdict, detail

    def _compile(self, bundle):
        """Returns whether there is a bundle to launch."""
        source = bundle.with_name(diagnostics.SOURCE_NAME)
        source.write_text(self._program.text, encoding="utf-8")
        command = ["tile-compile", source.name, f"--target={self._target}"]
        try:
            result = subprocess.run(
                [*command, "--emit=bundle", "-o", bundle.name],
                cwd=bundle.parent,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_COMPILE_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            self._fail(Verdict.CRASH, str(error))
            return False
        if result.returncode == 0 and not diagnostics.has_serious_warning(
            result.stderr
        ):
            return True
        reason = result.returncode == 1 and diagnostics.refusal(result.stderr)
        if reason:
            self._fail(Verdict.REFUSAL, reason)
        else:
            status = f"tile-compile exited with status {result.returncode}"
            self._fail(Verdict.CRASH, f"{status}:\n{result.stderr}")
        return False

    def _launch(self, bundle):
        values = map(launch_value, self._program.arguments)
        try:
            launch = harness.Kernel(bundle).launch(
                *values, grid=self._grid, schedule=self._schedule
            )
        except harness.RunError as error:
            self._fail(Verdict.CRASH, str(error))
            return
        if launch.symbol:
            choice = "a later" if launch.variant else "the first"
            self._outcome.features.add(f"launch of {choice} variant")
        differences = find_differences(self._program, self._expected, launch.values)
        if differences:
            self._fail(Verdict.MISMATCH, "\n".join(differences))

    def keep(self, folder):
        """Saves the source, the inputs, the twin's outputs and the command."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / diagnostics.SOURCE_NAME).write_text(self._program.text, "utf-8")
        command = ["tile-run", diagnostics.SOURCE_NAME, f"--target={self._target}"]
        command += ["--device=sim", "--strict", f"--schedule={self._schedule}"]
        command.append("--save=actual")
        if self._grid:
            command.append(f"--grid={','.join(map(str, self._grid))}")
        for position, argument in enumerate(self._program.arguments):
            value, element = launch_value(argument), argument.value.element
            if not isinstance(argument.value, View):
                command.append(repr(value))
                continue
            file = Path(f"arg{position}.npy")
            np.save(folder / file, argument.data.astype(element.file_dtype))
            if argument.value.writable:
                expected = self._expected[position].astype(element.file_dtype)
                np.save(folder / f"expected{position}.npy", expected)
            command.append(
                value.spell(element.name, file) if argument.margins else str(file)
            )
        (folder / "command.txt").write_text(shlex.join(command) + "\n", "utf-8")
        (folder / "outcome.txt").write_text(self._outcome.detail + "\n", "utf-8")
