"""Runs lit with the given arguments, and closes with `N passed, N failed`."""

import json
import sys
import tempfile
from pathlib import Path

import lit.main

PASSED = {"PASS", "FLAKYPASS", "XFAIL"}
SKIPPED = {"UNSUPPORTED"}


def summarize(codes: list[str]) -> str:
    passed = sum(code in PASSED for code in codes)
    skipped = sum(code in SKIPPED for code in codes)
    summary = f"{passed} passed, {len(codes) - passed - skipped} failed"
    return f"{summary}, {skipped} skipped" if skipped else summary


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        sys.argv += ["--succinct", "--verbose", f"--output={report}"]
        try:
            lit.main.main()
        finally:
            # lit writes no report if it cannot start, and has then said why.
            if report.exists():
                tests = json.loads(report.read_bytes())["tests"]
                print(summarize([test["code"] for test in tests]))


if __name__ == "__main__":
    main()
