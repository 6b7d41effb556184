//===- Threads.cpp - Telling threads apart --------------------------------===//

#include "Common/Threads.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Chip/Chip.h"

using namespace mlir;
using namespace tilering;

Value tilering::emitI32(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIntOp::create(b, value, /*width=*/32);
}

LLVM::LLVMPointerType tilering::getSharedPointerType(MLIRContext *context) {
  return LLVM::LLVMPointerType::get(
      context, llvm::to_underlying(NVVM::NVVMMemorySpace::Shared));
}

Value tilering::emitOffset(ImplicitLocOpBuilder &b, Value pointer, Type type,
                           Value count) {
  return LLVM::GEPOp::create(b, pointer.getType(), type, pointer, count);
}

/// Returns the index of the thread in a block of up to three dimensions.
static Value emitLinearThread(ImplicitLocOpBuilder &b) {
  Type i32 = b.getI32Type();
  Value thread = NVVM::ThreadIdZOp::create(b, i32);
  thread = arith::MulIOp::create(b, thread, NVVM::BlockDimYOp::create(b, i32));
  thread = arith::AddIOp::create(b, thread, NVVM::ThreadIdYOp::create(b, i32));
  thread = arith::MulIOp::create(b, thread, NVVM::BlockDimXOp::create(b, i32));
  return arith::AddIOp::create(b, thread, NVVM::ThreadIdXOp::create(b, i32));
}

Value tilering::emitUniform(ImplicitLocOpBuilder &b, Value value) {
  Value allLanes = emitI32(b, -1), firstLane = emitI32(b, 0);
  return NVVM::ShflOp::create(b, b.getI32Type(), allLanes, value, firstLane,
                              emitI32(b, threadsPerWarp - 1),
                              NVVM::ShflKind::idx,
                              /*return_value_and_is_valid=*/nullptr);
}

Value tilering::emitWarpInBlock(ImplicitLocOpBuilder &b) {
  Value thread = NVVM::ThreadIdXOp::create(b, b.getI32Type());
  return emitUniform(
      b, arith::DivUIOp::create(b, thread, emitI32(b, threadsPerWarp)));
}

ThreadPlace ThreadPlaces::get(OpBuilder &builder, Operation *op) {
  ThreadGroupOpInterface group = getThreadGroup(op);
  Operation *scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  ThreadPlace &place = places[scope];
  if (place.lane)
    return place;

  auto b = ImplicitLocOpBuilder::atBlockBegin(
      scope->getLoc(), &scope->getRegion(0).front(), builder.getListener());
  if (!group) {
    Value thread = emitLinearThread(b), lanes = emitI32(b, threadsPerWarp);
    return place = {arith::RemUIOp::create(b, thread, lanes),
                    arith::DivUIOp::create(b, thread, lanes), emitI32(b, 0)};
  }
  Value thread = NVVM::ThreadIdXOp::create(b, b.getI32Type());
  place.lane = arith::RemUIOp::create(b, thread, emitI32(b, threadsPerWarp));
  // One thread alone may be running a helper, and it cannot shuffle.
  Value inBlock =
      scope == group
          ? emitWarpInBlock(b)
          : arith::DivUIOp::create(b, thread, emitI32(b, threadsPerWarp));
  place.warp =
      b.createOrFold<arith::SubIOp>(inBlock, emitI32(b, group.getFirstWarp()));
  place.instance = emitI32(b, 0);
  if (group.getNumInstances() > 1) {
    Value warps = emitI32(b, group.getNumWarps());
    place.instance = arith::DivUIOp::create(b, place.warp, warps);
    place.warp = arith::RemUIOp::create(b, place.warp, warps);
  }
  return place;
}
