//===- AssignLayouts.cpp - Layouts for views and tensors ------------------===//

#include "AssignLayouts.h"

#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEASSIGNLAYOUTSPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

void tile::forEachValue(KernelOp kernel, function_ref<void(Value)> visit) {
  kernel.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Region &region : op->getRegions())
      llvm::for_each(region.getArguments(), visit);
    llvm::for_each(op->getResults(), visit);
  });
}

namespace {
struct AssignLayoutsPass
    : tile::impl::TileAssignLayoutsPassBase<AssignLayoutsPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!kernel.requireChip() || failed(assignSharedLayouts(kernel)) ||
        failed(assignRegisterLayouts(kernel)))
      signalPassFailure();
  }
};
} // namespace
