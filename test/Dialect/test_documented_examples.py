# RUN: %python %s %root
"""Every example in the dialects' descriptions parses and verifies.

An example of ops is wrapped in a kernel that supplies its free values. Each is
a `ub.poison` of the type at which the example uses it, which the parser tells.
"""

import re
import subprocess
import sys
import textwrap
import unittest
from pathlib import Path

DIALECTS = Path(sys.argv[1]) / "include" / "tilering" / "Dialect"

# What examples leave out, by their first op; `{}` marks the example's place.
ELECTED = "tma.elect group {\n{}\n}"
SURROUNDINGS = {
    "ring.fill": """
        %a = ring.acquire %ring[%at] : !ring.ring<4 x [128x64xf16]>
        {}""",
    "ring.instance": 'ring.specialize { ring.role "math" warps 4 {\n{}\n} }',
    "ring.role": "ring.specialize {\n{}\n}",
    "tma.bulk_load": ELECTED,
    "tma.bulk_prefetch": ELECTED,
    "tma.bulk_store": ELECTED,
    "tma.init": ELECTED,
    "tma.load": ELECTED,
    "tma.prefetch": ELECTED,
    "tma.prefetch_map": ELECTED,
    "tma.send": ELECTED,
    "tma.store": ELECTED,
    "tma.store_group": ELECTED,
    "tma.store_wait": ELECTED,
    "tma.write": ELECTED,
}
LAUNCHER = """
func.func @host(%x: memref<?xf32>, %factor: f32, %blocks: index) {
  {}
  return
}
tile.kernel @scale(%x: memref<?xf32>, %factor: f32) {}
"""
LAYOUTS = """
#from = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]
                     digits [2 registers along 1, 64 registers along 0]>
#to = #tile.layout<atom [32, 1] lanes [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]]
                   digits [2 registers along 0, 64 registers along 1]>
"""


def find_errors(text):
    result = subprocess.run(
        ["tile-opt", "--verify-roundtrip"], input=text, capture_output=True, text=True
    )
    return f"status {result.returncode}: {result.stderr}" if result.returncode else ""


def find_errors_in_ops(ops):
    results = re.findall(r"((?:%\w+, )*%\w+) =", ops)
    region_arguments = re.findall(r"(?:with |\^\w+)\((.*?)\)", ops)
    defined = " ".join(results + region_arguments)
    free = set(re.findall(r"%\w+", ops)) - set(re.findall(r"%\w+", defined))
    types = dict.fromkeys(sorted(free), "none")
    while True:
        values = "".join(
            f"{name} = ub.poison : {type_}\n" for name, type_ in types.items()
        )
        errors = find_errors(f"{LAYOUTS}tile.kernel @example() {{\n{values}{ops}\n}}")
        use = re.search(r"use of value '(%\w+)' expects .*: '(.+)' vs 'none'", errors)
        if not use:
            return errors
        types[use[1]] = use[2]


def find_errors_in_example(example):
    example = re.sub(r"//.*\n", "", example)
    if example.startswith(("!", "#")):
        items = re.split(r"\n(?=[!#])", example)
        return find_errors(
            "\n".join(f"{item[0]}item{i} = {item}" for i, item in enumerate(items))
        )
    first_op = re.search(r"\b(tile|ring|tma)\.\w+", example)[0]
    if first_op == "tile.kernel":
        return find_errors(example)
    if first_op == "tile.launch":
        return find_errors(LAUNCHER.replace("{}", example, 1))
    return find_errors_in_ops(SURROUNDINGS.get(first_op, "{}").replace("{}", example))


class ExamplesTest(unittest.TestCase):
    def test_examples_are_valid(self):
        for dialect in ("Ring", "Tile", "Tma"):
            text = "".join(
                path.read_text() for path in (DIALECTS / dialect).rglob("*.td")
            )
            examples = re.findall(r"```mlir\n(.*?) *```", text, re.DOTALL)
            self.assertTrue(examples, dialect)
            for example in map(textwrap.dedent, examples):
                with self.subTest(example):
                    self.assertEqual(find_errors_in_example(example), "")

    def test_an_invalid_example_is_noticed(self):
        errors = find_errors_in_example(
            "%y = tma.permute %x [0, 0] : !tma.view<8x8xf16>"
        )
        self.assertIn("permutation must list each dimension once", errors)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
