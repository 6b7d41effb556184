//===- SharedMemory.cpp - Registers to and from a view --------------------===//

#include "TileToNVVM/SharedMemory.h"

#include "TileToNVVM/LayoutEmitter.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Layout/SharedAccess.h"

using namespace mlir;
using namespace tilering;
using Kind = SharedAccess::Kind;

Value tilering::emitAddress(ImplicitLocOpBuilder &b, Value view) {
  return UnrealizedConversionCastOp::create(
             b, getSharedPointerType(b.getContext()), view)
      .getResult(0);
}

Value tilering::packVector(ImplicitLocOpBuilder &b, ValueRange elements) {
  Value vector = LLVM::PoisonOp::create(
      b, VectorType::get(elements.size(), elements.front().getType()));
  for (auto [index, element] : llvm::enumerate(elements))
    vector =
        LLVM::InsertElementOp::create(b, vector, element, emitI32(b, index));
  return vector;
}

static void unpackVector(ImplicitLocOpBuilder &b, Value vector,
                         SmallVectorImpl<Value> &elements) {
  for (int64_t index :
       llvm::seq(cast<VectorType>(vector.getType()).getDimSize(0)))
    elements.push_back(
        LLVM::ExtractElementOp::create(b, vector, emitI32(b, index)));
}

Type tilering::getStructOf(TypeRange fields) {
  return LLVM::LLVMStructType::getLiteral(fields.front().getContext(),
                                          llvm::to_vector(fields));
}

Value tilering::packStruct(ImplicitLocOpBuilder &b, ValueRange fields) {
  Value packed = LLVM::PoisonOp::create(b, getStructOf(fields));
  for (auto [index, field] : llvm::enumerate(fields))
    packed = LLVM::InsertValueOp::create(b, packed, field, index);
  return packed;
}

SmallVector<Value> tilering::unpackStruct(ImplicitLocOpBuilder &b,
                                          Value packed) {
  auto type = dyn_cast<LLVM::LLVMStructType>(packed.getType());
  if (!type)
    return {packed};
  SmallVector<Value> fields;
  for (int64_t index : llvm::seq(type.getBody().size()))
    fields.push_back(LLVM::ExtractValueOp::create(b, packed, index));
  return fields;
}

/// Calls `emit` with the plan, the number and the address of each instruction.
static void forEachInstruction(
    ImplicitLocOpBuilder &b, Value view, const Layout &layout,
    const ThreadPlace &place, Direction direction,
    function_ref<void(const SharedAccess &, int64_t, Value)> emit) {
  auto type = cast<tma::ViewType>(view.getType());
  Layout shared = type.getSharedTile().getLayout();
  SharedAccess access =
      planSharedAccess(layout, shared, type.getElementBytes(), direction);

  Value base = emitAddress(b, view);
  ElementEmitter elements(b, access.pointers, place);
  SmallVector<Value> addresses;
  for (auto [index, address] : llvm::enumerate(access.addresses)) {
    bool isAnchor = address.anchor == static_cast<int64_t>(index);
    addresses.push_back(emitOffset(
        b, isAnchor ? base : addresses[address.anchor], type.getElementType(),
        isAnchor ? emitLocate(b, shared, elements.emit(index))
                 : emitI32(b, address.offset)));
    emit(access, index, addresses.back());
  }
}

static NVVM::MMALayout getMatrixLayout(Kind kind) {
  return kind == Kind::Matrix ? NVVM::MMALayout::row : NVVM::MMALayout::col;
}

static NVVM::LdStMatrixShapeAttr getMatrixShape(Builder &builder) {
  return builder.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8);
}

SmallVector<Value> tilering::emitRead(ImplicitLocOpBuilder &b, Value view,
                                      const Layout &layout,
                                      const ThreadPlace &place) {
  auto type = cast<tma::ViewType>(view.getType());
  Type element = type.getElementType();
  SmallVector<Value> registers;
  auto read = [&](const SharedAccess &access, int64_t, Value address) {
    if (access.kind == Kind::Vector) {
      Value vector =
          LLVM::LoadOp::create(b, VectorType::get(access.width, element),
                               address, access.width * type.getElementBytes());
      return unpackVector(b, vector, registers);
    }
    SmallVector<Type> words(access.width / 2, b.getI32Type());
    Value matrices = NVVM::LdMatrixOp::create(
        b, words.size() == 1 ? words.front() : getStructOf(words), address,
        words.size(), getMatrixLayout(access.kind), getMatrixShape(b),
        NVVM::LdStMatrixEltType::B16);
    for (Value word : unpackStruct(b, matrices))
      unpackVector(
          b, LLVM::BitcastOp::create(b, VectorType::get(2, element), word),
          registers);
  };
  forEachInstruction(b, view, layout, place, Direction::Read, read);
  return registers;
}

void tilering::emitWrite(ImplicitLocOpBuilder &b, ValueRange registers,
                         Value view, const Layout &layout,
                         const ThreadPlace &place) {
  int64_t elementBytes = cast<tma::ViewType>(view.getType()).getElementBytes();
  auto write = [&](const SharedAccess &access, int64_t index, Value address) {
    ValueRange run = registers.slice(index * access.width, access.width);
    if (access.kind == Kind::Vector) {
      LLVM::StoreOp::create(b, packVector(b, run), address,
                            access.width * elementBytes);
      return;
    }
    SmallVector<Value> words;
    for (; !run.empty(); run = run.drop_front(2))
      words.push_back(LLVM::BitcastOp::create(
          b, b.getI32Type(), packVector(b, run.take_front(2))));
    NVVM::StMatrixOp::create(b, address, words, getMatrixLayout(access.kind),
                             getMatrixShape(b), NVVM::LdStMatrixEltType::B16);
  };
  OpBuilder::InsertionGuard guard(b);
  enterIfOwner(b, layout, place);
  forEachInstruction(b, view, layout, place, Direction::Write, write);
}
