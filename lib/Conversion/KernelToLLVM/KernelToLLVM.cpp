//===- KernelToLLVM.cpp - Kernels as LLVM functions -----------------------===//

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Runtime/Bundle.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTKERNELTOLLVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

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
    (*function)->setDiscardableAttrs(rewriter.getDictionaryAttr(
        {{NVVM::NVVMDialect::getKernelFuncAttrName(), rewriter.getUnitAttr()},
         {NVVM::NVVMDialect::getReqntidAttrName(),
          rewriter.getDenseI32ArrayAttr({threads, 1, 1})},
         {NVVM::NVVMDialect::getMinctasmAttrName(),
          rewriter.getI32IntegerAttr(1)},
         {manifestAttrName, kernel.getManifestAttr()}}));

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

/// Upstream's patterns for these ops come only together with calls into
/// libdevice for ordinary arithmetic.
template <typename GpuOp, typename XOp, typename YOp, typename ZOp>
struct LowerGridIndex : ConvertOpToLLVMPattern<GpuOp> {
  using ConvertOpToLLVMPattern<GpuOp>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(GpuOp op, typename GpuOp::Adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    gpu::Dimension dim = op.getDimension();
    Value value =
        dim == gpu::Dimension::x   ? Value(XOp::create(b, b.getI32Type()))
        : dim == gpu::Dimension::y ? Value(YOp::create(b, b.getI32Type()))
                                   : Value(ZOp::create(b, b.getI32Type()));
    rewriter.replaceOpWithNewOp<LLVM::ZExtOp>(op, this->getIndexType(), value);
    return success();
  }
};

/// LLVM's NVPTX back end would turn a signed `true` into +1 in bf16.
struct LowerSignedBoolean : OpRewritePattern<arith::SIToFPOp> {
  LowerSignedBoolean(MLIRContext *context)
      : OpRewritePattern(context, /*benefit=*/2) {}

  LogicalResult matchAndRewrite(arith::SIToFPOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.getIn().getType().isInteger(1))
      return rewriter.notifyMatchFailure(op, "is not of a boolean");
    auto constant = [&](double value) {
      return arith::ConstantOp::create(
          rewriter, op.getLoc(), rewriter.getFloatAttr(op.getType(), value));
    };
    Value minusOne = constant(-1), zero = constant(0);
    rewriter.replaceOpWithNewOp<arith::SelectOp>(op, op.getIn(), minusOne,
                                                 zero);
    return success();
  }
};
} // namespace

static LogicalResult convertToLLVM(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  converter.addConversion(
      [&](tma::MapType) { return LLVM::LLVMPointerType::get(context); });

  RewritePatternSet patterns(context);
  patterns.add<LowerKernel, LowerReturn,
               LowerGridIndex<gpu::BlockIdOp, NVVM::BlockIdXOp,
                              NVVM::BlockIdYOp, NVVM::BlockIdZOp>,
               LowerGridIndex<gpu::GridDimOp, NVVM::GridDimXOp,
                              NVVM::GridDimYOp, NVVM::GridDimZOp>>(converter);
  patterns.add<LowerSignedBoolean>(context);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateNVVMToLLVMConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);

  LLVMConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp>();
  target.addIllegalOp<NVVM::WgmmaMmaAsyncOp>(); // It has no intrinsic.
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Returns a name for a kernel that is an identifier of PTX and means nothing
/// else there. The manifest keeps the original.
static std::string getEntryName(StringRef name) {
  std::string entry = "tile_";
  for (char c : name)
    entry += llvm::isAlnum(c) ? c : '_';
  return entry;
}

static LogicalResult recordEntryName(tile::KernelOp kernel) {
  llvm::Expected<KernelManifest> manifest =
      parseManifest(*kernel.getManifest());
  if (!manifest)
    return kernel.emitError(llvm::toString(manifest.takeError()));
  for (Variant &variant : manifest->variants)
    variant.symbol = kernel.getSymName();
  kernel.setManifest(printManifest(*manifest));
  return success();
}

static LogicalResult lowerKernels(ModuleOp module, const Chip &chip,
                                  ArrayRef<tile::KernelOp> kernels) {
  OpBuilder builder(module.getContext());
  auto target = builder.getAttr<NVVM::NVVMTargetAttr>(
      /*optLevel=*/3, "nvptx64-nvidia-cuda", chip.name,
      "+ptx" + std::to_string(chip.ptxVersion));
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
  for (tile::KernelOp kernel : kernels) {
    outer.remove(kernel);
    kernel->remove();
    kernel.setSymName(getEntryName(kernel.getSymName()));
    inner.insert(kernel);
    if (failed(recordEntryName(kernel)))
      return failure();
  }
  for (LLVM::GlobalOp global : globals)
    if (SymbolTable::symbolKnownUseEmpty(global, &module.getBodyRegion()))
      outer.erase(global);
  return convertToLLVM(gpuModule);
}

namespace {
struct KernelToLLVMPass
    : tilering::impl::ConvertKernelToLLVMPassBase<KernelToLLVMPass> {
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
    for (auto &[chip, kernels] : kernelsByChip)
      if (failed(lowerKernels(getOperation(), *chip, kernels)))
        return signalPassFailure();
  }
};
} // namespace
