"""The state of a program while it is being written."""

import contextlib
import itertools
import math
from dataclasses import dataclass

import numpy as np

from generator.elements import UNBOUNDED
from generator.ir import Region, Statement, Tile
from generator.shapes import elements_per_thread

#: Compile time grows with the code of a thread.
_COST_LIMIT = 24


@dataclass(frozen=True)
class Nesting:
    """Where the next statement stands."""

    depth: int = 0
    #: The most times that one block executes it.
    repeats: int = 1
    #: The counters of the loops around it, outermost first.
    counters: tuple[Tile, ...] = ()
    in_for: bool = False
    in_while: bool = False
    in_branch: bool = False


class Builder:
    def __init__(self, dice, steps, grid, warps, thread_budget):
        self.dice = dice
        self.steps = steps
        self.grid = grid
        #: An index that tells the blocks apart, once the program has computed it.
        self.block_number = None
        self.warps = warps
        #: About how many elements of a tile one thread should hold.
        self.thread_budget = thread_budget
        self.arguments = []
        self.functions = []
        #: Those of the whole kernel; statements list their own.
        self.features = set()
        self.regions = [Region([])]
        self.nesting = Nesting()
        #: What one stage of every ring, and the largest tile, could take.
        self.loaded_bytes = 0
        self.largest_tile_bytes = 0
        #: Whether atomics may order memory, which rules out asynchronous copies.
        self.may_order = dice.chance(0.3)
        #: The elements that a thread handles in all `tile` ops so far.
        self._cost = 0
        self._numbers = itertools.count()

    @property
    def blocks(self):
        return math.prod(self.grid)

    @property
    def region(self):
        return self.regions[-1]

    @property
    def tiles(self):
        return [tile for region in self.regions for tile in region.tiles]

    @property
    def views(self):
        return [view for region in self.regions for view in region.views]

    def name(self, stem="%v"):
        return f"{stem}{next(self._numbers)}"

    def tile(self, element, shape, bound=UNBOUNDED):
        """Returns a new value, for a statement or a region to define."""
        # A bound of zero times no bound would be NaN.
        tile = Tile(self.name(), element, tuple(shape), element.fit(max(bound, 1)))
        self.largest_tile_bytes = max(
            self.largest_tile_bytes, tile.size * element.bytes
        )
        return tile

    def offer(self, *tiles):
        """Lets later steps build on `tiles`, and has them stored if none does."""
        self.region.tiles += tiles

    def emit(
        self, text, operands, results, execute, features=(), regions=(), into=None
    ):
        """Appends a statement. `execute` is as for `Statement`."""
        for operand in operands:
            operand.used = True
        if text.startswith("tile."):
            shapes = [x.shape for x in [*operands, *results] if isinstance(x, Tile)]
            self._cost += max(elements_per_thread(s, self.warps) for s in [(), *shapes])
        features = [text.split()[0], *features]
        for tile in results:
            if isinstance(tile, Tile):
                kind = "tile" if tile.shape else "scalar"
                features += [f"{kind} of {tile.element.name}", f"rank {tile.rank}"]
        (into or self.region).statements.append(
            Statement(text, [*operands], [*results], execute, features, [*regions])
        )
        return results

    def compute(self, text, operands, result, function, features=()):
        """Emits an op whose one result is `function` of the operands."""
        self.emit(text, operands, [result], lambda _, *xs: [function(*xs)], features)
        return result

    def perform(self, text, operands, function, features=()):
        """Emits an op without results, whose effect is that of `function`."""

        def execute(_, *data):
            function(*data)
            return []

        self.emit(text, operands, [], execute, features)

    def constant(self, element, number, shape=()):
        number = element.represent(number)
        is_whole = np.isfinite(number) and number == np.floor(number)
        result = self.tile(element, shape, abs(int(number)) if is_whole else UNBOUNDED)
        result.is_constant = True
        literal = element.literal(number)
        if shape:
            literal = f"dense<{literal}>"
        if literal not in ("true", "false"):
            literal += f" : {result.type}"
        return self.compute(
            f"arith.constant {literal}", [], result, lambda: np.full(shape, number)
        )

    def like(self, tile, number):
        """Returns a constant of the type of `tile`."""
        return self.constant(tile.element, number, tile.shape)

    @contextlib.contextmanager
    def inside(self, arguments, nesting=None):
        """Has statements go into a new region."""
        outer = self.nesting
        self.regions.append(Region([*arguments]))
        self.nesting = nesting or outer
        yield self.region
        for value in self.regions.pop().yields:
            value.used = True
        self.nesting = outer

    def grow(self, count):
        """Takes `count` random steps, or fewer in a program that is costly already."""
        for taken in range(count):
            is_due = taken == 0 and self.nesting.depth > 0
            if is_due or self._cost < _COST_LIMIT:
                self.dice.weigh(self.steps)(self)
