# RUN: %python %s
"""Every reduction of every element type, in each copy that can reduce."""

import unittest

import numpy as np
from common import DTYPES, RNG
from copy_engine import EngineTest, expand, expand_input

WORD = ["add", "min", "max", "umin", "umax", "and", "or", "xor"]
KINDS = {
    "f16": ["add", "min", "max"],
    "bf16": ["add", "min", "max"],
    "f32": ["add"],
    "f64": ["add"],
    "i32": [*WORD, "inc", "dec"],
    "i64": WORD,
}

TENSOR_STORE = """
    %map$row = tma.tensor_map %Y : !rows -> $map
    tma.store %view to %map$row[%i$row, %i0] reduce $kind $evict : $map"""
BULK_STORE = """
    tma.bulk_store %elements to %Y[%c$row, %c0] count %c64 reduce $kind $evict
        : !elements to !rows"""
SEND_ELEMENTS = """
    %row$row = tma.offset %their_rows[%c$start] : !tma.cluster<!elements>
    tma.send %elements to %row$row count %c64 signal %their_full $reduce
        : !tma.cluster<!elements>, !any_mbarrier"""
SEND_VIEW = """
    %row$row = tma.offset %their_rows[%c$start] : !tma.cluster<!elements>
    %view$row = tma.cast %row$row : !tma.cluster<!elements> to !tma.cluster<!view>
    tma.send %view to %view$row signal %their_full $reduce
        : !tma.cluster<!view>, !any_mbarrier"""


def operands(element, *shape):
    """Returns numbers of both signs. Some of the integers are small, so that they tie."""
    dtype = DTYPES[element]
    small = RNG.integers(-2, 3, (*shape, 64)).astype(dtype)
    if element[0] != "i":
        return small + RNG.integers(-50, 50, small.shape).astype(dtype) / 2
    limits = np.iinfo(dtype)
    large = RNG.integers(limits.min, limits.max, small.shape, dtype)
    return np.where(np.arange(64) < 40, small, large)


def reduce(kind, old, new):
    signed = {
        None: lambda _, new: new,
        "add": np.add,
        "min": np.minimum,
        "max": np.maximum,
        "and": np.bitwise_and,
        "or": np.bitwise_or,
        "xor": np.bitwise_xor,
    }
    if kind in signed:
        return signed[kind](old, new)
    a, b = (each.view(f"u{each.itemsize}") for each in (old, new))
    return {
        "umin": np.minimum(a, b),
        "umax": np.maximum(a, b),
        "inc": np.where(a >= b, 0, a + 1),
        "dec": np.where((a == 0) | (a > b), b, a - 1),
    }[kind].view(old.dtype)


def map_options(element, kind):
    """Returns each spelling of the sign that a map may have for this reduction."""
    if element[0] != "i" or kind in ("min", "max"):
        return [""]
    if kind in ("umin", "umax", "inc", "dec") or (element, kind) == ("i64", "add"):
        return [", unsigned"]
    return ["", ", unsigned"]


class ReducingCopiesTest(EngineTest):
    def check_stores(self, element, template, cases):
        """Each of `cases` is a reduction and the options of its map."""
        stores = "".join(
            expand(
                template,
                row=row,
                kind=kind,
                map=f"!tma.map<64x{element} order [0], batch [0]{options}>",
                evict="evict first" * (row % 2),
            )
            for row, (kind, options) in enumerate(cases)
        )
        source = expand_input("reduce_global.mlir", type=element, stores=stores)
        x, y = operands(element), operands(element, len(cases))
        for kernel in self.builds(source):
            results = kernel.run(x, y)[1]
            for (kind, options), old, new in zip(cases, y, results, strict=True):
                self.assert_case(
                    f"{kind} {element}{options}", new, reduce(kind, old, x)
                )

    def test_tensor_stores(self):
        for element in ("f16", "bf16", "f32", "i32", "i64"):
            cases = [(k, o) for k in KINDS[element] for o in map_options(element, k)]
            self.check_stores(element, TENSOR_STORE, cases)

    def test_bulk_stores(self):
        for element, kinds in KINDS.items():
            self.check_stores(element, BULK_STORE, [(kind, "") for kind in kinds])

    def check_sends(self, element, kinds):
        cases = [
            (k, form) for k in [None, *kinds] for form in (SEND_ELEMENTS, SEND_VIEW)
        ]
        x, y = operands(element, 2), operands(element, 2, len(cases))
        source = expand_input(
            "reduce_peer.mlir",
            type=element,
            count=y[0].size,
            bytes=y[0].nbytes,
            row_bytes=x[0].nbytes,
            sends="".join(
                expand(form, row=row, start=64 * row, reduce=f"reduce {k}" if k else "")
                for row, (k, form) in enumerate(cases)
            ),
        )
        for kernel in self.builds(source):
            results = kernel.run(x, y)[1]
            for row, (kind, _) in enumerate(cases):
                expected = reduce(kind, y[:, row], x[::-1])
                self.assert_case(
                    f"{kind} {element}, row {row}", results[:, row], expected
                )

    def test_sends(self):
        self.check_sends("i32", KINDS["i32"])
        self.check_sends("i64", ["add"])


if __name__ == "__main__":
    unittest.main()
