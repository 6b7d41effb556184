"""Attention whose scores never reach memory."""

import math
from typing import Any

import tilering as tr
from tilering.ops._outputs import empty_like

_KEYS = 128
_WIDTHS = (64, 128)
_SMALLEST_FLOAT32 = 2.0**-126


def _check(q: tr.Array, k: tr.Array, v: tr.Array, out: tr.Array) -> None:
    assert q.ndim == k.ndim == v.ndim == out.ndim == 4, "attention takes rank 4"
    assert q.dtype == k.dtype == v.dtype, "q, k and v must have one type"
    assert q.dtype in (tr.float16, tr.bfloat16), "q must hold float16 or bfloat16"
    for dim in tr.static_range(4):
        assert k.shape[dim] == v.shape[dim], "v must have the shape of k"
        assert q.shape[dim] == out.shape[dim], "out must have the shape of q"
    assert q.shape[0] == k.shape[0], "q and k must have as many batches"
    assert q.shape[3] == k.shape[3], "the heads of q and k must be as wide"


def _narrow(distance: Any) -> Any:
    """No tile reaches further, and masks of 32 bits are cheaper."""
    return tr.minimum(distance, 1 << 20).astype(tr.int32)


@tr.kernel
def _attention(
    q: tr.Array,
    k: tr.Array,
    v: tr.Array,
    out: tr.Array,
    factor: float,
    is_positive: bool,
    group: int,
    causal: bool,
    width: tr.Const,
) -> None:
    _check(q, k, v, out)
    assert q.shape[1] == group * k.shape[1], "q must have a multiple of k's heads"
    queries = 128
    tr.grid(tr.cdiv(q.shape[2], queries), q.shape[1], q.shape[0])
    m, head, batch = tr.block_id(0), tr.block_id(1), tr.block_id(2)
    query = tr.load(q, (batch, head, m, 0), (queries, width))
    end = tr.minimum(k.shape[2], (m + 1) * queries) if causal else k.shape[2]
    keys = tr.arange(_KEYS, dtype=tr.int32)
    ahead = keys - tr.arange(queries, dtype=tr.int32)[:, None]
    # Only a positive factor can wait until after the mask and the maximum.
    late = factor if is_positive else 1

    peak = tr.full((queries, 1), -math.inf, tr.float32)
    total, mixed = tr.zeros((queries, 1)), tr.zeros((queries, width))
    for n in range(tr.cdiv(end, _KEYS)):
        at = (batch, head // group, n, 0)
        scores = query @ tr.load(k, at, (_KEYS, width)).T
        if not is_positive:
            scores *= factor
        is_seen = keys < _narrow(end - n * _KEYS)
        if causal:
            is_seen &= ahead <= _narrow(m * queries - n * _KEYS)
        scores = tr.where(is_seen, scores, -math.inf)
        new_peak = tr.maximum(peak, scores.max(1, keepdims=True) * late)
        weights = tr.exp2(tr.fma(scores, late, -new_peak), approx=True)
        decay, peak = tr.exp2(peak - new_peak, approx=True), new_peak
        total = tr.fma(total, decay, weights.sum(1, keepdims=True))
        values = tr.load(v, at, (_KEYS, width))
        mixed = tr.mma(weights.astype(v.dtype), values, mixed * decay)
    # Without any key the result is zero.
    mixed *= tr.where(total == 0, 0, 1 / total)
    tr.store(out, (batch, head, m, 0), mixed.astype(out.dtype))


def attention(
    q: Any,
    k: Any,
    v: Any,
    /,
    *,
    causal: bool = False,
    scale: float | None = None,
    out: Any = None,
) -> Any:
    """Returns `softmax(q @ k.T * scale) @ v` for each batch and head.

    The arrays are (batch, head, position, width), of float16 or bfloat16, and at most
    128 wide. Neighbouring heads of `q` may share one of `k` and `v`. `scale` defaults
    to `1 / sqrt(width)`. With `causal`, query i sees the keys up to i.
    """
    if len(q.shape) != 4 or len(k.shape) != 4 or q.shape[3] > _WIDTHS[-1]:
        raise tr.LaunchError(
            f"attention takes arrays of rank 4 that are at most {_WIDTHS[-1]} wide, "
            f"not {tuple(q.shape)} and {tuple(k.shape)}"
        )
    width = next(width for width in _WIDTHS if width >= q.shape[3])
    scale = max(q.shape[3], 1) ** -0.5 if scale is None else float(scale)
    group = max(q.shape[1] // max(k.shape[1], 1), 1)
    out = empty_like(q, q.shape) if out is None else out
    factor = scale * math.log2(math.e)
    is_positive = factor >= _SMALLEST_FLOAT32
    _attention(q, k, v, out, factor, is_positive, group, bool(causal), width)
    return out
