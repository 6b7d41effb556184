//===- TmaCopyOps.cpp - The work of the copy engine -----------------------===//

#include "tilering/Dialect/Tma/IR/Tma.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

LogicalResult tma::verifySignallingCopy(SignallingCopyOpInterface op) {
  bool isRemote = isa<ClusterType>(op.getDestination().getType());
  if (isRemote == isa<ClusterType>(op.getMbarrier().getType()))
    return success();
  return op.emitOpError()
         << "has a peer's " << (isRemote ? "destination" : "mbarrier")
         << " but this block's own " << (isRemote ? "mbarrier" : "destination")
         << "; a CTA-local copy needs both to be its own, and the cluster form "
            "both to be '!tma.cluster' pointers into one block";
}

bool tma::reachesPeers(Operation *op) {
  if (auto copy = dyn_cast<SignallingCopyOpInterface>(op))
    return copy.getMulticast() != nullptr;
  return isa<PeerOp>(op);
}

static LogicalResult verifyCount(Operation *op, ValueRange values,
                                 int64_t count, StringRef noun) {
  if (std::ssize(values) == count)
    return success();
  return op->emitOpError() << "needs " << count << ' ' << noun
                           << (count == 1 ? "" : "s") << ", but has "
                           << values.size();
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// Returns true if some copy to global memory reduces `element` in this way.
static bool canReduce(Reduction kind, Type element) {
  bool isWord = element.isInteger(32) || element.isInteger(64);
  bool isHalf = element.isF16() || element.isBF16();
  switch (kind) {
  case Reduction::Add:
    return isWord || isHalf || element.isF32() || element.isF64();
  case Reduction::Min:
  case Reduction::Max:
    return isWord || isHalf;
  case Reduction::Inc:
  case Reduction::Dec:
    return element.isInteger(32);
  case Reduction::UMin:
  case Reduction::UMax:
  case Reduction::And:
  case Reduction::Or:
  case Reduction::Xor:
    return isWord;
  }
  llvm_unreachable("unknown reduction");
}

static LogicalResult refuseReduction(Operation *op, Reduction kind,
                                     Type element) {
  return op->emitOpError() << "cannot reduce " << element << " by '"
                           << stringifyEnum(kind) << "'";
}

/// A tensor copy takes the sign of integers from its map.
static LogicalResult verifyReduction(StoreOp op, Reduction kind) {
  MapType map = op.getMap().getType();
  Type element = map.getView().getElementType();
  if (!canReduce(kind, element) || element.isF64())
    return refuseReduction(op, kind, element);

  using enum Reduction;
  bool isUnsigned = map.getOptions().isUnsigned;
  if (isUnsigned ? llvm::is_contained({Min, Max}, kind)
                 : llvm::is_contained({UMin, UMax, Inc, Dec}, kind) ||
                       (kind == Add && element.isInteger(64)))
    return op.emitOpError()
           << "needs a map that is " << (isUnsigned ? "not " : "")
           << "'unsigned' to reduce " << element << " by '"
           << stringifyEnum(kind) << "'";
  return success();
}

//===----------------------------------------------------------------------===//
// Tensor copies
//===----------------------------------------------------------------------===//

Value TensorMapOp::getViewSource() { return getArray(); }

LogicalResult TensorMapOp::verify() {
  if (std::optional<std::string> obstacle =
          findTensorMapObstacle(getArray().getType(), getType()))
    return emitOpError() << "is not possible: " << *obstacle;
  return success();
}

template <typename OpT>
static LogicalResult verifySourceTile(OpT op) {
  MapType map = op.getMap().getType();
  return success(succeeded(verifyCount(op, op.getCoordinates(),
                                       map.getArrayRank(), "coordinate")) &&
                 succeeded(verifyCount(op, op.getOffsets(),
                                       map.getSpatialRank(), "offset")));
}

LogicalResult LoadOp::verify() {
  if (dropCluster(getDestination().getType()) != getMap().getType().getView())
    return emitOpError("needs a destination with the map's tile");
  return verifySourceTile(*this);
}

LogicalResult PrefetchOp::verify() { return verifySourceTile(*this); }

LogicalResult StoreOp::verify() {
  MapType map = getMap().getType();
  MapOptions options = map.getOptions();
  for (auto [lower, upper] :
       llvm::zip_equal(options.lowerCorner, options.upperCorner))
    if (lower < 0 || upper > 0)
      return emitOpError("needs corners within the array: a first that is not "
                         "negative, and a second that is not positive");
  if (getReduce() && failed(verifyReduction(*this, *getReduce())))
    return failure();
  return verifyCount(*this, getCoordinates(), map.getArrayRank(), "coordinate");
}

//===----------------------------------------------------------------------===//
// Plain copies
//===----------------------------------------------------------------------===//

/// Checks the place in global memory, which holds `element` if that is given.
template <typename OpT>
static LogicalResult verifyGlobalPlace(OpT op, Type element) {
  auto array = dyn_cast<MemRefType>(op.getArray().getType());
  if (failed(verifyCount(op, op.getIndices(), array ? array.getRank() : 0,
                         "coordinate")))
    return failure();
  if (!array)
    return success();
  if (array.getMemorySpace() || !isStorable(array.getElementType()) ||
      !array.isLastDimUnitStride())
    return op.emitOpError("needs an array of scalars in the default memory "
                          "space whose last dimension has a stride of 1");
  if (element && element != array.getElementType())
    return op.emitOpError() << "needs an array of " << element << ", not of "
                            << array.getElementType();
  return success();
}

LogicalResult BulkLoadOp::verify() {
  return verifyGlobalPlace(*this, getPointeeType(getDestination().getType()));
}

LogicalResult BulkStoreOp::verify() {
  Type element = getSource().getType().getElementType();
  if (getReduce() && !canReduce(*getReduce(), element))
    return refuseReduction(*this, *getReduce(), element);
  return verifyGlobalPlace(*this, element);
}

LogicalResult BulkPrefetchOp::verify() {
  return verifyGlobalPlace(*this, /*element=*/nullptr);
}

LogicalResult SendOp::verify() {
  auto view = dyn_cast<ViewType>(getSource().getType());
  if ((view == nullptr) == (getCount() == nullptr))
    return emitOpError("needs a 'count' for a pointer, and none for a view");
  if (view && view.getNumBytes() % arrayAlignment)
    return emitOpError() << "needs a multiple of " << arrayAlignment
                         << " bytes, but has " << view.getNumBytes();

  Type element =
      view ? view.getElementType() : getPointeeType(getSource().getType());
  std::optional<Reduction> kind = getReduce();
  if (kind && !element.isInteger(32) &&
      !(element.isInteger(64) && kind == Reduction::Add))
    return refuseReduction(*this, *kind, element);
  return success();
}

LogicalResult StoreGroupOp::verifyRegions() {
  WalkResult result = getBody()->walk([&](Operation *op) -> WalkResult {
    if (!isa<StoreGroupOp, StoreWaitOp>(op))
      return success();
    InFlightDiagnostic error = op->emitOpError("cannot be inside a bulk group");
    error.attachNote(getLoc()) << "that group is here";
    return error;
  });
  return failure(result.wasInterrupted());
}
