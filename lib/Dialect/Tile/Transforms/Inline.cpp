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
class Inliner {
public:
  explicit Inliner(ModuleOp module) : symbols(module) {}

  LogicalResult run(tile::KernelOp kernel);

private:
  /// Returns how many ops `caller` will hold, or emits why it cannot be known.
  FailureOr<uint64_t> measure(Operation *caller);
  FailureOr<uint64_t> measureCallee(func::CallOp call);
  void inlineCallsIn(Operation *op);

  SymbolTable symbols;
  DenseMap<Operation *, uint64_t> sizes;
  SetVector<Operation *> stack;
};
} // namespace

FailureOr<uint64_t> Inliner::measureCallee(func::CallOp call) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || !callee.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(callee.front().back()))
    return call.emitOpError("needs a helper with a body of one block");
  if (auto known = sizes.find(callee); known != sizes.end())
    return known->second;
  if (!stack.insert(callee))
    return call.emitOpError("is recursive, which a kernel cannot be");
  if (stack.size() > maxCallDepth)
    return call.emitOpError()
           << "is more than " << maxCallDepth << " calls deep";

  FailureOr<uint64_t> size = measure(callee);
  stack.pop_back();
  if (succeeded(size))
    sizes[callee] = *size;
  return size;
}

FailureOr<uint64_t> Inliner::measure(Operation *caller) {
  uint64_t total = 0;
  WalkResult result = caller->walk([&](Operation *op) -> WalkResult {
    auto call = dyn_cast<func::CallOp>(op);
    FailureOr<uint64_t> size = call ? measureCallee(call) : uint64_t{1};
    total = llvm::SaturatingAdd(total, size.value_or(0));
    return LogicalResult(size);
  });
  if (result.wasInterrupted())
    return failure();
  return total;
}

void Inliner::inlineCallsIn(Operation *op) {
  op->walk([&](func::CallOp call) {
    Block &body = symbols.lookup<func::FuncOp>(call.getCallee()).front();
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

LogicalResult Inliner::run(tile::KernelOp kernel) {
  FailureOr<uint64_t> size = measure(kernel);
  if (failed(size))
    return failure();
  if (*size > maxKernelOps)
    return kernel.emitError() << "with its helpers, the kernel has more than "
                              << maxKernelOps << " ops";
  inlineCallsIn(kernel);
  return success();
}

namespace {
struct InlinePass : tile::impl::TileInlinePassBase<InlinePass> {
  void runOnOperation() override {
    Inliner inliner(getOperation());
    for (tile::KernelOp kernel : getOperation().getOps<tile::KernelOp>())
      if (failed(inliner.run(kernel)))
        return signalPassFailure();
  }
};
} // namespace
