"""Refuses habits of NumPy, PyTorch and Triton that kernels lack, and names the cure."""

from __future__ import annotations

from typing import Any

import tilering
from tilering._language.array import Array
from tilering._language.tile import Tile

#: Our names for what other libraries have.
_SYNONYMS = {
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "arctan2": "atan2",
    "atomic_add": "atomic",
    "atomic_max": "atomic",
    "atomic_min": "atomic",
    "bid": "block_id",
    "cat": "concatenate",
    "clamp": "clip",
    "dot": "mma",
    "fabs": "abs",
    "matmul": "mma",
    "num_programs": "num_blocks",
    "permute": "transpose",
    "program_id": "block_id",
    "squeeze": "reshape",
    "trans": "transpose",
    "unsqueeze": "expand_dims",
    "zeros_like": "zeros",
}


def _suggest(name: str) -> str:
    name = _SYNONYMS.get(name, name)
    return f"; use `tilering.{name}`" if name in tilering.__all__ else ""


def check_operands(*operands: Any) -> None:
    """Python would find an array true, and unequal to any number."""
    for operand in operands:
        if isinstance(operand, Array):
            raise TypeError(
                f"{operand} cannot be computed with; `tilering.load` reads a tile of it"
            )


def check_callee(function: Any) -> None:
    """Refuses to give run-time values to a library that computes at once."""
    home = getattr(function, "__module__", None) or type(function).__module__
    package, name = home.partition(".")[0], getattr(function, "__name__", "")
    is_eager = package in ("math", "numpy", "ml_dtypes", "torch")
    # It only multiplies.
    if is_eager and (package, name) != ("math", "prod"):
        cure = "; use `astype`" if isinstance(function, type) else _suggest(name)
        raise TypeError(
            f"`{package}.{name}` computes when compiling, so it cannot take a tile or "
            f"any other run-time value{cure}"
        )


def get_attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        if owner is tilering:
            raise TypeError(f"`tilering` has no `{name}`{_suggest(name)}") from None
        if isinstance(owner, tuple) and hasattr(list, name):
            raise TypeError(
                "a list of a kernel cannot change; make a new one, as `items += [x]` does"
            ) from None
        if not isinstance(owner, Tile | Array):
            raise
    if isinstance(owner, Array):
        cure = "; `tilering.load` reads a tile of it" * hasattr(Tile, name)
    else:
        cure = "; use `astype`" if name in ("to", "float", "half") else _suggest(name)
    raise TypeError(f"{owner} has no `{name}`{cure}")
