//===- TileTokenOps.cpp - Ordering by tokens ------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

void TokenOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (getAfter().empty())
    effects.emplace_back(MemoryEffects::Allocate::get(),
                         getOperation()->getOpResult(0));
}

void OrderedOp::build(OpBuilder &builder, OperationState &state,
                      Operation *access, Value after) {
  if (after)
    state.addOperands(after);
  state.addTypes(access->getResultTypes());
  state.addTypes(builder.getType<TokenType>());

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(state.addRegion());
  access->moveBefore(body, body->end());
  YieldOp::create(builder, state.location, access->getResults());
}

LogicalResult OrderedOp::verify() {
  if (!llvm::hasNItems(*getBody(), 2) ||
      !isa<AtomicOp, GatherOp, LoadOp, PrintOp, ScatterOp, StoreOp,
           memref::LoadOp, memref::StoreOp>(getAccess()))
    return emitOpError(
        "must hold one load, store, gather, scatter, atomic or print");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || !llvm::equal(yield.getValues(), getAccess()->getResults()) ||
      !llvm::equal(getValues().getTypes(), getAccess()->getResultTypes()))
    return emitOpError("must return the results of its access");
  return success();
}
