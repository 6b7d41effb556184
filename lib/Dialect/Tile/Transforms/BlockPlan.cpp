//===- BlockPlan.cpp - How blocks share the grid --------------------------===//

#include "BlockPlan.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/CostModel.h"
#include "tilering/Analysis/Dependents.h"
#include "tilering/Analysis/LaunchProgram.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static bool isWholeArgument(Value array) {
  std::optional<ArrayWindow> window = ArrayWindow::get(array);
  return window && window->isWhole();
}

/// Returns true if blocks may run in any order, and one after another.
static bool hasIndependentBlocks(KernelOp kernel) {
  return kernel.getClusterSize() == 1 && isSequential(kernel) &&
         llvm::hasNItemsOrLess(kernel.getOps<GridOp>(), 1) &&
         !holds(kernel, [](Operation *op) {
           if (auto atomic = dyn_cast<AtomicOp>(op))
             return atomic.getOrder() != MemoryOrder::Relaxed;
           if (isa<gpu::BlockIdOp, gpu::GridDimOp>(op))
             return op->getParentOfType<HelperOp>() != nullptr;
           // The launch must be the plain one, and fit to be taken apart.
           if (isa<GridOp>(op))
             return !llvm::all_of(op->getOperands(), LaunchProgram::canCompute);
           if (auto assume = dyn_cast<AssumeOp>(op))
             return !LaunchProgram::canCheck(assume);
           if (isa<SameSizeOp>(op))
             return !llvm::all_of(op->getOperands(), isWholeArgument);
           return isa<ClusterSizeOp, gpu::ClusterBlockIdOp,
                      gpu::ClusterDimBlocksOp, gpu::ClusterIdOp, GivenGridOp,
                      JoinOp, MultiprocessorsOp, ReservePartsOp,
                      ReserveSharedOp, SupplyOp>(op);
         });
}

static bool usesRing(Operation *op) {
  return isa<LoadOp>(op) && cast<LoadOp>(op).getVia() != CopyEngine::Threads;
}

/// Returns the one loop of the kernel's body in which tensor cores work.
static scf::ForOp findMainLoop(KernelOp kernel) {
  auto loops =
      llvm::filter_to_vector(kernel.getOps<scf::ForOp>(), [](scf::ForOp loop) {
        return llvm::any_of(loop.getOps<MmaOp>(),
                            [](MmaOp mma) { return mma.suitsTensorCores(); });
      });
  return loops.size() == 1 && holds(loops.front(), usesRing) ? loops.front()
                                                             : nullptr;
}

/// Returns true if any number of blocks may run the kernel to the end of `loop`
/// for one place, and only the role that computes needs to know which goes on.
static bool mayStopAfter(KernelOp kernel, scf::ForOp loop) {
  MemoryRoots roots;
  MemoryUses uses(kernel, roots);
  auto leavesTrace = [&](Operation *op) {
    return isa<PrintOp>(op) ||
           llvm::any_of(roots.getAccesses(op), [&](const Access &access) {
             return !uses.getWriters(access.root).empty();
           });
  };
  return llvm::none_of(*kernel.getBody(), [&](Operation &op) {
    return loop->isBeforeInBlock(&op) ? holds(&op, usesRing)
                                      : holds(&op, leavesTrace);
  });
}

/// Returns true if `loop` only adds a term a step to a sum that starts at zero.
static bool isSum(scf::ForOp loop) {
  if (loop.getNumResults() != 1 ||
      !loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp() ||
      !isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()) ||
      !LaunchProgram::canAlwaysCompute(loop.getUpperBound()))
    return false;
  Value sum = loop.getRegionIterArg(0), init = loop.getInitArgs().front();
  Type element = getElementTypeOrSelf(sum);
  if (!isa<TensorType>(sum.getType()) || !sum.hasOneUse() ||
      !(element.isF32()
            ? matchPattern(init, m_PosZeroFloat())
            : element.isInteger(32) && matchPattern(init, m_Zero())))
    return false;
  OpOperand &use = *sum.use_begin();
  Operation *add = use.getOwner();
  return add == loop.getYieldedValues().front().getDefiningOp() &&
         add->hasOneUse() &&
         (isa<arith::AddFOp, arith::AddIOp>(add) ||
          (isa<math::FmaOp, MmaOp>(add) && use.getOperandNumber() == 2));
}

namespace {
/// How the main loop differs between neighbours along one axis.
struct Neighbours {
  Neighbours(KernelOp kernel, scf::ForOp loop, gpu::Dimension axis);

  bool takeSameSteps;
  /// Whether they come to the same loads into rings in the same order.
  bool loadInStep;
  SmallVector<LoadOp> sharedLoads;
  int64_t sharedBytes = 0;
};
} // namespace

Neighbours::Neighbours(KernelOp kernel, scf::ForOp loop, gpu::Dimension axis) {
  Dependents differing(kernel, [&](Operation *op) {
    return isa<gpu::BlockIdOp>(op) &&
           cast<gpu::BlockIdOp>(op).getDimension() == axis;
  });
  takeSameSteps = !differing.diverges(loop);
  loadInStep = !holds(kernel, [&](Operation *op) {
    return usesRing(op) && differing.findDivergenceAround(op);
  });
  for (auto load : loop.getOps<LoadOp>()) {
    if (!usesRing(load) || differing.containsOperandOf(load))
      continue;
    sharedLoads.push_back(load);
    sharedBytes += cost::getBytes(load);
  }
}

static void planPairs(KernelOp kernel, ArrayRef<Neighbours> axes,
                      BlockPlan &plan) {
  auto loads = llvm::filter_to_vector(plan.mainLoop.getOps<LoadOp>(), usesRing);
  bool isWorthwhile =
      kernel.getSpecialize() != false &&
      cost::outrunsCache(loads, llvm::to_vector(plan.mainLoop.getOps<MmaOp>()));
  if (!kernel.requireChip()->favoursMulticast || kernel.getCluster() ||
      !kernel.getMulticast().value_or(isWorthwhile))
    return;
  int64_t mostBytes = 0;
  for (auto [axis, neighbours] : llvm::enumerate(axes)) {
    auto shared =
        llvm::filter_to_vector(neighbours.sharedLoads, [](LoadOp load) {
          return load.getVia() == CopyEngine::Tma &&
                 suitsEveryTile(load, *ArrayWindow::get(load.getPartition()));
        });
    int64_t bytes = llvm::sum_of(llvm::map_range(shared, cost::getBytes));
    if (!neighbours.loadInStep || bytes <= mostBytes)
      continue;
    mostBytes = bytes;
    plan.pairAxis = axis;
    plan.sharedLoads = std::move(shared);
  }
}

static void planParts(KernelOp kernel, BlockPlan &plan) {
  if (kernel.getBatchInvariant() == true || !isSum(plan.mainLoop))
    return;
  if (!kernel.getSplit()) {
    MmaOp mma = *plan.mainLoop.getOps<MmaOp>().begin();
    plan.minPartSteps =
        llvm::divideCeilSigned(cost::minPartDepth, mma.getDepth());
  }
  plan.maxParts = kernel.getSplit().value_or(cost::maxDefaultParts);
  if (std::optional<int64_t> steps =
          getConstantIntValue(plan.mainLoop.getUpperBound()))
    plan.maxParts =
        std::clamp<int64_t>(*steps / plan.minPartSteps, 1, plan.maxParts);
}

BlockPlan BlockPlan::make(KernelOp kernel) {
  BlockPlan plan;
  // The general variant is there to take any launch.
  if (kernel.getVariantOf() || !hasIndependentBlocks(kernel))
    return plan;
  plan.isPersistent = kernel.getPersistent() == true;
  plan.band = kernel.getBand();
  plan.mainLoop = findMainLoop(kernel);
  if (!plan.mainLoop)
    return plan;

  SmallVector<Neighbours, 3> axes;
  for (gpu::Dimension axis :
       {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})
    axes.emplace_back(kernel, plan.mainLoop, axis);
  // The hardware deals out unequal work better than a fixed order can.
  if (!kernel.getPersistent())
    plan.isPersistent = kernel.getSpecialize() != false &&
                        llvm::all_of(axes, [](const Neighbours &each) {
                          return each.takeSameSteps;
                        });
  if (!plan.band && axes[0].sharedBytes && axes[1].sharedBytes)
    plan.band = cost::defaultBand;
  if (mayStopAfter(kernel, plan.mainLoop)) {
    planPairs(kernel, ArrayRef(axes).take_front(2), plan);
    planParts(kernel, plan);
  }
  return plan;
}
