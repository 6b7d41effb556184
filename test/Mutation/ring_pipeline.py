"""Runs parts of the default pipeline on many mutants at once."""

import bisect
import itertools
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

import harness

_SEPARATOR = "// -----\n"
_DIAGNOSTIC = re.compile(r"^<stdin>:(\d+):\d+: (error|warning|remark): (.*)", re.M)


@dataclass
class Outcome:
    """The first diagnostic of each severity that one input got."""

    error: str = ""
    warning: str = ""
    remark: str = ""


def _run_tile_opt(source: str, *flags: str) -> subprocess.CompletedProcess[str]:
    quiet = ["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"]
    return subprocess.run(
        ["tile-opt", *quiet, *flags],
        input=source,
        capture_output=True,
        text=True,
        check=False,
    )


def diagnose(sources: Sequence[str], *flags: str) -> list[Outcome]:
    """Verifies each source, and runs the passes that `flags` name on it."""
    result = _run_tile_opt(_SEPARATOR.join(sources), "--split-input-file", *flags)
    outcomes = [Outcome() for _ in sources]
    ends = list(itertools.accumulate(text.count("\n") + 1 for text in sources))
    for line, severity, message in reversed(_DIAGNOSTIC.findall(result.stderr)):
        setattr(outcomes[bisect.bisect_left(ends, int(line))], severity, message)
    if result.returncode != any(outcome.error for outcome in outcomes):
        raise harness.CompileError(f"tile-opt crashed:\n{result.stderr[-4000:]}")
    return outcomes


def _transform(source: str, *flags: str) -> str:
    result = _run_tile_opt(source, *flags)
    if result.returncode != 0 or result.stderr:
        raise harness.CompileError(result.stderr)
    return result.stdout


class Pipeline:
    """The default pipeline, cut at `--ring-check`, and perhaps `without` a pass."""

    def __init__(self, options: str, *, without: str | None = None):
        flags = f"--tile-to-nvvm={options}", "--dump-pass-pipeline"
        dump = _run_tile_opt("", *flags).stderr
        passes = re.sub(r"\n *", "", dump[dump.index("builtin.module(") :])
        before, after = re.split(r",ring-check\{.*?\},", passes)
        if without:
            before, count = re.subn(rf"{without}(\{{.*?\}})?,", "", before)
            assert count == 1, f"{without} is not in {before}"
        self._before = before + "))"
        self._checks = after[: after.index(",tile-bind-launch")]

    def schedule(self, source: str) -> str:
        """Returns `source` as `--ring-check` gets it."""
        return _transform(source, f"--pass-pipeline={self._before}")

    def check_resources(self, sources: Sequence[str]) -> list[Outcome]:
        """Runs what follows `--ring-check`, up to the last check."""
        pipeline = f"builtin.module(tile.kernel({self._checks}))"
        return diagnose(sources, f"--pass-pipeline={pipeline}")


def prove(sources: Sequence[str]) -> list[Outcome]:
    return diagnose(sources, "--ring-check=remarks=true")


def lower_rings(source: str) -> str:
    """After this tile-compile finds no ring, so it cannot schedule a fault away."""
    return _transform(source, "--convert-ring-to-tma")
