//===- TmaPointerOps.cpp - Pointers and their carriers --------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

/// The compiler can choose a layout only if it sees every name of the memory.
static LogicalResult verifyHasLayouts(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (!hasLayouts(type))
      return op->emitOpError()
             << "needs the 'order' of " << type << " written out";
  return success();
}

//===----------------------------------------------------------------------===//
// Origins
//===----------------------------------------------------------------------===//

LogicalResult AllocOp::verify() {
  if (getCount() && !isa<PointerType>(getType()))
    return emitOpError("can have a 'count' only for a '!tma.ptr'");
  return success();
}

int64_t AllocOp::getNumBytes() {
  return getCount().value_or(1) * tma::getNumBytes(getType());
}

int64_t AllocOp::getAlignment() {
  return std::max<int64_t>(getAlign().value_or(1),
                           isa<PointerType>(getType())
                               ? arrayAlignment
                               : tma::getAlignment(getType()));
}

LogicalResult DynamicSharedOp::verify() { return verifyHasLayouts(*this); }

//===----------------------------------------------------------------------===//
// Derived pointers
//===----------------------------------------------------------------------===//

LogicalResult ByteOffsetOp::verify() { return verifyHasLayouts(*this); }

LogicalResult CastOp::verify() {
  if (isa<ClusterType>(getSource().getType()) && !isa<ClusterType>(getType()))
    return emitOpError("cannot make a pointer into the cluster the block's "
                       "own; use it in the cluster form");
  if (!isa<ClusterType>(getSource().getType()) && isa<ClusterType>(getType()))
    return emitOpError("cannot change the address space; use 'tma.to_cluster' "
                       "or 'tma.peer'");
  return verifyHasLayouts(*this);
}

LogicalResult StageOp::inferReturnTypes(MLIRContext *, std::optional<Location>,
                                        Adaptor adaptor,
                                        SmallVectorImpl<Type> &types) {
  auto stages = dyn_cast<StagesType>(adaptor.getStages().getType());
  if (!stages)
    return failure();
  llvm::append_range(types, stages.getFields());
  return success();
}

LogicalResult PermuteOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> loc,
                                          Adaptor adaptor,
                                          SmallVectorImpl<Type> &types) {
  auto source = dyn_cast<ViewType>(adaptor.getSource().getType());
  ArrayRef<int64_t> permutation = adaptor.getPermutation();
  if (!source || std::ssize(permutation) != source.getRank() ||
      !isPermutationVector(permutation))
    return emitOptionalError(loc, "permutation must list each dimension once");
  types.push_back(source.permute(permutation));
  return success();
}

Value PermuteOp::getViewSource() { return getSource(); }

OpFoldResult PermuteOp::fold(FoldAdaptor) {
  if (isIdentityPermutation(getPermutation()))
    return getSource();
  auto inner = getSource().getDefiningOp<PermuteOp>();
  if (!inner)
    return {};
  setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
  getSourceMutable().assign(inner.getSource());
  return getResult();
}

int64_t tma::getOutermostDim(ViewType view) {
  ArrayRef<int64_t> order = view.getOrder();
  bool hasPanels = view.getSwizzle() &&
                   view.getShape()[order.front()] * view.getElementBytes() >
                       view.getSwizzle();
  if (hasPanels)
    return order.front();
  return *llvm::find_if(llvm::reverse(order),
                        [&](int64_t dim) { return view.getShape()[dim] > 1; });
}

LogicalResult SliceOp::verify() {
  ViewType whole = getSource().getType(), part = getType();
  SmallVector<int64_t> cut;
  if (whole.getRank() == part.getRank())
    cut = llvm::filter_to_vector(llvm::seq(whole.getRank()), [&](int64_t dim) {
      return whole.getShape()[dim] != part.getShape()[dim];
    });
  if (cut.size() != 1 || whole.getElementType() != part.getElementType() ||
      whole.getShape()[cut.front()] % part.getShape()[cut.front()])
    return emitOpError("needs a result that divides the source along one "
                       "dimension, and is otherwise equal to it");
  if (!whole.hasLayout() || !part.hasLayout())
    return success();

  if (withLayoutOf(part, whole) != part)
    return emitOpError("needs a result with the order and the swizzle of the "
                       "source");
  int64_t outermost = getOutermostDim(whole);
  if (cut.front() != outermost)
    return emitOpError() << "needs contiguous parts, which " << whole
                         << " has only along dimension " << outermost;
  if (part.getNumBytes() % tma::getAlignment(part))
    return emitOpError() << "needs parts of a multiple of "
                         << tma::getAlignment(part) << " bytes, but they have "
                         << part.getNumBytes();
  return success();
}

LogicalResult ToGenericOp::verify() { return verifyHasLayouts(*this); }

LogicalResult FromGenericUncheckedOp::verify() {
  return verifyHasLayouts(*this);
}

//===----------------------------------------------------------------------===//
// Values in memory and in aggregates
//===----------------------------------------------------------------------===//

LogicalResult WriteOp::verify() {
  return isa<LocalType>(getPointer().getType()) ? success()
                                                : verifyRunsInOneThread(*this);
}

LogicalResult PackOp::verify() {
  return verifyField([&] { return emitError(); }, getType());
}

LogicalResult UnpackOp::verify() {
  return verifyField([&] { return emitError(); }, getAggregate().getType());
}

LogicalResult UnpackOp::fold(FoldAdaptor,
                             SmallVectorImpl<OpFoldResult> &results) {
  auto pack = getAggregate().getDefiningOp<PackOp>();
  if (!pack || pack.getFields().empty())
    return failure();
  llvm::append_range(results, pack.getFields());
  return success();
}
