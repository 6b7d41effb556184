//===- Group.cpp - The ops that one kernel computes -----------------------===//

#include "TensorToTile/Group.h"

#include "Common/HostFunctions.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::fusion;

/// These bound the code of one kernel.
static constexpr size_t maxOps = 256, maxRequests = 4;

static bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// Returns true for a reshape that the host cannot make as a view.
static bool reshapesInKernel(Operation *op) {
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op) &&
         isInKernel(op) &&
         op->getOperand(0).getParentRegion()->getParentOfType<scf::ForallOp>();
}

bool fusion::isRecomputed(Operation *op) {
  if (isa<linalg::FillOp, tensor::EmptyOp>(op))
    return true;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  bool isCheap = structured
                     ? getReducedLoops(structured).empty()
                     : isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
  return isCheap && op->getNumResults() == 1 &&
         !tma::isStorable(getElementTypeOrSelf(op->getResult(0)));
}

Group::Group(Operation *root, const Order &order) : root(root), order(&order) {
  int64_t rank = cast<ShapedType>(root->getResult(0).getType()).getRank();
  whole.dims = llvm::to_vector(llvm::seq(rank));
}

std::optional<Group> Group::grow(Operation *root, const Order &order,
                                 unsigned since) {
  if (root->getNumResults() == 0 || !isTensor(root->getResult(0)))
    return std::nullopt;
  Group group(root, order);
  group.since = since;
  group.requests[root->getResult(0)] = {group.whole};
  if (!group.add(root))
    return std::nullopt;
  group.takeCandidates(/*within=*/nullptr);
  return group;
}

bool Group::readsOnlyInPlace(Value tensor) const {
  return !pinned.contains(tensor) &&
         llvm::all_of(requests.lookup(tensor), [&](const Request &each) {
           return each.dims == whole.dims;
         });
}

//===----------------------------------------------------------------------===//
// Requests
//===----------------------------------------------------------------------===//

void Group::request(Value tensor, const Request &wanted) {
  if (llvm::is_contained(requests[tensor], wanted))
    return;
  requests[tensor].push_back(wanted);
  Operation *op = tensor.getDefiningOp();
  if (op && isRecomputed(op) && !pinned.contains(tensor)) {
    ops.insert(op);
    requestOperands(op, wanted);
  } else if (op && order->lookup(op) > since) {
    candidates[order->at(op)] = op;
  }
}

void Group::pin(Value tensor) {
  pinned.insert(tensor);
  ops.erase(tensor.getDefiningOp());
}

void Group::requestOperands(linalg::LinalgOp op, const Request &wanted) {
  SmallVector<int64_t> loops(op.getNumLoops(), Request::reduced);
  for (auto [expr, dim] :
       llvm::zip_equal(getOutputMap(op).getResults(), wanted.dims))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      loops[loop.getPosition()] = dim;
  bool isProduct = Product::match(op).has_value();

  for (OpOperand &operand : op->getOpOperands()) {
    if (!isTensor(operand.get()) || !readsElements(operand))
      continue;
    Request own{.feedsProduct = wanted.feedsProduct ||
                                (isProduct && op.isDpsInput(&operand))};
    for (AffineExpr expr : op.getMatchingIndexingMap(&operand).getResults()) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      own.dims.push_back(loop ? loops[loop.getPosition()]
                         : isa<AffineConstantExpr>(expr) ? Request::constant
                                                         : Request::computed);
    }
    request(operand.get(), own);
  }
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    if (isTensor(use->get()))
      pin(use->get());
  });
}

void Group::requestOperands(Operation *op, const Request &wanted) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return requestOperands(structured, wanted);
  if (isa<tensor::EmptyOp>(op))
    return;

  Request own = wanted;
  own.dims.assign(cast<ShapedType>(op->getOperand(0).getType()).getRank(),
                  Request::computed);
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    for (auto [dim, low] : llvm::enumerate(pad.getMixedLowPad()))
      if (isZeroInteger(low))
        own.dims[dim] = wanted.dims[dim];
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    for (auto [dim, group] : llvm::enumerate(expand.getReassociationIndices()))
      if (auto only = findOnlyExtent(expand.getType(), group))
        own.dims[dim] = wanted.dims[*only];
  } else {
    auto collapse = cast<tensor::CollapseShapeOp>(op);
    for (auto [dim, group] :
         llvm::enumerate(collapse.getReassociationIndices()))
      if (auto only = findOnlyExtent(collapse.getSrcType(), group))
        for (int64_t part : group)
          own.dims[part] = part == *only ? wanted.dims[dim] : Request::constant;
  }
  request(op->getOperand(0), own);
}

//===----------------------------------------------------------------------===//
// Members
//===----------------------------------------------------------------------===//

/// Decides on the candidates in `within`, or on all, users before producers.
void Group::takeCandidates(Operation *within) {
  auto isMember = [&](Operation *user) {
    while (user && !contains(user))
      user = user->getParentOp();
    return user != nullptr;
  };
  while (!candidates.empty()) {
    auto last = std::prev(candidates.end());
    Operation *op = last->second;
    if (within && !within->isAncestor(op))
      return;
    candidates.erase(last);
    // An op from outside a loop would be repeated in it.
    if ((within || op->getBlock() == root->getBlock()) &&
        op->getNumResults() == 1 && !pinned.contains(op->getResult(0)) &&
        ops.size() < maxOps && llvm::all_of(op->getUsers(), isMember))
      add(op);
  }
}

bool Group::add(Operation *op) {
  SmallVector<Request, 1> wanted = requests[op->getResult(0)];
  if (wanted.size() > maxRequests)
    return false;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return wanted.size() == 1 && addLoop(loop, wanted.front());

  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured && !isa<tensor::PadOp>(op) && !reshapesInKernel(op))
    return false;
  // These would be computed many times over, and take their loads from TMA.
  auto isRepeated = [](const Request &each) {
    return each.feedsProduct ||
           llvm::is_contained(each.dims, Request::computed);
  };
  if (structured && !onlyMoves(structured) && llvm::any_of(wanted, isRepeated))
    return false;
  if (structured && !getReducedLoops(structured).empty() &&
      !addReduction(structured, wanted))
    return false;
  ops.insert(op);
  for (const Request &each : wanted)
    requestOperands(op, each);
  return true;
}

/// A block must be able to compute its part of a reduction once, and alone.
bool Group::addReduction(linalg::LinalgOp op, ArrayRef<Request> wanted) {
  ArrayRef<int64_t> dims = wanted.front().dims;
  if (wanted.size() > 1 || llvm::is_contained(dims, Request::reduced))
    return false;
  auto type = cast<ShapedType>(root->getResult(0).getType());
  auto followed = llvm::filter_to_vector(whole.dims, [&](int64_t dim) {
    return llvm::is_contained(dims, dim) || type.getDimSize(dim) == 1;
  });

  std::optional<Product> product = Product::match(op);
  SmallVector<int64_t> own(followed);
  if (product) {
    own.clear();
    for (unsigned loop : {product->m, product->n})
      own.push_back(dims[*getOutputMap(op).getResultPosition(
          getAffineDimExpr(loop, op.getContext()))]);
    if (followed != whole.dims || own[0] < 0 || own[1] < 0 || own[0] == own[1])
      return false;
  }
  auto &alike = product ? products : reductions;
  if (!(product ? reductions : products).empty() ||
      (!alike.empty() && own != kept))
    return false;
  alike.push_back(op);
  kept = own;
  return true;
}

/// A loop in a kernel keeps its tensor in registers if each element of that
/// depends only on the same element from the step before.
bool Group::addLoop(scf::ForOp loop, const Request &wanted) {
  if (!isInKernel(loop) || loop.getNumResults() != 1 || wanted.feedsProduct ||
      llvm::any_of(wanted.dims, [](int64_t dim) { return dim < 0; }))
    return false;
  Group trial = *this;
  trial.ops.insert(loop);
  for (Operation &op : *loop.getBody())
    if (isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op))
      trial.pin(op.getOperand(0));
  trial.request(loop.getYieldedValues().front(), wanted);
  trial.takeCandidates(loop);

  auto isUnderstood = [&](Operation &op) {
    return trial.contains(&op) ||
           isa<tensor::EmptyOp, tensor::ExtractSliceOp>(op) ||
           (!op.getNumRegions() && isMemoryEffectFree(&op) &&
            llvm::none_of(op.getResults(), isTensor));
  };
  Value carried = loop.getRegionIterArg(0);
  if (!llvm::all_of(*loop.getBody(), isUnderstood) ||
      trial.pinned.contains(carried) ||
      llvm::any_of(trial.requests.lookup(carried),
                   [&](const Request &each) { return each != wanted; }))
    return false;
  trial.request(loop.getInitArgs().front(), wanted);
  *this = std::move(trial);
  return true;
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// The elements of a tile that is only streamed: 16 for each thread.
static constexpr int64_t streamedElements = 2048;

/// Returns the power of two from `least` to `most` that best covers `size`.
static int64_t cover(int64_t size, int64_t least, int64_t most) {
  return llvm::PowerOf2Ceil(std::clamp(size, least, std::max(least, most)));
}

/// Gives the last two of `dims` that are not of size 1 a tile of at most so
/// many `elements`, with rows of at most `width`.
static void spread(Value result, ArrayRef<int64_t> dims, int64_t width,
                   int64_t elements, MutableArrayRef<int64_t> tile) {
  unsigned left = 2;
  for (int64_t dim : llvm::reverse(dims)) {
    int64_t size = getSizeBound(result, dim);
    if (size == 1 || left == 0)
      continue;
    --left;
    tile[dim] = cover(size, 1, std::min(width, elements));
    width = elements /= tile[dim];
  }
}

Tiling Tiling::ofElements(Value result, std::optional<int64_t> across) {
  int64_t rank = cast<ShapedType>(result.getType()).getRank();
  Tiling tiling;
  tiling.tile.assign(rank, 1);
  if (across) {
    spread(result, {*across, rank - 1}, 64, 64 * 64, tiling.tile);
    return tiling;
  }
  spread(result, llvm::to_vector(llvm::seq(rank)),
         rank == 1 ? streamedElements : 256, streamedElements, tiling.tile);
  return tiling;
}

/// Returns a bound on the trips of a loop of `op`, and whether that loop goes
/// along the rows of the first input that has it.
static std::pair<int64_t, bool> inspectLoop(linalg::LinalgOp op,
                                            unsigned loop) {
  auto [operand, dim] = findOperandAlong(op, loop);
  return {getSizeBound(operand->get(), dim), dim + 1 == op.getRank(operand)};
}

Tiling Group::tileProduct() const {
  Value result = root->getResult(0);
  Product product = *Product::match(products.front());
  Type element = product.factors[0].getType();
  int64_t bytes = element.getIntOrFloatBitWidth() / 8;
  bool suitsTensorCores = bytes == 1 || element.isFloat(16);
  // The sums of the widest tile leave no registers for a second such tile.
  bool loadsWholeTiles = llvm::any_of(requests, [&](const auto &entry) {
    return !contains(entry.first.getDefiningOp()) &&
           llvm::any_of(entry.second, [&](const Request &each) {
             return llvm::is_contained(each.dims, kept[0]) &&
                    llvm::is_contained(each.dims, kept[1]) && !isInKernel(root);
           });
  });
  bool isWide = element.isFloat(16) && products.size() == 1 && !loadsWholeTiles;

  Tiling tiling;
  tiling.tile.assign(whole.dims.size(), 1);
  int64_t side = suitsTensorCores ? 128 : 64;
  tiling.tile[kept[0]] =
      cover(getSizeBound(result, kept[0]), suitsTensorCores ? 64 : 16, side);
  tiling.tile[kept[1]] =
      cover(getSizeBound(result, kept[1]), 16, isWide ? 256 : side);
  // The widest tile gets the deeper steps where the chip has room for them.
  int64_t stepBytes =
      tiling.tile[kept[1]] == 256 || !suitsTensorCores ? 64 : 128;
  tiling.depth = cover(inspectLoop(products.front(), product.k).first,
                       32 / bytes, stepBytes / bytes);
  return tiling;
}

Tiling Group::tileRows() const {
  Value result = root->getResult(0);
  linalg::LinalgOp first = reductions.front();
  auto [terms, isAlongRows] = inspectLoop(first, getReducedLoops(first).back());
  Tiling tiling;
  tiling.tile.assign(whole.dims.size(), 1);
  tiling.depth = cover(terms, 2, isAlongRows ? 1024 : 16);
  int64_t rows = (isAlongRows ? 1024 : streamedElements) / tiling.depth;
  spread(result, kept, rows, rows, tiling.tile);
  tiling.loops = llvm::filter_to_vector(
      whole.dims, [&](int64_t dim) { return !llvm::is_contained(kept, dim); });
  if (!tiling.loops.empty())
    tiling.tile[tiling.loops.back()] =
        cover(getSizeBound(result, tiling.loops.back()), 1,
              isAlongRows ? std::max<int64_t>(tiling.depth, 32) : 16);
  return tiling;
}

Tiling Group::chooseTiling() const {
  if (!products.empty())
    return tileProduct();
  if (!reductions.empty())
    return tileRows();
  std::optional<int64_t> across;
  for (const auto &[tensor, wanted] : requests)
    for (const Request &each : wanted)
      if (!contains(tensor.getDefiningOp()) && each.dims.size() > 1 &&
          each.dims.back() >= 0 && each.dims.back() != whole.dims.back() &&
          llvm::is_contained(each.dims, whole.dims.back()))
        across = each.dims.back();
  return Tiling::ofElements(root->getResult(0), across);
}
