"""The kernels whose code is judged without a GPU, each beside its peer in Triton."""

from dataclasses import dataclass

from Benchmark.speed import sources, triton_kernels
from Benchmark.speed.sources import Tile
from Benchmark.speed.triton_compiler import Job, Matrix
from Benchmark.speed.variants import BLACKWELL, HOPPER

_WARPS = 8
_HEAD_WIDTH = 128
#: Of K or of the keys in the simulator, which is several steps of any tile.
_DEPTH = 512


@dataclass(frozen=True)
class Subject:
    name: str
    target: str
    source: str
    #: For tile-launch.
    arguments: list[str]
    peer: Job
    #: The multiply-adds of a warpgroup, or on sm_120a of a warp, in a standard step.
    step: int
    #: The most instructions for that step.
    budget: int | None


def _name(example: str, target: str, tile: Tile, is_own: bool) -> str:
    words = f"{example} {target} {'x'.join(map(str, tile))}"
    return words if is_own else f"{words}, retiled"


def _gemm(target: str, tile: Tile, is_own: bool) -> Subject:
    m, n, k = tile
    matrices = {
        "a": Matrix("bf16", (m, _DEPTH), (m, k)),
        "b": Matrix("bf16", (n, _DEPTH), (n, k)),
        "c": Matrix("bf16", (m, n), (m, n)),
    }
    constants = {"bias": None, "K": None, "B_IS_KXN": False, "PERSISTENT": False}
    step, budget = {
        HOPPER: (4 * 64 * 256 * 16, 56),
        BLACKWELL: (64 * 16 * 8 * 16, 170),
    }[target]
    return Subject(
        _name("gemm", target, tile, is_own),
        target,
        sources.gemm(tile),
        [f"{each.shape[0]}x{each.shape[1]}xbf16" for each in matrices.values()],
        Job(triton_kernels.gemm, {**matrices}, {**constants}, target, _WARPS, stages=3),
        step,
        budget,
    )


def _attention(target: str, tile: Tile, is_own: bool) -> Subject:
    queries, keys = (
        Matrix("f16", (_DEPTH, _HEAD_WIDTH), (n, _HEAD_WIDTH)) for n in tile
    )
    arguments: dict[str, Matrix | int | float] = {
        "q": queries,
        "k": keys,
        "v": keys,
        "o": queries,
        "length": _DEPTH,
        "scale": 0.125,
    }
    rows, budget = {HOPPER: (64, 470), BLACKWELL: (16, None)}[target]
    return Subject(
        _name("attention", target, tile, is_own),
        target,
        sources.attention(tile),
        [f"1x1x{_DEPTH}x{_HEAD_WIDTH}xf16"] * 4,
        Job(triton_kernels.attention, arguments, {"CAUSAL": False}, target, _WARPS, 2),
        2 * rows * 128 * _HEAD_WIDTH,
        budget,
    )


def list_subjects() -> list[Subject]:
    """The examples as they are, and with the tiles that the budgets were set for."""
    gemm_tile = sources.read_gemm_tile(sources.gemm())
    attention_tile = sources.read_attention_tile(sources.attention())
    return [
        make(target, tile, tile == own)
        for make, target, own, standard in (
            (_gemm, HOPPER, gemm_tile, (128, 256, 64)),
            (_gemm, BLACKWELL, gemm_tile, (128, 128, 64)),
            (_attention, HOPPER, attention_tile, (128, 128)),
            # Larger tiles do not fit.
            (_attention, BLACKWELL, attention_tile, attention_tile),
        )
        for tile in dict.fromkeys([own, standard])
    ]
