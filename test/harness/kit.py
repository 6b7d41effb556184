"""Makes a folder that runs the execution tests and the benchmark without LLVM."""

import argparse
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.runner import DEFAULT_TIMEOUT_SECONDS, find_tests, run_test
from harness.settings import ROOT, Settings

MAX_BYTES = 50_000_000

_COPIED_FOLDERS = ("examples", "test/harness")

_SCRIPTS = {"tests": "run.py", "bench": "bench.py"}

_TEST_FOLDER = "test/Execution"
_BENCHMARK_FOLDER = "test/Benchmark/speed"
_BENCHMARK_LIBRARIES = ("libTileRingRuntime.so", "libTileRingSimDriver.so")

_RUN_SCRIPT = '''\
"""Runs TileRing's execution tests. See README.md."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "test"))

from harness.runner import main

main()
'''

_BENCH_SCRIPT = '''\
"""Times TileRing's kernels beside their peers. See README.md."""

import os
import sys
from pathlib import Path

kit = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(kit / "test"))

from Benchmark.speed.command import main
from harness.settings import Settings

settings = Settings(bundles=str(kit / "bundles"), may_compile=False)
os.environ.update(settings.environment(kit, kit / "bin"))
main()
'''

_CACHES = shutil.ignore_patterns("__pycache__", ".*")


class KitError(Exception):
    """The kit cannot be made."""


def _copy_files(kit: Path, bin_folder: Path) -> None:
    for folder in _COPIED_FOLDERS:
        shutil.copytree(ROOT / folder, kit / folder, ignore=_CACHES)
    (kit / "bundles").mkdir()
    (kit / "bin").mkdir()
    shutil.copy(bin_folder / "tile-launch", kit / "bin")
    shutil.copy(ROOT / "docs/gpu-kit.md", kit / "README.md")


def _add_tests(kit: Path, bin_folder: Path) -> None:
    """Runs the tests in the simulator and keeps what they compile."""
    shutil.copytree(ROOT / _TEST_FOLDER, kit / _TEST_FOLDER, ignore=_CACHES)
    (kit / "run.py").write_text(_RUN_SCRIPT, encoding="utf-8")
    tests = find_tests(kit)
    if not tests:
        raise KitError("there is no test/Execution/test_*.py")
    environment = Settings(bundles=str(kit / "bundles")).environment(kit, bin_folder)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = pool.map(
            lambda test: run_test(test, environment, DEFAULT_TIMEOUT_SECONDS), tests
        )
    # A test that stops early has not compiled everything.
    failures = [
        f"{test.name} must pass in the simulator: {outcome.verdict}\n{outcome.output}"
        for test, outcome in zip(tests, outcomes, strict=True)
        if outcome.failed
    ]
    if failures:
        raise KitError("\n".join(failures))


def _add_benchmark(kit: Path, bin_folder: Path) -> None:
    shutil.copytree(ROOT / _BENCHMARK_FOLDER, kit / _BENCHMARK_FOLDER, ignore=_CACHES)
    (kit / "lib").mkdir()
    for library in _BENCHMARK_LIBRARIES:
        shutil.copy(bin_folder.parent / "lib" / library, kit / "lib")
    (kit / "bench.py").write_text(_BENCH_SCRIPT, encoding="utf-8")
    command = [sys.executable, "-m", "Benchmark.speed", "--compile-only"]
    environment = Settings(bundles=str(kit / "bundles")).environment(kit, bin_folder)
    if subprocess.run(command, env=environment, check=False).returncode != 0:
        raise KitError("every variant of the benchmark must compile")


def _pack(bundle: Path) -> None:
    bundle.with_suffix(".xz").write_bytes(lzma.compress(bundle.read_bytes()))
    bundle.unlink()


def make_kit(bin_folder: Path, output: Path, only: str | None = None) -> int:
    """Puts a kit at `output`, in place of any earlier one, and returns its bytes."""
    has_script = any((output / name).is_file() for name in _SCRIPTS.values())
    is_kit = has_script and (output / "bundles").is_dir()
    if output.exists() and not is_kit and any(output.iterdir()):
        raise KitError(f"{output} holds something other than a kit")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as staging:
        kit = Path(staging, "kit")
        _copy_files(kit, bin_folder)
        if only != "tests":
            _add_benchmark(kit, bin_folder)
        if only != "bench":
            _add_tests(kit, bin_folder)
        for bundle in list(kit.glob("bundles/*.bundle")):
            _pack(bundle)
        size = sum(file.stat().st_size for file in kit.rglob("*") if file.is_file())
        if size >= MAX_BYTES:
            raise KitError(f"the kit must be under {MAX_BYTES} bytes, but has {size}")
        if output.exists():
            output.rename(Path(staging, "earlier"))
        kit.rename(output)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the built programs")
    parser.add_argument("--output", type=Path, required=True, help="the kit's folder")
    parser.add_argument("--only", choices=_SCRIPTS, help="leave the other part out")
    options = parser.parse_args()
    try:
        size = make_kit(options.bin.resolve(), options.output.resolve(), options.only)
    except (KitError, OSError) as error:
        sys.exit(f"error: {error}")
    scripts = [name for name in _SCRIPTS.values() if (options.output / name).exists()]
    commands = " or ".join(f"python3 {name}" for name in scripts)
    print(f"{options.output}: {size / 1e6:.1f} MB; in it, run: {commands}")


if __name__ == "__main__":
    main()
