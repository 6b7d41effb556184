"""Steps that reduce and scan."""

from functools import partial

import numpy as np

from generator.arithmetic import add, apply, compare, select
from generator.casts import conform
from generator.elements import F32, FLOATS, I1, I32, INTEGERS, UNBOUNDED, WIDE_INTEGERS
from generator.functions import define_function
from generator.indices import POSITIONS, iota, splat
from generator.ir import declared, listed, types
from generator.operands import condition, fresh, obtain, partner, pick_tile
from generator.shapes import without

# A combination takes the builder, a tile and the dimension. It returns the sources,
# the results' bounds, and a function that writes the combiner.

_FLOAT_EXTREMA = ("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf")
_INTEGER_EXTREMA = ("arith.maxsi", "arith.minsi", "arith.maxui", "arith.minui")


def _summable(b, x, dim):
    """Returns `x` so small that its sums along `dim` are exact, and their bound."""
    count = x.shape[dim]
    if x.element.is_float:
        element = x.element if 2 * count <= x.element.exact_limit else F32
        x = conform(b, x, element, element.exact_limit // count)
    return x, x.bound * count


def _sum(b, x, dim):
    x, bound = _summable(b, x, dim)
    return [x], [bound], lambda p, q: [add(b, p, q)]


def _random_extremum(b, x):
    return b.dice.choose(_FLOAT_EXTREMA if x.element.is_float else _INTEGER_EXTREMA)


def _extremum(b, x, _):
    name = _random_extremum(b, x)
    return [x], [x.bound], lambda p, q: [apply(b, name, p, q)]


def _bitwise(b, x, _):
    x = conform(b, x, x.element if x.element in INTEGERS else I32)
    name = b.dice.choose(["arith.andi", "arith.ori", "arith.xori", "arith.xori"])
    return [x], [UNBOUNDED], lambda p, q: [apply(b, name, p, q)]


def _odd_integers(b, x):
    """Products of odd numbers wrap, but never lose a factor by becoming zero."""
    element = x.element if x.element in WIDE_INTEGERS else I32
    return apply(b, "arith.ori", conform(b, x, element), 1)


def _product(b, x, _):
    return (
        [_odd_integers(b, x)],
        [UNBOUNDED],
        lambda p, q: [apply(b, "arith.muli", p, q)],
    )


def _capped_maximum(b, x, _):
    """Its combiner uses a value from outside."""
    x = conform(b, x, b.dice.choose(WIDE_INTEGERS))
    cap = fresh(b, x.element, ())
    capped = apply(b, "arith.minsi", x, splat(b, cap, x.shape))

    def combine(p, q):
        return [apply(b, "arith.minsi", apply(b, "arith.maxsi", p, q), cap)]

    return [capped], [capped.bound], combine


def _argmax(b, x, dim):
    x = conform(b, x, b.dice.choose(FLOATS), 2**20)
    positions = iota(b, b.dice.choose(POSITIONS), x.shape, dim)

    def combine(p, i, q, j):
        winner = select(b, compare(b, "ogt", p, q), i, j)
        first = apply(b, "arith.minsi", i, j)
        position = select(b, compare(b, "oeq", p, q), first, winner)
        return [apply(b, "arith.maximumf", p, q), position]

    return [x, positions], [x.bound, positions.bound], combine


def _statistics(b, x, dim):
    """Three results of different types."""
    terms, bound = _summable(b, x, dim)
    other = obtain(b, b.dice.choose([*FLOATS, *INTEGERS]), x.shape, besides=x)
    name = _random_extremum(b, other)

    def combine(p, u, f, q, v, g):
        return [add(b, p, q), apply(b, name, u, v), apply(b, "arith.xori", f, g)]

    return [terms, other, condition(b, x.shape)], [bound, other.bound, 1], combine


def _recurrence(b, x, _):
    """Composes the maps t -> factor * t + term."""
    factors = _odd_integers(b, x)

    def combine(f, s, g, t):
        return [apply(b, "arith.muli", f, g), add(b, apply(b, "arith.muli", s, g), t)]

    return [factors, partner(b, factors)], [UNBOUNDED, UNBOUNDED], combine


def _latest_positive(b, x, _):
    predicate = "ogt" if x.element.is_float else "ne" if x.element == I1 else "sgt"
    return [x], [x.bound], lambda p, q: [select(b, compare(b, predicate, q, 0), q, p)]


def _segmented_sum(b, x, dim):
    terms, bound = _summable(b, x, dim)

    def combine(p, f, q, g):
        return [select(b, g, q, add(b, p, q)), apply(b, "arith.ori", f, g)]

    return [terms, condition(b, x.shape)], [bound, 1], combine


_COMMUTATIVE = {
    _sum: 4,
    _extremum: 3,
    _bitwise: 1,
    _product: 1,
    _capped_maximum: 1,
    _argmax: 2,
    _statistics: 1,
}
_ORDERED = {_recurrence: 1, _latest_positive: 1, _segmented_sum: 1}


def _write_region(b, sources, combine):
    arguments = [b.tile(x.element, ()) for x in [*sources, *sources]]
    with b.inside(arguments) as region:
        region.yields = combine(*arguments)
    return region


def _write_combiner(b, sources, combine):
    """Returns its text and its region, which the twin applies to whole arrays."""
    if b.dice.chance(0.15):
        call = define_function(b, _write_region(b, sources, combine))
        combine = partial(call, features=["call in a combiner"])
    region = _write_region(b, sources, combine)
    body = region.ending_in("tile.yield")
    return f"with ({declared(region.arguments)}) {body}", region


def _prefixes(block, combiner, data):
    """Scans along the first axis, by doubling the distance."""
    distance = 1
    while distance < len(data[0]):
        earlier, later = [x[:-distance] for x in data], [x[distance:] for x in data]
        combined = block.run(combiner, *earlier, *later)
        data = [
            np.concatenate([x[:distance], tail])
            for x, tail in zip(data, combined, strict=True)
        ]
        distance *= 2
    return data


def _reduce(b):
    x = pick_tile(b)
    dim = b.dice.between(0, x.rank - 1)
    sources, bounds, combine = b.dice.weigh(_COMMUTATIVE)(b, x, dim)
    text, combiner = _write_combiner(b, sources, combine)
    results = [
        b.tile(source.element, without(x.shape, dim), bound)
        for source, bound in zip(sources, bounds, strict=True)
    ]

    def execute(block, *data):
        data = [np.moveaxis(numbers, dim, 0) for numbers in data]
        return [numbers[-1] for numbers in _prefixes(block, combiner, data)]

    features = ["reduce with several results"] * (len(sources) > 1)
    features += ["reduce to a scalar"] * (x.rank == 1)
    signature = f"{types(sources)} -> {types(results)}"
    text = f"tile.reduce {listed(sources)} along {dim} : {signature} {text}"
    b.offer(*b.emit(text, sources, results, execute, features, [combiner]))


def _scan(combinations, b):
    x = pick_tile(b)
    dim, is_reverse = b.dice.between(0, x.rank - 1), b.dice.chance(0.35)
    sources, bounds, combine = b.dice.weigh(combinations)(b, x, dim)
    text, combiner = _write_combiner(b, sources, combine)
    results = [
        b.tile(source.element, x.shape, bound)
        for source, bound in zip(sources, bounds, strict=True)
    ]
    direction = slice(None, None, -1 if is_reverse else 1)

    def execute(block, *data):
        data = [np.moveaxis(numbers, dim, 0)[direction] for numbers in data]
        scanned = _prefixes(block, combiner, data)
        return [np.moveaxis(numbers[direction], 0, dim) for numbers in scanned]

    features = ["scan with several results"] * (len(sources) > 1)
    features += ["scan in reverse"] * is_reverse
    features += ["scan that does not commute"] * (combinations is _ORDERED)
    along = f"along {dim}{' reverse' * is_reverse}"
    text = f"tile.scan {listed(sources)} {along} : {types(sources)} {text}"
    b.offer(*b.emit(text, sources, results, execute, features, [combiner]))


STEPS = {_reduce: 26, partial(_scan, _COMMUTATIVE): 7, partial(_scan, _ORDERED): 8}
FEATURES = [
    *("tile.reduce", "reduce with several results", "reduce to a scalar"),
    *("tile.scan", "scan with several results", "scan in reverse"),
    *("scan that does not commute", "call in a combiner"),
]
