"""Random choices that are the same on every machine."""

import random

import numpy as np


class Dice:
    """Draws only on streams that Python and NumPy promise never to change."""

    def __init__(self, seed):
        self._uniform = random.Random(seed).random
        self.bulk = np.random.RandomState(seed)

    def chance(self, probability):
        return self._uniform() < probability

    def between(self, low, high):
        """Returns an integer from `low` to `high`, both included."""
        return low + int(self._uniform() * (high - low + 1))

    def choose(self, options):
        return options[self.between(0, len(options) - 1)]

    def weigh(self, weights):
        """Returns a key of `weights`, whose values are whole numbers."""
        return self.choose([key for key, n in weights.items() for _ in range(n)])

    def shuffle(self, items):
        return sorted(items, key=lambda _: self._uniform())
