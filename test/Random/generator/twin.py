"""Runs a program in NumPy, one block after the other."""

import numpy as np

from generator.elements import UNBOUNDED
from generator.ir import Tile


class BrokenBoundError(Exception):
    """The generator was wrong about a value, so results may depend on order."""


class Block:
    """The state of one block of the grid."""

    def __init__(self, position, arguments, exercised):
        self.position = position
        self._data = dict(arguments)
        self._exercised = exercised

    def run(self, region, *arguments):
        """Returns the data of what `region` yields."""
        self._bind(region.arguments, arguments)
        for statement in region.statements:
            operands = [self._data[value] for value in statement.operands]
            self._bind(statement.results, statement.execute(self, *operands))
            self._exercised.update(statement.features)
        return [self._data[value] for value in region.yields]

    def _bind(self, values, data):
        for value, numbers in zip(values, data, strict=True):
            if isinstance(value, Tile):
                numbers = value.element.represent(numbers)
                _check_bound(value, numbers)
            self._data[value] = numbers


def _check_bound(tile, numbers):
    if tile.bound == UNBOUNDED:
        return
    magnitudes = np.abs(numbers.astype(np.float64))
    if not np.all((magnitudes <= tile.bound) & (magnitudes == np.floor(magnitudes))):
        raise BrokenBoundError(f"{tile} must be whole and within {tile.bound}")


def run_twin(program, reverse_blocks=False):
    """Returns each argument's final data, and the features that were executed."""
    data = {argument.value: argument.data.copy() for argument in program.arguments}
    exercised = set(program.features)
    positions = list(np.ndindex(*program.grid))
    with np.errstate(all="ignore"):
        for position in reversed(positions) if reverse_blocks else positions:
            Block(position, data, exercised).run(program.body)
    return list(data.values()), exercised
