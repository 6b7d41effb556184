"""Sources and numbers for tests."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.settings import ROOT


def example(name: str) -> str:
    """Returns the text of examples/`name`."""
    return (ROOT / "examples" / name).read_text(encoding="utf-8")


def inputs(name: str) -> str:
    """Returns the text of test/Execution/Inputs/`name`."""
    return (ROOT / "test/Execution/Inputs" / name).read_text(encoding="utf-8")


def to_bf16(array: ArrayLike) -> NDArray[np.float32]:
    """Rounds to the nearest bf16, ties to even, and returns that as f32."""
    with np.errstate(over="ignore", invalid="ignore"):
        # Working in f64 spares f64 input a second rounding.
        values = np.asarray(array, dtype=np.float64)
        # bf16 has 8 significant bits, and fewer below 2**-126.
        unit = np.maximum(np.frexp(values)[1], -125) - 8
        rounded = np.ldexp(np.rint(np.ldexp(values, -unit)), unit)
        return np.asarray(rounded, dtype=np.float32)
