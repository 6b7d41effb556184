//===- Pipelines.cpp - The one pipeline from tile to NVVM -----------------===//

#include "tilering/Pipelines/Pipelines.h"

#include "Schedule.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/Passes.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"

namespace tilering {
#define GEN_PASS_REGISTRATION
#include "tilering/Pipelines/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static void addRingPasses(OpPassManager &pm, bool isTrial, bool remarks) {
  pm.addPass(tile::createTilePlanCopiesPass({remarks}));
  pm.addPass(tile::createTileScheduleBlocksPass({remarks}));
  pm.addPass(createConvertTileToRingPass());
  pm.addPass(ring::createRingSplitRolesPass({remarks}));
  pm.addPass(ring::createRingAlternatePass({remarks}));
  pm.addPass(ring::createRingRunAheadPass());
  pm.addPass(tile::createTileStagePass());
  pm.addPass(tile::createTileAssignLayoutsPass());
  pm.addPass(tile::createTileStagePass()); // For what now changes warps.
  pm.addPass(ring::createRingOverlapPass());
  if (!isTrial)
    pm.addPass(ring::createRingCheckPass({remarks}));
}

void tilering::addSchedulePasses(OpPassManager &pm, bool isTrial,
                                 bool remarks) {
  addRingPasses(pm, isTrial, remarks);
  pm.addPass(createConvertRingToTmaPass());
  pm.addPass(tma::createTmaAllocatePass());
}

void tilering::buildTileToNVVMPipeline(OpPassManager &pm,
                                       const TileToNVVMOptions &options,
                                       Level last) {
  pm.addPass(tile::createTileInlinePass());
  OpPassManager &preparing = pm.nest<tile::KernelOp>();
  preparing.addPass(tile::createTilePreparePass(
      {options.target, options.stages, options.warpSpecialize}));
  preparing.addPass(tile::createTileSimplifyPass());
  preparing.addPass(createCSEPass());
  pm.addPass(tma::createTmaCheckPass());
  OpPassManager &trimming = pm.nest<tile::KernelOp>();
  trimming.addPass(tile::createTileFoldScalesPass());
  trimming.addPass(tile::createTileSkipMasksPass());
  trimming.addPass(tile::createTileMergeStepsPass());
  trimming.addPass(tile::createTileKeepTilesPass());
  pm.addPass(tile::createTileAddVariantsPass());
  pm.addPass(createFitStagesPass({options.remarks}));

  OpPassManager &scheduling = pm.nest<tile::KernelOp>();
  if (last == Level::Ring)
    return addRingPasses(scheduling, /*isTrial=*/false, options.remarks);
  addSchedulePasses(scheduling, /*isTrial=*/false, options.remarks);
  scheduling.addPass(tma::createTmaGuardClusterPass());
  scheduling.addPass(tma::createTmaInsertFencesPass());
  scheduling.addPass(tma::createTmaCheckResourcesPass());
  if (last == Level::Tma)
    return;
  scheduling.addPass(createBindLaunchPass());
  scheduling.addPass(createConvertTileToNVVMPass());
  pm.addPass(createConvertTmaToNVVMPass({/*onlyKernels=*/true}));

  OpPassManager &finishing = pm.nest<tile::KernelOp>();
  finishing.addPass(createConvertRingToNVVMPass());
  finishing.addPass(createCSEPass());
  pm.addPass(
      createConvertKernelToLLVMPass({options.optLevel, options.ptxVersion}));
}

void tilering::registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, gpu::GPUDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, NVVM::NVVMDialect,
                  ring::RingDialect, scf::SCFDialect, tensor::TensorDialect,
                  tile::TileDialect, tma::TmaDialect, ub::UBDialect>();
}

void tilering::registerPasses() {
  tile::registerTilePasses();
  ring::registerRingPasses();
  tma::registerTmaPasses();
  registerConversionPasses();
  registerPipelinesPasses();
  PassPipelineRegistration<TileToNVVMOptions>(
      "tile-to-nvvm", "Lowers kernels to NVVM in a gpu.module",
      [](OpPassManager &pm, const TileToNVVMOptions &options) {
        buildTileToNVVMPipeline(pm, options);
      });
}
