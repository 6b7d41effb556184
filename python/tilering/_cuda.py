"""GPUs: their targets, and PyTorch's streams and memory."""

from __future__ import annotations

import functools
import sys
from typing import Any

from tilering import _runtime
from tilering._errors import LaunchError
from tilering._program import Program


def get_target(device: int) -> str:
    return f"sm_{_runtime.get_compute_capability(device)}a"


@functools.cache
def load(program: Program, device: int) -> _runtime.GpuKernel:
    """Since nothing is ever unloaded, no code is loaded twice."""
    return _runtime.GpuKernel(program.bundle, program.name, device)


def current_stream(device: int) -> int:
    """Until PyTorch uses CUDA, that is the default stream."""
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        return int(torch.cuda.current_stream(device).cuda_stream)
    return 0


def import_torch(purpose: str) -> Any:
    try:
        import torch
    except ImportError as error:
        raise LaunchError(f"PyTorch is needed {purpose}, but: {error}") from error
    return torch


def allocate(size: int, device: int) -> Any:
    """Returns a tensor of `size` bytes for the current stream, or its graph."""
    torch = import_torch(
        "to allocate the workspace of split sums, unless batch_invariant=True"
    )
    return torch.empty(size, dtype=torch.uint8, device=f"cuda:{device}")
