"""What the execution tests share."""

import itertools
import string

import numpy as np

import harness

RNG = np.random.default_rng(0)


def integers(*shape, dtype=np.float16):
    """Returns small whole numbers, whose sums of products are exact."""
    return RNG.integers(-3, 4, shape).astype(dtype)


def garbage(*shape, dtype=np.float32):
    """Returns an output that shows every element that a kernel leaves out."""
    return np.full(shape, 99, dtype)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def instantiate(name, **values):
    """Returns Inputs/`name` with its `$placeholders` filled in."""
    return string.Template(harness.inputs(name)).substitute(values)


def edit(source, old, new):
    """Replaces a piece of text that occurs exactly once."""
    assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
    return source.replace(old, new)


class KernelTest(harness.ExecutionTest):
    def kernels(self, source, stages=(None,), specialize=(True, False)):
        """Yields `source` compiled in each way, for each target."""
        for target, count, split in itertools.product(self.targets, stages, specialize):
            self.variant = f"{target}, stages={count}, warp_specialize={split}"
            yield harness.compile_kernel(
                source, target, stages=count, warp_specialize=split
            )

    def assert_equal(self, actual, expected):
        np.testing.assert_array_equal(
            actual, np.asarray(expected).astype(actual.dtype), self.variant
        )

    def check_gemm_bias_relu(self, kernel, m, n, k):
        a, b, bias = integers(m, k), integers(k, n), integers(n, dtype=np.float32)
        *_, c = kernel.run(a, b, bias, garbage(m, n, dtype=np.float16))
        self.assert_equal(c, np.maximum(product(a, b) + bias, 0))
