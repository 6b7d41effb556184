"""Prints the counts of a kernel's machine code, and the paths behind them.

Options that are not listed here go to tile-compile.
"""

import argparse
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness.sass import Function, Instruction, Trip, analyze, disassemble, parse

_PARTS = ("main", "producer", "epilogue")


def _read_listing(file: Path, flags: list[str]) -> str:
    if file.suffix == ".mlir":
        command = ["tile-compile", str(file), *flags, "--emit=cubin", "-o", "-"]
        return disassemble(subprocess.check_output(command))
    if flags:
        raise ValueError(f"only a .mlir file takes {' '.join(flags)}")
    contents = file.read_bytes()
    is_cubin = contents.startswith(b"\x7fELF")
    return disassemble(contents) if is_cubin else contents.decode()


def _print_trip(title: str, trip: Trip) -> None:
    print(
        f"{title} at {trip.path[0].address:04x}: {len(trip.path)} instructions, "
        f"{trip.shortest} to {trip.longest} on other ways"
    )
    opcodes = Counter(
        each.opcode if "MMA." in each.opcode else each.opcode.partition(".")[0]
        for each in trip.path
    )
    print("  " + ", ".join(f"{count} {name}" for name, count in opcodes.most_common()))
    print(f"  copies: {trip.copies}; block-wide barriers: {trip.block_barriers}")
    if any("GMMA." in name for name in opcodes):
        answer = "yes" if trip.keeps_product_in_flight else "no"
        print(f"  a product in flight across the back edge: {answer}")
        if trip.exponentials:
            share = f"{trip.overlapped_exponentials} of {trip.exponentials}"
            print(f"  MUFU.EX2 while a product is in flight: {share}")


def _print_function(function: Function, parts: list[str]) -> None:
    report = analyze(function)
    print(
        f"{function.name}: {report.calls} calls, "
        f"{report.local_accesses} accesses to local memory"
    )
    paths: dict[str, list[Instruction]] = {}
    if report.product_loops:
        _print_trip("main loop", report.main)
        for trip in report.product_loops[1:]:
            _print_trip("another loop of products", trip)
        print(f"epilogue: {len(report.epilogue)} instructions")
        paths |= {"main": report.main.path, "epilogue": report.epilogue}
    if report.producer:
        _print_trip("producer loop", report.producer)
        paths["producer"] = report.producer.path
    for part in parts:
        print(f"\n{part}:", *paths.get(part, ["none"]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m harness.sass", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("file", type=Path, help="a .mlir file, a cubin or a listing")
    parser.add_argument("--function", help="by default, all but the general variants")
    parser.add_argument(
        "--path",
        choices=_PARTS,
        action="append",
        default=[],
        help="also print these instructions, in the order in which they run",
    )
    options, flags = parser.parse_known_args()
    try:
        functions = parse(_read_listing(options.file, flags))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    names = [name for name in functions if not name.endswith("_general")]
    if options.function:
        names = [name for name in functions if name == options.function]
    if not names:
        sys.exit(f"error: no such function; the file has {list(functions)}")
    for name in names:
        _print_function(functions[name], options.path)


if __name__ == "__main__":
    main()
