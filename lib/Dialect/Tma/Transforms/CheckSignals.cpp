//===- CheckSignals.cpp - Counts of arrivals and bytes --------------------===//
//
// These checks do not follow phases, so they refuse only what no order of the
// ops could make right.
//
//===----------------------------------------------------------------------===//

#include "CheckSignals.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Analysis/Cluster.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

//===----------------------------------------------------------------------===//
// mbarriers
//===----------------------------------------------------------------------===//

namespace {
/// What some ops that always run together do to one mbarrier.
struct Balance {
  int64_t expected = 0, copied = 0;
  Operation *announcement = nullptr, *copy = nullptr;
};

/// The ops on an mbarrier, or on one field of all the stages of a buffer.
struct Signals {
  void add(Operation *op, Value mbarrier);
  LogicalResult checkArrivals();
  LogicalResult checkBytes();

  SmallVector<InitOp> inits;
  SmallVector<ArriveOp> arrivals;
  llvm::MapVector<std::pair<Block *, Value>, Balance> balances;
  /// False if some bytes are a peer's, or are known only at run time.
  bool hasKnownBytes = true;
};
} // namespace

/// Returns how many threads of one instance run `op`.
static int64_t countThreads(Operation *op) {
  int64_t warps = getThreadGroup(op).getNumWarps();
  auto elect = op->getParentOfType<ElectOp>();
  if (!elect)
    return warps * threadsPerWarp;
  return elect.getScope() == Scope::Warp ? warps : 1;
}

static std::optional<int64_t> getCopiedBytes(SignallingCopyOpInterface copy) {
  if (copy.getMulticast())
    return std::nullopt;
  int64_t bytes = getNumBytes(dropCluster(copy.getDestination().getType()));
  if (isa<LoadOp>(copy))
    return bytes;
  auto bulk = dyn_cast<BulkLoadOp>(*copy);
  std::optional<int64_t> count =
      bulk ? getConstantIntValue(bulk.getCount()) : std::nullopt;
  return count ? llvm::checkedMul(*count, bytes) : std::nullopt;
}

void Signals::add(Operation *op, Value mbarrier) {
  Block *block = op->getBlock();
  while (isa<ElectOp>(block->getParentOp()))
    block = block->getParentOp()->getBlock();
  auto count = [&](std::optional<int64_t> bytes, bool isCopy) {
    hasKnownBytes &= bytes && !isa<ClusterType>(mbarrier.getType());
    Balance &balance = balances[{block, mbarrier}];
    (isCopy ? balance.copy : balance.announcement) = op;
    (isCopy ? balance.copied : balance.expected) +=
        std::clamp<int64_t>(bytes.value_or(0), 0, INT32_MAX) * countThreads(op);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](InitOp init) { inits.push_back(init); })
      .Case([&](ArriveOp arrive) {
        arrivals.push_back(arrive);
        if (arrive.getBytes())
          count(arrive.getBytes(), /*isCopy=*/false);
      })
      .Case(
          [&](ExpectOp expect) { count(expect.getBytes(), /*isCopy=*/false); })
      .Case([&](SignallingCopyOpInterface copy) {
        count(getCopiedBytes(copy), /*isCopy=*/true);
      });
}

LogicalResult Signals::checkArrivals() {
  int64_t unit = 0;
  for (ArriveOp arrive : arrivals)
    unit = std::gcd(unit, countThreads(arrive));
  for (InitOp init : inits) {
    if (unit == 0 || init.getArrivals() % unit == 0)
      continue;
    InFlightDiagnostic error = init.emitOpError()
                               << "waits for " << init.getArrivals()
                               << " arrivals, but they come in multiples of "
                               << unit;
    error.attachNote(arrivals.front().getLoc())
        << countThreads(arrivals.front()) << " threads arrive here";
    return error;
  }
  return success();
}

LogicalResult Signals::checkBytes() {
  auto hasCopy = [](const Balance &balance) { return balance.copy; };
  auto hasAnnouncement = [](const Balance &balance) {
    return balance.announcement;
  };
  // Bytes may be announced in one place and copied in another.
  auto isRegular = [&](auto has) {
    return llvm::all_of(balances.values(), has) ||
           llvm::none_of(balances.values(), has);
  };
  if (!hasKnownBytes || !isRegular(hasCopy) || !isRegular(hasAnnouncement))
    return success();
  // What one place lacks, another may make up.
  auto errs = [&](auto compare) {
    return llvm::any_of(balances.values(), [&](const Balance &balance) {
      return compare(balance.expected, balance.copied);
    });
  };
  if (errs(std::less()) && errs(std::greater()))
    return success();

  for (const auto &[expected, copied, announcement, copy] : balances.values()) {
    if (expected == copied)
      continue;
    if (!announcement)
      return copy->emitOpError("signals an mbarrier that expects no bytes");
    InFlightDiagnostic error = announcement->emitOpError()
                               << "makes its mbarrier expect " << expected
                               << " bytes, but the copies bring " << copied;
    if (copy)
      error.attachNote(copy->getLoc()) << "the last copy is here";
    return error;
  }
  return success();
}

/// Returns the field of a stage that `mbarrier` is, or 0 for a plain one.
/// Returns nothing if it has come by a way that hides that.
static std::optional<unsigned> findStageField(Value mbarrier) {
  while (isa_and_nonnull<PeerOp, ToClusterOp>(mbarrier.getDefiningOp()) ||
         ring::lookThroughCapture(mbarrier) != mbarrier)
    mbarrier = mbarrier.getDefiningOp()
                   ? mbarrier.getDefiningOp()->getOperand(0)
                   : ring::lookThroughCapture(mbarrier);
  if (!isa_and_nonnull<AllocOp, StageOp>(mbarrier.getDefiningOp()))
    return std::nullopt;
  return cast<OpResult>(mbarrier).getResultNumber();
}

static LogicalResult checkMBarriers(tile::KernelOp kernel, MemoryRoots &roots) {
  llvm::MapVector<std::pair<Value, unsigned>, Signals> mbarriers;
  DenseSet<Value> obscure;
  kernel.walk([&](Operation *op) {
    if (!isa<ArriveOp, ExpectOp, InitOp, SignallingCopyOpInterface>(op))
      return;
    auto copy = dyn_cast<SignallingCopyOpInterface>(op);
    Value mbarrier = copy ? copy.getMbarrier() : op->getOperand(0);
    std::optional<unsigned> field = findStageField(mbarrier);
    SmallVector<Value, 1> candidates = roots.get(mbarrier);
    if (field && candidates.size() == 1 &&
        candidates.front().getDefiningOp<AllocOp>())
      mbarriers[{candidates.front(), *field}].add(op, mbarrier);
    else
      obscure.insert_range(candidates);
  });
  for (auto &[key, signals] : mbarriers)
    if (!obscure.contains(key.first) &&
        (failed(signals.checkArrivals()) || failed(signals.checkBytes())))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// The end of a block
//===----------------------------------------------------------------------===//

static LogicalResult checkExits(tile::KernelOp kernel, MemoryRoots &roots) {
  SetVector<Value> peerRoots = findPeerRoots(kernel, roots);
  auto mayBeOfPeer = [&](Value value) {
    return isa<ClusterType>(value.getType()) &&
           llvm::any_of(roots.get(value),
                        [&](Value root) { return peerRoots.contains(root); });
  };
  auto findPeerAccess = [&](Operation &statement) {
    Operation *found = nullptr;
    statement.walk([&](Operation *op) {
      if (!op->getNumRegions() &&
          (reachesPeers(op) || llvm::any_of(op->getOperands(), mayBeOfPeer)) &&
          !isMemoryEffectFree(op))
        found = op;
    });
    return found;
  };
  Operation *access = peerRoots.empty() ? nullptr : findPeerAccess(*kernel);
  if (!access)
    return success();
  SmallVector<Operation *> groups{kernel};
  if (ring::SpecializeOp specialize = ring::getSpecialization(kernel))
    groups = llvm::to_vector_of<Operation *>(specialize.getRoles());

  for (Operation *group : groups) {
    bool hasArrived = false, hasMet = false;
    Operation *last = access;
    for (Operation &statement : group->getRegion(0).front()) {
      if (Operation *later = findPeerAccess(statement)) {
        last = later;
        hasArrived = hasMet = false;
      } else if (isClusterBarrier(&statement)) {
        hasArrived |= !isa<ClusterWaitOp>(statement);
        hasMet |= hasArrived && !isa<ClusterArriveOp>(statement);
      }
    }
    if (hasMet)
      continue;
    InFlightDiagnostic error = last->emitOpError(
        "may reach a block that has ended; run --tma-guard-cluster first");
    error.attachNote(group->getLoc())
        << "no barrier of the cluster ends this program";
    return error;
  }
  return success();
}

LogicalResult tma::checkSignals(tile::KernelOp kernel, MemoryRoots &roots) {
  return success(succeeded(checkMBarriers(kernel, roots)) &&
                 succeeded(checkExits(kernel, roots)));
}
