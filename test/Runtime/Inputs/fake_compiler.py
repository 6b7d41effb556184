"""Stands in for tile-compile: the source names a kernel of kernels.ptx.

Further words are printed as warnings. Each call is logged to `COMPILER_LOG`.
"""

import os
import sys
from pathlib import Path

from bundles import array, bundle, kernel, pointer, scalar, with_clusters

KERNELS = {
    "echo": kernel("echo64", array("out", "f64"), scalar("x", "f64"), grid_steps=None),
    "nothing": kernel("nothing", array("A", "i32")),
    "poke": with_clusters(
        kernel("poke", array("A", "i8", 2), scalar("offset", "i64"), grid_steps=None), 2
    ),
    "raw": kernel("poke", pointer("p"), scalar("offset", "i64")),
    "race": kernel("race", array("last", "i32"), block=[64, 1, 1]),
}

source, target, *flags, output = sys.argv[1:]
with Path(os.environ["COMPILER_LOG"]).open("a") as log:
    print(target, *flags, file=log)
name, *warnings = Path(source).read_text().split()
for warning in warnings:
    print(f"{source}:1:1: warning: {warning}\n{name}\n^", file=sys.stderr)
    print(f"{source}:1:1: note: see here", file=sys.stderr)
if name not in KERNELS:
    sys.exit(f"error: no {name}")
Path(output).write_text(
    bundle(KERNELS[name], targets=[target.removeprefix("--target=")])
)
