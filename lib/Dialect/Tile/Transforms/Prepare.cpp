//===- Prepare.cpp - The entrance to the pipeline -------------------------===//

#include "Arithmetic.h"
#include "CheckPointers.h"
#include "DropTokens.h"
#include "FitHints.h"
#include "FlattenArguments.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Analysis/Cluster.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "tilering/Layout/RegisterLayouts.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEPREPAREPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static constexpr unsigned maxRegionDepth = 64;

static bool isScalar(Type type) {
  return tma::isStorable(type) || type.isIndex() || type.isSignlessInteger(1);
}

static LogicalResult checkType(Value value) {
  Type type = value.getType();
  auto emit = [&] { return emitError(value.getLoc()); };
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    if (failed(tma::verifyTileShape(emit, tensor.getShape())))
      return failure();
    if (isScalar(tensor.getElementType()) &&
        (!tensor.getEncoding() || getLayout(tensor)))
      return success();
  } else if (auto array = dyn_cast<MemRefType>(type)) {
    if (array.isStrided())
      return success();
  } else if (tma::isAggregate(type)) {
    return tma::verifyField(emit, type);
  } else if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type)) {
    if (pointer.getAddressSpace() <= 1) // Generic or global.
      return success();
  } else if (isScalar(type) ||
             isa<TileDialect, ring::RingDialect, tma::TmaDialect>(
                 type.getDialect())) {
    return success();
  }
  return emit() << "a value of type " << type << " cannot be lowered";
}

static LogicalResult checkOp(Operation *op) {
  if (isa_and_nonnull<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return checkArithmetic(op);
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    std::optional<int64_t> index = dim.getConstantIndex();
    if (!index || *index < 0 ||
        *index >= cast<MemRefType>(dim.getSource().getType()).getRank())
      return op->emitOpError("needs a constant dimension of its array");
    return success();
  }
  bool isOurs =
      isa_and_nonnull<TileDialect, ring::RingDialect, tma::TmaDialect>(
          op->getDialect());
  if ((isOurs && !isa<KernelOp>(op)) ||
      isa<scf::ConditionOp, scf::ForOp, scf::IfOp, scf::WhileOp, scf::YieldOp,
          gpu::BlockIdOp, gpu::ClusterBlockIdOp, gpu::ClusterDimBlocksOp,
          gpu::ClusterIdOp, gpu::GridDimOp, LLVM::AddrSpaceCastOp,
          LLVM::ExtractValueOp, LLVM::GEPOp, LLVM::InsertValueOp,
          LLVM::IntToPtrOp, LLVM::LoadOp, LLVM::PtrToIntOp, LLVM::StoreOp,
          memref::CastOp, memref::CollapseShapeOp,
          memref::ExtractStridedMetadataOp, memref::LoadOp,
          memref::ReinterpretCastOp, memref::StoreOp, memref::SubViewOp,
          tensor::SplatOp>(op))
    return success();
  return op->emitOpError("cannot be lowered inside a kernel");
}

static LogicalResult checkRegions(Operation *parent, unsigned depth) {
  for (Region &region : parent->getRegions()) {
    if (depth > maxRegionDepth)
      return parent->emitOpError()
             << "is nested more than " << maxRegionDepth << " regions deep";
    for (Operation &op : region.getOps()) {
      if (failed(checkOp(&op)))
        return failure();
      for (Value result : op.getResults())
        if (failed(checkType(result)))
          return failure();
      if (failed(checkRegions(&op, depth + 1)))
        return failure();
    }
  }
  return success();
}

/// A parameter may state a constant offset if no op keeps it in a type.
static void forgetOffsets(KernelOp kernel) {
  for (BlockArgument argument : kernel.getArguments()) {
    Type type = withDynamicOffset(argument.getType());
    auto forgets = [&](Operation *user) {
      return isa<memref::DimOp, memref::LoadOp, memref::StoreOp>(user) ||
             (isa<memref::CastOp>(user) &&
              user->getResult(0).getType() == type);
    };
    if (type == argument.getType() ||
        !llvm::all_of(argument.getUsers(), forgets))
      continue;
    argument.setType(type);
    for (Operation *user : llvm::to_vector(argument.getUsers()))
      if (isa<memref::CastOp>(user))
        IRRewriter(user).replaceOp(user, argument);
  }
  kernel.setFunctionType(FunctionType::get(
      kernel.getContext(), kernel.getBody()->getArgumentTypes(), {}));
}

static LogicalResult checkArguments(KernelOp kernel) {
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    auto refuse = [&] {
      return kernel.emitError()
             << "argument '" << kernel.getArgumentName(index) << "' ";
    };
    if (isa<tma::MapType>(type))
      return refuse() << "is a tensor map; pass its array, and use "
                         "'tma.tensor_map'";
    auto array = dyn_cast<MemRefType>(type);
    if (!array)
      continue;
    auto [strides, offset] = array.getStridesAndOffset();
    if (offset != 0 && ShapedType::isStatic(offset))
      return refuse() << "has a constant offset, but a launch passes the "
                         "address of the first element";
    if (llvm::any_of(strides, [](int64_t stride) {
          return stride < 0 && ShapedType::isStatic(stride);
        }))
      return refuse() << "has a negative stride";
  }
  return success();
}

/// Checks that the kernel asks of its launch what its ops need.
static LogicalResult checkLaunch(KernelOp kernel) {
  if (Operation *op = findClusterOp(kernel); op && !kernel.getCluster())
    return op->emitOpError("needs the kernel's 'cluster' attribute");
  for (ring::CreateOp create : kernel.getOps<ring::CreateOp>())
    if (create.getType().getScope() == ring::Scope::Cluster &&
        kernel.getClusterSize() > 2)
      return create.emitOpError("cannot be shared by more than two blocks; "
                                "write the multicast with the tma ops");
  auto reserves = llvm::to_vector(kernel.getOps<ReserveSharedOp>());
  if (reserves.size() > 1)
    return reserves[1].emitOpError(
        "is the kernel's second; it can have only one");
  WalkResult result = kernel.walk([&](tma::DynamicSharedOp op) -> WalkResult {
    if (reserves.empty())
      return op.emitOpError("needs a 'tile.reserve_shared' in its kernel");
    return success();
  });
  return failure(result.wasInterrupted());
}

static int64_t getDefaultWarps(KernelOp kernel) {
  if (ring::SpecializeOp specialize = ring::getSpecialization(kernel))
    return specialize.getNumWarps();

  // A large tile needs two warpgroups to stay in registers. A product of 192
  // rows has one instruction's rows for each of three.
  constexpr int64_t maxSmallTile = 128 * 64;
  int64_t warpgroups = kernel.getPingpong() == true ? 2 : 1;
  kernel.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (auto tensor = dyn_cast<RankedTensorType>(type))
        if (tensor.getNumElements() > maxSmallTile)
          warpgroups = std::max<int64_t>(warpgroups, 2);
    if (auto mma = dyn_cast<MmaOp>(op))
      if (mma.suitsTensorCores() &&
          mma.getType().getDimSize(0) == 3 * WarpgroupMmaTiling::instructionM)
        warpgroups = 3;
  });
  return warpgroups * warpsPerWarpgroup;
}

namespace {
struct PreparePass : tile::impl::TilePreparePassBase<PreparePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(prepare(getOperation())))
      signalPassFailure();
  }

  LogicalResult prepare(KernelOp kernel) {
    const Chip *chip = findChip(target);
    if (!chip)
      return kernel.emitError(describeUnknownChip(target));
    if (kernel.getVariantOf())
      return kernel.emitError("only --tile-add-variants may set 'variant_of'");
    flattenArguments(kernel);
    forgetOffsets(kernel);
    if (failed(checkArguments(kernel)) || failed(dropTokens(kernel)) ||
        failed(checkRegions(kernel, 0)) || failed(checkPointers(kernel)) ||
        failed(checkLaunch(kernel)))
      return failure();

    int64_t warps = kernel.getWarps().value_or(getDefaultWarps(kernel));
    if (!kernel.getWarps() && !ring::getSpecialization(kernel))
      warps = fitWarps(kernel, *chip, warps);
    if (int64_t occupancy = fitOccupancy(kernel, *chip, warps);
        occupancy > 1 && !kernel.getOccupancy())
      kernel.setOccupancy(occupancy);
    if (warps > chip->maxWarpsPerBlock)
      return kernel.emitError()
             << "kernel needs " << warps << " warps, but a block has at most "
             << chip->maxWarpsPerBlock;
    if (warps * kernel.getBlocksPerMultiprocessor() >
        chip->maxWarpsPerMultiprocessor)
      return kernel.emitError()
             << kernel.getBlocksPerMultiprocessor() << " blocks of " << warps
             << " warps exceed the " << chip->maxWarpsPerMultiprocessor
             << " warps of a multiprocessor; lower the 'occupancy'";
    if (stages && failed(tma::verifyStageCount(
                      [&] { return kernel.emitError(); }, stages)))
      return failure();

    promoteFp8Arithmetic(kernel);
    kernel.setTarget(chip->name);
    kernel.setWarps(warps);
    if (stages)
      kernel.setStages(stages);
    if (!warpSpecialize)
      kernel.setSpecialize(false);
    return success();
  }
};
} // namespace
