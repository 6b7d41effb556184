//===- Memory.cpp - Which memory an op touches ----------------------------===//

#include "tilering/Analysis/Memory.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tilering;

SmallVector<Value> tilering::getForwardedValues(Value value) {
  if (Value outer = ring::lookThroughCapture(value); outer != value)
    return {outer};
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {select.getTrueValue(), select.getFalseValue()};

  Operation *owner = isa<OpResult>(value)
                         ? value.getDefiningOp()
                         : value.getParentBlock()->getParentOp();
  auto branch = dyn_cast<RegionBranchOpInterface>(owner);
  if (!branch)
    return {};
  RegionBranchInverseSuccessorMapping mapping;
  branch.getSuccessorInputOperandMapping(mapping);
  return llvm::map_to_vector(mapping.lookup(value),
                             [](OpOperand *operand) { return operand->get(); });
}

bool tilering::stowsPointer(OpOperand &use) {
  Operation *op = use.getOwner();
  Type type = use.get().getType();
  return (isa<tma::AddressOp, tma::PackOp, LLVM::InsertValueOp,
              LLVM::PtrToIntOp>(op) ||
          (isa<tma::WriteOp, LLVM::StoreOp>(op) &&
           use.getOperandNumber() == 0)) &&
         !tma::isAggregate(type) && tma::holdsPointer(type);
}

/// Returns true if the program's text does not show where the pointers that
/// `op` returns come from.
static bool hidesOrigin(Operation *op) {
  return isa_and_nonnull<tma::ReadOp, LLVM::IntToPtrOp, LLVM::LoadOp>(op);
}

static bool isUntyped(tma::Field pointer) {
  return isa<LLVM::LLVMPointerType>(tma::getType(pointer));
}

bool tilering::isGlobal(Value root) {
  return isa<BlockArgument>(root) ||
         (hidesOrigin(root.getDefiningOp()) &&
          llvm::any_of(tma::getPointerFields(root), isUntyped));
}

bool tilering::isUnmasked(Operation *op) {
  return isa<LLVM::LoadOp, memref::LoadOp, memref::SubViewOp,
             tile::ReadElementOp, tma::ReadOp>(op);
}

void MemoryRoots::scanKernel(Operation *op) {
  if (stowed)
    return;
  stowed.emplace();
  op->getParentOfType<tile::KernelOp>().walk([&](Operation *nested) {
    if (isa<tma::DynamicSharedOp>(nested) && !dynamicMemory)
      dynamicMemory = nested->getResult(0);
    if (hidesOrigin(nested) && !hostMemory && isGlobal(nested->getResult(0)))
      hostMemory = nested->getResult(0);
    // An integer has lost the pointer's type, and is filed under none.
    bool isNumber = isa<tma::AddressOp, LLVM::PtrToIntOp>(nested);
    if (isNumber || isa<tma::WriteOp, LLVM::StoreOp>(nested))
      for (tma::Field pointer : tma::getPointerFields(nested->getOperand(0)))
        (*stowed)[isNumber ? Type() : tma::getType(pointer)].push_back(pointer);
  });
}

SmallVector<tma::Field> MemoryRoots::getParents(tma::Field pointer) {
  if (std::optional<tma::Field> source = tma::lookThroughAggregate(pointer))
    return {*source};
  auto [value, path] = pointer;
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<tma::DynamicSharedOp>(op)) {
    scanKernel(op);
    return SmallVector<tma::Field>(value != dynamicMemory,
                                   {dynamicMemory, path});
  }
  if (hidesOrigin(op)) {
    scanKernel(op);
    return stowed->lookup(isa<LLVM::IntToPtrOp>(op) ? Type()
                                                    : tma::getType(pointer));
  }
  if (auto view = dyn_cast_or_null<ViewLikeOpInterface>(op))
    return {{view.getViewSource(), path}};
  if (isa_and_nonnull<tma::StageOp, ring::AcquireOp, ring::WaitOp>(op))
    return {{op->getOperand(0), path}};
  return llvm::map_to_vector(getForwardedValues(value), [&](Value source) {
    return tma::Field(source, path);
  });
}

SmallVector<Value, 1> MemoryRoots::get(Value value) {
  SetVector<tma::Field> seen;
  SetVector<Value> roots;
  if (tma::isAggregate(value.getType()))
    seen.insert_range(tma::getPointerFields(value));
  else
    seen.insert(tma::getField(value));
  for (size_t next = 0; next < seen.size(); ++next) {
    tma::Field current = seen[next];
    if (auto known = cache.find(current.first);
        known != cache.end() && tma::getPath(current).empty()) {
      roots.insert_range(known->second);
      continue;
    }
    SmallVector<tma::Field> parents = getParents(current);
    if (hidesOrigin(current.first.getDefiningOp()) && isUntyped(current))
      roots.insert(hostMemory ? hostMemory : current.first);
    else if (parents.empty())
      roots.insert(current.first);
    seen.insert_range(parents);
  }
  return cache[value] = llvm::to_vector<1>(roots);
}

SmallVector<Access, 2> MemoryRoots::getAccesses(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(effects);

  SmallVector<Access, 2> accesses;
  for (const MemoryEffects::EffectInstance &effect : effects) {
    bool isWrite = isa<MemoryEffects::Write>(effect.getEffect());
    if (effect.getValue() &&
        (isWrite || isa<MemoryEffects::Read>(effect.getEffect())))
      for (Value root : get(effect.getValue()))
        accesses.push_back({root, isWrite});
  }
  return accesses;
}

MemoryUses::MemoryUses(Operation *scope, MemoryRoots &roots) {
  scope->walk([&](Operation *op) {
    for (auto [root, isWrite] : roots.getAccesses(op))
      (isWrite ? writers : readers)[root].push_back(op);
  });
}

ArrayRef<Operation *> MemoryUses::getReaders(Value root) const {
  auto found = readers.find(root);
  return found == readers.end() ? ArrayRef<Operation *>() : found->second;
}

ArrayRef<Operation *> MemoryUses::getWriters(Value root) const {
  auto found = writers.find(root);
  return found == writers.end() ? ArrayRef<Operation *>() : found->second;
}

AcquireOrder::AcquireOrder(tile::KernelOp kernel) {
  kernel.walk([&](tile::AtomicOp atomic) {
    if (atomic.acquires() && !first)
      first = kernel.getBody()->findAncestorOpInBlock(*atomic);
  });
}

bool AcquireOrder::mayPrecede(Operation *op) const {
  return first &&
         !first->getBlock()->findAncestorOpInBlock(*op)->isBeforeInBlock(first);
}

bool tilering::holds(Operation *op, function_ref<bool(Operation *)> matches) {
  return op
      ->walk([&](Operation *nested) -> WalkResult {
        return failure(matches(nested));
      })
      .wasInterrupted();
}

bool tilering::isSequential(tile::KernelOp kernel) {
  return !holds(kernel, [](Operation *op) {
    return isa_and_nonnull<ring::RingDialect, tma::TmaDialect>(
        op->getDialect());
  });
}

bool tilering::isControlFlow(Operation *op) {
  return op->getNumRegions() && !isa<tile::ReduceOp, tile::ScanOp>(op);
}

std::optional<SignalledCopy> tilering::getSignalledCopy(Operation *op) {
  if (auto copy = dyn_cast<tma::SignallingCopyOpInterface>(op))
    return SignalledCopy{copy.getDestination(), copy.getMbarrier()};
  if (auto fetch = dyn_cast<tile::FetchOp>(op))
    return SignalledCopy{fetch.getTile(), fetch.getMbarrier()};
  return std::nullopt;
}

bool tilering::usesAsyncProxy(Operation *op) {
  auto mma = dyn_cast<tile::MmaOp>(op);
  return mma ? mma.getUnit() == tile::MmaUnit::Warpgroup
             : isa<tma::GroupedCopyOpInterface, tma::SignallingCopyOpInterface>(
                   op);
}

bool tilering::outlastsIssue(Operation *op) {
  auto mma = dyn_cast<tile::MmaOp>(op);
  return mma ? mma.getAsync() : isa<tile::FetchOp>(op) || usesAsyncProxy(op);
}

bool tilering::mayRepeatFreely(Operation *op) {
  if (auto store = dyn_cast<tile::StoreOp>(op)) {
    std::optional<ArrayWindow> window = ArrayWindow::get(store.getPartition());
    return window && window->isWhole() &&
           !tile::CopyOpInterface(store).hasIndexList();
  }
  if (auto atomic = dyn_cast<tile::AtomicOp>(op))
    return op->use_empty() && atomic.getKind() != tile::AtomicKind::Exchange;
  return !isa<tile::ScatterOp, tile::ScratchOpInterface>(op);
}

std::optional<int64_t> tilering::getPendingProducts(Operation *op) {
  if (auto wait = dyn_cast<tile::MmaWaitOp>(op))
    return wait.getPending();
  if (isa<tile::MmaOp>(op) && usesAsyncProxy(op) && !outlastsIssue(op))
    return 0;
  return std::nullopt;
}

bool tilering::holdsMBarrier(Type type) {
  if (auto stages = dyn_cast<tma::StagesType>(type))
    return llvm::any_of(stages.getFields(), holdsMBarrier);
  return isa<tma::MBarrierType>(type);
}

LogicalResult tilering::requireLayouts(tile::KernelOp kernel) {
  AttrTypeWalker walker;
  walker.addWalk([](tma::ViewType view) -> WalkResult {
    return success(view.hasLayout());
  });
  walker.addWalk([](TensorType tensor) -> WalkResult {
    return success(tile::getLayout(tensor) != nullptr);
  });
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes())
      if (walker.walk(type).wasInterrupted())
        return op->emitOpError(
            "has no layout; run --tile-assign-layouts first");
    return success();
  });
  return failure(result.wasInterrupted());
}

int64_t tilering::getFootprint(tma::AllocOp alloc) {
  int64_t instances = getThreadGroup(alloc).getNumInstances();
  return (instances - 1) * alloc.getInstanceStride() + alloc.getNumBytes();
}

bool tilering::shareMemory(Value lhs, Value rhs) {
  if (lhs == rhs)
    return true;
  auto first = lhs.getDefiningOp<tma::AllocOp>();
  auto second = rhs.getDefiningOp<tma::AllocOp>();
  if (!first || !second || !first.getOffset() || !second.getOffset())
    return false;
  return *first.getOffset() < *second.getOffset() + getFootprint(second) &&
         *second.getOffset() < *first.getOffset() + getFootprint(first);
}
