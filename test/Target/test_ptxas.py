# RUN: %python %s %examples/gemm_bias_relu.mlir %ptxas
"""What ptxas says comes back as diagnostics on the kernel."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import harness

EXAMPLE, PTXAS = sys.argv[1:]

# Runs the real ptxas on edited PTX, and edits what it prints.
WRAPPER = """#!{python}
import pathlib, subprocess, sys
for argument in sys.argv[1:]:
    if argument.endswith(".ptx"):
        ptx = pathlib.Path(argument)
        ptx.write_text(ptx.read_text().replace(*{ptx_edit!r}))
run = subprocess.run([{ptxas!r}, *sys.argv[1:]], text=True, capture_output=True)
print((run.stdout + run.stderr).replace(*{log_edit!r}))
sys.exit(run.returncode)
"""


class PtxasTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.folder / "out.bundle"

    def compile(self, *flags, status, source=EXAMPLE):
        command = ["tile-compile", source, "-o", self.output, *flags]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, status, run.stderr)
        self.assertEqual(self.output.exists(), status == 0)
        return run.stderr

    def wrap(self, ptx_edit=("", ""), log_edit=("", "")):
        wrapper = self.folder / "my ptxas"
        wrapper.write_text(
            WRAPPER.format(
                python=sys.executable, ptxas=PTXAS, ptx_edit=ptx_edit, log_edit=log_edit
            )
        )
        wrapper.chmod(0o755)
        return f"--ptxas={wrapper}"

    def test_missing(self):
        for name in (self.folder / "absent", "no-such-ptxas", self.folder):
            log = self.compile(f"--ptxas={name}", status=1)
            self.assertIn(f"error: cannot find ptxas at '{name}'", log)

    def test_ptx_needs_none(self):
        self.assertEqual(self.compile("--ptxas=absent", "--emit=ptx", status=0), "")

    def test_another_program(self):
        self.assertIn("gives no version", self.compile("--ptxas=true", status=1))

    def test_error(self):
        log = self.compile(self.wrap(("elect.sync", "erect.sync")), status=1)
        self.assertRegex(log, r"gemm_bias_relu.mlir:\d+:1: error: ptxas: .*erect")

    def test_note(self):
        edit = ("2d.shared::cta.global", "2d.shared::cluster.global")
        log = self.compile("--target=sm_120a", self.wrap(edit), status=0)
        self.assertRegex(log, r"mlir:\d+:1: warning: ptxas: \(C7506\)")

    def test_smaller_register_pool(self):
        log = self.compile(self.wrap(log_edit=("Used 168", "Used 160")), status=1)
        self.assertRegex(log, r"error: the roles' registers assume .* 168, but .* 160")

    def test_spill(self):
        source = self.folder / "crowded.mlir"
        source.write_text(harness.with_hints(Path(EXAMPLE).read_text(), warps=4))
        log = self.compile("--target=sm_120a", status=0, source=source)
        self.assertRegex(log, r"crowded.mlir:\d+:1: warning: ptxas spills \d+ bytes")

    def test_old_version(self):
        old = self.wrap(log_edit=(", V13.3.", ", V13.2."))
        self.assertRegex(
            self.compile(old, status=0),
            r"warning: ptxas 13\.2\..*wgmma.*13\.3 or newer",
        )
        self.assertIn('"ptxas_version": "13.2.', self.output.read_text())
        # These keep no wgmma in flight.
        self.assertEqual(self.compile(old, "--stages=1", status=0), "")
        self.assertEqual(self.compile(old, "--target=sm_120a", status=0), "")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
