//===- Mma.cpp - Lowering products ----------------------------------------===//

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/Packing.h"
#include "TileToNVVM/SharedMemory.h"
#include "TileToNVVM/WarpgroupMma.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/MmaTiling.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tilering;

using tile::getElementOf;
using tile::MmaOp;
using tile::MmaUnit;

//===----------------------------------------------------------------------===//
// By warps
//===----------------------------------------------------------------------===//

namespace {
/// The fragments of an operand, in registers or in shared memory.
class Fragments {
public:
  Fragments(ThreadBuilder &b, OpOperand &operand, ValueRange converted)
      : b(b), registers(converted),
        size((operand.getOperandNumber() == 0 ? 16 : 8) /
             cast<MmaOp>(operand.getOwner()).getOperandBytes()) {
    if (isa<tma::ViewType>(operand.get().getType()))
      mover.emplace(b, SharedBuffer::of(b, converted.front()),
                    getOperandLayout(operand), b.getPlace(), Direction::Read);
  }

  /// Returns the words of a fragment, in the type that NVVM wants of them.
  SmallVector<Value> get(int64_t index) {
    SmallVector<Value> &words = cache[index];
    if (!words.empty())
      return words;
    SmallVector<Value> elements;
    for (int64_t reg : llvm::seq(index * size, (index + 1) * size))
      elements.push_back(mover ? mover->read(reg) : registers[reg]);
    // Unlike `wgmma`, `mma.sync` does not say what it makes of plain f32 bits.
    for (Value &element : elements)
      if (element.getType().isF32())
        element = NVVM::ConvertFloatToTF32Op::create(b, b.getI32Type(), element,
                                                     NVVM::FPRoundingMode::RZ);
    words = packWords(b, elements);
    if (Type element = elements.front().getType(); element.isF16())
      for (Value &word : words)
        word =
            b.createOrFold<LLVM::BitcastOp>(VectorType::get(2, element), word);
    return words;
  }

private:
  ThreadBuilder &b;
  ValueRange registers;
  int64_t size;
  std::optional<SharedMover> mover;
  DenseMap<int64_t, SmallVector<Value>> cache;
};
} // namespace

static Value emitMmaSync(ThreadBuilder &b, MmaOp op, ValueRange lhs,
                         ValueRange rhs, ValueRange sums) {
  Type element = getElementOf(op.getLhs());
  if (element.isFloat(8)) { // NVVM's op has no form for these.
    auto getName = [](Value operand) {
      return isa<Float8E5M2Type>(getElementOf(operand)) ? "e5m2" : "e4m3";
    };
    std::string name =
        llvm::formatv("llvm.nvvm.mma.m16n8k32.row.col.f32.{0}.{1}.f32",
                      getName(op.getLhs()), getName(op.getRhs()));
    return LLVM::CallIntrinsicOp::create(
               b, getStructOf(sums), b.getStringAttr(name),
               llvm::to_vector(llvm::concat<Value>(lhs, rhs, sums)))
        .getResults();
  }

  using enum NVVM::MMATypes;
  auto type = b.getAttr<NVVM::MMATypesAttr>(element.isF16()    ? f16
                                            : element.isBF16() ? bf16
                                            : element.isF32()  ? tf32
                                                               : s8);
  auto shape = b.getAttr<NVVM::MMAShapeAttr>(
      WarpMmaTiling::instructionM, WarpMmaTiling::instructionN,
      instructionKBytes / op.getOperandBytes());
  auto overflow =
      element.isInteger()
          ? b.getAttr<NVVM::MMAIntOverflowAttr>(NVVM::MMAIntOverflow::wrapped)
          : nullptr;
  return NVVM::MmaOp::create(b, getStructOf(sums), shape, /*b1Op=*/nullptr,
                             overflow, NVVM::MMALayout::row,
                             NVVM::MMALayout::col, type, type, lhs, rhs, sums);
}

static SmallVector<Value> emitWarpMma(ThreadBuilder &b, MmaOp op,
                                      Registers<MmaOp> operands) {
  Fragments lhs(b, op.getLhsMutable(), operands.getLhs());
  Fragments rhs(b, op.getRhsMutable(), operands.getRhs());
  WarpMmaTiling tiling = getWarpTiling(op);
  int64_t stepsM = tiling.getStepsM(), stepsN = tiling.getStepsN();
  SmallVector<Value> sums(operands.getAccumulator());
  for (int64_t k :
       llvm::seq(op.getDepth() * op.getOperandBytes() / instructionKBytes)) {
    for (int64_t m : llvm::seq(stepsM)) {
      SmallVector<Value> rows = lhs.get(k * stepsM + m);
      for (int64_t n : llvm::seq(stepsN)) {
        auto sum = MutableArrayRef(sums).slice((m * stepsN + n) * 4, 4);
        Value next = emitMmaSync(b, op, rows, rhs.get(k * stepsN + n), sum);
        llvm::copy(unpackStruct(b, next), sum.begin());
      }
    }
  }
  return sums;
}

//===----------------------------------------------------------------------===//
// By threads
//===----------------------------------------------------------------------===//

/// Returns an element of an operand in the type of the sums.
static Value widen(ThreadBuilder &b, MmaOp op, Value element) {
  Type type = op.getType().getElementType();
  if (op.getTf32()) {
    constexpr int32_t tf32Bits = -(1 << 13);
    Value bits = arith::BitcastOp::create(b, b.getI32Type(), element);
    return arith::BitcastOp::create(
        b, type, arith::AndIOp::create(b, bits, emitI32(b, tf32Bits)));
  }
  if (element.getType() == type)
    return element;
  if (type.isInteger())
    return arith::ExtSIOp::create(b, type, element);
  return arith::ExtFOp::create(b, type, element);
}

static Value emitMultiplyAdd(ThreadBuilder &b, Value lhs, Value rhs,
                             Value sum) {
  if (!sum.getType().isInteger())
    return LLVM::FMAOp::create(b, lhs, rhs, sum);
  return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
}

static SmallVector<Value> emitThreadMma(ThreadBuilder &b, MmaOp op,
                                        Registers<MmaOp> operands) {
  const Layout &layout = getLayoutOf(op);
  ElementEmitter elements(b, layout, b.getPlace());
  std::array buffers = {SharedBuffer::of(b, operands.getLhs().front()),
                        SharedBuffer::of(b, operands.getRhs().front())};

  auto emitStep = [&](OpBuilder &, Location, Value k, ValueRange sums) {
    // Registers in one row, or in one column, share a factor.
    std::array<DenseMap<int64_t, Value>, 2> factors;
    auto getFactor = [&](int64_t side, int64_t reg) {
      Value &factor = factors[side][layout.apply({{reg}})[side]];
      if (!factor) {
        SmallVector<Value> element = elements.emit(reg);
        element[1 - side] = k;
        factor = widen(b, op, buffers[side].emitLoad(b, element));
      }
      return factor;
    };
    SmallVector<Value> next;
    for (auto [reg, sum] : llvm::enumerate(sums)) {
      Value lhs = getFactor(0, reg);
      next.push_back(emitMultiplyAdd(b, lhs, getFactor(1, reg), sum));
    }
    scf::YieldOp::create(b, next);
  };
  Value zero = emitI32(b, 0), one = emitI32(b, 1);
  return scf::ForOp::create(b, zero, emitI32(b, op.getDepth()), one,
                            operands.getAccumulator(), emitStep)
      .getResults();
}

//===----------------------------------------------------------------------===//
// The ops
//===----------------------------------------------------------------------===//

static Results lowerMma(ThreadBuilder &b, MmaOp op, Registers<MmaOp> operands) {
  switch (*op.getUnit()) {
  case MmaUnit::Thread:
    return {emitThreadMma(b, op, operands)};
  case MmaUnit::Warp:
    return {emitWarpMma(b, op, operands)};
  case MmaUnit::Warpgroup:
    return {emitWarpgroupMma(b, op, operands)};
  }
  llvm_unreachable("unknown unit");
}

static std::optional<StringRef> findProductFault(MmaOp op) {
  if (!op.getUnit())
    return "it has no unit";
  bool byWarpgroup = op.getUnit() == MmaUnit::Warpgroup;
  if (byWarpgroup && findWarpgroupObstacle(op))
    return findWarpgroupObstacle(op);
  for (OpOperand &operand : llvm::reverse(op->getOpOperands().take_front(2)))
    if (const Layout *layout = tile::getLayout(operand.get().getType()))
      if (op.getUnit() == MmaUnit::Thread ||
          (byWarpgroup && operand.getOperandNumber() == 1) ||
          *layout != getOperandLayout(operand))
        return "it has an operand that does not suit its unit";
  if (op.getUnit() != MmaUnit::Thread &&
      getLayoutOf(op) != (byWarpgroup ? getWarpgroupTiling(op).getAccumulator()
                                      : getWarpTiling(op).getAccumulator()))
    return "it has an accumulator that does not suit its unit";
  return std::nullopt;
}

static Results lowerWait(ThreadBuilder &b, tile::MmaWaitOp op,
                         Registers<tile::MmaWaitOp> operands) {
  return {emitWgmmaWait(b, operands.getAccumulator(), op.getPending())};
}

static std::optional<StringRef> findWaitFault(tile::MmaWaitOp op) {
  if (!op->getParentOfType<tile::KernelOp>().requireChip()->hasWarpgroupMma)
    return "the target has no wgmma";
  return std::nullopt;
}

void tilering::addMmaLowerings(Lowerings &lowerings) {
  lowerings.add(lowerMma, findProductFault).add(lowerWait, findWaitFault);
}
