//===- OutlineKernels.cpp - Kernels from host functions -------------------===//

#include "Common/HostFunctions.h"
#include "TensorToTile/Grid.h"
#include "TensorToTile/Slices.h"
#include "TensorToTile/Structured.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tilering/Conversion/Passes.h"

namespace tilering {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

//===----------------------------------------------------------------------===//
// What the host does for a grid
//===----------------------------------------------------------------------===//

/// Returns true if the host can compute the index `value`, and adds the ops
/// that it needs for that.
static bool findHostArithmetic(scf::ForallOp forall, Value value,
                               SetVector<Operation *> &ops) {
  Operation *op = value.getDefiningOp();
  if (forall.isDefinedOutsideOfLoop(value) || ops.contains(op))
    return true;
  if (!op || op->getParentOp() != forall || !value.getType().isIntOrIndex() ||
      op->getNumRegions() || !isMemoryEffectFree(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return findHostArithmetic(forall, operand, ops);
      }))
    return false;
  ops.insert(op);
  return true;
}

/// Moves `op` before `forall`, if it is the same in all blocks.
static bool hoist(scf::ForallOp forall, Operation *op) {
  SetVector<Operation *> ops;
  if (!llvm::all_of(op->getOperands(), [&](Value operand) {
        return findHostArithmetic(forall, operand, ops);
      }))
    return false;
  ops.insert(op);
  for (Operation *each : ops)
    each->moveBefore(forall);
  return true;
}

/// Parameters must not overlap if one is written, so a view of a written array
/// becomes one only if the kernel reaches the array in no other way.
static void hoistViews(scf::ForallOp forall) {
  DenseSet<Value> written;
  forall.walk([&](MemoryEffectOpInterface op) {
    for (Value operand : op->getOperands())
      if (op.getEffectOnValue<MemoryEffects::Write>(operand))
        written.insert(getBase(operand));
  });
  for (auto view : llvm::to_vector(forall.getOps<ViewLikeOpInterface>())) {
    Value source = view.getViewSource();
    auto isOtherAccess = [&](Operation *user) {
      return user != view && !isa<memref::DimOp>(user) &&
             forall->isAncestor(user);
    };
    if (written.contains(getBase(source)) &&
        llvm::any_of(source.getUsers(), isOtherAccess))
      continue;
    if (!hoist(forall, view))
      continue;
    // Nor may the whole array stay a parameter for its sizes.
    for (Operation *user : llvm::to_vector(source.getUsers()))
      if (isa<memref::DimOp>(user) && forall->isAncestor(user))
        hoist(forall, user);
  }
}

/// Gives the views of `array` the types that follow from its new one.
static LogicalResult retypeViews(Value array) {
  auto source = cast<MemRefType>(array.getType());
  for (Operation *user : array.getUsers()) {
    if (isa<memref::DimOp, memref::LoadOp, memref::StoreOp, tile::FusionOp>(
            user))
      continue;
    MemRefType type;
    if (auto view = dyn_cast<memref::SubViewOp>(user))
      type = memref::SubViewOp::inferRankReducedResultType(
          view.getType().getShape(), source, view.getMixedOffsets(),
          view.getMixedSizes(), view.getMixedStrides());
    else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(user))
      type = memref::CollapseShapeOp::computeCollapsedType(
          source, collapse.getReassociationIndices());
    else if (auto cast = dyn_cast<memref::CastOp>(user))
      type = MemRefType::Builder(source).setShape(cast.getType().getShape());
    else
      return user->emitOpError(
          "cannot take a temporary or a slice in a kernel");
    user->getResult(0).setType(type);
    if (failed(retypeViews(user->getResult(0))))
      return failure();
  }
  return success();
}

/// Replaces `alloc` with the block's part of one allocation by the host.
static LogicalResult hoistTemporary(scf::ForallOp forall,
                                    memref::AllocOp alloc) {
  if (llvm::all_of(forall.getMixedUpperBound(), isOneInteger) &&
      !alloc->getParentOfType<scf::WhileOp>() && hoist(forall, alloc))
    return success();
  ImplicitLocOpBuilder b(alloc.getLoc(), forall);
  SmallVector<OpFoldResult> whole;
  for (Value count : forall.getUpperBound(b))
    whole.push_back(getAsOpFoldResult(b.createOrFold<arith::MaxSIOp>(
        count, arith::ConstantIndexOp::create(b, 0))));
  SmallVector<OpFoldResult> offsets =
      getAsOpFoldResult(forall.getInductionVars());
  SmallVector<OpFoldResult> sizes(offsets.size(), b.getIndexAttr(1));
  for (auto [dim, size] : llvm::enumerate(alloc.getMixedSizes())) {
    sizes.push_back(size);
    offsets.push_back(b.getIndexAttr(0));
    int64_t bound = fusion::getSizeBound(alloc, dim);
    auto value = dyn_cast<Value>(size);
    if (SetVector<Operation *> ops;
        value && findHostArithmetic(forall, value, ops)) {
      for (Operation *op : ops)
        op->moveBefore(forall);
      whole.push_back(size);
    } else if (bound < std::numeric_limits<int32_t>::max()) {
      whole.push_back(b.getIndexAttr(bound));
    } else {
      return emitError(alloc.getLoc(),
                       "this needs a temporary whose size differs between "
                       "blocks, and has no constant bound");
    }
  }
  auto all =
      memref::AllocOp::create(b, whole, alloc.getType().getElementType());
  b.setInsertionPoint(alloc);
  SmallVector<OpFoldResult> steps(sizes.size(), b.getIndexAttr(1));
  Value part = memref::SubViewOp::create(
      b,
      memref::SubViewOp::inferRankReducedResultType(
          alloc.getType().getShape(), all.getType(), offsets, sizes, steps),
      all, offsets, sizes, steps);
  alloc.replaceAllUsesWith(part);
  alloc.erase();
  if (failed(retypeViews(part)))
    return failure();
  IRRewriter rewriter(b);
  (void)fusion::dropByCollapsing(rewriter,
                                 part.getDefiningOp<memref::SubViewOp>());
  return success();
}

/// Upstream's `normalizeForallOp` divides a dynamic bound by an `i64`.
static scf::ForallOp countFromZero(RewriterBase &rewriter, scf::ForallOp old) {
  if (old.isNormalized())
    return old;
  Location loc = old.getLoc();
  SmallVector<OpFoldResult> firsts =
      getAsOpFoldResult(old.getLowerBound(rewriter));
  SmallVector<OpFoldResult> steps = getAsOpFoldResult(old.getStep(rewriter));
  SmallVector<OpFoldResult> counts;
  for (auto [first, end, step] : llvm::zip_equal(
           firsts, getAsOpFoldResult(old.getUpperBound(rewriter)), steps))
    counts.push_back(
        emitNormalizedLoopBounds(rewriter, loc, first, end, step).size);
  auto forall = scf::ForallOp::create(rewriter, loc, counts, /*outputs=*/{},
                                      /*mapping=*/std::nullopt);
  forall.getRegion().takeBody(old.getRegion());
  rewriter.eraseOp(old);
  rewriter.setInsertionPointToStart(forall.getBody());
  for (auto [counter, first, step] :
       llvm::zip_equal(forall.getInductionVars(), firsts, steps))
    denormalizeInductionVariable(rewriter, loc, counter, first, step);
  return forall;
}

/// Leaves in `forall` only what its blocks are to do.
static FailureOr<scf::ForallOp> prepare(scf::ForallOp forall) {
  IRRewriter rewriter(forall);
  forall = countFromZero(rewriter, forall);
  WalkResult result = forall.getBody()->walk([&](Operation *op) -> WalkResult {
    rewriter.setInsertionPoint(op);
    if (auto inner = dyn_cast<scf::ForallOp>(op))
      return scf::forallToForLoop(rewriter, inner);
    if (isa<memref::DeallocOp>(op))
      rewriter.eraseOp(op);
    return success();
  });
  SmallVector<memref::AllocOp> allocs;
  forall.walk([&](memref::AllocOp alloc) { allocs.push_back(alloc); });
  if (result.wasInterrupted() || llvm::any_of(allocs, [&](auto alloc) {
        return failed(hoistTemporary(forall, alloc));
      }))
    return failure();
  hoistViews(forall);
  return forall;
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Replaces `forall`, in its kernel, with the grid and one block's work.
static void inlineGrid(scf::ForallOp forall) {
  ImplicitLocOpBuilder b(forall.getLoc(), forall);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  auto counts = llvm::map_to_vector(forall.getUpperBound(b), [&](Value count) {
    return b.createOrFold<arith::MaxSIOp>(count, zero);
  });
  SmallVector<unsigned> own;
  if (unsigned rank = forall.getRank();
      rank >= 2 && fusion::holdsProduct(forall))
    own = {rank - 2, rank - 1};
  SmallVector<Value> positions = fusion::emitGrid(b, counts, own);
  IRRewriter rewriter(b);
  rewriter.eraseOp(forall.getTerminator());
  rewriter.inlineBlockBefore(forall.getBody(), forall, positions);
  rewriter.eraseOp(forall);
}

/// Makes `value` of the host a parameter of `kernel`. Returns what the launch
/// passes, and the value as the kernel sees it.
static std::pair<Value, Value> addParameter(tile::KernelOp kernel,
                                            OpBuilder &host, OpBuilder &device,
                                            Value value) {
  Location loc = value.getLoc();
  Type type = value.getType();
  if (type.isInteger(1))
    value = arith::ExtUIOp::create(host, loc, host.getI8Type(), value);
  Value parameter = kernel.getBody()->addArgument(value.getType(), loc);
  if (type.isInteger(1))
    parameter = arith::TruncIOp::create(device, loc, type, parameter);
  else if (Type seen = tile::withDynamicOffset(type); seen != type)
    parameter = memref::CastOp::create(device, loc, seen, parameter);
  return {value, parameter};
}

static LogicalResult addHints(tile::KernelOp kernel, func::FuncOp function) {
  // A kernel that only streams would gain a second variant, and no speed.
  if (!fusion::holdsProduct(kernel))
    kernel.setTma(false);
  Attribute given = function->getAttr("tile.hints");
  auto hints = dyn_cast_or_null<DictionaryAttr>(given);
  if (given && !hints)
    return function.emitOpError("needs a dictionary as its 'tile.hints'");
  if (!hints)
    return success();
  for (NamedAttribute hint : hints) {
    kernel->setAttr(hint.getName(), hint.getValue());
    if (kernel->getInherentAttr(hint.getName()) != hint.getValue())
      return function.emitOpError("has an unknown hint, or one of the wrong "
                                  "kind: ")
             << hint.getName();
  }
  return success();
}

/// Moves `op`, a fusion or an `scf.forall`, into a kernel, and launches that.
static LogicalResult outline(Operation *op, SymbolTable &symbols) {
  auto function = op->getParentOfType<func::FuncOp>();
  Location loc = op->getLoc();
  OpBuilder host(op), device(op->getContext());
  OperationState state(loc, tile::KernelOp::getOperationName());
  state.addAttribute(SymbolTable::getSymbolAttrName(),
                     host.getStringAttr(function.getSymName() + "_kernel"));
  state.addRegion();
  auto kernel = cast<tile::KernelOp>(device.create(state));
  symbols.insert(kernel, function->getIterator());
  device.createBlock(&kernel.getRegion());

  SetVector<Value> captured(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  SmallVector<Value> arguments, seen;
  for (Value value : captured) {
    if (matchPattern(value, m_Constant())) {
      seen.push_back(device.clone(*value.getDefiningOp())->getResult(0));
      continue;
    }
    auto [argument, parameter] = addParameter(kernel, host, device, value);
    arguments.push_back(argument);
    seen.push_back(parameter);
  }
  kernel.setFunctionType(host.getFunctionType(ValueRange(arguments), {}));
  tile::LaunchKernelOp::create(host, loc, SymbolRefAttr::get(kernel), arguments,
                               /*grid=*/ValueRange());

  op->moveBefore(tile::ReturnOp::create(device, loc));
  for (auto [value, own] : llvm::zip_equal(captured, seen)) {
    replaceAllUsesInRegionWith(value, own, kernel.getRegion());
    if (own.getDefiningOp<memref::CastOp>() && failed(retypeViews(own)))
      return failure();
  }
  if (auto forall = dyn_cast<scf::ForallOp>(op))
    inlineGrid(forall);
  return addHints(kernel, function);
}

static LogicalResult outlineAll(func::FuncOp function, SymbolTable &symbols) {
  WalkResult unstorable = function.walk([](Operation *op) -> WalkResult {
    if (!isa<memref::AllocOp, memref::GetGlobalOp>(op))
      return success();
    Type element = getElementTypeOrSelf(op->getResult(0));
    if (tma::isStorable(element))
      return success();
    return emitError(op->getLoc())
           << "this tensor must be in memory, which cannot hold " << element
           << "; use a wider type";
  });
  if (unstorable.wasInterrupted())
    return failure();
  SmallVector<Operation *> regions;
  WalkResult result =
      function.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (isa<memref::LoadOp, memref::StoreOp>(op))
          return emitError(
              op->getLoc(),
              "the host cannot touch the elements of an array; put "
              "this 'tensor.extract', 'memref.load' or "
              "'memref.store' and its users in a 'tile.scope'");
        if (!isa<scf::ForallOp, tile::FusionOp>(op))
          return WalkResult::advance();
        regions.push_back(op);
        return WalkResult::skip();
      });
  if (result.wasInterrupted())
    return failure();
  for (Operation *op : regions) {
    if (auto forall = dyn_cast<scf::ForallOp>(op)) {
      FailureOr<scf::ForallOp> prepared = prepare(forall);
      if (failed(prepared))
        return failure();
      op = *prepared;
    }
    if (failed(outline(op, symbols)))
      return failure();
  }
  return success();
}

namespace {
struct OutlineKernelsPass
    : tilering::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : getHostFunctions(getOperation()))
      if (failed(outlineAll(function, symbols)))
        return signalPassFailure();
  }
};
} // namespace
