"""Runs fuzz targets one after the other, and stops at the first finding."""

import argparse
import subprocess
import sys
from pathlib import Path

import corpus


def fuzz(target, build, seconds):
    """Returns whether the run ended without a finding."""
    folder = build / "fuzz" / target
    inputs = folder / "corpus"
    inputs.mkdir(parents=True, exist_ok=True)
    corpus.write_seeds(target, inputs)
    corpus.write_dictionary(target, folder / "dictionary")
    command = [
        build / "bin" / f"tilering-fuzz-{target}",
        f"-artifact_prefix={folder}/",
        f"-dict={folder / 'dictionary'}",
        f"-max_total_time={seconds}",
        "-max_len=8192",
        # An input of that length has no reason to come near these.
        "-timeout=5",
        "-malloc_limit_mb=64",
        "-print_final_stats=1",
        inputs,
    ]
    return subprocess.run(command).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="has TILERING_BUILD_FUZZERS on")
    parser.add_argument("targets", nargs="+", choices=corpus.SEEDS)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error(f"--seconds must be at least 1, but is {options.seconds}")
    for target in options.targets:
        if not fuzz(target, options.build, options.seconds):
            sys.exit(f"error: the {target} fuzzer failed")


if __name__ == "__main__":
    main()
