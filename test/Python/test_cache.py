# RUN: %python %s
"""The cache on disk: its keys, damage, races, and what a hit may not do."""

import dataclasses
import math
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

from tilering import _build, _cache, _ir, _toolkit
from tilering._errors import CompileError, CompileWarning

IDLE = "tile.kernel @idle() {}"
UNPROVED = (Path(__file__).parents[1] / "Dialect/Ring/Proof/unknown.mlir").read_text()
HERE = _ir.Location("kernel.py", 1, 1)
F32 = _ir.Scalar("f32")


def graph(value=1.0, operand=0, location=HERE):
    constants = [
        _ir.Op(
            "arith.constant",
            HERE,
            [],
            [_ir.Value(F32)],
            {"value": _ir.Number(value, F32)},
        )
        for _ in range(2)
    ]
    negation = _ir.Op(
        "arith.negf", location, constants[operand].results, [_ir.Value(F32)]
    )
    body = _ir.Block([], [*constants, negation, _ir.Op("tile.return", HERE)])
    attributes = {"sym_name": "k", "function_type": _ir.FunctionType(())}
    return _ir.Op("tile.kernel", HERE, attributes=attributes, regions=[body])


def build(source=IDLE, **options):
    return _build.build(source, **{"target": "sm_90a", **options})


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é")))
        self.cache = self.folder / "cache"
        self.enterContext(
            mock.patch.dict(os.environ, TILERING_CACHE_DIR=str(self.cache))
        )
        self.compile = self.enterContext(
            mock.patch.object(_build, "_compile", wraps=_build._compile)
        )

    def assert_compiled_once(self, make_source=lambda: IDLE, **options):
        self.compile.reset_mock()
        self.assertEqual(
            build(make_source(), **options), build(make_source(), **options)
        )
        self.assertEqual(self.compile.call_count, 1)

    def test_text_and_options_are_in_the_key(self):
        self.assert_compiled_once()
        self.assert_compiled_once(lambda: "\n" + IDLE)
        self.assert_compiled_once(name="other.mlir")
        self.assert_compiled_once(target="sm_120a")
        self.assert_compiled_once(stages=2)
        self.assert_compiled_once(warp_specialize=False)

    def test_whole_graph_is_in_the_key(self):
        self.assert_compiled_once(graph)
        self.assert_compiled_once(lambda: graph(operand=1))
        for value in (0.0, -0.0, math.nan, -math.nan):
            self.assert_compiled_once(lambda value=value: graph(value))
        for change in ({"line": 2}, {"caller": HERE}):
            location = dataclasses.replace(HERE, **change)
            self.assert_compiled_once(lambda at=location: graph(location=at))

    def test_compiler_and_toolkit_are_in_the_key(self):
        self.assert_compiled_once()
        with mock.patch.object(_cache, "compiler_id", return_value="another"):
            self.assert_compiled_once()
        for name in ("find_ptxas", "find_libdevice"):
            file = self.folder / name
            script = f'#!/bin/sh\nexec "{_toolkit.find_ptxas()}" "$@"\n'
            with mock.patch.object(_toolkit, name, return_value=file):
                for contents in (script, script + "# An upgrade.\n"):
                    file.write_text(contents)
                    file.chmod(0o755)
                    self.assert_compiled_once()

    def test_damaged_entry_is_rebuilt(self):
        bundle = build()
        (entry,) = self.cache.iterdir()
        good = entry.read_bytes()
        for damage in (b"", good[:-1], good.replace(b"idle", b"idol")):
            entry.write_bytes(damage)
            self.assert_compiled_once()
            self.assertEqual(build(), bundle)

    def test_error_leaves_no_entry(self):
        with self.assertRaises(CompileError):
            build("nonsense")
        self.assertFalse(self.cache.exists())

    def test_hit_warns_again(self):
        # The file's first kernel, whose schedule is not proved.
        text = UNPROVED[: UNPROVED.index("tile.kernel @other")]
        seen = []
        for _ in range(2):
            with warnings.catch_warnings(record=True, action="always") as caught:
                build(text, name="ring.mlir")
            seen.append(
                [(w.category, w.filename, w.lineno, str(w.message)) for w in caught]
            )
        self.assertEqual(self.compile.call_count, 1)
        self.assertEqual(seen[0], seen[1])
        ((category, file, line, message),) = seen[0]
        self.assertEqual((category, file), (CompileWarning, "ring.mlir"))
        self.assertIn("tma.sync", text.splitlines()[line - 1])
        self.assertRegex(message, r"^cannot show that .*\nring.mlir:\d+:\d+: note: ")

    def test_unwritable_folder(self):
        self.cache.write_text("a file is in the way")
        self.assertIn(b"idle", build())

    def test_failed_write_leaves_the_old_entry(self):
        key = _cache.key("winner")
        _cache.write(key, b"old")
        with mock.patch.object(Path, "replace", side_effect=OSError):
            _cache.write(key, b"new")
        self.assertEqual(_cache.read(key), b"old")
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_default_folder(self):
        os.environ.update(TILERING_CACHE_DIR="", XDG_CACHE_HOME=str(self.folder))
        key = _cache.key("winner")
        _cache.write(key, b"")
        self.assertTrue((self.folder / "tilering/kernels" / key).is_file())

    def test_hit_does_not_load_the_compiler(self):
        bundle = build()
        script = f"""
import sys
sys.modules["tilering._compiler"] = None
from tilering import _build
sys.stdout.buffer.write(_build.build({IDLE!r}, target="sm_90a"))"""
        self.assertEqual(
            subprocess.check_output([sys.executable, "-c", script]), bundle
        )

    def test_eight_processes(self):
        script = f"""
import os, sys
from tilering import _build, _cache
sys.stdin.read()
sys.stdout.buffer.write(_build.build({IDLE!r}, target="sm_90a"))
for _ in range(20):
    _cache.write("shared", os.urandom(1) * 200_000)
    assert len(set(_cache.read("shared"))) == 1"""
        command = [sys.executable, "-c", script]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes = [
            self.enterContext(subprocess.Popen(command, **pipes)) for _ in range(8)
        ]
        for process in processes:
            process.stdin.close()
        bundles = {process.stdout.read() for process in processes}
        self.assertEqual([process.wait() for process in processes], [0] * 8)
        self.assertEqual(bundles, {build()})
        self.compile.assert_not_called()
        self.assertEqual(len(list(self.cache.iterdir())), 2)


if __name__ == "__main__":
    unittest.main()
