//===- Patterns.cpp - The ops that need the runtime -----------------------===//

#include "tilering/Conversion/Patterns.h"

#include "HostToLLVM/RuntimeBuilder.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::host;

namespace {
template <typename OpT>
struct RuntimePattern : ConvertOpToLLVMPattern<OpT> {
  RuntimePattern(const LLVMTypeConverter &converter,
                 SymbolTableCollection &symbols)
      : ConvertOpToLLVMPattern<OpT>(converter, /*benefit=*/2),
        symbols(symbols) {}

  RuntimeBuilder getBuilder(OpT op, RewriterBase &rewriter) const {
    return {op, rewriter, *this->getTypeConverter(), symbols};
  }

  SymbolTableCollection &symbols;
};

struct LowerAlloc : RuntimePattern<memref::AllocOp> {
  using RuntimePattern::RuntimePattern;

  LogicalResult
  matchAndRewrite(memref::AllocOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getType();
    if (!type.getLayout().isIdentity() || type.getMemorySpace() ||
        !tma::isStorable(type.getElementType()))
      return rewriter.notifyMatchFailure(op, "is no packed array");
    SmallVector<Value> sizes, strides;
    Value bytes;
    getMemRefDescriptorSizes(op.getLoc(), type, operands.getDynamicSizes(),
                             rewriter, sizes, strides, bytes);

    RuntimeBuilder b = getBuilder(op, rewriter);
    Value null = LLVM::ZeroOp::create(b, b.getPointerType());
    Value array = b.emitArray(b.emitArgument(type, {null, b.emitArray(sizes)}));
    Value slot = b.emitArray(null);
    b.emitCheckedCall("tileRingCallAllocate", {array, slot});
    Value memory = LLVM::LoadOp::create(b, b.getPointerType(), slot);
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(
        op, {createMemRefDescriptor(op.getLoc(), type, memory, memory, sizes,
                                    strides, rewriter)});
    return success();
  }
};

struct LowerDealloc : RuntimePattern<memref::DeallocOp> {
  using RuntimePattern::RuntimePattern;

  LogicalResult
  matchAndRewrite(memref::DeallocOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    RuntimeBuilder b = getBuilder(op, rewriter);
    b.emitCall(
        "tileRingCallRelease", getVoidType(),
        MemRefDescriptor(operands.getMemref()).allocatedPtr(b, op.getLoc()));
    rewriter.eraseOp(op);
    return success();
  }
};

struct LowerLaunch : RuntimePattern<tile::LaunchKernelOp> {
  using RuntimePattern::RuntimePattern;

  LogicalResult
  matchAndRewrite(tile::LaunchKernelOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    TypeRange types(op.getArguments());
    if (!llvm::all_of(types, [](Type type) {
          return type.isIndex() || tma::isStorable(getElementTypeOrSelf(type));
        }))
      return rewriter.notifyMatchFailure(op, "passes a pointer or a struct");
    RuntimeBuilder b = getBuilder(op, rewriter);
    SmallVector<Value> grid = operands.getGrid();
    if (!grid.empty())
      grid.resize(3, b.emitI64(1));
    b.emitCheckedCall("tileRingCallLaunch",
                      {b.emitString(op.getKernel().getLeafReference()),
                       b.emitArguments(types, operands.getArguments()),
                       b.emitI64(types.size()), b.emitArray(grid)});
    rewriter.eraseOp(op);
    return success();
  }
};

struct LowerAssert : RuntimePattern<cf::AssertOp> {
  using RuntimePattern::RuntimePattern;

  LogicalResult
  matchAndRewrite(cf::AssertOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    Block *before = op->getBlock();
    Block *after = rewriter.splitBlock(before, op->getIterator());
    Block *failing = rewriter.createBlock(after);
    RuntimeBuilder b = getBuilder(op, rewriter);
    b.setInsertionPoint(LLVM::ReturnOp::create(b, ValueRange()));
    b.emitCheckedCall("tileRingCallFail", b.emitString(op.getMsg()));
    b.setInsertionPointToEnd(before);
    LLVM::CondBrOp::create(b, operands.getArg(), after, failing);
    rewriter.eraseOp(op);
    return success();
  }
};

struct LowerReturn : RuntimePattern<func::ReturnOp> {
  using RuntimePattern::RuntimePattern;

  LogicalResult
  matchAndRewrite(func::ReturnOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    RuntimeBuilder b = getBuilder(op, rewriter);
    b.emitCheckedCall(
        "tileRingCallReturn",
        {b.emitArguments(op.getOperandTypes(), operands.getOperands()),
         b.emitI64(op.getNumOperands())});
    LLVM::ReturnOp::create(b, ValueRange());
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

void tilering::populateHostToLLVMPatterns(const LLVMTypeConverter &converter,
                                          RewritePatternSet &patterns,
                                          SymbolTableCollection &symbols) {
  patterns.add<LowerAlloc, LowerAssert, LowerDealloc, LowerLaunch, LowerReturn>(
      converter, symbols);
}
