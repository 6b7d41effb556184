"""Compiles and runs kernels for the execution tests. See docs/gpu-kit.md."""

from harness.case import ExecutionTest
from harness.data import example, inputs, to_bf16, to_e4m3, to_e5m2
from harness.device import TARGETS
from harness.kernel import (
    SCHEDULES,
    CompileError,
    Kernel,
    Launch,
    RunError,
    compile_kernel,
)
from harness.views import View, embedded, sliced

__all__ = [
    "SCHEDULES",
    "TARGETS",
    "CompileError",
    "ExecutionTest",
    "Kernel",
    "Launch",
    "RunError",
    "View",
    "compile_kernel",
    "embedded",
    "example",
    "inputs",
    "sliced",
    "to_bf16",
    "to_e4m3",
    "to_e5m2",
]
