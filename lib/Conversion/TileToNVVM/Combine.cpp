//===- Combine.cpp - Reductions and scans ---------------------------------===//
//
// Both join runs of elements, one factor of the layout at a time, and keep each
// run's total in every thread that holds a part of it. A scan also adds to each
// element the totals of the runs before its own.
//
//===----------------------------------------------------------------------===//

#include "TileToNVVM/Movement.h"
#include "TileToNVVM/Packing.h"
#include "TileToNVVM/SharedMemory.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tilering/Analysis/Scratch.h"
#include "tilering/Layout/Factors.h"
#include "tilering/Layout/Movement.h"

using namespace mlir;
using namespace tilering;

using arith::CmpIPredicate;

/// One element of each source.
using Tuple = SmallVector<Value, 2>;

namespace {
class Combination {
public:
  template <typename CombineOp>
  Combination(ThreadBuilder &b, CombineOp op, Registers<CombineOp> operands)
      : b(b), combiner(*op.getBody()),
        layout(getLayoutOf(op.getSources().front())),
        isScan(isa<tile::ScanOp>(op)),
        plan(planCombination(layout, op.getDim(), isScan)),
        slotOffsets(getSlotOffsets(op.getSources().getTypes(), plan.numSlots)) {
    if constexpr (std::is_same_v<CombineOp, tile::ScanOp>)
      isReversed = op.getReverse();
    if (op.getScratch())
      scratch = emitAddress(b, operands.getScratch().front());
    for (int64_t reg : llvm::seq(layout.getSize(Axis::Register))) {
      for (ValueRange source : operands.getSources())
        runs[reg].total.push_back(source[reg]);
      runs[reg].registers = {reg};
      values.push_back(runs[reg].total);
    }
  }

  /// Returns, for each register of the sources, its total or its scanned value.
  SmallVector<Tuple> emit();

private:
  /// A thread's part of a run of elements.
  struct Run {
    Tuple total;
    SmallVector<int64_t> registers;
  };

  Tuple combine(const Tuple &first, const Tuple &second);
  Tuple select(Value condition, const Tuple &ifTrue, const Tuple &ifFalse);
  bool isCommutative();

  /// Puts `prefix` before the scanned values of `run`, if `condition` holds.
  void prepend(const Run &run, const Tuple &prefix, Value condition = {});

  void joinRegisters(const PlacedDigit &factor);
  void joinLanes(int64_t laneBit);
  void joinWarps(const CombinePlan::Step &step);

  ThreadBuilder &b;
  Block &combiner;
  const Layout &layout;
  bool isScan, isReversed = false;
  CombinePlan plan;
  SmallVector<int64_t> slotOffsets;
  Value scratch;
  /// By the lowest of their registers.
  std::map<int64_t, Run> runs;
  SmallVector<Tuple> values;
};
} // namespace

Tuple Combination::combine(const Tuple &first, const Tuple &second) {
  IRMapping mapping;
  mapping.map(combiner.getArguments(),
              llvm::concat<const Value>(first, second));
  for (Operation &op : combiner.without_terminator()) {
    // Fused with what one thread has computed, a total would differ from the
    // same total in another.
    using enum arith::FastMathFlags;
    auto copy = dyn_cast<arith::ArithFastMathInterface>(b.clone(op, mapping));
    if (auto flags = copy ? copy.getFastMathFlagsAttr() : nullptr)
      copy->setAttr(copy.getFastMathAttrName(),
                    b.getAttr<arith::FastMathFlagsAttr>(
                        bitEnumClear(flags.getValue(), contract | reassoc)));
  }
  return llvm::map_to_vector<2>(
      combiner.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

Tuple Combination::select(Value condition, const Tuple &ifTrue,
                          const Tuple &ifFalse) {
  Tuple selected;
  for (auto [first, second] : llvm::zip_equal(ifTrue, ifFalse))
    selected.push_back(arith::SelectOp::create(b, condition, first, second));
  return selected;
}

/// Returns true if the combiner is one commutative op of its two arguments.
bool Combination::isCommutative() {
  Operation &op = combiner.front();
  return combiner.getNumArguments() == 2 &&
         op.hasTrait<OpTrait::IsCommutative>() &&
         llvm::equal(op.getOperands(), combiner.getArguments()) &&
         llvm::equal(combiner.getTerminator()->getOperands(), op.getResults());
}

void Combination::prepend(const Run &run, const Tuple &prefix,
                          Value condition) {
  if (!isScan)
    return;
  for (int64_t reg : run.registers) {
    Tuple longer = combine(prefix, values[reg]);
    values[reg] = condition ? select(condition, longer, values[reg]) : longer;
  }
}

void Combination::joinRegisters(const PlacedDigit &factor) {
  std::map<int64_t, Run> joined;
  for (int64_t first : llvm::make_first_range(runs)) {
    if (first / factor.axisStride % factor.radix)
      continue;
    Run &whole = joined[first];
    for (int64_t turn : llvm::seq(factor.radix)) {
      int64_t digit = isReversed ? factor.radix - 1 - turn : turn;
      const Run &part = runs.at(first + digit * factor.axisStride);
      if (turn > 0)
        prepend(part, whole.total);
      whole.total = turn > 0 ? combine(whole.total, part.total) : part.total;
      llvm::append_range(whole.registers, part.registers);
    }
  }
  runs = std::move(joined);
}

void Combination::joinLanes(int64_t laneBit) {
  Value bit = emitI32(b, laneBit);
  Value digit = arith::AndIOp::create(b, b.getPlace().lane, bit);
  Value isLater = arith::CmpIOp::create(
      b, isReversed ? CmpIPredicate::eq : CmpIPredicate::ne, digit,
      emitI32(b, 0));
  for (Run &run : llvm::make_second_range(runs)) {
    Tuple other = llvm::map_to_vector<2>(run.total, [&](Value element) {
      return emitShuffle(b, element, bit, NVVM::ShflKind::bfly);
    });
    prepend(run, other, isLater);
    if (isCommutative()) {
      run.total = combine(run.total, other);
      continue;
    }
    // Both lanes must get the same bits.
    Tuple first = select(isLater, other, run.total);
    run.total = combine(first, select(isLater, run.total, other));
  }
}

void Combination::joinWarps(const CombinePlan::Step &step) {
  const PlacedDigit &factor = step.factor;
  ThreadPlace place = b.getPlace();
  SmallVector<int64_t> packedBits;
  int64_t numLanes = 1;
  for (int64_t bit = 1; bit < threadsPerWarp; bit *= 2)
    packedBits.push_back(
        step.laneMask & bit ? std::exchange(numLanes, 2 * numLanes) : 0);
  Value ownSlot = addWeighted(b, emitLinearMap(b, place.lane, packedBits),
                              place.warp, numLanes);
  auto emitPointer = [&](size_t source, Type type, size_t run, Value slot,
                         int64_t distance) {
    int64_t first =
        step.firstSlot + run * layout.getSize(Axis::Warp) * numLanes;
    Value start =
        emitOffset(b, scratch, b.getI8Type(), emitI32(b, slotOffsets[source]));
    return emitOffset(
        b, start, getStorageType(type),
        b.createOrFold<arith::AddIOp>(slot, emitI32(b, first + distance)));
  };

  {
    OpBuilder::InsertionGuard guard(b);
    Value copy =
        arith::AndIOp::create(b, place.lane, emitI32(b, ~step.laneMask));
    Value isFirst =
        arith::CmpIOp::create(b, CmpIPredicate::eq, copy, emitI32(b, 0));
    b.setInsertionPoint(
        scf::IfOp::create(b, isFirst, /*withElseRegion=*/false).thenYield());
    for (auto [index, run] : llvm::enumerate(llvm::make_second_range(runs))) {
      for (auto [source, element] : llvm::enumerate(run.total)) {
        Value pointer =
            emitPointer(source, element.getType(), index, ownSlot, 0);
        LLVM::StoreOp::create(b, toStorage(b, element), pointer);
      }
    }
  }
  tma::SyncOp::create(b, tma::Scope::Group);

  int64_t stride = factor.axisStride * numLanes;
  Value ownDigit = emitDigit(b, place.warp, factor.axisStride, factor.radix);
  Value firstSlot = addWeighted(b, ownSlot, ownDigit, -stride);

  // In a reduction, lanes that hold the same totals share the reading.
  int64_t radix = factor.radix;
  SmallVector<int64_t> sharingBits;
  for (int64_t bit = 1; bit < threadsPerWarp; bit *= 2) {
    if (isScan || radix % 2 || (step.laneMask & bit))
      continue;
    radix /= 2;
    sharingBits.push_back(bit);
    firstSlot = addWeighted(b, firstSlot, emitDigit(b, place.lane, bit, 2),
                            radix * stride);
  }

  for (auto [index, run] : llvm::enumerate(llvm::make_second_range(runs))) {
    Tuple total, prefix;
    for (int64_t turn : llvm::seq(radix)) {
      int64_t digit = isReversed ? factor.radix - 1 - turn : turn;
      if (isScan && turn > 0)
        prefix =
            turn == 1
                ? total
                : select(arith::CmpIOp::create(b, CmpIPredicate::eq, ownDigit,
                                               emitI32(b, digit)),
                         total, prefix);
      Tuple part;
      for (auto [source, element] : llvm::enumerate(run.total)) {
        Type type = element.getType();
        Value pointer =
            emitPointer(source, type, index, firstSlot, digit * stride);
        part.push_back(fromStorage(
            b, LLVM::LoadOp::create(b, getStorageType(type), pointer), type));
      }
      total = turn > 0 ? combine(total, part) : part;
    }
    Value opening = emitI32(b, isReversed ? factor.radix - 1 : 0);
    prepend(run, prefix,
            arith::CmpIOp::create(b, CmpIPredicate::ne, ownDigit, opening));
    run.total = total;
  }
  for (int64_t bit : sharingBits)
    joinLanes(bit);
}

SmallVector<Tuple> Combination::emit() {
  for (const CombinePlan::Step &step : plan.steps) {
    if (step.factor.axis == Axis::Register)
      joinRegisters(step.factor);
    else if (step.factor.axis == Axis::Lane)
      joinLanes(step.factor.axisStride);
    else
      joinWarps(step);
  }
  if (!isScan)
    for (const Run &run : llvm::make_second_range(runs))
      for (int64_t reg : run.registers)
        values[reg] = run.total;
  return values;
}

static Results gatherResults(ArrayRef<Tuple> tuples,
                             ArrayRef<int64_t> registers) {
  Results results(tuples.front().size());
  for (int64_t reg : registers)
    for (auto [result, element] : llvm::zip_equal(results, tuples[reg]))
      result.push_back(element);
  return results;
}

static Results lowerReduce(ThreadBuilder &b, tile::ReduceOp op,
                           Registers<tile::ReduceOp> operands) {
  SmallVector<Tuple> totals = Combination(b, op, operands).emit();
  const Layout *result = tile::getLayout(op.getType(0));
  if (!result)
    return gatherResults(totals, {0});

  // The first thread shows which register of the source has each total.
  SmallVector<int64_t> registers;
  for (int64_t reg : llvm::seq(result->getSize(Axis::Register))) {
    Coordinates element = result->apply({{reg}});
    element.insert(element.begin() + op.getDim(), 0);
    registers.push_back(
        getLayoutOf(op.getOperand(0)).locate(element)[Axis::Register]);
  }
  return gatherResults(totals, registers);
}

static Results lowerScan(ThreadBuilder &b, tile::ScanOp op,
                         Registers<tile::ScanOp> operands) {
  SmallVector<Tuple> values = Combination(b, op, operands).emit();
  return gatherResults(values, llvm::to_vector(llvm::seq(std::ssize(values))));
}

template <typename CombineOp>
static std::optional<StringRef> findFault(CombineOp op) {
  if (!getFactors(getLayoutOf(op.getOperand(0))))
    return "it has a layout that mixes coordinates";
  if constexpr (std::is_same_v<CombineOp, tile::ReduceOp>)
    if (const Layout *result = tile::getLayout(op.getType(0)))
      if (*result != getReducedLayout(op))
        return "it has a result that its threads do not hold";
  return findScratchFault(op);
}

void tilering::addCombineLowerings(Lowerings &lowerings) {
  lowerings.add(lowerReduce, findFault).add(lowerScan, findFault);
}
