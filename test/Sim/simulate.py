"""Runs PTX with tile-sim: whole kernels, or lines that it wraps in one."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

SCHEDULES = ("low-warps-first", "high-warps-first")
POISON = 0x7FFF7FFF

KERNEL = """\
.version 8.8
.target {arch}
.address_size 64
.extern .shared .align {alignment} .b8 smem[];
{declarations}
.visible .entry test({parameters}) .reqntid {threads} .minnctapersm 1
{{
.reg .pred %p<16>;
.reg .b16 %h<16>;
.reg .b32 %r<300>, %t, %rank, %smem;
.reg .b64 %d<32>;
mov.u32 %t, %tid.x; mov.u32 %rank, %cluster_ctarank;
mov.u32 %smem, smem;
{prologue}
{body}
ret;
}}
"""


class KernelFaultError(Exception):
    """tile-sim's report of a fault in the running kernel."""


def tensor_map(buffer, dtype, dims, strides_bytes, box, **others):
    return {
        "buffer": buffer,
        "dtype": dtype,
        "dims": dims,
        "strides_bytes": strides_bytes,
        "box": box,
        "element_strides": [1] * len(dims),
        "swizzle": "none",
        "interleave": "none",
        "oob_fill": "zero",
        **others,
    }


def im2col_map(buffer, dtype, array, lower, upper, channels, pixels, **others):
    """Describes `array`, whose axes are N, D, H, W and C, or fewer spatial ones."""
    dims, strides = array.shape[::-1], array.strides[-2::-1]
    fields = tensor_map(buffer, dtype, dims, strides, None, **others)
    del fields["box"]
    corners = {"lower_corner": lower, "upper_corner": upper}
    return fields | {"im2col": corners | {"channels": channels, "pixels": pixels}}


def wait(barrier, parity):
    """Returns a loop that waits for a phase of an mbarrier."""
    return f"""{{ .reg .pred done;
    again: mbarrier.try_wait.parity.shared.b64 done, [{barrier}], {parity};
    @!done bra again; }}"""


@functools.cache
def assemble(ptx, arch="sm_90a"):
    """Fails unless ptxas accepts `ptx`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = ["ptxas", "-O0", f"-arch={arch}", "kernel.ptx"]
        result = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 0, result.stderr


def launch(
    ptx,
    entry,
    buffers,
    params,
    *,
    threads=32,
    cluster=None,
    grid=None,
    shared=0,
    arch="sm_90a",
    schedule=SCHEDULES[0],
    sanitize=True,
    options=(),
    stdout=None,
):
    """Returns the buffers after a kernel has run, by default in one cluster.

    Each of `params` is a buffer's name, a tensor map or a 32-bit integer. Without
    `sanitize`, a broken kernel runs on and shows what the machine makes of it.
    """
    keys = {str: "buffer", dict: "tensor_map", int: "i32"}
    fields = {
        "entry": entry,
        "arch": arch,
        "grid": grid or cluster or [1, 1, 1],
        "block": [threads, 1, 1],
        "dynamic_shared_bytes": shared,
        "buffers": [
            {"name": name, "dtype": "u8", "shape": [array.nbytes], "role": "inout"}
            for name, array in buffers.items()
        ],
        "params": [{keys[type(param)]: param} for param in params],
        **({"cluster": cluster} if cluster else {}),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernel.ptx").write_text(ptx)
        (folder / "launch.json").write_text(json.dumps(fields))
        for name, array in buffers.items():
            array.tofile(folder / f"{name}.bin")
        command = ["tile-sim", "launch.json", "--buffers=.", f"--schedule={schedule}"]
        command.append(f"--sanitize={str(sanitize).lower()}")
        result = subprocess.run(
            [*command, *options],
            cwd=folder,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )
        if result.returncode == 3:
            raise KernelFaultError(result.stderr)
        assert result.returncode == 0, result.stderr
        return {
            name: np.fromfile(folder / f"{name}.bin", array.dtype).reshape(array.shape)
            for name, array in buffers.items()
        }


def run(
    body,
    buffers=None,
    *,
    maps=None,
    threads=32,
    shared=1024,
    arch="sm_90a",
    declarations="",
    alignment=1024,
    **arguments,
):
    """Returns the buffers after each block has run `body`, which ptxas must accept.

    In `body`, `%t` is the thread, `%rank` the block and `%smem` the start of shared
    memory. `%NAME` is the address of a map or a buffer, and `%NAME_t` that of the
    buffer's row `%t`.
    """
    buffers, maps = buffers or {}, maps or {}
    parameters = [f".param .b64 {name}_param" for name in buffers]
    parameters += [f".param .align 64 .b8 {name}_param[128]" for name in maps]
    prologue = [
        f".reg .b64 %{name}, %{name}_t; ld.param.b64 %{name}, [{name}_param];"
        f"mad.wide.u32 %{name}_t, %t, {array[0].nbytes}, %{name};"
        for name, array in buffers.items()
    ]
    prologue += [
        f".reg .b64 %{name}; cvta.param.u64 %{name}, {name}_param;" for name in maps
    ]
    ptx = KERNEL.format(
        arch=arch,
        declarations=declarations,
        alignment=alignment,
        parameters=", ".join(parameters),
        threads=threads,
        prologue="\n".join(prologue),
        body=body,
    )
    assemble(ptx, arch)
    params = [*buffers, *maps.values()]
    return launch(
        ptx,
        "test",
        buffers,
        params,
        threads=threads,
        shared=shared,
        arch=arch,
        **arguments,
    )


def run_threads(body, threads=32, **arguments):
    """Returns what each thread has in `%r0` at the end of `body`."""
    out = np.zeros(threads, np.uint32)
    body += "\nst.global.b32 [%out_t], %r0;"
    buffers = {"out": out, **arguments.pop("buffers", {})}
    return run(body, buffers, threads=threads, **arguments)["out"]
