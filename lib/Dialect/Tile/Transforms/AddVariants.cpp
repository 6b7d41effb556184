//===- AddVariants.cpp - Kernels that do without TMA ----------------------===//

#include "PlanCopies.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEADDVARIANTSPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

namespace {
struct AddVariantsPass : tile::impl::TileAddVariantsPassBase<AddVariantsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (KernelOp kernel : llvm::to_vector(getOperation().getOps<KernelOp>())) {
      auto next = dyn_cast_or_null<KernelOp>(kernel->getNextNode());
      if ((next && next.getVariantOf()) || !wouldChooseTma(kernel))
        continue;
      auto general = cast<KernelOp>(kernel->clone());
      general.setSymName((kernel.getSymName() + "_general").str());
      general.setVariantOf(kernel.getSymName());
      general.setTma(false);
      symbols.insert(general, std::next(kernel->getIterator()));
    }
  }
};
} // namespace
