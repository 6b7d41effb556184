# RUN: %python %s %build_root %cmake
"""The binaries of the wheel, and the commands that pip installs."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tilering import _compiler

BUILD, CMAKE = sys.argv[1:]
ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/transpose.mlir"
COMMANDS = ["tile-compile", "tile-launch", "tile-opt", "tile-run", "tile-sim"]

USE_TILERING = f"""
from pathlib import Path
from tilering import _build, _runtime
text = Path({str(EXAMPLE)!r}).read_text()
assert "ptx_kernel" in _build.lower(text, "llvm", target="sm_90a")
"""
USE_TRITON = """
from triton._C.libtriton import ir, llvm
context = ir.context()
ir.load_dialects(context)
assert "module" in str(ir.builder(context).create_module())
llvm.init_targets()
kernel = 'target triple = "nvptx64-nvidia-cuda"\\ndefine void @f() { ret void }'
ptx = llvm.translate_to_asm(kernel, "nvptx64-nvidia-cuda", "sm_90a", "", [], True, False)
assert ".target sm_90a" in ptx
"""


def output(*command):
    return subprocess.check_output(command, text=True)


class InstalledTest(unittest.TestCase):
    """What CMake gives the wheel, in a folder of its own."""

    @classmethod
    def setUpClass(cls):
        prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory(" é")))
        output(CMAKE, "--install", BUILD, "--component", "python", "--prefix", prefix)
        cls.package = prefix / "tilering"
        cls.modules = list(cls.package.glob("*.so"))
        cls.library = cls.package / "lib/libTileRing.so"
        cls.programs = [cls.package / "bin" / name for name in COMMANDS]

    def exports(self, file):
        return output("llvm-nm", "-DUCj", file).splitlines()

    def test_nothing_needs_an_llvm(self):
        for file in [self.library, *self.modules, *self.programs]:
            with self.subTest(file.name):
                self.assertNotRegex(output("ldd", file), "LLVM|MLIR|not found")

    def test_compiler_is_shared(self):
        for name in (
            "bin/tile-compile",
            "bin/tile-opt",
            "bin/tile-run",
            "_compiler*.so",
        ):
            (file,) = self.package.glob(name)
            self.assertRegex(
                output("ldd", file), f"libTileRing.so => {re.escape(str(self.package))}"
            )

    def test_licenses(self):
        phrases = {"nanobind": "Redistribution and use", "robin-map": "MIT License"}
        if Path("/usr/share/doc/llvm-22-dev/copyright").exists():
            phrases |= {"LLVM": "LLVM Exceptions", "Apache-2.0": "Apache License"}
            phrases |= {"zstd": "BSD-3-clause"}
        for name, phrase in phrases.items():
            self.assertIn(phrase, (self.package / f"licenses/{name}.txt").read_text())

    def test_llvm_is_hidden(self):
        exports = self.exports(self.library)
        self.assertIn("tileRingModuleCompile", exports)
        ours = re.compile(r"(mlir|tileRing)[A-Z]\w*$|tilering::tools::")
        self.assertEqual([name for name in exports if not ours.match(name)], [])
        self.assertCountEqual(
            [self.exports(module) for module in self.modules],
            [["PyInit__compiler"], ["PyInit__runtime"]],
        )


class EnvironmentTest(unittest.TestCase):
    def test_commands(self):
        for name in COMMANDS:
            command = Path(sys.executable).with_name(name)
            self.assertIn(f"USAGE: {name}", output(command, "--help"))

    def test_users_ptxas_wins(self):
        command = [Path(sys.executable).with_name("tile-compile"), EXAMPLE]
        self.assertIn("tilering-bundle", output(*command))
        run = subprocess.run(
            [*command, "--ptxas=absent"], capture_output=True, text=True
        )
        self.assertEqual(run.returncode, 1)
        self.assertIn("cannot find ptxas at 'absent'", run.stderr)

    def test_beside_triton(self):
        for first, second in [(USE_TRITON, USE_TILERING), (USE_TILERING, USE_TRITON)]:
            script = first + second + first + "print('done')"
            self.assertEqual(output(sys.executable, "-c", script), "done\n")

    def test_import_leaves_the_compiler_unloaded(self):
        script = "import sys, tilering; print(*sys.modules)"
        modules = output(sys.executable, "-c", script).split()
        self.assertIn("tilering", modules)
        self.assertNotIn("tilering._compiler", modules)

    def test_stubs_match_the_module(self):
        stub = (ROOT / "python/tilering/_compiler.pyi").read_text()
        methods = [name for name in dir(_compiler.Context) if not name.startswith("_")]
        self.assertCountEqual(re.findall(r"def (\w+)", stub), methods)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
