//===- CheckConstants.cpp - Rules of known values -------------------------===//

#include "Check.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Dialect/Tma/IR/Carriers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

/// No shared memory is this large, and sums of such numbers cannot overflow.
static constexpr int64_t maxDistance = 1 << 24;
static constexpr int64_t maxClusterSize = 16;

namespace {
/// A known distance into an allocation.
struct Place {
  Operation *origin;
  int64_t alignment;
  /// Unknown for dynamic shared memory.
  std::optional<int64_t> size;
  int64_t offset = 0;
};

/// Visits ops in order, so that it knows their operands.
class ConstantChecker {
public:
  LogicalResult check(Operation *op);

private:
  std::optional<Place> getPlace(Operation *user, Value pointer);
  LogicalResult checkPlace(Operation *op, Value pointer, int64_t alignment,
                           int64_t bytes);
  LogicalResult derive(Operation *op, std::optional<Place> place, Value count,
                       int64_t stride);

  LogicalResult checkRun(Operation *op, Value pointer, Value count);

  DenseMap<Value, Place> places;
};
} // namespace

/// Returns true if `user` runs only on some condition within `outer`.
static bool isGuardedWithin(Operation *user, Operation *outer) {
  for (Operation *op = user->getParentOp(); op && outer->isProperAncestor(op);
       op = op->getParentOp())
    if (isa<RegionBranchOpInterface>(op) &&
        !op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return true;
  return false;
}

/// Looks through captures and the arguments and results of helpers. Nothing
/// folds a branch on such an argument, so `user` may be dead for its value.
static Value getOnlySource(Operation *user, Value value) {
  SmallPtrSet<Value, 4> seen;
  while (seen.insert(value).second) {
    if (isa<BlockArgument>(value) &&
        isGuardedWithin(user, value.getParentBlock()->getParentOp()))
      break;
    if (SmallVector<Value> sources = getSources(value); sources.size() == 1)
      value = sources.front();
  }
  return value;
}

static int64_t getClusterSize(Operation *op) {
  ThreadGroupOpInterface group = getThreadGroup(op);
  return group ? group.getClusterSize() : maxClusterSize;
}

static std::optional<int64_t> getConstant(Operation *user, Value value) {
  return value ? getConstantIntValue(getOnlySource(user, value)) : std::nullopt;
}

std::optional<Place> ConstantChecker::getPlace(Operation *user, Value pointer) {
  auto found = places.find(getOnlySource(user, pointer));
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

LogicalResult ConstantChecker::checkPlace(Operation *op, Value pointer,
                                          int64_t alignment, int64_t bytes) {
  std::optional<Place> place = getPlace(op, pointer);
  if (!place)
    return success();
  bool isAligned =
      place->alignment >= alignment && place->offset % alignment == 0;
  if (isAligned && (bytes == 0 ||
                    (place->offset >= 0 &&
                     place->offset + bytes <= place->size.value_or(INT64_MAX))))
    return success();

  InFlightDiagnostic error = op->emitOpError();
  if (!isAligned)
    error << "needs an address that is a multiple of " << alignment
          << " bytes, but is " << place->offset << " past a multiple of "
          << place->alignment;
  else
    error << "needs " << bytes << " bytes at offset " << place->offset
          << ", which is outside the allocation";
  if (place->origin != op)
    error.attachNote(place->origin->getLoc()) << "the memory is from here";
  return error;
}

/// Records and checks the result of `op`, which is `count` times `stride` bytes
/// past `place`, or at it if there is no count.
LogicalResult ConstantChecker::derive(Operation *op, std::optional<Place> place,
                                      Value count, int64_t stride) {
  std::optional<int64_t> steps = count ? getConstant(op, count) : 0;
  if (!place || !steps)
    return success();
  if (*steps > maxDistance || *steps < -maxDistance ||
      std::abs(place->offset + *steps * stride) > maxDistance)
    return op->emitOpError()
           << "points outside "
           << (isa<AllocaOp>(place->origin) ? "local" : "shared") << " memory";
  place->offset += *steps * stride;
  Value result = op->getResult(0);
  places.try_emplace(result, *place);

  Type type = dropCluster(result.getType());
  if (!type.hasTrait<InSharedMemory>() || !hasLayouts(type))
    return success();
  // A pointer may be just past its array, as the end of a loop.
  return checkPlace(op, result, getAlignment(type),
                    isa<PointerType>(type) ? 0 : getNumBytes(type));
}

static LogicalResult checkSize(Operation *op, std::optional<int64_t> bytes) {
  if (!bytes || (*bytes >= 0 && *bytes % arrayAlignment == 0))
    return success();
  return op->emitOpError() << "needs a size that is a multiple of "
                           << arrayAlignment << " bytes and not negative, but "
                           << "has " << *bytes;
}

/// Checks a plain copy of `count` elements at `pointer`.
LogicalResult ConstantChecker::checkRun(Operation *op, Value pointer,
                                        Value count) {
  std::optional<int64_t> bytes = getConstant(op, count);
  if (bytes && (*bytes > maxDistance || *bytes < -maxDistance))
    return op->emitOpError() << "cannot copy " << *bytes << " elements";
  if (bytes)
    *bytes *= getNumBytes(dropCluster(pointer.getType()));
  if (failed(checkSize(op, bytes)))
    return failure();
  return checkPlace(op, pointer, arrayAlignment, bytes.value_or(0));
}

/// A map that has no layout yet will follow its array's strides.
static std::optional<int64_t> getInnermostDim(Operation *user,
                                              TypedValue<MapType> descriptor) {
  MapType map = descriptor.getType();
  if (map.isIm2col() || map.getView().hasLayout())
    return map.getArrayOrder().front();
  auto source = getOnlySource(user, descriptor).getDefiningOp<TensorMapOp>();
  if (!source)
    return std::nullopt;
  SmallVector<int64_t> dims = map.getTileDims();
  return dims[getTileOrder(source.getArray().getType(), dims).front()];
}

static LogicalResult checkTile(Operation *op, TypedValue<MapType> descriptor,
                               ValueRange coordinates, ValueRange offsets) {
  MapType map = descriptor.getType();
  if (std::optional<int64_t> innermost = getInnermostDim(op, descriptor)) {
    int64_t bytes = getConstant(op, coordinates[*innermost]).value_or(0) *
                    map.getView().getElementBytes();
    if (bytes % arrayAlignment)
      return op->emitOpError()
             << "needs an innermost coordinate that is a multiple of "
             << arrayAlignment << " bytes, but it is " << bytes;
  }
  for (Value coordinate : coordinates)
    if (isa<StoreOp>(op) && getConstant(op, coordinate).value_or(0) < 0)
      return op->emitOpError("cannot have a negative coordinate");
  for (Value offset : offsets) {
    auto value = static_cast<uint16_t>(getConstant(op, offset).value_or(0));
    uint64_t limit = llvm::maxUIntN(getIm2colBits(map.getSpatialRank()));
    if (value > limit)
      return op->emitOpError()
             << "needs offsets from 0 to " << limit << ", but has " << value;
  }
  return success();
}

static LogicalResult checkMulticast(SignallingCopyOpInterface copy) {
  auto mask =
      static_cast<uint16_t>(getConstant(copy, copy.getMulticast()).value_or(1));
  if (mask != 0 && llvm::isUIntN(getClusterSize(copy), mask))
    return success();
  return copy.emitOpError()
         << "needs a mask of some of the cluster's " << getClusterSize(copy)
         << " blocks, but has " << mask;
}

static std::optional<int64_t> getRank(Operation *user, Value pointer) {
  auto peer = getOnlySource(user, pointer).getDefiningOp<PeerOp>();
  return peer ? getConstant(user, peer.getRank()) : std::nullopt;
}

static LogicalResult checkReceiver(SignallingCopyOpInterface copy) {
  if (isa<SendOp>(copy) &&
      getOnlySource(copy, copy.getDestination()).getDefiningOp<ToClusterOp>())
    return copy.emitOpError("needs a destination in another block");
  std::optional<int64_t> data = getRank(copy, copy.getDestination());
  std::optional<int64_t> signal = getRank(copy, copy.getMbarrier());
  if (!data || !signal || data == signal)
    return success();
  return copy.emitOpError()
         << "needs its destination and its mbarrier in one block, but they are "
            "in "
         << *data << " and " << *signal;
}

static LogicalResult checkRange(Operation *op, Value value, StringRef what,
                                int64_t last) {
  int64_t number = getConstant(op, value).value_or(0);
  if (number >= 0 && number <= last)
    return success();
  return op->emitOpError() << "needs " << what << " from 0 to " << last
                           << ", but has " << number;
}

static LogicalResult checkRank(PeerOp op) {
  int64_t rank = getConstant(op, op.getRank()).value_or(0);
  if (rank >= 0 && rank < getClusterSize(op))
    return success();
  return op.emitOpError() << "needs the rank of one of the cluster's "
                          << getClusterSize(op) << " blocks, but has " << rank;
}

LogicalResult ConstantChecker::check(Operation *op) {
  if (auto copy = dyn_cast<SignallingCopyOpInterface>(op);
      copy && (failed(checkMulticast(copy)) || failed(checkReceiver(copy))))
    return failure();
  if (auto peer = dyn_cast<PeerOp>(op); peer && failed(checkRank(peer)))
    return failure();

  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](AllocOp alloc) {
        if (hasLayouts(alloc.getType()))
          places.try_emplace(
              alloc, Place{op, alloc.getAlignment(), alloc.getNumBytes()});
        return success();
      })
      .Case([&](AllocaOp local) {
        auto [bytes, alignment] = getExtent(local.getType().getElementType());
        places.try_emplace(
            local, Place{op, alignment, local.getCount().value_or(1) * bytes});
        return success();
      })
      .Case([&](DynamicSharedOp memory) {
        return derive(op, Place{op, maxAlignment, {}}, memory.getBytes(), 1);
      })
      .Case([&](OffsetOp move) {
        return derive(op, getPlace(op, move.getSource()), move.getIndex(),
                      getExtent(getPointeeType(move.getType())).bytes);
      })
      .Case([&](ByteOffsetOp move) {
        return derive(op, getPlace(op, move.getSource()), move.getBytes(), 1);
      })
      .Case<CastOp, FromGenericUncheckedOp, PeerOp, ToClusterOp, ToGenericOp>(
          [&](auto cast) {
            return derive(op, getPlace(op, cast.getSource()), nullptr, 0);
          })
      .Case([&](SliceOp slice) {
        return checkRange(op, slice.getIndex(), "an index",
                          slice.getSource().getType().getNumBytes() /
                                  slice.getType().getNumBytes() -
                              1);
      })
      .Case([&](ExpectOp expect) {
        return checkRange(op, expect.getDynamicBytes(), "bytes", maxPhaseBytes);
      })
      .Case<ReadOp, WriteOp>([&](auto access) {
        return checkPlace(op, access.getPointer(), 1,
                          getExtent(access.getValue().getType()).bytes);
      })
      .Case<LoadOp, PrefetchOp>([&](auto copy) {
        return checkTile(op, copy.getMap(), copy.getCoordinates(),
                         copy.getOffsets());
      })
      .Case([&](StoreOp copy) {
        return checkTile(op, copy.getMap(), copy.getCoordinates(), {});
      })
      .Case([&](BulkLoadOp copy) {
        return checkRun(op, copy.getDestination(), copy.getCount());
      })
      .Case([&](BulkStoreOp copy) {
        return checkRun(op, copy.getSource(), copy.getCount());
      })
      .Case([&](BulkPrefetchOp copy) {
        return checkSize(op, getConstant(op, copy.getBytes()));
      })
      .Case([&](SendOp copy) {
        return success(
            !copy.getCount() ||
            (succeeded(checkRun(op, copy.getSource(), copy.getCount())) &&
             succeeded(checkRun(op, copy.getDestination(), copy.getCount()))));
      })
      .Default(success());
}

LogicalResult tma::checkConstants(ModuleOp module) {
  ConstantChecker checker;
  WalkResult result =
      module.walk([&](Operation *op) { return WalkResult(checker.check(op)); });
  return failure(result.wasInterrupted());
}
