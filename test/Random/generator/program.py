"""Turns a seed into a whole kernel, with its grid, its hints and its arguments."""

from dataclasses import dataclass

from generator.arguments import Argument, scalar_argument
from generator.builder import Builder
from generator.dice import Dice
from generator.elements import INDEX
from generator.hints import choose_hints
from generator.indices import number_block
from generator.ir import Region, declared, listed
from generator.outputs import drain
from generator.steps import STEPS

_GRIDS = [(1,), (1,), (2,), (2,), (3,), (4,), (2, 2), (1, 3), (2, 1, 2), (1, 1, 2)]
_WARPS = {None: 10, 4: 4, 8: 4, 12: 2, 1: 1, 2: 2, 3: 1, 5: 1, 6: 1, 7: 1, 16: 1}
_DEFAULT_WARPS = 4
_THREAD_BUDGETS = {1: 2, 2: 8, 4: 9, 8: 4, 16: 1}

FEATURES = [
    *(f"hint warps = {warps}" for warps in _WARPS if warps),
    *("tile.grid", "grid from the caller", "grid from an argument"),
]


@dataclass(frozen=True)
class Program:
    seed: int
    text: str
    arguments: list[Argument]
    body: Region
    grid: tuple[int, ...]
    #: Whether the launch must be given the grid.
    needs_grid: bool
    #: Those of the whole kernel; statements list their own.
    features: set[str]


def _state_grid(b):
    """Returns whether the kernel leaves the grid to the caller."""
    if b.dice.chance(0.3):
        b.features.add("grid from the caller")
        return True
    if b.dice.chance(0.3):
        b.features.add("grid from an argument")
        extents = [scalar_argument(b, INDEX, n, number=n) for n in b.grid]
    else:
        extents = [b.constant(INDEX, n) for n in b.grid]
    b.perform(f"tile.grid {listed(extents)}", extents, lambda *_: None)
    return False


def generate(seed):
    dice = Dice(seed)
    warps = dice.weigh(_WARPS)
    grid, budget = dice.choose(_GRIDS), dice.weigh(_THREAD_BUDGETS)
    b = Builder(dice, STEPS, grid, warps or _DEFAULT_WARPS, budget)
    needs_grid = _state_grid(b)
    if b.blocks > 1:
        b.block_number = number_block(b)
    b.grow(dice.between(0, 2))
    # Steps take turns here, so that a run of as many seeds has them all.
    list(STEPS)[seed % len(STEPS)](b)
    b.grow(dice.between(0, 3))
    drain(b)

    b.features.update([f"hint warps = {warps}"] if warps else [])
    chosen = ({"warps": warps} if warps else {}) | choose_hints(b, warps is None)
    hints = listed(f"{name} = {value}" for name, value in chosen.items())
    parameters = ",\n    ".join(declared([a.value]) for a in b.arguments)
    kernel = f"tile.kernel @seed_{seed}(\n    {parameters})"
    kernel += f" attributes {{{hints}}}" * bool(hints) + f" {b.region.braced()}"
    text = "\n\n".join([*b.functions, kernel]) + "\n"
    return Program(seed, text, b.arguments, b.region, grid, needs_grid, b.features)
