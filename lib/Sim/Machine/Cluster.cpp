//===- Cluster.cpp - Blocks that run together -----------------------------===//

#include "Machine/Cluster.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

Cluster::Cluster(const Launch &launch, uint64_t index)
    : launch(launch), index(index),
      position(delinearize(index, launch.countClusters())) {
  for (unsigned rank = 0; rank < product_of(launch.clusterSize); ++rank)
    blocks.emplace_back(*this, rank, launch.locateBlock(position, rank));
}

unsigned Cluster::countWarpsMissingAtBarrier() {
  unsigned count = 0;
  for (Block &block : blocks)
    count += count_if(block.getWarps(), [](const Warp &warp) {
      return warp.getLiveLanes() & ~warp.clusterArrivals;
    });
  return count;
}

void Cluster::releaseBarrierIfComplete() {
  if (countWarpsMissingAtBarrier() > 0)
    return;
  launch.observers.notify(&Observer::didCompletePhase,
                          BarrierId{BarrierId::Kind::Cluster});
  for (Block &block : blocks)
    for (Warp &warp : block.getWarps())
      warp.clusterReleases |= std::exchange(warp.clusterArrivals, 0);
  noteEvent();
}

Error Cluster::send(Warp &warp, unsigned lane, AsyncCopy copy, Origin origin,
                    Location barrier) {
  Expected<MBarrier &> signalled = Block::getMBarrier(warp, lane, barrier);
  if (!signalled)
    return signalled.takeError();
  warp.notify(
      &Observer::willIssueCopy,
      CopyIssue{copy, lane, CopyIssue::Completion::MBarrier, barrier.address});
  const Block &target = blocks[getRankOf(barrier.address)];
  auto transfer = transfers.end();
  if (&target != &warp.getBlock())
    transfer = transfers.insert(
        transfers.end(),
        {warp, lane, warp.getCurrentInstruction(), origin, target});
  signalled->defer(
      [this, transfer, copy = std::move(copy)](MBarrier &self) mutable {
        copy.finish();
        self.update(0, -static_cast<int64_t>(copy.getSize()));
        if (transfer != transfers.end())
          transfers.erase(transfer);
      });
  return Error::success();
}

Error Cluster::retire(Block &block) {
  for (const Transfer &transfer : transfers) {
    bool isTarget = &transfer.target == &block;
    bool isSource = transfer.origin == Origin::SharedMemory &&
                    &transfer.warp.getBlock() == &block;
    if (!isTarget && !isSource)
      continue;
    std::string cause =
        formatv("block exits under a peer: {0} has exited while this copy {1}",
                block.describeAsPeer(),
                isTarget ? "is in flight toward it"
                         : "has yet to read its shared memory");
    return make_error<DriverError>(
        CUDA_ERROR_ILLEGAL_ADDRESS,
        transfer.warp.makeReport(transfer.instruction, transfer.lane, cause));
  }
  launch.observers.notify(&Observer::didExit, block);
  block.retire();
  return Error::success();
}

} // namespace tilering::sim
