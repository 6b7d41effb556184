//===- KernelToLLVM.cpp - Kernels as LLVM functions -----------------------===//

#include "Common/Structural.h"
#include "Common/TakePatterns.h"
#include "KernelToLLVM/Outline.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Conversion/Patterns.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"
#include "tilering/Runtime/Bundle.h"
#include "llvm/ADT/MapVector.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTKERNELTOLLVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

/// Holds a kernel's `nvvm.cluster_dim` until it is an LLVM function.
static constexpr StringLiteral requiredClusterAttrName = "tile.cluster_dim";

/// A tensor map is passed by value, and the copy engine reads it in place.
static void markAsTensorMap(LLVM::LLVMFuncOp function, unsigned parameter) {
  Builder builder(function.getContext());
  function.setArgAttr(
      parameter, LLVM::LLVMDialect::getByValAttrName(),
      TypeAttr::get(LLVM::LLVMArrayType::get(builder.getI8Type(), 128)));
  function.setArgAttr(parameter, LLVM::LLVMDialect::getAlignAttrName(),
                      builder.getI64IntegerAttr(64));
  function.setArgAttr(parameter, NVVM::NVVMDialect::getGridConstantAttrName(),
                      builder.getUnitAttr());
}

namespace {
struct LowerKernel : ConvertOpToLLVMPattern<tile::KernelOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(tile::KernelOp kernel, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    FailureOr<LLVM::LLVMFuncOp> function =
        convertFuncOpToLLVMFuncOp(kernel, rewriter, *getTypeConverter());
    if (failed(function))
      return rewriter.notifyMatchFailure(kernel,
                                         "cannot convert the signature");

    // ptxas needs both bounds to know the registers that a thread starts with.
    int32_t threads = kernel.getNumWarps() * threadsPerWarp;
    auto occupancy = kernel->getAttrOfType<IntegerAttr>("occupancy");
    (*function)->setDiscardableAttrs(rewriter.getDictionaryAttr(
        {{NVVM::NVVMDialect::getKernelFuncAttrName(), rewriter.getUnitAttr()},
         {NVVM::NVVMDialect::getReqntidAttrName(),
          rewriter.getDenseI32ArrayAttr({threads, 1, 1})},
         {NVVM::NVVMDialect::getMinctasmAttrName(),
          rewriter.getI32IntegerAttr(occupancy ? occupancy.getInt() : 1)},
         {manifestAttrName, kernel.getManifestAttr()}}));

    if (Attribute cluster = kernel->getDiscardableAttr(requiredClusterAttrName))
      (*function)->setAttr(NVVM::NVVMDialect::getClusterDimAttrName(), cluster);

    // The maps follow all other arguments.
    unsigned end = function->getNumArguments();
    unsigned maps =
        llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<tma::MapType>);
    for (unsigned parameter : llvm::seq(end - maps, end))
      markAsTensorMap(*function, parameter);
    rewriter.eraseOp(kernel);
    return success();
  }
};

struct LowerReturn : ConvertOpToLLVMPattern<tile::ReturnOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(tile::ReturnOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<LLVM::ReturnOp>(op, ValueRange());
    return success();
  }
};
} // namespace

void tilering::populateKernelToLLVMPatterns(LLVMTypeConverter &converter,
                                            RewritePatternSet &patterns) {
  converter.addConversion([](tma::MapType map) {
    return LLVM::LLVMPointerType::get(map.getContext());
  });
  patterns.add<LowerKernel, LowerReturn>(converter);
}

/// Returns `loc` in the one form from which upstream's lowering of an assertion
/// reads a function, a file and a line.
static Location getAssertionLoc(Location loc, StringAttr function) {
  if (auto call = dyn_cast<CallSiteLoc>(loc))
    return CallSiteLoc::get(getAssertionLoc(call.getCallee(), function),
                            call.getCaller());
  auto place = loc->findInstanceOf<FileLineColRange>();
  return NameLoc::get(function, place ? place : loc);
}

/// Upstream allocates the arguments of `vprintf` at the call, which in a loop
/// would grow the stack on every trip.
static void hoistAllocations(LLVM::LLVMFuncOp function) {
  SmallVector<LLVM::AllocaOp> allocations;
  function.walk([&](LLVM::AllocaOp op) { allocations.push_back(op); });
  for (LLVM::AllocaOp op : allocations) {
    auto size = op.getArraySize().getDefiningOp<LLVM::ConstantOp>();
    if (!size || op->getBlock()->isEntryBlock())
      continue;
    size->moveBefore(&function.front(), function.front().begin());
    op->moveAfter(size);
  }
}

static LogicalResult convertToLLVM(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateKernelToLLVMPatterns(converter, patterns);
  RewritePatternSet gpuPatterns(context);
  populateGpuToNVVMConversionPatterns(converter, gpuPatterns);
  takePatternsFor<cf::AssertOp, gpu::BlockIdOp, gpu::ClusterBlockIdOp,
                  gpu::ClusterDimBlocksOp, gpu::ClusterIdOp, gpu::GridDimOp,
                  gpu::PrintfOp>(patterns, std::move(gpuPatterns));
  populateArithToNVVMPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateNVVMToLLVMConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);

  LLVMConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp>();
  target.addIllegalOp<NVVM::WgmmaMmaAsyncOp>(); // It has no intrinsic.
  if (failed(convertWhole(module, target, std::move(patterns))))
    return failure();

  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    hoistAllocations(function);
    // This turns off the vectorizers. That of straight-line code narrows the
    // operands of `uitofp` wrongly, and is slow on large tiles.
    if (!function.isExternal())
      function.setPassthroughAttr(
          Builder(context).getStrArrayAttr({"noimplicitfloat"}));
    // Only helpers are internal. They may hold barriers.
    if (function.getLinkage() == LLVM::Linkage::Internal) {
      function.setNoInline(true);
      function.setConvergent(true);
    }
    // The code after an assertion may then rely on its condition.
    if (function.getSymName() == "__assertfail")
      function.setPassthroughAttr(
          Builder(context).getStrArrayAttr({"noreturn"}));
  }
  return success();
}

/// Renames `kernel` for PTX. Its manifest keeps the original name.
static LogicalResult addEntry(tile::KernelOp kernel, SymbolTable &symbols) {
  kernel.setSymName(getPtxName("tile_", kernel.getSymName()));
  symbols.insert(kernel);
  llvm::Expected<KernelManifest> manifest =
      parseManifest(*kernel.getManifest());
  if (!manifest)
    return kernel.emitError(llvm::toString(manifest.takeError()));
  for (Variant &variant : manifest->variants)
    variant.symbol = kernel.getSymName();
  kernel.setManifest(printManifest(*manifest));

  if (auto blocks = static_cast<int32_t>(manifest->variants.back().cluster[0]);
      blocks > 1)
    kernel->setDiscardableAttr(
        requiredClusterAttrName,
        DenseI32ArrayAttr::get(kernel.getContext(), {blocks, 1, 1}));
  return success();
}

static LogicalResult lowerKernels(ModuleOp module, NVVM::NVVMTargetAttr target,
                                  ArrayRef<tile::KernelOp> kernels) {
  OpBuilder builder(module.getContext());
  auto gpuModule =
      gpu::GPUModuleOp::create(builder, kernels.front()->getLoc(), "kernels",
                               ArrayRef<Attribute>(target));
  SymbolTable outer(module), inner(gpuModule);
  outer.insert(gpuModule);

  SetVector<LLVM::GlobalOp> globals;
  for (tile::KernelOp kernel : kernels)
    kernel.walk([&](LLVM::AddressOfOp address) {
      globals.insert(outer.lookup<LLVM::GlobalOp>(address.getGlobalName()));
    });
  for (LLVM::GlobalOp global : globals)
    inner.insert(global.clone());
  DenseMap<Attribute, SmallVector<tile::LaunchKernelOp>> launches;
  module.walk([&](tile::LaunchKernelOp launch) {
    if (SymbolTable::getNearestSymbolTable(launch) == module)
      launches[launch.getKernel()].push_back(launch);
  });
  for (tile::KernelOp kernel : kernels) {
    auto name = SymbolRefAttr::get(kernel);
    kernel.walk([&](cf::AssertOp op) {
      op->setLoc(getAssertionLoc(op.getLoc(), kernel.getSymNameAttr()));
    });
    outer.remove(kernel);
    kernel->remove();
    if (failed(addEntry(kernel, inner)))
      return failure();
    for (tile::LaunchKernelOp launch : launches[name])
      launch.setKernelAttr(SymbolRefAttr::get(gpuModule.getSymNameAttr(),
                                              SymbolRefAttr::get(kernel)));
  }
  for (LLVM::GlobalOp global : globals)
    if (SymbolTable::symbolKnownUseEmpty(global, &module.getBodyRegion()))
      outer.erase(global);
  outlineHelpers(inner);
  if (failed(convertToLLVM(gpuModule)))
    return failure();
  return tma::setPtxVersion(gpuModule);
}

namespace {
struct KernelToLLVMPass
    : tilering::impl::ConvertKernelToLLVMPassBase<KernelToLLVMPass> {
  using Base::Base;

  /// Returns the target that the options ask for.
  NVVM::NVVMTargetAttr getTarget(const Chip &chip, Location loc) {
    std::optional<unsigned> version = parsePtxVersion(ptxVersion);
    if (!version && !ptxVersion.empty()) {
      emitError(loc) << "the PTX version must be such as 8.6, but is '"
                     << ptxVersion << "'";
      return nullptr;
    }
    if (optLevel > 3) {
      emitError(loc) << "the level of optimization must be from 0 to 3, but is "
                     << optLevel.getValue();
      return nullptr;
    }
    return NVVM::NVVMTargetAttr::get(
        &getContext(), static_cast<int>(optLevel), "nvptx64-nvidia-cuda",
        chip.name, version ? "+ptx" + std::to_string(*version) : "");
  }

  void runOnOperation() override {
    llvm::MapVector<const Chip *, SmallVector<tile::KernelOp>> kernelsByChip;
    for (tile::KernelOp kernel : getOperation().getOps<tile::KernelOp>()) {
      const Chip *chip = kernel.requireChip();
      if (!chip)
        return signalPassFailure();
      if (!kernel.getManifest()) {
        kernel.emitError(
            "kernel has no manifest; run --tile-bind-launch first");
        return signalPassFailure();
      }
      kernelsByChip[chip].push_back(kernel);
    }
    for (auto &[chip, kernels] : kernelsByChip) {
      NVVM::NVVMTargetAttr target = getTarget(*chip, kernels.front().getLoc());
      if (!target || failed(lowerKernels(getOperation(), target, kernels)))
        return signalPassFailure();
    }
  }
};
} // namespace
