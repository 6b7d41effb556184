//===- Check.cpp - Checks across ops --------------------------------------===//

#include "Check.h"

#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMACHECKPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

SmallVector<Value> tma::getSources(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (!argument || argument.getOwner()->isEntryBlock()) {
    if (isa<FunctionOpInterface>(owner))
      return {};
    if (argument && isa<ThreadGroupOpInterface>(owner))
      return {owner->getOperand(argument.getArgNumber())};
    // `getControlFlowPredecessors` overlooks the induction variable when it
    // numbers a loop's arguments.
    if (auto branch = dyn_cast<RegionBranchOpInterface>(owner)) {
      RegionBranchInverseSuccessorMapping mapping;
      branch.getSuccessorInputOperandMapping(mapping);
      return llvm::map_to_vector(mapping.lookup(value),
                                 [](OpOperand *use) { return use->get(); });
    }
  }
  return getControlFlowPredecessors(value).value_or(SmallVector<Value>());
}

/// A `tile.kernel` checks its own parameters.
static LogicalResult checkParameters(FunctionOpInterface function) {
  if (!function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) &&
      !function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
    return success();
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto byValue = function.getArgAttrOfType<TypeAttr>(
        index, LLVM::LLVMDialect::getByValAttrName());
    if (failed(verifyKernelParameter([&] { return function.emitOpError(); },
                                     "arg" + std::to_string(index),
                                     byValue ? byValue.getValue() : type)))
      return failure();
  }
  return success();
}

namespace {
struct CheckPass : tma::impl::TmaCheckPassBase<CheckPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    WalkResult result = module.walk([](FunctionOpInterface function) {
      return WalkResult(checkParameters(function));
    });
    if (result.wasInterrupted() || failed(checkLaundering(module)) ||
        failed(checkConstants(module)))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
