//===- ResizeCheck.cpp - Checks the uses of setmaxnreg --------------------===//

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class ResizeCheck final : public Observer {
public:
  ResizeCheck(const Launch &launch, HappensBefore &order)
      : reporter(launch), order(order) {}

  void willRunCluster(Cluster &cluster) override {
    resizes.assign(cluster.getNumWarps(), {});
  }
  void willResizeRegisters(Warp &warp, unsigned count, bool grows) override;

private:
  struct Resize {
    unsigned count;
    Stamp stamp;
    Site site;
  };

  Reporter reporter;
  HappensBefore &order;
  /// Those of each warp so far.
  std::vector<std::vector<Resize>> resizes;
};
} // namespace

void ResizeCheck::willResizeRegisters(Warp &warp, unsigned count, bool grows) {
  Site site(warp, 0);
  std::vector<Resize> &own = resizes[warp.getIndexInCluster()];
  size_t position = own.size();
  // Until the first resize, only a bound on the count from above is known.
  if (grows ? position > 0 && count < warp.ownedRegisters
            : count > warp.ownedRegisters)
    reporter.fault(
        site, formatv("the register count cannot {0} from {1} to {2}",
                      grows ? "grow" : "shrink", warp.ownedRegisters, count));

  size_t first = alignDown(warp.getIndex(), warpsPerWarpgroup);
  size_t size = std::min<size_t>(warpsPerWarpgroup,
                                 warp.getBlock().getWarps().size() - first);
  for (const std::vector<Resize> &other :
       ArrayRef(resizes).slice(warp.getWarpgroupInCluster(), size)) {
    if (&other == &own)
      continue;
    if (other.size() > position && other[position].count != count)
      reporter.fault(
          site,
          formatv("the warps of a warpgroup ask for {0} and {1} registers",
                  count, other[position].count),
          Note{"the other request", other[position].site});
    if (position > 0 &&
        (other.size() < position ||
         !order[warp].getProgress().knows(other[position - 1].stamp)))
      reporter.warn(
          Assumption::ResizeWithoutBarrier, site,
          "the warpgroup has not synchronized since its last setmaxnreg",
          Note{"that", own.back().site});
  }
  own.push_back({count, order[warp].stampNow(allLanes), site});
}

std::unique_ptr<Observer> makeResizeCheck(const Launch &launch,
                                          HappensBefore &order) {
  return std::make_unique<ResizeCheck>(launch, order);
}

} // namespace tilering::sim
