"""Takes subviews that lie within their source."""

from dataclasses import dataclass, replace

from generator.arguments import ALIGNMENT_BYTES
from generator.arithmetic import apply
from generator.elements import INDEX
from generator.indices import in_own_share, index_between, index_into
from generator.ir import MemRefType, Tile, View, listed
from generator.shapes import without

FEATURES = [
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
    size = _multiple_between(b, least, most, unit)
    if view.is_shared_along(dim):
        index = offset if isinstance(offset, Tile) else b.constant(INDEX, offset)
        offset = in_own_share(b, index, view.shares.length)
    if step > 1 and b.dice.chance(0.3):
        step = index_between(b, 1, step, constant_share=0)
    return _Range(offset, size, step, least * unit)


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
    """Returns a part of `view`, which is not empty, without the dimensions `dropped`.

    The part is within the block's share, so the block may touch all of it.
    """
    features, ranges = [], []
    for dim, stride in enumerate(view.type.strides):
        unit = ALIGNMENT_BYTES // view.element.bytes
        if dim in dropped:
            features.append("subview of lower rank")
            ranges.append(_Range(index_into(b, view, dim), 1, 1, 1))
        elif stride == 1 and view.room[dim] >= unit and b.dice.chance(0.5):
            features.append("subview in aligned units")
            ranges.append(_choose_range(b, view, dim, unit))
        else:
            ranges.append(_choose_range(b, view, dim, 1))
        # MLIR's verifier would take this dimension for the dropped one.
        if (
            dim not in dropped
            and dim < max(dropped, default=0)
            and ranges[-1].size == 1
        ):
            ranges[-1] = replace(ranges[-1], size=b.constant(INDEX, 1))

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
