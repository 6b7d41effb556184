//===- HostFunctions.h - The functions that launch --------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_COMMON_HOSTFUNCTIONS_H
#define TILERING_LIB_CONVERSION_COMMON_HOSTFUNCTIONS_H

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// Returns the functions that `--tile-normalize-tensors` has marked.
inline llvm::SmallVector<mlir::func::FuncOp>
getHostFunctions(mlir::ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<mlir::func::FuncOp>(),
                                [](mlir::func::FuncOp function) {
                                  return function->hasAttr(hostAttrName);
                                });
}

/// Returns true if `op`, in a host function, is in a region that becomes a
/// kernel.
inline bool isInKernel(mlir::Operation *op) {
  return op->getParentOfType<mlir::scf::ForallOp>() ||
         op->getParentOfType<tile::ScopeOp>();
}

/// Returns true for an argument of a host function that is, or was, a tensor
/// that the function may not overwrite.
inline bool isReadOnlyArgument(mlir::Value value) {
  auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  auto function =
      llvm::dyn_cast<mlir::func::FuncOp>(value.getParentBlock()->getParentOp());
  if (!argument || !function)
    return false;
  auto isWritable = function.getArgAttrOfType<mlir::BoolAttr>(
      argument.getArgNumber(),
      mlir::bufferization::BufferizationDialect::kWritableAttrName);
  return isWritable ? !isWritable.getValue()
                    : llvm::isa<mlir::TensorType>(value.getType());
}

/// Returns the array that `view` is a part of.
inline mlir::Value getBase(mlir::Value view) {
  while (auto op = view.getDefiningOp<mlir::ViewLikeOpInterface>())
    view = op.getViewSource();
  return view;
}

/// Returns the operand whose tensor `result` is to overwrite, or null.
inline mlir::OpOperand *getUpdated(mlir::OpResult result) {
  if (auto op =
          llvm::dyn_cast<mlir::DestinationStyleOpInterface>(result.getOwner()))
    return op.getTiedOpOperand(result);
  auto loop = llvm::dyn_cast<mlir::scf::ForOp>(result.getOwner());
  return loop ? loop.getTiedLoopInit(result) : nullptr;
}

/// Returns true if `op` may change a memref. A tensor can be a view of that, so
/// no work on tensors moves past it.
inline bool mayWrite(mlir::Operation *op) {
  auto effects = mlir::getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &each) {
    return llvm::isa<mlir::MemoryEffects::Write>(each.getEffect()) &&
           each.getValue();
  });
}

/// Adds the canonicalizations of `Ops`.
template <typename... Ops>
void addCanonicalizations(mlir::RewritePatternSet &patterns) {
  (Ops::getCanonicalizationPatterns(patterns, patterns.getContext()), ...);
}

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_COMMON_HOSTFUNCTIONS_H
