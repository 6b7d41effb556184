"""Writes `scf.for` and `scf.if` around given bodies."""

from dataclasses import replace

from generator.arithmetic import apply
from generator.casts import cast
from generator.elements import I32, I64, INDEX
from generator.indices import index_below, index_between
from generator.ir import listed, types
from generator.outputs import drain

FEATURES = [
    *("scf.for", "scf.if", "nested loops", "loop that carries a tile"),
    *("loop with run-time bounds", "branch that yields a tile"),
]


def random_range(b, most_trips):
    """Returns the lower bound, the upper bound and the step of a loop."""
    step = b.dice.choose([1, 1, 1, 2, 3])
    fewest = 0 if b.dice.chance(0.3) else 1
    length = index_between(b, fewest, most_trips * step)
    lower, upper = b.constant(INDEX, 0), length
    if b.dice.chance(0.3):
        lower = apply(b, "arith.subi", index_below(b, 4), b.dice.between(0, 1))
        upper = apply(b, "arith.addi", lower, length)
    limits = [lower, upper, b.constant(INDEX, step)]
    if b.dice.chance(0.1):
        limits[2] = index_between(b, step, step + 1, constant_share=0)
    element = b.dice.choose([INDEX, INDEX, INDEX, I32, I64])
    return [cast(b, limit, element) for limit in limits]


def looping(b, counter, most_trips, **changes):
    """Returns the nesting within a new loop."""
    return replace(
        b.nesting,
        depth=b.nesting.depth + 1,
        repeats=b.nesting.repeats * most_trips,
        counters=(*b.nesting.counters, counter),
        **changes,
    )


def loop_features(b, carried):
    features = ["nested loops"] * bool(b.nesting.counters)
    return features + ["loop that carries a tile"] * any(x.shape for x in carried)


def bindings(arguments, initial):
    return listed(f"{x} = {y}" for x, y in zip(arguments, initial, strict=True))


def for_loop(b, limits, most_trips, initial, bounds, body):
    """`body` takes the counter and the carried values, which keep to `bounds`."""
    lower, upper, step = limits
    counter = b.tile(lower.element, (), max(lower.bound, upper.bound))
    carried, results = (
        [b.tile(x.element, x.shape, n) for x, n in zip(initial, bounds, strict=True)]
        for _ in range(2)
    )
    nesting = looping(b, counter, most_trips, in_for=True, in_branch=False)
    with b.inside([counter, *carried], nesting) as region:
        region.yields = body(counter, *carried)
        drain(b)

    def execute(block, first, end, stride, *data):
        trips = range(first, end, stride)
        assert len(trips) <= most_trips, f"{counter} takes too many values"
        for number in trips:
            data = block.run(region, number, *data)
        return data

    text = f"scf.for {counter} = {lower} to {upper} step {step}"
    if carried:
        text += f" iter_args({bindings(carried, initial)}) -> ({types(carried)})"
    if counter.element != INDEX:
        text += f" : {counter.type}"
    text += f" {region.ending_in('scf.yield')}"
    features = loop_features(b, carried)
    features += ["loop with run-time bounds"] * (not upper.is_constant)
    return b.emit(text, [*limits, *initial], results, execute, features, [region])


def branch(b, condition, then_body, else_body=None):
    """`then_body` returns what it yields; `else_body` takes that and yields its like."""
    nesting = replace(b.nesting, depth=b.nesting.depth + 1, in_branch=True)
    with b.inside([], nesting) as then_region:
        then_region.yields = then_body()
        drain(b)
    with b.inside([], nesting) as else_region:
        else_region.yields = else_body(*then_region.yields) if else_body else []
        drain(b)
    results = [
        b.tile(x.element, x.shape, max(x.bound, y.bound))
        for x, y in zip(then_region.yields, else_region.yields, strict=True)
    ]

    def execute(block, holds):
        return block.run(then_region if holds else else_region)

    text = f"scf.if {condition}" + (f" -> ({types(results)})" if results else "")
    text += f" {then_region.ending_in('scf.yield')}"
    if else_body:
        text += f" else {else_region.ending_in('scf.yield')}"
    features = ["branch that yields a tile"] * any(x.shape for x in results)
    regions = [then_region, else_region]
    return b.emit(text, [condition], results, execute, features, regions)
