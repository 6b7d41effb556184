"""Adds arguments to the kernel."""

import math
from dataclasses import dataclass

import numpy as np

from generator.data import garbage, random_bound, random_data
from generator.elements import UNBOUNDED
from generator.ir import MemRefType, Shares, Tile, View
from generator.shapes import replaced

#: TMA's unit of addresses, pitches and rows.
ALIGNMENT_BYTES = 16

FEATURES = [
    *("row-major array", "column-major array", "array with dynamic strides"),
    *("static size", "dynamic size", "padded pitch", "sliced argument", "empty array"),
    *("aligned array", "unaligned array", "ragged array", "scalar argument"),
]


@dataclass
class Argument:
    value: Tile | View
    data: np.ndarray
    #: For an array that is a slice of a larger one, the margins of each dimension.
    margins: list[tuple[int, int]] | None = None
    #: By how many ulps a result may differ from the twin's.
    tolerance: int = 0


def scalar_argument(b, element, bound=None, number=None):
    bound = bound or random_bound(b.dice, element)
    if number is None:
        number = random_data(b.dice, element, (), bound)
    value = Tile(b.name("%s"), element, (), bound)
    b.arguments.append(Argument(value, element.represent(number)))
    b.features.add("scalar argument")
    return value


def round_up(number, unit):
    return -(-number // unit) * unit


def _choose_sizes(b, tile_shape, counts):
    """Returns sizes for a few tiles, of which the last may be cut short."""
    sizes = []
    spare_tiles = 6
    for dim, extent in enumerate(tile_shape):
        count = counts.get(dim) or min(b.dice.choose([1, 1, 2, 3]), spare_tiles)
        spare_tiles = max(spare_tiles // count, 1)
        cut = b.dice.between(0, extent // 2) if b.dice.chance(0.6) else 0
        sizes.append(count * extent - cut)
    return sizes


def _packed_strides(sizes, order):
    """`order` lists the dimensions from the slowest to the fastest."""
    strides, stride = [None] * len(sizes), 1
    for dim in reversed(order):
        strides[dim] = stride
        stride = stride * sizes[dim] if stride and sizes[dim] else None
    return tuple(strides)


def _choose_type(b, element, sizes, contiguous, must_align):
    rank = len(sizes)
    static_share = b.dice.choose([0, 0, 0, 0.5, 1])
    static = tuple(n if n and b.dice.chance(static_share) else None for n in sizes)
    b.features.update("static size" if n else "dynamic size" for n in static)
    order = [*(dim for dim in range(rank) if dim != contiguous), contiguous]
    is_row_major = contiguous == rank - 1
    if is_row_major and not must_align and b.dice.chance(0.1):
        b.features.add("array with dynamic strides")
        return MemRefType(element, static, (None,) * rank)

    b.features.add("row-major array" if is_row_major else "column-major array")
    if rank > 1 and all(sizes) and b.dice.chance(0.15):
        b.features.add("padded pitch")
        unit = ALIGNMENT_BYTES // element.bytes if b.dice.chance(0.6) else 1
        unit = ALIGNMENT_BYTES // element.bytes if must_align else unit
        pitch = round_up(sizes[contiguous] + 1, unit)
        padded = replaced(sizes, contiguous, pitch)
        return MemRefType(element, static, _packed_strides(padded, order))
    if is_row_major and b.dice.chance(0.5):
        strides = _packed_strides(static, order)
        return MemRefType(element, static, strides, is_identity=True)
    return MemRefType(element, static, replaced((None,) * rank, contiguous, 1))


def _choose_margins(b, memref, contiguous, must_align):
    """Makes some arrays slices, which start at an offset and have a wider pitch."""
    is_open = all(stride in (None, 1) for stride in memref.strides)
    if memref.is_identity or not is_open or not b.dice.chance(0.3):
        return None
    b.features.add("sliced argument")
    margins = [(b.dice.between(0, 2), b.dice.between(0, 2)) for _ in memref.sizes]
    if must_align or b.dice.chance(0.3):
        unit = ALIGNMENT_BYTES // memref.element.bytes
        margins[contiguous] = tuple(unit * n for n in margins[contiguous])
    return margins


def array_argument(
    b,
    element,
    tile_shape,
    *,
    bound=None,
    writable=False,
    shared=False,
    counts=None,
    aligned_dim=None,
    tolerance=0,
):
    """Adds an array that is a few tiles large.

    Its data keep to `bound`, and are garbage without one. The blocks get a share
    each of a `writable` array, unless it is `shared`. `counts` fixes the number
    of tiles along some dimensions. With `aligned_dim`, that dimension is
    contiguous and the array suits TMA.
    """
    rank, counts, shares = len(tile_shape), dict(counts or {}), None
    if writable and not shared and b.blocks > 1:
        dim = b.dice.between(0, rank - 1)
        tiles_each = counts.get(dim) or b.dice.choose([1, 1, 2])
        shares = Shares(dim, tiles_each * tile_shape[dim])
        counts[dim] = tiles_each * b.blocks
    sizes = _choose_sizes(b, tile_shape, counts)

    must_align = aligned_dim is not None
    contiguous = rank - 1 if b.dice.chance(0.7) else b.dice.between(0, rank - 1)
    contiguous = aligned_dim if must_align else contiguous
    unit = ALIGNMENT_BYTES // element.bytes
    if must_align or b.dice.chance(0.55):
        sizes[contiguous] = round_up(sizes[contiguous], unit)
    b.features.add("unaligned array" if sizes[contiguous] % unit else "aligned array")
    if any(size % extent for size, extent in zip(sizes, tile_shape, strict=True)):
        b.features.add("ragged array")
    if not writable and math.prod(tile_shape) > 1 and b.dice.chance(0.015):
        b.features.add("empty array")
        sizes[b.dice.between(0, rank - 1)] = 0

    room = tuple(sizes)
    if shares:
        last_share = sizes[shares.dim] - (b.blocks - 1) * shares.length
        room = replaced(room, shares.dim, min(last_share, shares.length))
    memref = _choose_type(b, element, sizes, contiguous, must_align)
    if bound:
        data = random_data(b.dice, element, sizes, bound)
    else:
        data = garbage(b.dice, element, sizes)
    name = b.name("%out" if writable else "%in")
    bound = element.fit(UNBOUNDED if writable else bound)
    view = View(name, memref, room, tuple(tile_shape), bound, writable, shares)
    margins = _choose_margins(b, memref, contiguous, must_align)
    b.arguments.append(Argument(view, data, margins, tolerance))
    return view


def is_argument(b, value):
    return any(argument.value is value for argument in b.arguments)


def offer_argument(b, view):
    """Lets any later step access the argument `view`."""
    b.regions[0].views.append(view)
