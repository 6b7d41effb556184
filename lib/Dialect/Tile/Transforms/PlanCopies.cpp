//===- PlanCopies.cpp - The copy engine or threads ------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEPLANCOPIESPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Why a copy does not use the copy engine, or nothing if it may.
using Obstacle = std::optional<std::string>;

static bool usesCopyEngine(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return load.getVia() == CopyEngine::Tma;
  if (auto store = dyn_cast<StoreOp>(op))
    return store.getVia() == CopyEngine::Tma;
  return isa<ring::FillOp, tma::LoadOp, tma::StoreOp>(op);
}

/// Returns why a load that could use the copy engine had better not.
static Obstacle findDrawback(LoadOp load) {
  if (llvm::all_of(load->getUsers(), llvm::IsaPred<WriteOp>))
    return "it only fills a shared buffer";
  if (!feedsProduct(load) && !load->getParentOfType<scf::ForOp>())
    return "it is in no loop and feeds no product";
  return std::nullopt;
}

static Obstacle findDrawback(StoreOp) { return std::nullopt; }

namespace {
class Planner {
public:
  Planner(KernelOp kernel, bool remarks)
      : kernel(kernel), uses(kernel, roots), remarks(remarks) {}

  template <typename CopyOp>
  LogicalResult plan(CopyOp op) {
    Obstacle obstacle = findObstacle(op);
    if (op.getVia() == CopyEngine::Tma && obstacle)
      return op.emitOpError("cannot go via tma: ") << *obstacle;
    if (op.getVia())
      return success();

    if (!obstacle)
      obstacle = findDrawback(op);
    op.setVia(obstacle ? CopyEngine::Threads : CopyEngine::Tma);
    if (remarks)
      emitRemark(op.getLoc())
          << (obstacle ? "copied by threads: " + *obstacle : "copied by TMA");
    return success();
  }

  /// Checks the planned copies together with those that name their engine.
  LogicalResult checkEngines(Value array) {
    SmallVector<Operation *> ops(uses.getWriters(array));
    if (ops.empty())
      return success();
    llvm::append_range(ops, uses.getReaders(array));
    auto *byEngine = llvm::find_if(ops, usesCopyEngine);
    auto *byThreads = llvm::find_if_not(ops, usesCopyEngine);
    if (byEngine == ops.end() || byThreads == ops.end())
      return success();
    InFlightDiagnostic error = (*byEngine)->emitOpError(
        "cannot be ordered against threads that access the same array, which "
        "the kernel writes");
    error.attachNote((*byThreads)->getLoc()) << "threads access it here";
    return error;
  }

private:
  Obstacle findObstacle(LoadOp load) {
    BlockArgument array = roots.getArgument(load.getPartition());
    if (!array)
      return "its array is chosen at run time";
    if (!uses.getWriters(array).empty())
      return "the kernel also writes its array";
    if (ring::getSpecialization(kernel))
      return "the kernel has its own roles, which load with 'ring.fill'";
    if (load->getParentOfType<scf::WhileOp>())
      return "it is in an 'scf.while'";
    PartitionType type = load.getPartition().getType();
    return tma::findTensorMapObstacle(type.getArray(),
                                      tma::ViewType::get(type.getTileType()));
  }

  /// Stores by threads and by the copy engine are not ordered against each
  /// other, so all the stores to an array go the same way.
  Obstacle findObstacle(StoreOp store) {
    if (Obstacle obstacle = findOwnObstacle(store))
      return obstacle;
    BlockArgument array = roots.getArgument(store.getPartition());
    if (!uses.getReaders(array).empty())
      return "the kernel also reads its array";
    auto [entry, isNew] = storedByThreads.try_emplace(array);
    if (isNew)
      entry->second = llvm::any_of(uses.getWriters(array), [&](Operation *op) {
        auto other = dyn_cast<StoreOp>(op);
        return other && (other.getVia() == CopyEngine::Threads ||
                         findOwnObstacle(other));
      });
    if (entry->second)
      return "threads also store to its array";
    return std::nullopt;
  }

  Obstacle findOwnObstacle(StoreOp store) {
    if (!roots.getArgument(store.getPartition()))
      return "its array is chosen at run time";
    PartitionType type = store.getPartition().getType();
    auto view = dyn_cast<tma::ViewType>(store.getTile().getType());
    if (!view)
      view = tma::ViewType::get(type.getTileType());
    if (Obstacle obstacle = tma::findTensorMapObstacle(type.getArray(), view))
      return obstacle;
    int64_t row =
        type.getArray().getDimSize(tma::getArrayOrder(type.getArray()).front());
    if (ShapedType::isStatic(row) &&
        row * view.getElementBytes() % tma::arrayAlignment)
      return "the array's rows are not a multiple of 16 bytes";
    return std::nullopt;
  }

  KernelOp kernel;
  MemoryRoots roots;
  MemoryUses uses;
  DenseMap<Value, bool> storedByThreads;
  bool remarks;
};

struct PlanCopiesPass : tile::impl::TilePlanCopiesPassBase<PlanCopiesPass> {
  using Base::Base;

  void runOnOperation() override {
    Planner planner(getOperation(), remarks);
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      if (auto load = dyn_cast<LoadOp>(op))
        return planner.plan(load);
      if (auto store = dyn_cast<StoreOp>(op))
        return planner.plan(store);
      return success();
    });
    if (result.wasInterrupted() ||
        llvm::any_of(getOperation().getArguments(), [&](Value array) {
          return failed(planner.checkEngines(array));
        }))
      signalPassFailure();
  }
};
} // namespace
