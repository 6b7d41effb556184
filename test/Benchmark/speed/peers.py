"""How NVIDIA's libraries, through PyTorch, and Triton do each piece of work."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
import triton
from torch.nn.attention import SDPBackend, sdpa_kernel
from triton.tools.tensor_descriptor import TensorDescriptor

from Benchmark.speed import suites, triton_kernels, work
from Benchmark.speed.device import Call, Method
from Benchmark.speed.work import Array, Work


class _Config(NamedTuple):
    tile: tuple[int, ...]
    warps: int
    stages: int
    is_persistent: bool = False

    def __str__(self) -> str:
        words = (
            f"{'x'.join(map(str, self.tile))} warps={self.warps} stages={self.stages}"
        )
        return words + (" persistent" if self.is_persistent else "")


#: Those that need more shared memory than the chip has drop out.
_GEMM_CONFIGS = [
    _Config((128, 256, 64), 8, 4),
    _Config((128, 256, 64), 8, 3, is_persistent=True),
    _Config((256, 128, 64), 8, 3, is_persistent=True),
    _Config((128, 128, 64), 4, 3),
    _Config((128, 128, 64), 8, 3),
    _Config((128, 128, 64), 4, 5, is_persistent=True),
    _Config((128, 64, 64), 4, 4),
    _Config((64, 64, 128), 4, 5),
]
_ATTENTION_CONFIGS = [
    _Config((128, 128), 8, 2),
    _Config((128, 128), 8, 3),
    _Config((128, 64), 8, 2),
    _Config((128, 64), 8, 3),
    _Config((128, 64), 4, 3),
    _Config((64, 64), 4, 3),
]


def _cublas(arrays: Sequence[Array]) -> Call:
    a, b, c = arrays
    return partial(torch.mm, a, b.T, out=c)


def _cublas_lt(arrays: Sequence[Array]) -> Call:
    a, b, bias, c = arrays
    return partial(torch._addmm_activation, bias.to(c.dtype), a, b, out=c)


def _scaled_mm(is_fast: bool, arrays: Sequence[Array]) -> Call:
    a, b, *scales, c = arrays
    if scales:
        # It wants the scales of both operands in column-major order.
        scales = [scales[0].T.contiguous().T, scales[1].T]
    else:
        scales = [torch.ones((), device=a.device)] * 2
    options = {"out_dtype": c.dtype, "use_fast_accum": is_fast, "out": c}
    return partial(torch._scaled_mm, a, b.T, *scales, **options)


def _cudnn(is_causal: bool, arrays: Sequence[Array]) -> Call:
    def call() -> Array:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return torch.nn.functional.scaled_dot_product_attention(
                *arrays[:3], is_causal=is_causal
            )

    return call


def _copy(arrays: Sequence[Array]) -> Call:
    return partial(arrays[-1].copy_, arrays[0])


def _describe(array: Array, *box: int) -> TensorDescriptor:
    return TensorDescriptor.from_tensor(array.flatten(0, -2), list(box))


def _bind_triton(
    launcher: Callable[..., object], config: _Config, result: Array, *arguments: object
) -> Call:
    launch = partial(
        launcher, *arguments, num_warps=config.warps, num_stages=config.stages
    )

    def call() -> Array:
        launch()
        return result

    return call


def _triton_gemm(
    config: _Config, multiprocessors: int, arrays: Sequence[Array]
) -> Call:
    m, n, k = config.tile
    a, b, *biases, c = arrays
    # As in the examples, B is KxN with a bias and NxK without.
    bias, b_box = (biases[0], (k, n)) if biases else (None, (n, k))
    blocks = triton.cdiv(c.shape[0], m) * triton.cdiv(c.shape[1], n)
    if config.is_persistent:
        blocks = min(blocks, multiprocessors)
    operands = _describe(a, m, k), _describe(b, *b_box), bias, _describe(c, m, n)
    # Without a constant K, ptxas serializes the products of the plain loop.
    constants = a.shape[1], bool(biases), config.is_persistent
    return _bind_triton(triton_kernels.gemm[blocks,], config, c, *operands, *constants)


def _triton_attention(
    config: _Config, is_causal: bool, arrays: Sequence[Array]
) -> Call:
    queries, keys = config.tile
    batches, heads, length, width = arrays[0].shape
    operands = map(_describe, arrays, (queries, keys, keys, queries), [width] * 4)
    scale = math.log2(math.e) / math.sqrt(width)
    launcher = triton_kernels.attention[length // queries, batches * heads]
    return _bind_triton(
        launcher, config, arrays[-1], *operands, length, scale, is_causal
    )


def find_peers(task: Work, multiprocessors: int) -> dict[str, dict[str, Method]]:
    if isinstance(task, work.Fp8Gemm):
        return {suites.SCALED_MM: {"": partial(_scaled_mm, task.is_fast)}}
    if isinstance(task, work.Gemm):
        library: dict[str, dict[str, Method]] = {suites.CUBLAS: {"": _cublas}}
        if isinstance(task, work.GemmBiasRelu):
            library = {suites.CUBLAS_LT: {"": _cublas_lt}}
        tuned: dict[str, Method] = {
            str(config): partial(_triton_gemm, config, multiprocessors)
            for config in _GEMM_CONFIGS
        }
        return library | {suites.TRITON: tuned}
    if isinstance(task, work.Attention):
        tuned = {
            str(config): partial(_triton_attention, config, task.is_causal)
            for config in _ATTENTION_CONFIGS
        }
        return {
            suites.CUDNN: {"": partial(_cudnn, task.is_causal)},
            suites.TRITON: tuned,
        }
    return {suites.COPY: {"": _copy}}
