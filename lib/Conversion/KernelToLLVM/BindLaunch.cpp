//===- BindLaunch.cpp - Building the manifest -----------------------------===//

#include "Common/Arguments.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/Cluster.h"
#include "tilering/Analysis/Dependents.h"
#include "tilering/Analysis/LaunchProgram.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilering {
#define GEN_PASS_DEF_BINDLAUNCHPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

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
  LogicalResult addClusterSize(tile::ClusterSizeOp op);
  LogicalResult addSupply(tile::SupplyOp supply);
  LogicalResult addWorkspace(tile::ReservePartsOp reserve);
  LogicalResult addLaunchOps();
  BlockArgument addParameter(const Parameter &parameter, Type type,
                             Location loc);
  LogicalResult bindLaunchValues();
  void startEarly();
  LogicalResult addTensorMaps();
  Value addTensorMap(BlockArgument array, tma::MapType map, Location loc);

  tile::KernelOp kernel;
  MemoryRoots roots;
  MemoryUses uses;
  KernelManifest manifest;
  Variant variant;
  LaunchProgram program;
  llvm::StringMap<Value> supplied;
};
} // namespace

/// An array's parameters are the fields of its memref descriptor.
void LaunchBinder::addArgument(BlockArgument value) {
  unsigned index = value.getArgNumber();
  bool isPointer = isa<LLVM::LLVMPointerType>(value.getType());
  Argument &argument = manifest.arguments.emplace_back(
      isPointer ? Argument() : describe(value.getType()));
  argument.name = kernel.getArgumentName(index);
  if (isPointer) {
    argument.isArray = argument.isOpaque = true;
    argument.isWritten = !uses.getWriters(value).empty();
    variant.parameters.push_back({Parameter::Kind::Pointer, index});
    return;
  }
  auto array = dyn_cast<MemRefType>(value.getType());
  if (!array) {
    variant.parameters.push_back({Parameter::Kind::Scalar, index});
    return;
  }

  argument.isWritten = !uses.getWriters(value).empty();
  if (auto alignment =
          kernel.getArgAttrOfType<IntegerAttr>(index, tile::alignmentAttrName))
    variant.assumptions.push_back({.kind = Assumption::Kind::Aligned,
                                   .argument = index,
                                   .value = alignment.getInt(),
                                   .reason = "its 'tile.alignment'"});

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

LogicalResult LaunchBinder::addClusterSize(tile::ClusterSizeOp op) {
  if (variant.clusterBlocks)
    return op.emitOpError("is the kernel's second; it can have only one");
  variant.clusterBlocks = program.translate(op.getBlocks(), op);
  if (!variant.clusterBlocks)
    return failure();
  variant.assumptions.push_back(
      {.kind = Assumption::Kind::LessOrEqual,
       .lhs = *variant.clusterBlocks,
       .rhs = program.addConstant(kernel.getClusterSize()),
       .reason = "the kernel's 'cluster' hint"});
  return success();
}

BlockArgument LaunchBinder::addParameter(const Parameter &parameter, Type type,
                                         Location loc) {
  variant.parameters.push_back(parameter);
  unsigned position = kernel.getNumArguments();
  [[maybe_unused]] LogicalResult inserted =
      kernel.insertArgument(position, type, /*argAttrs=*/nullptr, loc);
  assert(succeeded(inserted) && "a kernel's type can always change");
  return kernel.getArgument(position);
}

LogicalResult LaunchBinder::addSupply(tile::SupplyOp supply) {
  FailureOr<unsigned> step = program.translate(supply.getValue(), supply);
  if (failed(step))
    return failure();
  Value parameter =
      addParameter({.kind = Parameter::Kind::Integer, .step = *step},
                   supply.getValue().getType(), supply.getLoc());
  if (!supplied.try_emplace(supply.getName(), parameter).second)
    return supply.emitOpError("is the kernel's second of its name");
  return success();
}

LogicalResult LaunchBinder::addWorkspace(tile::ReservePartsOp reserve) {
  SmallVector<tile::JoinOp> joins;
  kernel.walk([&](tile::JoinOp join) { joins.push_back(join); });
  if (joins.empty())
    return success();
  if (variant.workspaceBytes || joins.size() > 1)
    return reserve.emitOpError(
        "must be the kernel's only one, for one 'tile.join'");
  FailureOr<unsigned> parts = program.translate(reserve.getCount(), reserve);
  if (failed(parts))
    return failure();

  using enum Step::Kind;
  auto apply = [&](Step::Kind kind, unsigned lhs, int64_t constant) {
    return program.add(
        {.kind = kind, .lhs = lhs, .rhs = program.addConstant(constant)});
  };
  tile::JoinOp join = joins.front();
  unsigned counters =
      apply(Mul, apply(Min, *parts, 1), tile::JoinOp::counterBytes);
  variant.workspaceBytes =
      program.add({.kind = Add,
                   .lhs = counters,
                   .rhs = apply(Mul, *parts, join.getPartBytes())});
  variant.zeroWorkspace = true;
  variant.zeroedBytes = tile::JoinOp::counterBytes;
  Value workspace =
      addParameter({Parameter::Kind::Workspace},
                   LLVM::LLVMPointerType::get(
                       kernel.getContext(),
                       llvm::to_underlying(NVVM::NVVMMemorySpace::Global)),
                   reserve.getLoc());
  if (join->getParentOfType<tile::HelperOp>())
    return join.emitOpError("cannot be in a helper that is not inlined");
  join.getWorkspaceMutable().assign(ring::makeVisible(workspace, join));
  return success();
}

static bool isKnownOnlyToLaunch(Operation *op) {
  return isa<tile::GivenGridOp, tile::MultiprocessorsOp>(op);
}

/// Gives the kernel what the launch supplies, and no more of what only it
/// knows.
LogicalResult LaunchBinder::bindLaunchValues() {
  Dependents launchOnly(kernel, isKnownOnlyToLaunch);
  WalkResult result = kernel.walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](Operation *op) -> WalkResult {
        if (op->getNumResults() && launchOnly.contains(op->getResult(0)) &&
            isOpTriviallyDead(op)) {
          op->erase();
          return success();
        }
        if (isKnownOnlyToLaunch(op))
          return op->emitOpError(
              "is known only to the launch; pass it on by 'tile.supply'");
        if (auto join = dyn_cast<tile::JoinOp>(op);
            join && !variant.workspaceBytes)
          return op->emitOpError("needs a 'tile.reserve_parts' in its kernel");
        auto use = dyn_cast<tile::SuppliedOp>(op);
        if (!use)
          return success();
        Value parameter = supplied.lookup(use.getName());
        if (!parameter || use->getParentOfType<tile::HelperOp>())
          return use.emitOpError(
              "needs a 'tile.supply' of its name, outside any helper");
        use.replaceAllUsesWith(ring::makeVisible(parameter, use));
        use.erase();
        return success();
      });
  return failure(result.wasInterrupted());
}

/// The block sets itself up, and only then waits for the kernel before it.
void LaunchBinder::startEarly() {
  auto needsMemory = [](Operation *op) {
    if (isa<ring::SpecializeOp, tile::ReturnOp>(op))
      return true;
    return !op->getNumRegions() && !isMemoryEffectFree(op) &&
           !isa<LLVM::AssumeOp, tma::AllocOp, tma::InitOp, tma::PrefetchMapOp,
                tma::ProxyFenceOp, tma::SyncOp>(op);
  };
  Operation &first = *llvm::find_if(*kernel.getBody(), [&](Operation &op) {
    return holds(&op, needsMemory);
  });
  ImplicitLocOpBuilder b(kernel.getLoc(), &first);
  NVVM::GriddepcontrolOp::create(b, NVVM::GridDepActionKind::wait);
  NVVM::GriddepcontrolOp::create(b, NVVM::GridDepActionKind::launch_dependents);
  variant.startsEarly = true;
}

LogicalResult LaunchBinder::addLaunchOps() {
  Dependents launchOnly(kernel, isKnownOnlyToLaunch);
  for (Operation &op : llvm::make_early_inc_range(*kernel.getBody())) {
    if (!isa<tile::AssumeOp, tile::ClusterSizeOp, tile::GridOp,
             tile::ReservePartsOp, tile::ReserveSharedOp, tile::SameSizeOp,
             tile::SupplyOp>(op))
      continue;
    LogicalResult result =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](tile::GridOp grid) { return addGrid(grid); })
            .Case(
                [&](tile::ClusterSizeOp size) { return addClusterSize(size); })
            .Case([&](tile::SupplyOp supply) { return addSupply(supply); })
            .Case(
                [&](tile::ReservePartsOp parts) { return addWorkspace(parts); })
            .Case([&](tile::ReserveSharedOp reserve) {
              variant.extraSharedBytes =
                  program.translate(reserve.getBytes(), reserve);
              return success(variant.extraSharedBytes.has_value());
            })
            .Case<tile::AssumeOp, tile::SameSizeOp>(
                [&](auto fact) { return program.addAssumption(fact); });
    if (failed(result))
      return failure();
    if (auto assume = dyn_cast<tile::AssumeOp>(op);
        assume && !launchOnly.contains(assume.getCondition())) {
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

Value LaunchBinder::addTensorMap(BlockArgument array, tma::MapType map,
                                 Location loc) {
  unsigned index = array.getArgNumber();
  TensorMapRecipe recipe = getRecipe(map);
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
  return addParameter({.kind = Parameter::Kind::TensorMap,
                       .argument = index,
                       .tensorMap = recipe},
                      map, loc);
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
    Value parameter = addTensorMap(cast<BlockArgument>(key.first),
                                   first.getType(), first.getLoc());
    for (tma::TensorMapOp map : ops) {
      map.replaceAllUsesWith(ring::makeVisible(parameter, map));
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
  bool needsClusters = findClusterOp(kernel);
  if (failed(addLaunchOps()) || failed(addTensorMaps()) ||
      failed(bindLaunchValues()))
    return failure();
  if (kernel.getEarlyLaunch() == true)
    startEarly();
  if (kernel.getClusterSize() > 1 && !variant.clusterBlocks)
    manifest.variants.emplace_back(variant).cluster[0] =
        kernel.getClusterSize();
  // A grid that does not divide into clusters may be launched without them.
  if (manifest.variants.empty() || !needsClusters)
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
