"""Compiles and runs kernels for the execution tests. See docs/gpu-kit.md."""

from harness.case import ExecutionTest
from harness.data import example, inputs, to_bf16, to_e4m3, to_e5m2
from harness.device import TARGETS
from harness.kernel import CompileError, Kernel, RunError, compile_kernel

__all__ = [
    "TARGETS",
    "CompileError",
    "ExecutionTest",
    "Kernel",
    "RunError",
    "compile_kernel",
    "example",
    "inputs",
    "to_bf16",
    "to_e4m3",
    "to_e5m2",
]
