"""Chooses tile shapes that are cheap to compile and to run."""

import math

MAX_RANK = 5
_MAX_ELEMENTS = 4096

_POWERS_OF_TWO = (1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 128, 256, 512, 1024)
_MIXED = (6, 12, 24, 24, 40, 48, 48, 80, 80, 96, 96, 112, 112, 192, 192)
_ODD = (3, 3, 3, 5, 5, 7, 9, 13)
EXTENTS = (*_POWERS_OF_TWO, *_MIXED, *_ODD)

_NOTABLE = (1, 3, 5, 7, 24, 48, 80, 96, 112, 192)
FEATURES = [f"extent {extent}" for extent in _NOTABLE]


def features_of(shape):
    return [f"extent {extent}" for extent in shape if extent in _NOTABLE]


def elements_per_thread(shape, warps):
    per_lane = math.prod(shape) // math.gcd(math.prod(shape), 32)
    return per_lane // math.gcd(per_lane, warps)


def is_affordable(b, shape):
    return (
        len(shape) <= MAX_RANK
        and math.prod(shape) <= _MAX_ELEMENTS
        and elements_per_thread(shape, b.warps) <= b.thread_budget
    )


def random_shape(b, ranks=(1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5)):
    shape = [1] * b.dice.choose(ranks)
    for dim in b.dice.shuffle(range(len(shape))):
        shape[dim] = random_extent(b, shape, dim)
    return tuple(shape)


def random_extent(b, shape, dim):
    """Returns an extent that `shape` can afford to have along `dim`, or else 1."""
    # Long extents would leave nothing for the other dimensions of a high rank.
    longest = 1024 >> 2 * (len(shape) - 1) if len(shape) < 4 else 16
    fitting = [
        extent
        for extent in EXTENTS
        if extent <= longest and is_affordable(b, replaced(shape, dim, extent))
    ]
    return b.dice.choose(fitting or [1])


def replaced(items, position, item):
    return (*items[:position], item, *items[position + 1 :])


def inserted(items, position, item):
    return (*items[:position], item, *items[position:])


def without(items, *positions):
    return tuple(item for i, item in enumerate(items) if i not in positions)


def divisors(number):
    return [n for n in range(1, number + 1) if number % n == 0]
