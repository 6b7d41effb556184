"""Steps that load and store tiles, also in arrays that other steps access."""

from generator.arguments import ALIGNMENT_BYTES, array_argument
from generator.arithmetic import add
from generator.copies import (
    Tiling,
    choose_indices,
    list_rows,
    listable_dims,
    load,
    new_tiling,
    store,
)
from generator.data import random_bound
from generator.elements import STORED
from generator.indices import index_between
from generator.operands import obtain, partner, pick_tile
from generator.outputs import output
from generator.shapes import (
    divisors,
    is_affordable,
    random_extent,
    random_shape,
    replaced,
)
from generator.subviews import subview, subview_of_whole_tiles


def some_view(b, writable):
    """Returns an array that the program has already, or a part of it, or None."""
    views = [v for v in b.views if all(v.room) and (v.writable or not writable)]
    if not views:
        return None
    view = b.dice.choose(
        [v for v in views if v.writable and b.dice.chance(0.7)] or views
    )
    if b.dice.chance(0.3):
        dims = b.dice.shuffle(range(view.rank))
        view = subview(b, view, dims[: min(b.dice.choose([0, 0, 1]), view.rank - 1)])
        b.region.views.append(view)
    return view


def _retile(b, view):
    """Cuts a view otherwise than before, so that other threads meet its elements."""
    shape = view.tile_shape
    while not is_affordable(b, shape):
        dim = shape.index(max(shape))
        shape = replaced(shape, dim, divisors(shape[dim])[-2])
    for dim, extent in enumerate(shape):
        options = [extent, extent, 2 * extent, -(-extent // 2), b.dice.between(1, 8)]
        if view.is_shared_along(dim):
            options = divisors(view.shares.length)
        changed = replaced(shape, dim, b.dice.choose(options))
        shape = changed if is_affordable(b, changed) else shape
    return Tiling(view, shape)


def _new_tiling(b, writable):
    element = b.dice.choose(STORED)
    bound = random_bound(b.dice, element)
    return new_tiling(b, element, random_shape(b), bound=bound, writable=writable)


def _some_tiling(b, writable):
    view = some_view(b, writable)
    return _retile(b, view) if view else _new_tiling(b, writable)


def _indices_with_lists(b, tiling, distinct):
    dims = b.dice.shuffle(listable_dims(b, tiling))[: b.dice.choose([1, 1, 1, 2])]
    lists = {dim: list_rows(b, tiling, dim, distinct) for dim in dims}
    return choose_indices(b, tiling, lists)


def _load_new(b):
    tiling = _new_tiling(b, writable=False)
    b.offer(load(b, tiling, choose_indices(b, tiling)))


def _load_again(b):
    tiling = _some_tiling(b, writable=False)
    b.offer(load(b, tiling, choose_indices(b, tiling)))


def _load_rows(b):
    tiling = (_some_tiling if b.dice.chance(0.3) else _new_tiling)(b, writable=False)
    b.offer(load(b, tiling, _indices_with_lists(b, tiling, distinct=False)))


def _store_new(b):
    output(b, pick_tile(b))


def _store_again(b):
    tiling = _some_tiling(b, writable=True)
    value = obtain(b, tiling.view.element, tiling.shape)
    store(b, value, tiling, choose_indices(b, tiling))


def _store_rows(b):
    x = pick_tile(b, STORED)
    tiling = new_tiling(b, x.element, x.shape, writable=True)
    store(b, x, tiling, _indices_with_lists(b, tiling, distinct=True))


def _store_to_window(b):
    """TMA must write nothing of the array that lies outside the view."""
    element = b.dice.choose(STORED)
    row = b.dice.choose([1, 2, 4]) * ALIGNMENT_BYTES // element.bytes
    shape = (random_extent(b, (1, row), 0), row)
    x = obtain(b, element, shape)
    array = array_argument(
        b, element, shape, writable=True, counts={0: 3, 1: 3}, aligned_dim=1
    )
    tiling = Tiling(subview_of_whole_tiles(b, array), shape)
    store(b, x, tiling, [index_between(b, -1, 2) for _ in shape])
    store(b, x, tiling, choose_indices(b, tiling, may_stray=False))


def _update_in_place(b):
    b.features.add("update in place")
    tiling = _without_tma(_some_tiling(b, writable=True))
    indices = choose_indices(b, tiling, may_stray=False)
    x = load(b, tiling, indices)
    if b.dice.chance(0.3):
        indices = choose_indices(b, tiling)
    store(b, add(b, x, partner(b, x)), tiling, indices)


def _read_after_write(b):
    b.features.add("read after write")
    x = pick_tile(b, STORED)
    tiling = _without_tma(new_tiling(b, x.element, x.shape, writable=True))
    store(b, x, tiling, choose_indices(b, tiling, may_stray=False))
    tiling = _retile(b, tiling.view)
    b.offer(load(b, tiling, choose_indices(b, tiling)))


def _without_tma(tiling):
    """TMA may not store to an array that the kernel reads."""
    return Tiling(tiling.view, tiling.tile_shape, tiling.dropped)


STEPS = {
    _load_new: 4,
    _load_again: 6,
    _load_rows: 4,
    _store_new: 3,
    _store_again: 4,
    _store_rows: 3,
    _store_to_window: 4,
    _update_in_place: 5,
    _read_after_write: 5,
}
FEATURES = ["update in place", "read after write"]
