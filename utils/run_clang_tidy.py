"""Runs clang-tidy on a build's sources, except those that have already passed.

A pass is remembered under a key of everything that decides it, with the
checkout's own path left out, so that all checkouts share one cache.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = CACHE_HOME / "tilering" / "clang-tidy"


@dataclass(frozen=True)
class Compilation:
    directory: str
    source: Path
    arguments: tuple[str, ...]


def read_compilations(build: Path) -> list[Compilation]:
    """The commands that compile sources, other than generated ones."""
    return [
        Compilation(entry["directory"], source, tuple(shlex.split(entry["command"])))
        for entry in json.loads((build / "compile_commands.json").read_bytes())
        if not (source := Path(entry["file"])).resolve().is_relative_to(build.resolve())
    ]


def without_precompiled_header(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Drops `-Xclang -include-pch -Xclang FILE`. CMake also passes its text."""
    if "-include-pch" not in arguments:
        return arguments
    position = arguments.index("-include-pch")
    return arguments[: position - 1] + arguments[position + 3 :]


def scan_inputs(compilation: Compilation) -> list[str]:
    """The source and every file that it includes."""
    arguments = without_precompiled_header(compilation.arguments)
    scan = subprocess.check_output(
        ["clang-scan-deps", "--format=experimental-full", "--", *arguments],
        cwd=compilation.directory,
    )
    return [
        path
        for unit in json.loads(scan)["translation-units"]
        for command in unit["commands"]
        for path in command["file-deps"]
    ]


def relative_to_checkout(text: bytes) -> bytes:
    return text.replace(bytes(Path.cwd()), b".")


@functools.cache
def hash_file(path: str) -> bytes:
    # The header that CMake generates for precompiling names absolute paths.
    return hashlib.sha256(relative_to_checkout(Path(path).read_bytes())).digest()


def compute_key(compilation: Compilation) -> str:
    parts = [
        hash_file(__file__),
        subprocess.check_output(["clang-tidy", "--version"]),
        subprocess.check_output(
            ["clang-tidy", "--dump-config", compilation.source, "--"]
        ),
        *map(os.fsencode, compilation.arguments),
    ]
    for path in scan_inputs(compilation):
        parts += [os.fsencode(path), hash_file(path)]
    return hashlib.sha256(relative_to_checkout(b"\0".join(parts))).hexdigest()


def check(compilation: Compilation, build: Path) -> str:
    """Returns "cached", "clean" or "failed", and prints any findings."""
    try:
        marker = CACHE / compute_key(compilation)
    except subprocess.CalledProcessError:
        return "failed"  # The tool has said why, such as a missing header.
    if marker.exists():
        return "cached"

    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", build, compilation.source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if result.returncode != 0:
        sys.stdout.buffer.write(result.stdout)
        sys.stdout.flush()
        return "failed"
    marker.touch()
    return "clean"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds compile_commands.json")
    parser.add_argument(
        "paths", type=Path, nargs="*", default=[Path()], help="check only below these"
    )
    options = parser.parse_args()

    compilations = [
        compilation
        for compilation in read_compilations(options.build)
        if any(
            compilation.source.resolve().is_relative_to(path.resolve())
            for path in options.paths
        )
    ]
    if not compilations:
        sys.exit("clang-tidy: the build compiles no file below the given paths")

    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda c: check(c, options.build), compilations))

    print(
        f"clang-tidy: {outcomes.count('clean')} clean, "
        f"{outcomes.count('cached')} cached, {outcomes.count('failed')} with errors"
    )
    sys.exit("failed" in outcomes)


if __name__ == "__main__":
    main()
