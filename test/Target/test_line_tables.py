# RUN: %python %s %examples/gemm_bias_relu.mlir
"""Source locations and users' text in PTX."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE = Path(sys.argv.pop())

KERNEL = """!tiles = !tile.partition<128, memref<?xf32>>
tile.kernel @k(%X: memref<?xf32>, %Y: memref<?xf32>) {{
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %i = gpu.block_id x
  %x = tile.load %x_tiles[%i] : !tiles
  %y = math.sqrt %x : tensor<128xf32> {loc}
  tile.store %y, %y_tiles[%i] via threads : !tiles
  {more}
}} {kernel_loc}
"""
AWKWARD = 'a "b" \\ é\n/* %s'


def kernel(loc="", more="", kernel_loc=""):
    return KERNEL.format(loc=loc, more=more, kernel_loc=kernel_loc)


def run(*command, folder):
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def find_place(ptx, instruction):
    """Returns the file, line and column of the first such instruction."""
    before = ptx[: ptx.index(instruction)]
    index, line, column = re.findall(r"\.loc\s+(\d+) (\d+) (\d+)", before)[-1]
    return re.search(rf'\.file\s+{index} "(.*)"', ptx)[1], int(line), int(column)


class LineTableTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assemble(self, ptx, *flags):
        """Returns the SASS."""
        (self.folder / "k.ptx").write_text(ptx)
        target = re.search(r"^\.target (\w+)$", ptx, re.MULTILINE)[1]
        run("ptxas", "-arch", target, *flags, "k.ptx", "-o", "k.o", folder=self.folder)
        return run("nvdisasm", "-c", "k.o", folder=self.folder)

    def compile(self, source, *flags, name="k.mlir"):
        """Returns PTX from which ptxas can make a line table."""
        (self.folder / name).write_text(source)
        ptx = run("tile-compile", name, "--emit=ptx", *flags, folder=self.folder)
        self.assemble(ptx, "-lineinfo")
        return ptx

    def test_kinds_of_location(self):
        for loc, expected in {
            "": ("k.mlir", 7, 8),
            'loc("a.py":3:4 to 5:6)': ("a.py", 3, 4),
            'loc("root"("a.py":3:4))': ("a.py", 3, 4),
            'loc(fused<"x">["name", "a.py":3:4, "b.py":5:6])': ("a.py", 3, 4),
            'loc(callsite("f"("a.py":3:4) at "b.py":5:6))': ("a.py", 3, 4),
            'loc(callsite(callsite("a":1:2 at "b":3:4) at "c":5:6))': ("a", 1, 2),
            'loc(callsite(unknown at "b.py":5:6))': ("b.py", 5, 6),
        }.items():
            ptx = self.compile(kernel(loc))
            self.assertEqual(find_place(ptx, "sqrt.rn"), expected, loc)

    def test_missing_locations(self):
        for loc in ("loc(unknown)", 'loc("":1:1)'):
            ptx = self.compile(kernel(loc, kernel_loc=loc))
            self.assertEqual(find_place(ptx, "st.global"), ("k.mlir", 8, 3))

    def test_library_code_has_the_place_of_its_call(self):
        ptx = self.compile(kernel().replace("sqrt", "exp"))
        self.assertEqual(find_place(ptx, "ex2.approx"), ("k.mlir", 7, 8))

    def test_awkward_file_name(self):
        ptx = self.compile(kernel(), name=AWKWARD.replace("/", ""))
        self.assertEqual(find_place(ptx, "sqrt.rn")[0], "a %22b%22 %5C %C3%A9%0A* %s")

    def test_awkward_messages(self):
        text = "".join(f"\\{byte:02X}" for byte in AWKWARD.encode())
        ptx = self.compile(
            kernel(
                more=f"""%holds = arith.index_cast %i : index to i1
                tile.assert %holds, "{text}" : i1 loc("{text}":1:1)
                tile.print "{text}" """
            )
        )
        self.assertIn(", ".join(map(str, AWKWARD.encode())), ptx)

    def test_folder_does_not_matter(self):
        ptx = self.compile(kernel())
        self.folder /= "elsewhere"
        self.folder.mkdir()
        self.assertEqual(self.compile(kernel()), ptx)

    def test_code_does_not_change(self):
        for target in ("--target=sm_90a", "--target=sm_120a"):
            ptx = self.compile(EXAMPLE.read_text(), target)
            lines = r"\s*(\.loc|\.file|\.section|\$L__tmp\d+:|\$L__func\w+:)\s"
            bare = [line for line in ptx.splitlines(True) if not re.match(lines, line)]
            self.assertLess(len(bare), ptx.count("\n"))
            self.assertEqual(self.assemble(ptx), self.assemble("".join(bare)))


if __name__ == "__main__":
    unittest.main()
