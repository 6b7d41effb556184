# RUN: %python %s
"""Compiles MLIR text from Python: outputs, diagnostics, threads and the toolkit."""

import json
import linecache
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from tilering import _build, _diagnostics, _ir, _toolkit
from tilering._errors import CompileError

GEMM = (Path(__file__).parents[2] / "examples/gemm_bias_relu.mlir").read_text()
IDLE = "tile.kernel @idle() {}"
SINE = """tile.kernel @sine(%X: memref<f32>) {
  %x = memref.load %X[] : memref<f32>
  %y = math.sin %x : f32
  memref.store %y, %X[] : memref<f32>
}"""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é")))
        cache = {"TILERING_CACHE_DIR": str(self.folder / "cache")}
        self.enterContext(mock.patch.dict(os.environ, cache))

    def error(self, text, **options):
        with self.assertRaises(CompileError) as caught:
            _build.build(text, **{"target": "sm_90a", **options})
        return str(caught.exception)


class OutputTest(InFolder):
    def test_bundle_is_that_of_the_tool(self):
        flags = ["--target=sm_120a", "--stages=2", "--warp-specialize=false"]
        expected = subprocess.check_output(
            ["tile-compile", "-", *flags], input=GEMM.encode()
        )
        bundle = _build.build(
            GEMM, target="sm_120a", stages=2, warp_specialize=False, name="<stdin>"
        )
        self.assertEqual(json.loads(bundle), json.loads(expected))

    def test_levels(self):
        for level, present, absent in [
            ("tile", "tile.load", "ring."),
            ("ring", "ring.acquire", "mbarrier"),
            ("tma", "tma.arrive", "ring.acquire"),
            ("nvvm", "nvvm.wgmma", "tile.kernel"),
            ("llvm", "define ptx_kernel", "gpu.module"),
        ]:
            with self.subTest(level):
                text = _build.lower(GEMM, level, target="sm_90a", stages=2)
                self.assertIn(present, text)
                self.assertNotIn(absent, text)

    def test_precise_function_finds_libdevice(self):
        self.assertNotIn(
            "declare float @__nv", _build.lower(SINE, "llvm", target="sm_90a")
        )

    def test_threads_compile_at_once(self):
        def lower(index):
            return _build.lower(GEMM, "ring", target="sm_90a", stages=2 + index % 2)

        with ThreadPoolExecutor(4) as pool:
            texts = list(pool.map(lower, range(4)))
        self.assertEqual(texts, [lower(0), lower(1)] * 2)

    def make_waiting_ptxas(self):
        """Returns a pipe, and a ptxas that waits for what is written to it."""
        pipe, ptxas = self.folder / "pipe", self.folder / "ptxas"
        os.mkfifo(pipe)
        ptxas.write_text('#!/bin/sh\ncat "${0%/*}/pipe"\n')
        ptxas.chmod(0o755)
        return pipe, ptxas

    def test_other_threads_run_meanwhile(self):
        pipe, ptxas = self.make_waiting_ptxas()
        errors = []
        with mock.patch.object(_toolkit, "find_ptxas", return_value=ptxas):
            thread = threading.Thread(target=lambda: errors.append(self.error(IDLE)))
            thread.start()
            pipe.write_text("no version\n")
            thread.join()
        self.assertIn("gives no version of ptxas", errors[0])

    def test_limited_address_space(self):
        script = f"""
import resource
from tilering import _build
resource.setrlimit(resource.RLIMIT_AS, (1 << 31, 1 << 31))
print(_build.lower({IDLE!r}, "llvm", target="sm_90a"))"""
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertIn("@tile_idle", output)

    def test_signal_handlers_survive(self):
        script = f"""
import signal
from tilering import _build
signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
_build.build({IDLE!r}, target="sm_90a")
signal.raise_signal(signal.SIGUSR1)"""
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(output, "handled\n")

    def test_a_crash_of_the_compiler_is_an_error(self):
        # No input is known to crash it, so its thread is aborted while it waits.
        pipe, ptxas = self.make_waiting_ptxas()
        script = f"""
import ctypes, faulthandler, os, pathlib, resource, signal, threading
from unittest import mock
import tilering as tr
def abort_the_compiler():
    with open({str(pipe)!r}, "w"):
        ours = [thread.native_id for thread in threading.enumerate()]
        (compiler,) = set(map(int, os.listdir("/proc/self/task"))).difference(ours)
        ctypes.CDLL(None).tgkill(os.getpid(), compiler, signal.SIGABRT)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
faulthandler.enable()
threading.Thread(target=abort_the_compiler).start()
with mock.patch("tilering._toolkit.find_ptxas", lambda: pathlib.Path({str(ptxas)!r})):
    try:
        tr.compile({IDLE!r})
    except tr.CompileError as error:
        print(error)
print(tr.compile({IDLE!r}), flush=True)
os.abort()"""
        command = [sys.executable, "-c", script]
        run = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertRegex(run.stdout, "<string>:.* error: the compiler has crashed")
        self.assertIn("<compiled kernel idle", run.stdout)
        # The process has its own handler back.
        self.assertEqual(run.stderr.count("Fatal Python error: Aborted"), 1)


class DiagnosticTest(InFolder):
    def test_error_quotes_the_text_and_has_notes(self):
        text = "tile.kernel @k(%a: f32) {\r\n\t%b = arith.negf %a : f16\r\n}"
        self.assertRegex(
            self.error(text, name="my é.mlir"),
            r"^my é.mlir:2:18: error: use of value '%a' .*\n"
            r"\t%b = arith.negf %a : f16\n"
            r"\t {16}\^\n"
            r"my é.mlir:1:16: note: prior use here\n",
        )

    def test_variants_do_not_repeat_an_error(self):
        self.assertEqual(self.error(GEMM, stages=16).count("error:"), 1)

    def test_quote_reads_notebook_cells(self):
        cell = ["s = 'é'; fail()\n", "helper()\n"]
        self.enterContext(
            mock.patch.dict(linecache.cache, {"<1>": (0, None, cell, "<1>")})
        )
        location = _ir.Location("<1>", 1, 11, _ir.Location("<1>", 2, 1))
        self.assertEqual(
            _diagnostics.quote(location, "error", "no").splitlines(),
            [
                "<1>:1:11: error: no",
                "s = 'é'; fail()",
                "         ^",
                "<1>:2:1: note: called from",
                "helper()",
                "^",
            ],
        )

    def test_bad_input(self):
        for text, message in [
            ("", "kernel.mlir: error: there is no 'tile.kernel'"),
            ("a\0", "kernel.mlir:1:2: error: .* zero byte"),
            ("(" * 257, "kernel.mlir:1:257: error: brackets are nested"),
            (" " * (5 << 20), "kernel.mlir: error: .* at most 4 MiB"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.error(text), message)

    def test_long_chain_of_locations(self):
        links = (f"#a{i + 1} = loc(callsite(#a0 at #a{i}))" for i in range(20_000))
        lines = [
            '#a0 = loc("a.py":1:1)',
            *links,
            '"arith.addf"() : () -> () loc(#a20000)',
        ]
        self.assertRegex(self.error("\n".join(lines)), "^a.py:1:1: error: ")

    def test_bad_options(self):
        self.assertRegex(self.error(IDLE, target="sm_1"), "sm_1.*sm_90a")
        for stages in (0, -1, 2**32):
            self.assertIn(f"but is {stages}", self.error(IDLE, stages=stages))
        with self.assertRaisesRegex(ValueError, "the level must be one of"):
            _build.lower(IDLE, "bundle", target="sm_90a")
        with self.assertRaisesRegex(TypeError, "not bytes"):
            _build.build(IDLE.encode(), target="sm_90a")


class ToolkitTest(InFolder):
    def hide_toolkits(self):
        self.enterContext(mock.patch.object(sys, "path", [str(self.folder)]))
        self.enterContext(mock.patch.object(_toolkit, "_SYSTEM_ROOT", self.folder))
        os.environ.update(
            PATH=str(self.folder / "path/bin"), CUDA_HOME="", CUDA_PATH=""
        )

    def install(self, root):
        ptxas = self.folder / root / "bin/ptxas"
        ptxas.parent.mkdir(parents=True)
        ptxas.touch(0o755)
        return ptxas

    def test_each_place_wins_over_the_one_before(self):
        self.hide_toolkits()
        os.environ["CUDA_HOME"] = str(self.folder / "home")
        for root in (".", "path", "home", "nvidia/cu13"):
            self.assertEqual(self.install(root), _toolkit.find_ptxas())

    def test_missing_ptxas_stops_only_a_bundle(self):
        _build.lower(IDLE, "tile", target="sm_90a")  # Imports the compiler.
        self.hide_toolkits()
        self.assertIn("pip install nvidia-cuda-nvcc", self.error(IDLE))
        self.assertIn("@tile_idle", _build.lower(IDLE, "llvm", target="sm_90a"))

    def test_missing_libdevice_stops_only_its_callers(self):
        with mock.patch.object(_toolkit, "find_libdevice", lambda: self.folder / "no"):
            self.assertRegex(self.error(SINE), "^kernel.mlir:3:8: error: .*nvidia-nvvm")
            self.assertIn(b"idle", _build.build(IDLE, target="sm_90a"))


if __name__ == "__main__":
    unittest.main()
