//===- Movement.cpp - Elements that change places -------------------------===//

#include "TileToNVVM/Movement.h"

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/Packing.h"
#include "TileToNVVM/SharedMemory.h"
#include "tilering/Analysis/Scratch.h"
#include "tilering/Layout/Movement.h"

using namespace mlir;
using namespace tilering;

Value tilering::emitShuffle(ImplicitLocOpBuilder &b, Value element, Value lane,
                            NVVM::ShflKind kind) {
  Value allLanes = emitI32(b, -1), lastLane = emitI32(b, threadsPerWarp - 1);
  SmallVector<Value> words = packWords(b, element);
  for (Value &word : words)
    word =
        NVVM::ShflOp::create(b, word.getType(), allLanes, word, lane, lastLane,
                             kind, /*return_value_and_is_valid=*/nullptr);
  return unpackWords(b, words, element.getType(), 1).front();
}

static SmallVector<Value> pick(ValueRange registers, ArrayRef<int64_t> map) {
  return llvm::map_to_vector(map, [&](int64_t reg) { return registers[reg]; });
}

SmallVector<Value> tilering::emitTransit(ThreadBuilder &b, ValueRange registers,
                                         const Layout &from, const Layout &to,
                                         Value scratch) {
  Type element = registers.front().getType();
  auto [writer, reader, shared] =
      planTransit(from, to, getStorageBytes(element));
  SharedBuffer buffer{emitAddress(b, scratch), shared, element,
                      /*onlyVectors=*/true};
  emitWrite(b, pick(registers, *mapRegisters(from, writer)), buffer, writer,
            b.getPlace());
  tma::SyncOp::create(b, tma::Scope::Group);
  return pick(emitRead(b, buffer, reader, b.getPlace()),
              *mapRegisters(reader, to));
}

static SmallVector<Value> emitShuffles(ThreadBuilder &b, ValueRange registers,
                                       const Shuffle &shuffle) {
  Value self = b.getPlace().lane;
  Value base = emitLinearMap(b, self, shuffle.laneImages);
  SmallVector<int64_t> parities;
  for (size_t bit : llvm::seq(shuffle.laneImages.size()))
    parities.push_back(shuffle.choiceMask >> bit & 1);
  Value takesSecond = b.createOrFold<arith::TruncIOp>(
      b.getI1Type(), emitLinearMap(b, self, parities));

  return llvm::map_to_vector(shuffle.sources, [&](Shuffle::Source source) {
    Value lane =
        b.createOrFold<arith::XOrIOp>(base, emitI32(b, source.laneOffset));
    auto [first, second] = source.registers;
    Value value = emitShuffle(b, registers[first], lane, NVVM::ShflKind::idx);
    if (first == second)
      return value;
    Value other = emitShuffle(b, registers[second], lane, NVVM::ShflKind::idx);
    return Value(arith::SelectOp::create(b, takesSecond, other, value));
  });
}

template <typename OpT>
static Results lowerRenaming(ThreadBuilder &, OpT op, Registers<OpT> operands) {
  return {pick(operands.getSource(), *findRenaming(op))};
}

static Results lowerConvert(ThreadBuilder &b, tile::ConvertOp op,
                            Registers<tile::ConvertOp> operands) {
  const Layout &from = getLayoutOf(op.getSource()), &to = getLayoutOf(op);
  ValueRange registers = operands.getSource();
  if (op.getScratch())
    return {emitTransit(b, registers, from, to, operands.getScratch().front())};
  if (std::optional<SmallVector<int64_t>> renaming = findRenaming(op))
    return {pick(registers, *renaming)};
  return {emitShuffles(b, registers, *planShuffle(from, to))};
}

static Results lowerReshape(ThreadBuilder &b, tile::ReshapeOp op,
                            Registers<tile::ReshapeOp> operands) {
  if (!op.getScratch())
    return lowerRenaming(b, op, operands);
  Value address = emitAddress(b, operands.getScratch().front());
  auto getRowMajor = [&](RankedTensorType type) {
    auto order = llvm::to_vector(llvm::reverse(llvm::seq(type.getRank())));
    return SharedBuffer{address, SharedTile{type.getShape(), order}.getLayout(),
                        type.getElementType()};
  };
  emitWrite(b, operands.getSource(), getRowMajor(op.getSource().getType()),
            getLayoutOf(op.getSource()), b.getPlace());
  tma::SyncOp::create(b, tma::Scope::Group);
  return {
      emitRead(b, getRowMajor(op.getType()), getLayoutOf(op), b.getPlace())};
}

/// Returns a buffer from which a tile can be read in `layout`.
static SharedBuffer getBufferFor(ThreadBuilder &b, const Layout &layout,
                                 Type element, Value scratch) {
  return {emitAddress(b, scratch),
          planTransit(layout, layout, getStorageBytes(element)).shared, element,
          /*onlyVectors=*/true};
}

/// Writes the elements of a tile that fall within `buffer` when they are moved
/// by `shifts`.
static void emitPaste(ThreadBuilder &b, ValueRange registers,
                      const Layout &layout, const SharedBuffer &buffer,
                      ValueRange shifts) {
  Value isOwner = emitIsOwner(b, layout, b.getPlace());
  ElementEmitter elements(b, layout, b.getPlace());
  for (auto [reg, value] : llvm::enumerate(registers)) {
    SmallVector<Value> element = elements.emit(reg);
    Value isWanted = isOwner;
    for (auto [coordinate, shift, extent] :
         llvm::zip_equal(element, shifts, buffer.layout.getShape())) {
      coordinate = b.createOrFold<arith::AddIOp>(coordinate, shift);
      Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::ult,
                                         coordinate, emitI32(b, extent));
      isWanted = b.createOrFold<arith::AndIOp>(fits, isWanted);
    }
    emitStoreIf(b, isWanted, buffer.emitPointer(b, element), value);
  }
}

static Results lowerExtract(ThreadBuilder &b, tile::ExtractOp op,
                            Registers<tile::ExtractOp> operands) {
  if (!op.getScratch())
    return lowerRenaming(b, op, operands);
  const Layout &source = getLayoutOf(op.getSource());
  const Layout *layout = tile::getLayout(op.getType());
  Layout part = layout ? *layout : getScalarLayout(op, source.getRank());
  SmallVector<Value> shifts;
  for (auto [offset, extent, whole] : llvm::zip_equal(
           operands.getOffsets(), part.getShape(), source.getShape())) {
    Value clamped = b.createOrFold<arith::MaxSIOp>(
        offset.front(), arith::ConstantIndexOp::create(b, 0));
    clamped = b.createOrFold<arith::MinSIOp>(
        clamped, arith::ConstantIndexOp::create(b, whole - extent));
    clamped = b.createOrFold<arith::IndexCastOp>(b.getI32Type(), clamped);
    shifts.push_back(b.createOrFold<arith::SubIOp>(emitI32(b, 0), clamped));
  }

  SharedBuffer buffer =
      getBufferFor(b, part, getElementTypeOrSelf(op.getType()),
                   operands.getScratch().front());
  emitPaste(b, operands.getSource(), source, buffer, shifts);
  tma::SyncOp::create(b, tma::Scope::Group);
  return {emitRead(b, buffer, part, b.getPlace())};
}

static Results lowerConcat(ThreadBuilder &b, tile::ConcatOp op,
                           Registers<tile::ConcatOp> operands) {
  if (!op.getScratch()) {
    SmallVector<Value> all;
    for (ValueRange registers : operands.getSources())
      llvm::append_range(all, registers);
    return {pick(all, *findRenaming(op))};
  }

  SharedBuffer buffer =
      getBufferFor(b, getLayoutOf(op), op.getType().getElementType(),
                   operands.getScratch().front());
  SmallVector<Value> shifts(op.getType().getRank(), emitI32(b, 0));
  int64_t start = 0;
  for (auto [source, registers] :
       llvm::zip_equal(op.getSources(), operands.getSources())) {
    shifts[op.getDim()] = emitI32(b, start);
    emitPaste(b, registers, getLayoutOf(source), buffer, shifts);
    start += getLayoutOf(source).getShape()[op.getDim()];
  }
  tma::SyncOp::create(b, tma::Scope::Group);
  return {emitRead(b, buffer, getLayoutOf(op), b.getPlace())};
}

template <typename OpT>
static std::optional<StringRef> movesElements(OpT op) {
  if (!findRenaming(op))
    return "it moves elements between threads";
  return std::nullopt;
}

std::optional<StringRef>
tilering::findScratchFault(tile::ScratchOpInterface op) {
  if (!op.getScratch() && needsScratch(op))
    return "it needs a buffer";
  if (op.getScratch() &&
      op.getScratch().getType().getNumBytes() < getScratchBytes(op))
    return "it has too small a buffer";
  return std::nullopt;
}

void tilering::addMovementLowerings(Lowerings &lowerings) {
  lowerings.add(lowerRenaming<tile::BroadcastOp>, movesElements)
      .add(lowerRenaming<tile::PermuteOp>, movesElements)
      .add(lowerConcat, lacksScratch)
      .add(lowerConvert, lacksScratch)
      .add(lowerExtract, lacksScratch)
      .add(lowerReshape, lacksScratch);
}
