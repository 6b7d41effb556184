//===- Allocate.cpp - Offsets in shared memory ----------------------------===//

#include "tilering/Analysis/Memory.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMAALLOCATEPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

namespace {
/// A stretch of the program's text, in the numbers of a walk.
struct Span {
  int64_t begin = INT64_MAX;
  int64_t end = 0;
};

struct Buffer {
  AllocOp alloc;
  Span life;
  /// The role in which `life` ends, if any. Roles run at the same time, so the
  /// order of their text means nothing.
  Operation *role = nullptr;

  /// Whether something other than the allocating threads' own loads and stores
  /// uses the buffer, so that its last use does not show when it is free.
  bool isLent = false;
  /// Whether it may be used at a time that the program's text does not show.
  bool isPinned = false;
  DeallocOp dealloc;
  SmallVector<Operation *> users;
};

class Allocator {
public:
  explicit Allocator(tile::KernelOp kernel) : kernel(kernel) {}
  LogicalResult run();

private:
  LogicalResult recordUses(Operation *op);
  void computeLife(Buffer &buffer);
  int64_t place();

  tile::KernelOp kernel;
  MemoryRoots roots;
  DenseMap<Operation *, Span> spans;
  llvm::MapVector<Value, Buffer> buffers;
};
} // namespace

LogicalResult Allocator::recordUses(Operation *op) {
  if (auto alloc = dyn_cast<AllocOp>(op))
    buffers[alloc].alloc = alloc;

  for (OpOperand &use : op->getOpOperands()) {
    Type type = use.get().getType();
    if (isa<ring::RingType>(type) ||
        (!type.hasTrait<InSharedMemory>() && !isa<LLVM::LLVMPointerType>(type)))
      continue;
    SmallVector<Value, 1> candidates = roots.get(use.get());
    for (Value root : candidates) {
      if (isa<ring::RingType>(root.getType()))
        return op->emitOpError("uses shared memory that is not from "
                               "'tma.alloc'; run --convert-ring-to-tma first");
      auto alloc = root.getDefiningOp<AllocOp>();
      if (!alloc)
        continue;
      Buffer &buffer = buffers[root];
      buffer.isPinned |= stowsPointer(use) || reachesPeers(op) ||
                         (isa<tile::HelperReturnOp>(op) &&
                          op->getBlock() == alloc->getBlock());
      if (!buffer.isPinned && (!alloc->getBlock()->findAncestorOpInBlock(*op) ||
                               (op->hasTrait<OpTrait::IsTerminator>() &&
                                op->getBlock() == alloc->getBlock())))
        return alloc.emitOpError("is used outside the region that holds it");
      auto dealloc = dyn_cast<DeallocOp>(op);
      if (dealloc && candidates.size() == 1)
        buffer.dealloc = dealloc;
      if (!isMemoryEffectFree(op) && !isControlFlow(op))
        buffer.users.push_back(op);
      buffer.isPinned |= isa<InitOp>(op);
      buffer.isLent |=
          outlastsIssue(op) || getThreadGroup(op) != getThreadGroup(alloc);
    }
  }
  return success();
}

void Allocator::computeLife(Buffer &buffer) {
  ThreadGroupOpInterface owner = getThreadGroup(
      buffer.dealloc ? buffer.dealloc : buffer.alloc.getOperation());
  // The instances of a role are at different places in its text at once.
  if (buffer.isPinned || holdsMBarrier(buffer.alloc.getType()) ||
      owner.getNumInstances() > 1 || (buffer.isLent && !buffer.dealloc)) {
    buffer.life = spans.lookup(kernel);
    return;
  }

  // A use in a loop keeps the buffer alive through all of the loop.
  Block *home = buffer.alloc->getBlock();
  if (owner != getThreadGroup(buffer.alloc)) {
    home = &owner->getRegion(0).front();
    buffer.life.begin = spans.lookup(buffer.alloc).begin;
  }
  for (Operation *user : buffer.users) {
    if (Operation *statement = home->findAncestorOpInBlock(*user)) {
      Span span = spans.lookup(statement);
      buffer.life.begin = std::min(buffer.life.begin, span.begin);
      buffer.life.end = std::max(buffer.life.end, span.end);
    }
  }
  if (owner != kernel)
    buffer.role = owner;
}

static bool areLiveTogether(const Buffer &lhs, const Buffer &rhs) {
  return (lhs.role && rhs.role && lhs.role != rhs.role) ||
         (lhs.life.begin <= rhs.life.end && rhs.life.begin <= lhs.life.end);
}

/// Puts each buffer, largest first, at the lowest offset that is free for all
/// its life. Returns the peak.
int64_t Allocator::place() {
  auto order = llvm::to_vector(llvm::make_pointer_range(buffers.values()));
  llvm::sort(order, [](Buffer *lhs, Buffer *rhs) {
    return std::pair(-getFootprint(lhs->alloc), lhs) <
           std::pair(-getFootprint(rhs->alloc), rhs);
  });

  struct Placed {
    int64_t begin, end;
    Buffer *buffer;
  };
  SmallVector<Placed> placed; // By offset.
  int64_t peak = 0;
  for (Buffer *buffer : order) {
    int64_t size = getFootprint(buffer->alloc), offset = 0;
    for (const Placed &other : placed)
      if (other.begin < offset + size && offset < other.end &&
          areLiveTogether(*buffer, *other.buffer))
        offset = llvm::alignTo(other.end, buffer->alloc.getAlignment());
    buffer->alloc.setOffset(offset);
    placed.insert(
        llvm::partition_point(
            placed, [&](const Placed &p) { return p.begin < offset; }),
        {offset, offset + size, buffer});
    peak = std::max(peak, offset + size);
  }
  return peak;
}

LogicalResult Allocator::run() {
  int64_t clock = 0;
  WalkResult result =
      kernel->walk([&](Operation *op, const WalkStage &stage) -> WalkResult {
        spans[op].end = ++clock;
        if (!stage.isBeforeAllRegions())
          return success();
        spans[op].begin = clock;
        return recordUses(op);
      });
  if (result.wasInterrupted())
    return failure();
  for (Buffer &buffer : buffers.values())
    computeLife(buffer);
  // LLVM may widen a load to the end of its 16 bytes.
  int64_t bytes = llvm::alignTo(place(), 16);
  kernel.walk([&](DynamicSharedOp op) {
    bytes = llvm::alignTo(bytes, maxAlignment);
    op.setBase(bytes);
  });
  kernel.setSharedBytes(bytes);
  return success();
}

namespace {
struct AllocatePass : tma::impl::TmaAllocatePassBase<AllocatePass> {
  void runOnOperation() override {
    if (failed(requireLayouts(getOperation())) ||
        failed(Allocator(getOperation()).run()))
      signalPassFailure();
  }
};
} // namespace
