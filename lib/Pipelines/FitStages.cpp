//===- FitStages.cpp - The default number of stages -----------------------===//

#include "Schedule.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Analysis/CostModel.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Pipelines/Pipelines.h"

namespace tilering {
#define GEN_PASS_DEF_FITSTAGESPASS
#include "tilering/Pipelines/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static bool mayPipeline(tile::KernelOp kernel) {
  WalkResult result = kernel.walk([](tile::LoadOp load) -> WalkResult {
    return failure(load.getVia() != tile::CopyEngine::Threads &&
                   load->getParentOfType<LoopLikeOpInterface>());
  });
  return result.wasInterrupted();
}

namespace {
class FitStagesPass : public tilering::impl::FitStagesPassBase<FitStagesPass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    trialPasses.getDependentDialects(registry);
  }

  void runOnOperation() override {
    for (tile::KernelOp kernel : getOperation().getOps<tile::KernelOp>())
      if (failed(fit(kernel)))
        return signalPassFailure();
  }

private:
  static OpPassManager buildTrialPasses() {
    OpPassManager pm(tile::KernelOp::getOperationName());
    addSchedulePasses(pm, /*isTrial=*/true, /*remarks=*/false);
    return pm;
  }

  /// Returns the shared memory that `kernel` needs with that many stages.
  FailureOr<int64_t> measure(tile::KernelOp kernel, int64_t stages) {
    OwningOpRef<tile::KernelOp> trial =
        cast<tile::KernelOp>(OpBuilder(kernel).clone(*kernel));
    trial->setStages(stages);
    if (failed(runPipeline(trialPasses, *trial)))
      return failure();
    return *trial->getSharedBytes();
  }

  template <typename CopyOp>
  void leaveToThreads(CopyOp op) {
    if (op.getVia())
      return;
    op.setVia(tile::CopyEngine::Threads);
    if (remarks &&
        !op->template getParentOfType<tile::KernelOp>().getVariantOf())
      emitRemark(op.getLoc(), "copied by threads: shared memory is short");
  }

  /// A role that loads may start on any ring early, so all are live at once.
  LogicalResult giveUpRolesIfShort(tile::KernelOp kernel, int64_t available) {
    if (kernel.getSpecialize())
      return success();
    FailureOr<int64_t> bytes = measure(kernel, 1);
    if (failed(bytes) || *bytes <= available)
      return bytes;
    kernel.setSpecialize(false);
    bytes = measure(kernel, 1);
    if (failed(bytes) || *bytes > available) {
      kernel.removeSpecializeAttr();
      return bytes;
    }
    if (remarks && !kernel.getVariantOf())
      emitRemark(kernel.getLoc(), "not specialized: shared memory is short");
    return success();
  }

  /// A ring is live throughout its loop, but a tile that threads load only
  /// until its product.
  LogicalResult giveUpRingsIfShort(tile::KernelOp kernel, int64_t available) {
    FailureOr<int64_t> bytes = measure(kernel, 1);
    if (failed(bytes) || *bytes <= available || kernel.getStages())
      return bytes;
    OwningOpRef<tile::KernelOp> trial =
        cast<tile::KernelOp>(OpBuilder(kernel).clone(*kernel));
    trial->walk([](tile::LoadOp load) {
      load.setVia(load.getVia().value_or(tile::CopyEngine::Threads));
    });
    bytes = measure(*trial, 1);
    if (succeeded(bytes) && *bytes <= available)
      kernel.walk([&](tile::LoadOp load) { leaveToThreads(load); });
    return bytes;
  }

  LogicalResult fit(tile::KernelOp kernel) {
    const Chip *chip = kernel.requireChip();
    if (!chip)
      return failure();
    int64_t available =
        chip->getSharedBytes(kernel.getBlocksPerMultiprocessor());
    // A size that only the launch knows must fit what the stages leave.
    for (auto reserve : kernel.getOps<tile::ReserveSharedOp>())
      available -= std::clamp<int64_t>(
          getConstantIntValue(reserve.getBytes()).value_or(0), 0, available);
    FailureOr<int64_t> bytes =
        measure(kernel, kernel.getStages().value_or(cost::minPersistentStages));
    if (succeeded(bytes) && *bytes > available) {
      // Only the output of a lone block that ends can take its rings' place.
      if (!kernel.getPersistent())
        kernel.setPersistent(false);
      if (!kernel.getMulticast())
        kernel.setMulticast(false);
      bytes = measure(kernel, 1);
    }
    if (failed(bytes))
      return failure();
    if (*bytes > available) {
      kernel.walk([&](tile::StoreOp store) { leaveToThreads(store); });
      kernel.walk([&](tile::LoadOp load) {
        if (!feedsProduct(load))
          leaveToThreads(load);
      });
      if (failed(giveUpRolesIfShort(kernel, available)) ||
          failed(giveUpRingsIfShort(kernel, available)))
        return failure();
    }
    if (kernel.getStages() || !mayPipeline(kernel))
      return success();

    int64_t stages = cost::getMaxStages(kernel);
    while (stages > 1) {
      bytes = measure(kernel, stages);
      if (failed(bytes))
        return failure();
      if (*bytes <= available)
        break;
      // The need falls at most in proportion to the stages, so the counts in
      // between cannot fit.
      stages = std::max<int64_t>(stages * available / *bytes, 1);
    }
    kernel.setStages(stages);
    return success();
  }

  OpPassManager trialPasses = buildTrialPasses();
};
} // namespace
