//===- Check.cpp - The proof as a pass ------------------------------------===//

#include "../Proof/Proof.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tilering/Analysis/Dependents.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGCHECKPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using proof::Verdict;

/// The proof follows one block. It holds for a cluster whose blocks can run in
/// lockstep, since each then finds its peer's stages as it has left its own.
static LogicalResult checkLockstep(tile::KernelOp kernel) {
  if (kernel.getClusterSize() == 1 ||
      llvm::none_of(kernel.getOps<ring::CreateOp>(), [](ring::CreateOp ring) {
        return ring.getType().getScope() == ring::Scope::Cluster;
      }))
    return success();
  Dependents differing(kernel, [](Operation *op) {
    if (auto id = dyn_cast<gpu::BlockIdOp>(op))
      return id.getDimension() == gpu::Dimension::x;
    return isa<gpu::ClusterBlockIdOp>(op);
  });
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto fill = dyn_cast<ring::FillOp>(op);
        fill && fill.getMulticast() && differing.containsOperandOf(fill))
      return fill.emitOpError("is 'multicast', but its tile may differ between "
                              "the blocks of a cluster");
    if (!isa<ring::AcquireOp, ring::CommitOp, ring::FillOp, ring::PassOp,
             ring::ReleaseOp, ring::TakeOp, ring::WaitOp>(op))
      return success();
    Operation *divergence = differing.findDivergenceAround(op);
    if (!divergence)
      return success();
    InFlightDiagnostic error = op->emitOpError(
        "must run alike in the blocks of a cluster that share a ring");
    error.attachNote(divergence->getLoc()) << "they may go different ways here";
    return error;
  });
  return failure(result.wasInterrupted());
}

namespace {
struct CheckPass : ring::impl::RingCheckPassBase<CheckPass> {
  using Base::Base;

  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    markAllAnalysesPreserved();
    if (failed(checkLockstep(kernel)))
      return signalPassFailure();
    Verdict verdict = proof::proveSchedule(kernel);
    if (verdict == Verdict::Refuted)
      return signalPassFailure();
    bool hasSchedule = ring::getSpecialization(kernel) ||
                       !kernel.getOps<ring::CreateOp>().empty();
    if (!remarks || !hasSchedule || kernel.getVariantOf() ||
        verdict == Verdict::Unknown)
      return;
    InFlightDiagnostic remark = emitRemark(kernel.getLoc(), "schedule proved");
    if (verdict == Verdict::RingsProved)
      remark << ", except for the kernel's own mbarriers and what they guard";
  }
};
} // namespace
