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
    rows, columns, depth = _choose_tile(a.dtype)
    tr.grid(tr.cdiv(out.shape[0], rows), tr.cdiv(out.shape[1], columns))
    m, n = tr.block_id(0), tr.block_id(1)
    total = tr.zeros((rows, columns), _sum_type(a.dtype))
    for k in range(tr.cdiv(a.shape[1], depth)):
        left = tr.load(a, (m, k), (rows, depth))
        total = tr.mma(left, tr.load(b, (k, n), (depth, columns)), total)
    tr.store(out, (m, n), total.astype(out.dtype))


def _choose_tile(dtype: tr.DType) -> tuple[int, int, int]:
    if dtype in (tr.float16, tr.bfloat16):
        # The compiler merges steps where shared memory has room.
        return 128, 256, 32
    side = 128 if dtype.itemsize <= 2 else 64
    # A step spans one row of the widest swizzle.
    return side, side, 128 // dtype.itemsize


def _sum_type(dtype: tr.DType) -> tr.DType:
    if dtype.itemsize >= 4:
        return dtype
    return tr.float32 if dtype.kind == "f" else tr.int32


def matmul(a: Any, b: Any, /, *, out: Any = None, batch_invariant: bool = False) -> Any:
    """Returns `a @ b` for two matrices. Sums are kept in 32 bits or more.

    With `batch_invariant`, a row's result does not depend on the number of rows.
    """
    if out is None:
        out = empty_like(a, (*a.shape[:1], *b.shape[1:]))
    _matmul(a, b, out, batch_invariant=batch_invariant)
    return out
