"""The peers of the examples in Triton. Their matrices are tensor descriptors."""

import triton
import triton.language as tl

#: Neighbouring blocks share this many rows of tiles, so that operands stay in L2.
BAND = tl.constexpr(8)


@triton.jit
def _product_tile(a, b, bias, c, tile, K: tl.constexpr, B_IS_KXN: tl.constexpr):
    height: tl.constexpr = c.block_shape[0]
    width: tl.constexpr = c.block_shape[1]
    depth: tl.constexpr = a.block_shape[1]
    tiles_in_band = BAND * tl.cdiv(c.shape[1], width)
    top = tile // tiles_in_band * BAND
    rows = tl.minimum(tl.cdiv(c.shape[0], height) - top, BAND)
    m = (top + tile % tiles_in_band % rows) * height
    n = tile % tiles_in_band // rows * width
    total = tl.zeros([height, width], tl.float32)
    for step in range(tl.cdiv(a.shape[1] if K is None else K, depth)):
        k = step * depth
        right = b.load([k, n]) if B_IS_KXN else b.load([n, k]).T
        total = tl.dot(a.load([m, k]), right, total)
    if bias is not None:
        columns = n + tl.arange(0, width)
        total = tl.maximum(total + tl.load(bias + columns, columns < c.shape[1]), 0)
    c.store([m, n], total.to(c.dtype))


@triton.jit
def gemm(
    a, b, bias, c, K: tl.constexpr, B_IS_KXN: tl.constexpr, PERSISTENT: tl.constexpr
):
    """c = a @ b, or with a bias, relu(a @ b + bias). `K` may be None."""
    if PERSISTENT:
        rows = tl.cdiv(c.shape[0], c.block_shape[0])
        tiles = rows * tl.cdiv(c.shape[1], c.block_shape[1])
        for tile in tl.range(tl.program_id(0), tiles, tl.num_programs(0), flatten=True):
            _product_tile(a, b, bias, c, tile, K, B_IS_KXN)
    else:
        _product_tile(a, b, bias, c, tl.program_id(0), K, B_IS_KXN)


@triton.jit
def _meet_keys(query, k, v, at, scale, peak, total, mixed, is_seen):
    scores = tl.dot(query, k.load([at, 0]).T)
    if is_seen is not None:
        scores = tl.where(is_seen, scores, float("-inf"))
    new_peak = tl.maximum(peak, scale * tl.max(scores, 1))
    weights = tl.exp2(scale * scores - new_peak[:, None])
    decay = tl.exp2(peak - new_peak)
    mixed = tl.dot(weights.to(v.dtype), v.load([at, 0]), decay[:, None] * mixed)
    return new_peak, decay * total + tl.sum(weights, 1), mixed


@triton.jit
def attention(q, k, v, o, length, scale, CAUSAL: tl.constexpr):
    """Heads follow each other along the rows, and `scale` includes log2(e).

    `length` is whole tiles, so only the steps on the diagonal have a mask.
    """
    queries: tl.constexpr = q.block_shape[0]
    keys: tl.constexpr = k.block_shape[0]
    head, first = tl.program_id(1) * length, tl.program_id(0) * queries
    query = q.load([head + first, 0])
    peak = tl.full([queries], float("-inf"), tl.float32)
    total = tl.zeros([queries], tl.float32)
    mixed = tl.zeros(query.shape, tl.float32)
    for key in range(0, first if CAUSAL else length, keys):
        peak, total, mixed = _meet_keys(
            query, k, v, head + key, scale, peak, total, mixed, None
        )
    if CAUSAL:
        for key in range(first, first + queries, keys):
            is_seen = key + tl.arange(0, keys) <= first + tl.arange(0, queries)[:, None]
            peak, total, mixed = _meet_keys(
                query, k, v, head + key, scale, peak, total, mixed, is_seen
            )
    o.store([head + first, 0], (mixed / total[:, None]).to(o.dtype))


@triton.jit
def product_loops(a, b, c, LENGTH: tl.constexpr):
    height: tl.constexpr = c.block_shape[0]
    width: tl.constexpr = c.block_shape[1]
    total = tl.zeros([height, width], tl.float32)
    for part in tl.static_range(LENGTH):
        for k in range(0, a.shape[1], a.block_shape[1]):
            left = a.load([part * height, k])
            total = tl.dot(left, b.load([k, part * width]), total)
    c.store([0, 0], total)


@triton.jit
def row_reductions(x, y, LENGTH: tl.constexpr):
    tile = x.load([0, 0])
    for _ in tl.static_range(LENGTH):
        tile = tl.exp2(tile - tl.sum(tile, 1)[:, None])
    y.store([0, 0], tile)
