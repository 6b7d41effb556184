//===- RingToNVVM.cpp - Roles as branches ---------------------------------===//

#include "Common/Threads.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTRINGTONVVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static void emitRegisterChange(ImplicitLocOpBuilder &b, int64_t from,
                               int64_t to) {
  if (from != to)
    NVVM::SetMaxRegisterOp::create(b, to,
                                   to > from
                                       ? NVVM::SetMaxRegisterAction::increase
                                       : NVVM::SetMaxRegisterAction::decrease);
}

/// Builds a chain of branches, each of which takes the warps of one role.
static void lowerRoles(ring::SpecializeOp specialize, const Chip &chip) {
  ImplicitLocOpBuilder b(specialize.getLoc(), specialize);
  IRRewriter rewriter(b.getContext());
  ThreadPlaces places;
  Value warp = emitWarpInBlock(b);
  int64_t entryRegisters = chip.getEntryRegisters(
      specialize.getNumWarps(), cast<tile::KernelOp>(specialize->getParentOp())
                                    .getBlocksPerMultiprocessor());

  for (ring::RoleOp role : specialize.getRoles()) {
    role.walk([&](ring::InstanceOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<arith::IndexCastUIOp>(
          op, op.getType(), places.get(rewriter, op).instance);
    });

    b.setLoc(role.getLoc());
    scf::IfOp branch;
    if (auto next = cast_or_null<ring::RoleOp>(role->getNextNode())) {
      Value isMember = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, warp,
                                             emitI32(b, next.getFirstWarp()));
      branch = scf::IfOp::create(b, isMember, /*withElseRegion=*/true);
      b.setInsertionPoint(branch.thenYield());
    }
    emitRegisterChange(b, entryRegisters,
                       role.getRegisters().value_or(entryRegisters));
    rewriter.inlineBlockBefore(role.getBody(), &*b.getInsertionPoint(),
                               role.getCaptures());
    if (branch)
      b.setInsertionPoint(branch.elseYield());
  }
  specialize.erase();
}

namespace {
struct RingToNVVMPass
    : tilering::impl::ConvertRingToNVVMPassBase<RingToNVVMPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    const Chip *chip = kernel.requireChip();
    WalkResult result = kernel.walk([](Operation *op) -> WalkResult {
      if (isa_and_nonnull<tma::TmaDialect, tile::TileDialect>(
              op->getDialect()) &&
          !isa<tile::HelperOp, tile::HelperReturnOp>(op) &&
          op->getParentOfType<ring::RoleOp>())
        return op->emitOpError("must be lowered before its role is");
      return success();
    });
    if (!chip || result.wasInterrupted())
      return signalPassFailure();
    if (ring::SpecializeOp specialize = ring::getSpecialization(kernel))
      lowerRoles(specialize, *chip);
  }
};
} // namespace
