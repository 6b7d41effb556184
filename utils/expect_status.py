"""Runs a command, and succeeds only if it exits with the given status."""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("status", type=int)
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    status = subprocess.call([options.program, *options.arguments])
    if status != options.status:
        outcome = f"died of signal {-status}" if status < 0 else f"exited with {status}"
        sys.exit(f"expected status {options.status}, but {options.program} {outcome}")


if __name__ == "__main__":
    main()
