"""Sources and numbers for tests."""

import json
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.settings import ROOT

Hint = bool | int


def example(name: str) -> str:
    """Returns the text of examples/`name`."""
    return (ROOT / "examples" / name).read_text(encoding="utf-8")


def inputs(name: str) -> str:
    """Returns the text of test/Execution/Inputs/`name`."""
    return (ROOT / "test/Execution/Inputs" / name).read_text(encoding="utf-8")


def with_hints(source: str, **hints: Hint) -> str:
    """Gives the kernel these attributes, in the place of any of the same name."""
    if not hints:
        return source
    match = re.search(
        r"(?m)^tile\.kernel [^{]*?\)(\s*attributes \{(.*)\})? \{$", source
    )
    if not match:
        raise ValueError("the source has no tile.kernel")
    own = match[2].split(",") if match[2] else []
    entries = [each.strip() for each in own if each.split()[0] not in hints]
    entries += [f"{name} = {json.dumps(value)}" for name, value in hints.items()]
    head = source[: match.start(1) if match[1] else match.end() - len(" {")]
    return f"{head} attributes {{{', '.join(entries)}}} {{{source[match.end() :]}"


def _round(array: ArrayLike, digits: int, min_exponent: int) -> NDArray[np.float64]:
    """Rounds to `digits` significant bits, and to fewer below 2**`min_exponent`."""
    with np.errstate(over="ignore", invalid="ignore"):
        # Working in f64 spares f64 input a second rounding.
        values = np.asarray(array, dtype=np.float64)
        unit = np.maximum(np.frexp(values)[1], min_exponent + 1) - digits
        return np.asarray(np.ldexp(np.rint(np.ldexp(values, -unit)), unit))


def to_bf16(array: ArrayLike) -> NDArray[np.float32]:
    """Rounds to the nearest bf16, ties to even, and returns that as f32."""
    with np.errstate(over="ignore", invalid="ignore"):
        return _round(array, 8, -126).astype(np.float32)


def to_e4m3(array: ArrayLike) -> NDArray[np.float32]:
    """Like `to_bf16`, but large values and infinities saturate at 448."""
    return np.asarray(np.clip(_round(array, 4, -6), -448, 448), dtype=np.float32)


def to_e5m2(array: ArrayLike) -> NDArray[np.float32]:
    """Like `to_bf16`, but finite values saturate at 57344."""
    saturated = np.clip(_round(array, 3, -14), -57344, 57344)
    return np.where(np.isinf(array), array, saturated).astype(np.float32)
