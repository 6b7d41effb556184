"""The kernels whose schedules are mutated, and launches that check their numbers.

The data makes the sums of products exact.
"""

import itertools
import string
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from ring_pipeline import lower_rings

import harness


@dataclass(frozen=True)
class Subject:
    source: str
    target: str
    #: Launches the kernel with loops of so many steps, and checks the result.
    check: Callable[[harness.Kernel, int], None]
    stages: int = 2
    specialize: bool = True

    def compile(self, source: str) -> harness.Kernel:
        """Lowers `source`, a mutant, the rest of the way. It may be slow."""
        return harness.compile_kernel(
            lower_rings(source), self.target, allow_warning="C75"
        )

    @property
    def options(self) -> str:
        specialize = str(self.specialize).lower()
        return f"target={self.target} stages={self.stages} warp-specialize={specialize}"


def _integers(*shape, dtype=np.float16):
    return np.random.default_rng(shape).integers(-2, 3, shape).astype(dtype)


def _garbage(*shape, dtype=np.float32):
    return np.full(shape, 99, dtype)


def _product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def _launch(kernel, *arguments, grid=None):
    """One schedule is enough, as the sanitizer also reports the races that it wins."""
    return kernel.launch(*arguments, grid=grid).values


def _check_gemm(kernel, steps):
    a, b = _integers(8, 32 * steps, dtype="f4"), _integers(16, 32 * steps, dtype="f4")
    c = _launch(kernel, a, b, _garbage(8, 16))[2]
    assert_array_equal(c, harness.to_bf16(_product(a, b.T)))


def _check_places(kernel, steps):
    """Three places, for a block whose halves take them in turn."""
    a, b = _integers(136, 32 * steps, dtype="f4"), _integers(8, 32 * steps, dtype="f4")
    c = _launch(kernel, a, b, _garbage(136, 8))[2]
    assert_array_equal(c, harness.to_bf16(_product(a, b.T)))


def _check_gemm_ring(kernel, steps):
    a, b = _integers(8, 32 * steps), _integers(32 * steps, 16)
    bias = _integers(16, dtype="f4")
    c = _launch(kernel, a, b, bias, _garbage(8, 16, dtype="f2"))[3]
    assert_array_equal(c, np.maximum(_product(a, b) + bias, 0))


def _check_split_k(kernel, steps):
    a, b = _integers(8, 128 * steps), _integers(128 * steps, 16)
    assert_array_equal(
        _launch(kernel, a, b, _garbage(8, 16), 2)[2], 99 + _product(a, b)
    )


def _check_grouped(kernel, steps):
    offsets = np.int32([0, 0, 131])
    a, b = _integers(131, 64 * steps), _integers(2, 8, 64 * steps)
    c = _launch(kernel, a, b, offsets, _garbage(131, 8, dtype="f2"))[3]
    for group, (begin, end) in enumerate(itertools.pairwise(offsets)):
        assert_array_equal(c[begin:end], _product(a[begin:end], b[group].T))


def _check_attention(kernel, steps):
    length = 128 * steps
    q, k, v = _integers(3, 1, 1, length, 128)
    o = _launch(kernel, q, k, v, _garbage(*q.shape, dtype="f2"))[3]
    scores = _product(q[0, 0], k[0, 0].T) / np.sqrt(128)
    weights = np.exp(scores) * np.tri(length)
    expected = weights @ v[0, 0] / weights.sum(1, keepdims=True)
    # Values reach 2, and both the weights and the output are rounded to f16.
    assert_allclose(o[0, 0], expected, rtol=0, atol=2 * 3 * 2.0**-11)


def _check_chained(kernel, steps):
    q, (k, v) = _integers(64, 64), _integers(2, 64 * steps, 64)
    o = _launch(kernel, q, k, v, _garbage(64, 64))[3]
    assert_array_equal(o, _product(_product(q, k.T), v))


def _check_persistent(kernel, steps):
    mask = np.int8([step % 4 != 1 for step in range(steps)])
    a, b = _integers(256, 32 * steps), _integers(32 * steps, 64)
    c = _launch(kernel, a, b, mask, _garbage(256, 64), grid=(1,))[3]
    assert_array_equal(c, _product(a * np.repeat(mask, 32), b))


def _check_cumsum(kernel, steps):
    x = _integers(1, 1024 * steps, dtype="f4")
    assert_array_equal(_launch(kernel, x, _garbage(*x.shape))[1], x.cumsum(1))


def _check_copy(kernel, steps):
    x = _integers(64 * steps, 64)
    assert_array_equal(_launch(kernel, x, _garbage(*x.shape, dtype="f2"))[1], x)


def _check_sum_tiles(kernel, steps):
    x = _integers(steps, 64, 64, dtype="f4")
    assert_array_equal(
        _launch(kernel, x.reshape(-1, 64), _garbage(64, 64))[1], x.sum(0)
    )


def _check_staged_table(kernel, steps):
    table = np.arange(3 * steps, dtype="i4").reshape(3, steps) % 4
    a, b = _integers(64, 4 * 32), _integers(4 * 32, 64)
    parts = [_product(a[:, k : k + 32], b[k : k + 32]) for k in range(0, 128, 32)]
    expected = [
        sum((parts[k] for k in row), np.full((64, 64), row[:1].sum())) for row in table
    ]
    c = _launch(kernel, table, a, b, _garbage(3 * 64, 64))[3]
    assert_array_equal(c, np.concatenate(expected))


def _check_turns(kernel, steps):
    a, b = _integers(2, steps, 64, 64)
    y = _launch(kernel, a.reshape(-1, 64), b.reshape(-1, 64), _garbage(64 * steps, 64))[
        2
    ]
    assert_array_equal(y, _product(a, 2 * b).reshape(-1, 64))


def _check_shared_stage(kernel, steps):
    a, b = _integers(64 * steps, 32), _integers(32, 128)
    assert_array_equal(
        _launch(kernel, a, b, _garbage(64 * steps, 128))[2], _product(a, b)
    )


_example, _input = harness.example, harness.inputs
_SUM_BY_CP_ASYNC = harness.with_hints(
    _input("sum_tiles.mlir").replace("via tma", "via cp_async"), specialize=True
)
_COPY = (Path(__file__).parent / "Inputs/ring_copy.mlir").read_text(encoding="utf-8")
_STAGED_TABLE = string.Template(_input("staged_table.mlir")).substitute(first="%entry")
_WHOLE_SUMS = harness.with_hints(_example("gemm.mlir"), split=1)
_PINGPONG = harness.with_hints(
    _example("gemm.mlir").replace("128", "64"),
    pingpong=True,
    multicast=False,
    multiprocessors=1,
    slices=1,
    split=1,
)
_CUMSUM = harness.with_hints(_example("cumsum.mlir"), specialize=True)

SUBJECTS = {
    "gemm": Subject(_WHOLE_SUMS, "sm_90a", _check_gemm, stages=3),
    "gemm_one_role": Subject(
        _example("gemm.mlir"), "sm_90a", _check_gemm, stages=3, specialize=False
    ),
    "pingpong": Subject(_PINGPONG, "sm_90a", _check_places),
    "split_k": Subject(_example("gemm_split_k.mlir"), "sm_120a", _check_split_k),
    "grouped": Subject(_example("gemm_grouped.mlir"), "sm_90a", _check_grouped),
    "attention": Subject(_example("attention_causal.mlir"), "sm_90a", _check_attention),
    "chained_one_role": Subject(
        _input("chained.mlir"), "sm_120a", _check_chained, specialize=False
    ),
    "persistent": Subject(_input("persistent.mlir"), "sm_120a", _check_persistent),
    "cumsum": Subject(_CUMSUM, "sm_120a", _check_cumsum),
    "cp_async": Subject(_SUM_BY_CP_ASYNC, "sm_90a", _check_sum_tiles),
    "staged_table": Subject(_STAGED_TABLE, "sm_90a", _check_staged_table),
    "gemm_ring": Subject(_example("gemm_ring.mlir"), "sm_120a", _check_gemm_ring),
    "copy": Subject(_COPY, "sm_90a", _check_copy),
    "turns": Subject(_input("turns.mlir"), "sm_90a", _check_turns),
    "shared_stage": Subject(
        _input("shared_stage.mlir"), "sm_120a", _check_shared_stage
    ),
}
