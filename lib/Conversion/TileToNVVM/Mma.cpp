//===- Mma.cpp - Products on the tensor cores -----------------------------===//

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/LayoutEmitter.h"
#include "TileToNVVM/Patterns.h"
#include "TileToNVVM/SharedMemory.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Analysis/MmaTiling.h"

using namespace mlir;
using namespace tilering;

static tma::ViewType getViewType(Value view) {
  return cast<tma::ViewType>(view.getType());
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

namespace {
/// Makes the matrix descriptors of one operand of a warpgroup's products.
class DescriptorEmitter {
public:
  /// `kDim` is the view's dimension that the product sums over. The warpgroup's
  /// share starts at `start` along the other.
  DescriptorEmitter(ImplicitLocOpBuilder &b, Value view, unsigned kDim,
                    Value start);

  bool isKMajor() const { return type.getOrder().front() == kDim; }

  /// Returns the descriptor of the part at `mn` and `k` within the share.
  Value emit(int64_t mn, int64_t k);

private:
  /// Returns the distance of an element from the first, in the descriptor's
  /// units of 16 bytes.
  int64_t getDistance(int64_t mn, int64_t k) const;

  ImplicitLocOpBuilder &b;
  tma::ViewType type;
  Layout layout;
  unsigned kDim;
  Value low, high;
};
} // namespace

DescriptorEmitter::DescriptorEmitter(ImplicitLocOpBuilder &b, Value view,
                                     unsigned kDim, Value start)
    : b(b), type(getViewType(view)), layout(type.getSharedTile().getLayout()),
      kDim(kDim) {
  SmallVector<Value> corner(2, start);
  corner[kDim] = emitI32(b, 0);
  Value base =
      LLVM::PtrToIntOp::create(b, b.getI32Type(), emitAddress(b, view));
  Value offset = emitLocate(b, layout, corner);
  Value address = arith::AddIOp::create(
      b, base,
      arith::MulIOp::create(b, offset, emitI32(b, type.getElementBytes())));

  // The stride steps over a period of the swizzle, and the leading offset over
  // a panel, which only an operand that is not K-major can span.
  int64_t stride = swizzleRows * type.getSwizzle() / 16;
  int64_t leading =
      isKMajor() ? 0 : type.getShape()[kDim] * type.getSwizzle() / 16;
  int64_t mode = type.getSwizzle() == 128 ? 1 : type.getSwizzle() == 64 ? 2 : 3;
  Value field = arith::AndIOp::create(b, address, emitI32(b, 0x3FFFF));
  field = arith::ShRUIOp::create(b, field, emitI32(b, 4));
  low = arith::OrIOp::create(b, field, emitI32(b, leading << 16));
  high = emitI32(b, static_cast<int32_t>(mode << 30 | stride));
}

int64_t DescriptorEmitter::getDistance(int64_t mn, int64_t k) const {
  Coordinates element(2, mn);
  element[kDim] = k;
  return layout.locate(element)[Axis::Offset] * type.getElementBytes() / 16;
}

Value DescriptorEmitter::emit(int64_t mn, int64_t k) {
  // The start is the lowest field, and no address carries out of it.
  Value moved =
      b.createOrFold<arith::AddIOp>(low, emitI32(b, getDistance(mn, k)));
  return LLVM::BitcastOp::create(b, b.getI64Type(),
                                 packVector(b, {moved, high}));
}

static SmallVector<Value> emitWarpgroupMma(ImplicitLocOpBuilder &b,
                                           tile::MmaOp op, Value lhsView,
                                           Value rhsView, ValueRange initial,
                                           ThreadPlace place) {
  using Tiling = WarpgroupMmaTiling;
  Tiling tiling = getWarpgroupTiling(op);
  Layout layout = tiling.getAccumulator();
  place.lane = emitI32(b, 0);
  place.warp =
      arith::AndIOp::create(b, place.warp, emitI32(b, -warpsPerWarpgroup));
  SmallVector<Value> corner = ElementEmitter(b, layout, place).emit(0);
  DescriptorEmitter lhs(b, lhsView, /*kDim=*/1, corner[0]);
  DescriptorEmitter rhs(b, rhsView, /*kDim=*/0, corner[1]);

  auto shape = b.getAttr<NVVM::MMAShapeAttr>(
      Tiling::instructionM, tiling.getInstructionN(), Tiling::instructionK);
  NVVM::WGMMATypes type = getViewType(lhsView).getElementType().isBF16()
                              ? NVVM::WGMMATypes::bf16
                              : NVVM::WGMMATypes::f16;
  using enum NVVM::MMALayout;
  size_t width = tiling.getInstructionN() / 2;

  SmallVector<Value> sums = emitWgmmaFence(b, initial);
  SmallVector<Value> parts;
  for (size_t first = 0; first < sums.size(); first += width)
    parts.push_back(packStruct(b, ArrayRef(sums).slice(first, width)));
  for (int64_t k = 0, end = getViewType(lhsView).getShape()[1]; k < end;
       k += Tiling::instructionK) {
    for (auto [index, part] : llvm::enumerate(parts)) {
      Coordinates at = layout.apply({{static_cast<int64_t>(index * width)}});
      Value lhsDescriptor = lhs.emit(at[0], k);
      Value rhsDescriptor = rhs.emit(at[1], k);
      part = NVVM::WgmmaMmaAsyncOp::create(
          b, part.getType(), part, lhsDescriptor, rhsDescriptor, shape, type,
          type, NVVM::WGMMATypes::f32, NVVM::WGMMAScaleOut::one,
          NVVM::WGMMAScaleIn::one, NVVM::WGMMAScaleIn::one,
          lhs.isKMajor() ? row : col, rhs.isKMajor() ? col : row,
          /*satfinite=*/nullptr);
    }
  }
  NVVM::WgmmaGroupSyncAlignedOp::create(b);

  sums.clear();
  for (Value part : parts)
    llvm::append_range(sums, unpackStruct(b, part));
  return op.getAsync() ? sums : emitWgmmaWait(b, sums, /*pending=*/0);
}

//===----------------------------------------------------------------------===//
// mma.sync
//===----------------------------------------------------------------------===//

/// Reads an operand as pairs of elements, in the type that NVVM wants of them.
static SmallVector<Value> readPairs(ImplicitLocOpBuilder &b, Value view,
                                    const Layout &layout,
                                    const ThreadPlace &place) {
  SmallVector<Value> elements = emitRead(b, view, layout, place), pairs;
  for (ArrayRef<Value> rest = elements; !rest.empty();
       rest = rest.drop_front(2)) {
    Value pair = packVector(b, rest.take_front(2));
    if (rest.front().getType().isBF16())
      pair = LLVM::BitcastOp::create(b, b.getI32Type(), pair);
    pairs.push_back(pair);
  }
  return pairs;
}

static SmallVector<Value> emitWarpMma(ImplicitLocOpBuilder &b, tile::MmaOp op,
                                      Value lhsView, Value rhsView,
                                      ValueRange initial,
                                      const ThreadPlace &place) {
  using Tiling = WarpMmaTiling;
  Tiling tiling = getWarpTiling(op);
  int64_t depth = getViewType(lhsView).getShape()[1];
  SmallVector<Value> lhs = readPairs(b, lhsView, tiling.getLhs(depth), place);
  SmallVector<Value> rhs = readPairs(b, rhsView, tiling.getRhs(depth), place);

  auto shape = b.getAttr<NVVM::MMAShapeAttr>(
      Tiling::instructionM, Tiling::instructionN, Tiling::instructionK);
  auto type = b.getAttr<NVVM::MMATypesAttr>(
      getViewType(lhsView).getElementType().isBF16() ? NVVM::MMATypes::bf16
                                                     : NVVM::MMATypes::f16);
  int64_t stepsM = tiling.getStepsM(), stepsN = tiling.getStepsN();
  SmallVector<Value> sums(initial);
  for (int64_t k : llvm::seq(depth / Tiling::instructionK)) {
    for (int64_t m : llvm::seq(stepsM)) {
      for (int64_t n : llvm::seq(stepsN)) {
        auto sum = MutableArrayRef(sums).slice((m * stepsN + n) * 4, 4);
        Value next = NVVM::MmaOp::create(
            b, getStructOf(ValueRange(sum)), shape, /*b1Op=*/nullptr,
            /*intOverflowBehavior=*/nullptr, NVVM::MMALayout::row,
            NVVM::MMALayout::col, type, type,
            ArrayRef(lhs).slice((k * stepsM + m) * 4, 4),
            ArrayRef(rhs).slice((k * stepsN + n) * 2, 2), ValueRange(sum));
        llvm::copy(unpackStruct(b, next), sum.begin());
      }
    }
  }
  return sums;
}

namespace {
struct LowerMma : ThreadPattern<tile::MmaOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::MmaOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op.getUnit() || !isa<tma::ViewType>(op.getLhs().getType()) ||
        !isa<tma::ViewType>(op.getRhs().getType()))
      return rewriter.notifyMatchFailure(op, "is not staged and assigned");
    bool byWarpgroup = op.getUnit() == tile::MmaUnit::Warpgroup;
    const Chip &chip = *op->getParentOfType<tile::KernelOp>().requireChip();
    if ((byWarpgroup && findWarpgroupObstacle(op, chip)) ||
        *tile::getLayout(op.getType()) != getAccumulatorLayout(op))
      return rewriter.notifyMatchFailure(op, "does not suit its unit");

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value lhs = adaptor.getLhs().front(), rhs = adaptor.getRhs().front();
    ThreadPlace place = places.get(b, op);
    ValueRange initial = adaptor.getAccumulator();
    rewriter.replaceOpWithMultiple(
        op, {byWarpgroup ? emitWarpgroupMma(b, op, lhs, rhs, initial, place)
                         : emitWarpMma(b, op, lhs, rhs, initial, place)});
    return success();
  }
};

struct LowerMmaWait : ThreadPattern<tile::MmaWaitOp> {
  using ThreadPattern::ThreadPattern;

  LogicalResult
  matchAndRewrite(tile::MmaWaitOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op->getParentOfType<tile::KernelOp>().requireChip()->hasWarpgroupMma)
      return rewriter.notifyMatchFailure(op, "the target has no wgmma");
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOpWithMultiple(
        op, {emitWgmmaWait(b, adaptor.getAccumulator(), op.getPending())});
    return success();
  }
};
} // namespace

void tilering::populateMmaPatterns(const TypeConverter &converter,
                                   RewritePatternSet &patterns,
                                   ThreadPlaces &places) {
  patterns.add<LowerMma, LowerMmaWait>(converter, patterns.getContext(),
                                       places);
}
