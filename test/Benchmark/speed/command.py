"""Measures TileRing beside its peers. Prints one table, and writes JSON and a plot."""

import argparse
import importlib
import importlib.util
import json
import platform
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from Benchmark.speed import table, timings
from Benchmark.speed.device import Device
from Benchmark.speed.suites import SUITES
from Benchmark.speed.table import Row
from Benchmark.speed.variants import PROGRAMS
from harness.device import TARGETS, NoDeviceError, find_gpus
from harness.settings import Settings

#: Modules with a `measure`. They need both compilers, so the kit leaves them out.
_COMPILER_PARTS = ("counts", "compile_time", "growth")


def _parse_arguments() -> argparse.Namespace:
    has_compiler = Settings.current().may_compile
    parts = [*(_COMPILER_PARTS if has_compiler else ()), *SUITES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        help=f"run only the parts with these in their names: {', '.join(parts)}",
    )
    parser.add_argument(
        "--device",
        choices=["auto", "cuda", "sim"],
        default="auto" if has_compiler else "cuda",
        help="sim checks the results at small sizes (default: %(default)s)",
    )
    parser.add_argument(
        "--target", choices=TARGETS, default=TARGETS[0], help="the simulator's chip"
    )
    parser.add_argument(
        "--size", default="", help="time only the sizes with this in their labels"
    )
    parser.add_argument(
        "--output", type=Path, default=Path(), help="for bench.json and bench.png"
    )
    parser.add_argument(
        "--compile-only",
        action="store_true",
        help="compile every variant for both chips, as the kit needs",
    )
    options = parser.parse_args()
    for name in options.names:
        if not any(name in part for part in parts):
            parser.error(f"no part has '{name}' in its name: {', '.join(parts)}")
    names = options.names or [""]
    options.parts = [part for part in parts if any(name in part for name in names)]
    options.suites = [part for part in options.parts if part in SUITES]
    labels = [work.label for name in options.suites for work in SUITES[name].works]
    if options.size and not any(options.size in label for label in labels):
        parser.error(f"no size has '{options.size}' in its label")
    return options


def _open_device(choice: str, target: str) -> Device | None:
    # Each device has imports that the other's machine may lack.
    if choice == "sim":
        from Benchmark.speed.simulator import Simulator

        return Simulator(target)
    try:
        find_gpus()
    except NoDeviceError as error:
        if choice == "cuda":
            sys.exit(
                f"error: {error}\n--device=sim checks the results in the simulator"
            )
        return None
    from Benchmark.speed.gpu import Gpu

    gpu = Gpu()
    if gpu.target not in TARGETS:
        sys.exit(f"error: the first GPU is {gpu.name}; set CUDA_VISIBLE_DEVICES")
    return gpu


def _measure(options: argparse.Namespace, device: Device | None) -> Iterator[Row]:
    for part in options.parts:
        if part in _COMPILER_PARTS:
            print(f"running {part}", file=sys.stderr, flush=True)
            yield from importlib.import_module(f"Benchmark.speed.{part}").measure()
        elif device is None:
            yield from timings.judge(part, [])
        elif options.device == "sim":
            yield from timings.measure(device, part, [SUITES[part].small])
        elif works := [w for w in SUITES[part].works if options.size in w.label]:
            yield from timings.measure(device, part, works)


def _report(rows: list[Row], device: Device | None, folder: Path) -> None:
    setting = {
        "device": f"{device.target} on {device.name}" if device else "no GPU",
        "host": f"{platform.machine()}, Python {platform.python_version()}",
    }
    if triton := sys.modules.get("triton"):
        setting["triton"] = f"Triton {triton.__version__}"
    rows = sorted(rows, key=lambda row: row.figure == timings.SHARES)
    title = "; ".join(setting.values())
    print(title, table.render(rows), sep="\n\n")
    files = [folder / "bench.json", folder / "bench.png"]
    document = {**setting, "rows": [asdict(row) for row in rows]}
    files[0].write_text(json.dumps(document, indent=1), encoding="utf-8")
    files[1].unlink(missing_ok=True)
    if importlib.util.find_spec("matplotlib"):
        from Benchmark.speed import plot

        plot.draw(rows, title, files[1])
    else:
        print("no plot, for lack of matplotlib")
    print("wrote", " and ".join(str(file) for file in files if file.exists()))


def main() -> None:
    options = _parse_arguments()
    if options.compile_only:
        for program in map(PROGRAMS.__getitem__, options.suites):
            for target in TARGETS:
                for variant in program.select(target):
                    program.compile(variant, target)
        return
    options.output.mkdir(parents=True, exist_ok=True)
    device = _open_device(options.device, options.target) if options.suites else None
    rows = []
    try:
        for row in _measure(options, device):
            rows.append(row)
    finally:
        # A fault or Ctrl-C must not lose what has been measured.
        _report(rows, device, options.output)
    sys.exit(any(row.has_failed for row in rows))
