//===- Normalize.cpp - The entrance for tensor programs -------------------===//

#include "Common/HostFunctions.h"
#include "TensorToTile/Scopes.h"
#include "TensorToTile/Slices.h"
#include "TensorToTile/Structured.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering {
#define GEN_PASS_DEF_NORMALIZETENSORSPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

//===----------------------------------------------------------------------===//
// Finding the host functions
//===----------------------------------------------------------------------===//

/// Returns `roots` and the functions that they call, however indirectly.
static SetVector<Operation *> findReached(SymbolTable &symbols,
                                          ArrayRef<Operation *> roots) {
  SetVector<Operation *> reached(llvm::from_range, roots);
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](func::CallOp call) {
      if (Operation *callee = symbols.lookup(call.getCallee()))
        reached.insert(callee);
    });
  return reached;
}

static bool needsDevice(Operation *op) {
  return isa<memref::CopyOp, scf::ForallOp, tile::LaunchKernelOp,
             tile::ScopeOp>(op) ||
         isa_and_nonnull<linalg::LinalgDialect>(op->getDialect());
}

static bool makesTensor(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return llvm::any_of(function ? TypeRange(function.getResultTypes())
                               : TypeRange(op->getResultTypes()),
                      llvm::IsaPred<TensorType>);
}

static void markHostFunctions(ModuleOp module, SymbolTable &symbols) {
  auto kernels =
      llvm::to_vector_of<Operation *>(module.getOps<tile::KernelOp>());
  SetVector<Operation *> helpers = findReached(symbols, kernels);
  // Beside kernels, tensors alone may be the tiles of an unused helper.
  auto isWork = [&](Operation *op) {
    return needsDevice(op) || (kernels.empty() && makesTensor(op));
  };
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && !helpers.contains(function) &&
        !function->hasAttr(hostAttrName) &&
        llvm::any_of(findReached(symbols, {function}),
                     [&](Operation *each) { return holds(each, isWork); }))
      function->setAttr(hostAttrName, function.getSymNameAttr());
}

/// Inlines all calls, and erases the private helpers that this leaves unused.
static LogicalResult flattenCalls(ModuleOp module, SymbolTable &symbols) {
  auto hosts = llvm::to_vector_of<Operation *>(getHostFunctions(module));
  SetVector<Operation *> reached = findReached(symbols, hosts);
  if (failed(tile::inlineCalls(module, hosts)))
    return failure();
  auto isHelper = [&](Operation *op) {
    return reached.contains(op) && !op->hasAttr(hostAttrName) &&
           cast<func::FuncOp>(op).isPrivate();
  };
  SetVector<Operation *> needed = findReached(
      symbols, llvm::filter_to_vector(llvm::make_pointer_range(module),
                                      std::not_fn(isHelper)));
  for (Operation *function : reached)
    if (!needed.contains(function))
      symbols.erase(function);
  return success();
}

static LogicalResult checkSignature(func::FuncOp function) {
  if (!isa<StringAttr>(function->getAttr(hostAttrName)))
    return function.emitOpError("needs a name as its '") << hostAttrName << "'";
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("needs a body of one block; use 'scf'");
  auto isArray = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    auto memref = dyn_cast<MemRefType>(type);
    return ((tensor && !tensor.getEncoding()) ||
            (memref && memref.isStrided() && !memref.getMemorySpace())) &&
           tma::isStorable(getElementTypeOrSelf(type));
  };
  for (Type type : function.getArgumentTypes())
    if (!isArray(type) && !tma::isStorable(type) && !type.isIndex())
      return function.emitOpError("cannot take an argument of type ") << type;
  for (Type type : function.getResultTypes())
    if (!isArray(type))
      return function.emitOpError("cannot return a value of type ") << type;
  return success();
}

//===----------------------------------------------------------------------===//
// Fewer kinds of op
//===----------------------------------------------------------------------===//

static Value emitFill(OpBuilder &builder, Location loc, Value element,
                      RankedTensorType type, ValueRange sizes = {}) {
  Value empty = tensor::EmptyOp::create(builder, loc, type, sizes);
  return linalg::FillOp::create(builder, loc, element, empty).getResult(0);
}

/// The folders of these would undo a pattern, so this runs after all others.
static void replaceByFill(RewriterBase &rewriter, Operation *op) {
  if (!isa<arith::ConstantOp, tensor::InsertOp, tensor::SplatOp>(op))
    return;
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  Location loc = op->getLoc();
  rewriter.setInsertionPoint(op);
  if (SplatElementsAttr splat; type && matchPattern(op, m_Constant(&splat))) {
    Value element = arith::ConstantOp::create(rewriter, loc,
                                              splat.getSplatValue<TypedAttr>());
    rewriter.replaceOp(op, emitFill(rewriter, loc, element, type));
  } else if (auto splat = dyn_cast<tensor::SplatOp>(op)) {
    rewriter.replaceOp(op, emitFill(rewriter, loc, splat.getInput(), type,
                                    splat.getDynamicSizes()));
  } else if (auto insert = dyn_cast<tensor::InsertOp>(op);
             insert && !isInKernel(op)) {
    SmallVector<OpFoldResult> ones(type.getRank(), rewriter.getIndexAttr(1));
    rewriter.replaceOpWithNewOp<tensor::InsertSliceOp>(
        op,
        emitFill(rewriter, loc, insert.getScalar(),
                 type.clone(ArrayRef<int64_t>())),
        insert.getDest(), getAsOpFoldResult(insert.getIndices()), ones, ones);
  }
}

/// Nothing says that these tensors alias, so every op will work in place, as it
/// did on the memrefs.
static void moveToTensors(RewriterBase &rewriter,
                          DestinationStyleOpInterface op) {
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  DenseMap<Value, Value> tensors;
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    if (!isa<MemRefType>(operand.getType()))
      return operand;
    Value &tensor = tensors[operand];
    if (!tensor)
      tensor = bufferization::ToTensorOp::create(
          rewriter, loc, memref::getTensorTypeFromMemRefType(operand.getType()),
          operand,
          /*restrict=*/true, /*writable=*/true);
    return tensor;
  });
  auto types = llvm::map_to_vector(op.getDpsInits(), [&](Value output) {
    return tensors[output].getType();
  });
  Operation *copy = clone(rewriter, op.getOperation(), types, operands);
  for (auto [result, output] :
       llvm::zip_equal(copy->getResults(), op.getDpsInits()))
    bufferization::MaterializeInDestinationOp::create(rewriter, loc, result,
                                                      output)
        .setWritable(true);
  rewriter.eraseOp(op);
}

static LogicalResult decomposeSoftmax(linalg::SoftmaxOp softmax,
                                      PatternRewriter &rewriter) {
  FailureOr<SmallVector<Value>> results = softmax.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  rewriter.replaceOp(softmax, *results);
  return success();
}

template <typename OpT>
static LogicalResult giveDestination(OpT op, PatternRewriter &rewriter) {
  if constexpr (std::is_same_v<OpT, tensor::PadOp>)
    if (op.getConstantPaddingValue())
      return rewriter.notifyMatchFailure(op, "can be fused as it is");
  return linalg::rewriteInDestinationPassingStyle(rewriter, op);
}

static LogicalResult simplify(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  patterns.add(decomposeSoftmax)
      .add(giveDestination<tensor::FromElementsOp>)
      .add(giveDestination<tensor::GenerateOp>)
      .add(giveDestination<tensor::PadOp>);
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  // A tensor must not be computed only because its size is asked for.
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  scf::populateSCFForLoopCanonicalizationPatterns(patterns);
  addCanonicalizations<affine::AffineApplyOp, affine::AffineMinOp,
                       tensor::DimOp, tensor::EmptyOp>(patterns);
  return applyPatternsGreedily(function, std::move(patterns));
}

static LogicalResult checkOp(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured) {
    if (!isa_and_nonnull<linalg::LinalgDialect, tensor::TensorDialect>(
            op->getDialect()) ||
        op->hasTrait<OpTrait::IsTerminator>() ||
        isa<linalg::IndexOp, tensor::CastOp, tensor::CollapseShapeOp,
            tensor::DimOp, tensor::EmptyOp, tensor::ExpandShapeOp,
            tensor::ExtractOp, tensor::ExtractSliceOp, tensor::InsertOp,
            tensor::InsertSliceOp, tensor::PadOp,
            tensor::ParallelInsertSliceOp>(op))
      return success();
    return op->emitOpError("cannot be converted to a kernel");
  }
  for (Operation &nested : *structured.getBlock())
    if (!isMemoryEffectFree(&nested))
      return nested.emitOpError("cannot be converted to tiles");
  if (structured.getNumDpsInits() == 0 ||
      !fusion::getOutputMap(structured)
           .isProjectedPermutation(/*allowZeroInResults=*/true) ||
      !llvm::all_equal(llvm::map_range(
          structured.getDpsInitsMutable(), [&](OpOperand &output) {
            return structured.getMatchingIndexingMap(&output);
          })))
    return op->emitOpError("cannot be converted to a kernel: it needs outputs "
                           "with one indexing map, of plain loops");
  return success();
}

static LogicalResult normalize(func::FuncOp function) {
  if (failed(checkSignature(function)))
    return failure();
  IRRewriter rewriter(function.getContext());
  function.walk([&](DestinationStyleOpInterface op) {
    if (isa<linalg::LinalgOp, linalg::SoftmaxOp>(*op) &&
        op.hasPureBufferSemantics())
      moveToTensors(rewriter, op);
  });
  function.walk([&](memref::SubViewOp op) {
    (void)fusion::dropByCollapsing(rewriter, op);
  });
  function.walk([&](memref::AllocaOp op) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<memref::AllocOp>(
        op, op.getType(), op.getDynamicSizes(), op.getSymbolOperands());
  });
  // Each rewrite is right by itself, and `checkOp` finds what is left over.
  (void)simplify(function);
  function.walk([&](Operation *op) { replaceByFill(rewriter, op); });
  WalkResult result = function.walk([&](Operation *op) -> WalkResult {
    if (auto scope = dyn_cast<tile::ScopeOp>(op))
      return fusion::convertToForall(rewriter, scope);
    return checkOp(op);
  });
  return failure(result.wasInterrupted());
}

namespace {
struct NormalizeTensorsPass
    : tilering::impl::NormalizeTensorsPassBase<NormalizeTensorsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    markHostFunctions(module, symbols);
    if (getHostFunctions(module).empty())
      return markAllAnalysesPreserved();
    if (failed(flattenCalls(module, symbols)))
      return signalPassFailure();
    for (func::FuncOp function : getHostFunctions(module))
      if (failed(normalize(function)))
        return signalPassFailure();
  }
};
} // namespace
