//===- Inline.cpp - Putting helpers into kernels --------------------------===//
//
// Upstream's inliner asks each dialect for leave, and silently keeps the calls
// that it cannot inline. Here every call must go, or be an error with its
// reason.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEINLINEPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;

static constexpr uint64_t maxKernelOps = 1 << 20;
static constexpr size_t maxCallDepth = 64;

namespace {
/// What an op will hold once its calls are inlined.
struct Size {
  uint64_t ops = 0;
  size_t callDepth = 0;
};

class Inliner {
public:
  explicit Inliner(ModuleOp module) : symbols(module) {}

  LogicalResult run(Operation *function);

private:
  /// Emits an error for a call that cannot be inlined.
  FailureOr<Size> measure(Operation *caller);
  FailureOr<Size> measureCallee(func::CallOp call);
  void inlineCallsIn(Operation *op);

  SymbolTable symbols;
  DenseMap<Operation *, Size> sizes;
  SetVector<Operation *> stack;
};
} // namespace

FailureOr<Size> Inliner::measureCallee(func::CallOp call) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || !callee.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(callee.front().back()))
    return call.emitOpError("needs a helper with a body of one block");
  if (stack.size() + sizes.lookup(callee).callDepth >= maxCallDepth)
    return call.emitOpError()
           << "is more than " << maxCallDepth << " calls deep";
  if (auto known = sizes.find(callee); known != sizes.end())
    return known->second;
  if (!stack.insert(callee))
    return call.emitOpError("is recursive, which a kernel cannot be");

  FailureOr<Size> size = measure(callee);
  stack.pop_back();
  if (succeeded(size))
    sizes[callee] = *size;
  return size;
}

FailureOr<Size> Inliner::measure(Operation *caller) {
  Size total;
  WalkResult result = caller->walk([&](Operation *op) -> WalkResult {
    auto call = dyn_cast<func::CallOp>(op);
    FailureOr<Size> size = call ? measureCallee(call) : Size();
    if (failed(size))
      return failure();
    total.ops = llvm::SaturatingAdd(total.ops, size->ops, uint64_t{1});
    if (call)
      total.callDepth = std::max(total.callDepth, size->callDepth + 1);
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return total;
}

/// Moves `call` into a new `tile.helper` that has its signature.
static void enclose(func::CallOp call) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  auto helper = tile::HelperOp::create(b, call.getResultTypes(),
                                       call.getCallee(), call.getOperands());
  call.replaceAllUsesWith(helper);
  Block *body = b.createBlock(
      &helper.getRegion(), {}, call.getOperandTypes(),
      SmallVector<Location>(call.getNumOperands(), call.getLoc()));
  call->setOperands(body->getArguments());
  call->moveBefore(tile::HelperReturnOp::create(b, call.getResults()));
}

void Inliner::inlineCallsIn(Operation *op) {
  op->walk([&](func::CallOp call) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    Block &body = callee.front();
    if ((call.getNoInline() || callee.getNoInline()) &&
        call->getParentOfType<tile::KernelOp>())
      enclose(call);
    OpBuilder builder(call);
    IRMapping mapping;
    mapping.map(body.getArguments(), call.getOperands());
    SmallVector<Operation *> copies;
    for (Operation &original : body.without_terminator())
      copies.push_back(builder.clone(original, mapping));
    for (auto [result, returned] :
         llvm::zip_equal(call.getResults(), body.back().getOperands()))
      result.replaceAllUsesWith(mapping.lookup(returned));

    for (Operation *copy : copies) {
      copy->walk([&](Operation *nested) {
        nested->setLoc(CallSiteLoc::get(nested->getLoc(), call.getLoc()));
      });
      inlineCallsIn(copy);
    }
    call.erase();
  });
}

LogicalResult Inliner::run(Operation *function) {
  FailureOr<Size> size = measure(function);
  if (failed(size))
    return failure();
  if (size->ops > maxKernelOps)
    return function->emitError()
           << "with its helpers, the "
           << (isa<tile::KernelOp>(function) ? "kernel" : "function")
           << " has more than " << maxKernelOps << " ops";
  inlineCallsIn(function);
  return success();
}

LogicalResult tile::inlineCalls(ModuleOp module,
                                ArrayRef<Operation *> functions) {
  Inliner inliner(module);
  return success(llvm::all_of(functions, [&](Operation *function) {
    return succeeded(inliner.run(function));
  }));
}

namespace {
struct InlinePass : tile::impl::TileInlinePassBase<InlinePass> {
  void runOnOperation() override {
    if (failed(tile::inlineCalls(getOperation(),
                                 llvm::to_vector_of<Operation *>(
                                     getOperation().getOps<tile::KernelOp>()))))
      signalPassFailure();
  }
};
} // namespace
