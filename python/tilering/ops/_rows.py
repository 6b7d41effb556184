"""Softmax and norms. A block takes one row, in parts, so that any length fits."""

import math
from typing import Any

import tilering as tr
from tilering.ops._outputs import empty_like

_PART = 1024


def _own_row(x: tr.Array, out: tr.Array) -> tuple[tr.Tile, ...]:
    """Gives the kernel a block for each row, and returns the indices of this one."""
    assert x.ndim == out.ndim, "out must have the rank of x"
    assert x.dtype.kind == out.dtype.kind == "f", "x and out must hold floats"
    for dim in tr.static_range(x.ndim):
        assert x.shape[dim] == out.shape[dim], "out must have the shape of x"
    rows: Any = 1
    for size in x.shape[:-1]:
        rows *= size
    tr.grid(rows)
    if x.ndim == 1:
        return ()
    rest = tr.block_id(0)
    inner: tuple[tr.Tile, ...] = ()
    for size in x.shape[-2:0:-1]:
        rest, inner = rest // size, (rest % size, *inner)
    return (rest, *inner)


def _parts(x: tr.Array) -> Any:
    return tr.cdiv(x.shape[-1], _PART)


def _load(x: tr.Array, index: Any, padding: float = 0) -> tr.Tile:
    part = tr.load(x, index, _PART, padding=padding)
    return part if x.dtype == tr.float64 else part.astype(tr.float32)


def _zeros(x: tr.Array) -> tr.Tile:
    return tr.zeros(_PART, x.dtype if x.dtype == tr.float64 else tr.float32)


@tr.kernel
def _softmax(x: tr.Array, out: tr.Array) -> None:
    row = _own_row(x, out)
    peaks = _zeros(x) - math.inf
    for i in range(_parts(x)):
        peaks = tr.maximum(peaks, _load(x, (*row, i), -math.inf))
    peak, totals = peaks.max(), _zeros(x)
    for i in range(_parts(x)):
        totals += tr.exp(_load(x, (*row, i), -math.inf) - peak)
    total = totals.sum()
    for i in range(_parts(x)):
        weights = tr.exp(_load(x, (*row, i)) - peak) / total
        tr.store(out, (*row, i), weights.astype(out.dtype))


@tr.kernel
def _norm(
    x: tr.Array,
    weight: tr.Array | None,
    bias: tr.Array | None,
    out: tr.Array,
    eps: float,
    centres: bool,
) -> None:
    row, length = _own_row(x, out), x.shape[-1]
    for array in (weight, bias):
        if array is not None:
            assert array.ndim == 1, "weight and bias must have rank 1"
            assert array.shape[0] == length, "weight and bias must be as long as a row"
    mean: Any = 0
    if centres:
        totals = _zeros(x)
        for i in range(_parts(x)):
            totals += _load(x, (*row, i))
        mean = totals.sum() / length
    # A second pass, since the mean of the squares cancels when the mean is large.
    squares = _zeros(x)
    for i in range(_parts(x)):
        is_inside = tr.arange(_PART) < length - i * _PART
        offsets = tr.where(is_inside, _load(x, (*row, i)) - mean, 0)
        squares += offsets * offsets
    scale = tr.rsqrt(squares.sum() / length + eps)
    for i in range(_parts(x)):
        y = (_load(x, (*row, i)) - mean) * scale
        if weight is not None:
            y *= _load(weight, i)
        if bias is not None:
            y += _load(bias, i)
        tr.store(out, (*row, i), y.astype(out.dtype))


def softmax(x: Any, /, *, out: Any = None) -> Any:
    """Returns the softmax along the last axis."""
    out = empty_like(x, x.shape) if out is None else out
    _softmax(x, out)
    return out


def layer_norm(
    x: Any,
    /,
    weight: Any = None,
    bias: Any = None,
    *,
    eps: float = 1e-5,
    out: Any = None,
) -> Any:
    """Returns `(x - mean) / sqrt(variance + eps) * weight + bias` on the last axis."""
    out = empty_like(x, x.shape) if out is None else out
    _norm(x, weight, bias, out, float(eps), True)
    return out


def rms_norm(
    x: Any, /, weight: Any = None, *, eps: float = 1e-6, out: Any = None
) -> Any:
    """Returns `x / sqrt(mean(x * x) + eps) * weight` on the last axis."""
    out = empty_like(x, x.shape) if out is None else out
    _norm(x, weight, None, out, float(eps), False)
    return out
