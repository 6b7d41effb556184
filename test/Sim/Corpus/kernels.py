"""The Triton and Gluon kernels whose PTX calibrates the simulator."""

import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia import hopper
from triton.experimental.gluon.language.nvidia.hopper import mbarrier, tma
from triton.language.extra import libdevice


@triton.jit
def vector_add(x, y, z, n, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    live = i < n
    tl.store(z + i, tl.load(x + i, live) + tl.load(y + i, live), live)


@triton.jit
def row_softmax(x, y, cols, TILE: tl.constexpr):
    j = tl.arange(0, TILE)
    at = tl.program_id(0) * cols + j
    row = tl.load(x + at, j < cols, float("-inf"))
    e = tl.exp(row - tl.max(row))
    tl.store(y + at, e / tl.sum(e), j < cols)


@triton.jit
def tile_copy(x, y, tiles, RANK: tl.constexpr, ELEMS: tl.constexpr):
    # A TMA load followed by a TMA store would hide a wrong swizzle (the errors
    # cancel), so each tile also leaves through registers, into `tiles`.
    rest = tl.program_id(0)
    at = ()
    for d in tl.static_range(RANK - 1, -1, -1):
        count = tl.cdiv(x.shape[d], x.block_shape[d])
        at = (rest % count * x.block_shape[d],) + at  # noqa: RUF005, Triton has no *
        rest = rest // count
    tile = x.load(at)
    y.store(at, tile)
    tl.store(
        tiles + tl.program_id(0) * ELEMS + tl.arange(0, ELEMS),
        tl.reshape(tile, [ELEMS]),
    )


@triton.jit
def gemm(
    a,
    b,
    c,
    k_span,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    A_K_MAJOR: tl.constexpr,
    B_K_MAJOR: tl.constexpr,
    ACC: tl.constexpr,
    STORE: tl.constexpr,
):
    m = tl.program_id(0) * BM
    n = tl.program_id(1) * BN
    k0 = tl.program_id(2) * k_span
    total = tl.zeros([BM, BN], ACC)
    for step in range(tl.cdiv(k_span, BK)):
        k = k0 + step * BK
        lhs = a.load([m, k]) if A_K_MAJOR else a.load([k, m]).T
        rhs = b.load([n, k]).T if B_K_MAJOR else b.load([k, n])
        total = tl.dot(lhs, rhs, total, out_dtype=ACC)
    if STORE == "pointer":  # whole tiles only
        at = (m + tl.arange(0, BM))[:, None] * (tl.num_programs(1) * BN) + (
            n + tl.arange(0, BN)
        )[None, :]
        tl.store(c + at, total.to(c.dtype.element_ty))
    elif STORE == "reduce":
        c.atomic_add([m, n], total.to(c.dtype))
    else:
        c.store([m, n], total.to(c.dtype))


@triton.jit
def attention(
    q,
    k,
    v,
    o,
    seq,
    scale_log2,
    BM: tl.constexpr,
    BN: tl.constexpr,
    D: tl.constexpr,
    CAUSAL: tl.constexpr,
):
    first = tl.program_id(0) * BM
    head = tl.program_id(1)
    queries = q.load([head, first, 0]).reshape(BM, D)
    peak = tl.full([BM], float("-inf"), tl.float32)
    mass = tl.zeros([BM], tl.float32)
    total = tl.zeros([BM, D], tl.float32)
    end = seq
    if CAUSAL:
        end = tl.minimum(seq, first + BM)
    for j in tl.range(0, end, BN):
        score = tl.dot(queries, k.load([head, j, 0]).reshape(BN, D).T) * scale_log2
        key = j + tl.arange(0, BN)[None, :]
        if CAUSAL:
            score = tl.where(
                key <= first + tl.arange(0, BM)[:, None], score, float("-inf")
            )
        else:
            score = tl.where(key < seq, score, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(score, 1))
        weight = tl.exp2(score - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weight, 1)
        total = tl.dot(
            weight.to(v.dtype),
            v.load([head, j, 0]).reshape(BN, D),
            total * decay[:, None],
        )
        peak = new_peak
    o.store([head, first, 0], (total / mass[:, None]).to(o.dtype).reshape(1, BM, D))


@triton.jit
def pointer_gemm(
    a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    cols = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros([BM, BN], tl.float32)
    for first in range(0, k, BK):
        ks = first + tl.arange(0, BK)
        lhs = tl.load(a + rows * k + ks[None, :], (rows < m) & (ks[None, :] < k), 0.0)
        rhs = tl.load(b + ks[:, None] * n + cols, (ks[:, None] < k) & (cols < n), 0.0)
        total = tl.dot(lhs, rhs, total)
    tl.store(c + rows * n + cols, total, (rows < m) & (cols < n))


@triton.jit
def persistent_gemm(a, b, c, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    across = tl.cdiv(c.shape[1], BN)
    tiles = tl.cdiv(c.shape[0], BM) * across
    for tile in tl.range(tl.program_id(0), tiles, tl.num_programs(0), flatten=True):
        m = tile // across * BM
        n = tile % across * BN
        total = tl.zeros([BM, BN], tl.float32)
        for k in range(0, a.shape[1], BK):
            total = tl.dot(a.load([m, k]), b.load([k, n]), total)
        c.store([m, n], total.to(c.dtype))


@triton.jit
def widening_gemm(a, b, c, BM: tl.constexpr, BN: tl.constexpr):
    total = tl.zeros([BM, BN], tl.float32)
    for k in range(0, a.shape[1], a.block_shape[1]):
        total = tl.dot(a.load([0, k]).to(b.dtype), b.load([k, 0]), total)
    c.store([0, 0], total)


@triton.jit
def transposed_product(a, b, c):
    c.store([0, 0], tl.dot(a.load([0, 0]), b.load([0, 0])).to(c.dtype).T)


@triton.jit
def row_statistics(x, smooth, scan, best, sums, TILE: tl.constexpr):
    j = tl.arange(0, TILE)
    at = tl.program_id(0) * TILE + j
    row = tl.load(x + at).to(tl.float32)
    tl.store(
        smooth + at,
        tl.sin(row)
        + tl.log(2 + tl.cos(row)) * tl.rsqrt(tl.sum(row * row))
        + tl.sigmoid(row),
    )
    tl.store(scan + at, tl.cumsum(row))
    tl.store(best + tl.program_id(0), tl.argmax(row, 0))
    tl.atomic_add(sums + j, row)


@triton.jit
def chained_product(a, b, c, d, ACC: tl.constexpr):
    i = tl.arange(0, 64)
    at = i[:, None] * 64 + i[None, :]
    first = tl.dot(tl.load(a + at), tl.load(b + at).T, out_dtype=ACC)
    narrow = first.to(a.dtype.element_ty)
    tl.store(d + at, tl.dot(narrow, tl.load(c + at).T, out_dtype=ACC))


@triton.jit(noinline=True)
def collatz_steps(n):
    steps = 0
    while n > 1:
        n = tl.where(n % 2 == 0, n // 2, 3 * n + 1)
        steps += 1
    return steps


@triton.jit
def precise_math(x, y, power, sine, steps, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(power + i, libdevice.pow(tl.abs(tl.load(x + i)), tl.load(y + i)))
    tl.store(sine + i, libdevice.sin(tl.load(x + i)))
    tl.store(steps + tl.program_id(0), collatz_steps(tl.program_id(0) + 6))


@triton.jit
def fast_math(x, y, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    v = tl.load(x + i)
    tl.store(y + i, tl.exp2(v))
    tl.store(y + TILE + i, libdevice.fast_log2f(v))
    tl.store(y + 2 * TILE + i, libdevice.fast_sinf(v) * libdevice.fast_cosf(v))
    tl.store(y + 3 * TILE + i, libdevice.fast_dividef(tl.sqrt(v), tl.rsqrt(v + 1)))


@triton.jit
def narrowing(x, e4m3, e5m2, toward_zero, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    v = tl.load(x + i)
    tl.store(e4m3 + i, v.to(tl.float8e4nv))
    tl.store(e5m2 + i, v.to(tl.float8e5))
    tl.store(toward_zero + i, v.to(tl.bfloat16, fp_downcast_rounding="rtz"))


@triton.jit
def atomic_sums(x, total, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    tl.atomic_add(total + i, tl.load(x + tl.program_id(0) * TILE + i), i < TILE - 3)


@triton.jit
def atomic_integers(x, low, high, bits, swapped, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    v = tl.load(x + i)
    tl.atomic_min(low + i, v, sem="relaxed")
    tl.atomic_max(high + i, v, sem="release")
    tl.atomic_or(bits + i, v, sem="acquire")
    tl.atomic_xor(bits + i, v + 1)
    tl.atomic_and(bits + i, v + 2)
    tl.atomic_xchg(x + i, tl.atomic_cas(swapped + i, v, v + 9))


@triton.jit
def checked_print(x, limit, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    tl.device_print("half", (i + tl.program_id(0)) * 0.5)
    tl.device_assert(i + tl.program_id(0) < limit, "past the limit")
    tl.store(x + i, i, mask=tl.program_id(0) == 0)


@gluon.jit
def ring_producer(a, b, a_ring, b_ring, full, empty, m, n, steps):
    STAGES: gl.constexpr = a_ring.shape[0]
    for step in range(steps):
        slot = step % STAGES
        k = step * a.block_shape[1]
        mbarrier.wait(empty.index(slot), ((step // STAGES) & 1) ^ 1)
        mbarrier.expect(full.index(slot), a.block_type.nbytes + b.block_type.nbytes)
        tma.async_copy_global_to_shared(a, [m, k], full.index(slot), a_ring.index(slot))
        tma.async_copy_global_to_shared(b, [k, n], full.index(slot), b_ring.index(slot))


@gluon.jit
def ring_consumer(c, a_ring, b_ring, full, empty, m, n, steps):
    STAGES: gl.constexpr = a_ring.shape[0]
    BM: gl.constexpr = c.block_shape[0]
    BN: gl.constexpr = c.block_shape[1]
    LAYOUT: gl.constexpr = gl.NVMMADistributedLayout(
        [3, 0], [gl.num_warps(), 1], [16, BN, 16]
    )
    total = gl.zeros([BM, BN], gl.float32, LAYOUT)
    for step in range(steps):
        slot = step % STAGES
        mbarrier.wait(full.index(slot), (step // STAGES) & 1)
        pending = hopper.warpgroup_mma(
            a_ring.index(slot), b_ring.index(slot), total, is_async=True
        )
        total = hopper.warpgroup_mma_wait(0, deps=[pending])
        gl.thread_barrier()  # One thread arrives for all: every warp must be done reading.
        mbarrier.arrive(empty.index(slot))
    staged = gl.allocate_shared_memory(c.dtype, [BM, BN], c.layout)
    staged.store(total.to(c.dtype))
    hopper.fence_async_shared()
    gl.thread_barrier()
    tma.async_copy_shared_to_global(c, [m, n], staged)
    tma.store_wait(0)


@gluon.jit
def gemm_ring(a, b, c, k_span, STAGES: gl.constexpr):
    a_ring = gl.allocate_shared_memory(
        a.dtype, [STAGES, a.block_shape[0], a.block_shape[1]], a.layout
    )
    b_ring = gl.allocate_shared_memory(
        b.dtype, [STAGES, b.block_shape[0], b.block_shape[1]], b.layout
    )
    full = gl.allocate_shared_memory(gl.int64, [STAGES, 1], mbarrier.MBarrierLayout())
    empty = gl.allocate_shared_memory(gl.int64, [STAGES, 1], mbarrier.MBarrierLayout())
    for slot in gl.static_range(STAGES):
        mbarrier.init(full.index(slot), 1)
        mbarrier.init(empty.index(slot), 1)
    hopper.fence_async_shared()
    m = gl.program_id(0) * c.block_shape[0]
    n = gl.program_id(1) * c.block_shape[1]
    steps = gl.cdiv(k_span, a.block_shape[1])
    gl.warp_specialize(
        [
            (ring_consumer, (c, a_ring, b_ring, full, empty, m, n, steps)),
            (ring_producer, (a, b, a_ring, b_ring, full, empty, m, n, steps)),
        ],
        [1],
        [40],
    )
