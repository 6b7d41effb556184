"""Steps that access single elements: gathers, scatters, atomics and scalars."""

import math
from functools import partial

import numpy as np

from generator import places
from generator.arguments import array_argument, offer_argument
from generator.arithmetic import apply, wrap_below
from generator.casts import cast, conform
from generator.copies import random_padding
from generator.data import random_bound
from generator.elements import BF16, F16, F32, F64, I32, I64, STORED
from generator.indices import (
    POSITIONS,
    distinct_numbers,
    index_below,
    index_into,
    load_scalar,
)
from generator.operands import condition, obtain, pick, pick_tile
from generator.outputs import store_scalar
from generator.shapes import is_affordable, random_shape
from generator.steps.tile_access import some_view

_SIGNED = (I32, I64, F32, F64)
#: Each kind's function, and the elements that it takes.
_ATOMICS = {
    "add": (np.add, (I32, I64, F16, BF16, F32, F64)),
    "min": (np.minimum, _SIGNED),
    "max": (np.maximum, _SIGNED),
    "umin": (np.minimum, (I32, I64)),
    "umax": (np.maximum, (I32, I64)),
    "and": (np.bitwise_and, (I32, I64)),
    "or": (np.bitwise_or, (I32, I64)),
    "xor": (np.bitwise_xor, (I32, I64)),
    "exchange": (lambda _, new: new, _SIGNED),
}
_ORDERS = ("relaxed", "acquire", "release", "acq_rel")
#: The bound of the floats in atomics.
_TERM_BOUND = 3


def _new_view(b, element, shape, **options):
    """Adds an array with room for about as many elements as `shape` has."""
    size = math.prod(shape)
    side = math.isqrt(size) + 1
    tile_shape = b.dice.choose([(1, size), (side, side), (2, side, side // 2 + 1)])
    if b.dice.chance(0.4) and (b.blocks == 1 or not options.get("writable")):
        tile_shape = (size,)
    bound = options.pop("bound", None) or random_bound(b.dice, element)
    return array_argument(b, element, tile_shape, bound=bound, **options)


def _free_dims(b, view):
    """Chooses the dimensions that a tile of positions indexes."""
    dims = [dim for dim in range(view.rank) if not view.is_shared_along(dim)]
    dims = [dim for dim in dims if view.room[dim] > 1 and b.dice.chance(0.8)] or dims[
        -1:
    ]
    return dims[-3:]


def _usable(view):
    return view and not (view.rank == 1 and view.shares)


def _indices(b, view, tiles):
    return [
        tiles.get(dim)
        or (index_into(b, view, dim) if view.room[dim] else index_below(b, 2))
        for dim in range(view.rank)
    ]


def _any_places(b, view, shape):
    """Returns indices that may repeat, and that may be outside the array."""
    tiles = {}
    for dim in _free_dims(b, view) if shape else ():
        positions = obtain(b, b.dice.choose(POSITIONS), shape)
        if b.dice.chance(0.9):
            positions = wrap_below(b, positions, view.room[dim] + 2)
            positions = apply(b, "arith.subi", positions, 1)
        tiles[dim] = positions
    return _indices(b, view, tiles)


def _distinct_places(b, view, shape):
    """Returns indices that differ, as the digits of different numbers do."""
    if not shape:
        return _indices(b, view, {})
    first, *others = _free_dims(b, view)
    limit = math.prod(view.room[dim] for dim in [first, *others]) + 1
    numbers, tiles = distinct_numbers(b, shape, limit), {}
    for dim in others:
        tiles[dim] = apply(b, "arith.remui", numbers, view.room[dim])
        numbers = apply(b, "arith.divui", numbers, view.room[dim])
    tiles[first] = cast(b, numbers, b.dice.choose(POSITIONS))
    return _indices(b, view, tiles)


class _Place:
    """The array, the indices and the mask of an op."""

    def __init__(self, b, op, view, indices, shape):
        self._rank, self._shape = view.rank, shape
        self.operands = [view, *indices]
        self.text = f"{view}[{places.spell_indices(indices)}]"
        self.features = []
        if b.dice.chance(0.5):
            self.operands.append(condition(b, shape))
            self.text += f" mask {self.operands[-1]}"
            self.features.append(f"{op} with mask")

    def resolve(self, array, *data):
        """Takes the data of `operands`, and returns the array, coordinates and mask."""
        mask = data[self._rank] if len(data) > self._rank else True
        return array, data[: self._rank], np.broadcast_to(mask, self._shape)


def _gather(b):
    known = [x.shape for x in b.tiles if x.shape and is_affordable(b, x.shape)]
    shape = b.dice.choose([*known[-2:], random_shape(b)])
    view = some_view(b, writable=False) if b.dice.chance(0.6) else None
    if not _usable(view):
        view = _new_view(b, b.dice.choose(STORED), shape)
    place = _Place(b, "gather", view, _any_places(b, view, shape), shape)
    operands, text = place.operands, f"tile.gather {place.text}"
    is_padded = b.dice.chance(0.5)
    if is_padded:
        operands = [*operands, random_padding(b, view.element, view.bound)]
        text += f" pad {operands[-1]}"

    def function(*data):
        array, coordinates, mask = place.resolve(*data[: len(place.operands)])
        return places.read(array, coordinates, data[-1] if is_padded else 0, mask)

    result = b.tile(view.element, shape, view.bound)
    text += f" : {view.type} -> {result.type}"
    features = place.features + ["gather with pad"] * is_padded
    b.offer(b.compute(text, operands, result, function, features))


def _scatter(b):
    view = some_view(b, writable=True) if b.dice.chance(0.4) else None
    x = pick_tile(b, [view.element] if _usable(view) else STORED)
    if not _usable(view):
        view = _new_view(b, x.element, x.shape, writable=True)
        offer_argument(b, view)
    place = _Place(b, "scatter", view, _distinct_places(b, view, x.shape), x.shape)

    def function(values, *data):
        array, coordinates, mask = place.resolve(*data)
        places.write(array, coordinates, values, mask)

    text = f"tile.scatter {x}, {place.text} : {x.type}, {view.type}"
    b.perform(text, [x, *place.operands], function, place.features)


def _atomic(b, kind, x, view, indices, expected=None):
    """Returns what was in the array."""
    element, combine = x.element, _ATOMICS[kind][0]
    place = _Place(b, "atomic", view, indices, x.shape)
    operands, text = [x, *place.operands], f"tile.atomic {kind} {x}, {place.text}"
    features = [f"atomic {kind}", *place.features]
    features += ["atomic of a scalar"] * (not x.shape)
    if expected:
        operands.append(expected)
        text += f" expect {expected}"
        features.append("atomic with expect")
    if b.may_order:
        text += f" order {b.dice.choose(_ORDERS)}"
        features.append("atomic with order")

    def function(values, *data):
        array, coordinates, mask = place.resolve(*data[: len(place.operands)])
        wanted, inside = places.locate(array, coordinates, mask)
        old = np.zeros(x.shape, array.dtype)
        for position, *where in zip(np.argwhere(wanted), *inside, strict=True):
            position, where = tuple(position), tuple(where)
            old[position] = array[where]
            if expected and array[where] != data[-1][position]:
                continue
            pair = np.array([array[where], values[position]])
            pair = element.unsigned(pair) if kind in ("umin", "umax") else pair
            array[where] = element.represent(combine(*pair))
        return old

    text += f" : {x.type}, {view.type}"
    return b.compute(text, operands, b.tile(element, x.shape), function, features)


def _atomic_operand(b, kind):
    elements = _ATOMICS[kind][1]
    x = (
        pick(b, elements, where=(lambda x: not x.shape), shape=())
        if b.dice.chance(0.25)
        else pick(b, elements)
    )
    if not x.element.is_float:
        return x
    # Whole numbers have no NaN and no denormal, and adding zero leaves no -0.
    return apply(b, "arith.addf", conform(b, x, x.element, _TERM_BOUND), 0)


def _own_atomic(kind, b):
    """Updates different places of the block's own, so the old values are defined."""
    x = _atomic_operand(b, kind)
    is_float = x.element.is_float
    view = None if is_float else some_view(b, writable=True)
    if not _usable(view) or view.element != x.element:
        bound = _TERM_BOUND if is_float or kind == "exchange" else None
        view = _new_view(b, x.element, x.shape, writable=True, bound=bound)
        if not is_float:
            offer_argument(b, view)
    expected = None
    if kind == "exchange" and b.dice.chance(0.6):
        expected = cast(b, obtain(b, I32, x.shape, _TERM_BOUND), x.element)
    b.offer(_atomic(b, kind, x, view, _distinct_places(b, view, x.shape), expected))


def _contended_atomic(b):
    """Updates places that elements and blocks share, in a way that commutes."""
    kind = b.dice.choose(
        ["add"] * 4 + [kind for kind in _ATOMICS if kind != "exchange"]
    )
    x = _atomic_operand(b, kind)
    terms = x.size * b.blocks * b.nesting.repeats + 1
    if x.element.is_float and terms * _TERM_BOUND > x.element.exact_limit:
        x = cast(b, x, F32)
    bound = _TERM_BOUND if x.element.is_float else None
    view = _new_view(b, x.element, (8,), writable=True, shared=True, bound=bound)
    b.features.add("atomic under contention")
    _atomic(b, kind, x, view, _any_places(b, view, x.shape))


def _load_scalar(b):
    view = some_view(b, writable=False)
    while not (view and all(view.room)):
        view = _new_view(b, b.dice.choose(STORED), (4,))
    b.offer(load_scalar(b, view))


def _store_scalar(b):
    view = some_view(b, writable=True)
    if not view:
        view = _new_view(b, b.dice.choose(STORED), (4,), writable=True)
        offer_argument(b, view)
    store_scalar(b, obtain(b, view.element, ()), view)
    if b.dice.chance(0.5):
        b.offer(load_scalar(b, view))


STEPS = {
    _gather: 7,
    _scatter: 5,
    **{partial(_own_atomic, kind): 1 for kind in _ATOMICS},
    partial(_own_atomic, "exchange"): 1,
    _contended_atomic: 4,
    _load_scalar: 4,
    _store_scalar: 3,
}
FEATURES = [
    *("tile.gather", "tile.scatter", "tile.atomic", "gather with pad"),
    *(f"{op} with mask" for op in ("gather", "scatter", "atomic")),
    *(f"atomic {kind}" for kind in _ATOMICS),
    *("atomic of a scalar", "atomic with expect", "atomic with order"),
    "atomic under contention",
]
