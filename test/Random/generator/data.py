"""The numbers that arguments start with."""

import numpy as np

from generator.elements import UNBOUNDED


def random_bound(dice, element):
    """Returns the bound of new data, which is mostly small."""
    if dice.chance(0.35):
        return element.fit(UNBOUNDED)
    return min(dice.choose([3, 7, 20, 100]), max(element.exact_limit, 1))


def _any_integers(dice, element, shape):
    numbers = dice.bulk.randint(-(2**63), 2**63, shape, np.int64)
    shifts = dice.bulk.randint(0, element.bits, shape, np.int64)
    extremes = np.where(numbers < 0, element.exact_limit, -element.exact_limit - 1)
    kind = dice.bulk.random_sample(shape)
    numbers = element.represent(numbers)
    return np.select([kind < 0.04, kind < 0.5], [extremes, numbers >> shifts], numbers)


def _any_floats(dice, element, shape):
    limits = element.limits
    specials = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, -2.5, float(limits.max)]
    specials += [float(limits.smallest_subnormal), -float(limits.smallest_normal)]
    special = np.take(specials, dice.bulk.randint(0, len(specials), shape, np.int64))
    exponents = dice.bulk.randint(-2, 8, shape, np.int64)
    ordinary = np.ldexp(2 * dice.bulk.random_sample(shape) - 1, exponents)
    # Sums and extrema would spread even a few NaNs over most results.
    share = dice.choose([0, 0, 0.1])
    return np.where(dice.bulk.random_sample(shape) < share, special, ordinary)


def random_data(dice, element, shape, bound):
    if bound < element.fit(UNBOUNDED):
        bound = min(bound, element.exact_limit)
        return element.represent(dice.bulk.randint(-bound, bound + 1, shape, np.int64))
    draw = _any_floats if element.is_float else _any_integers
    return element.represent(draw(dice, element, shape))


def garbage(dice, element, shape):
    """Returns what an output holds before the kernel writes it."""
    return element.represent(dice.bulk.randint(70, 128, shape, np.int64))
