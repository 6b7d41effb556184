"""The sizes at which each program is timed, and how fast it is meant to be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from Benchmark.speed import work
from Benchmark.speed.work import Work

CUBLAS, CUBLAS_LT, SCALED_MM = "cuBLAS", "cuBLASLt", "torch._scaled_mm"
CUDNN, TRITON, COPY = "cuDNN", "Triton", "copy"

#: N and K of the QKV, output, gate-and-up and down projections.
_PROJECTIONS_8B = [(6144, 4096), (4096, 4096), (28672, 4096), (4096, 14336)]
_PROJECTIONS_70B = [(10240, 8192), (8192, 8192), (57344, 8192), (8192, 28672)]
_GEMM_SHAPES = dict.fromkeys(
    [(side, side, side) for side in (2048, 4096, 8192)]
    + [(m, *nk) for m in (128, 1024, 8192) for nk in _PROJECTIONS_8B + _PROJECTIONS_70B]
)
_TOKENS, _MODEL_WIDTH = 16384, 2048
_ROW_ELEMENTS = 2**26


@dataclass(frozen=True)
class Goal:
    """A share of the speed of the fastest of `peers`."""

    peers: tuple[str, ...]
    #: At every size.
    least: float
    #: As a geometric mean.
    mean: float | None = None


@dataclass(frozen=True)
class Suite:
    works: Sequence[Work]
    #: For the simulator.
    small: Work
    goals: Sequence[Goal]


def _products(make: Callable[[int, int, int], Work], goal: Goal) -> Suite:
    return Suite([make(*shape) for shape in _GEMM_SHAPES], make(256, 384, 512), [goal])


def _attention(width: int, is_causal: bool) -> Suite:
    make = partial(work.Attention, width=width, is_causal=is_causal)
    lengths = (1024, 2048, 4096, 8192, 16384)
    works = [make(_TOKENS // each, _MODEL_WIDTH // width, each) for each in lengths]
    return Suite(works, make(1, 2, 384), [Goal((CUDNN,), 0.95), Goal((TRITON,), 1.2)])


def _rows(make: Callable[[int, int], Work]) -> Suite:
    works = [make(_ROW_ELEMENTS // each, each) for each in (1024, 4096, 8192, 32768)]
    return Suite(works, make(3, 9216), [Goal((COPY,), 0.9)])


#: By the name of the program.
SUITES = {
    "gemm_bf16": _products(work.Gemm, Goal((CUBLAS,), 0.9, mean=1.0)),
    "gemm_fp8": _products(work.Fp8Gemm, Goal((SCALED_MM,), 1.0)),
    "gemm_fp8_fast": _products(
        partial(work.Fp8Gemm, is_fast=True), Goal((SCALED_MM,), 1.0)
    ),
    "gemm_fp8_scaled": _products(work.ScaledGemm, Goal((SCALED_MM,), 1.0)),
    "gemm_bias_relu": _products(work.GemmBiasRelu, Goal((CUBLAS_LT, TRITON), 1.0)),
    "attention_64": _attention(64, is_causal=False),
    "attention_128": _attention(128, is_causal=False),
    "attention_causal_64": _attention(64, is_causal=True),
    "attention_causal_128": _attention(128, is_causal=True),
    "softmax": _rows(work.Softmax),
    "rmsnorm": _rows(work.RmsNorm),
}
