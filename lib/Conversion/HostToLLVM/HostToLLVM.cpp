//===- HostToLLVM.cpp - Host functions in the LLVM dialect ----------------===//

#include "Common/HostFunctions.h"
#include "Common/Structural.h"
#include "Common/TakePatterns.h"
#include "HostToLLVM/Deallocate.h"
#include "HostToLLVM/Export.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Conversion/Patterns.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTHOSTTOLLVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

/// Leaves only arithmetic on sizes, and branches.
static LogicalResult expand(ModuleOp module) {
  MLIRContext *context = module.getContext();
  RewritePatternSet views(context);
  memref::populateExpandStridedMetadataPatterns(views);
  affine::populateAffineExpandIndexOpsPatterns(views);
  // The last conversion refuses whatever is left.
  (void)applyPatternsGreedily(module, std::move(views));

  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addIllegalDialect<affine::AffineDialect, scf::SCFDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  ConversionConfig config{.foldingMode = DialectConversionFoldingMode::Never};
  return applyPartialConversion(module, target, std::move(patterns), config);
}

static LogicalResult convertToLLVM(ModuleOp module,
                                   const LLVMTypeConverter &converter,
                                   SymbolTableCollection &symbols) {
  MLIRContext *context = module.getContext();
  RewritePatternSet patterns(context), memory(context);
  populateHostToLLVMPatterns(converter, patterns, symbols);
  // The others would touch the device's memory from the host.
  populateFinalizeMemRefToLLVMConversionPatterns(converter, memory);
  takePatternsFor<memref::AssumeAlignmentOp, memref::CastOp, memref::DimOp,
                  memref::ExtractAlignedPointerAsIndexOp,
                  memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
                  memref::TransposeOp, memref::ViewOp>(patterns,
                                                       std::move(memory));
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);

  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  return convertWhole(module, target, std::move(patterns));
}

static LogicalResult checkIsReady(func::FuncOp function, ModuleOp module) {
  if (!function.getBody().hasOneBlock() ||
      !isa<StringAttr>(function->getAttr(hostAttrName)) ||
      !llvm::all_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                             function.getResultTypes()),
                    [](Type type) {
                      auto array = dyn_cast<MemRefType>(type);
                      return array ? array.isStrided() &&
                                         tma::isStorable(array.getElementType())
                                   : type.isIndex() || tma::isStorable(type);
                    }))
    return function.emitOpError("is not bufferized; run --tensor-to-tile");
  if (!SymbolTable::symbolKnownUseEmpty(function, module))
    return function.emitOpError("launches kernels, so only the runtime and "
                                "other such functions can call it");
  return success();
}

namespace {
struct HostToLLVMPass
    : tilering::impl::ConvertHostToLLVMPassBase<HostToLLVMPass> {
  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp outer) {
    SmallVector<func::FuncOp> functions = getHostFunctions(outer);
    if (functions.empty())
      return success();
    auto run = [&](OpPassManager &pm, Operation *op) {
      return runPipeline(pm, op);
    };
    for (func::FuncOp function : functions)
      if (failed(checkIsReady(function, outer)) ||
          failed(host::deallocate(function, run)))
        return failure();

    auto b =
        ImplicitLocOpBuilder::atBlockBegin(outer.getLoc(), outer.getBody());
    auto module = ModuleOp::create(b);
    module->setAttr(hostAttrName, b.getUnitAttr());
    b.setInsertionPointToStart(module.getBody());
    LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), 0),
                           /*isConstant=*/true, LLVM::Linkage::External,
                           bundleSymbolName, /*value=*/nullptr);

    LLVMTypeConverter converter(&getContext());
    SymbolTableCollection symbols;
    for (func::FuncOp function : functions) {
      if (failed(host::exportFunction(function, module, converter, symbols)))
        return failure();
      symbols.getSymbolTable(outer).erase(function);
    }
    return failure(failed(expand(module)) ||
                   failed(convertToLLVM(module, converter, symbols)));
  }
};
} // namespace
