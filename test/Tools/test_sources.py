# RUN: %python %s %examples
"""The tools on sources as people save them, and on bad ones."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(sys.argv[1])
GEMM = (EXAMPLES / "gemm_bias_relu.mlir").read_text()
ARGUMENTS = ["16x8xf16", "8x8xf16", "8xf32", "16x8xf16"]


def run(*command):
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=False
    )


def kernel(body):
    return f"tile.kernel @k(%X: memref<?xf32>) {{\n{body}\n}}\n"


def without_symbols(report):
    return re.sub(r"symbol '\w+'", "symbol", report)


class SourceTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.folder / "out"

    def save(self, text, name="k.mlir"):
        path = self.folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def succeed(self, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + result.stderr

    def refuse(self, message, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr, message)

    def refuse_source(self, text, message):
        """Every tool refuses, and leaves an older output as it was."""
        source = self.save(text)
        self.output.write_text("older")
        self.refuse(message, "tile-compile", source, "-o", self.output)
        self.refuse(message, "tile-opt", source, "--tile-to-nvvm", "-o", self.output)
        self.refuse(message, "tile-run", source)
        self.assertEqual(self.output.read_text(), "older")
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_saved_on_windows(self):
        # The PTX quotes the file's name and its line numbers.
        source = self.save("// plain\n" + GEMM, "mon noyau é.mlir")
        clean = self.succeed("tile-compile", source, "--emit=ptx")
        self.save("\ufeff// déjà vu\r\n" + GEMM.replace("\n", "\r\n"), source.name)
        self.assertEqual(self.succeed("tile-compile", source, "--emit=ptx"), clean)
        self.succeed("tile-run", source, *ARGUMENTS)

    def test_name_in_another_encoding(self):
        source = self.save(GEMM.encode().replace(b"@gemm_bias_relu", b'@"caf\xe9"'))
        self.succeed("tile-run", source, *ARGUMENTS)
        self.succeed("tile-run", self.save(GEMM, "caf\udce9.mlir"), *ARGUMENTS)

    def test_bytecode(self):
        self.succeed("tile-opt", self.save(GEMM), "--emit-bytecode", "-o", self.output)
        self.assertEqual(
            self.succeed("tile-run", self.output, *ARGUMENTS),
            self.succeed("tile-run", self.save(GEMM), *ARGUMENTS),
        )
        cut = self.save(self.output.read_bytes()[:-40], "cut.mlirbc")
        self.refuse("cut.mlirbc.*error", "tile-compile", cut)

    def test_names_stay_text(self):
        names = ["a b", "a.b", "x\\22); exit; //\\0A", "shared_memory", "é"]
        aliases, definition = GEMM.split("tile.kernel @gemm_bias_relu")
        source = self.save(
            aliases + "".join(f'tile.kernel @"{name}"{definition}' for name in names)
        )
        self.succeed("tile-compile", source, "-o", self.output)
        expected = self.succeed("tile-run", self.save(GEMM), *ARGUMENTS)
        for name in ["a b", "a.b", 'x"); exit; //\n', "shared_memory", "é"]:
            result = self.succeed(
                "tile-run", self.output, f"--entry={name}", *ARGUMENTS
            )
            self.assertEqual(without_symbols(result), without_symbols(expected))

    def test_malformed(self):
        self.refuse_source(GEMM[: len(GEMM) // 2], r"k.mlir:\d+:\d+: error: ")
        self.refuse_source(GEMM.encode("utf-16"), "k.mlir:1:.* must be UTF-8 text")

    def test_op_that_cannot_be_lowered(self):
        body = "\n%x = gpu.thread_id x"
        self.refuse_source(kernel(body), "k.mlir:3:6: error: 'gpu.thread_id' op cannot")

    def test_limits(self):
        self.refuse_source(" " * (4 << 20) + GEMM, "k.mlir: .*at most 4 MiB")
        self.refuse_source("module {" * 100_000, "k.mlir:1:2056: .*more than 256 deep")
        nest = "%c = arith.constant true " + "scf.if %c {\n" * 70 + "}\n" * 70
        self.refuse_source(kernel(nest), r"k.mlir:66:1: error: .*64 regions deep")
        big = "%t = tile.partition %X : !tile.partition<2000000, memref<?xf32>>"
        self.refuse_source(kernel(big), "k.mlir:2:.*at most 1048576 elements")

    def test_depth_without_brackets(self):
        deep = "#map = affine_map<(d) -> (" + "-" * 1_000_000 + "d)>\n"
        self.succeed("tile-compile", self.save(deep + kernel("")), "--emit=ptx")

    def test_no_kernel(self):
        self.refuse("k.mlir.*no 'tile.kernel'", "tile-compile", self.save("// none\n"))

    def test_nested_kernel(self):
        source = self.save(kernel("") + "module {\n" + kernel("") + "}")
        self.refuse("k.mlir:5:1: error: .*top level", "tile-compile", source)

    def test_missing_files(self):
        for tool in ("tile-compile", "tile-opt", "tile-run"):
            self.refuse("absent.mlir.*No such file", tool, self.folder / "absent.mlir")
        nowhere = self.folder / "absent" / "out"
        self.refuse("absent/out", "tile-compile", self.save(GEMM), "-o", nowhere)

    def test_bad_flags(self):
        source = self.save(GEMM)
        unknown = "unknown target 'sm_80'; the targets are sm_90a, sm_120a"
        self.refuse(unknown, "tile-compile", source, "--target=sm_80")
        self.refuse(unknown, "tile-run", source, "--target=sm_80", *ARGUMENTS)
        self.refuse(unknown, "tile-opt", source, "--tile-to-nvvm=target=sm_80")
        self.refuse("--stages must be at least 1", "tile-compile", source, "--stages=0")
        self.refuse("from 1 to 65536", "tile-compile", source, "--stages=4000000000")

    def test_bundle(self):
        source = self.save(GEMM)
        self.succeed("tile-compile", source, "--target=sm_120", "-o", self.output)
        self.assertEqual(
            self.succeed("tile-run", self.output, "--target=sm_120", *ARGUMENTS),
            self.succeed("tile-run", source, "--target=sm_120a", *ARGUMENTS),
        )
        self.refuse("--stages", "tile-run", self.output, "--stages=2", *ARGUMENTS)
        cut = self.save(self.output.read_bytes()[:5000], "cut.bundle")
        self.refuse("cut.bundle", "tile-run", cut, *ARGUMENTS)

    def test_kernel_that_never_ends(self):
        body = """
          scf.while : () -> () {
            tma.sync group
            scf.condition(%c)
          } do {
            scf.yield
          }"""
        text = kernel("%c = arith.constant true" + body)
        result = run(
            "tile-run", self.save(text), "--grid=1", "--step-limit=999", "1xf32"
        )
        self.assertEqual(result.returncode, 3, result.stderr)
        self.assertRegex(result.stderr, "999.*--step-limit")

    def test_demo(self):
        output = self.succeed(sys.executable, EXAMPLES / "demo.py")
        self.assertIn("262144 of 262144 elements match", output)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
