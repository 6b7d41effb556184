//===- Dependents.cpp - What may differ between blocks --------------------===//

#include "tilering/Analysis/Dependents.h"

#include "tilering/Analysis/Memory.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;

/// Returns true if the operands of `op` decide its results.
static bool isFunction(Operation *op, MemoryRoots &roots,
                       const MemoryUses &uses) {
  if (isControlFlow(op) || isMemoryEffectFree(op) ||
      isa<ring::AcquireOp, ring::CreateOp>(op))
    return true;
  SmallVector<Access, 2> accesses = roots.getAccesses(op);
  return !accesses.empty() && llvm::all_of(accesses, [&](const Access &access) {
    return isGlobal(access.root) && uses.getWriters(access.root).empty();
  });
}

Dependents::Dependents(tile::KernelOp kernel,
                       function_ref<bool(Operation *)> isSource) {
  MemoryRoots roots;
  MemoryUses uses(kernel, roots);
  kernel.walk([&](Operation *op) {
    if (op->getNumResults() && (isSource(op) || !isFunction(op, roots, uses)))
      values.insert_range(op->getResults());
  });
  size_t followed = 0; // Uses add to `values`.
  while (followed < values.size())
    for (OpOperand &use : Value(values[followed++]).getUses())
      follow(use);
}

void Dependents::follow(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto role = dyn_cast<ring::RoleOp>(op)) {
    values.insert(role.getBody()->getArgument(use.getOperandNumber()));
    return;
  }
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
    RegionBranchSuccessorMapping forwarded;
    branch.getSuccessorOperandInputMapping(forwarded);
    if (forwarded.contains(&use))
      return values.insert_range(forwarded.lookup(&use));
    divergent.insert(op);
    for (Region &region : op->getRegions())
      values.insert_range(region.getArguments());
  }
  values.insert_range(op->getResults());
}

bool Dependents::containsOperandOf(Operation *op) const {
  return llvm::any_of(op->getOperands(),
                      [&](Value operand) { return contains(operand); });
}

Operation *Dependents::findDivergenceAround(Operation *op) const {
  Operation *found = nullptr;
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (diverges(op))
      found = op;
  return found;
}
