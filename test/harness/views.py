"""Arrays that a kernel sees inside larger ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Index = slice | tuple[slice, ...]


@dataclass(frozen=True)
class View:
    """A slice of a packed array. `Kernel.run` returns it in the shape of `data`."""

    data: NDArray[Any]
    base_shape: tuple[int, ...]
    index: tuple[slice, ...]

    def spell(self, element: str, data_file: Path) -> str:
        """Returns the word for tile-launch, where `element` is MLIR's type."""
        word = "x".join([*map(str, self.base_shape), element])
        ranges = [
            ":".join(map(str, each.indices(size)))
            for each, size in zip(self.index, self.base_shape, strict=False)
        ]
        return f"{word}[{','.join(ranges)}]={data_file}"


def sliced(base: NDArray[Any], index: Index) -> View:
    """Passes `base[index]` with the address and strides that it has in `base`."""
    return embedded(base[index], base.shape, index)


def embedded(
    data: NDArray[Any], base_shape: Sequence[int], index: Index = np.s_[:]
) -> View:
    """Passes a slice of an array that may be too large to fill.

    Only `data` is stored and read back. If it is smaller than the slice, it is
    the end of each dimension.
    """
    return View(
        data, tuple(base_shape), index if isinstance(index, tuple) else (index,)
    )
