//===- Passes.td - The conversions between the dialects ----*- tablegen -*-===//

#ifndef TILERING_CONVERSION_PASSES_TD
#define TILERING_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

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

#endif // TILERING_CONVERSION_PASSES_TD
