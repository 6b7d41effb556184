# RUN: %python %s %ptxas %examples
"""A module's .version is the lowest that ptxas takes for it."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PTXAS, EXAMPLES = sys.argv[1], Path(sys.argv[2])
SPLIT = (Path(__file__).parent / "Inputs" / "register_split.mlir").read_text()

CTA_LOCAL = SPLIT.replace("// DIRECT", "")
CLUSTER_FORM = SPLIT.replace("// REMOTE", "")
FP8_BY_WARPS = """
!a = !tile.partition<16x32, memref<16x32xf8E4M3FN>>
!b = !tile.partition<32x8, memref<32x8xf8E4M3FN>>
!c = !tile.partition<16x8, memref<16x8xf32>>
tile.kernel @fp8(%A: memref<16x32xf8E4M3FN>, %B: memref<32x8xf8E4M3FN>,
                 %C: memref<16x8xf32>) attributes {warps = 1, tma = false} {
  %c0 = arith.constant 0 : index
  %as = tile.partition %A : !a
  %bs = tile.partition %B : !b
  %cs = tile.partition %C : !c
  %a = tile.load %as[%c0, %c0] : !a
  %b = tile.load %bs[%c0, %c0] : !b
  %zero = arith.constant dense<0.0> : tensor<16x8xf32>
  %c = tile.mma %a, %b, %zero
      : tensor<16x32xf8E4M3FN>, tensor<32x8xf8E4M3FN> -> tensor<16x8xf32>
  tile.store %c, %cs[%c0, %c0] : !c
}
"""


def with_parameters(words):
    return f"tile.kernel @wide(%p: !llvm.array<{words} x i64>) {{\n}}"


def compile_ptx(source, *flags):
    command = ["tile-compile", "-", "--emit=ptx", *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def assembles(ptx, target):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [PTXAS, "-arch", target, "kernel.ptx"]
        return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


class PtxVersionTest(unittest.TestCase):
    def check_lowest(self, source, target, version, previous):
        ptx = compile_ptx(source, f"--target={target}").stdout
        self.assertRegex(ptx, rf"(?m)^\.version {version}$")
        self.assertTrue(assembles(ptx, target))
        older = ptx.replace(f".version {version}", f".version {previous}")
        self.assertFalse(assembles(older, target))

        refusal = compile_ptx(source, f"--target={target}", f"--ptx-version={previous}")
        self.assertEqual((refusal.returncode, refusal.stdout), (1, ""))
        place = re.match(
            rf"<stdin>:(\d+):\d+: error: .* needs PTX {version}, but {previous} is",
            refusal.stderr,
        )
        self.assertTrue(place, refusal.stderr)
        return source.splitlines()[int(place[1]) - 1]

    def test_the_chip_decides(self):
        transpose = (EXAMPLES / "transpose.mlir").read_text()
        self.check_lowest(transpose, "sm_90a", "8.0", "7.8")
        self.check_lowest(CLUSTER_FORM, "sm_90a", "8.0", "7.8")
        self.check_lowest(CTA_LOCAL, "sm_120a", "8.7", "8.6")

    def test_the_cta_local_form(self):
        self.assertIn("tma.load", self.check_lowest(CTA_LOCAL, "sm_90a", "8.6", "8.5"))

    def test_products_of_fp8(self):
        line = self.check_lowest(FP8_BY_WARPS, "sm_90a", "8.4", "8.3")
        self.assertIn("tile.mma", line)

    def test_long_lists_of_parameters(self):
        self.check_lowest(with_parameters(544), "sm_90a", "8.0", "7.8")
        self.check_lowest(with_parameters(545), "sm_90a", "8.1", "8.0")

    def test_a_later_version_is_kept(self):
        for version in ("8.6", "8.8", "9.0"):
            ptx = compile_ptx(CTA_LOCAL, f"--ptx-version={version}").stdout
            self.assertIn(f".version {version}\n", ptx)
            self.assertTrue(assembles(ptx, "sm_90a"))

    def test_versions_that_do_not_exist(self):
        for version in ("8.9", "9.9", "86", "8", "eight"):
            refusal = compile_ptx(CTA_LOCAL, f"--ptx-version={version}")
            self.assertEqual(refusal.returncode, 1)
            self.assertRegex(refusal.stderr, rf"^<stdin>:\d+:\d+: error: .*{version}")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
