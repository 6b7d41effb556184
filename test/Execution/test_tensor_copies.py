# RUN: %python %s
"""Tensor loads and stores, in every form and with every option of a map."""

import itertools
import math
import unittest
from dataclasses import dataclass

import numpy as np
from common import DTYPES, garbage
from copy_engine import (
    EngineTest,
    constant,
    expand,
    expand_input,
    numbers,
    ptx_of,
    shaped,
)

EVICTIONS = ["first", "normal", "last", "unchanged"]

LOAD = """
  %map$n = tma.tensor_map %X$n : $array -> $map
  %tile$n = tma.alloc : $view
  %full$n = tma.alloc : !tma.mbarrier
  %tiles$n = tile.partition %Y$n : $tiles
  tma.elect group {
    tma.init %full$n arrivals 1
    tma.arrive %full$n expect $bytes
  }
  scf.if %sends {
    %shift = arith.muli %rank, %i$shift : i32
    %first = arith.addi %shift, $first : i32
    $pointers
    tma.elect group {
      tma.prefetch_map %map$n : $map
      tma.prefetch %map$n[$start] $offsets $evict : $map
      tma.load %map$n[$start] $offsets $destination $evict : $map $form
    }
  }
  scf.if %receives {
    tma.wait %full$n parity %i0
    %y = tile.read %tile$n : $view
    tile.store %y, %tiles$n[%block $zeros] via threads : $tiles
  }"""

# For each form: its pointers, and what follows the coordinates and the map's type.
FORMS = {
    "local": ("", "to %tile$n signal %full$n", ""),
    "all": ("", "to %tile$n signal %full$n multicast %mask", ""),
    "own": (
        """%to = tma.to_cluster %tile$n : !tma.cluster<$view>
        %signal = tma.to_cluster %full$n : !tma.cluster<!tma.mbarrier>""",
        "to %to signal %signal",
        "-> cluster",
    ),
    "peer": (
        """%to = tma.peer %tile$n[%next] : !tma.cluster<$view>
        %signal = tma.peer %full$n[%next] : !tma.cluster<!tma.mbarrier>""",
        "to %to signal %signal",
        "-> cluster",
    ),
}

STORE = """
  %map$n = tma.tensor_map %X$n : $array -> $map
  %tile$n = tma.alloc : $view
  %tiles$n = tile.partition %Y$n : $tiles
  %y$n = tile.load %tiles$n[%c0 $zeros] via threads : $tiles
  tile.write %y$n, %tile$n : $view
  tma.elect group {
    tma.store %tile$n to %map$n[$start] $evict : $map
    tma.store_wait
  }"""


def listed(prefix, values):
    return ", ".join(constant(prefix, value) for value in values)


@dataclass
class Copy:
    """One tile of an array. Each block's starts `shift` after the one before."""

    shape: tuple
    tile: tuple
    start: tuple
    steps: tuple = ()
    corners: tuple = ()
    offsets: tuple = ()
    option: str = ""
    element: str = "f32"
    evict: str = ""

    def __post_init__(self):
        self.x = numbers(*self.shape, dtype=DTYPES[self.element])
        # The innermost coordinate must stay a multiple of 16 bytes.
        self.shift = 1 if len(self.shape) > 1 else 16 // self.x.itemsize

    def pixels(self, start):
        """Returns the pixel of each row of an im2col tile."""
        position, rows = list(start[:-1]), []
        lower, upper = self.corners
        steps = self.steps or [1] * len(lower)
        for _ in range(self.tile[0]):
            rows.append(np.add(position, (0, *(self.offsets or [0] * len(lower)))))
            for dim in reversed(range(len(lower))):
                position[dim + 1] += steps[dim]
                if position[dim + 1] < self.shape[dim + 1] + upper[dim]:
                    break
                position[dim + 1] = lower[dim]
            else:
                position[0] += 1
        return np.array(rows)

    def locate(self, block):
        """Returns which elements of the tile are in the array, and their indices."""
        start = (self.start[0] + block * self.shift, *self.start[1:])
        grid = np.indices(self.tile)
        if self.corners:
            indices = [*self.pixels(start).T[:, grid[0]], start[-1] + grid[1]]
        else:
            steps = self.steps or [1] * len(start)
            indices = [a + b * c for a, b, c in zip(start, steps, grid, strict=True)]
        pairs = zip(indices, self.shape, strict=True)
        inside = np.all([(i >= 0) & (i < size) for i, size in pairs], axis=0)
        return inside, tuple(i[inside] for i in indices)

    def loaded(self, block):
        inside, indices = self.locate(block)
        tile = np.full(self.tile, np.nan if "nan" in self.option else 0, self.x.dtype)
        tile[inside] = self.x[indices]
        return tile

    def placeholders(self, n):
        options = [shaped(self.tile, self.element)]
        if self.corners:
            options.append("im2col {} to {}".format(*map(list, self.corners)))
        if self.steps:
            options.append(f"steps {list(self.steps)}")
        if self.option:
            options.append(self.option)
        output = f"memref<{shaped(('?', *self.tile[1:]), self.element)}>"
        return {
            "n": n,
            "array": f"memref<{shaped('?' * len(self.shape), self.element)}>",
            "output": output,
            "map": f"!tma.map<{', '.join(options)}>",
            "view": f"!tma.view<{options[0]}>",
            "tiles": f"!tile.partition<{'x'.join(map(str, self.tile))}, {output}>",
            "zeros": ", %c0" * (len(self.tile) - 1),
            "bytes": math.prod(self.tile) * self.x.itemsize,
            "first": constant("i", self.start[0]),
            "shift": self.shift,
            "start": listed("i", self.start),
            "offsets": f"offsets [{listed('h', self.offsets)}]" * bool(self.offsets),
            "evict": self.evict and f"evict {self.evict}",
        }


def arguments_of(cases):
    return ", ".join(
        expand("%X$n: $array, %Y$n: $output", **case.placeholders(n))
        for n, case in enumerate(cases)
    )


def loads_source(cases, form, blocks):
    pointers, destination, suffix = FORMS[form]
    statements = []
    for n, case in enumerate(cases):
        values = case.placeholders(n)
        values["start"] = values["start"].replace(values["first"], "%first", 1)
        values["pointers"] = expand(pointers, **values)
        values["destination"] = expand(destination, **values)
        statements.append(expand(LOAD, form=suffix, **values))
    return expand_input(
        "loads.mlir",
        arguments=arguments_of(cases),
        blocks=blocks,
        cluster="" if form == "local" else f", cluster = {blocks}",
        cases="".join(statements),
    )


RANKS = [
    Copy((100,), (128,), (-8,)),
    Copy((9, 72), (8, 64), (-1, 12), evict="first"),
    Copy((4, 5, 20), (2, 8, 16), (1, -2, 8), evict="normal"),
    Copy((4, 3, 5, 8), (2, 2, 4, 8), (0, 2, 2, 0), evict="last"),
    Copy((4, 3, 3, 3, 8), (2, 2, 2, 2, 4), (0, 1, -1, 2, 4), evict="unchanged"),
]

IM2COL = {
    "1d": Copy((4, 9, 8), (16, 8), (0, 3, 0), (), ([-1], [-1]), (2,)),
    "1d, wide corners": Copy(
        (4, 9, 8), (16, 8), (0, -298, 0), (2,), ([-300], [-297]), (299,)
    ),
    "2d, asymmetric": Copy(
        (4, 5, 7, 8),
        (64, 8),
        (0, 1, 2, 0),
        (),
        ([-2, 0], [0, -1]),
        (1, 0),
        evict="last",
    ),
    "2d, strided and dilated": Copy(
        (5, 7, 9, 8), (32, 8), (0, 0, 2, 0), (2, 3), ([-2, -1], [-2, -3]), (4, 2)
    ),
    "2d, three panels": Copy(
        (3, 4, 5, 200),
        (32, 192),
        (0, -1, 1, 16),
        (),
        ([-1, -1], [-1, -1]),
        (0, 2),
        element="f16",
    ),
    "2d, NaN": Copy(
        (2, 3, 4, 4), (16, 8), (0, -1, -1, 0), (), ([-1, -1], [0, 0]), (0, 1), "pad nan"
    ),
    "3d": Copy(
        (3, 4, 5, 6, 4),
        (64, 4),
        (0, 1, 0, -2, 0),
        (1, 2, 3),
        ([-1, 0, -2], [0, -1, -2]),
        (2, 1, 3),
    ),
    "3d, 512 pixels": Copy(
        (5, 4, 5, 6, 4),
        (512, 4),
        (0, 0, 0, 0, 0),
        (),
        ([-1, -1, 0], [-1, 0, -1]),
        (0, 1, 1),
    ),
}

OPTIONS = {
    "steps": Copy((20, 16), (8, 16), (-1, 0), (3, 1)),
    "steps in 3d": Copy((9, 30, 8), (4, 4, 8), (1, 2, 0), (2, 8, 1)),
    "steps in panels": Copy((20, 100), (8, 96), (1, 8), (2, 1)),
    "steps in stacked boxes": Copy((5, 20, 64), (2, 8, 64), (0, 1, 0), (3, 2, 1)),
    "steps beside a long dimension": Copy(
        (5, 600, 4), (2, 512, 4), (0, 100, 0), (3, 1, 1)
    ),
    **{
        f"NaN in {element}": Copy(
            (5, 8), (8, 16), (-1, 0), option="pad nan", element=element
        )
        for element in ("f16", "f32", "f64")
    },
    **{
        f"promote {size}": Copy((9, 8), (8, 8), (0, 0), option=f"promote {size}")
        for size in (0, 64, 128, 256)
    },
}

STORES = {
    "im2col 1d": Copy((3, 9, 8), (16, 8), (0, 3, 0), (), ([1], [-2]), evict="first"),
    "im2col 2d, panels": Copy(
        (2, 4, 5, 200), (32, 192), (0, 2, 1, 16), (), ([0, 0], [0, 0]), element="f16"
    ),
    "im2col 2d, strided": Copy(
        (3, 7, 9, 8), (16, 8), (0, 3, 3, 0), (2, 3), ([1, 0], [0, -1]), evict="last"
    ),
    "im2col 3d": Copy(
        (2, 3, 4, 5, 4),
        (32, 4),
        (0, 2, 1, 0, 0),
        (),
        ([0, 1, 0], [0, 0, -1]),
        evict="normal",
    ),
    "steps": Copy((20, 16), (8, 16), (1, 0), (3, 1), evict="unchanged"),
    "steps in stacked boxes": OPTIONS["steps in stacked boxes"],
}


class LoadsTest(EngineTest):
    def check(self, cases, form, blocks=2, launches=None):
        """Each of `launches` is a mask and its sender. By default all blocks load.

        Returns the PTX for each target.
        """
        arguments = []
        for case in cases.values():
            tiles = garbage(blocks, *case.tile, dtype=case.x.dtype)
            arguments += case.x, np.concatenate(tiles)
        texts = []
        for kernel in self.builds(loads_source(cases.values(), form, blocks), form):
            texts.append(ptx_of(kernel))
            for mask, sender in launches or [(0xFF, -1)]:
                results = kernel.run(*arguments, mask, sender)[1:-2:2]
                senders = np.roll(range(blocks), int(form == "peer"))
                for (name, case), y in zip(cases.items(), results, strict=True):
                    expected = [
                        case.loaded(sender if launches else senders[block])
                        if mask >> block & 1
                        else garbage(*case.tile)
                        for block in range(blocks)
                    ]
                    self.assert_case(
                        f"{name}, mask {mask:b}", y, np.concatenate(expected)
                    )
        return texts

    def test_cluster_form(self):
        for form, blocks in [("own", 2), ("peer", 3)]:
            for ptx in self.check(dict(enumerate(RANKS, 1)), form, blocks):
                for rank in range(1, 6):
                    self.assertIn(f"tensor.{rank}d.shared::cluster.global", ptx)
                self.assertNotIn("d.shared::cta.global", ptx)

    def test_multicast(self):
        cases = dict(enumerate(RANKS, 1)) | {"im2col": IM2COL["2d, asymmetric"]}
        for blocks, launches in [
            (2, [(0b11, 0), (0b01, 1), (0b10, 1)]),
            (3, [(0b101, 1)]),
            (8, [(0xFF, 7), (0b10010110, 0)]),
        ]:
            for ptx in self.check(cases, "all", blocks, launches):
                self.assertNotIn("d.shared::cta.global", ptx)

    def test_cache_hints_and_prefetches(self):
        for ptx in self.check(dict(enumerate(RANKS, 1)), "local"):
            self.assertIn("prefetch.tensormap", ptx.replace(".param", ""))
            for rank in range(1, 6):
                self.assertIn(f"cp.async.bulk.prefetch.tensor.{rank}d.L2", ptx)
            for eviction in EVICTIONS:
                self.assertIn(f"L2::evict_{eviction}", ptx)

    def test_im2col(self):
        for form in ("local", "peer"):
            self.check(IM2COL, form)

    def test_options(self):
        self.check(OPTIONS, "local")


class StoresTest(EngineTest):
    def test_stores(self):
        cases = STORES.values()
        source = expand(
            "tile.kernel @stores($arguments) {\n$constants tile.grid %c1 $cases\n}",
            arguments=arguments_of(cases),
            cases="".join(
                expand(STORE, **case.placeholders(n)) for n, case in enumerate(cases)
            ),
        )
        pairs = [(c.x, -numbers(*c.tile, dtype=c.x.dtype)) for c in cases]
        for kernel in self.builds(source):
            results = kernel.run(*itertools.chain(*pairs))[::2]
            for name, (x, y), result in zip(STORES, pairs, results, strict=True):
                inside, indices = STORES[name].locate(0)
                expected = x.copy()
                expected[indices] = y[inside]
                self.assert_case(name, result, expected)


if __name__ == "__main__":
    unittest.main()
