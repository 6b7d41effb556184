"""Steps that put other steps into loops, branches and functions."""

from dataclasses import replace

from generator.arithmetic import add, apply, compare
from generator.casts import cast, conform
from generator.elements import I32, INDEX, UNBOUNDED
from generator.functions import define_function
from generator.indices import index_between, some_integer
from generator.ir import declared, listed, types
from generator.loops import (
    bindings,
    branch,
    for_loop,
    loop_features,
    looping,
    random_range,
)
from generator.operands import condition, obtain, partner, pick
from generator.outputs import drain, unused_tiles

_MAX_DEPTH = 3
_MAX_REPEATS = 16


def _most_trips(b):
    return max(min(b.dice.choose([2, 3, 5, 7]), _MAX_REPEATS // b.nesting.repeats), 1)


def _fill(b):
    """Takes the steps of a body, which are fewer the deeper it is."""
    if b.nesting.depth < _MAX_DEPTH:
        b.grow(b.dice.between(1, _MAX_DEPTH - b.nesting.depth + 1))


def _choose_carried(b):
    """Returns initial values, and the bounds that they keep to on every trip."""
    initial = [pick(b) for _ in range(b.dice.choose([0, 1, 1, 1, 2, 2]))]
    if initial and b.dice.chance(0.15):
        initial.append(partner(b, initial[0]))
    return initial, [b.dice.choose([max(x.bound, 16), UNBOUNDED]) for x in initial]


def _advance(b, carried):
    """Takes the steps of a loop's body, and returns the next carried values."""
    b.offer(*carried)
    _fill(b)
    following = []
    for x in carried:
        # Values of one type trade places now and then.
        previous = b.dice.choose([y for y in carried if y.type == x.type])
        is_replaced = previous.used and b.dice.chance(0.3)
        update = partner(b, previous)
        update = update if is_replaced else add(b, previous, update)
        following.append(conform(b, update, x.element, x.bound))
    return following


def _for(b):
    initial, bounds = _choose_carried(b)
    trips = _most_trips(b)
    limits = random_range(b, trips)
    b.offer(
        *for_loop(b, limits, trips, initial, bounds, lambda _, *xs: _advance(b, xs))
    )


def _while(b):
    initial, bounds = _choose_carried(b)
    trips = _most_trips(b)
    fuel = index_between(b, 0 if b.dice.chance(0.3) else 1, trips)
    initial = [cast(b, fuel, b.dice.choose([INDEX, I32])), *initial]
    before, after, results = (
        [
            b.tile(x.element, x.shape, bound)
            for x, bound in zip(initial, [trips, *bounds], strict=True)
        ]
        for _ in range(3)
    )
    with b.inside(before, looping(b, before[0], trips + 1, in_while=True)) as head:
        passed = _advance(b, before[1:]) if b.dice.chance(0.25) else before[1:]
        head.yields = [compare(b, "sgt", before[0], 0), before[0], *passed]
        drain(b)
    with b.inside(after, looping(b, after[0], trips, in_while=True)) as body:
        following = _advance(b, after[1:])
        extra = apply(b, "arith.andi", cast(b, some_integer(b), after[0].element), 1)
        rest = apply(b, "arith.subi", apply(b, "arith.subi", after[0], 1), extra)
        body.yields = [rest, *following]
        drain(b)

    def execute(block, *data):
        while True:
            goes_on, *data = block.run(head, *data)
            if not goes_on:
                return data
            data = block.run(body, *data)

    goes_on, *passed = head.yields
    test = f"scf.condition({goes_on}) {listed(passed)} : {types(passed)}"
    text = (
        f"scf.while ({bindings(before, initial)}) : ({types(before)}) -> ({types(after)})"
        f" {head.braced(test)} do {{\n^bb0({declared(after)}):"
        + body.ending_in("scf.yield").removeprefix("{")
    )
    features = loop_features(b, before)
    b.emit(text, initial, results, execute, features, [head, body])
    b.offer(*results[1:])


def _if(b):
    def then_body():
        _fill(b)
        return unused_tiles(b)[-2:] if has_else else []

    def else_body(*models):
        if not models or b.dice.chance(0.5):
            _fill(b)
        return [obtain(b, x.element, x.shape) for x in models]

    has_else = b.dice.chance(0.75)
    b.offer(*branch(b, condition(b, ()), then_body, else_body if has_else else None))


def _call(b):
    first = pick(b)
    parameter = b.tile(first.element, first.shape, first.bound)
    calls = b.dice.choose([1, 1, 2])
    nesting = replace(
        b.nesting, depth=b.nesting.depth + 1, repeats=b.nesting.repeats * calls
    )
    with b.inside([parameter], nesting) as body:
        b.offer(parameter)
        _fill(b)
        body.yields = unused_tiles(b)
    call = define_function(b, body)
    b.offer(*call(first))
    for _ in range(calls - 1):
        b.offer(*call(partner(b, first, first.bound)))


STEPS = {_for: 14, _while: 8, _if: 10, _call: 8}
FEATURES = ["scf.while"]
