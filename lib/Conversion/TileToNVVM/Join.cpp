//===- Join.cpp - Sums across blocks --------------------------------------===//
//
// Every block has the same layout, so a part lies in the workspace in the order
// of its threads' registers, and each access is a coalesced vector.
//
//===----------------------------------------------------------------------===//

#include "TileToNVVM/Packing.h"
#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;

using tile::JoinOp;

static constexpr int64_t vectorElements = 4;
static constexpr int64_t vectorBytes = vectorElements * sizeof(int32_t);

namespace {
class Join {
public:
  Join(ThreadBuilder &b, JoinOp op, Registers<JoinOp> operands);

  void emitStore(Value part, ValueRange registers);
  /// Counts this block's part, and returns to all threads whether it was the
  /// last.
  Value emitArrival();
  SmallVector<Value> emitTotal(size_t numRegisters);

private:
  Value emitStart(Value part);
  Value emitPointer(Value start, size_t reg) {
    return emitOffset(b, start, vector,
                      emitI32(b, reg / vectorElements * numThreads));
  }

  ThreadBuilder &b;
  JoinOp op;
  ThreadGroupOpInterface group;
  int64_t numThreads;
  VectorType vector;
  Value workspace, number, numParts, thread;
};
} // namespace

Join::Join(ThreadBuilder &b, JoinOp op, Registers<JoinOp> operands)
    : b(b), op(op), group(getThreadGroup(op)),
      numThreads(group.getNumWarps() * threadsPerWarp),
      vector(
          VectorType::get(vectorElements, getElementTypeOrSelf(op.getTotal()))),
      workspace(operands.getWorkspace().front()),
      number(operands.getSum().front()), numParts(operands.getParts().front()) {
  ThreadPlace place = b.getPlace();
  thread = arith::AddIOp::create(
      b, arith::MulIOp::create(b, place.warp, emitI32(b, threadsPerWarp)),
      place.lane);
}

/// Returns the thread's first vector in one part of this sum.
Value Join::emitStart(Value part) {
  Value slot = arith::AddIOp::create(
      b, arith::MulIOp::create(b, number, numParts), part);
  Value parts =
      emitOffset(b, workspace, b.getI8Type(), emitI32(b, JoinOp::counterBytes));
  Type whole = LLVM::LLVMArrayType::get(b.getI8Type(), op.getPartBytes());
  return emitOffset(b, emitOffset(b, parts, whole, slot), vector, thread);
}

void Join::emitStore(Value part, ValueRange registers) {
  SmallVector<Value> padded(registers);
  padded.resize(llvm::alignTo(padded.size(), vectorElements), padded.front());
  Value start = emitStart(part);
  for (size_t reg = 0; reg < padded.size(); reg += vectorElements)
    LLVM::StoreOp::create(
        b, packVector(b, ArrayRef(padded).slice(reg, vectorElements)),
        emitPointer(start, reg), vectorBytes);
}

Value Join::emitArrival() {
  tma::SyncOp::create(b, tma::Scope::Group);
  Value isFirst =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, thread, emitI32(b, 0));
  auto count = [&](OpBuilder &, Location) {
    auto fence = [&] {
      LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acq_rel, "device");
    };
    Value one = emitI32(b, 1);
    fence();
    Value before = LLVM::AtomicRMWOp::create(
        b, LLVM::AtomicBinOp::add,
        emitOffset(b, workspace, b.getI32Type(), number), one,
        LLVM::AtomicOrdering::monotonic, "device");
    fence();
    Value isLast =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                              arith::AddIOp::create(b, before, one), numParts);
    scf::YieldOp::create(b, isLast);
  };
  Value vote = scf::IfOp::create(b, isFirst, count, [&](OpBuilder &, Location) {
                 scf::YieldOp::create(b, isFirst);
               }).getResult(0);
  Value barrier = b.createOrFold<arith::AddIOp>(
      b.getPlace().instance, emitI32(b, group.getFirstBarrier()));
  Value isLast = LLVM::CallIntrinsicOp::create(
                     b, b.getI1Type(),
                     b.getStringAttr("llvm.nvvm.barrier.cta.red.or.count"),
                     {barrier, emitI32(b, numThreads), vote})
                     .getResults();
  return arith::TruncIOp::create(
      b, b.getI1Type(),
      emitUniform(b, arith::ExtUIOp::create(b, b.getI32Type(), isLast)));
}

SmallVector<Value> Join::emitTotal(size_t numRegisters) {
  auto addPart = [&](OpBuilder &, Location, Value part, ValueRange sums) {
    Value start = emitStart(part);
    SmallVector<Value> next, terms;
    for (auto [reg, sum] : llvm::enumerate(sums)) {
      if (reg % vectorElements == 0)
        terms =
            unpackVector(b,
                         LLVM::LoadOp::create(
                             b, vector, emitPointer(start, reg), vectorBytes),
                         sum.getType());
      Value term = terms[reg % vectorElements];
      next.push_back(sum.getType().isF32()
                         ? arith::AddFOp::create(b, sum, term).getResult()
                         : arith::AddIOp::create(b, sum, term).getResult());
    }
    scf::YieldOp::create(b, next);
  };
  Value one = emitI32(b, 1);
  SmallVector<Value> zeros(
      numRegisters,
      arith::ConstantOp::create(b, b.getZeroAttr(vector.getElementType())));
  return scf::ForOp::create(b, emitI32(b, 0), numParts, one, zeros, addPart)
      .getResults();
}

static Results lowerJoin(ThreadBuilder &b, JoinOp op,
                         Registers<JoinOp> operands) {
  Join join(b, op, operands);
  ValueRange partial = operands.getPartial();
  join.emitStore(operands.getPart().front(), partial);
  Value isLast = join.emitArrival();
  auto branch = scf::IfOp::create(
      b, isLast,
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(b, join.emitTotal(partial.size()));
      },
      [&](OpBuilder &, Location) { scf::YieldOp::create(b, partial); });
  return {branch.getResults(), {isLast}};
}

static std::optional<StringRef> findFault(JoinOp op) {
  if (!op.getWorkspace())
    return "it has no workspace; run --tile-bind-launch first";
  return std::nullopt;
}

void tilering::addJoinLowerings(Lowerings &lowerings) {
  lowerings.add(lowerJoin, findFault);
}
