# RUN: %python %s
"""The tma dialect in a gpu.module, lowered by upstream's passes and simulated."""

import json
import site
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

site.addsitedir(str(Path(__file__).parents[1] / "Sim"))
import simulate

# Copies a tile of 8x32 from row `row` of one map to row 0 of the other.
LLVM_KERNEL = """
!tile = !tma.view<8x32xf32 order [1, 0] swizzle 128>
!map = !tma.map<8x32xf32 order [1, 0] swizzle 128>
gpu.module @kernels {
  llvm.func @copy(
      %source: !llvm.ptr {llvm.align = 64 : i64, llvm.byval = !llvm.array<128 x i8>,
                          nvvm.grid_constant},
      %destination: !llvm.ptr {llvm.align = 64 : i64,
                               llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant},
      %row: i32) attributes {nvvm.kernel} {
    %zero = arith.constant 0 : i32
    %from = tma.from_generic_unchecked %source : !map
    %to = tma.from_generic_unchecked %destination : !map
    %tile = tma.alloc : !tile
    %full = tma.alloc : !tma.mbarrier
    tma.elect group {
      tma.prefetch_map %from : !map
      tma.init %full arrivals 1
      tma.proxy_fence
      tma.arrive %full expect 1024
      tma.load %from[%row, %zero] to %tile signal %full : !map
      tma.wait %full parity %zero
      tma.store %tile to %to[%zero, %zero] reduce add : !map
      tma.store_wait
    }
    llvm.return
  }
}
"""

# Adds twice the reverse of X to Y, in a block of 16x4 threads. The addition shows an
# election that chooses several threads.
GPU_KERNEL = """
!words = !tma.ptr<i32>
gpu.module @kernels {
  // Upstream's lowering of functions drops `no_inline`.
  func.func private @double(%pair: tuple<!words, index>) -> i32
      attributes {passthrough = ["noinline"]} {
    %words, %i = tma.unpack %pair : tuple<!words, index>
    %word = tma.offset %words[%i] : !words
    %x = tma.read %word : !words
    %twice = arith.addi %x, %x : i32
    return %twice : i32
  }

  gpu.func @reverse(%X: !llvm.ptr<1>, %Y: !llvm.ptr) kernel {
    %zero = arith.constant 0 : i32
    %c16 = arith.constant 16 : index
    %c63 = arith.constant 63 : index
    %c64 = arith.constant 64 : index
    %in = tma.alloc count 64 : !words
    %full = tma.dynamic_shared : !tma.mbarrier
    %out = tma.dynamic_shared[%c16] : !words
    tma.elect group {
      tma.init %full arrivals 1
      tma.proxy_fence
      tma.arrive %full expect 256
      tma.bulk_load %X to %in count %c64 signal %full
          : !llvm.ptr<1> to !words, !tma.mbarrier
    }
    tma.sync block
    tma.wait %full parity %zero

    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %line = arith.muli %y, %c16 : index
    %thread = arith.addi %line, %x : index
    %opposite = arith.subi %c63, %thread : index
    %pair = tma.pack(%in, %opposite) : tuple<!words, index>
    %value = func.call @double(%pair) : (tuple<!words, index>) -> i32
    %word = tma.offset %out[%thread] : !words
    tma.write %value, %word : !words
    tma.proxy_fence
    tma.sync group
    tma.elect group {
      tma.bulk_store %out to %Y count %c64 reduce add : !words to !llvm.ptr
      tma.store_wait
    }
    gpu.return
  }
}
"""


def lower(source, arch):
    """Returns the PTX of `source`."""
    for command in [
        ["tile-opt", "--tma-check", "--convert-tma-to-nvvm"],
        [
            "mlir-opt",
            f"--nvvm-attach-target=chip={arch} features=",
            "--convert-scf-to-cf",
            "--convert-gpu-to-nvvm",
            "--convert-nvvm-to-llvm",
            "--reconcile-unrealized-casts",
        ],
        ["tile-opt", "--tma-set-ptx-version", "--gpu-module-to-binary=format=isa"],
    ]:
        source = subprocess.run(
            command, input=source, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    escaped = source.split('assembly = "')[1].split('"')[0]
    head, *rest = escaped.split("\\")
    return head + "".join(chr(int(each[:2], 16)) + each[2:] for each in rest)


def launch(ptx, fields, x, y, schedule):
    """Returns `y` after one block has run. `fields` go into the launch file."""
    buffers = {"x": x, "y": y}
    described = [
        {"name": name, "dtype": "u8", "shape": [array.nbytes], "role": "inout"}
        for name, array in buffers.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        Path(folder, "launch.json").write_text(
            json.dumps(fields | {"grid": [1, 1, 1], "buffers": described})
        )
        for name, array in buffers.items():
            array.tofile(Path(folder, f"{name}.bin"))
        command = ["tile-sim", "launch.json", "--buffers=.", f"--schedule={schedule}"]
        subprocess.run(command, cwd=folder, check=True)
        return np.fromfile(Path(folder, "y.bin"), y.dtype).reshape(y.shape)


class TmaAloneTest(unittest.TestCase):
    def check(self, source, x, added, **fields):
        """The kernel must add `added` to its second buffer."""
        for arch, version in [("sm_90a", "8.6"), ("sm_120a", "8.7")]:
            ptx = lower(source, arch)
            self.assertIn(f".version {version}\n", ptx)
            self.assertNotIn(".shared::cluster", ptx)
            self.assertEqual("call.uni" in ptx, "func.call" in source)
            simulate.assemble(ptx, arch)
            for schedule in simulate.SCHEDULES:
                y = launch(
                    ptx, fields | {"arch": arch}, x, np.ones_like(added), schedule
                )
                np.testing.assert_array_equal(y, added + 1, f"{arch}, {schedule}")

    def test_llvm_function_with_tensor_maps(self):
        x = np.arange(12 * 32, dtype=np.float32).reshape(12, 32)
        maps = [
            simulate.tensor_map(name, "f32", [32, rows], [128], [32, 8], swizzle="128B")
            for name, rows in [("x", 12), ("y", 8)]
        ]
        self.check(
            LLVM_KERNEL,
            x,
            x[3:11],
            entry="copy",
            block=[96, 1, 1],
            dynamic_shared_bytes=0,
            params=[*({"tensor_map": each} for each in maps), {"i32": 3}],
        )

    def test_gpu_function_with_plain_copies(self):
        x = np.arange(100, 164, dtype=np.int32)
        self.check(
            GPU_KERNEL,
            x,
            2 * x[::-1],
            entry="reverse",
            block=[16, 4, 1],
            dynamic_shared_bytes=272,
            params=[{"buffer": "x"}, {"buffer": "y"}],
        )


if __name__ == "__main__":
    unittest.main()
