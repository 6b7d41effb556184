//===- PlanCopies.cpp - Choosing what moves each tile ---------------------===//

#include "PlanCopies.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEPLANCOPIESPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Why a copy does not go some way, or nothing if it may.
using Obstacle = std::optional<std::string>;

static bool usesCopyEngine(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return load.getVia() == CopyEngine::Tma;
  if (auto store = dyn_cast<StoreOp>(op))
    return store.getVia() == CopyEngine::Tma;
  if (auto fill = dyn_cast<ring::FillOp>(op))
    return !needsThreads(fill);
  return usesAsyncProxy(op);
}

static bool declinesTma(CopyOpInterface copy) {
  StringRef target = copy->getParentOfType<KernelOp>().getTarget().value_or("");
  auto hint = cast_or_null<BoolAttr>(findHint(copy, "tma", target));
  return hint && !hint.getValue() && !usesCopyEngine(copy);
}

static Obstacle findMapObstacle(CopyOpInterface copy) {
  if (declinesTma(copy))
    return "its 'tma' hint is false";
  std::optional<ArrayWindow> window = ArrayWindow::get(copy.getPartition());
  if (!window)
    return "its array is chosen at run time";
  return window->findMapObstacle(copy);
}

/// Returns why the copy engine could write outside the array of `store`.
static Obstacle findClippingObstacle(CopyOpInterface store) {
  if (Obstacle obstacle = findMapObstacle(store))
    return obstacle;
  ArrayWindow window = *ArrayWindow::get(store.getPartition());
  if (!window.alignsRows(store))
    return "its view is not known to start at a multiple of 16 bytes";
  for (auto [dim, extent] :
       llvm::enumerate(store.getPartition().getType().getTileShape()))
    if (!window.reachesEnd(dim) && !window.holdsWholeTiles(store, dim))
      return llvm::formatv("along dimension {0}, its view is not known to end "
                           "with its array or at a multiple of {1}",
                           dim, extent)
          .str();

  auto array = cast<MemRefType>(window.getArgument().getType());
  int64_t row = array.getDimSize(
      window.getArgumentDim(store.getTileDims()[store.getTileOrder().front()]));
  if (ShapedType::isStatic(row) &&
      row * array.getElementTypeBitWidth() / 8 % tma::arrayAlignment)
    return "the array's rows are not a multiple of 16 bytes";
  return std::nullopt;
}

/// Returns true if `cp.async` could move whole vectors of the tile.
static bool hasVectors(CopyOpInterface copy) {
  PartitionType type = copy.getPartition().getType();
  int64_t dim = copy.getTileDims()[copy.getTileOrder().front()];
  return copy.hasDenseRows() &&
         type.getTileShape()[dim] * type.getArray().getElementTypeBitWidth() /
                 8 % tma::arrayAlignment ==
             0;
}

namespace {
struct Plan {
  CopyEngine engine;
  /// Why the engine is not TMA.
  std::string reason;
};

class Planner {
public:
  explicit Planner(KernelOp kernel);

  /// Returns the best way for a copy that names none.
  Plan plan(LoadOp load);
  Plan plan(StoreOp store);

  /// Returns why a copy cannot go the way that it names.
  Obstacle findObstacle(LoadOp load);
  Obstacle findObstacle(StoreOp store);

  /// Checks the planned copies together with those that name their engine.
  LogicalResult checkEngines(Value array);

private:
  void findAddressInputs();
  Obstacle findRingObstacle(LoadOp load);
  Obstacle findRingDrawback(LoadOp load);
  Obstacle findOrderObstacle(StoreOp store);

  KernelOp kernel;
  MemoryRoots roots;
  MemoryUses uses;
  /// The values on which the place of some load depends.
  SetVector<Value> addressInputs;
  AcquireOrder acquires;
  bool releases = false;
  DenseMap<Value, bool> storedByThreads;
};
} // namespace

static constexpr StringLiteral hintReason = "the kernel's 'tma' hint is false";

Planner::Planner(KernelOp kernel)
    : kernel(kernel), uses(kernel, roots), acquires(kernel) {
  kernel.walk([&](AtomicOp atomic) { releases |= atomic.releases(); });
  findAddressInputs();
}

void Planner::findAddressInputs() {
  kernel.walk(
      [&](LoadOp load) { addressInputs.insert_range(load->getOperands()); });
  for (size_t next = 0; next < addressInputs.size(); ++next) {
    Value value = addressInputs[next];
    addressInputs.insert_range(getForwardedValues(value));
    if (Operation *op = value.getDefiningOp(); op && !isControlFlow(op))
      addressInputs.insert_range(op->getOperands());
  }
}

/// A ring loads a tile before the program does.
Obstacle Planner::findRingObstacle(LoadOp load) {
  for (Value array : roots.get(load.getPartition()))
    if (!uses.getWriters(array).empty())
      return "the kernel also writes its array";
  if (acquires.mayPrecede(load))
    return "it may follow an atomic that acquires";
  if (llvm::any_of(load.getIndices().getTypes(), llvm::IsaPred<tma::ViewType>))
    return "its list is in a shared buffer, which may change";
  if (ring::getSpecialization(kernel))
    return "the kernel has its own roles, which load with 'ring.fill'";

  return std::nullopt;
}

Obstacle Planner::findRingDrawback(LoadOp load) {
  if (llvm::all_of(load->getUsers(), llvm::IsaPred<WriteOp>))
    return "it only fills a shared buffer";
  if (feedsProduct(load))
    return std::nullopt;
  if (!load->getParentOfType<LoopLikeOpInterface>())
    return "it is in no loop and feeds no product";
  if (addressInputs.contains(load))
    return "the place of another load depends on it";
  return std::nullopt;
}

Plan Planner::plan(LoadOp load) {
  if (Obstacle obstacle = findRingObstacle(load))
    return {CopyEngine::Threads, *obstacle};
  if (Obstacle drawback = findRingDrawback(load))
    return {CopyEngine::Threads, *drawback};

  Obstacle obstacle = findMapObstacle(load);
  if (!obstacle && kernel.getTma() != false)
    return {CopyEngine::Tma, ""};
  return {feedsProduct(load) || hasVectors(load) ? CopyEngine::CpAsync
                                                 : CopyEngine::Threads,
          obstacle.value_or(hintReason.str())};
}

Obstacle Planner::findObstacle(LoadOp load) {
  if (load.getVia() == CopyEngine::Threads)
    return std::nullopt;
  Obstacle obstacle = findRingObstacle(load);
  return !obstacle && load.getVia() == CopyEngine::Tma ? findMapObstacle(load)
                                                       : obstacle;
}

/// Accesses by threads and by the copy engine are not ordered against each
/// other, so all those to one array go the same way.
Obstacle Planner::findOrderObstacle(StoreOp store) {
  if (releases)
    return "the kernel has an atomic that releases";
  Value array = roots.get(store.getPartition()).front();
  if (!uses.getReaders(array).empty())
    return "the kernel also reads its array";
  auto [entry, isNew] = storedByThreads.try_emplace(array);
  if (isNew)
    entry->second = llvm::any_of(uses.getWriters(array), [&](Operation *op) {
      auto other = dyn_cast<StoreOp>(op);
      return other ? other.getVia() == CopyEngine::Threads ||
                         findClippingObstacle(other)
                   : !usesCopyEngine(op);
    });
  if (entry->second)
    return "threads also store to its array";
  return std::nullopt;
}

Obstacle Planner::findObstacle(StoreOp store) {
  if (store.getVia() == CopyEngine::Threads)
    return std::nullopt;
  Obstacle obstacle = findClippingObstacle(store);
  return obstacle ? obstacle : findOrderObstacle(store);
}

Plan Planner::plan(StoreOp store) {
  if (Obstacle obstacle = findObstacle(store))
    return {CopyEngine::Threads, *obstacle};
  ArrayRef<Operation *> writers =
      uses.getWriters(roots.get(store.getPartition()).front());
  if (kernel.getTma() == false && llvm::none_of(writers, usesCopyEngine))
    return {CopyEngine::Threads, hintReason.str()};
  return {CopyEngine::Tma, ""};
}

LogicalResult Planner::checkEngines(Value array) {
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

bool tile::wouldChooseTma(KernelOp kernel) {
  Planner planner(kernel);
  auto isChosen = [&](auto op) {
    return op && !op.getVia() && planner.plan(op).engine == CopyEngine::Tma;
  };
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    return failure(isChosen(dyn_cast<LoadOp>(op)) ||
                   isChosen(dyn_cast<StoreOp>(op)));
  });
  return kernel.getTma() != false && result.wasInterrupted();
}

static void explain(CopyOpInterface copy, const Plan &plan) {
  InFlightDiagnostic remark = emitRemark(copy.getLoc(), "copied by ");
  if (plan.engine != CopyEngine::Tma)
    remark << (plan.engine == CopyEngine::Threads ? "threads: " : "cp.async: ")
           << plan.reason;
  else if (isa<StoreOp>(copy) ||
           suitsEveryTile(copy, *ArrayWindow::get(copy.getPartition())))
    remark << "TMA";
  else
    remark << "TMA, or by cp.async where a tile is at an edge or misaligned";
}

namespace {
struct PlanCopiesPass : tile::impl::TilePlanCopiesPassBase<PlanCopiesPass> {
  using Base::Base;

  template <typename CopyOp>
  LogicalResult plan(Planner &planner, CopyOp op) {
    if (std::optional<CopyEngine> via = op.getVia()) {
      if (Obstacle obstacle = planner.findObstacle(op))
        return op.emitOpError("cannot go via ")
               << stringifyCopyEngine(*via) << ": " << *obstacle;
      return success();
    }
    Plan plan = planner.plan(op);
    op.setVia(plan.engine);
    if (remarks && !getOperation().getVariantOf())
      explain(op, plan);
    return success();
  }

  void runOnOperation() override {
    Planner planner(getOperation());
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      if (auto load = dyn_cast<LoadOp>(op))
        return plan(planner, load);
      if (auto store = dyn_cast<StoreOp>(op))
        return plan(planner, store);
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
