"""Kernels of any length, for us and for Triton."""

from Benchmark.speed import triton_kernels
from Benchmark.speed.triton_compiler import Job, Matrix

_WARPS = 4


def _write_kernel(aliases: str, arrays: list[str], body: str, length: int) -> str:
    """Each array has the aliases `!X` and `!X_tiles`. The last gets `%sum{length}`."""
    parameters = ", ".join(f"%{name}: !{name}" for name in arrays)
    partitions = "".join(
        f"\n  %{name}_tiles = tile.partition %{name} : !{name}_tiles" for name in arrays
    )
    return f"""{aliases}
tile.kernel @long({parameters}) attributes {{warps = {_WARPS}}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.grid %c1{partitions}{body}
  tile.store %sum{length}, %{arrays[-1]}_tiles[%c0, %c0] : !{arrays[-1]}_tiles
}}
"""


def _write_aliases(matrices: dict[str, Matrix]) -> str:
    aliases = ""
    for name, (element, _, (rows, columns)) in matrices.items():
        aliases += f"!{name} = memref<?x?x{element}, strided<[?, 1]>>\n"
        aliases += f"!{name}_tiles = !tile.partition<{rows}x{columns}, !{name}>\n"
        aliases += f"!{name}_tile = tensor<{rows}x{columns}x{element}>\n"
    return aliases


def _pair(
    kernel: object, matrices: dict[str, Matrix], body: str, length: int, target: str
) -> tuple[str, Job]:
    source = _write_kernel(_write_aliases(matrices), list(matrices), body, length)
    return source, Job(kernel, {**matrices}, {"LENGTH": length}, target, _WARPS, 2)


def product_loops(length: int, target: str) -> tuple[str, Job]:
    """Loops in sequence, each with its own loads and product."""
    boxes = {"a": ("f16", (64, 16)), "b": ("f16", (16, 32)), "c": ("f32", (64, 32))}
    matrices = {name: Matrix(type, box, box) for name, (type, box) in boxes.items()}
    body = """
  %sum0 = arith.constant dense<0.0> : !c_tile
  %steps = tile.count %a_tiles along 1 : !a_tiles"""
    for i in range(length):
        body += f"""
  %part{i} = arith.constant {i} : index
  %sum{i + 1} = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %sum{i}) -> !c_tile {{
    %left = tile.load %a_tiles[%part{i}, %k] : !a_tiles
    %right = tile.load %b_tiles[%k, %part{i}] : !b_tiles
    %next = tile.mma %left, %right, %sum : !a_tile, !b_tile -> !c_tile
    scf.yield %next : !c_tile
  }}"""
    return _pair(triton_kernels.product_loops, matrices, body, length, target)


def row_reductions(length: int, target: str) -> tuple[str, Job]:
    """One block of code, in which sums along rows alternate with work on elements."""
    matrices = dict.fromkeys("xy", Matrix("f32", (64, 64), (64, 64)))
    body = "\n  %sum0 = tile.load %x_tiles[%c0, %c0] : !x_tiles"
    for i in range(length):
        body += f"""
  %row{i} = tile.reduce %sum{i} along 1 : !x_tile -> tensor<64xf32> with (%a: f32, %b: f32) {{
    %both = arith.addf %a, %b : f32
    tile.yield %both : f32
  }}
  %rows{i} = tile.broadcast %row{i} along [1] : tensor<64xf32> -> !x_tile
  %shifted{i} = arith.subf %sum{i}, %rows{i} : !x_tile
  %sum{i + 1} = math.exp2 %shifted{i} fastmath<afn> : !x_tile"""
    return _pair(triton_kernels.row_reductions, matrices, body, length, target)


SHAPES = {"product loops": product_loops, "row reductions": row_reductions}
