"""Steps that state true facts, which the launch or the kernel then checks."""

from generator.arithmetic import apply, compare
from generator.casts import conform
from generator.elements import FLOATS, INDEX, WIDE_INTEGERS
from generator.facts import assert_true, assume_bound, assume_multiple
from generator.indices import some_integer
from generator.ir import View
from generator.operands import fresh, pick
from generator.shapes import divisors, random_shape


def _size_of(b, view, dim):
    index = b.constant(INDEX, dim)
    text = f"memref.dim {view}, {index} : {view.type}"
    return b.compute(text, [view, index], b.tile(INDEX, ()), lambda x, _: x.shape[dim])


def _array_arguments(b):
    if not any(isinstance(argument.value, View) for argument in b.arguments):
        b.offer(fresh(b, b.dice.choose(FLOATS), random_shape(b)))
    return [argument for argument in b.arguments if isinstance(argument.value, View)]


def _assume_of_size(b):
    argument = b.dice.choose(_array_arguments(b))
    dim = b.dice.between(0, argument.data.ndim - 1)
    size, actual = _size_of(b, argument.value, dim), argument.data.shape[dim]
    if b.dice.chance(0.5):
        limit = actual + b.dice.between(0, 9)
        assume_bound(b, b.dice.choose(["sle", "ule"]), size, limit)
    else:
        divisor = b.dice.choose([actual & -actual or 16, *divisors(actual)[-2:]])
        assume_multiple(b, size, divisor)


def _assume_of_scalar(b):
    x = some_integer(b)
    limit = min(x.bound, x.element.exact_limit)
    predicate, limit = b.dice.choose([("sle", limit), ("sge", -x.bound)])
    assume_bound(b, predicate, x, limit)
    b.offer(apply(b, "arith.addi", x, 1))


def _assert(b):
    x = pick(b, [*FLOATS, *WIDE_INTEGERS])
    x = conform(b, x, x.element, min(x.element.exact_limit, 2**20))
    assert_true(b, compare(b, "ole" if x.element.is_float else "sle", x, x.bound))
    # An assertion that holds shows nothing of the value.
    b.offer(
        apply(b, "arith.negf", x)
        if x.element.is_float
        else apply(b, "arith.xori", x, 1)
    )


def _size(b):
    view = b.dice.choose(
        b.views or [argument.value for argument in _array_arguments(b)]
    )
    b.offer(_size_of(b, view, b.dice.between(0, view.rank - 1)))


def _same_size(b):
    """The op must stand outside all control flow."""
    sizes = [
        (argument.value, dim, size)
        for argument in _array_arguments(b)
        for dim, size in enumerate(argument.data.shape)
    ]
    x, x_dim, size = b.dice.choose(sizes)
    equal = [entry for entry in sizes if entry[2] == size]
    y, y_dim, _ = b.dice.choose([e for e in equal if e[0] is not x] or equal)
    text = f"tile.same_size {x}[{x_dim}], {y}[{y_dim}] : {x.type}, {y.type}"
    b.emit(text, [x, y], [], lambda *_: [], into=b.regions[0])


STEPS = {_assume_of_size: 3, _assume_of_scalar: 1, _assert: 3, _size: 2, _same_size: 1}
FEATURES = ["memref.dim", "tile.same_size"]
