"""States facts, which the twin checks to be true."""

from generator.arithmetic import apply, compare

FEATURES = ["tile.assume", "assume a bound", "assume divisibility", "tile.assert"]


def _require(holds):
    assert holds.all(), "a stated fact must be true"


def _assume(b, fact, feature):
    b.perform(f'tile.assume {fact}, "{feature}"', [fact], _require, [feature])


def assume_bound(b, predicate, x, limit):
    _assume(b, compare(b, predicate, x, limit), "assume a bound")


def assume_multiple(b, x, divisor):
    rest = apply(b, b.dice.choose(["arith.remui", "arith.remsi"]), x, divisor)
    _assume(b, compare(b, "eq", rest, 0), "assume divisibility")


def assert_true(b, fact):
    b.perform(f'tile.assert {fact}, "in range" : {fact.type}', [fact], _require)
