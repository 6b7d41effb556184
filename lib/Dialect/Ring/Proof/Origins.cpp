//===- Origins.cpp - What a pointer may point into ------------------------===//

#include "Origins.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;

SmallVector<Touch, 2> proof::getTouches(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(effects);
  auto exchange = dyn_cast<tile::ScratchOpInterface>(op);

  SmallVector<Touch, 2> touches;
  for (const MemoryEffects::EffectInstance &effect : effects)
    if (Value pointer = effect.getValue();
        pointer && !isa<MemoryEffects::Allocate>(effect.getEffect()) &&
        (!exchange || pointer != exchange.getScratch()))
      touches.push_back(
          {pointer, !isa<MemoryEffects::Read>(effect.getEffect())});
  return touches;
}

static bool mayHoldPointer(Value value) {
  return !value.getType().isIntOrIndexOrFloat() &&
         !isa<TensorType, ring::CursorType>(value.getType());
}

static bool revealsPointer(Operation *op) {
  return isa_and_nonnull<LLVM::IntToPtrOp, LLVM::LoadOp, tma::ReadOp>(op);
}

Origins::Origins(tile::KernelOp kernel) {
  kernel.walk([&](Operation *op) {
    if (isa<tma::DynamicSharedOp>(op) && !dynamicMemory)
      dynamicMemory = op->getResult(0);
    if (isa<LLVM::PtrToIntOp, LLVM::StoreOp, tma::AddressOp, tma::WriteOp>(
            op) &&
        mayHoldPointer(op->getOperand(0)))
      hidden.push_back(op->getOperand(0));
  });
  for (Value pointer : hidden)
    hiddenOrigins.insert_range(get(pointer));
}

SmallVector<Value> proof::getPassedValues(Value value) {
  if (Value outer = ring::lookThroughCapture(value); outer != value)
    return {outer};
  Operation *op = value.getDefiningOp();
  auto branch = dyn_cast<RegionBranchOpInterface>(
      op ? op : value.getParentBlock()->getParentOp());
  if (!branch)
    return {};
  // Upstream's mapping would cost as much as all the values that a loop
  // carries.
  if (auto loop = dyn_cast<scf::ForOp>(*branch)) {
    if (value == loop.getInductionVar())
      return {};
    unsigned position = op ? cast<OpResult>(value).getResultNumber()
                           : cast<BlockArgument>(value).getArgNumber() - 1;
    return {loop.getInitArgs()[position], loop.getYieldedValues()[position]};
  }
  RegionBranchInverseSuccessorMapping mapping;
  branch.getSuccessorInputOperandMapping(mapping);
  return llvm::map_to_vector(mapping.lookup(value),
                             [](OpOperand *use) { return use->get(); });
}

SmallVector<Value> Origins::getSources(Value pointer) const {
  if (SmallVector<Value> passed = getPassedValues(pointer); !passed.empty())
    return passed;
  Operation *op = pointer.getDefiningOp();
  if (!op || pointer == dynamicMemory)
    return {};
  if (isa<tma::DynamicSharedOp>(op))
    return {dynamicMemory};
  if (revealsPointer(op))
    return hidden;
  return llvm::filter_to_vector<6>(op->getOperands(), mayHoldPointer);
}

SmallVector<Value, 1> Origins::get(Value pointer) {
  SetVector<Value> seen, origins;
  seen.insert(pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value value = seen[next];
    if (auto found = known.find(value); found != known.end()) {
      origins.insert_range(found->second);
      continue;
    }
    SmallVector<Value> sources = getSources(value);
    if (sources.empty() || revealsPointer(value.getDefiningOp()))
      origins.insert(value);
    seen.insert_range(sources);
  }
  return known[pointer] = llvm::to_vector<1>(origins);
}
