//===- RingToTma.cpp - Rings as mbarriers and copies ----------------------===//
//
// Each stage has two mbarriers. The producer waits on "empty" and arrives at
// "full"; consumers do the reverse. A thread may wait on an mbarrier only if
// its next phase needs that thread's warp: otherwise the thread could fall two
// phases behind and wait forever.
//
//===----------------------------------------------------------------------===//

#include "Common/Threads.h"
#include "RingToTma/Baton.h"
#include "RingToTma/Copies.h"
#include "RingToTma/Cursors.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Conversion/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTRINGTOTMAPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;
using tma::Scope;

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

namespace {
class RingLowering {
public:
  RingLowering(ring::CreateOp ring, RingUses uses);
  LogicalResult run();

private:
  /// One stage, as an op of the protocol sees it.
  struct Stage {
    ValueRange views;
    Value full, empty, parity;
  };

  void chooseScope();
  void initialize();
  void freeAfterLastUse();
  Stage emitStage(ImplicitLocOpBuilder &b, Operation *op);
  LogicalResult lower(ring::AcquireOp acquire);
  void lower(ring::ReleaseOp release);
  void emitWait(ImplicitLocOpBuilder &b, Value mbarrier, Value parity) const;

  ring::CreateOp ring;
  RingUses uses;
  /// Whether only the copy engine writes the stages. One thread then does all
  /// the producer's work.
  bool isFedByCopies;
  /// Whether the blocks of a cluster fill each other's stages.
  bool isShared = false;
  /// Whether such a ring may also order its roles' accesses to an array.
  bool ordersGlobalMemory = false;
  /// Whether nothing but `wgmma` reads them.
  bool isReadByProducts;
  Value stages, mbarriers;
  /// The commits that have been folded into their acquires.
  DenseSet<Operation *> earlyCommits;
};
} // namespace

static bool onlyFeedsWarpgroups(Operation *op) {
  return llvm::all_of(op->getUsers(), [](Operation *user) {
    if (auto mma = dyn_cast<tile::MmaOp>(user))
      return mma.getUnit() == tile::MmaUnit::Warpgroup;
    return isa<tma::PermuteOp>(user) && onlyFeedsWarpgroups(user);
  });
}

RingLowering::RingLowering(ring::CreateOp ring, RingUses ringUses)
    : ring(ring), uses(std::move(ringUses)),
      isFedByCopies(llvm::all_of(
          uses.acquires,
          [](ring::AcquireOp acquire) {
            return llvm::all_of(acquire->getUsers(), [](Operation *user) {
              auto fill = dyn_cast<ring::FillOp>(user);
              return fill && !needsThreads(fill);
            });
          })),
      isReadByProducts(llvm::all_of(uses.waits, onlyFeedsWarpgroups)) {}

/// Returns true if one role writes an array that another accesses.
static bool rolesShareArrays(tile::KernelOp kernel) {
  MemoryRoots roots;
  DenseMap<Value, DenseSet<Operation *>> groups;
  DenseSet<Value> written;
  kernel.walk([&](Operation *op) {
    for (auto [root, isWrite] : roots.getAccesses(op)) {
      groups[root].insert(getThreadGroup(op));
      if (isWrite && isGlobal(root))
        written.insert(root);
    }
  });
  return llvm::any_of(written,
                      [&](Value root) { return groups[root].size() > 1; });
}

/// Sharing needs a multicast in every stage. Only that keeps a block from
/// releasing a stage twice before its peer has once.
void RingLowering::chooseScope() {
  auto multicasts = [](Operation *op) {
    return isa<ring::FillOp>(op) && canMulticast(cast<ring::FillOp>(op));
  };
  isShared =
      isFedByCopies && !uses.acquires.empty() &&
      llvm::all_of(uses.acquires, [&](ring::AcquireOp acquire) {
        return llvm::any_of(acquire->getUsers(), [&](Operation *fill) {
          return fill->getBlock() == acquire->getBlock() && multicasts(fill);
        });
      });
  ordersGlobalMemory =
      isShared && rolesShareArrays(ring->getParentOfType<tile::KernelOp>());
  for (ring::AcquireOp acquire : uses.acquires)
    for (Operation *user : acquire->getUsers())
      if (auto fill = dyn_cast<ring::FillOp>(user))
        fill.setMulticast(isShared && multicasts(fill));
}

void RingLowering::initialize() {
  ImplicitLocOpBuilder b(ring.getLoc(), ring);
  ring::RingType type = ring.getType();
  Type mbarrier = b.getType<tma::MBarrierType>();
  stages = tma::AllocOp::create(
      b, b.getType<tma::StagesType>(type.getCount(), type.getFields()));
  mbarriers = tma::AllocOp::create(
      b, b.getType<tma::StagesType>(type.getCount(),
                                    ArrayRef<Type>{mbarrier, mbarrier}));

  int64_t commits =
      isFedByCopies ? 1 : getThreadGroup(uses.acquires.front()).getNumWarps();
  int64_t releases = 0;
  for (ThreadGroupOpInterface group : uses.consumers)
    releases +=
        group.getNumWarps() * (type.getConsumers() == ring::Consumers::All
                                   ? group.getNumInstances()
                                   : 1);
  if (isShared)
    releases *= 2;

  tma::ElectOp::create(b, Scope::Group, [&] {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    Value one = arith::ConstantIndexOp::create(b, 1);
    auto loop = scf::ForOp::create(
        b, zero, arith::ConstantIndexOp::create(b, type.getCount()), one);
    b.setInsertionPointToStart(loop.getBody());
    auto stage = tma::StageOp::create(b, mbarriers, loop.getInductionVar());
    tma::InitOp::create(b, stage.getResult(0), commits);
    tma::InitOp::create(b, stage.getResult(1), std::max<int64_t>(releases, 1));
  });
}

/// A sole consumer that has released its last stage has seen every write to
/// the ring, so the memory is its own.
void RingLowering::freeAfterLastUse() {
  if (uses.consumers.size() != 1 || isShared)
    return;
  ThreadGroupOpInterface consumer = uses.consumers.front();
  if (consumer.getNumInstances() != 1)
    return;
  Block &body = consumer->getRegion(0).front();
  Operation *last = nullptr;
  for (Operation *op : uses.releases)
    if (Operation *statement = body.findAncestorOpInBlock(*op))
      if (!last || last->isBeforeInBlock(statement))
        last = statement;
  if (!last)
    return;
  ImplicitLocOpBuilder b(ring.getLoc(), ring.getContext());
  b.setInsertionPointAfter(last);
  tma::DeallocOp::create(b, ring::makeVisible(stages, last));
}

RingLowering::Stage RingLowering::emitStage(ImplicitLocOpBuilder &b,
                                            Operation *op) {
  auto [index, parity] = getCursorParts(b, op->getOperand(1));
  index = arith::IndexCastUIOp::create(b, b.getIndexType(), index);
  auto pair = tma::StageOp::create(b, ring::makeVisible(mbarriers, op), index);
  Stage stage{{}, pair.getResult(0), pair.getResult(1), parity};
  if (op->getNumResults())
    stage.views = tma::StageOp::create(b, ring::makeVisible(stages, op), index)
                      .getFields();
  return stage;
}

/// Acquiring only shared memory keeps the L1 cache.
void RingLowering::emitWait(ImplicitLocOpBuilder &b, Value mbarrier,
                            Value parity) const {
  tma::WaitOp::create(b, mbarrier, parity, /*cluster=*/isShared,
                      /*shared=*/isShared && !ordersGlobalMemory);
}

/// Returns the commit of `acquire` if exactly its fills run in between.
static ring::CommitOp findPlainCommit(ring::AcquireOp acquire) {
  ring::CommitOp commit = getAdjacentCommit(acquire);
  auto isBetween = [&](Operation *fill) {
    return fill->getBlock() == commit->getBlock() &&
           fill->isBeforeInBlock(commit);
  };
  return commit && !acquire->use_empty() &&
                 llvm::all_of(acquire->getUsers(), isBetween)
             ? commit
             : nullptr;
}

LogicalResult RingLowering::lower(ring::AcquireOp acquire) {
  SmallVector<ring::FillOp> fills;
  int64_t bytes = 0;
  for (Operation *user : acquire->getUsers()) {
    if (auto fill = dyn_cast<ring::FillOp>(user)) {
      fills.push_back(fill);
      bytes += fill.getTile().getType().getNumBytes();
    }
  }
  // With all its bytes known, a stage needs one arrival, made before its fills.
  ring::CommitOp commit = isFedByCopies && bytes <= tma::maxPhaseBytes
                              ? findPlainCommit(acquire)
                              : nullptr;
  if (commit)
    earlyCommits.insert(commit);

  ImplicitLocOpBuilder b(acquire.getLoc(), acquire);
  Stage stage = emitStage(b, acquire);
  // On the first lap this waits for the phase before the first, which is past.
  Value previousLap = arith::XOrIOp::create(b, stage.parity, emitI32(b, 1));
  auto open = [&] {
    emitWait(b, stage.empty, previousLap);
    if (commit)
      tma::ArriveOp::create(b, stage.full, b.getI32IntegerAttr(bytes));
  };
  if (isFedByCopies)
    tma::ElectOp::create(b, Scope::Group, open);
  else
    open();
  acquire->replaceAllUsesWith(stage.views);

  for (ring::FillOp fill : fills)
    if (failed(lowerFill(fill, stage.full, /*isExpected=*/commit != nullptr)))
      return failure();
  acquire.erase();
  return success();
}

void RingLowering::lower(ring::ReleaseOp release) {
  ImplicitLocOpBuilder b(release.getLoc(), release);
  Value empty = emitStage(b, release).empty;
  tma::ElectOp::create(b, Scope::Warp, [&] {
    tma::ArriveOp::create(b, empty);
    if (!isShared)
      return;
    // A block that the launch has left alone is its own peer.
    Value last = arith::SubIOp::create(
        b, gpu::ClusterDimBlocksOp::create(b, gpu::Dimension::x),
        arith::ConstantIndexOp::create(b, 1));
    Value other = arith::SubIOp::create(
        b, last, gpu::ClusterBlockIdOp::create(b, gpu::Dimension::x));
    auto arrive = tma::ArriveOp::create(
        b, tma::PeerOp::create(b, tma::ClusterType::get(empty.getType()), empty,
                               other));
    arrive.setShared(!isReadByProducts);
    arrive.setRelaxed(isReadByProducts);
  });
  release.erase();
}

LogicalResult RingLowering::run() {
  chooseScope();
  initialize();
  freeAfterLastUse();
  for (ring::AcquireOp acquire : uses.acquires)
    if (failed(lower(acquire)))
      return failure();

  for (ring::CommitOp commit : uses.commits) {
    if (!earlyCommits.contains(commit)) {
      ImplicitLocOpBuilder b(commit.getLoc(), commit);
      Value full = emitStage(b, commit).full;
      tma::ElectOp::create(b, isFedByCopies ? Scope::Group : Scope::Warp,
                           [&] { tma::ArriveOp::create(b, full); });
    }
    commit.erase();
  }
  for (ring::WaitOp wait : uses.waits) {
    ImplicitLocOpBuilder b(wait.getLoc(), wait);
    Stage stage = emitStage(b, wait);
    emitWait(b, stage.full, stage.parity);
    wait->replaceAllUsesWith(stage.views);
    wait.erase();
  }
  for (ring::ReleaseOp release : uses.releases)
    lower(release);
  return success();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// If only its elected thread has any effect, that thread runs all of a role
/// and the others end at once.
static void electOnce(ring::RoleOp role) {
  SmallVector<tma::ElectOp> elections;
  WalkResult result = role.getBody()->walk<WalkOrder::PreOrder>(
      [&](Operation *op) -> WalkResult {
        if (auto elect = dyn_cast<tma::ElectOp>(op)) {
          elections.push_back(elect);
          return elect.getScope() == Scope::Group ? WalkResult::skip()
                                                  : WalkResult::interrupt();
        }
        return success(
            llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
            (op->getNumRegions() || isMemoryEffectFree(op) ||
             isa<tile::AssertOp>(op) ||
             hasSingleEffect<MemoryEffects::Read>(op)));
      });
  if (result.wasInterrupted() || elections.empty())
    return;

  IRRewriter rewriter(role.getContext());
  for (tma::ElectOp elect : elections) {
    rewriter.inlineBlockBefore(elect.getBody(), elect);
    rewriter.eraseOp(elect);
  }
  Block *body = role.getBody();
  rewriter.setInsertionPointToStart(body);
  auto elect = tma::ElectOp::create(rewriter, role.getLoc(), Scope::Group);
  elect.getBody()->getOperations().splice(
      elect.getBody()->end(), body->getOperations(), std::next(body->begin()),
      body->end());
}

/// Fetches the descriptors of the maps other than `known` while the block
/// starts.
static void prefetchMaps(tile::KernelOp kernel,
                         const DenseSet<Operation *> &known) {
  llvm::MapVector<std::pair<Value, Type>, Location> maps;
  kernel.walk([&](tma::TensorMapOp map) {
    if (!known.contains(map))
      maps.try_emplace(
          {ring::lookThroughCapture(map.getArray()), map.getType()},
          map.getLoc());
  });
  if (maps.empty())
    return;
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), kernel.getBody());
  tma::ElectOp::create(b, Scope::Group, [&] {
    for (auto &[map, loc] : maps)
      tma::PrefetchMapOp::create(
          b, loc, tma::TensorMapOp::create(b, loc, map.second, map.first));
  });
}

/// Lowers all that makes cursors or hands them on.
static LogicalResult lowerCursors(tile::KernelOp kernel) {
  SmallVector<std::pair<ring::CreateOp, Baton>> batons;
  for (ring::CreateOp ring : kernel.getOps<ring::CreateOp>()) {
    RingUses uses = *RingUses::get(ring);
    if (uses.takes.empty() && uses.passes.empty())
      continue;
    if (uses.consumers.size() != 1 || !isa<ring::RoleOp>(*uses.consumers[0]))
      return ring.emitOpError("consumers that take turns must be one role");
    Baton baton(ring,
                ThreadGroupOpInterface(uses.consumers[0]).getNumInstances());
    for (ring::TakeOp take : uses.takes)
      baton.lower(take);
    batons.emplace_back(ring, baton);
  }
  if (failed(splitCursors(kernel)))
    return failure();
  for (auto &[ring, baton] : batons) {
    RingUses uses = *RingUses::get(ring);
    for (ring::PassOp pass : uses.passes)
      baton.lower(pass);
  }
  return success();
}

static LogicalResult lowerKernel(tile::KernelOp kernel) {
  if (!kernel.requireChip() || failed(requireLayouts(kernel)))
    return failure();
  // Find bad uses of rings before anything changes.
  for (ring::CreateOp ring : kernel.getOps<ring::CreateOp>())
    if (failed(RingUses::get(ring)))
      return failure();

  if (failed(lowerCursors(kernel)))
    return failure();
  DenseSet<Operation *> ownMaps;
  kernel.walk([&](tma::TensorMapOp map) { ownMaps.insert(map); });
  for (ring::CreateOp ring : kernel.getOps<ring::CreateOp>())
    if (failed(RingLowering(ring, *RingUses::get(ring)).run()))
      return failure();
  WalkResult result = kernel.walk(
      [](tile::StoreOp store) -> WalkResult { return lowerStore(store); });
  if (result.wasInterrupted())
    return failure();
  prefetchMaps(kernel, ownMaps);

  // This also erases the rings, with their captures and their cursors.
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  ring::RoleOp::getCanonicalizationPatterns(patterns, context);
  tma::ElectOp::getCanonicalizationPatterns(patterns, context);
  if (failed(applyPatternsGreedily(kernel, std::move(patterns))))
    return kernel.emitError("the lowered rings did not simplify");
  kernel.walk(electOnce);
  return success();
}

namespace {
struct RingToTmaPass : tilering::impl::ConvertRingToTmaPassBase<RingToTmaPass> {
  void runOnOperation() override {
    if (failed(lowerKernel(getOperation())))
      signalPassFailure();
  }
};
} // namespace
