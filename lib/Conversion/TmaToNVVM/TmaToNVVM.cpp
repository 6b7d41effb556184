//===- TmaToNVVM.cpp - The tma dialect as NVVM ----------------------------===//

#include "TmaToNVVM/Patterns.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Conversion/Patterns.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/DataLayout.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTTMATONVVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

static bool isKernel(Operation *op) {
  return isa<ThreadGroupOpInterface>(op) && isa<FunctionOpInterface>(op);
}

static LogicalResult checkDataLayout(Operation *op) {
  auto text =
      op->getAttrOfType<StringAttr>(LLVM::LLVMDialect::getDataLayoutAttrName());
  if (!text)
    return success();
  llvm::Expected<llvm::DataLayout> layout = llvm::DataLayout::parse(text);
  if (!layout)
    return op->emitError(llvm::toString(layout.takeError()));
  using enum NVVM::NVVMMemorySpace;
  for (NVVM::NVVMMemorySpace space : {Generic, Shared, SharedCluster})
    if (layout->getPointerSizeInBits(llvm::to_underlying(space)) != 64)
      return op->emitError("the tma dialect needs a data layout whose pointers "
                           "have 64 bits");
  return success();
}

/// Refuses a type of ours in a place where the conversion would leave it.
static LogicalResult checkIsConvertible(Operation *op,
                                        const TypeConverter &converter) {
  SmallVector<Type> remaining =
      llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
        return converter.convertType(type);
      });
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    remaining.push_back(converter.convertType(function.getFunctionType()));
  TypeSwitch<Operation *>(op).Case<LLVM::AllocaOp, LLVM::GEPOp>(
      [&](auto typed) { remaining.push_back(typed.getElemType()); });
  for (Type type : remaining) {
    WalkResult result = type.walk([](Type part) -> WalkResult {
      return failure(isa<TmaDialect>(part.getDialect()));
    });
    if (result.wasInterrupted())
      return op->emitOpError() << "has a type that cannot be lowered: " << type;
  }
  return success();
}

/// Checks that earlier passes have decided all that the lowering reads.
static LogicalResult checkIsReady(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!llvm::all_of(op->getResultTypes(), hasLayouts) ||
      (function && !hasLayouts(function.getFunctionType())))
    return op->emitOpError("has no layout; run --tile-assign-layouts first, or "
                           "write out the 'order' of its views");
  if (isa<TensorMapOp>(op))
    return op->emitOpError(
        "is for the launch of a 'tile.kernel' to encode; run "
        "--tile-bind-launch first, or pass the map in");
  if (isa_and_nonnull<TmaDialect>(op->getDialect()) &&
      !op->getParentOfType<FunctionOpInterface>())
    return op->emitOpError("must be inside a function");
  if (isa_and_nonnull<TmaDialect>(op->getDialect()) &&
      op->getParentOfType<gpu::LaunchOp>())
    return op->emitOpError(
        "is inside a 'gpu.launch'; run --gpu-kernel-outlining first");
  if (isKernel(op) && cast<ThreadGroupOpInterface>(op).getNumWarps() == 0)
    return op->emitError("kernel has no warps; run --tile-prepare first");

  auto alloc = dyn_cast<AllocOp>(op);
  auto dynamic = dyn_cast<DynamicSharedOp>(op);
  if (((alloc && !alloc.getOffset()) || (dynamic && !dynamic.getBase())) &&
      getThreadGroup(op))
    return op->emitOpError("has no offset; run --tma-allocate first");
  return checkDataLayout(op);
}

static LLVM::GlobalOp declareShared(SymbolTable &symbols, StringRef name,
                                    int64_t bytes, int64_t alignment,
                                    LLVM::Linkage linkage) {
  Operation *module = symbols.getOp();
  OpBuilder builder(module->getContext());
  auto global = LLVM::GlobalOp::create(
      builder, module->getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), bytes),
      /*isConstant=*/false, linkage, name, /*value=*/nullptr, alignment,
      getSharedPointerType(module->getContext()).getAddressSpace());
  symbols.insert(global);
  return global;
}

LLVM::GlobalOp SharedVariables::declareFor(Operation *op) {
  auto alloc = dyn_cast<AllocOp>(op);
  Operation *module = SymbolTable::getNearestSymbolTable(op);
  SymbolTable &table = symbols.getSymbolTable(module);
  if (alloc && !alloc.getOffset())
    return declareShared(table, "shared", alloc.getNumBytes(),
                         alloc.getAlignment(), LLVM::Linkage::Internal);
  LLVM::GlobalOp &memory = dynamicMemories[module];
  if (!memory)
    memory = declareShared(table, "shared_memory", /*bytes=*/0, maxAlignment,
                           LLVM::Linkage::External);
  return memory;
}

void tilering::populateTmaToNVVMPatterns(RewritePatternSet &patterns,
                                         ConversionTarget &target) {
  auto state = std::make_shared<LoweringState>(patterns.getContext());
  target.addIllegalDialect<TmaDialect>();
  target.addLegalOp<UnrealizedConversionCastOp>();
  // A kernel's maps stay in its signature until it becomes a function.
  target.markUnknownOpDynamicallyLegal([state](Operation *op) {
    return isKernel(op) || state->converter.hasLegalTypes(op);
  });
  populateRetypingPattern(state->converter, patterns);
  Lowerings lowerings(patterns, state);
  addBarrierLowerings(lowerings);
  addCopyLowerings(lowerings);
  addPointerLowerings(lowerings);
}

namespace {
struct TmaToNVVMPass : tilering::impl::ConvertTmaToNVVMPassBase<TmaToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    SmallVector<Operation *> roots;
    for (Operation &op : getOperation())
      if (!onlyKernels || isKernel(&op))
        roots.push_back(&op);
    TmaTypeConverter converter(context);
    auto visit = [&](Operation *op) -> WalkResult {
      return failure(failed(checkIsReady(op)) ||
                     failed(checkIsConvertible(op, converter)));
    };
    if ((!onlyKernels && failed(checkDataLayout(getOperation()))) ||
        llvm::any_of(roots, [&](Operation *root) {
          return root->walk(visit).wasInterrupted();
        }))
      return signalPassFailure();

    ConversionTarget target(*context);
    RewritePatternSet patterns(context);
    populateTmaToNVVMPatterns(patterns, target);
    if (failed(applyPartialConversion(roots, target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
