"""Makes the arrays that the ops return."""

from collections.abc import Sequence
from typing import Any


def empty_like(array: Any, shape: Sequence[int]) -> Any:
    # PyTorch's tensors are not part of the array API.
    if hasattr(array, "new_empty"):
        return array.new_empty(shape)
    return array.__array_namespace__().empty(shape, dtype=array.dtype)
