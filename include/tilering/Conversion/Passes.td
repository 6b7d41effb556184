//===- Passes.td - The conversions between the dialects ----*- tablegen -*-===//

#ifndef TILERING_CONVERSION_PASSES_TD
#define TILERING_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def NormalizeTensorsPass : Pass<"tile-normalize-tensors", "::mlir::ModuleOp"> {
  let summary = "Finds the host functions, and leaves them few kinds of op";
  let description = [{
    A public `func.func` that holds a scope, a launch or work on tensors or by
    `linalg`, and that no kernel calls, gets the attribute `tile.host`. Its calls
    are inlined. A `tile.scope` becomes an `scf.forall` of one block. All that
    computes elements becomes a structured op on tensors, or a `tensor.pad`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect",
    "::tilering::tile::TileDialect",
  ];
}

def FusePass : Pass<"tile-fuse", "::mlir::ModuleOp"> {
  let summary = "Groups structured ops into fusions, and chooses their tiles";
  let description = [{
    An op joins the `tile.fusion` of its users if a block can compute what they
    need of it from its own tile of the result. A fusion whose result is only
    inserted into a larger tensor moves to that insertion.
  }];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect",
    "::tilering::tile::TileDialect",
  ];
}

def BufferizePass : Pass<"tile-bufferize", "::mlir::ModuleOp"> {
  let summary = "Gives the tensors of host functions their memory";
  let description = [{
    Runs upstream's One-Shot Bufferize. Arguments and results become packed
    memrefs, and a slice becomes a view with its real strides. An argument is
    overwritten only if it is `bufferization.writable`. Copies become fusions.
    Nothing is freed yet.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect",
    "::tilering::tile::TileDialect",
  ];
}

def OutlineKernelsPass : Pass<"tile-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Makes a kernel of each scf.forall, and of each other fusion";
  let description = [{
    A view that is the same in all blocks is made by the host, so that its strides
    are in the type of the parameter. Temporaries get a part for each block. The
    kernels get the hints in their function's `tile.hints`.
  }];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect",
    "::tilering::tile::TileDialect",
  ];
}

def ConvertLinalgToTilePass
    : Pass<"convert-linalg-to-tile", "::tilering::tile::KernelOp"> {
  let summary = "Turns fusions into loads, products, reductions and stores";
  let description = [{
    A fusion that is all of its kernel gives the grid. Any other loops over its
    tiles. A contraction is found by its indexing maps and its body, and becomes a
    `tile.mma`. An access that is no tile of its array becomes a gather.
  }];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def ConvertTileToRingPass
    : Pass<"convert-tile-to-ring", "::tilering::tile::KernelOp"> {
  let summary = "Passes the loads that may run ahead through rings";
  let description = [{
    Loads `via tma` or `via cp_async` that are needed together share a stage.
    Each is acquired, filled, committed, awaited and released in turn, so the
    result is still a sequential program. Products read the stage itself, and
    other users a `tile.read` of it. The cursors are carried through the whole
    loop nest.

    A ring in an innermost loop gets the kernel's `stages`, or 2 without that
    hint. Any other ring gets one stage. A load's own hint comes before both.
  }];
  let dependentDialects = ["::tilering::ring::RingDialect"];
}

def ConvertRingToTmaPass
    : Pass<"convert-ring-to-tma", "::tilering::tile::KernelOp"> {
  let summary = "Lowers rings to mbarriers and tensor copies";
  let description = [{
    A cursor becomes an index and a parity. A ring becomes one allocation of
    stages, with a "full" and an "empty" mbarrier for each. Fills, and stores
    `via tma`, become tensor copies; a fill that TMA cannot do, or cannot do for
    every tile, becomes or includes a `tile.fetch`. The block prefetches the maps
    as it starts. Roles remain. Views must have layouts.
  }];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def BindLaunchPass : Pass<"tile-bind-launch", "::tilering::tile::KernelOp"> {
  let summary = "Moves what the host does into the kernel's manifest";
  let description = [{
    Supplied values, the workspace and tensor maps become arguments of the kernel.
    The maps' recipes and rules, the grid, the assumptions and the meaning of
    every parameter are recorded as JSON in the `manifest` attribute. A kernel
    with `early_launch` gets its wait for the kernel before it.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
  ];
}

def ConvertTileToNVVMPass
    : Pass<"convert-tile-to-nvvm", "::tilering::tile::KernelOp"> {
  let summary = "Spreads tiles over threads";
  let description = [{
    Each tensor becomes the scalars that one thread holds of it. Products become
    `wgmma` or `mma.sync`, and accesses to shared memory the widest instructions
    that the two layouts allow.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def ConvertTmaToNVVMPass : Pass<"convert-tma-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Lowers the tma dialect to NVVM";
  let description = [{
    Pointers into the block's shared memory become `!llvm.ptr<3>`, those into the
    cluster's `!llvm.ptr<7>`, and tuples LLVM structs, in the types of every op.
    A tensor map becomes a generic pointer to its descriptor. Shared pointers
    have 64 bits, so a data layout with shorter ones is refused.
  }];
  let options = [
    Option<"onlyKernels", "only-kernels", "bool", "false",
           "Leave alone all but the 'tile.kernel' ops">,
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def ConvertRingToNVVMPass
    : Pass<"convert-ring-to-nvvm", "::tilering::tile::KernelOp"> {
  let summary = "Lowers roles to branches on the warp's index";
  let description = [{
    Each role begins with the `setmaxnreg` that its `registers` ask for. The
    tile and tma ops, which depend on their role, must be lowered already.
  }];
  let dependentDialects = [
    "::mlir::NVVM::NVVMDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def ConvertKernelToLLVMPass
    : Pass<"convert-kernel-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Turns lowered kernels into LLVM functions in a gpu.module";
  let description = [{
    The `gpu.module` has an `#nvvm.target`, and each kernel the attribute
    `tile.manifest`. Each `tile.helper` becomes a call; equal ones share a
    function. Other ops in the module are left alone.
  }];
  let options = [
    Option<"optLevel", "opt-level", "unsigned", "2",
           "How hard LLVM is to optimize, from 0 to 3">,
    Option<"ptxVersion", "ptx-version", "std::string", "",
           "The PTX ISA, such as 8.6; by default the oldest that serves">,
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect",
    "::mlir::gpu::GPUDialect",
  ];
}

def ConvertHostToLLVMPass : Pass<"convert-host-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers host functions to calls of the runtime's C API";
  let description = [{
    The functions move to a new module with the attribute `tile.host`. Each gives
    a global `tilering_NAME`, which `tileRingFunctionLoad` takes. Temporaries come
    from the caller's allocator, and are freed after their last use. The bundle is
    an external global, which `embedBundle` defines.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

#endif // TILERING_CONVERSION_PASSES_TD
