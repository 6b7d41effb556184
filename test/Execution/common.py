"""What the execution tests share."""

import itertools
import string

import numpy as np

import harness

RNG = np.random.default_rng(0)

# The largest relative error of one rounding.
F16_ROUNDOFF = 2.0**-11
F32_ROUNDOFF = 2.0**-24
# The largest absolute error of a rounding to a subnormal f16.
F16_UNDERFLOW = 2.0**-25

DTYPES = {
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    # NumPy lacks these, so they travel as f32.
    "bf16": np.float32,
    "f8E4M3FN": np.float32,
    "f8E5M2": np.float32,
}


def integers(*shape, dtype=np.float16):
    """Returns small whole numbers, whose sums of products are exact."""
    return RNG.integers(-3, 4, shape).astype(dtype)


def garbage(*shape, dtype=np.float32):
    """Returns an output that shows every element that a kernel leaves out."""
    return np.full(shape, 99, dtype)


def shifted(array):
    """Passes `array` one element into longer rows, where TMA cannot address it."""
    *outer, width = array.shape
    index = (*[slice(None)] * len(outer), slice(1, None))
    return harness.embedded(array, (*outer, width + 1), index)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def instantiate(name, **values):
    """Returns Inputs/`name` with its `$placeholders` filled in."""
    return string.Template(harness.inputs(name)).substitute(values)


def copy_source(tile, element, load="", store=""):
    """Returns Inputs/copy.mlir; `load` and `store` follow those ops' indices."""
    return instantiate(
        "copy.mlir",
        sizes="x".join("?" * len(tile)),
        tile="x".join(map(str, tile)),
        indices=", ".join(["%i"] + ["%c0"] * (len(tile) - 1)),
        type=element,
        load=load,
        store=store,
    )


def edit(source, old, new):
    """Replaces a piece of text that occurs exactly once."""
    assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
    return source.replace(old, new)


def place_of(source, text):
    """Returns how a fault names the line of `source` that holds `text`."""
    line = source[: source.index(text)].count("\n") + 1
    return f"kernel.mlir:{line}:"


class KernelTest(harness.ExecutionTest):
    def kernels(self, source, stages=(None,), specialize=(True, False)):
        """Yields `source` compiled in each way, for each target."""
        for target, count, split in itertools.product(self.targets, stages, specialize):
            self.variant = f"{target}, stages={count}, warp_specialize={split}"
            yield harness.compile_kernel(
                source, target, stages=count, warp_specialize=split
            )

    def default_kernels(self, source):
        """Yields `source` compiled with the default options, for each target."""
        return self.kernels(source, specialize=[None])

    def run_variant(self, kernel, *arguments, aligned):
        """Runs the TMA variant if `aligned` and else the general one, and reruns it."""
        first = kernel.launch(*arguments)
        self.assertEqual(first.variant == 0, aligned, self.variant)
        values = kernel.run(*arguments)
        for one, other in zip(first.values, values, strict=True):
            same = np.asarray(one).tobytes() == np.asarray(other).tobytes()
            self.assertTrue(same, f"a second run differs: {self.variant}")
        return values

    def assert_equal(self, actual, expected):
        np.testing.assert_array_equal(
            actual, np.asarray(expected).astype(actual.dtype), self.variant
        )

    def assert_within(self, actual, expected, bound):
        """`bound` is the largest error of each element. A NaN exceeds it."""
        self.assertEqual(actual.shape, expected.shape)
        error = np.abs(actual.astype(np.float64) - expected)
        wrong = np.argwhere(~(error <= bound))
        if len(wrong):
            at = tuple(wrong[0])
            self.fail(
                f"{self.variant}: {len(wrong)} of {actual.size} elements are too far "
                f"off; {wrong[0]} is {actual[at]} and not {expected[at]}"
            )

    def check_gemm_bias_relu(self, kernel, m, n, k):
        a, b, bias = integers(m, k), integers(k, n), integers(n, dtype=np.float32)
        *_, c = kernel.run(a, b, bias, garbage(m, n, dtype=np.float16))
        self.assert_equal(c, np.maximum(product(a, b) + bias, 0))
