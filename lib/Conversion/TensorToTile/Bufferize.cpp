//===- Bufferize.cpp - Memory for tensors ---------------------------------===//

#include "Common/HostFunctions.h"
#include "TensorToTile/Group.h"
#include "TensorToTile/Slices.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Conversion/Passes.h"

namespace tilering {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace mlir::bufferization;
using namespace tilering;

using tile::FusionOp;

namespace {
struct FusionBufferization
    : DstBufferizableOpInterfaceExternalModel<FusionBufferization, FusionOp> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    // Not even an input that only gives its shape may overlap an output.
    auto fusion = cast<FusionOp>(op);
    return !fusion.isDpsInit(&operand) ||
           llvm::any_of(fusion.getArgumentFor(operand).getUses(),
                        fusion::readsElements);
  }

  /// The body keeps its tensors.
  bool hasTensorSemantics(Operation *op) const {
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    auto bufferized =
        FusionOp::create(rewriter, op->getLoc(), TypeRange(), operands,
                         cast<FusionOp>(op).getProperties());
    bufferized.getRegion().takeBody(op->getRegion(0));
    replaceOpWithBufferizedValues(rewriter, op, bufferized.getOutputs());
    return success();
  }
};
} // namespace

void tilering::registerFusionBufferization(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, tile::TileDialect *) {
    FusionOp::attachInterface<FusionBufferization>(*context);
  });
}

/// Upstream would change the function's callers and callees too, and let it
/// overwrite its arguments.
static void convertSignature(func::FuncOp function) {
  auto getPacked = [](Value tensor) {
    auto type = cast<RankedTensorType>(tensor.getType());
    return MemRefType::get(type.getShape(), type.getElementType());
  };
  StringRef writable = BufferizationDialect::kWritableAttrName;
  Block &body = function.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &body);
  for (BlockArgument argument : body.getArguments()) {
    Type type = argument.getType();
    if (!isa<TensorType>(type))
      continue;
    bool isWritable = !isReadOnlyArgument(argument);
    function.setArgAttr(argument.getArgNumber(), writable,
                        b.getBoolAttr(isWritable));
    argument.setType(getPacked(argument));
    auto tensor =
        ToTensorOp::create(b, type, argument, /*restrict=*/true, isWritable);
    argument.replaceAllUsesExcept(tensor, tensor);
  }

  Operation *end = body.getTerminator();
  b.setInsertionPoint(end);
  b.setLoc(end->getLoc());
  for (OpOperand &result : end->getOpOperands())
    if (isa<TensorType>(result.get().getType()))
      result.set(ToBufferOp::create(b, getPacked(result.get()), result.get()));
  function.setType(
      b.getFunctionType(body.getArgumentTypes(), end->getOperandTypes()));
}

/// Returns the array of which `view`, whose shape a copy checks, is all.
static Value lookThroughWholeViews(Value view) {
  while (Operation *op = view.getDefiningOp()) {
    auto part = dyn_cast<memref::SubViewOp>(op);
    bool isWhole = part &&
                   part.getType().getRank() == part.getSourceType().getRank() &&
                   llvm::all_of(part.getMixedOffsets(), isZeroInteger) &&
                   llvm::all_of(part.getMixedStrides(), isOneInteger);
    if (!isWhole && !isa<memref::CastOp>(op))
      break;
    view = op->getOperand(0);
  }
  return view;
}

static void replaceCopy(memref::CopyOp copy) {
  Value from = copy.getSource(), to = copy.getTarget();
  IRRewriter rewriter(copy);
  if (lookThroughWholeViews(from) != lookThroughWholeViews(to)) {
    fusion::Tiling tiling = fusion::Tiling::ofElements(to);
    auto fusion =
        FusionOp::create(rewriter, copy.getLoc(), TypeRange(), tiling.tile,
                         tiling.loops, tiling.depth, from, to);
    Block *body = rewriter.createBlock(&fusion.getRegion());
    for (Value array : {from, to})
      body->addArgument(memref::getTensorTypeFromMemRefType(array.getType()),
                        copy.getLoc());
    tile::YieldOp::create(rewriter, copy.getLoc(), body->getArgument(0));
  }
  rewriter.eraseOp(copy);
}

/// The caller may write to a result, and keep it, so none is a view of a
/// constant or of an argument that is only to be read.
static void copyBorrowedResults(func::FuncOp function) {
  Operation *end = function.front().getTerminator();
  ImplicitLocOpBuilder b(end->getLoc(), end);
  for (OpOperand &result : end->getOpOperands()) {
    Value base = getBase(result.get());
    if (!base.getDefiningOp<memref::GetGlobalOp>() && !isReadOnlyArgument(base))
      continue;
    Type type = result.get().getType();
    Value copy = memref::AllocOp::create(
        b, memref::getMixedSizes(b, b.getLoc(), result.get()),
        getElementTypeOrSelf(type));
    memref::CopyOp::create(b, result.get(), copy);
    result.set(b.createOrFold<memref::CastOp>(type, copy));
  }
}

/// Makes strides as static as they can be, and equal views one value.
static void simplifyViews(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](memref::SubViewOp op) {
    (void)fusion::dropByCollapsing(rewriter, op);
  });
  RewritePatternSet patterns(function.getContext());
  addCanonicalizations<affine::AffineApplyOp, memref::AllocOp,
                       memref::CollapseShapeOp, memref::CopyOp, memref::DimOp,
                       memref::ExpandShapeOp, memref::SubViewOp, scf::ForOp,
                       scf::IfOp, scf::WhileOp, ToBufferOp>(patterns);
  // Each rewrite is right by itself, so the driver may stop anywhere.
  (void)applyPatternsGreedily(function, std::move(patterns));
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
}

static LogicalResult bufferize(func::FuncOp function,
                               BufferizationState &state) {
  convertSignature(function);
  OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.opFilter.denyOperation(
      [](Operation *op) { return op->getParentOfType<FusionOp>() != nullptr; });

  IRRewriter rewriter(function.getContext());
  OneShotAnalysisState analysis(function, options);
  if (failed(analyzeOp(function, analysis)) ||
      failed(eliminateEmptyTensors(rewriter, function, analysis)) ||
      failed(runOneShotBufferize(function, options, state)))
    return failure();
  simplifyViews(function);
  copyBorrowedResults(function);
  function.walk(replaceCopy);
  simplifyViews(function);
  return success();
}

namespace {
struct BufferizePass : tilering::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    BufferizationState state;
    for (func::FuncOp function : getHostFunctions(getOperation()))
      if (failed(bufferize(function, state)))
        return signalPassFailure();
  }
};
} // namespace
