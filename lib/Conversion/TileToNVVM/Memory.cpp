//===- Memory.cpp - Loads and stores by threads ---------------------------===//

#include "TileToNVVM/LayoutEmitter.h"
#include "TileToNVVM/Patterns.h"
#include "TileToNVVM/SharedMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;

/// Calls `emit` for each register of a thread, with the indices of its element
/// in `array` and whether those are inside it.
template <typename CopyOp>
static void
forEachElement(ImplicitLocOpBuilder &b, CopyOp op, Value array,
               const ThreadPlace &place,
               function_ref<void(int64_t, ValueRange, Value)> emit) {
  const Layout &layout = *tile::getLayout(op.getTile().getType());
  SmallVector<Value> origin, sizes;
  for (auto [dim, index] : llvm::enumerate(op.getIndices())) {
    origin.push_back(arith::MulIOp::create(
        b, index, arith::ConstantIndexOp::create(b, layout.getShape()[dim])));
    sizes.push_back(memref::DimOp::create(b, array, dim));
  }

  ElementEmitter elements(b, layout, place);
  for (int64_t reg : llvm::seq(layout.getSize(Axis::Register))) {
    SmallVector<Value> indices;
    Value isInside;
    for (auto [coordinate, start, size] :
         llvm::zip_equal(elements.emit(reg), origin, sizes)) {
      indices.push_back(arith::AddIOp::create(
          b, start,
          arith::IndexCastUIOp::create(b, b.getIndexType(), coordinate)));
      Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::ult,
                                         indices.back(), size);
      isInside = isInside ? arith::AndIOp::create(b, isInside, fits) : fits;
    }
    emit(reg, indices, isInside);
  }
}

namespace {
struct LowerPartition : ThreadPattern<tile::PartitionOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::PartitionOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOp(op, adaptor.getArray());
    return success();
  }
};

struct LowerCount : ThreadPattern<tile::CountOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::CountOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    int64_t extent = op.getPartition().getType().getTileShape()[op.getDim()];
    Value size = memref::DimOp::create(b, adaptor.getPartition(), op.getDim());
    Value padded = arith::AddIOp::create(
        b, size, arith::ConstantIndexOp::create(b, extent - 1));
    rewriter.replaceOpWithNewOp<arith::DivUIOp>(
        op, padded, arith::ConstantIndexOp::create(b, extent));
    return success();
  }
};

struct LowerLoad : ThreadPattern<tile::LoadOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::LoadOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (op.getVia() == tile::CopyEngine::Tma)
      return rewriter.notifyMatchFailure(op, "is for the copy engine");
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value array = adaptor.getPartition();
    Value zero = arith::ConstantOp::create(
        b, b.getZeroAttr(op.getType().getElementType()));
    SmallVector<Value> registers;
    auto load = [&](int64_t, ValueRange indices, Value isInside) {
      auto masked = scf::IfOp::create(
          b, isInside,
          [&](OpBuilder &, Location) {
            scf::YieldOp::create(
                b, Value(memref::LoadOp::create(b, array, indices)));
          },
          [&](OpBuilder &, Location) { scf::YieldOp::create(b, zero); });
      registers.push_back(masked.getResult(0));
    };
    forEachElement(b, op, array, places.get(b, op), load);
    rewriter.replaceOpWithMultiple(op, {registers});
    return success();
  }
};

struct LowerStore : ThreadPattern<tile::StoreOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::StoreOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const Layout *layout = tile::getLayout(op.getTile().getType());
    if (!layout || op.getVia() == tile::CopyEngine::Tma)
      return rewriter.notifyMatchFailure(op, "is not a store of registers");
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    ThreadPlace place = places.get(b, op);
    Value array = adaptor.getPartition().front();
    auto store = [&](int64_t reg, ValueRange indices, Value isInside) {
      scf::IfOp::create(b, isInside, [&](OpBuilder &, Location) {
        memref::StoreOp::create(b, adaptor.getTile()[reg], array, indices);
        scf::YieldOp::create(b);
      });
    };
    enterIfOwner(b, *layout, place);
    forEachElement(b, op, array, place, store);
    rewriter.eraseOp(op);
    return success();
  }
};

struct LowerRead : ThreadPattern<tile::ReadOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::ReadOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOpWithMultiple(
        op, {emitRead(b, adaptor.getView(), *tile::getLayout(op.getType()),
                      places.get(b, op))});
    return success();
  }
};

struct LowerReadElement : ThreadPattern<tile::ReadElementOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::ReadElementOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    SmallVector<Value> element;
    for (Value index : adaptor.getIndices())
      element.push_back(arith::IndexCastUIOp::create(b, b.getI32Type(), index));
    Value offset = emitLocate(
        b, op.getView().getType().getSharedTile().getLayout(), element);
    rewriter.replaceOpWithNewOp<LLVM::LoadOp>(
        op, op.getType(),
        emitOffset(b, emitAddress(b, adaptor.getView()), op.getType(), offset));
    return success();
  }
};

struct LowerWrite : ThreadPattern<tile::WriteOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::WriteOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    emitWrite(b, adaptor.getTile(), adaptor.getView().front(),
              *tile::getLayout(op.getTile().getType()), places.get(b, op));
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

void tilering::populateMemoryPatterns(const TypeConverter &converter,
                                      RewritePatternSet &patterns,
                                      ThreadPlaces &places) {
  patterns.add<LowerCount, LowerLoad, LowerPartition, LowerRead,
               LowerReadElement, LowerStore, LowerWrite>(
      converter, patterns.getContext(), places);
}
