"""The product of two matrices."""

from typing import Any

import tilering as tr
from tilering.ops._outputs import empty_like


@tr.kernel
def _matmul(a: tr.Array, b: tr.Array, out: tr.Array) -> None:
    assert a.ndim == b.ndim == out.ndim == 2, "matmul takes arrays of rank 2"
    assert a.shape[1] == b.shape[0], "a must have as many columns as b has rows"
    assert out.shape[0] == a.shape[0], "out must have as many rows as a"
    assert out.shape[1] == b.shape[1], "out must have as many columns as b"
    # A slice of the depth spans one row of the widest swizzle.
    depth = 128 // a.dtype.itemsize
    side = 128 if a.dtype.itemsize <= 2 else 64
    tr.grid(tr.cdiv(out.shape[0], side), tr.cdiv(out.shape[1], side))
    m, n = tr.block_id(0), tr.block_id(1)
    total = tr.zeros((side, side), _sum_type(a.dtype))
    for k in range(tr.cdiv(a.shape[1], depth)):
        left = tr.load(a, (m, k), (side, depth))
        total = tr.mma(left, tr.load(b, (k, n), (depth, side)), total)
    tr.store(out, (m, n), total.astype(out.dtype))


def _sum_type(dtype: tr.DType) -> tr.DType:
    if dtype.itemsize >= 4:
        return dtype
    return tr.float32 if dtype.kind == "f" else tr.int32


def matmul(a: Any, b: Any, /, *, out: Any = None) -> Any:
    """Returns `a @ b` for two matrices. Sums are kept in 32 bits or more."""
    if out is None:
        out = empty_like(a, (*a.shape[:1], *b.shape[1:]))
    _matmul(a, b, out)
    return out
