"""Compiles Triton's kernels ahead of time, with no GPU and no cache."""

import contextlib
import io
import tempfile
from dataclasses import dataclass
from typing import Any, NamedTuple

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.compiler.compiler import ir

_TRITON_TYPES = {"f16": "fp16", "bf16": "bf16", "f32": "fp32"}
_SWIZZLES = ("none", "32B", "64B", "128B")


class Matrix(NamedTuple):
    """A tensor descriptor of a packed array."""

    element: str
    shape: tuple[int, int]
    box: tuple[int, int]


class Compiled(NamedTuple):
    ptx: str
    cubin: bytes
    ptxas_log: str
    metadata: Any


def _spell_type(argument: Matrix | int | float) -> str:
    if isinstance(argument, Matrix):
        return f"tensordesc<{_TRITON_TYPES[argument.element]}{list(argument.box)}>"
    return "i32" if isinstance(argument, int) else "fp32"


def _expand(name: str, matrix: Matrix, layout: dict[str, Any]) -> list[dict[str, Any]]:
    """Triton passes a descriptor as a tensor map, its sizes and its strides."""
    rows, columns = matrix.shape
    tensor_map = {
        "buffer": name,
        "dtype": matrix.element,
        "dims": [columns, rows],
        "strides_bytes": [columns * layout["elem_size"]],
        "box": layout["block_size"][::-1],
        "element_strides": [1, 1],
        "swizzle": _SWIZZLES[layout["swizzle"]],
        "interleave": "none",
        "oob_fill": "zero",
    }
    sizes = [{"i32": rows}, {"i32": columns}]
    return [{"tensor_map": tensor_map}, *sizes, {"i64": columns}, {"i64": 1}]


@dataclass(frozen=True)
class Job:
    kernel: Any
    #: In the kernel's order. Only their types reach the compiler.
    arguments: dict[str, Matrix | int | float]
    constants: dict[str, object]
    target: str
    warps: int
    stages: int

    def _prepare(self) -> tuple[Any, Any, dict[str, int]]:
        signature = dict.fromkeys(self.kernel.arg_names, "constexpr")
        signature |= {name: _spell_type(each) for name, each in self.arguments.items()}
        chip = GPUTarget("cuda", int(self.target.strip("sm_a")), 32)
        options = {"num_warps": self.warps, "num_stages": self.stages}
        return ASTSource(self.kernel, signature, self.constants), chip, options

    def compile(self) -> Compiled:
        """With the ptxas in Triton's own package."""
        knobs = triton.knobs
        with (
            tempfile.TemporaryDirectory() as cache,
            knobs.cache.scope(),
            knobs.nvidia.scope(),
            contextlib.redirect_stdout(io.StringIO()) as log,
        ):
            knobs.cache.dir, knobs.nvidia.dump_ptxas_log = cache, True
            kernel = triton.compile(*self._prepare())
        code = kernel.asm["ptx"], kernel.asm["cubin"]
        return Compiled(*code, log.getvalue(), kernel.metadata)

    def compile_to_ptx(self) -> None:
        """Runs only the stages before ptxas, and neither hashes nor writes files."""
        source, chip, given = self._prepare()
        backend = make_backend(chip)
        options = backend.parse_options(given)
        stages: dict[str, Any] = {}
        backend.add_stages(stages, options, source.language)
        del stages["cubin"]
        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        hooks = backend.get_codegen_implementation(options), backend.get_module_map()
        module = source.make_ir(chip, options, *hooks, context)
        metadata = {"target": chip, **vars(options)}
        for stage in stages.values():
            module = stage(module, metadata)

    def describe_launch(self, compiled: Compiled) -> dict[str, Any]:
        """Returns tile-sim's launch file for one block."""
        metadata = compiled.metadata
        layouts = iter(metadata.tensordesc_meta)
        buffers, parameters = [], []
        for name, each in self.arguments.items():
            if isinstance(each, Matrix):
                buffer = {"name": name, "dtype": each.element, "shape": each.shape}
                buffers.append(buffer | {"role": "out"})
                parameters += _expand(name, each, next(layouts))
            else:
                parameters.append({"i32" if isinstance(each, int) else "f32": each})
        return {
            "entry": metadata.name,
            "arch": self.target,
            "grid": [1, 1, 1],
            "block": [32 * metadata.num_warps, 1, 1],
            "dynamic_shared_bytes": metadata.shared,
            "buffers": buffers,
            # Two pointers to scratch memory, which these kernels do not use.
            "params": [*parameters, {"null": True}, {"null": True}],
        }
