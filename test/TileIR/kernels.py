"""Kernels in cuTile Python, as its users write them."""

import math

import cuda.tile as ct

Extent = ct.Constant[int]
LOG2_E = math.log2(math.e)
ZERO = ct.PaddingMode.ZERO


@ct.kernel
def axpy(x, y, factor, width: Extent):
    place = (ct.bid(0),)
    ct.store(
        y, place, factor * ct.load(x, place, (width,)) + ct.load(y, place, (width,))
    )


def multiply_tile(a, b, c, row, column, m, n, k):
    total = ct.zeros((m, n), ct.float32)
    for step in range(ct.num_tiles(a, 1, (m, k))):
        left = ct.load(a, (row, step), (m, k), padding_mode=ZERO)
        right = ct.load(b, (step, column), (k, n), padding_mode=ZERO)
        if a.dtype == ct.float32:
            left, right = left.astype(ct.tfloat32), right.astype(ct.tfloat32)
        total = ct.mma(left, right, total)
    ct.store(c, (row, column), total.astype(c.dtype))


@ct.kernel
def matmul(a, b, c, m: Extent, n: Extent, k: Extent):
    multiply_tile(a, b, c, ct.bid(0), ct.bid(1), m, n, k)


@ct.kernel
def matmul_transposed(a, b, c, m: Extent, n: Extent, k: Extent):
    """The program of examples/gemm.mlir."""
    row, column = ct.bid(0), ct.bid(1)
    total = ct.zeros((m, n), ct.float32)
    for step in range(ct.cdiv(a.shape[1], k)):
        left = ct.load(a, (row, step), (m, k), padding_mode=ZERO)
        right = ct.load(b, (step, column), (k, n), order="F", padding_mode=ZERO)
        total = ct.mma(left, right, total)
    ct.store(c, (row, column), total.astype(c.dtype))


@ct.kernel(occupancy=2, num_ctas=ct.ByTarget(sm_100=2))
def persistent_matmul(a, b, c, m: Extent, n: Extent, k: Extent):
    """Goes through the tiles in bands of two rows."""
    rows, columns = ct.cdiv(c.shape[0], m), ct.cdiv(c.shape[1], n)
    for number in range(ct.bid(0), rows * columns, ct.num_blocks(0)):
        first = number // (2 * columns) * 2
        height = min(rows - first, 2)
        within = number % (2 * columns)
        multiply_tile(a, b, c, first + within % height, within // height, m, n, k)


@ct.kernel
def batched_matmul(a, b, c, batch: Extent, m: Extent, n: Extent, k: Extent):
    first, row, column = ct.bid(2), ct.bid(0), ct.bid(1)
    total = ct.zeros((batch, m, n), ct.float32)
    for step in range(ct.cdiv(a.shape[2], k)):
        left = ct.load(a, (first, row, step), (batch, m, k), padding_mode=ZERO)
        right = ct.load(b, (first, step, column), (batch, k, n), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    ct.store(c, (first, row, column), total.astype(c.dtype))


@ct.kernel
def split_matmul(a, b, c, locks, m: Extent, n: Extent, k: Extent):
    """Each block along y adds its share of the steps to C, under a lock."""
    row = ct.bid(0)
    total = ct.zeros((m, n), ct.float32)
    for step in range(ct.bid(1), ct.num_tiles(a, 1, (m, k)), ct.num_blocks(1)):
        left = ct.load(a, (row, step), (m, k), padding_mode=ZERO)
        total = ct.mma(left, ct.load(b, (step, 0), (k, n), padding_mode=ZERO), total)
    while ct.atomic_cas(locks, row, 0, 1, memory_order=ct.MemoryOrder.ACQUIRE) == 1:
        pass
    ct.store(c, (row, 0), ct.load(c, (row, 0), (m, n)) + total)
    ct.atomic_xchg(locks, row, 0, memory_order=ct.MemoryOrder.RELEASE)


@ct.kernel(occupancy=2)
def attention(q, k, v, out, scale, depth: Extent, m: Extent, n: Extent):
    """Causal attention over [batch, head, token, depth]."""
    block, head, batch = ct.bid(0), ct.bid(1), ct.bid(2)
    queries = ct.load(q, (batch, head, block, 0), (1, 1, m, depth), padding_mode=ZERO)
    queries = queries.reshape((m, depth))
    rows = (block * m + ct.arange(m, dtype=ct.int32))[:, None]
    peak = ct.full((m, 1), -math.inf, ct.float32)
    weight = ct.zeros((m, 1), ct.float32)
    total = ct.zeros((m, depth), ct.float32)
    for step in range(ct.cdiv(min((block + 1) * m, k.shape[2]), n)):
        keys = ct.load(
            k,
            (batch, head, 0, step),
            (1, 1, depth, n),
            order=(0, 1, 3, 2),
            padding_mode=ZERO,
            latency=2,
        )
        scores = ct.mma(queries, keys.reshape((depth, n)), ct.zeros((m, n), ct.float32))
        columns = (step * n + ct.arange(n, dtype=ct.int32))[None, :]
        scores = ct.where(columns <= rows, scores * (scale * LOG2_E), -math.inf)
        higher = ct.maximum(peak, ct.max(scores, 1, keepdims=True))
        powers = ct.exp2(scores - higher, flush_to_zero=True)
        fading = ct.exp2(peak - higher, flush_to_zero=True)
        weight = weight * fading + ct.sum(powers, 1, keepdims=True)
        values = ct.load(v, (batch, head, step, 0), (1, 1, n, depth), padding_mode=ZERO)
        total = ct.mma(
            powers.astype(v.dtype), values.reshape((n, depth)), total * fading
        )
        peak = higher
    result = (total / weight).astype(out.dtype).reshape((1, 1, m, depth))
    ct.store(out, (batch, head, block, 0), result)


@ct.kernel
def softmax(x, y, width: Extent):
    place = (ct.bid(0), 0)
    row = ct.load(x, place, (1, width), padding_mode=ct.PaddingMode.NEG_INF)
    powers = ct.exp(row - ct.max(row, 1, keepdims=True))
    ct.store(y, place, powers / ct.sum(powers, 1, keepdims=True))


@ct.kernel
def layer_norm(x, gain, bias, y, means, epsilon, width: Extent):
    row, length = ct.bid(0), x.shape[1]
    steps = ct.cdiv(length, width)
    sums = ct.zeros((1, width), ct.float32)
    for step in range(steps):
        sums += ct.load(x, (row, step), (1, width), padding_mode=ZERO)
    mean = ct.sum(sums, 1) / length
    ct.store(means, (row,), mean)

    squares = ct.zeros((1, width), ct.float32)
    for step in range(steps):
        is_inside = step * width + ct.arange(width, dtype=ct.int32) < length
        centred = ct.where(is_inside, ct.load(x, (row, step), (1, width)) - mean, 0)
        squares += centred * centred
    factor = ct.rsqrt(ct.sum(squares, 1) / length + epsilon)

    for step in range(steps):
        normal = (ct.load(x, (row, step), (1, width)) - mean) * factor
        shift = ct.load(bias, (step,), (width,))
        ct.store(y, (row, step), normal * ct.load(gain, (step,), (width,)) + shift)


@ct.kernel
def embedding(table, tokens, out, count: Extent, width: Extent):
    rows = ct.load(tokens, (ct.bid(0),), (count,), padding_mode=ZERO)
    columns = ct.arange(width, dtype=ct.int32)
    found = ct.gather(table, (rows[:, None], columns[None, :]), padding_value=-1)
    ct.store(out, (ct.bid(0), 0), found)


@ct.kernel
def histogram(samples, bins, width: Extent):
    positions = ct.bid(0) * width + ct.arange(width, dtype=ct.int32)
    ct.atomic_add(bins, ct.gather(samples, positions, padding_value=-1), 1)


@ct.kernel
def segment_sums(x, starts, sums, rows: Extent, width: Extent):
    """Sums the rows from `starts[i]` to `starts[i + 1]`."""
    number = ct.bid(0)
    segment = x.slice(
        0, ct.load(starts, (number,), ()), ct.load(starts, (number + 1,), ())
    )
    total = ct.zeros((rows, width), x.dtype)
    for step in range(ct.num_tiles(segment, 0, (rows, width))):
        total += ct.load(segment, (step, 0), (rows, width), padding_mode=ZERO)
    ct.store(sums, (number, 0), ct.sum(total, 0, keepdims=True))


@ct.kernel
def transpose(x, y, m: Extent, n: Extent):
    row, column = ct.bid(0), ct.bid(1)
    ct.store(y, (column, row), ct.transpose(ct.load(x, (row, column), (m, n))))
