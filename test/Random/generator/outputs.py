"""Makes sure that every value reaches an output."""

from generator.arguments import array_argument, offer_argument
from generator.casts import cast
from generator.copies import choose_indices, new_tiling, store
from generator.elements import BF16, F16, F32, I1, I8, I32, I64, INDEX
from generator.indices import index_into
from generator.ir import listed

FEATURES = ["memref.store"]


def store_scalar(b, value, view):
    indices = [index_into(b, view, dim) for dim in range(view.rank)]

    def function(number, array, *place):
        array[place] = number

    text = f"memref.store {value}, {view}[{listed(indices)}] : {view.type}"
    b.perform(text, [value, view, *indices], function)


def output(b, value, tolerance=0):
    """Stores `value` to a new array. Nothing reads one that has a tolerance."""
    if value.element == INDEX:
        value = cast(b, value, I64)
    elif value.element == I1:
        element = b.dice.choose([I8, I8, I32, F16, BF16, F32])
        value = cast(b, value, element, unsigned=b.dice.chance(0.5))

    options = {"writable": True, "tolerance": tolerance}
    if b.nesting.repeats > 1:
        # Later trips should not hide all that earlier ones stored.
        options["counts"] = {0: 3}
    if value.shape:
        tiling = new_tiling(
            b, value.element, value.shape, reusable=not tolerance, **options
        )
        store(b, value, tiling, choose_indices(b, tiling, may_stray=False))
        return
    view = array_argument(b, value.element, (1,) * b.dice.between(1, 2), **options)
    store_scalar(b, value, view)
    if not tolerance:
        offer_argument(b, view)


def unused_tiles(b):
    return [tile for tile in b.region.tiles if not tile.used]


def drain(b):
    """Stores what the current region offered and nothing has used."""
    for tile in b.region.yields:
        tile.used = True
    for tile in unused_tiles(b):
        output(b, tile)
