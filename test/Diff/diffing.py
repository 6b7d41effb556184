"""Runs tile-diff on sources that a test writes."""

import json
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path


def edit(source, *changes):
    """Replaces each piece of text, which must occur, with the one after it."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


@dataclass
class Result:
    status: int
    comparisons: list

    @property
    def differences(self):
        return [x for each in self.comparisons for x in each["differences"]]

    def get_rules(self, *classes):
        return {
            x["rule"] for x in self.differences if not classes or x["class"] in classes
        }


class DiffTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def write_trace(self, name, *launches):
        """Each launch is a kernel's name, its grid and its block."""
        events = [{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "args": {}}]
        for kernel, grid, block in launches:
            arguments = {"stream": 7, "grid": grid, "block": block}
            events.append(
                {"ph": "X", "cat": "kernel", "name": kernel, "args": arguments}
            )
        self.write(name, json.dumps({"schemaVersion": 1, "traceEvents": events}))
        return f"--profile={name}"

    def run_tool(self, *words):
        command = ["tile-diff", *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def compare_files(self, *words):
        process = self.run_tool("--json", *words)
        self.assertIn(process.returncode, (0, 1), process.stderr)
        report = json.loads(process.stdout)
        self.assertEqual(report["verdict"], ("same", "different")[process.returncode])
        return Result(process.returncode, report["comparisons"])

    def compare(self, old, new, *flags):
        return self.compare_files(
            self.write("old", old), self.write("new", new), *flags
        )
