"""Takes subviews that lie within their source."""

from dataclasses import dataclass, replace

from generator.arguments import ALIGNMENT_BYTES, scalar_argument
from generator.arithmetic import apply
from generator.elements import INDEX
from generator.facts import assume_multiple
from generator.indices import in_own_share, index_below, index_between
from generator.ir import MemRefType, Tile, View, listed
from generator.shapes import replaced, without

FEATURES = [
    "subview of whole tiles",
    *("memref.subview", "subview at a run-time offset", "subview of a run-time size"),
    *("subview with steps", "subview of lower rank", "subview in aligned units"),
]


@dataclass(frozen=True)
class _Range:
    """One dimension of a subview. The first three are numbers or indices."""

    offset: int | Tile
    size: int | Tile
    step: int | Tile
    least_size: int


def _static(item):
    return None if isinstance(item, Tile) else item


def _product(x, y):
    """Multiplies as MLIR does when it infers the type of a subview."""
    if 0 in (x, y):
        return 0
    return None if None in (x, y) else x * y


def _multiple_between(b, low, high, unit):
    """Returns a number or an index: `unit` times one from `low` to `high`."""
    if low == high or b.dice.chance(0.3):
        return unit * b.dice.between(low, high)
    index = index_between(b, low, high, constant_share=0.1)
    return apply(b, "arith.muli", index, unit) if unit > 1 else index


def _choose_range(b, view, dim, unit):
    """Returns a range that covers much of the dimension, in multiples of `unit`."""
    room = view.room[dim] // unit
    step = b.dice.choose([1, 1, 1, 1, 2, 3]) if unit == 1 and room > 3 else 1
    last_offset = b.dice.between(0, min(room // 2, 5))
    most = -(-(room - last_offset) // step)
    least = 0 if b.dice.chance(0.05) else max(most - b.dice.between(0, 3), 1)
    offset = _multiple_between(b, 0, last_offset, unit)
    # MLIR's verifier refuses a size of zero that is static.
    size = _multiple_between(b, least, most, unit) or b.constant(INDEX, 0)
    if step > 1 and b.dice.chance(0.3):
        step = index_between(b, 1, step, constant_share=0)
    return _Range(offset, size, step, least * unit)


def _assumed_multiple(b, low, high, unit):
    """Like `_multiple_between`, but only an assumption shows it to be a multiple."""
    if b.dice.chance(0.6):
        return _multiple_between(b, low, high, unit)
    number = unit * b.dice.between(low, high)
    index = scalar_argument(b, INDEX, max(number, 1), number)
    assume_multiple(b, index, unit)
    return index


def _choose_whole_tiles(b, view, dim, unit):
    """Returns a range of whole tiles that starts at a multiple of `unit`."""
    room, extent = view.room[dim], view.tile_shape[dim]
    count = max((room - unit) // extent, 1)
    offset = _assumed_multiple(b, 0, (room - count * extent) // unit, unit)
    return _Range(offset, _assumed_multiple(b, 1, count, extent), 1, extent)


def _infer_type(source, ranges, dropped):
    terms = [source.offset]
    strides = []
    for chosen, stride in zip(ranges, source.strides, strict=True):
        terms.append(_product(_static(chosen.offset), stride))
        strides.append(_product(_static(chosen.step), stride))
    return MemRefType(
        source.element,
        without([_static(chosen.size) for chosen in ranges], *dropped),
        without(strides, *dropped),
        None if None in terms else sum(terms),
    )


def subview(b, view, dropped=()):
    """Returns a part of `view`, which is not empty, without the dimensions `dropped`."""
    features, ranges = [], []
    unit = ALIGNMENT_BYTES // view.element.bytes
    for dim, stride in enumerate(view.type.strides):
        if dim in dropped:
            features.append("subview of lower rank")
            ranges.append(_Range(index_below(b, view.room[dim]), 1, 1, 1))
            continue
        is_aligned = stride == 1 and view.room[dim] >= unit and b.dice.chance(0.5)
        features += ["subview in aligned units"] * is_aligned
        chosen = _choose_range(b, view, dim, unit if is_aligned else 1)
        if chosen.size == 1 and dim < max(dropped, default=0):
            # MLIR's verifier would take this dimension for the dropped one.
            chosen = replace(chosen, size=b.constant(INDEX, 1))
        ranges.append(chosen)
    return _take(b, view, ranges, dropped, features)


def subview_of_whole_tiles(b, view):
    """Returns a part that TMA may store to. `view` has room for at least one tile."""
    unit = ALIGNMENT_BYTES // view.element.bytes
    ranges = [
        _choose_whole_tiles(b, view, dim, unit if stride == 1 else 1)
        for dim, stride in enumerate(view.type.strides)
    ]
    return _take(b, view, ranges, (), ["subview of whole tiles"])


def _take(b, view, ranges, dropped, features):
    """Emits the op. The ranges count from the start of the block's share."""
    if view.shares:
        chosen = ranges[view.shares.dim]
        offset = chosen.offset
        index = offset if isinstance(offset, Tile) else b.constant(INDEX, offset)
        moved = replace(chosen, offset=in_own_share(b, index, view.shares.length))
        ranges = replaced(ranges, view.shares.dim, moved)

    offsets, sizes, steps = (
        [getattr(chosen, part) for chosen in ranges]
        for part in ("offset", "size", "step")
    )
    if None in map(_static, offsets):
        features.append("subview at a run-time offset")
    if None in map(_static, sizes):
        features.append("subview of a run-time size")
    if any(step != 1 for step in steps):
        features.append("subview with steps")
    items = [*offsets, *sizes, *steps]
    indices = [item for item in items if isinstance(item, Tile)]

    def function(array, *data):
        known = dict(zip(indices, data, strict=True))
        numbers = [int(known.get(item, item)) for item in items]
        for dim in reversed(range(view.rank)):
            offset, size, step = numbers[dim :: view.rank]
            part = slice(offset, offset + size * step, step)
            array = array[(slice(None),) * dim + (part,)]
            assert array.shape[dim] == size, f"{result} must lie within {view}"
        return array.squeeze(tuple(dropped))

    result = View(
        b.name("%view"),
        _infer_type(view.type, ranges, dropped),
        without([chosen.least_size for chosen in ranges], *dropped),
        without(view.tile_shape, *dropped),
        view.bound,
        view.writable,
    )
    text = (
        f"memref.subview {view}[{listed(offsets)}] [{listed(sizes)}] [{listed(steps)}]"
        f" : {view.type} to {result.type}"
    )
    return b.compute(text, [view, *indices], result, function, features)
