"""Matrix products that the compiler schedules. `tilering.ops` has the plain one."""

from typing import Any

import tilering as tr


def product(
    a: tr.Array, b: tr.Array, m: Any, n: Any, first: Any = 0, stride: Any = 1
) -> tr.Tile:
    """Returns one 128x128 tile of a @ b, or what some of the steps add to it."""
    total = tr.zeros((128, 128))
    for k in range(first, tr.cdiv(a.shape[1], 64), stride):
        left, right = tr.load(a, (m, k), (128, 64)), tr.load(b, (k, n), (64, 128))
        total = tr.mma(left, right, total)
    return total


def count_tiles(a: tr.Array, b: tr.Array, c: tr.Array) -> tuple[Any, Any]:
    """Checks that c suits a @ b, and returns its rows and columns of tiles."""
    assert a.shape[-2] == c.shape[-2], "a and c must have as many rows"
    assert b.shape[-1] == c.shape[-1], "b and c must have as many columns"
    assert a.shape[-1] == b.shape[-2], "a must have as many columns as b has rows"
    return tr.cdiv(c.shape[-2], 128), tr.cdiv(c.shape[-1], 128)


@tr.kernel
def gemm_bias_relu(a: tr.Array, b: tr.Array, bias: tr.Array, c: tr.Array) -> None:
    """c = relu(a @ b + bias)"""
    assert bias.shape[0] == c.shape[1]
    tr.grid(*count_tiles(a, b, c))
    m, n = tr.block_id(0), tr.block_id(1)
    biased = product(a, b, m, n) + tr.load(bias, n, 128)
    tr.store(c, (m, n), tr.maximum(biased, 0).astype(c.dtype))


@tr.kernel
def gemm_batched(a: tr.Array, b: tr.Array, c: tr.Array) -> None:
    """c[i] = a[i] @ b[i]"""
    assert a.shape[0] == b.shape[0] == c.shape[0]
    tr.grid(*count_tiles(a, b, c), c.shape[0])
    m, n, i = tr.block_id(0), tr.block_id(1), tr.block_id(2)
    tr.store(c, (i, m, n), product(a[i], b[i], m, n).astype(c.dtype))


@tr.kernel
def gemm_split_k(a: tr.Array, b: tr.Array, c: tr.Array, splits: int) -> None:
    """c += a @ b, where `splits` blocks share the steps of each tile."""
    assert splits > 0
    tr.grid(*count_tiles(a, b, c), splits)
    m, n = tr.block_id(0), tr.block_id(1)
    places = m * 128 + tr.arange(128)[:, None], n * 128 + tr.arange(128)
    tr.atomic("add", c, places, product(a, b, m, n, tr.block_id(2), splits))


@tr.kernel
def gemm_grouped(a: tr.Array, b: tr.Array, offsets: tr.Array, c: tr.Array) -> None:
    """c[r] = a[r] @ b[g] for the rows r from offsets[g] up to offsets[g + 1]."""
    tr.grid(count_tiles(a, b, c)[1], b.shape[0])
    n, g = tr.block_id(0), tr.block_id(1)
    # A slice's edge masks like an array's, so no tile reaches into the next group.
    begin, end = offsets[g], offsets[g + 1]
    inputs, outputs = a[begin:end], c[begin:end]
    for m in range(tr.cdiv(inputs.shape[0], 128)):
        tr.store(outputs, (m, n), product(inputs, b[g], m, n).astype(c.dtype))


@tr.kernel
def gemm_fp8_scaled(
    a: tr.Array, b: tr.Array, a_scales: tr.Array, b_scales: tr.Array, c: tr.Array
) -> None:
    """c = a @ b, with a scale for each 1x128 block of a and 128x128 block of b."""
    steps = tr.cdiv(a.shape[1], 128)
    assert a_scales.shape[0] == a.shape[0] and a_scales.shape[1] == steps
    tr.grid(*count_tiles(a, b, c))
    m, n, total = tr.block_id(0), tr.block_id(1), tr.zeros((128, 128))
    for k in range(steps):
        block = tr.load(a, (m, k), (128, 128)) @ tr.load(b, (k, n), (128, 128))
        scales = tr.load(a_scales, (m, k), (128, 1)) * b_scales[k, n]
        total = tr.fma(block, scales, total)
    tr.store(c, (m, n), total.astype(c.dtype))
