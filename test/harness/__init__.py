"""Compiles and runs kernels for the execution tests. See docs/gpu-kit.md."""

from harness.case import ExecutionTest
from harness.data import Hint, example, inputs, to_bf16, to_e4m3, to_e5m2, with_hints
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
    "Hint",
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
    "with_hints",
]
