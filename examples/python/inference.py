"""Kernels of a language model that find their rows through tables."""

import math

import tilering as tr


@tr.kernel
def moe(
    x: tr.Array,
    gate: tr.Array,
    up: tr.Array,
    down: tr.Array,
    offsets: tr.Array,
    tokens: tr.Array,
    weights: tr.Array,
    y: tr.Array,
) -> None:
    """y[t] += weight * down[e] @ (silu(gate[e] @ x[t]) * (up[e] @ x[t]))

    The entries of `tokens` and `weights` from offsets[e] up to offsets[e + 1] belong
    to expert e. Each block takes 64 hidden units of one expert.
    """
    tr.grid(tr.cdiv(gate.shape[1], 64), gate.shape[0])
    units, e, steps = tr.block_id(0), tr.block_id(1), tr.cdiv(x.shape[1], 64)
    end = offsets[e + 1]
    for first in range(offsets[e], end, 64):
        entries = first + tr.arange(64)
        # The token -1 masks its row of x and of y.
        rows = tr.gather(tokens, entries, mask=entries < end, padding=-1)
        opening, raised = tr.zeros((64, 64)), tr.zeros((64, 64))
        for k in range(steps):
            inputs = tr.load(x, (rows, k), (64, 64))
            opening = tr.mma(inputs, tr.load(gate, (e, units, k), (64, 64)).T, opening)
            raised = tr.mma(inputs, tr.load(up, (e, units, k), (64, 64)).T, raised)
        hidden = (opening / (1 + tr.exp(-opening)) * raised).astype(x.dtype)
        scales = weights[entries][:, None]
        for n in range(steps):
            outputs = hidden @ tr.load(down, (e, n, units), (64, 64)).T
            places = rows[:, None], n * 64 + tr.arange(64)
            tr.atomic("add", y, places, outputs * scales)


@tr.kernel
def attention_paged(
    q: tr.Array,
    k: tr.Array,
    v: tr.Array,
    table: tr.Array,
    lengths: tr.Array,
    page_size: int,
    out: tr.Array,
) -> None:
    """Attention for one new token of each sequence, over a paged cache.

    q and out are (sequence, head, query, 128), and k and v are (slot, head, 128).
    Sequence s has lengths[s] tokens, in the pages that table[s] lists.
    """
    assert page_size > 0 and q.shape[3] == 128
    tr.grid(q.shape[0], q.shape[1], tr.cdiv(q.shape[2], 16))
    s, head, m = tr.block_id(0), tr.block_id(1), tr.block_id(2)
    queries, length = tr.load(q, (s, head, m, 0), (16, 128)), lengths[s]
    peak = tr.full((16, 1), -math.inf, tr.float32)
    total, mixed = tr.zeros((16, 1)), tr.zeros((16, 128))
    for first in range(0, length, 64):
        tokens = first + tr.arange(64)
        exists = tokens < length
        # A token past the end gets a negative slot, which reads as zero.
        pages = tr.gather(table, (s, tokens // page_size), mask=exists, padding=-1)
        at = pages * page_size + tokens % page_size, head, 0
        keys = tr.load(k, at, (64, 1, 128)).reshape(64, 128)
        scores = tr.where(exists, queries @ keys.T * 128**-0.5, -math.inf)
        new_peak = tr.maximum(peak, scores.max(1, keepdims=True))
        weights, decay = tr.exp(scores - new_peak), tr.exp(peak - new_peak)
        peak, total = new_peak, total * decay + weights.sum(1, keepdims=True)
        values = tr.load(v, at, (64, 1, 128)).reshape(64, 128)
        mixed = tr.mma(weights.astype(v.dtype), values, mixed * decay)
    # The largest weight is 1, so only an empty sequence has a smaller total.
    tr.store(out, (s, head, m, 0), (mixed / tr.maximum(total, 1)).astype(out.dtype))
