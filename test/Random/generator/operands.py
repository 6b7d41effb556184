"""Finds or makes the operands of a step."""

import numpy as np

from generator import elements
from generator.arguments import scalar_argument
from generator.arithmetic import FLOAT_PREDICATES, INTEGER_PREDICATES, compare
from generator.casts import cast, conform
from generator.copies import load_new
from generator.data import random_bound, random_data
from generator.elements import I1, I8, I32, I64, INDEX, UNBOUNDED
from generator.indices import iota, some_integer, splat
from generator.ir import listed
from generator.shapes import random_shape, without

FEATURES = ["arith.constant", "tensor.splat", "tile.broadcast"]


def broadcast(b, x, shape, dims):
    result = b.tile(x.element, shape, x.bound)
    return b.compute(
        f"tile.broadcast {x} along [{listed(dims)}] : {x.type} -> {result.type}",
        [x],
        result,
        lambda data: np.broadcast_to(np.expand_dims(data, tuple(dims)), shape),
    )


def _lacking_dims(part, shape):
    """Returns the dimensions along which `part` broadcasts to `shape`, if it does."""
    rest, dims = list(part), []
    for dim, extent in enumerate(shape):
        if rest and rest[0] == extent:
            rest.pop(0)
        else:
            dims.append(dim)
    return None if rest else dims


def _spread(b, x, shape):
    if x.shape == shape:
        return x
    if not x.shape:
        return splat(b, x, shape)
    return broadcast(b, x, shape, _lacking_dims(x.shape, shape))


def _prefer_unused(b, tiles):
    unused = [tile for tile in tiles if not tile.used]
    return b.dice.choose(unused[-2:] if unused and b.dice.chance(0.85) else tiles)


def fresh(b, element, shape, bound=None):
    """Returns new data from an argument."""
    bound = min(bound or UNBOUNDED, random_bound(b.dice, element))
    if element in (I1, INDEX):
        stored = I8 if element == I1 else b.dice.choose([I32, I64])
        return conform(b, fresh(b, stored, shape), element, bound)
    if shape:
        return load_new(b, element, shape, bound)
    if not element.is_float and b.dice.chance(0.6):
        return conform(b, some_integer(b), element, bound)
    return scalar_argument(b, element, bound)


def pick(b, kinds=elements.ALL, where=None, shape=None):
    """Returns a value with one of the elements `kinds`, by choice an unused one.

    It satisfies `where`, or is new and has `shape`, which by default is random.
    """
    candidates = [tile for tile in b.tiles if not where or where(tile)]
    if candidates and b.dice.chance(0.92):
        x = _prefer_unused(b, candidates)
        return x if x.element in kinds else cast(b, x, b.dice.choose(kinds))
    if shape is None:
        shape = () if not where and b.dice.chance(0.15) else random_shape(b)
    x = fresh(b, b.dice.choose(kinds), shape)
    b.offer(x)
    return x


def pick_tile(b, kinds=elements.ALL):
    return pick(b, kinds, lambda tile: tile.shape)


def obtain(b, element, shape, bound=UNBOUNDED, besides=None):
    """Returns a value of this type that keeps to `bound`."""
    candidates = [
        tile
        for tile in b.tiles
        if tile is not besides and _lacking_dims(tile.shape, shape) is not None
    ]
    if candidates and b.dice.chance(0.7):
        x = _prefer_unused(b, candidates)
        return _spread(b, conform(b, x, element, bound), shape)
    source = b.dice.weigh({"whole": 5, "part": 3, "iota": 1, "constant": 1})
    if source == "constant":
        bound = min(bound, random_bound(b.dice, element))
        return b.constant(element, random_data(b.dice, element, (), bound), shape)
    if source == "whole" or not shape:
        return fresh(b, element, shape, bound)
    dim = b.dice.between(0, len(shape) - 1)
    if source == "iota":
        positions = iota(b, I32 if element.is_float else element, shape, dim)
        return conform(b, positions, element, bound)
    part = fresh(b, element, without(shape, dim), bound)
    return broadcast(b, part, shape, [dim]) if part.shape else splat(b, part, shape)


def partner(b, x, bound=UNBOUNDED):
    """Returns another value of the type of `x`."""
    return obtain(b, x.element, x.shape, bound, besides=x)


def random_comparison(b, x, y):
    predicates = FLOAT_PREDICATES if x.element.is_float else INTEGER_PREDICATES
    return compare(b, b.dice.choose(predicates), x, y)


def condition(b, shape):
    """Returns a value of i1 that is true about as often as false."""
    known = [tile for tile in b.tiles if tile.element == I1 and tile.shape == shape]
    if known and b.dice.chance(0.7):
        return _prefer_unused(b, known)
    x = obtain(b, I32, shape) if shape or b.dice.chance(0.3) else some_integer(b)
    if b.dice.chance(0.6):
        return cast(b, x, I1)
    return compare(b, b.dice.choose(["sgt", "sle", "ult"]), x, b.dice.between(0, 2))
