"""Steps that make and rearrange tiles."""

from functools import partial

import numpy as np

from generator.arithmetic import apply
from generator.elements import INDEX, INTEGERS
from generator.indices import index_below, iota, reshape
from generator.ir import listed, types
from generator.operands import broadcast, obtain, pick, pick_tile
from generator.shapes import (
    MAX_RANK,
    divisors,
    inserted,
    is_affordable,
    random_extent,
    random_shape,
    replaced,
)


def permute(b, x, order):
    result = b.tile(x.element, [x.shape[dim] for dim in order], x.bound)
    text = f"tile.permute {x} [{listed(order)}] : {x.type} -> {result.type}"
    return b.compute(text, [x], result, lambda data: data.transpose(order))


def _iota(b):
    shape = random_shape(b)
    dim = b.dice.between(0, len(shape) - 1)
    b.offer(iota(b, b.dice.choose(INTEGERS), shape, dim))


def _broadcast(b):
    x = pick(
        b,
        where=lambda x: x.shape and is_affordable(b, (2, *x.shape)),
        shape=(b.dice.choose([2, 3, 4, 8, 16]),),
    )
    shape, is_new = x.shape, (False,) * x.rank
    for _ in range(min(b.dice.choose([1, 1, 2]), MAX_RANK - x.rank)):
        dim = b.dice.between(0, len(shape))
        extent = random_extent(b, inserted(shape, dim, 1), dim)
        shape, is_new = inserted(shape, dim, extent), inserted(is_new, dim, True)
    b.offer(broadcast(b, x, shape, [dim for dim, new in enumerate(is_new) if new]))


def _permute(b):
    x = pick(b, where=lambda x: x.rank > 1, shape=random_shape(b, (2, 2, 3, 4, 5)))
    order = b.dice.shuffle(range(x.rank))
    b.offer(permute(b, x, order[::-1] if order == sorted(order) else order))


def _reshape(b):
    x = pick_tile(b)
    shape, rest = [], x.size
    for _ in range(b.dice.choose([0, 1, 1, 1, 2, 2, 3, 4])):
        shape.append(b.dice.choose(divisors(rest)))
        rest //= shape[-1]
    b.offer(reshape(b, x, b.dice.shuffle([*shape, rest])))


def _part_extent(b, x, part, dim):
    whole = x.shape[dim]
    extent = b.dice.choose([whole, b.dice.choose(divisors(whole))])
    ragged = b.dice.between(1, whole)
    if b.dice.chance(0.2) and is_affordable(b, replaced(part, dim, ragged)):
        return ragged
    return extent if is_affordable(b, replaced(part, dim, extent)) else part[dim]


def _offset(b, whole, extent, constant_share):
    if b.dice.chance(0.15):
        clamped = index_below(b, whole + 4, constant_share)
        return apply(b, "arith.subi", clamped, 2)
    if whole == extent:
        return b.constant(INDEX, 0)
    if b.dice.chance(0.5):
        part = index_below(b, whole // extent, constant_share)
        return apply(b, "arith.muli", part, extent)
    return index_below(b, whole - extent + 1, constant_share)


def _extract(is_scalar, is_constant, b):
    x = pick_tile(b)
    part = (1,) * x.rank if is_scalar else x.shape
    for dim in () if is_scalar else range(x.rank):
        part = replaced(part, dim, _part_extent(b, x, part, dim))
    offsets = [
        _offset(b, whole, extent, 1 if is_constant else 0.3)
        for whole, extent in zip(x.shape, part, strict=True)
    ]
    result = b.tile(x.element, () if is_scalar else part, x.bound)

    def function(data, *starts):
        starts = np.clip(starts, 0, np.subtract(x.shape, part))
        return data[tuple(map(slice, starts, starts + part))].reshape(result.shape)

    features = [f"extract at {'constant' if is_constant else 'run-time'} offsets"]
    features += ["extract of a scalar"] * is_scalar
    text = f"tile.extract {x}[{listed(offsets)}] : {x.type} -> {result.type}"
    b.offer(b.compute(text, [x, *offsets], result, function, features))


def _concat(b):
    def can_double(x):
        return x.shape and is_affordable(b, replaced(x.shape, 0, 2 * x.shape[0]))

    x = pick(b, where=can_double, shape=b.dice.choose([(16,), (3,), (4, 8), (2, 4, 2)]))
    dim = b.dice.between(0, x.rank - 1)
    first = x.shape[dim]
    extents = []
    for _ in range(b.dice.choose([1, 1, 2])):
        extent = b.dice.choose([first, 2 * first, -(-first // 2), b.dice.between(1, 9)])
        wanted = (extent, first + sum(extents) + extent)
        if all(is_affordable(b, replaced(x.shape, dim, n)) for n in wanted):
            extents.append(extent)
    extents = extents or [first]
    others = [
        obtain(b, x.element, replaced(x.shape, dim, n), besides=x) for n in extents
    ]
    sources = b.dice.shuffle([x, *others])
    shape = replaced(x.shape, dim, first + sum(extents))
    result = b.tile(x.element, shape, max(source.bound for source in sources))
    text = (
        f"tile.concat {listed(sources)} along {dim} : {types(sources)} -> {result.type}"
    )
    b.offer(b.compute(text, sources, result, lambda *data: np.concatenate(data, dim)))


STEPS = {
    _iota: 2,
    _broadcast: 8,
    _permute: 8,
    _reshape: 8,
    partial(_extract, False, True): 5,
    partial(_extract, False, False): 4,
    partial(_extract, True, True): 1,
    partial(_extract, True, False): 2,
    _concat: 7,
}
FEATURES = [
    *("tile.permute", "tile.extract", "tile.concat", "extract of a scalar"),
    *("extract at constant offsets", "extract at run-time offsets"),
]
