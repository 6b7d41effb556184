# RUN: %python %s
"""Gathers, scatters and atomics."""

import unittest

import numpy as np
from common import DTYPES, RNG, KernelTest, garbage, instantiate, integers, product

import harness


def unsigned(combine):
    def apply(a, b):
        bits = f"u{a.itemsize}"
        return combine(a.view(bits), b.view(bits)).view(a.dtype)

    return apply


FLOAT_KINDS = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "exchange": lambda old, new: new,
}
INTEGER_KINDS = FLOAT_KINDS | {
    "umin": unsigned(np.minimum),
    "umax": unsigned(np.maximum),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
KINDS = {
    "i32": INTEGER_KINDS,
    "i64": INTEGER_KINDS,
    "f16": {"add": np.add},
    "bf16": {"add": np.add},
    "f32": FLOAT_KINDS,
    "f64": FLOAT_KINDS,
}

UPDATE = """
  %row{row} = arith.constant {row} : index
  %old{row} = tile.atomic {kind} %x, %Table[%row{row}, %at : !places] mask %wanted
      : !values, !table
  tile.store %old{row}, %old_tiles[%b, %row{row}, %c0] : !old_tiles, !values"""
# The place that atomics.mlir masks.
MASKED = 5


def random_elements(element, *shape):
    """Integers take all bits; floats are small enough that their sums are exact."""
    dtype = DTYPES[element]
    if element.startswith("i"):
        return RNG.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    return integers(*shape, dtype=dtype) / 2


def atomics_source(element):
    updates = [UPDATE.format(row=r, kind=k) for r, k in enumerate(KINDS[element])]
    return instantiate("atomics.mlir", type=element, updates="".join(updates))


def update(kinds, table, values, places):
    """Returns the table after one update at a time, and what each found there."""
    table, old = table.copy(), np.zeros((len(kinds), len(values)), table.dtype)
    for row, combine in enumerate(kinds.values()):
        for i, place in enumerate(places):
            if place != MASKED and 0 <= place < table.shape[1]:
                old[row, i] = table[row, place]
                table[row, [place]] = combine(table[row, [place]], values[[i]])
    return table, old


class GatherTest(KernelTest):
    def check(self, element):
        x = RNG.integers(-90, 90, (18, 23)).astype(DTYPES[element])
        # Different places, up to one step outside each edge.
        places = RNG.permutation(20 * 25)[:240].reshape(12, 20)
        rows, columns = places // 25 - 1, places % 25 - 1
        wanted = RNG.random((12, 20)) < 0.8
        rows[0, 0], columns[0, 0], wanted[0, 0] = 0, 2**32, True

        in_row = (columns >= 0) & (columns < 23)
        inside = wanted & in_row & (rows >= 0) & (rows < 18)
        line = np.where(in_row, x[1, columns % 23], 0)
        picked = np.where(inside, x[rows % 18, columns % 23], -7)
        y = garbage(18, 23, dtype=x.dtype)
        outputs = *garbage(2, 12, 20, dtype=x.dtype), y.copy()
        y[rows[inside], columns[inside]] = line[inside]

        inputs = x, rows.astype(np.int32), columns, wanted.astype(np.int8), -7
        for kernel in self.default_kernels(instantiate("gather.mlir", type=element)):
            results = kernel.run(*inputs, *outputs)[-3:]
            for actual, expected in zip(results, [picked, line, y], strict=True):
                self.assert_equal(actual, expected)

    def test_gather_and_scatter(self):
        for element in ("i8", "f16", "f64"):
            with self.subTest(element=element):
                self.check(element)


class AtomicTest(KernelTest):
    def test_different_places(self):
        for element, kinds in KINDS.items():
            table = random_elements(element, len(kinds), 37)
            values = random_elements(element, 1, 40)
            places = RNG.permutation(np.arange(-1, 39, dtype=np.int32))[None]
            expected, old = update(kinds, table, values[0], places[0])
            with self.subTest(element=element):
                for kernel in self.default_kernels(atomics_source(element)):
                    output = garbage(1, len(kinds), 40, dtype=table.dtype)
                    results = kernel.run(values, places, table, output)
                    self.assert_equal(results[2], expected)
                    self.assert_equal(results[3][0], old)

    def test_colliding_places(self):
        for element, kinds in KINDS.items():
            table = random_elements(element, len(kinds), 7)
            values = random_elements(element, 3, 40)
            places = RNG.integers(-1, 8, (3, 40), np.int32)
            expected = update(kinds, table, values.ravel(), places.ravel())[0]
            # Only what an exchange leaves depends on the order.
            rows = [kind != "exchange" for kind in kinds]
            with self.subTest(element=element):
                for kernel in self.default_kernels(atomics_source(element)):
                    output = garbage(3, len(kinds), 40, dtype=table.dtype)
                    result = kernel.launch(values, places, table, output).values[2]
                    self.assert_equal(result[rows], expected[rows])

    def test_compare_and_swap(self):
        for element in ("i32", "i64", "f32", "f64"):
            new, x = random_elements(element, 2, 100)
            new[:2], x[:3] = [11, 12], 0
            # For floats, the third is -0, which equals 0 but has other bits.
            guesses = np.where(np.arange(100) % 3 == 2, -x, x)
            bits = f"u{x.itemsize}"
            expected = np.where(guesses.view(bits) == x.view(bits), new, x)
            source = instantiate("compare_and_swap.mlir", type=element)
            with self.subTest(element=element):
                for kernel in self.default_kernels(source):
                    lock = np.array([0, 99, 99], x.dtype)
                    *_, result, old, lock = kernel.run(new, guesses, x, new, lock)
                    self.assert_equal(result, expected)
                    self.assert_equal(old, x)
                    self.assert_equal(lock, [11, 0, 11])

    def test_last_block_reduces(self):
        a, b = integers(64, 296), integers(296, 64)
        for kernel in self.kernels(harness.inputs("last_block.mlir")):
            outputs = np.zeros(2, np.int32), garbage(5 * 64, 64), garbage(64, 64)
            *_, tickets, _, c = kernel.run(a, b, *outputs)
            self.assert_equal(tickets, [5, 1])
            self.assert_equal(c, product(a, b))


if __name__ == "__main__":
    unittest.main()
