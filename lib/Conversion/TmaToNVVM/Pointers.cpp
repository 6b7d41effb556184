//===- Pointers.cpp - Pointers and their carriers -------------------------===//

#include "TmaToNVVM/InlinePtx.h"
#include "TmaToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

Value Emitter::narrow(Value index) {
  return createOrFold<arith::IndexCastOp>(getI32Type(), index);
}

Value Emitter::addBytes(Value pointer, int64_t bytes) {
  return bytes ? emitOffset(*this, pointer, getI8Type(), emitI32(*this, bytes))
               : pointer;
}

static Value addStrides(Emitter &b, Value pointer, Value count,
                        int64_t stride) {
  return emitOffset(b, pointer, b.getI8Type(),
                    b.createOrFold<arith::MulIOp>(count, emitI32(b, stride)));
}

//===----------------------------------------------------------------------===//
// Origins
//===----------------------------------------------------------------------===//

/// Returns the address of the variable that `op` points into. Once an elected
/// thread names a variable in a loop, ptxas takes its address not to be
/// uniform, so a kernel or a role names it only at its start.
static Value emitVariable(Emitter &b, Operation *op) {
  LLVM::GlobalOp variable = b.state.variables.declareFor(op);
  Operation *scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  if (!isa<ThreadGroupOpInterface>(scope))
    return LLVM::AddressOfOp::create(b, variable);
  Value &address = b.state.addresses[{scope, variable}];
  if (!address) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&scope->getRegion(0).front());
    address = emitOpaqueCopy(b, LLVM::AddressOfOp::create(b, variable));
  }
  return address;
}

static Values lowerAlloc(Emitter &b, AllocOp op, AllocOp::Adaptor) {
  Value pointer = b.addBytes(emitVariable(b, op), op.getOffset().value_or(0));
  if (ThreadGroupOpInterface group = getThreadGroup(op);
      group && group.getNumInstances() > 1)
    pointer = addStrides(b, pointer, b.state.places.get(b, op).instance,
                         op.getInstanceStride());
  return {pointer};
}

static Values lowerDealloc(Emitter &, DeallocOp, DeallocOp::Adaptor) {
  return {};
}

static Values lowerDynamicShared(Emitter &b, DynamicSharedOp op,
                                 DynamicSharedOp::Adaptor adaptor) {
  Value start = b.addBytes(emitVariable(b, op), op.getBase().value_or(0));
  return {op.getBytes() ? addStrides(b, start, b.narrow(adaptor.getBytes()), 1)
                        : start};
}

static Values lowerAlloca(Emitter &b, AllocaOp op, AllocaOp::Adaptor) {
  b.setInsertionPointToStart(
      &op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()
           ->getRegion(0)
           .front());
  Type element = op.getType().getElementType();
  Value count =
      LLVM::ConstantOp::create(b, b.getI32Type(), op.getCount().value_or(1));
  return {LLVM::AllocaOp::create(b, b.convert(op.getType()),
                                 b.state.converter.getStoredType(element),
                                 count, getExtent(element).alignment)};
}

//===----------------------------------------------------------------------===//
// Derived pointers
//===----------------------------------------------------------------------===//

static Values lowerOffset(Emitter &b, OffsetOp op, OffsetOp::Adaptor adaptor) {
  return {addStrides(b, adaptor.getSource(), b.narrow(adaptor.getIndex()),
                     getExtent(getPointeeType(op.getType())).bytes)};
}

static Values lowerByteOffset(Emitter &b, ByteOffsetOp,
                              ByteOffsetOp::Adaptor adaptor) {
  return {addStrides(b, adaptor.getSource(), b.narrow(adaptor.getBytes()), 1)};
}

static Values lowerStage(Emitter &b, StageOp op, StageOp::Adaptor adaptor) {
  StagesType type = op.getStages().getType();
  Value stage = addStrides(b, adaptor.getStages(), b.narrow(adaptor.getIndex()),
                           type.getStride());
  Values fields;
  for (unsigned field : llvm::seq(op.getNumResults()))
    fields.push_back(b.addBytes(stage, type.getFieldOffset(field)));
  return fields;
}

static Values lowerSlice(Emitter &b, SliceOp op, SliceOp::Adaptor adaptor) {
  return {addStrides(b, adaptor.getSource(), b.narrow(adaptor.getIndex()),
                     op.getType().getNumBytes())};
}

/// Lowers an op that changes no more than the type and the address space.
template <typename OpT>
static Values lowerCast(Emitter &b, OpT op, typename OpT::Adaptor adaptor) {
  Type type = b.convert(op.getType());
  Value source = adaptor.getSource();
  return {source.getType() == type
              ? source
              : LLVM::AddrSpaceCastOp::create(b, type, source)};
}

static Values lowerPeer(Emitter &b, PeerOp op, PeerOp::Adaptor adaptor) {
  return {NVVM::MapaOp::create(b, b.convert(op.getType()), adaptor.getSource(),
                               b.narrow(adaptor.getRank()))};
}

static Values lowerAddress(Emitter &b, AddressOp op,
                           AddressOp::Adaptor adaptor) {
  return {LLVM::PtrToIntOp::create(b, op.getType(), adaptor.getSource())};
}

//===----------------------------------------------------------------------===//
// Values in memory and in aggregates
//===----------------------------------------------------------------------===//

static Value toStored(Emitter &b, Value value) {
  return castTo(b, b.getLoc(), b.state.converter.getStoredType(value.getType()),
                value);
}

static Values lowerRead(Emitter &b, ReadOp op, ReadOp::Adaptor adaptor) {
  Value stored = LLVM::LoadOp::create(
      b, b.state.converter.getStoredType(op.getType()), adaptor.getPointer(),
      getExtent(op.getType()).alignment);
  return {castTo(b, b.getLoc(), b.convert(op.getType()), stored)};
}

static Values lowerWrite(Emitter &b, WriteOp op, WriteOp::Adaptor adaptor) {
  LLVM::StoreOp::create(b, toStored(b, adaptor.getValue()),
                        adaptor.getPointer(),
                        getExtent(op.getValue().getType()).alignment);
  return {};
}

static Values lowerPack(Emitter &b, PackOp op, PackOp::Adaptor adaptor) {
  Value aggregate = LLVM::PoisonOp::create(b, b.convert(op.getType()));
  for (auto [position, type, field] :
       llvm::enumerate(op.getOperandTypes(), adaptor.getFields())) {
    // LLVM 22 overlooks a grid constant whose address goes into an aggregate,
    // and does not make that address generic.
    Value stored =
        isa<MapType>(type) ? emitOpaqueCopy(b, field) : toStored(b, field);
    aggregate = LLVM::InsertValueOp::create(b, aggregate, stored, position);
  }
  return {aggregate};
}

static Values lowerUnpack(Emitter &b, UnpackOp op, UnpackOp::Adaptor adaptor) {
  Values fields;
  for (auto [position, type] : llvm::enumerate(op.getResultTypes()))
    fields.push_back(castTo(
        b, b.getLoc(), b.convert(type),
        LLVM::ExtractValueOp::create(b, adaptor.getAggregate(), position)));
  return fields;
}

void tma::addPointerLowerings(Lowerings &lowerings) {
  lowerings.add(lowerAddress)
      .add(lowerAlloc)
      .add(lowerAlloca)
      .add(lowerByteOffset)
      .add(lowerCast<CastOp>)
      .add(lowerCast<FromGenericUncheckedOp>)
      .add(lowerCast<PermuteOp>)
      .add(lowerCast<ToClusterOp>)
      .add(lowerCast<ToGenericOp>)
      .add(lowerDealloc)
      .add(lowerDynamicShared)
      .add(lowerOffset)
      .add(lowerPack)
      .add(lowerPeer)
      .add(lowerRead)
      .add(lowerSlice)
      .add(lowerStage)
      .add(lowerUnpack)
      .add(lowerWrite);
}
