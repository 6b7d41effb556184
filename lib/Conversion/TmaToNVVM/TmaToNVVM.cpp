//===- TmaToNVVM.cpp - The tma dialect as NVVM ----------------------------===//

#include "Common/Structural.h"
#include "Common/Threads.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTTMATONVVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

namespace {
/// What the lowerings of one kernel share.
struct Lowering {
  LLVM::GlobalOp sharedMemory;
  ThreadPlaces places;
};
} // namespace

using Values = SmallVector<Value>;

static Value addBytes(ImplicitLocOpBuilder &b, Value pointer, int64_t bytes) {
  return bytes ? emitOffset(b, pointer, b.getI8Type(), emitI32(b, bytes))
               : pointer;
}

static Value addStrides(ImplicitLocOpBuilder &b, Value pointer, Value count,
                        int64_t stride) {
  return emitOffset(b, pointer, b.getI8Type(),
                    arith::MulIOp::create(b, count, emitI32(b, stride)));
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

static Values lower(ImplicitLocOpBuilder &b, tma::AllocOp op,
                    tma::AllocOp::Adaptor, Lowering &lowering) {
  Value pointer = addBytes(
      b, LLVM::AddressOfOp::create(b, lowering.sharedMemory), *op.getOffset());
  if (getThreadGroup(op).getNumInstances() > 1)
    pointer = addStrides(b, pointer, lowering.places.get(b, op).instance,
                         getInstanceStride(op));
  return {pointer};
}

static Values lower(ImplicitLocOpBuilder &, tma::DeallocOp,
                    tma::DeallocOp::Adaptor, Lowering &) {
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::StageOp op,
                    tma::StageOp::Adaptor adaptor, Lowering &) {
  tma::StagesType type = op.getStages().getType();
  Value index =
      b.createOrFold<arith::IndexCastUIOp>(b.getI32Type(), adaptor.getIndex());
  Value stage = addStrides(b, adaptor.getStages(), index, type.getStride());
  Values fields;
  for (unsigned field : llvm::seq(op.getNumResults()))
    fields.push_back(addBytes(b, stage, type.getFieldOffset(field)));
  return fields;
}

static Values lower(ImplicitLocOpBuilder &, tma::PermuteOp,
                    tma::PermuteOp::Adaptor adaptor, Lowering &) {
  return {adaptor.getSource()};
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

/// Calls `copy` with the address and the coordinates, innermost first, of each
/// box of the tile at `pointer` whose first element has `origin`.
static void forEachBox(ImplicitLocOpBuilder &b, tma::MapType map, Value pointer,
                       ValueRange origin,
                       function_ref<void(Value, ValueRange)> copy) {
  SharedTile tile = map.getView().getSharedTile();
  Layout layout = tile.getLayout();
  for (SmallVector<int64_t> corner :
       StaticTileOffsetRange(tile.shape, *tile.getCopyBox())) {
    Values start(origin);
    for (auto [dim, distance] : llvm::zip_equal(map.getTileDims(), corner))
      start[dim] =
          b.createOrFold<arith::AddIOp>(start[dim], emitI32(b, distance));
    int64_t offset = layout.locate(corner)[Axis::Offset] * tile.elementBytes;
    copy(addBytes(b, pointer, offset),
         applyPermutation(start, map.getArrayOrder()));
  }
}

static Values lower(ImplicitLocOpBuilder &b, tma::LoadOp op,
                    tma::LoadOp::Adaptor adaptor, Lowering &) {
  // On sm_120a, ptxas guards the cluster form with a call, and then drops
  // `setmaxnreg`. The destination's type proves that this one is enough.
  forEachBox(b, op.getMap().getType(), adaptor.getView(),
             adaptor.getCoordinates(), [&](Value box, ValueRange coordinates) {
               NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
                   b, box, adaptor.getMap(), coordinates, adaptor.getMbarrier(),
                   /*im2colOffsets=*/ValueRange(), /*multicastMask=*/Value(),
                   /*l2CacheHint=*/Value(), NVVM::TMALoadMode::TILE,
                   /*isCTAOnly=*/true, /*group=*/nullptr,
                   /*predicate=*/Value());
             });
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::StoreOp op,
                    tma::StoreOp::Adaptor adaptor, Lowering &) {
  forEachBox(b, op.getMap().getType(), adaptor.getView(),
             adaptor.getCoordinates(), [&](Value box, ValueRange coordinates) {
               NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
                   b, adaptor.getMap(), box, coordinates,
                   /*l2CacheHint=*/Value(), NVVM::TMAStoreMode::TILE,
                   /*predicate=*/Value());
             });
  NVVM::CpAsyncBulkCommitGroupOp::create(b);
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::StoreWaitOp,
                    tma::StoreWaitOp::Adaptor, Lowering &) {
  NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0u, /*read=*/nullptr);
  return {};
}

//===----------------------------------------------------------------------===//
// mbarriers
//===----------------------------------------------------------------------===//

static Values lower(ImplicitLocOpBuilder &b, tma::InitOp op,
                    tma::InitOp::Adaptor adaptor, Lowering &) {
  NVVM::MBarrierInitOp::create(b, adaptor.getMbarrier(),
                               emitI32(b, op.getArrivals()),
                               /*predicate=*/Value());
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::ExpectOp op,
                    tma::ExpectOp::Adaptor adaptor, Lowering &) {
  NVVM::MBarrierExpectTxOp::create(b, adaptor.getMbarrier(),
                                   emitI32(b, op.getBytes()));
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::ArriveOp op,
                    tma::ArriveOp::Adaptor adaptor, Lowering &) {
  if (op.getBytes())
    NVVM::MBarrierArriveExpectTxOp::create(
        b, /*res=*/Type(), adaptor.getMbarrier(), emitI32(b, *op.getBytes()),
        NVVM::MemScopeKind::CTA, /*relaxed=*/false, /*predicate=*/Value());
  else
    NVVM::MBarrierArriveOp::create(b, /*res=*/Type(), adaptor.getMbarrier(),
                                   /*count=*/Value());
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::WaitOp,
                    tma::WaitOp::Adaptor adaptor, Lowering &) {
  scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &, Location, ValueRange) {
        Value isDone = NVVM::MBarrierTryWaitOp::create(
            b, b.getI1Type(), adaptor.getMbarrier(), adaptor.getParity(),
            /*ticks=*/Value());
        Value again = arith::XOrIOp::create(
            b, isDone, arith::ConstantIntOp::create(b, 1, /*width=*/1));
        scf::ConditionOp::create(b, again, ValueRange());
      },
      [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
  return {};
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

static Values lower(ImplicitLocOpBuilder &b, tma::SyncOp op,
                    tma::SyncOp::Adaptor, Lowering &lowering) {
  ThreadGroupOpInterface group = getThreadGroup(op);
  if (op.getScope() == tma::Scope::Warp) {
    NVVM::SyncWarpOp::create(b, emitI32(b, -1));
    return {};
  }
  Value barrier = emitI32(b, 0);
  int64_t warps = op->getParentOfType<tile::KernelOp>().getNumWarps();
  if (op.getScope() == tma::Scope::Group) {
    barrier =
        b.createOrFold<arith::AddIOp>(lowering.places.get(b, op).instance,
                                      emitI32(b, group.getFirstBarrier()));
    warps = group.getNumWarps();
  }
  Value threads = emitI32(b, warps * threadsPerWarp);
  // `.aligned` promises that the whole block runs this very instruction, which
  // a role cannot. `nvvm.barrier` has no other form, and does not parse back
  // from its own text.
  StringRef intrinsic = isa<tile::KernelOp>(group)
                            ? "llvm.nvvm.barrier.cta.sync.aligned.count"
                            : "llvm.nvvm.barrier.cta.sync.count";
  LLVM::CallIntrinsicOp::create(b, b.getStringAttr(intrinsic),
                                ValueRange{barrier, threads});
  return {};
}

static Values lower(ImplicitLocOpBuilder &b, tma::ProxyFenceOp,
                    tma::ProxyFenceOp::Adaptor, Lowering &) {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      b.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
  return {};
}

namespace {
template <typename OpT>
struct LoweringPattern : OpConversionPattern<OpT> {
  LoweringPattern(const TypeConverter &converter, MLIRContext *context,
                  Lowering &lowering)
      : OpConversionPattern<OpT>(converter, context), lowering(lowering) {}

  Lowering &lowering;
};

/// Replaces an op with the values that its overload of `lower` returns.
template <typename OpT>
struct LowerOp : LoweringPattern<OpT> {
  using LoweringPattern<OpT>::LoweringPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOp(op, lower(b, op, adaptor, this->lowering));
    return success();
  }
};

struct LowerElect : LoweringPattern<tma::ElectOp> {
  using LoweringPattern::LoweringPattern;

  LogicalResult
  matchAndRewrite(tma::ElectOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    auto enterIf = [&](Value condition) {
      b.setInsertionPoint(
          scf::IfOp::create(b, condition, /*withElseRegion=*/false)
              .thenYield());
    };
    if (op.getScope() == tma::Scope::Group) {
      Value warp = lowering.places.get(b, op).warp;
      enterIf(arith::CmpIOp::create(b, arith::CmpIPredicate::eq, warp,
                                    emitI32(b, 0)));
    }
    enterIf(
        NVVM::ElectSyncOp::create(b, b.getI1Type(), /*membermask=*/Value()));
    rewriter.inlineBlockBefore(op.getBody(), &*b.getInsertionPoint());
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

static LogicalResult lowerKernel(tile::KernelOp kernel,
                                 LLVM::GlobalOp sharedMemory) {
  if (!kernel.requireChip() || failed(requireLayouts(kernel)))
    return failure();
  WalkResult result = kernel.walk([](tma::AllocOp alloc) -> WalkResult {
    if (!alloc.getOffset())
      return alloc.emitOpError("has no offset; run --tma-allocate first");
    return success();
  });
  if (result.wasInterrupted())
    return failure();

  MLIRContext *context = kernel.getContext();
  TypeConverter converter;
  converter.addConversion([&](Type type) -> Type {
    if (isa<tma::MBarrierType, tma::StagesType, tma::ViewType>(type))
      return getSharedPointerType(context);
    return isa<tma::MapType>(type) ? LLVM::LLVMPointerType::get(context) : type;
  });
  auto cast = [](OpBuilder &builder, Type type, ValueRange inputs,
                 Location loc) -> Value {
    return UnrealizedConversionCastOp::create(builder, loc, type, inputs)
        .getResult(0);
  };
  converter.addSourceMaterialization(cast);
  converter.addTargetMaterialization(cast);

  ConversionTarget target(*context);
  target.addIllegalDialect<tma::TmaDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  Lowering lowering{sharedMemory, {}};
  RewritePatternSet patterns(context);
  patterns.add<
      LowerElect, LowerOp<tma::AllocOp>, LowerOp<tma::ArriveOp>,
      LowerOp<tma::DeallocOp>, LowerOp<tma::ExpectOp>, LowerOp<tma::InitOp>,
      LowerOp<tma::LoadOp>, LowerOp<tma::PermuteOp>, LowerOp<tma::ProxyFenceOp>,
      LowerOp<tma::StageOp>, LowerOp<tma::StoreOp>, LowerOp<tma::StoreWaitOp>,
      LowerOp<tma::SyncOp>, LowerOp<tma::WaitOp>>(converter, context, lowering);
  populateStructuralConversions(converter, patterns, target);
  return applyPartialConversion(kernel, target, std::move(patterns));
}

/// Declares the dynamic shared memory, aligned for the widest swizzle.
static LLVM::GlobalOp declareSharedMemory(ModuleOp module) {
  OpBuilder builder(module.getContext());
  auto global = LLVM::GlobalOp::create(
      builder, module.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
      /*isConstant=*/false, LLVM::Linkage::External, "shared_memory",
      /*value=*/nullptr, /*alignment=*/1024,
      getSharedPointerType(module.getContext()).getAddressSpace());
  SymbolTable(module).insert(global);
  return global;
}

namespace {
struct TmaToNVVMPass : tilering::impl::ConvertTmaToNVVMPassBase<TmaToNVVMPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    LLVM::GlobalOp sharedMemory = declareSharedMemory(module);
    for (tile::KernelOp kernel : module.getOps<tile::KernelOp>())
      if (failed(lowerKernel(kernel, sharedMemory)))
        return signalPassFailure();
    if (SymbolTable::symbolKnownUseEmpty(sharedMemory, &module.getBodyRegion()))
      sharedMemory.erase();
  }
};
} // namespace
