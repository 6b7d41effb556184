//===- TileHostOps.cpp - Ops around kernels -------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

void YieldOp::build(OpBuilder &, OperationState &) {}

LogicalResult ScopeOp::verifyRegions() {
  if (!llvm::equal(getBody()->getTerminator()->getOperandTypes(),
                   getResultTypes()))
    return emitOpError("must yield a value of the type of each result");
  return success();
}

//===----------------------------------------------------------------------===//
// FusionOp
//===----------------------------------------------------------------------===//

void FusionOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
}

LogicalResult FusionOp::fold(FoldAdaptor, SmallVectorImpl<OpFoldResult> &) {
  return memref::foldMemRefCast(*this);
}

/// Returns true if a value of the body with type `inner` can stand for `outer`.
static bool standsFor(Type inner, Type outer) {
  if (!isa<MemRefType, RankedTensorType>(outer))
    return inner == outer;
  return isa<RankedTensorType>(inner) &&
         getElementTypeOrSelf(inner) == getElementTypeOrSelf(outer) &&
         succeeded(verifyCompatibleShape(inner, outer));
}

LogicalResult FusionOp::verifyRegions() {
  if (getOutputs().empty() ||
      failed(verifyCompatibleShapes(getOutputs().getTypes())))
    return emitOpError("needs outputs of one shape");
  int64_t rank = cast<ShapedType>(getOutputs().front().getType()).getRank();
  if (std::ssize(getTileShape()) != rank)
    return emitOpError("needs a tile of the rank of its outputs");
  for (int64_t dim : getLoops())
    if (failed(verifyDim(*this, dim, rank)))
      return failure();
  if (!llvm::all_of_zip(getBody()->getArgumentTypes(), getOperandTypes(),
                        standsFor))
    return emitOpError("needs an argument in its body for each operand");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || !llvm::all_of_zip(yield.getOperandTypes(),
                                  getOutputs().getTypes(), standsFor))
    return emitOpError("must yield a tensor for each output");
  return success();
}

//===----------------------------------------------------------------------===//
// LaunchKernelOp
//===----------------------------------------------------------------------===//

/// Returns true if all that `parameter` says is known of `argument` too.
static bool agrees(Type argument, Type parameter) {
  auto given = dyn_cast<MemRefType>(argument);
  auto wanted = dyn_cast<MemRefType>(parameter);
  if (argument == parameter || !given || !wanted || !given.isStrided())
    return argument == parameter;
  auto follows = [](int64_t known, int64_t needed) {
    return ShapedType::isDynamic(needed) || known == needed;
  };
  auto [givenStrides, givenOffset] = given.getStridesAndOffset();
  auto [wantedStrides, wantedOffset] = wanted.getStridesAndOffset();
  // A packed array has dynamic strides that are not free.
  if (wanted.getLayout().isIdentity() &&
      !given.areTrailingDimsContiguous(given.getRank()))
    return false;
  return given.getElementType() == wanted.getElementType() &&
         !given.getMemorySpace() &&
         llvm::all_of_zip(given.getShape(), wanted.getShape(), follows) &&
         llvm::all_of_zip(givenStrides, wantedStrides, follows) &&
         follows(givenOffset, wantedOffset);
}

LogicalResult LaunchKernelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (getGrid().size() > 3)
    return emitOpError("can have a grid of at most 3 extents");
  Operation *callee = symbols.lookupNearestSymbolFrom(*this, getKernel());
  if (callee && callee->hasAttr(manifestAttrName))
    return success();
  auto kernel = dyn_cast_or_null<KernelOp>(callee);
  if (!kernel)
    return emitOpError() << "names " << getKernel() << ", which is no kernel";
  // Its parameters are then those of the machine code.
  if (kernel.getManifest())
    return success();

  if (getArguments().size() != kernel.getNumArguments())
    return emitOpError() << "needs " << kernel.getNumArguments()
                         << " arguments, but has " << getArguments().size();
  for (auto [position, argument, parameter] :
       llvm::enumerate(getArguments().getTypes(), kernel.getArgumentTypes())) {
    if (agrees(argument, parameter))
      continue;
    InFlightDiagnostic error = emitOpError();
    error << "passes " << argument << " for '"
          << kernel.getArgumentName(position) << "', which is " << parameter;
    error.attachNote(kernel.getLoc()) << "the kernel is here";
    return error;
  }
  // A fusion gives a grid to a kernel that has none.
  bool hasGrid =
      llvm::any_of(*kernel.getBody(), llvm::IsaPred<FusionOp, GridOp>);
  if (getGrid().empty() != hasGrid && !kernel.getTarget())
    return emitOpError("needs a grid exactly if its kernel has no 'tile.grid'");
  return success();
}
