"""Runs every execution test of a GPU kit and prints one table."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from harness.device import TARGETS, NoDeviceError, find_gpus
from harness.settings import ROOT, Settings

DEFAULT_TIMEOUT_SECONDS = 900

_SANITIZER_TOOLS = ("memcheck", "synccheck")
_TOOLKIT_BIN = "/usr/local/cuda/bin"


@dataclass(frozen=True)
class Outcome:
    """The result of one test file in one mode."""

    verdict: str
    seconds: float
    output: str

    @property
    def failed(self) -> bool:
        return self.verdict not in ("pass", "skip")


def find_tests(root: Path) -> list[Path]:
    return sorted((root / "test/Execution").glob("test_*.py"))


def _judge(status: int, output: str) -> str:
    """Reads the summary of unittest: a file that runs no test does not pass."""
    summary = re.search(r"^Ran (\d+) tests? in .*\n\nOK(.*)", output, re.MULTILINE)
    if status != 0 or not summary:
        return "FAIL"
    if f"(skipped={summary[1]})" in summary[2]:
        return "skip"
    return "pass" if int(summary[1]) > 0 else "FAIL"


def run_test(test: Path, environment: dict[str, str], timeout: float) -> Outcome:
    """Runs one file. A hung kernel ends with it, so the next finds the GPU free."""
    start = time.monotonic()
    # The scratch folder takes what a killed test leaves behind.
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, str(test)],
            env=environment | {"TMPDIR": scratch, "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        log.seek(0)
        output = log.read().decode(errors="replace")
    verdict = "TIMEOUT" if status is None else _judge(status, output)
    return Outcome(verdict, time.monotonic() - start, output)


def _plan_modes(device: str, repeat: int) -> dict[str, Settings]:
    """Says what is going to run, and returns the settings of each column."""
    plain = Settings(device, str(ROOT / "bundles"), may_compile=False, repeat=repeat)
    if device == "sim":
        print(f"{' and '.join(TARGETS)}: the simulator, not a GPU")
        return {"simulator": plain}

    gpus = find_gpus(str(ROOT / "bin/tile-launch"))
    for target in TARGETS:
        print(f"{target}: {gpus.get(target, 'not run, for lack of such a GPU')}")
    modes = {"gpu": plain}
    sanitizer = shutil.which(
        "compute-sanitizer", path=os.pathsep.join([*os.get_exec_path(), _TOOLKIT_BIN])
    )
    if not sanitizer:
        print(f"compute-sanitizer: not run; it is not on PATH or in {_TOOLKIT_BIN}")
        return modes
    for tool in _SANITIZER_TOOLS:
        # The runtime checks what the driver returns, and survives a refused cubin.
        flags = [f"--tool={tool}", "--error-exitcode=3", "--report-api-errors=no"]
        modes[tool] = replace(plain, repeat=1, wrapper=[sanitizer, *flags])
    return modes


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "sim"], default="cuda")
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT_SECONDS,
        help="seconds for one test file in one mode (default: %(default)s)",
    )
    parser.add_argument(
        "--repeat",
        type=int,
        default=Settings.repeat,
        help="runs of each launch on a GPU, which must agree (default: %(default)s)",
    )
    parser.add_argument(
        "names", nargs="*", help="run only files with these in their names"
    )
    return parser.parse_args()


def main() -> None:
    options = _parse_arguments()
    tests = [
        test
        for test in find_tests(ROOT)
        if any(name in test.name for name in options.names or [""])
    ]
    if not tests:
        sys.exit("error: there is no such test")
    try:
        modes = _plan_modes(options.device, options.repeat)
    except NoDeviceError as error:
        sys.exit(f"error: {error}\n--device=sim runs the kit in the simulator")

    rows = [["test", *modes]]
    outcomes = []
    for test in tests:
        rows.append([test.stem])
        for mode, settings in modes.items():
            print(f"running {test.stem} ({mode})", file=sys.stderr, flush=True)
            environment = settings.environment(ROOT, ROOT / "bin")
            outcome = run_test(test, environment, options.timeout)
            if outcome.failed:
                print(f"--- {test.stem} ({mode}): {outcome.verdict}")
                print(outcome.output, flush=True)
            outcomes.append(outcome)
            rows[-1].append(f"{outcome.verdict} {outcome.seconds:.1f}s")

    print()
    _print_table(rows)
    passed = sum(outcome.verdict == "pass" for outcome in outcomes)
    failed = sum(outcome.failed for outcome in outcomes)
    print(f"\n{passed} passed, {failed} failed")
    sys.exit(1 if failed or not passed else 0)
