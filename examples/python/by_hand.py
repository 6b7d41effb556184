"""Rings, copies and mbarriers by hand.

A tensor map needs rows that are dense and start on multiples of 16 bytes.
"""

from typing import Any

import tilering as tr
from tilering import tma

STAGES = 3


def check_shapes(a: tr.Array, b: tr.Array, bias: tr.Array | None, c: tr.Array) -> None:
    assert a.shape[0] == c.shape[0] and b.shape[1] == c.shape[1]
    assert a.shape[1] == b.shape[0]
    assert bias is None or bias.shape[0] == c.shape[1]


def finish(total: tr.Tile, bias: tr.Array | None, c: tr.Array) -> None:
    """Stores this block's tile of c, with a bias through a ReLU."""
    m, n = tr.block_id(0), tr.block_id(1)
    if bias is not None:
        total = tr.maximum(total + tr.load(bias, n, 128), 0)
    tr.store(c, (m, n), total.astype(c.dtype), via="threads")


@tr.kernel
def gemm_ring(
    a: tr.Array, b: tr.Array, bias: tr.Array, c: tr.Array, via: tr.Const = "tma"
) -> None:
    """c = relu(a @ b + bias). With `via="cp_async"` it takes any arrays."""
    check_shapes(a, b, bias, c)
    tr.grid(tr.cdiv(c.shape[0], 128), tr.cdiv(c.shape[1], 128))
    m, n, steps = tr.block_id(0), tr.block_id(1), tr.cdiv(a.shape[1], 64)
    ring = tr.ring.Ring(STAGES, [((128, 64), a.dtype), ((64, 128), b.dtype)])

    with tr.ring.role("load", warps=4):
        at = ring.start()
        for k in range(steps):
            left, right = ring.acquire(at)
            tr.ring.fill(left, a, (m, k), via=via)
            tr.ring.fill(right, b, (k, n), via=via)
            ring.commit(at)
            at += 1

    with tr.ring.role("math", warps=8):
        at, total = ring.start(), tr.zeros((128, 128))
        for _ in range(steps):
            left, right = ring.wait(at)
            total = tr.mma(left, right, total)
            ring.release(at)
            at += 1
        finish(total, bias, c)


@tr.kernel
def gemm_tma(a: tr.Array, b: tr.Array, bias: tr.Array, c: tr.Array) -> None:
    """c = relu(a @ b + bias)"""
    multiply(a, b, bias, c, blocks=1)


@tr.kernel(cluster=2)
def gemm_multicast(a: tr.Array, b: tr.Array, c: tr.Array) -> None:
    """c = a @ b, where two blocks each load half of a tile of b for both."""
    multiply(a, b, None, c, blocks=2)


def multiply(
    a: tr.Array, b: tr.Array, bias: tr.Array | None, c: tr.Array, blocks: int
) -> None:
    """What `gemm_ring` does, with the ring's mbarriers and copies written out."""
    check_shapes(a, b, bias, c)
    # A block below the last row still loads its half.
    tr.grid(tr.cdiv(c.shape[0], 128 * blocks) * blocks, tr.cdiv(c.shape[1], 128))
    m, n, steps = tr.block_id(0), tr.block_id(1), tr.cdiv(a.shape[1], 64)
    rank, width = m % blocks, 128 // blocks
    tiles = tma.Stages(STAGES, [((128, 64), a.dtype), ((64, 128), b.dtype)])
    signals = tma.Stages(STAGES, [tma.MBarrier, tma.MBarrier])
    with tma.elect():
        for stage in range(STAGES):
            full, empty = signals[stage]
            full.init(1)
            empty.init(8 * blocks)

    with tr.ring.role("load", warps=4):
        a_map, b_map = tma.TensorMap(a, (128, 64)), tma.TensorMap(b, (64, width))
        with tma.elect():
            for k in range(steps):
                (left, right), (full, empty) = tiles[k % STAGES], signals[k % STAGES]
                empty.wait(k // STAGES % 2 ^ 1)
                full.arrive(expect=left.nbytes + right.nbytes)
                a_map.load((m * 128, k * 64), left, full)
                corner = k * 64, n * 128 + rank * width
                if blocks == 1:
                    b_map.load(corner, right, full)
                else:
                    half = right.part(rank, (64, width))
                    b_map.load(corner, half, full, multicast=0b11)

    with tr.ring.role("math", warps=8):
        total = tr.zeros((128, 128))
        for k in range(steps):
            (left, right), (full, empty) = tiles[k % STAGES], signals[k % STAGES]
            full.wait(k // STAGES % 2)
            total = tr.mma(left, right, total)
            with tma.elect("warp"):
                empty.arrive()
                if blocks == 2:
                    empty.arrive(rank=rank ^ 1)
        finish(total, bias, c)


@tr.kernel
def conv2d(x: tr.Array, filters: tr.Array, y: tr.Array) -> None:
    """A 3x3 convolution with a padding of 1, whose patches the copy engine gathers.

    x is (image, row, column, channel), `filters` is (filter, 3, 3, channel), and y is
    (image, row, column, filter).
    """
    images, height, width, channels = x.shape
    assert y.shape[0] == images and y.shape[1] == height and y.shape[2] == width
    assert filters.shape[0] == y.shape[3] and filters.shape[3] == channels
    assert filters.shape[1] == 3 and filters.shape[2] == 3
    tr.grid(tr.cdiv(images * height * width, 128), tr.cdiv(y.shape[3], 64))
    pixel, first = tr.block_id(0) * 128, tr.block_id(1) * 64
    image, row, column = (
        pixel // width // height,
        pixel // width % height,
        pixel % width,
    )
    x_map = tma.TensorMap(x, (128, 64), im2col=((-1, -1), (-1, -1)))
    filter_map = tma.TensorMap(filters, (64, 64), batch=(1, 2))
    tiles = tma.Stages(2, [((128, 64), x.dtype), ((64, 64), x.dtype)])
    signals = tma.Stages(2, [tma.MBarrier])
    with tma.elect():
        for stage in range(2):
            signals[stage].init(1)

    def start(k: Any) -> None:
        (patches, weights), full = tiles[k % 2], signals[k % 2]
        tap, channel = (k % 9 // 3, k % 3), k // 9 * 64
        with tma.elect():
            full.arrive(expect=patches.nbytes + weights.nbytes)
            x_map.load(
                (image, row - 1, column - 1, channel), patches, full, offsets=tap
            )
            filter_map.load((first, *tap, channel), weights, full, evict="last")

    steps, total = tr.cdiv(channels, 64) * 9, tr.zeros((128, 64))
    for k in range(-1, steps):
        if k + 1 < steps:
            start(k + 1)
        if k >= 0:
            patches, weights = tiles[k % 2]
            signals[k % 2].wait(k // 2 % 2)
            total = tr.mma(patches, weights.T, total)

    y_map = tma.TensorMap(y, (128, 64), im2col=((0, 0), (0, 0)))
    output = tma.alloc((128, 64), y.dtype)
    output.write(total.astype(y.dtype))
    with tma.elect():
        y_map.store((image, row, column, first), output)
        tma.store_wait()
