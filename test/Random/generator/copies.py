"""Loads and stores of tiles."""

import math
from dataclasses import dataclass
from operator import add

from generator import places
from generator.arguments import (
    ALIGNMENT_BYTES,
    array_argument,
    offer_argument,
    scalar_argument,
)
from generator.arithmetic import apply
from generator.casts import cast
from generator.data import random_data
from generator.elements import I32, INDEX, UNBOUNDED
from generator.indices import (
    POSITIONS,
    distinct_numbers,
    in_own_share,
    index_below,
    index_between,
    some_integer,
)
from generator.ir import Partition, View
from generator.shapes import MAX_RANK, features_of, inserted, is_affordable, without
from generator.subviews import subview

FEATURES = [
    *("tile.partition", "tile.count", "tile.load", "tile.store"),
    *("load with pad", "load with stages", "load in a branch in a loop"),
    *("load via tma", "load via cp_async", "load via threads"),
    *("store via tma", "store via threads", "tile index that may be outside"),
    *(f"{copy} of listed rows" for copy in ("load", "store")),
    *(f"{copy} without unit dimensions" for copy in ("load", "store")),
]

#: Loads stop asking for shared memory once they could take this much.
_STAGED_BYTES_LIMIT = 40_000


@dataclass(frozen=True)
class Tiling:
    """A view, and the tiles in which it is copied."""

    view: View
    tile_shape: tuple[int, ...]
    #: The dimensions of extent 1 that the copied value lacks.
    dropped: tuple[int, ...] = ()
    #: Whether the view is an argument for which `via tma` is allowed.
    suits_tma: bool = False

    @property
    def shape(self):
        return without(self.tile_shape, *self.dropped)

    def dim_of(self, value_dim):
        """Returns the view's dimension for one of the copied value's."""
        return without(range(self.view.rank), *self.dropped)[value_dim]


def new_tiling(b, element, shape, *, counts=None, reusable=True, **options):
    """Adds an array for tiles of `shape`. The keywords are `array_argument`'s."""
    tile_shape, dims = tuple(shape), tuple(range(len(shape)))
    while len(dims) < MAX_RANK and b.dice.chance(0.2):
        position = b.dice.choose([0, b.dice.between(0, len(dims))])
        tile_shape = inserted(tile_shape, position, 1)
        dims = inserted(dims, position, None)
    dropped = tuple(i for i, dim in enumerate(dims) if dim is None)
    options["counts"] = {dims.index(dim): n for dim, n in (counts or {}).items()}

    aligned_dims = [
        dim
        for dim, extent in enumerate(tile_shape)
        if extent * element.bytes % ALIGNMENT_BYTES == 0
    ]
    if aligned_dims and b.dice.chance(0.3):
        dim = b.dice.choose([*aligned_dims, aligned_dims[-1]])
        view = array_argument(b, element, tile_shape, aligned_dim=dim, **options)
        return Tiling(view, tile_shape, dropped, suits_tma=True)

    is_window = b.dice.chance(0.25)
    # A window leaves out some of its source, and should still hold most of a tile.
    margins = [is_window * b.dice.between(0, min(n - 1, 16)) for n in tile_shape]
    view = array_argument(b, element, tuple(map(add, tile_shape, margins)), **options)
    if reusable:
        offer_argument(b, view)
    if is_window and all(view.room):
        return Tiling(subview(b, view, dropped), tuple(shape))
    return Tiling(view, tile_shape, dropped)


def partition(b, tiling):
    view = tiling.view
    result = Partition(b.name("%tiles"), view, tiling.tile_shape)
    # People write partitions before their loops, where the view allows it.
    home = next((r for r in b.regions if view in r.defined()), b.regions[0])
    b.emit(
        f"tile.partition {view} : {result.type}",
        [view],
        [result],
        lambda _, array: [array],
        into=home if b.dice.chance(0.7) else None,
    )
    return result


def count_tiles(b, tiling, dim):
    tiles = partition(b, tiling)
    return b.compute(
        f"tile.count {tiles} along {dim} : {tiles.type}",
        [tiles],
        b.tile(INDEX, ()),
        lambda array: -(-array.shape[dim] // tiling.tile_shape[dim]),
    )


def _tile_index(b, tiling, dim, may_stray):
    view, extent = tiling.view, tiling.tile_shape[dim]
    # A last tile that is mostly outside the array shows little of a value.
    least_inside = 1 if may_stray and b.dice.chance(0.3) else -(-extent // 2)
    count = max((view.room[dim] - least_inside) // extent + 1, 1)
    if view.is_shared_along(dim):
        return in_own_share(b, index_below(b, count), view.shares.length // extent)
    if may_stray and b.dice.chance(0.04):
        b.features.add("tile index that may be outside")
        if b.dice.chance(0.3):
            return cast(b, cast(b, some_integer(b), I32), INDEX)
        return index_between(b, -1, count)
    return index_below(b, count)


def choose_indices(b, tiling, fixed=None, may_stray=True):
    """Returns the indices of a tile. `fixed` gives those of some dimensions."""
    return [
        (fixed or {}).get(dim) or _tile_index(b, tiling, dim, may_stray)
        for dim in range(tiling.view.rank)
    ]


def listable_dims(b, tiling):
    return [
        dim
        for dim, extent in enumerate(tiling.tile_shape)
        if dim not in tiling.dropped
        and not tiling.view.is_shared_along(dim)
        and is_affordable(b, (extent,))
    ]


def list_rows(b, tiling, dim, distinct):
    """Returns positions along `dim`, a few of them outside the array."""
    shape, room = (tiling.tile_shape[dim],), tiling.view.room[dim]
    if distinct or b.dice.chance(0.3):
        return apply(b, "arith.subi", distinct_numbers(b, shape, room + 2), 1)
    numbers = load_new(b, I32, shape, 1000)
    rows = apply(b, "arith.subi", apply(b, "arith.remui", numbers, room + 2), 1)
    return cast(b, rows, b.dice.choose(POSITIONS))


def random_padding(b, element, bound):
    """Returns a scalar that keeps to `bound`."""
    if element.is_float and bound == UNBOUNDED and b.dice.chance(0.6):
        return b.constant(element, b.dice.choose([math.nan, math.inf, -math.inf]))
    if b.dice.chance(0.3):
        return scalar_argument(b, element, bound)
    return b.constant(element, random_data(b.dice, element, (), bound))


def _describe(copy, tiling, indices, value, via):
    """Returns the text after the indices' hints, and the features of a copy."""
    features = features_of(value.shape)
    if via:
        features.append(f"{copy} via {via}")
    if tiling.dropped:
        features.append(f"{copy} without unit dimensions")
    if any(index.shape for index in indices):
        features.append(f"{copy} of listed rows")
    return f", {value.type}" if tiling.dropped else "", features


def _choose_load_hints(b, tiling, is_plain, feeds_product):
    """Returns `via` and `stages`, or None for each, as docs/kernels.md allows."""
    tile_bytes = math.prod(tiling.tile_shape) * tiling.view.element.bytes
    stages = b.dice.between(1, 4) if b.dice.chance(0.15) else None
    if b.loaded_bytes + tile_bytes * (stages or 1) > _STAGED_BYTES_LIMIT:
        b.loaded_bytes += tile_bytes
        return None, None
    b.loaded_bytes += tile_bytes * (stages or 1)

    engines = [None] * 6 + ["threads"]
    runs_ahead = (feeds_product or b.nesting.in_for) and not b.nesting.in_while
    if runs_ahead and not tiling.view.writable and not b.may_order:
        engines += ["cp_async"] + ["tma"] * (4 if tiling.suits_tma and is_plain else 0)
    return b.dice.choose(engines), stages


def load(b, tiling, indices, feeds_product=False):
    view, tiles = tiling.view, partition(b, tiling)
    padding = []
    if b.dice.chance(0.1 if feeds_product else 0.3):
        padding = [random_padding(b, view.element, view.bound)]
    is_plain = not padding and not any(index.shape for index in indices)
    via, stages = _choose_load_hints(b, tiling, is_plain, feeds_product)
    result = b.tile(view.element, tiling.shape, view.bound)
    value_type, features = _describe("load", tiling, indices, result, via)

    text = f"tile.load {tiles}[{places.spell_indices(indices)}]"
    if padding:
        text += f" pad {padding[0]}"
        features.append("load with pad")
    if via:
        text += f" via {via}"
    if stages:
        text += f" {{stages = {stages}}}"
        features.append("load with stages")
    if b.nesting.in_for and b.nesting.in_branch:
        features.append("load in a branch in a loop")

    def function(array, *data):
        coordinates = places.places_of_tile(tiling.tile_shape, data[: view.rank])
        tile = places.read(array, coordinates, data[-1] if padding else 0)
        return tile.reshape(tiling.shape)

    text += f" : {tiles.type}{value_type}"
    return b.compute(text, [tiles, *indices, *padding], result, function, features)


def load_new(b, element, shape, bound):
    """Loads a tile from an array of its own."""
    tiling = new_tiling(b, element, shape, bound=bound)
    return load(b, tiling, choose_indices(b, tiling))


def store(b, value, tiling, indices):
    tiles = partition(b, tiling)
    is_plain = not any(index.shape for index in indices)
    via = "threads" if b.dice.chance(0.1) else None
    fits = b.largest_tile_bytes + b.loaded_bytes <= _STAGED_BYTES_LIMIT
    if (
        tiling.suits_tma
        and is_plain
        and fits
        and not b.may_order
        and b.dice.chance(0.4)
    ):
        via = "tma"
        b.loaded_bytes += value.size * value.element.bytes
    value_type, features = _describe("store", tiling, indices, value, via)

    def function(tile, array, *data):
        places.write(array, places.places_of_tile(tiling.tile_shape, data), tile)

    text = f"tile.store {value}, {tiles}[{places.spell_indices(indices)}]"
    text += f"{f' via {via}' if via else ''} : {tiles.type}{value_type}"
    b.perform(text, [value, tiles, *indices], function, features)
