//===- SetPtxVersion.cpp - The oldest PTX ISA -----------------------------===//
//
// The versions are those of the "PTX ISA Notes" of each instruction.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMASETPTXVERSIONPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;

namespace {
/// Something that only newer versions have.
struct Feature {
  unsigned version = 0;
  StringRef name;
  /// Whether the chips before `sm_90` lack it too.
  bool needsCopyEngine = true;
};
} // namespace

/// Takes a byte from `budget` for each scalar of `type`, and returns false once
/// it runs out. Only a type that passes is safe to measure.
static bool fitsBudget(Type type, int64_t &budget) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    int64_t before = budget;
    if (array.getNumElements() > static_cast<uint64_t>(budget) ||
        !fitsBudget(array.getElementType(), budget))
      return false;
    budget = before - (before - budget) * array.getNumElements();
    return budget >= 0;
  }
  if (!tma::isAggregate(type) || tma::getFieldTypes(type).empty())
    return --budget >= 0;
  return llvm::all_of(tma::getFieldTypes(type),
                      [&](Type field) { return fitsBudget(field, budget); });
}

static Feature getParameterFeature(LLVM::LLVMFuncOp function) {
  constexpr int64_t maxBytesBefore81 = 4352;
  constexpr Feature longList{81, "a kernel with over 4,352 bytes of parameters",
                             false};
  if (!function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
    return {};
  int64_t bytes = 0;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto byValue = function.getArgAttrOfType<TypeAttr>(
        index, LLVM::LLVMDialect::getByValAttrName());
    Type passed = byValue ? byValue.getValue() : type;
    if (int64_t budget = maxBytesBefore81; !fitsBudget(passed, budget))
      return longList;
    tma::Extent extent = tma::getExtent(passed);
    if (auto alignment = function.getArgAttrOfType<IntegerAttr>(
            index, LLVM::LLVMDialect::getAlignAttrName());
        alignment && byValue)
      extent.alignment = std::max<int64_t>(alignment.getInt(), 1);
    bytes = llvm::alignTo(bytes, extent.alignment) + extent.bytes;
  }
  return bytes > maxBytesBefore81 ? longList : Feature();
}

static Feature getFeature(Operation *op) {
  static constexpr Feature ctaLocalCopy{86, "the CTA-local form of a copy"};
  static constexpr Feature bulkCopy{80, "a bulk copy"};
  using namespace NVVM;
  return TypeSwitch<Operation *, Feature>(op)
      .Case([](CpAsyncBulkTensorGlobalToSharedClusterOp copy) {
        return copy.getIsCTAOnly() ? ctaLocalCopy : bulkCopy;
      })
      .Case([](CpAsyncBulkGlobalToSharedClusterOp copy) {
        return cast<LLVM::LLVMPointerType>(copy.getDstMem().getType())
                           .getAddressSpace() == NVVMMemorySpace::Shared
                   ? ctaLocalCopy
                   : bulkCopy;
      })
      .Case<CpAsyncBulkCommitGroupOp, CpAsyncBulkSharedCTAToGlobalOp,
            CpAsyncBulkSharedCTAToSharedClusterOp, CpAsyncBulkTensorReduceOp,
            CpAsyncBulkTensorSharedCTAToGlobalOp, CpAsyncBulkWaitGroupOp>(
          [](auto) { return bulkCopy; })
      .Case<CpAsyncBulkPrefetchOp, CpAsyncBulkTensorPrefetchOp>(
          [](auto) { return Feature{80, "a bulk prefetch"}; })
      .Case([](PrefetchOp prefetch) {
        return prefetch.getTensormap() ? Feature{80, "a tensor map"}
                                       : Feature();
      })
      .Case<MBarrierArriveExpectTxOp, MBarrierArriveOp, MBarrierExpectTxOp,
            MBarrierTryWaitOp>(
          [](auto) { return Feature{80, "this use of an mbarrier"}; })
      .Case<ClusterArriveOp, ClusterWaitOp, MapaOp>(
          [](auto) { return Feature{78, "a cluster"}; })
      .Case([](FenceSyncRestrictOp) {
        return Feature{86, "a fence of shared memory alone"};
      })
      .Case([](GriddepcontrolOp) { return Feature{78, "an early launch"}; })
      .Case([](ElectSyncOp) { return Feature{80, "an election"}; })
      .Case([](FenceProxyOp fence) {
        return fence.getKind() == ProxyKind::alias
                   ? Feature()
                   : Feature{80, "a proxy fence"};
      })
      .Case([](LLVM::CallIntrinsicOp call) {
        StringRef name = call.getIntrin();
        return name.starts_with("llvm.nvvm.mma.") &&
                       (name.contains(".e4m3") || name.contains(".e5m2"))
                   ? Feature{84, "'mma.sync' on fp8", false}
                   : Feature();
      })
      .Case(getParameterFeature)
      .Default(Feature());
}

/// Returns the version that `target` names, if any.
static std::optional<unsigned> getNamedVersion(NVVM::NVVMTargetAttr target) {
  unsigned version = 0;
  for (StringRef feature : llvm::split(target.getFeatures(), ','))
    if (feature.consume_front("+ptx") && !feature.getAsInteger(10, version))
      return version;
  return std::nullopt;
}

/// Returns `target` with its version.
static FailureOr<Attribute> completeTarget(gpu::GPUModuleOp module,
                                           NVVM::NVVMTargetAttr target) {
  std::optional<unsigned> oldest = getOldestPtxVersion(target.getChip());
  std::optional<unsigned> named = getNamedVersion(target);
  auto refuse = [&](Operation *op, const Twine &what, unsigned version) {
    return emitError(op->getLoc())
           << what << " needs PTX " << printPtxVersion(version) << ", but "
           << printPtxVersion(*named) << " is asked for";
  };
  if (oldest && named && *named < *oldest)
    return refuse(module, target.getChip(), *oldest);
  if (oldest && named && !isKnownPtxVersion(*named))
    return emitError(module.getLoc()) << "PTX " << printPtxVersion(*named)
                                      << " is not a version that LLVM "
                                      << "can write";

  unsigned needed = oldest.value_or(0);
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    Feature feature = getFeature(op);
    if (feature.version && feature.needsCopyEngine && !oldest)
      return emitError(op->getLoc())
             << feature.name
             << " needs sm_90 or a later chip, but the target is "
             << target.getChip();
    if (named && *named < feature.version)
      return refuse(op, feature.name, feature.version);
    needed = std::max(needed, feature.version);
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  if (named || !needed)
    return Attribute(target);

  std::string features = "+ptx" + std::to_string(needed);
  if (!target.getFeatures().empty())
    features += "," + target.getFeatures().str();
  return Attribute(NVVM::NVVMTargetAttr::get(
      target.getContext(), target.getO(), target.getTriple(), target.getChip(),
      features, target.getFlags(), target.getLink(), target.getVerifyTarget()));
}

LogicalResult tma::setPtxVersion(gpu::GPUModuleOp module) {
  if (!module.getTargetsAttr())
    return success();
  SmallVector<Attribute> targets(module.getTargetsAttr().getValue());
  for (Attribute &target : targets) {
    auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(target);
    FailureOr<Attribute> completed =
        nvvm ? completeTarget(module, nvvm) : target;
    if (failed(completed))
      return failure();
    target = *completed;
  }
  module.setTargetsAttr(ArrayAttr::get(module.getContext(), targets));
  return success();
}

namespace {
struct SetPtxVersionPass
    : tma::impl::TmaSetPtxVersionPassBase<SetPtxVersionPass> {
  void runOnOperation() override {
    WalkResult result = getOperation().walk([](gpu::GPUModuleOp module) {
      return WalkResult(tma::setPtxVersion(module));
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
