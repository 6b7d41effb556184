"""The examples, rewritten for other tiles, types and hints."""

import math
import re

import harness

Tile = tuple[int, ...]


class SourceError(Exception):
    """An example no longer has the form that an edit expects."""


def _edit(source: str, pattern: str, replacement: str) -> str:
    edited, count = re.subn(pattern, replacement, source)
    if count == 0:
        raise SourceError(f"the example has nothing that matches {pattern}")
    return edited


def _read_shape(source: str, alias: str) -> Tile:
    match = re.search(rf"^!{alias} = [^<]*<([\dx]*\d)[x,]", source, re.MULTILINE)
    if not match:
        raise SourceError(f"the example has no type !{alias}")
    return tuple(map(int, match[1].split("x")))


def _spell(shape: Tile) -> str:
    return "x".join(map(str, shape))


def _reshape(source: str, old: list[Tile], new: list[Tile]) -> str:
    """Replaces each shape of a tile or a tensor by its counterpart."""
    pairs = set(zip(map(_spell, old), map(_spell, new), strict=True))
    shapes = dict(pairs)
    if len(shapes) != len(pairs):
        raise SourceError(f"some of the example's shapes {old} cannot be told apart")
    return re.sub(
        r"(?<=<)[\dx]*\d(?=[x,])", lambda match: shapes.get(match[0], match[0]), source
    )


def read_gemm_tile(source: str) -> Tile:
    """Returns M, N and K."""
    return (*_read_shape(source, "c_tiles"), _read_shape(source, "a_tiles")[1])


def gemm(tile: Tile | None = None, example: str = "gemm.mlir") -> str:
    source = harness.example(example)

    def list_shapes(m: int, n: int, k: int) -> list[Tile]:
        return [(m, k), (n, k), (k, n), (m, n), (n,)]

    if tile is None:
        return source
    return _reshape(source, list_shapes(*read_gemm_tile(source)), list_shapes(*tile))


def gemm_fp8(tile: Tile | None, *, is_fast: bool) -> str:
    """gemm.mlir with operands of e4m3."""
    quantized = "memref<?x?xf8E4M3FN, strided<[?, 1]>>"
    source = _edit(gemm(tile), r"(?m)^!matrix = ", rf"!quantized = {quantized}\n\g<0>")
    source = _edit(source, r"(![ab]_tiles = .*|%[AB]: )!matrix", r"\1!quantized")
    source = _edit(source, r"(same_size %[AB].* : )!matrix", r"\1!quantized")
    source = _edit(source, r"(same_size .*, %[AB].* : .*)!matrix", r"\1!quantized")
    source = _edit(
        source, r"(tile\.(?:permute|mma).*)bf16(.*)bf16", r"\1f8E4M3FN\2f8E4M3FN"
    )
    return _edit(source, r"(tile\.mma .*) :", r"\1 fast :") if is_fast else source


def gemm_fp8_scaled(tile: Tile | None) -> str:
    if tile is not None:
        raise SourceError("the blocks of the scales fix the tile")
    return harness.example("gemm_fp8_scaled.mlir")


def read_attention_tile(source: str) -> Tile:
    """Returns the queries of a block and the keys of a step."""
    return _read_shape(source, "scores")


def attention(
    tile: Tile | None = None, *, width: int = 128, is_causal: bool = False
) -> str:
    source = harness.example("attention_causal.mlir" if is_causal else "attention.mlir")
    own_tile = read_attention_tile(source)
    queries, keys = tile or own_tile
    if (queries, keys, width) == (*own_tile, _read_shape(source, "queries")[1]):
        return source
    # Several of these coincide in the example, so they go by name.
    for aliases, shape in {
        "query_tiles": (1, 1, queries, width),
        "key_tiles": (1, 1, keys, width),
        "queries|sum": (queries, width),
        "keys": (keys, width),
        "keys_transposed": (width, keys),
        "scores|weights|positions": (queries, keys),
        "per_row": (queries,),
    }.items():
        pattern = rf"(?m)^(!(?:{aliases}) = [^<]*<)[\dx]*\d(?=[x,])"
        source = _edit(source, pattern, rf"\g<1>{_spell(shape)}")
    scale = math.log2(math.e) / math.sqrt(width)
    constants = (
        f"  %key_step = arith.constant {keys} : index\n"
        f"  %query_step = arith.constant {queries} : index\n"
    )
    edits = {
        r"(!array = memref<\?x\?x\?x)\d+": rf"\g<1>{width}",
        r"\d+x\d+xi1>": f"{queries}x{keys}xi1>",
        r"(%scale = arith.constant dense<)[^>]*": rf"\g<1>{scale:.9f}",
        r"  %q_tiles = ": rf"{constants}\g<0>",
        r"(muli %n|ceildivui %key_end), %c\d+": r"\1, %key_step",
    }
    if is_causal:
        edits[r"(muli %m|addi %first_query), %c\d+"] = r"\1, %query_step"
    for pattern, replacement in edits.items():
        source = _edit(source, pattern, replacement)
    return source


def rows(tile: Tile | None, example: str) -> str:
    """A kernel that takes a row in parts, whose length is the tile."""
    source = harness.example(example)
    own = _read_shape(source, "tiles")
    return _reshape(source, [own, own[1:]], [(1, *tile), tile]) if tile else source
