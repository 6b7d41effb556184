//===- BindLaunch.cpp - Building the manifest -----------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Support/DebugStringHelper.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/Cluster.h"
#include "tilering/Analysis/LaunchProgram.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilering {
#define GEN_PASS_DEF_BINDLAUNCHPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static ElementType getElementType(Type type) {
  return type.isIndex() ? ElementType::I64
                        : *symbolizeElementType(debugString(type));
}

static std::vector<std::optional<int64_t>> getKnown(ArrayRef<int64_t> values) {
  std::vector<std::optional<int64_t>> known;
  for (int64_t value : values)
    known.push_back(ShapedType::isStatic(value) ? std::optional(value)
                                                : std::nullopt);
  return known;
}

namespace {
class LaunchBinder {
public:
  explicit LaunchBinder(tile::KernelOp kernel)
      : kernel(kernel), uses(kernel, roots), program(variant) {}

  LogicalResult run();

private:
  void addArgument(BlockArgument argument);
  void requireDisjointArrays();
  LogicalResult addGrid(tile::GridOp grid);
  LogicalResult addLaunchOps();
  LogicalResult addTensorMaps();
  void addTensorMap(BlockArgument array, tma::MapType map, Location loc);

  tile::KernelOp kernel;
  MemoryRoots roots;
  MemoryUses uses;
  KernelManifest manifest;
  Variant variant;
  LaunchProgram program;
};
} // namespace

/// An array's parameters are the fields of its memref descriptor.
void LaunchBinder::addArgument(BlockArgument value) {
  unsigned index = value.getArgNumber();
  Argument &argument = manifest.arguments.emplace_back();
  argument.name = kernel.getArgumentName(index);
  if (isa<LLVM::LLVMPointerType>(value.getType())) {
    argument.isArray = argument.isOpaque = true;
    argument.isWritten = !uses.getWriters(value).empty();
    variant.parameters.push_back({Parameter::Kind::Pointer, index});
    return;
  }
  argument.type = getElementType(getElementTypeOrSelf(value));
  auto array = dyn_cast<MemRefType>(value.getType());
  if (!array) {
    variant.parameters.push_back({Parameter::Kind::Scalar, index});
    return;
  }

  argument.isArray = true;
  argument.isWritten = !uses.getWriters(value).empty();
  argument.sizes = getKnown(array.getShape());
  argument.strides = getKnown(array.getStridesAndOffset().first);

  auto pass = [&](const Step &step) {
    variant.parameters.push_back(
        {.kind = Parameter::Kind::Integer, .step = program.add(step)});
  };
  variant.parameters.insert(variant.parameters.end(), 2,
                            {Parameter::Kind::Pointer, index});
  pass({.kind = Step::Kind::Constant, .value = 0});
  for (Step::Kind kind : {Step::Kind::Size, Step::Kind::Stride})
    for (unsigned dim : llvm::seq(array.getRank()))
      pass({.kind = kind, .argument = index, .dimension = dim});
}

/// Loads run ahead of stores to other arrays, and move to other roles.
void LaunchBinder::requireDisjointArrays() {
  for (auto [second, later] : llvm::enumerate(manifest.arguments))
    for (auto [first, earlier] :
         llvm::enumerate(ArrayRef(manifest.arguments).take_front(second)))
      if (earlier.isArray && later.isArray &&
          (earlier.isWritten || later.isWritten))
        variant.assumptions.push_back(
            {.kind = Assumption::Kind::Disjoint,
             .argument = static_cast<unsigned>(second),
             .other = static_cast<unsigned>(first),
             .reason = "a kernel that writes one of them"});
}

LogicalResult LaunchBinder::addGrid(tile::GridOp grid) {
  if (variant.grid)
    return grid.emitOpError("is the kernel's second; it can have only one");
  variant.grid.emplace().fill(program.addConstant(1));
  for (auto [step, extent] : llvm::zip(*variant.grid, grid.getExtents())) {
    FailureOr<unsigned> computed = program.translate(extent, grid);
    if (failed(computed))
      return failure();
    step = *computed;
  }
  return success();
}

LogicalResult LaunchBinder::addLaunchOps() {
  for (Operation &op : llvm::make_early_inc_range(*kernel.getBody())) {
    if (!isa<tile::AssumeOp, tile::GridOp, tile::ReserveSharedOp,
             tile::SameSizeOp>(op))
      continue;
    LogicalResult result =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](tile::GridOp grid) { return addGrid(grid); })
            .Case([&](tile::ReserveSharedOp reserve) {
              variant.extraSharedBytes =
                  program.translate(reserve.getBytes(), reserve);
              return success(variant.extraSharedBytes.has_value());
            })
            .Case<tile::AssumeOp, tile::SameSizeOp>(
                [&](auto fact) { return program.addAssumption(fact); });
    if (failed(result))
      return failure();
    if (auto assume = dyn_cast<tile::AssumeOp>(op)) {
      OpBuilder builder(assume);
      LLVM::AssumeOp::create(builder, op.getLoc(), assume.getCondition());
    }
    op.erase();
  }
  return success();
}

static TensorMapRecipe getRecipe(tma::MapType map) {
  tma::ViewType view = map.getView();
  tma::MapOptions options = map.getOptions();
  TensorMapRecipe recipe{
      .swizzleBytes = static_cast<unsigned>(view.getSwizzle()),
      .padsWithNaN = options.padsWithNaN,
      .isUnsigned = options.isUnsigned,
      .promotionBytes = static_cast<unsigned>(options.promotionBytes)};
  llvm::append_range(recipe.order, map.getArrayOrder());
  llvm::append_range(recipe.box,
                     applyPermutation(map.getBox(), view.getOrder()));
  llvm::append_range(recipe.lowerCorner, llvm::reverse(options.lowerCorner));
  llvm::append_range(recipe.upperCorner, llvm::reverse(options.upperCorner));
  if (!options.steps.empty())
    llvm::append_range(recipe.steps, applyPermutation(map.getArraySteps(),
                                                      map.getArrayOrder()));
  if (map.isIm2col())
    return recipe;
  recipe.box.resize(recipe.order.size(), 1);
  for (auto [extent, step] : llvm::zip(recipe.box, recipe.steps))
    extent *= step;
  return recipe;
}

void LaunchBinder::addTensorMap(BlockArgument array, tma::MapType map,
                                Location loc) {
  unsigned index = array.getArgNumber();
  TensorMapRecipe recipe = getRecipe(map);
  variant.parameters.push_back({.kind = Parameter::Kind::TensorMap,
                                .argument = index,
                                .tensorMap = recipe});

  auto require = [&](Assumption::Kind kind, unsigned dim, int64_t value) {
    variant.assumptions.push_back(
        {.kind = kind,
         .argument = index,
         .dimension = dim,
         .value = value,
         .reason = "the TMA copy" + describePlace(loc)});
  };
  int64_t granule = tma::arrayAlignment / map.getView().getElementBytes();
  require(Assumption::Kind::Aligned, 0, tma::arrayAlignment);
  for (unsigned dim : recipe.order) {
    require(Assumption::Kind::SizeAtMost, dim, tma::maxArrayExtent);
    if (dim != recipe.order.front())
      require(Assumption::Kind::StrideMultiple, dim, granule);
  }
  // A store clips only at multiples of 16 bytes.
  if (llvm::any_of(uses.getWriters(array), llvm::IsaPred<tma::StoreOp>))
    require(Assumption::Kind::SizeMultiple, recipe.order.front(), granule);
}

LogicalResult LaunchBinder::addTensorMaps() {
  llvm::MapVector<std::pair<Value, Type>, SmallVector<tma::TensorMapOp>> maps;
  WalkResult result = kernel.walk([&](tma::TensorMapOp map) -> WalkResult {
    std::optional<ArrayWindow> window = ArrayWindow::get(map.getArray());
    if (!window || !window->isWhole())
      return map.emitOpError("needs one argument of the kernel, but its array "
                             "is a view or is chosen at run time");
    maps[{window->getArgument(), map.getType()}].push_back(map);
    return success();
  });
  if (result.wasInterrupted())
    return failure();

  for (auto &[key, ops] : maps) {
    tma::TensorMapOp first = ops.front();
    addTensorMap(cast<BlockArgument>(key.first), first.getType(),
                 first.getLoc());
    unsigned position = kernel.getNumArguments();
    if (failed(kernel.insertArgument(position, first.getType(),
                                     /*argAttrs=*/nullptr, first.getLoc())))
      return failure();
    for (tma::TensorMapOp map : ops) {
      map.replaceAllUsesWith(
          ring::makeVisible(kernel.getArgument(position), map));
      map.erase();
    }
  }
  return success();
}

LogicalResult LaunchBinder::run() {
  if (kernel.getManifest() || !kernel.getSharedBytes())
    return kernel.emitError("kernel must be allocated, and not bound yet");
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes()))
    if (isa<tma::MapType>(type) || tma::isAggregate(type))
      return kernel.emitError()
             << "argument '" << kernel.getArgumentName(index)
             << (tma::isAggregate(type)
                     ? "' is an aggregate; run --tile-prepare first"
                     : "' is a tensor map, which only this pass may add");
  manifest.name = kernel.getVariantOf().value_or(kernel.getSymName());
  variant.symbol = kernel.getSymName();
  variant.block[0] = kernel.getNumWarps() * threadsPerWarp;
  variant.sharedBytes = *kernel.getSharedBytes();
  for (BlockArgument argument : kernel.getArguments())
    addArgument(argument);
  requireDisjointArrays();
  if (failed(addLaunchOps()) || failed(addTensorMaps()))
    return failure();
  manifest.variants.emplace_back(variant).cluster[0] = kernel.getClusterSize();
  // A grid that does not divide into clusters may be launched without them.
  if (kernel.getClusterSize() > 1 && !findClusterOp(kernel))
    manifest.variants.push_back(variant);
  kernel.setManifest(printManifest(manifest));
  return success();
}

namespace {
struct BindLaunchPass : tilering::impl::BindLaunchPassBase<BindLaunchPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    if (!kernel.requireChip() || failed(requireLayouts(kernel)) ||
        failed(LaunchBinder(kernel).run()))
      signalPassFailure();
  }
};
} // namespace
