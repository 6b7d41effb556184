# RUN: %python %s
"""Comparing kernels ten times as long takes about ten times as long."""

import resource
import unittest

from diffing import DiffTest

TILE = "tensor<64xf32>"

# Each step makes `%x{i}` of `%x{j}`, where j is i - 1.
STEPS = {
    "arithmetic": f"""%y{{i}} = arith.mulf %x{{j}}, %x0 : {TILE}
        %x{{i}} = arith.addf %y{{i}}, %x{{j}} : {TILE}""",
    "sums": f"""%p{{i}} = arith.xori %n{{j}}, %c1 : index
        %n{{i}} = arith.addi %n{{j}}, %p{{i}} : index
        %y{{i}} = tile.load %tiles[%n{{i}}] : !tiles
        %x{{i}} = arith.addf %y{{i}}, %x{{j}} : {TILE}""",
    "loops": f"""%x{{i}} = scf.for %k = %c0 to %n0 step %c1 iter_args(%s = %x{{j}}) -> {TILE} {{{{
        %t = arith.mulf %s, %s : {TILE}
        tile.store %t, %tiles[%k] : !tiles
        scf.yield %t : {TILE} }}}}""",
    "branches": f"""%y{{i}} = tile.load %tiles[%n0] : !tiles
        %x{{i}} = arith.addf %y{{i}}, %x{{j}} : {TILE}
        scf.if %on {{{{ tile.store %x{{i}}, %tiles[%c1] : !tiles }}}}""",
    "facts": f"""%c{{i}}_ = arith.constant {{i}} : index
        %f{{i}} = arith.cmpi ne, %n0, %c{{i}}_ : index
        tile.assume %f{{i}}, "so"
        %x{{i}} = arith.addf %x{{j}}, %x0 : {TILE}
        tile.store %x{{i}}, %tiles[%c{{i}}_] : !tiles""",
}


def write_kernel(step, count, first):
    steps = "\n".join(step.format(i=i + 1, j=i) for i in range(count))
    return f"""!tiles = !tile.partition<64, memref<?xf32>>
        tile.kernel @long(%X: memref<?xf32>, %n0: index) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %on = arith.cmpi slt, %n0, %c1 : index
        %tiles = tile.partition %X : !tiles
        %x0 = tile.load %tiles[{first}] : !tiles
        {steps}
        tile.store %x{count}, %tiles[%c0] : !tiles
        }}"""


class ScalingTest(DiffTest):
    def measure(self, step, count, status):
        """Returns the least processor time of a few runs."""
        old = self.write("old", write_kernel(step, count, "%c0"))
        new = self.write("new", write_kernel(step, count, f"%c{status}"))
        times = []
        for _ in range(3):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            self.assertEqual(self.run_tool(old, new).returncode, status)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            times.append(sum(after[:2]) - sum(before[:2]))
        return min(times)

    def test_ten_times_the_length(self):
        for name, step in STEPS.items():
            for status in (0, 1):
                start, short, long = (
                    self.measure(step, n, status) for n in (0, 500, 5000)
                )
                growth = (long - start) / (short - start)
                print(
                    f"{name}, status {status}: {short:.3f} s, {long:.3f} s, {growth:.1f} times"
                )
                # Quadratic time would give 100. Caches and noise take up to this.
                self.assertLess(growth, 25, name)


if __name__ == "__main__":
    unittest.main()
