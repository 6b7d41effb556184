//===- ArrayWindow.cpp - Views of a kernel's arrays -----------------------===//

#include "tilering/Analysis/ArrayWindow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tilering;

/// Skips the ops that change nothing about where an array lies.
static Value getUnderlyingArray(Value value) {
  while (true) {
    value = ring::lookThroughCapture(value);
    Operation *op = value.getDefiningOp();
    if (!isa_and_nonnull<memref::CastOp, tile::PartitionOp>(op))
      return value;
    value = op->getOperand(0);
  }
}

llvm::SmallBitVector tilering::findDroppedDims(memref::SubViewOp op) {
  llvm::SmallBitVector dropped(op.getSourceType().getRank());
  llvm::SmallDenseSet<unsigned> dims =
      *computeRankReductionMask(op.getStaticSizes(), op.getType().getShape());
  for (unsigned dim : dims)
    dropped.set(dim);
  return dropped;
}

std::optional<int64_t> tilering::findOnlyExtent(ShapedType expanded,
                                                ArrayRef<int64_t> group) {
  auto dims = llvm::filter_to_vector(
      group, [&](int64_t dim) { return expanded.getDimSize(dim) != 1; });
  if (dims.size() > 1)
    return std::nullopt;
  return dims.empty() ? group.back() : dims.front();
}

std::optional<ArrayWindow> ArrayWindow::get(Value value) {
  ArrayWindow window;
  window.array = value = getUnderlyingArray(value);
  while (auto subview = value.getDefiningOp<memref::SubViewOp>()) {
    window.subviews.push_back({subview, {}});
    value = getUnderlyingArray(subview.getSource());
  }
  window.argument = dyn_cast<BlockArgument>(value);
  if (!window.argument ||
      !isa<tile::KernelOp>(window.argument.getOwner()->getParentOp()))
    return std::nullopt;

  llvm::append_range(window.dims,
                     llvm::seq(cast<MemRefType>(value.getType()).getRank()));
  for (auto &[op, dims] : llvm::reverse(window.subviews)) {
    dims = std::exchange(window.dims, {});
    llvm::SmallBitVector dropped = findDroppedDims(op);
    for (auto [index, dim] : llvm::enumerate(dims))
      if (!dropped[index])
        window.dims.push_back(dim);
  }
  return window;
}

SmallVector<OpFoldResult> ArrayWindow::getOffsets(int64_t argumentDim) const {
  SmallVector<OpFoldResult> offsets;
  for (auto [op, dims] : subviews)
    for (auto [dim, offset] : llvm::zip_equal(dims, op.getMixedOffsets()))
      if (dim == argumentDim)
        offsets.push_back(offset);
  return offsets;
}

//===----------------------------------------------------------------------===//
// Edges
//===----------------------------------------------------------------------===//

using Extent = std::pair<Value, int64_t>;

using Equation = std::array<Extent, 2>;

static std::optional<Extent> matchExtent(Value size) {
  auto query = size.getDefiningOp<memref::DimOp>();
  if (!query || !query.getConstantIndex())
    return std::nullopt;
  return Extent{query.getSource(), *query.getConstantIndex()};
}

static bool isCheckedAtLaunch(Operation *op) {
  return isa<tile::AssumeOp>(op) && isa<tile::KernelOp>(op->getParentOp());
}

/// Returns what the launch checks about sizes, by way of `user` of an array.
static SmallVector<Equation, 1> getEquations(Operation *user) {
  if (auto same = dyn_cast<tile::SameSizeOp>(user))
    return {Equation{{{same.getLhs(), same.getLhsDim()},
                      {same.getRhs(), same.getRhsDim()}}}};
  if (!isa<memref::DimOp>(user))
    return {};
  SmallVector<Equation, 1> equations;
  for (Operation *op : user->getUsers()) {
    auto compare = dyn_cast<arith::CmpIOp>(op);
    if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
        llvm::none_of(compare->getUsers(), isCheckedAtLaunch))
      continue;
    std::optional<Extent> lhs = matchExtent(compare.getLhs());
    std::optional<Extent> rhs = matchExtent(compare.getRhs());
    if (lhs && rhs && isa<BlockArgument>(lhs->first) &&
        isa<BlockArgument>(rhs->first))
      equations.push_back({*lhs, *rhs});
  }
  return equations;
}

/// Returns `start` and all that the launch requires to be equal to it.
static SetVector<Extent> getEqualExtents(Extent start) {
  SetVector<Extent> extents;
  extents.insert(start);
  for (size_t next = 0; next < extents.size(); ++next) {
    Extent extent = extents[next];
    for (Operation *user : extent.first.getUsers())
      for (const Equation &sides : getEquations(user))
        if (llvm::is_contained(sides, extent))
          extents.insert_range(sides);
  }
  return extents;
}

static bool isSizeOf(OpFoldResult size, Value array, int64_t dim) {
  array = getUnderlyingArray(array);
  int64_t known = cast<MemRefType>(array.getType()).getDimSize(dim);
  if (ShapedType::isStatic(known))
    return isConstantIntValue(size, known);
  auto value = dyn_cast<Value>(size);
  if (!value)
    return false;
  if (auto subview = array.getDefiningOp<memref::SubViewOp>())
    return subview.getSizes()[subview.getType().getDynamicDimIndex(dim)] ==
           value;
  auto query = ring::lookThroughCapture(value).getDefiningOp<memref::DimOp>();
  return query && query.getConstantIndex() &&
         getEqualExtents({array, dim})
             .contains({getUnderlyingArray(query.getSource()),
                        *query.getConstantIndex()});
}

bool tilering::isTileCount(Value count,
                           TypedValue<tile::PartitionType> partition,
                           int64_t dim) {
  int64_t extent = partition.getType().getTileShape()[dim];
  int64_t size = partition.getType().getArray().getDimSize(dim);
  if (ShapedType::isStatic(size) &&
      isConstantIntValue(count, llvm::divideCeilSigned(size, extent)))
    return true;
  Operation *op = count.getDefiningOp();
  if (isa_and_nonnull<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return isConstantIntValue(op->getOperand(1), extent) &&
           isSizeOf(op->getOperand(0), partition, dim);
  auto other = dyn_cast_or_null<tile::CountOp>(op);
  return other &&
         other.getPartition().getType().getTileShape()[other.getDim()] ==
             extent &&
         getEqualExtents({getUnderlyingArray(partition), dim})
             .contains(
                 {getUnderlyingArray(other.getPartition()), other.getDim()});
}

static bool reachesEndOfSource(memref::SubViewOp op, int64_t dim) {
  OpFoldResult offset = op.getMixedOffsets()[dim];
  OpFoldResult size = op.getMixedSizes()[dim];
  if (isZeroInteger(offset))
    return isSizeOf(size, op.getSource(), dim);

  std::optional<int64_t> start = getConstantIntValue(offset);
  std::optional<int64_t> length = getConstantIntValue(size);
  if (start && length)
    return !op.getSourceType().isDynamicDim(dim) &&
           op.getSourceType().getDimSize(dim) - *length == *start;
  auto value = dyn_cast<Value>(size);
  auto rest = value ? value.getDefiningOp<arith::SubIOp>() : nullptr;
  return rest && isEqualConstantIntOrValue(rest.getRhs(), offset) &&
         isSizeOf(rest.getLhs(), op.getSource(), dim);
}

bool ArrayWindow::reachesEnd(int64_t dim) const {
  return llvm::all_of(subviews, [&](const Subview &subview) {
    return reachesEndOfSource(subview.op, llvm::find(subview.dims, dims[dim]) -
                                              subview.dims.begin());
  });
}

//===----------------------------------------------------------------------===//
// Alignment
//===----------------------------------------------------------------------===//

/// Returns true if `op` cannot run unless `condition` holds.
static bool isChecked(Value condition, Operation *op) {
  return llvm::any_of(condition.getUsers(), [&](Operation *check) {
    Operation *statement = check->getBlock()->findAncestorOpInBlock(*op);
    return isa<tile::AssertOp, tile::AssumeOp>(check) && statement &&
           check->isBeforeInBlock(statement);
  });
}

static bool isAssumedMultiple(Value value, int64_t divisor, Operation *op) {
  for (Operation *remainder : value.getUsers()) {
    if (!isa<arith::RemSIOp, arith::RemUIOp>(remainder) ||
        getConstantIntValue(remainder->getOperand(1)).value_or(1) % divisor ||
        isZeroInteger(remainder->getOperand(1)))
      continue;
    for (Operation *user : remainder->getUsers())
      if (auto compare = dyn_cast<arith::CmpIOp>(user))
        if (compare.getPredicate() == arith::CmpIPredicate::eq &&
            isZeroInteger(compare.getRhs()) && isChecked(compare, op))
          return true;
  }
  return false;
}

static bool isMultiple(OpFoldResult number, int64_t divisor, Operation *op,
                       int depth = 8) {
  if (std::optional<int64_t> known = getConstantIntValue(number))
    return *known % divisor == 0;
  Value value = ring::lookThroughCapture(cast<Value>(number));
  if (isAssumedMultiple(value, divisor, op))
    return true;
  // Arithmetic may wrap, which keeps only the powers of two that fit its type.
  unsigned bits =
      value.getType().isIndex() ? 64 : value.getType().getIntOrFloatBitWidth();
  if (depth == 0 || !llvm::isPowerOf2_64(divisor) ||
      llvm::Log2_64(divisor) >= bits)
    return false;

  auto holds = [&](Value operand) {
    return isMultiple(operand, divisor, op, depth - 1);
  };
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return holds(loop.getLowerBound()) && holds(loop.getStep());
  Operation *definition = value.getDefiningOp();
  if (isa_and_nonnull<arith::MulIOp>(definition))
    return llvm::any_of(definition->getOperands(), holds);
  return isa_and_nonnull<arith::AddIOp, arith::ExtSIOp, arith::ExtUIOp,
                         arith::IndexCastOp, arith::IndexCastUIOp,
                         arith::SubIOp>(definition) &&
         llvm::all_of(definition->getOperands(), holds);
}

bool ArrayWindow::holdsWholeTiles(tile::CopyOpInterface copy,
                                  int64_t dim) const {
  int64_t extent = copy.getPartition().getType().getTileShape()[dim];
  if (extent == 1 || isWhole())
    return extent == 1;
  auto [last, lastDims] = subviews.front();
  return isMultiple(
      last.getMixedSizes()[llvm::find(lastDims, dims[dim]) - lastDims.begin()],
      extent, copy);
}

bool ArrayWindow::alignsRows(tile::CopyOpInterface copy) const {
  int64_t granule =
      tma::arrayAlignment * 8 /
      copy.getPartition().getType().getArray().getElementTypeBitWidth();
  int64_t innermost = getArgumentDims(copy)[copy.getTileOrder().front()];
  return llvm::all_of(getOffsets(innermost), [&](OpFoldResult offset) {
    return isMultiple(offset, granule, copy);
  });
}

//===----------------------------------------------------------------------===//
// Tensor maps
//===----------------------------------------------------------------------===//

SmallVector<int64_t>
ArrayWindow::getArgumentDims(tile::CopyOpInterface copy) const {
  return llvm::map_to_vector(copy.getTileDims(),
                             [&](int64_t dim) { return dims[dim]; });
}

tma::MapType ArrayWindow::getMapType(tile::CopyOpInterface copy,
                                     tma::ViewType view) const {
  SmallVector<int64_t> tileDims = getArgumentDims(copy);
  auto batch = llvm::filter_to_vector(
      llvm::seq(cast<MemRefType>(argument.getType()).getRank()),
      [&](int64_t dim) { return !llvm::is_contained(tileDims, dim); });
  return tma::MapType::get(view, {.batch = llvm::to_vector<4>(batch)});
}

std::optional<std::string>
ArrayWindow::findMapObstacle(tile::CopyOpInterface copy) const {
  if (copy.hasIndexList())
    return "it lists its rows";
  for (Subview subview : subviews)
    if (!areAllConstantIntValue(subview.op.getMixedStrides(), 1))
      return "its view skips elements";

  auto view = dyn_cast<tma::ViewType>(copy.getTile().getType());
  if (!view)
    view = tma::ViewType::get(cast<ShapedType>(copy.getTile().getType()));
  if (!view.hasLayout())
    view = view.withOrder(copy.getTileOrder());
  if (std::optional<std::string> obstacle = tma::findTensorMapObstacle(
          copy.getPartition().getType().getArray(), view, copy.getTileDims()))
    return obstacle;
  return tma::findTensorMapObstacle(cast<MemRefType>(argument.getType()), view,
                                    getArgumentDims(copy));
}

bool tilering::padsWithZero(tile::CopyOpInterface copy) {
  Value padding = copy.getPadding();
  return !padding || matchPattern(padding, m_Zero()) ||
         matchPattern(padding, m_PosZeroFloat());
}

bool tilering::needsMask(tile::CopyOpInterface copy, const ArrayWindow &window,
                         int64_t dim) {
  return !padsWithZero(copy) || !window.reachesEnd(dim);
}

bool tilering::suitsEveryTile(tile::CopyOpInterface copy,
                              const ArrayWindow &window) {
  return window.alignsRows(copy) &&
         llvm::none_of(
             llvm::seq(copy.getPartition().getType().getRank()),
             [&](int64_t dim) { return needsMask(copy, window, dim); });
}
