//===- Pipelines.h - The one pipeline from tile to NVVM ---------*- C++ -*-===//

#ifndef TILERING_PIPELINES_PIPELINES_H
#define TILERING_PIPELINES_PIPELINES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassOptions.h"

namespace tilering {

struct TileToNVVMOptions : mlir::PassPipelineOptions<TileToNVVMOptions> {
  Option<std::string> target{*this, "target", llvm::cl::desc("The chip"),
                             llvm::cl::init("sm_90a")};
  Option<unsigned> stages{
      *this, "stages",
      llvm::cl::desc("Stages per ring, or 0 for the most that fit"),
      llvm::cl::init(0)};
  Option<bool> warpSpecialize{
      *this, "warp-specialize",
      llvm::cl::desc("Whether loads may get warps of their own"),
      llvm::cl::init(true)};
  Option<bool> remarks{*this, "remarks",
                       llvm::cl::desc("Explain the choice of copies and roles"),
                       llvm::cl::init(false)};
  Option<unsigned> optLevel{
      *this, "opt-level",
      llvm::cl::desc("How hard LLVM is to optimize, from 0 to 3"),
      llvm::cl::init(2)};
  Option<std::string> ptxVersion{
      *this, "ptx-version",
      llvm::cl::desc(
          "The PTX ISA, such as 8.6; by default the oldest that serves")};
  Option<bool> convertTensors{*this, "convert-tensors",
                              llvm::cl::desc("Start with --tensor-to-tile"),
                              llvm::cl::init(true)};
  Option<bool> lowerHost{*this, "lower-host",
                         llvm::cl::desc("End with --convert-host-to-llvm"),
                         llvm::cl::init(false)};
};

/// Where the pipeline can stop: with a proved schedule, with offsets and
/// fences, or at its end.
enum class Level { Ring, Tma, NVVM };

/// Adds to a pass manager for a module the passes that turn its tensor programs
/// into kernels, and host functions on memrefs that launch them.
void buildTensorToTilePipeline(mlir::OpPassManager &pm);

/// Adds to a pass manager for a module the passes that lower its kernels to a
/// `gpu.module`.
void buildTileToNVVMPipeline(mlir::OpPassManager &pm,
                             const TileToNVVMOptions &options,
                             Level last = Level::NVVM);

/// Registers the dialects that the input may use, with the interfaces that the
/// passes need of them.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers the two pipelines and each of their passes.
void registerPasses();

#define GEN_PASS_DECL
#include "tilering/Pipelines/Passes.h.inc"

} // namespace tilering

#endif // TILERING_PIPELINES_PIPELINES_H
