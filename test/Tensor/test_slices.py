# RUN: %python %s
"""Seeded random slices, read and written. An argument sets the number of seeds."""

import random
import sys
import unittest

import numpy as np
from programs import ProgramTest, run, spell

from harness import TARGETS

SEEDS = int(sys.argv.pop()) if sys.argv[-1].isdigit() else 48


class Writer:
    """Collects the ops of a function, and the numbers that it takes."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.numbers = [], []

    def add(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def number(self, value, dynamic):
        if self.random.random() >= dynamic:
            return str(value)
        self.numbers.append(value)
        return f"%n{len(self.numbers) - 1}"

    def grow(self, shape, spelled, rank):
        """Returns a shape that has a slice of `shape`, and that slice."""
        sizes, words = list(shape), list(spelled)
        units = range(rank - len(shape))
        for place in (self.random.randint(0, len(sizes)) for _ in units):
            sizes.insert(place, None)
            words.insert(place, "1")
        whole, index, offsets, steps = [], [], [], []
        for size in sizes:
            offset, step = self.random.randint(0, 2), self.random.choice([1, 1, 2, 3])
            end = offset + ((size or 1) - 1) * step + 1
            whole.append(end + self.random.randint(0, 2))
            index.append(slice(offset, end, step) if size else offset)
            offsets.append(self.number(offset, dynamic=0.4))
            steps.append(self.number(step, dynamic=0.2))
        text = " ".join(f"[{', '.join(each)}]" for each in (offsets, words, steps))
        return whole, tuple(index), text

    def nest(self, shape, spelled, rank):
        """Returns types, indices and their text, from the base to the slice."""
        types, indices, texts = [spell_words(spelled)], [], []
        for own in [self.random.randint(len(shape), rank)] * self.random.randint(
            0, 1
        ) + [rank]:
            shape, index, text = self.grow(shape, spelled, own)
            spelled = [self.number(size, dynamic=0.2) for size in shape]
            types.insert(0, spell_words(spelled))
            indices.insert(0, index)
            texts.insert(0, text)
        return shape, types, indices, texts

    def extract(self, value, types, texts):
        values = [value]
        for outer, inner, text in zip(types, types[1:], texts, strict=False):
            op = f"tensor.extract_slice {values[-1]}{text} : {outer} to {inner}"
            values.append(self.add(op))
        return values

    def insert(self, value, wholes, types, texts):
        for level in reversed(range(len(texts))):
            value = self.add(
                f"tensor.insert_slice {value} into {wholes[level]}{texts[level]}"
                f" : {types[level + 1]} into {types[level]}"
            )
        return value


def spell_words(words):
    return spell("?" if word.startswith("%") else word for word in words)


def view(array, indices):
    for index in indices:
        array = array[index]
    return array


class SliceTest(ProgramTest):
    def check_seed(self, seed):
        writer = Writer(seed)
        rank = 2 + seed % 4
        shape = [
            writer.random.randint(1, 12 if rank < 4 else 3)
            for _ in range(writer.random.randint(1, rank))
        ]
        spelled = [writer.number(size, dynamic=0.25) for size in shape]
        from_shape, from_types, from_indices, from_texts = writer.nest(
            shape, spelled, rank
        )
        to_shape, to_types, to_indices, to_texts = writer.nest(shape, spelled, rank)

        scope = writer.random.choice(["none", "work", "all"])
        part, whole = to_types[-1], to_types[0]
        if scope == "all":
            writer.lines.append(f"%scope = tile.scope -> {whole} {{")
        value = writer.extract("%from", from_types, from_texts)[-1]
        wholes = writer.extract("%to", to_types, to_texts)
        if scope == "work":
            writer.lines.append(f"%scope = tile.scope -> {part} {{")
        adds = writer.random.random() < 0.5
        op = f"arith.addf {value}, {wholes[-1]}" if adds else f"arith.negf {value}"
        value = writer.add(f"{op} : {part}")
        if scope == "work":
            writer.lines.append(f"tile.yield {value} : {part} }}")
            value = "%scope"
        value = writer.insert(value, wholes, to_types, to_texts)
        if scope == "all":
            writer.lines.append(f"tile.yield {value} : {whole} }}")
            value = "%scope"

        writable = writer.random.choice(["true", "true", "false"])
        numbers = "".join(f", %n{i}: index" for i in range(len(writer.numbers)))
        body = "\n".join(writer.lines)
        source = f"""
            func.func @slices(%from: {from_types[0]},
                %to: {whole} {{bufferization.writable = {writable}}}{numbers}) -> {whole} {{
              {body}
              return {value} : {whole}
            }}"""

        old = self.random.normal(size=to_shape).astype(np.float32)
        given = self.random.normal(size=from_shape).astype(np.float32)
        expected = old.copy()
        read, written = view(given, from_indices), view(expected, to_indices)
        written[...] = read + written if adds else -read
        with self.subTest(seed=seed, source=source):
            done = run(
                source, given, old, *writer.numbers, target=TARGETS[seed // 4 % 2]
            )
            np.testing.assert_array_equal(done.results[0], expected)
            if writable == "false":
                np.testing.assert_array_equal(done.arguments[1], old)

    def test_slices_match_numpy(self):
        # The last two keep one dimension of size 1, and drop another.
        for seed in [*range(SEEDS), 158, 242]:
            self.check_seed(seed)


if __name__ == "__main__":
    unittest.main()
