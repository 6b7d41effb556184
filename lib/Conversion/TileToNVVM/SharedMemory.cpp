//===- SharedMemory.cpp - Moving tiles to and from shared memory ----------===//

#include "TileToNVVM/SharedMemory.h"

#include "TileToNVVM/Packing.h"
#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Analysis/Scratch.h"

using namespace mlir;
using namespace tilering;

using Kind = SharedAccess::Kind;

Value tilering::emitAddress(ImplicitLocOpBuilder &b, Value view) {
  return UnrealizedConversionCastOp::create(
             b, getSharedPointerType(b.getContext()), view)
      .getResult(0);
}

SharedBuffer SharedBuffer::of(ImplicitLocOpBuilder &b, Value view) {
  auto type = cast<tma::ViewType>(view.getType());
  return {emitAddress(b, view), type.getSharedTile().getLayout(),
          type.getElementType()};
}

Value SharedBuffer::emitPointer(ImplicitLocOpBuilder &b,
                                ValueRange element) const {
  return emitOffset(b, address, getStorageType(elementType),
                    emitLocate(b, layout, element));
}

Value SharedBuffer::emitLoad(ImplicitLocOpBuilder &b,
                             ValueRange element) const {
  Value stored = LLVM::LoadOp::create(b, getStorageType(elementType),
                                      emitPointer(b, element));
  return fromStorage(b, stored, elementType);
}

SharedMover::SharedMover(ImplicitLocOpBuilder &b, SharedBuffer tile,
                         const Layout &layout, const ThreadPlace &place,
                         Direction direction)
    : b(b), buffer(std::move(tile)),
      access(planSharedAccess(layout, buffer.layout,
                              getStorageBytes(buffer.elementType), direction,
                              buffer.onlyVectors)),
      elements(b, access.pointers, place), pointers(access.addresses.size()),
      registers(layout.getSize(Axis::Register)) {}

Value SharedMover::emitPointer(int64_t instruction) {
  if (pointers[instruction])
    return pointers[instruction];
  auto [anchor, offset] = access.addresses[instruction];
  if (anchor == instruction)
    return pointers[anchor] = buffer.emitPointer(b, elements.emit(anchor));
  Value start = emitPointer(anchor);
  return emitOffset(b, start, getStorageType(buffer.elementType),
                    emitI32(b, offset));
}

static NVVM::MMALayout getMatrixLayout(Kind kind) {
  return kind == Kind::Matrix ? NVVM::MMALayout::row : NVVM::MMALayout::col;
}

static NVVM::LdStMatrixShapeAttr getMatrixShape(Builder &builder) {
  return builder.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8);
}

Value SharedMover::read(int64_t reg) {
  if (registers[reg])
    return registers[reg];
  Value pointer = emitPointer(reg / access.width);
  Type element = buffer.elementType;
  int64_t bytes = access.width * getStorageBytes(element);
  Value *run = &registers[reg - reg % access.width];

  if (access.kind == Kind::Vector) {
    Value vector = LLVM::LoadOp::create(
        b, VectorType::get(access.width, getStorageType(element)), pointer,
        bytes);
    llvm::copy(unpackVector(b, vector, element), run);
    return registers[reg];
  }
  SmallVector<Type> words(bytes / sizeof(int32_t), b.getI32Type());
  Value matrices = NVVM::LdMatrixOp::create(
      b, words.size() == 1 ? words.front() : getStructOf(words), pointer,
      words.size(), getMatrixLayout(access.kind), getMatrixShape(b),
      NVVM::LdStMatrixEltType::B16);
  llvm::copy(unpackWords(b, unpackStruct(b, matrices), element, access.width),
             run);
  return registers[reg];
}

void SharedMover::write(ValueRange values) {
  for (int64_t instruction : llvm::seq(access.addresses.size())) {
    Value pointer = emitPointer(instruction);
    ValueRange run = values.slice(instruction * access.width, access.width);
    if (access.kind == Kind::Vector)
      LLVM::StoreOp::create(b, packVector(b, run), pointer,
                            access.width * getStorageBytes(buffer.elementType));
    else
      NVVM::StMatrixOp::create(b, pointer, packWords(b, run),
                               getMatrixLayout(access.kind), getMatrixShape(b),
                               NVVM::LdStMatrixEltType::B16);
  }
}

SmallVector<Value> tilering::emitRead(ImplicitLocOpBuilder &b,
                                      const SharedBuffer &buffer,
                                      const Layout &layout,
                                      const ThreadPlace &place) {
  SharedMover mover(b, buffer, layout, place, Direction::Read);
  return llvm::map_to_vector(llvm::seq(layout.getSize(Axis::Register)),
                             [&](int64_t reg) { return mover.read(reg); });
}

void tilering::emitWrite(ImplicitLocOpBuilder &b, ValueRange registers,
                         const SharedBuffer &buffer, const Layout &layout,
                         const ThreadPlace &place) {
  OpBuilder::InsertionGuard guard(b);
  enterIfOwner(b, layout, place);
  SharedMover(b, buffer, layout, place, Direction::Write).write(registers);
}

static Results lowerRead(ThreadBuilder &b, tile::ReadOp op,
                         Registers<tile::ReadOp> operands) {
  return {emitRead(b, SharedBuffer::of(b, operands.getView().front()),
                   getLayoutOf(op), b.getPlace())};
}

static Results lowerReadElement(ThreadBuilder &b, tile::ReadElementOp,
                                Registers<tile::ReadElementOp> operands) {
  SmallVector<Value> element;
  for (ValueRange index : operands.getIndices())
    element.push_back(
        arith::IndexCastUIOp::create(b, b.getI32Type(), index.front()));
  return {
      {SharedBuffer::of(b, operands.getView().front()).emitLoad(b, element)}};
}

static Results lowerWrite(ThreadBuilder &b, tile::WriteOp op,
                          Registers<tile::WriteOp> operands) {
  emitWrite(b, operands.getTile(),
            SharedBuffer::of(b, operands.getView().front()),
            getLayoutOf(op.getTile()), b.getPlace());
  return {};
}

void tilering::addSharedMemoryLowerings(Lowerings &lowerings) {
  lowerings.add(lowerRead).add(lowerReadElement).add(lowerWrite);
}
