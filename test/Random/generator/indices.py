"""Makes positions that depend on the block, on loops and on data."""

import math

import numpy as np

from generator.arguments import array_argument, scalar_argument
from generator.arithmetic import apply, wrap_below
from generator.casts import cast
from generator.elements import I32, I64, INDEX, STORED_INTEGERS, WIDE_INTEGERS
from generator.ir import listed

FEATURES = [
    *("gpu.block_id", "gpu.grid_dim", "memref.load", "tile.iota", "tile.reshape"),
    "index read from memory",
]

#: The elements of a tile of positions.
POSITIONS = (I32, I32, I64, INDEX)


def block_id(b, axis):
    result = b.tile(INDEX, (), b.grid[axis] - 1)
    text = f"gpu.block_id {'xyz'[axis]}"
    b.emit(text, [], [result], lambda block: [block.position[axis]])
    return result


def number_block(b):
    """Returns a number below `b.blocks` that no other block has."""
    number = block_id(b, len(b.grid) - 1)
    for axis in reversed(range(len(b.grid) - 1)):
        extent = b.compute(
            f"gpu.grid_dim {'xyz'[axis]}",
            [],
            b.tile(INDEX, (), b.grid[axis]),
            lambda axis=axis: b.grid[axis],
        )
        scaled = apply(b, "arith.muli", number, extent)
        number = apply(b, "arith.addi", scaled, block_id(b, axis))
    return number


def load_scalar(b, view, features=()):
    indices = [index_into(b, view, dim) for dim in range(view.rank)]
    return b.compute(
        f"memref.load {view}[{listed(indices)}] : {view.type}",
        [view, *indices],
        b.tile(view.element, (), view.bound),
        lambda array, *place: array[place],
        features,
    )


def some_integer(b):
    """Returns an integer scalar that is known only at run time."""
    known = [x for x in b.tiles if not x.shape and x.element in WIDE_INTEGERS]
    if b.nesting.counters and b.dice.chance(0.5):
        return b.dice.choose([*b.nesting.counters, b.nesting.counters[-1]])
    if known and b.dice.chance(0.6):
        return b.dice.choose(known)
    if b.dice.chance(0.4):
        return block_id(b, b.dice.between(0, len(b.grid) - 1))
    if b.dice.chance(0.4):
        return scalar_argument(b, b.dice.choose(WIDE_INTEGERS))
    element = b.dice.choose(STORED_INTEGERS)
    table = array_argument(b, element, (1,), bound=100, counts={0: 5})
    return load_scalar(b, table, ["index read from memory"])


def index_below(b, limit, constant_share=0.4):
    """Returns an index from 0 to `limit` - 1."""
    if limit == 1 or b.dice.chance(constant_share):
        return b.constant(INDEX, b.dice.between(0, limit - 1))
    x = some_integer(b)
    if limit <= x.element.exact_limit and b.dice.chance(0.7):
        return cast(b, wrap_below(b, x, limit), INDEX, unsigned=b.dice.chance(0.2))
    return wrap_below(b, cast(b, x, INDEX), limit)


def index_between(b, low, high, constant_share=0.4):
    if low == high or b.dice.chance(constant_share):
        return b.constant(INDEX, b.dice.between(low, high))
    index = index_below(b, high - low + 1, constant_share=0)
    return apply(b, "arith.addi", index, low) if low else index


def in_own_share(b, index, share):
    """Moves `index` into this block's run of `share` positions."""
    start = b.block_number
    if share > 1:
        start = apply(b, "arith.muli", start, share)
    return apply(b, "arith.addi", start, index)


def index_into(b, view, dim):
    """Returns the position of an element that exists and is this block's to touch."""
    index = index_below(b, view.room[dim])
    if view.is_shared_along(dim):
        return in_own_share(b, index, view.shares.length)
    return index


def iota(b, element, shape, dim):
    result = b.tile(element, shape, shape[dim] - 1)
    text = f"tile.iota along {dim} : {result.type}"
    return b.compute(text, [], result, lambda: np.indices(shape)[dim])


def splat(b, scalar, shape):
    if not shape:
        return scalar
    result = b.tile(scalar.element, shape, scalar.bound)
    text = f"tensor.splat {scalar} : {result.type}"
    return b.compute(text, [scalar], result, lambda number: np.full(shape, number))


def reshape(b, x, shape):
    result = b.tile(x.element, shape, x.bound)
    text = f"tile.reshape {x} : {x.type} -> {result.type}"
    return b.compute(text, [x], result, lambda data: data.reshape(shape))


def distinct_numbers(b, shape, limit):
    """Returns a tile of different numbers below `limit`, or else below its size."""
    size = math.prod(shape)
    limit = max(limit, size)
    numbers = iota(b, b.dice.choose(POSITIONS), (size,), 0)
    if len(shape) > 1:
        numbers = reshape(b, numbers, shape)
    factor = b.dice.choose([n for n in range(1, 12) if math.gcd(n, limit) == 1])
    shift = splat(b, cast(b, index_below(b, limit), numbers.element), shape)
    scaled = apply(b, "arith.muli", numbers, factor)
    return wrap_below(b, apply(b, "arith.addi", scaled, shift), limit)
