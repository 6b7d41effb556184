//===- Pipelines.cpp - The one pipeline from tile to NVVM -----------------===//

#include "tilering/Pipelines/Pipelines.h"

#include "Schedule.h"
#include "mlir/Transforms/Passes.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"

#include <mutex>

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

void tilering::buildTensorToTilePipeline(OpPassManager &pm) {
  pm.addPass(createNormalizeTensorsPass());
  pm.addPass(createFusePass());
  pm.addPass(createBufferizePass());
  pm.addPass(createOutlineKernelsPass());
  pm.addNestedPass<tile::KernelOp>(createConvertLinalgToTilePass());
}

void tilering::buildTileToNVVMPipeline(OpPassManager &pm,
                                       const TileToNVVMOptions &options,
                                       Level last) {
  if (options.convertTensors)
    buildTensorToTilePipeline(pm);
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
  if (options.lowerHost)
    pm.addPass(createConvertHostToLLVMPass());
}

static void registerPassesAndPipelines() {
  tile::registerTilePasses();
  ring::registerRingPasses();
  tma::registerTmaPasses();
  registerConversionPasses();
  registerPipelinesPasses();
  PassPipelineRegistration<>("tensor-to-tile",
                             "Turns tensor programs into kernels and launches",
                             buildTensorToTilePipeline);
  PassPipelineRegistration<TileToNVVMOptions>(
      "tile-to-nvvm", "Lowers kernels to NVVM in a gpu.module",
      [](OpPassManager &pm, const TileToNVVMOptions &options) {
        buildTileToNVVMPipeline(pm, options);
      });
}

void tilering::registerPasses() {
  // MLIR asserts that no pipeline is registered twice.
  static std::once_flag once;
  std::call_once(once, registerPassesAndPipelines);
}
