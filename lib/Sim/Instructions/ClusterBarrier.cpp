//===- ClusterBarrier.cpp - The barrier of a cluster ----------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Cluster.h"

using namespace llvm;

namespace tilering::sim {
namespace {

class ClusterWait final : public Wait {
public:
  ClusterWait(Warp &warp, LaneMask lanes) : warp(warp), lanes(lanes) {}

  bool tryToEnd() override {
    if (lanes & warp.clusterArrivals)
      return false;
    warp.clusterReleases &= ~lanes;
    return true;
  }
  std::string describe() const override {
    return formatv("the cluster's barrier, which lacks {0} warps",
                   warp.getBlock().getCluster().countWarpsMissingAtBarrier());
  }

private:
  Warp &warp;
  LaneMask lanes;
};

} // namespace

static Error arriveAtBarrier(Warp &warp, LaneMask lanes) {
  if (LaneMask repeated = lanes & warp.clusterArrivals)
    return warp.fault(
        getFirstLane(repeated), CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the thread arrives twice in one phase of the cluster's barrier");
  warp.clusterArrivals |= lanes;
  warp.clusterReleases &= ~lanes;
  warp.getBlock().getCluster().releaseBarrierIfComplete();
  return Error::success();
}

static Error waitAtBarrier(Warp &warp, LaneMask lanes) {
  if (LaneMask absent = lanes & ~(warp.clusterArrivals | warp.clusterReleases))
    return warp.fault(
        getFirstLane(absent), CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the thread waits at the cluster's barrier without having arrived");
  warp.suspend(lanes, std::make_unique<ClusterWait>(warp, lanes));
  return Error::success();
}

static Action decodeArrive(Decoder &decoder) {
  decoder.acceptAny({"release", "relaxed"});
  decoder.gatherLiveLanes(/*spansInstructions=*/!decoder.accept("aligned"));
  return arriveAtBarrier;
}

static Action decodeWait(Decoder &decoder) {
  decoder.accept("acquire");
  decoder.gatherLiveLanes(/*spansInstructions=*/!decoder.accept("aligned"));
  return waitAtBarrier;
}

void addClusterBarrierInstructions(InstructionSet &set) {
  set["barrier.cluster.arrive"] = decodeArrive;
  set["barrier.cluster.wait"] = decodeWait;
}

} // namespace tilering::sim
