# RUN: %python %s
"""The instructions that arithmetic becomes, and when it needs libdevice."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNEL = """!tiles = !tile.partition<128, memref<?xf32>>
!t = tensor<128xf32>
tile.kernel @k(%X: memref<?xf32>, %Y: memref<?xf32>) {{
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %i = gpu.block_id x
  %x = tile.load %x_tiles[%i] : !tiles
  {ops}
  tile.store %y, %y_tiles[%i] via threads : !tiles
}}
"""
EXP = "%y = math.exp %x : !t"


class ArithmeticTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_tool(self, *command, status=0):
        run = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr if status else run.stdout

    def compile(self, ops, *flags, status=0):
        (self.folder / "k.mlir").write_text(KERNEL.format(ops=ops))
        return self.run_tool("tile-compile", "k.mlir", *flags, status=status)

    def assert_becomes(self, ops, expected):
        """Checks all floating-point instructions of the SASS, in any order."""
        for target in ("sm_90a", "sm_120a"):
            flags = [f"--target={target}", "--libdevice=missing", "--emit=cubin"]
            self.compile(ops, *flags, "-o", "k.cubin")
            sass = self.run_tool("nvdisasm", "-c", "k.cubin")
            found = re.findall(r"\b(MUFU\.\w+|F(?:ADD|FMA|MUL|SETP)|CALL)\b", sass)
            self.assertCountEqual(found, expected.split(), f"{ops} on {target}")

    def test_fast_functions_are_bare_instructions(self):
        for name, expected in {
            "exp2": "MUFU.EX2",
            "exp": "FMUL MUFU.EX2",
            "log2": "MUFU.LG2",
            "log": "MUFU.LG2 FMUL",
            # The unit takes its angle in turns.
            "sin": "FMUL MUFU.SIN",
            "cos": "FMUL MUFU.COS",
            "tanh": "MUFU.TANH",
            "rsqrt": "MUFU.RSQ",
            "sqrt": "MUFU.SQRT",
        }.items():
            self.assert_becomes(f"%y = math.{name} %x fastmath<afn> : !t", expected)
        self.assert_becomes(
            "%y = arith.divf %x, %x fastmath<arcp> : !t", "MUFU.RCP FMUL"
        )

    def test_only_contraction_fuses(self):
        ops = "%p = arith.mulf %x, %x {} : !t\n%y = arith.addf %p, %x {} : !t"
        contract = "fastmath<contract>"
        self.assert_becomes(ops.format(contract, contract), "FFMA")
        for flags in [("", ""), (contract, ""), ("", contract)]:
            self.assert_becomes(ops.format(*flags), "FMUL FADD")

    def test_nothing_of_libdevice_is_left_over(self):
        ptx = self.compile(EXP, "--emit=ptx")
        self.assertIn("ex2.approx", ptx)
        self.assertNotRegex(ptx, r"__nv|\.func|\.global \.align")

    def test_unusable_libdevice(self):
        (self.folder / "empty.ll").touch()
        self.run_tool("llvm-as", "empty.ll", "-o", "empty.bc")
        for path, reason in [
            ("missing.bc", "No such file or directory"),
            ("k.mlir", "Invalid bitcode signature"),
            ("empty.bc", "it has no such function"),
        ]:
            self.assertIn(
                "k.mlir:8:8: error: cannot load '__nv_expf' from libdevice at "
                f"'{path}': {reason}",
                self.compile(EXP, f"--libdevice={path}", status=1),
            )

    def test_another_libdevice(self):
        (self.folder / "mine.ll").write_text(
            "define float @__nv_expf(float %x) { ret float 1.5 }"
        )
        self.run_tool("llvm-as", "mine.ll", "-o", "mine.bc")
        ir = self.compile(EXP, "--libdevice=mine.bc", "--emit=llvm")
        self.assertRegex(ir, rf"st\.global\.u32.*i32 {0x3FC00000}\)")  # 1.5


if __name__ == "__main__":
    unittest.main()
