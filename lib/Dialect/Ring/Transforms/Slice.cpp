//===- Slice.cpp - The part of a kernel that a role needs -----------------===//

#include "Slice.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace tilering::ring;

/// Adds `op` and the ops around it. Of their operands it queues all but the
/// forwarded ones, which are needed only if the value that they become is.
void Slice::visit(Operation *op) {
  for (; op != scope && ops.insert(op); op = op->getParentOp()) {
    RegionBranchSuccessorMapping forwarded;
    if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
      branch.getSuccessorOperandInputMapping(forwarded);
    auto queueOperands = [&](Operation *user) {
      for (OpOperand &operand : user->getOpOperands())
        if (!forwarded.contains(&operand))
          worklist.push_back(&operand);
    };
    queueOperands(op);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        queueOperands(block.getTerminator());
  }
}

void Slice::add(Operation *op) {
  visit(op);
  while (!worklist.empty()) {
    OpOperand *operand = worklist.pop_back_val();
    Value value = operand->get();
    operands.insert(operand);
    if (!values.insert(value).second)
      continue;
    Operation *owner = isa<OpResult>(value)
                           ? value.getDefiningOp()
                           : value.getParentBlock()->getParentOp();
    visit(owner);
    if (auto branch = dyn_cast<RegionBranchOpInterface>(owner)) {
      RegionBranchInverseSuccessorMapping sources;
      branch.getSuccessorInputOperandMapping(sources);
      llvm::append_range(worklist, sources.lookup(value));
    }
  }
}

void Slice::addControlOf(Operation *op) { add(op->getParentOp()); }

Operation *Slice::cloneShell(Operation &op, OpBuilder &builder,
                             IRMapping &mapping) const {
  SmallVector<Value> newOperands;
  for (OpOperand &operand : op.getOpOperands())
    newOperands.push_back(operands.contains(&operand)
                              ? mapping.lookup(operand.get())
                              : ub::PoisonOp::create(builder, op.getLoc(),
                                                     operand.get().getType()));
  Operation *copy = builder.cloneWithoutRegions(op, mapping);
  copy->setOperands(newOperands);
  return copy;
}

void Slice::clone(Block &block, OpBuilder &builder, IRMapping &mapping,
                  function_ref<bool(Operation *)> cloneOther) const {
  for (Operation &op : block.without_terminator()) {
    if (cloneOther(&op) || !contains(&op))
      continue;
    Operation *copy = cloneShell(op, builder, mapping);
    OpBuilder::InsertionGuard guard(builder);
    for (auto [from, to] : llvm::zip(op.getRegions(), copy->getRegions())) {
      for (Block &body : from) {
        Block *newBody = builder.createBlock(&to);
        for (Value argument : body.getArguments())
          mapping.map(argument, newBody->addArgument(argument.getType(),
                                                     argument.getLoc()));
        clone(body, builder, mapping, cloneOther);
        cloneShell(*body.getTerminator(), builder, mapping);
      }
    }
  }
}
