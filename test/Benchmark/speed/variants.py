"""The tiles and hints that each kernel is tried with. The fastest one counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
from Benchmark.speed import sources
from Benchmark.speed.sources import Tile
from harness import Hint

HOPPER, BLACKWELL = "sm_90a", "sm_120a"


class Variant:
    """Without a `tile` it has the example's, and without `only` it is for both chips.

    The hints become attributes of the `tile.kernel`, whatever their names.
    """

    def __init__(self, *tile: int, only: str | None = None, **hints: Hint) -> None:
        self.tile, self.only, self.hints = tile or None, only, hints

    def __str__(self) -> str:
        words = ["x".join(map(str, self.tile or ()))]
        words += [f"{name}={value}" for name, value in self.hints.items()]
        return " ".join(words).strip() or "default"


#: Tiles are M, N, K. The narrow ones fill the chip when M is 128.
GEMM = [
    Variant(),
    Variant(multicast=True, only=HOPPER),
    Variant(multicast=False, band=8),
    Variant(256, 128, 64, only=HOPPER),
    Variant(128, 128, 64),
    Variant(128, 128, 64, pingpong=True, only=HOPPER),
    Variant(64, 256, 64, pingpong=True, only=HOPPER),
    Variant(128, 64, 64),
    Variant(64, 64, 128),
]
#: Sums that threads promote need a second set of registers.
GEMM_FP8 = [Variant(128, 128, 128), Variant(128, 64, 128), Variant(64, 64, 256)]
GEMM_FP8_FAST = [*GEMM_FP8, Variant(128, 256, 128, only=HOPPER)]
GEMM_FP8_SCALED = [Variant()]
#: Tiles are queries, keys.
ATTENTION_128 = [Variant(), Variant(128, 64), Variant(pingpong=True, only=HOPPER)]
ATTENTION_64 = [*ATTENTION_128, Variant(192, 128, only=HOPPER)]
#: The tile is the part of a row that one step takes.
ROWS = [
    Variant(),
    Variant(keep=0),
    Variant(4096, warps=8),
    Variant(8192, warps=32, keep=4),
]


@dataclass(frozen=True)
class Program:
    write: Callable[[Tile | None], str]
    variants: list[Variant]

    def select(self, target: str) -> list[Variant]:
        return [each for each in self.variants if each.only in (None, target)]

    def compile(self, variant: Variant, target: str) -> Path:
        """Returns a bundle, which in the kit is already there. It may spill."""
        source = harness.with_hints(self.write(variant.tile), **variant.hints)
        return harness.compile_kernel(source, target, allow_warning="ptxas").bundle


_CAUSAL = partial(sources.attention, is_causal=True)

PROGRAMS = {
    "gemm_bf16": Program(sources.gemm, GEMM),
    "gemm_fp8": Program(partial(sources.gemm_fp8, is_fast=False), GEMM_FP8),
    "gemm_fp8_fast": Program(partial(sources.gemm_fp8, is_fast=True), GEMM_FP8_FAST),
    "gemm_fp8_scaled": Program(sources.gemm_fp8_scaled, GEMM_FP8_SCALED),
    "gemm_bias_relu": Program(
        partial(sources.gemm, example="gemm_bias_relu.mlir"), GEMM
    ),
    "attention_64": Program(partial(sources.attention, width=64), ATTENTION_64),
    "attention_128": Program(sources.attention, ATTENTION_128),
    "attention_causal_64": Program(partial(_CAUSAL, width=64), ATTENTION_64),
    "attention_causal_128": Program(_CAUSAL, ATTENTION_128),
    "softmax": Program(partial(sources.rows, example="softmax.mlir"), ROWS),
    "rmsnorm": Program(partial(sources.rows, example="rmsnorm.mlir"), ROWS),
}
