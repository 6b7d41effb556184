//===- Cluster.cpp - What a kernel does with its peers --------------------===//

#include "tilering/Analysis/Cluster.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tilering;

Operation *tilering::findClusterOp(tile::KernelOp kernel) {
  Operation *found = nullptr;
  kernel.walk([&](Operation *op) {
    if (!found && (tma::reachesPeers(op) || tma::isClusterBarrier(op) ||
                   isa<gpu::ClusterBlockIdOp, gpu::ClusterDimBlocksOp,
                       gpu::ClusterIdOp, tile::ClusterSizeOp>(op)))
      found = op;
  });
  return found;
}

SetVector<Value> tilering::findPeerRoots(tile::KernelOp kernel,
                                         MemoryRoots &roots) {
  SetVector<Value> found;
  kernel.walk([&](Operation *op) {
    if (!tma::reachesPeers(op))
      return;
    for (Value operand : op->getOperands())
      if (operand.getType().hasTrait<tma::InSharedMemory>())
        found.insert_range(roots.get(operand));
  });
  return found;
}
