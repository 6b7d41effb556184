//===- Check.cpp - The proof as a pass ------------------------------------===//

#include "../Proof/Proof.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGCHECKPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using proof::Verdict;

namespace {
struct CheckPass : ring::impl::RingCheckPassBase<CheckPass> {
  using Base::Base;

  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    markAllAnalysesPreserved();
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
