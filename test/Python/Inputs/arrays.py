"""Random arrays, their layouts, and a reference."""

import numpy as np

RANDOM = np.random.default_rng(0)


def normal(*shape, dtype="f4"):
    return RANDOM.standard_normal(shape).astype(dtype)


def whole(*shape, dtype="f2"):
    return RANDOM.integers(-3, 4, shape).astype(dtype)


def layouts(x):
    """Equal arrays: dense, transposed, sliced out of a larger one, and unaligned."""
    sliced = np.zeros([2 * size + 1 for size in x.shape], x.dtype)
    sliced = sliced[(slice(1, None, 2),) * x.ndim]
    unaligned = np.zeros(x.size + 1, x.dtype)[1:].reshape(x.shape)
    sliced[...] = unaligned[...] = x
    return [x, np.asfortranarray(x), sliced, unaligned]


def softmax(x):
    weights = np.exp(x.astype("f8") - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)
