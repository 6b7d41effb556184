//===- Stage.cpp - Passing tiles through shared memory --------------------===//

#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILESTAGEPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static Value writeToNewBuffer(OpBuilder &builder, Location loc, Value tile,
                              tma::ViewType type) {
  Value buffer = tma::AllocOp::create(builder, loc, type);
  WriteOp::create(builder, loc, tile, buffer);
  return buffer;
}

static tma::ViewType getViewType(Value tile) {
  return tma::ViewType::get(cast<ShapedType>(tile.getType()));
}

static void stage(RewriterBase &rewriter, MmaOp mma) {
  for (OpOperand *operand : {&mma.getLhsMutable(), &mma.getRhsMutable()}) {
    Value tile = operand->get();
    if (isa<tma::ViewType>(tile.getType()))
      continue;
    // A tile from outside a loop is then written only once.
    rewriter.setInsertionPointAfterValue(tile);
    Value buffer =
        writeToNewBuffer(rewriter, mma.getLoc(), tile, getViewType(tile));
    rewriter.modifyOpInPlace(mma, [&] { operand->set(buffer); });
  }
}

static void stage(RewriterBase &rewriter, StoreOp store) {
  Location loc = store.getLoc();
  Value tile = store.getTile();
  bool needsView = store.getVia() == CopyEngine::Tma;
  if (needsView == isa<tma::ViewType>(tile.getType()))
    return;

  if (needsView) {
    MemRefType array = store.getPartition().getType().getArray();
    tile = writeToNewBuffer(
        rewriter, loc, tile,
        getViewType(tile).withOrder(tma::getArrayOrder(array)));
    rewriter.setInsertionPointAfter(store);
    tma::DeallocOp::create(rewriter, loc, tile);
  } else {
    tile = ReadOp::create(rewriter, loc, getBareTileType(tile.getType()), tile);
  }
  rewriter.modifyOpInPlace(store, [&] { store.getTileMutable().set(tile); });
}

/// Casts a tile of integers or indices to `elementType`, if it has another.
static Value castElements(OpBuilder &builder, Location loc, Value tile,
                          Type elementType) {
  auto type = cast<RankedTensorType>(tile.getType());
  Type result = type.clone(elementType);
  if (result == type)
    return tile;
  if (elementType.isIndex() || type.getElementType().isIndex())
    return arith::IndexCastOp::create(builder, loc, result, tile);
  if (elementType.isInteger(1))
    return arith::TruncIOp::create(builder, loc, result, tile);
  return arith::ExtUIOp::create(builder, loc, result, tile);
}

static void stage(RewriterBase &rewriter, ConvertOp convert) {
  RankedTensorType type = convert.getType();
  const Layout *from = getLayout(convert.getSource().getType());
  const Layout *to = getLayout(type);
  if (!from || !to || mapRegisters(*from, *to))
    return;

  Type stored = type.getElementType();
  if (!tma::isStorable(stored))
    stored = rewriter.getIntegerType(stored.isIndex() ? 64 : 8);
  Location loc = convert.getLoc();
  Value tile = castElements(rewriter, loc, convert.getSource(), stored);
  auto rowMajor = llvm::to_vector(llvm::reverse(llvm::seq(type.getRank())));
  Value buffer = writeToNewBuffer(rewriter, loc, tile,
                                  getViewType(tile).withOrder(rowMajor));
  tile = ReadOp::create(rewriter, loc, type.clone(stored), buffer);
  rewriter.replaceOp(convert,
                     castElements(rewriter, loc, tile, type.getElementType()));
}

namespace {
struct StagePass : tile::impl::TileStagePassBase<StagePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      TypeSwitch<Operation *>(op).Case<ConvertOp, MmaOp, StoreOp>(
          [&](auto user) {
            rewriter.setInsertionPoint(user);
            stage(rewriter, user);
          });
    });
  }
};
} // namespace
