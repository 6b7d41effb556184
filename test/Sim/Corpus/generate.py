"""Compiles cases with Triton, into a kernel.ptx and a launch.json each. Needs no GPU."""

import argparse
import json
import os
import re
import shutil
import tempfile
import types
from pathlib import Path
from unittest import mock

import triton
from cases import CASES, Buffer, Descriptor
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia import driver as nvidia_driver
from triton.compiler import ASTSource
from triton.experimental.gluon._runtime import GluonASTSource

TRITON_TYPES = {
    "f16": "fp16",
    "bf16": "bf16",
    "f32": "fp32",
    "f64": "fp64",
    "e4m3": "fp8e4nv",
    "e5m2": "fp8e5",
    "i8": "i8",
    "i32": "i32",
    "i64": "i64",
}


# CUtensorMapDataType and CUtensorMapSwizzle, in the order of cuda.h.
MAP_DTYPES = [
    "u8",
    "u16",
    "u32",
    "i32",
    "u64",
    "i64",
    "f16",
    "f32",
    "f64",
    "bf16",
    "f32_ftz",
    "tf32",
    "tf32_ftz",
]
MAP_SWIZZLES = ["none", "32B", "64B", "128B"]


def fill_tma_descriptor(
    buffer, swizzle, elem_size, elem_type, block, shape, strides, padding
):
    """What fillTMADescriptor in Triton's driver.c passes to cuTensorMapEncodeTiled."""
    dims, box = shape[::-1], block[::-1]
    strides_bytes = [s * elem_size for s in strides[-2::-1]]
    return {
        "tensor_map": {
            "buffer": buffer,
            "dtype": MAP_DTYPES[elem_type],
            "dims": dims,
            "strides_bytes": strides_bytes,
            "box": box,
            "element_strides": [1] * len(dims),
            "swizzle": MAP_SWIZZLES[swizzle],
            "interleave": "none",
            "oob_fill": "nan" if padding else "zero",
        }
    }


def descriptor_params(desc, meta):
    """Run the launcher's own expansion of a descriptor, with the driver call recorded."""
    ns = types.SimpleNamespace
    arg = ns(
        base=ns(data_ptr=lambda: desc.buffer.name),
        shape=desc.buffer.shape,
        strides=desc.strides,
        padding=desc.padding,
    )
    with mock.patch.object(
        triton.runtime,
        "driver",
        ns(active=ns(utils=ns(fill_tma_descriptor=fill_tma_descriptor))),
    ):
        tensor_map, *scalars = nvidia_driver.make_tensordesc_arg(arg, meta)
    rank = len(desc.block)
    return (
        [tensor_map]
        + [{"i32": s} for s in scalars[:rank]]
        + [{"i64": s} for s in scalars[rank:]]
    )


def compile_case(case):
    signature, attrs = {}, {}
    for index, (name, arg) in enumerate(
        zip(case.kernel.arg_names, case.args, strict=False)
    ):
        if isinstance(arg, Descriptor):
            layout = f",{arg.layout!r}" if arg.layout else ""
            signature[name] = (
                f"tensordesc<{TRITON_TYPES[arg.buffer.dtype]}{arg.block}{layout}>"
            )
        elif isinstance(arg, Buffer):
            signature[name] = "*" + TRITON_TYPES[arg.dtype]
        else:
            signature[name] = "i32" if isinstance(arg, int) else "fp32"
        if isinstance(arg, Buffer) or (isinstance(arg, int) and arg % 16 == 0):
            attrs[(index,)] = [["tt.divisibility", 16]]
    signature.update(dict.fromkeys(case.constants, "constexpr"))
    source = (GluonASTSource if case.kernel.is_gluon() else ASTSource)(
        case.kernel, signature, case.constants, attrs
    )
    return triton.compile(
        source, target=GPUTarget("cuda", case.sm, 32), options=case.options
    )


def launch_record(case, meta):
    params, descriptors = [], iter(meta.tensordesc_meta or ())
    for arg in case.args:
        if isinstance(arg, Descriptor):
            params += descriptor_params(arg, next(descriptors))
        elif isinstance(arg, Buffer):
            params.append({"buffer": arg.name})
        else:
            params.append({"i32" if isinstance(arg, int) else "f32": arg})
    assert next(descriptors, None) is None
    assert meta.global_scratch_size == 0 and meta.profile_scratch_size == 0
    params += [{"null": True}, {"null": True}]
    grid = [*case.grid, 1, 1][:3]
    grid[0] *= meta.num_ctas
    buffers = [
        dict(
            name=b.name,
            dtype=b.dtype,
            shape=b.shape,
            role=b.role,
            **({} if b.role == "out" else {"uniform": b.uniform, "whole": b.whole}),
        )
        for b in case.buffers
    ]
    return dict(
        description=case.description,
        entry=meta.name,
        arch=f"sm_{case.sm}a",
        grid=grid,
        block=[32 * meta.num_warps, 1, 1],
        **({"cluster": [meta.num_ctas, 1, 1]} if meta.num_ctas > 1 else {}),
        dynamic_shared_bytes=meta.shared,
        buffers=buffers,
        params=params,
        reference=case.reference,
        rtol=case.rtol,
        atol=case.atol,
    )


def generate(cases, folder):
    ptxas = shutil.which("ptxas")
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(
            os.environ,
            TRITON_CACHE_DIR=cache,
            TRITON_PTXAS_PATH=ptxas,
            TRITON_PTXAS_BLACKWELL_PATH=ptxas,
        ),
    ):
        for name, case in cases.items():
            compiled = compile_case(case)
            ptx = compiled.asm["ptx"]
            for pattern in case.expect:
                assert re.search(pattern, ptx), f"{name} no longer has {pattern}"
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / "kernel.ptx").write_text(ptx)
            (folder / name / "launch.json").write_text(
                json.dumps(launch_record(case, compiled.metadata))
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prefix", default="", help="only the cases named so")
    args = parser.parse_args()
    generate(
        {name: case for name, case in CASES.items() if name.startswith(args.prefix)},
        args.folder,
    )


if __name__ == "__main__":
    main()
