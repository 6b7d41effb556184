//===- Deallocate.cpp - Frees the temporaries -----------------------------===//

#include "HostToLLVM/Deallocate.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace tilering;

/// Upstream compares several arrays in memory that it allocates, which would be
/// the device's. Here two may be one, since the runtime frees that only once.
static void split(DeallocOp op) {
  if (op.getMemrefs().size() < 2)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> owned(op.getNumResults(),
                           arith::ConstantIntOp::create(b, 0, /*width=*/1));
  for (auto [array, condition] :
       llvm::zip_equal(op.getMemrefs(), op.getConditions())) {
    auto single = DeallocOp::create(b, array, condition, op.getRetained());
    for (auto [sum, part] : llvm::zip_equal(owned, single.getResults()))
      sum = b.createOrFold<arith::OrIOp>(part, sum);
  }
  IRRewriter(b).replaceOp(op, owned);
}

LogicalResult host::deallocate(func::FuncOp function, PipelineRunner run) {
  WalkResult result = function.walk([](Operation *op) -> WalkResult {
    if (isa<CloneOp>(op))
      return op->emitOpError("cannot be converted; use 'memref.copy'");
    if (!isa<func::FuncOp, MemoryEffectOpInterface>(op) &&
        !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      return op->emitOpError("cannot be converted to host code");
    if (isa<memref::DeallocOp>(op))
      op->erase();
    return success();
  });
  OpPassManager finding(func::FuncOp::getOperationName());
  finding.addPass(createOwnershipBasedBufferDeallocationPass());
  if (result.wasInterrupted() || failed(run(finding, function)))
    return failure();
  // The runtime tells the caller which results are its own, so none is copied.
  IRRewriter rewriter(function.getContext());
  function.walk([&](CloneOp op) { rewriter.replaceOp(op, op.getInput()); });

  OpPassManager simplifying(func::FuncOp::getOperationName());
  simplifying.addPass(createCanonicalizerPass());
  simplifying.addPass(createBufferDeallocationSimplificationPass());
  if (failed(run(simplifying, function)))
    return failure();
  function.walk(split);

  OpPassManager lowering(func::FuncOp::getOperationName());
  lowering.addPass(createLowerDeallocationsPass());
  lowering.addPass(createCanonicalizerPass());
  lowering.addPass(createOptimizeAllocationLivenessPass());
  return run(lowering, function);
}
