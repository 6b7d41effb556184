//===- ClusterBarrier.cpp - The barrier of a cluster ----------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Cluster.h"

using namespace llvm;

namespace tilering::sim {

constexpr BarrierId clusterBarrier = {BarrierId::Kind::Cluster};

namespace {

class ClusterWait final : public Wait {
public:
  ClusterWait(Warp &warp, LaneMask lanes) : warp(warp), lanes(lanes) {}

  bool tryToEnd() override {
    if (lanes & warp.clusterArrivals)
      return false;
    warp.clusterReleases &= ~lanes;
    warp.notify(&Observer::didPass, lanes, clusterBarrier,
                Ordering{.scope = Scope::Cluster, .acquires = true});
    return true;
  }
  Description describe() const override {
    Cluster &cluster = warp.getBlock().getCluster();
    return {clusterBarrier.describe(),
            formatv("{0} warps", cluster.countWarpsMissingAtBarrier())};
  }

private:
  Warp &warp;
  LaneMask lanes;
};

} // namespace

static Error arriveAtBarrier(Warp &warp, LaneMask lanes, Ordering ordering) {
  if (LaneMask repeated = lanes & warp.clusterArrivals)
    return warp.fault(
        getFirstLane(repeated), CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the thread arrives twice in one phase of the cluster's barrier");
  warp.notify(&Observer::willSignal, lanes, clusterBarrier, Signal::Arrival,
              ordering);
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
  Ordering ordering{.scope = Scope::Cluster,
                    .releases = decoder.accept("release") ||
                                !decoder.accept("relaxed")};
  decoder.gatherLiveLanes(decoder.accept("aligned"));
  return [=](Warp &warp, LaneMask lanes) {
    return arriveAtBarrier(warp, lanes, ordering);
  };
}

static Action decodeWait(Decoder &decoder) {
  decoder.accept("acquire");
  decoder.gatherLiveLanes(decoder.accept("aligned"));
  return waitAtBarrier;
}

void addClusterBarrierInstructions(InstructionSet &set) {
  set["barrier.cluster.arrive"] = decodeArrive;
  set["barrier.cluster.wait"] = decodeWait;
}

} // namespace tilering::sim
