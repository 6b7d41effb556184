"""Kernels that move or scan elements. `tilering.ops` has softmax and the norms."""

import tilering as tr


@tr.kernel
def transpose(x: tr.Array, y: tr.Array) -> None:
    """y = x.T"""
    assert x.shape[0] == y.shape[1] and x.shape[1] == y.shape[0]
    tr.grid(tr.cdiv(x.shape[0], 64), tr.cdiv(x.shape[1], 64))
    m, n = tr.block_id(0), tr.block_id(1)
    tr.store(y, (n, m), tr.load(x, (m, n), (64, 64)).T)


@tr.kernel
def cumsum(x: tr.Array, y: tr.Array) -> None:
    """Running sums along rows. Each part hands its total on to the next."""
    assert x.shape[0] == y.shape[0] and x.shape[1] == y.shape[1]
    tr.grid(x.shape[0])
    row, carry = tr.block_id(0), tr.zeros((), x.dtype)
    for i in range(tr.cdiv(x.shape[1], 1024)):
        sums = tr.cumsum(tr.load(x, (row, i), 1024)) + carry
        tr.store(y, (row, i), sums)
        carry = sums[-1]


@tr.kernel(warps=1)
def copy(source: tr.Array, destination: tr.Array, TILE: tr.Const) -> None:
    """Copies an array of rank 1 to 5 through shared memory, by the copy engine."""
    blocks, rest = tr.full((), 1), tr.block_id(0)
    corner: tuple[tr.Tile, ...] = ()
    for dim in tr.static_range(source.ndim):
        assert source.shape[dim] == destination.shape[dim]
        tiles = tr.cdiv(source.shape[dim], TILE[dim])
        blocks *= tiles
        rest, corner = rest // tiles, (*corner, rest % tiles * TILE[dim])
    tr.grid(blocks)

    reader = tr.tma.TensorMap(source, TILE)
    writer = tr.tma.TensorMap(destination, TILE)
    view, full = tr.tma.alloc(TILE, source.dtype), tr.tma.MBarrier()
    with tr.tma.elect():
        full.init(1)
        full.arrive(expect=view.nbytes)
        reader.load(corner, view, full)
        full.wait(0)
        writer.store(corner, view)
        tr.tma.store_wait()
