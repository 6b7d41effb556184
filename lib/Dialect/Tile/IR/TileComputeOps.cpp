//===- TileComputeOps.cpp - Products, reductions and scans ----------------===//

#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Layout/RegisterLayouts.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

LogicalResult RoundedOp::verify() {
  RoundedKind kind = getKind();
  size_t count = kind == RoundedKind::Sqrt  ? 1
                 : kind == RoundedKind::Fma ? 3
                                            : 2;
  if (getInputs().size() != count)
    return emitOpError() << "needs " << count
                         << (count == 1 ? " operand" : " operands") << " for '"
                         << stringifyRoundedKind(kind) << "'";
  bool isApprox = getRounding() == Rounding::Approx;
  bool isFull = getRounding() == Rounding::Full;
  if ((isApprox || isFull) && kind != RoundedKind::Div &&
      !(isApprox && kind == RoundedKind::Sqrt))
    return emitOpError() << "has no '" << stringifyRounding(getRounding())
                         << "' form of '" << stringifyRoundedKind(kind) << "'";
  if ((isApprox || isFull || getFlush()) &&
      !getElementTypeOrSelf(getType()).isF32())
    return emitOpError("can approximate or flush only f32");
  return success();
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static bool isFp8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(type);
}

int64_t MmaOp::getDepth() {
  return getBareTileType(getLhs().getType()).getDimSize(1);
}

int64_t MmaOp::getOperandBytes() {
  return getElementOf(getLhs()).getIntOrFloatBitWidth() / 8;
}

bool MmaOp::suitsTensorCores() {
  Type operand = getElementOf(getLhs()), sum = getType().getElementType();
  bool hasInstruction = sum.isF32() ? !operand.isF32() || getTf32()
                                    : sum.isInteger(32) && operand.isInteger(8);
  return hasInstruction &&
         getType().getDimSize(0) % WarpMmaTiling::instructionM == 0 &&
         getType().getDimSize(1) % WarpMmaTiling::instructionN == 0 &&
         getDepth() * getOperandBytes() % instructionKBytes == 0;
}

bool MmaOp::needsPromotion() {
  return getUnit() == MmaUnit::Warpgroup && isFp8(getElementOf(getLhs())) &&
         !getFast();
}

static LogicalResult verifyElementTypes(MmaOp mma) {
  Type lhs = getElementOf(mma.getLhs()), rhs = getElementOf(mma.getRhs());
  Type sum = mma.getType().getElementType();
  if (!tma::isStorable(lhs) || (lhs != rhs && !(isFp8(lhs) && isFp8(rhs))))
    return mma.emitOpError()
           << "operands must be numbers of one type, or both fp8, but are "
           << lhs << " and " << rhs;
  if (!tma::isStorable(sum) || isa<FloatType>(sum) != isa<FloatType>(lhs) ||
      sum.getIntOrFloatBitWidth() < 16 ||
      (sum != lhs &&
       sum.getIntOrFloatBitWidth() <= lhs.getIntOrFloatBitWidth()))
    return mma.emitOpError()
           << "cannot sum products of " << lhs << " in " << sum;
  if (mma.getTf32() && !(lhs.isF32() && sum.isF32()))
    return mma.emitOpError("can be 'tf32' only for operands and sums of f32");
  if (mma.getFast() && !isFp8(lhs))
    return mma.emitOpError("can be 'fast' only for operands of fp8");
  return success();
}

LogicalResult MmaOp::verify() {
  RankedTensorType lhs = getBareTileType(getLhs().getType());
  RankedTensorType rhs = getBareTileType(getRhs().getType());
  if (lhs.getRank() != 2 || rhs.getRank() != 2 || getType().getRank() != 2)
    return emitOpError("needs matrices of rank 2");
  if (failed(verifyElementTypes(*this)))
    return failure();

  int64_t m = lhs.getDimSize(0), k = lhs.getDimSize(1), n = rhs.getDimSize(1);
  if (rhs.getDimSize(0) != k)
    return emitOpError() << "lhs has " << k << " columns, but rhs has "
                         << rhs.getDimSize(0) << " rows";
  if (getType().getShape() != ArrayRef({m, n}))
    return emitOpError() << "accumulator must be " << m << "x" << n
                         << ", but is " << getType();
  if (getUnit() && getUnit() != MmaUnit::Thread && !suitsTensorCores())
    return emitOpError("has no matrix instruction for its types and shape");

  if (!getAsync())
    return getStaggered() ? emitOpError("can be 'staggered' only if 'async'")
                          : LogicalResult(success());
  if (getUnit() != MmaUnit::Warpgroup)
    return emitOpError("can be 'async' only 'by warpgroup'");
  if (!isa<tma::ViewType>(getRhs().getType()))
    return emitOpError("can be 'async' only with a view as its right operand");
  if (needsPromotion())
    return emitOpError("of fp8 can be 'async' only if it is 'fast'");
  return success();
}

void MmaOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  addReadIfShared(getLhsMutable(), effects);
  addReadIfShared(getRhsMutable(), effects);
}

int64_t JoinOp::getPartBytes() {
  const Layout &layout = getLayoutOf(getPartial());
  // Threads move their registers four at a time.
  return llvm::alignTo(layout.getSize(Axis::Register), 4) * sizeof(int32_t) *
         threadsPerWarp * layout.getSize(Axis::Warp);
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

/// Checks the sources and the combiner of a reduction or a scan.
template <typename CombineOp>
static LogicalResult verifyCombination(CombineOp op) {
  if (op.getSources().empty())
    return op.emitOpError("needs one or more sources");
  auto first = cast<RankedTensorType>(op.getSources().front().getType());
  if (failed(verifyDim(op, op.getDimAttr().getInt(), first.getRank())))
    return failure();

  SmallVector<Type> elements;
  for (Type source : op.getSources().getTypes()) {
    elements.push_back(getElementTypeOrSelf(source));
    if (source != withElementType(first, elements.back()))
      return op.emitOpError() << "sources must have one shape and layout, but "
                              << "are " << first << " and " << source;
  }

  Block &body = *op.getBody();
  if (!llvm::equal(body.getArgumentTypes(),
                   llvm::concat<const Type>(elements, elements)))
    return op.emitOpError() << "combiner must take (" << elements << ") twice";
  auto yield = dyn_cast<YieldOp>(body.back());
  if (!yield || !llvm::equal(yield.getOperandTypes(), elements))
    return op.emitOpError()
           << "combiner must end in a 'tile.yield' of (" << elements << ")";

  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  for (Operation &inner : body)
    if (inner.getNumRegions() || !isMemoryEffectFree(&inner) ||
        !llvm::all_of(inner.getOperandTypes(), isScalar) ||
        !llvm::all_of(inner.getResultTypes(), isScalar)) {
      // A helper's ops are checked once they have taken its place.
      if (isa<CallOpInterface>(inner))
        continue;
      return inner.emitOpError("cannot be in a combiner, which holds only ops "
                               "on scalars that have no effects or regions");
    }
  return success();
}

LogicalResult ReduceOp::verifyRegions() {
  if (failed(verifyCombination(*this)))
    return failure();
  if (getNumResults() != getSources().size())
    return emitOpError("needs a result for each source");

  for (auto [source, result] :
       llvm::zip_equal(getSources().getTypes(), getResultTypes())) {
    Coordinates shape(cast<ShapedType>(source).getShape());
    shape.erase(shape.begin() + getDim());
    Type expected = getElementTypeOrSelf(source);
    if (!shape.empty()) {
      auto first = dyn_cast<RankedTensorType>(getType(0));
      expected = RankedTensorType::get(shape, expected,
                                       first ? first.getEncoding() : nullptr);
    }
    if (result != expected)
      return emitOpError() << "result must be " << expected << ", but is "
                           << result;
  }
  return success();
}

LogicalResult ScanOp::verifyRegions() {
  if (!llvm::equal(getSources().getTypes(), getResultTypes()))
    return emitOpError("results must have the types of the sources");
  return verifyCombination(*this);
}
