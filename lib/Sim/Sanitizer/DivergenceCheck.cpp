//===- DivergenceCheck.cpp - Checks aligned instructions ------------------===//

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class DivergenceCheck final : public Observer {
public:
  explicit DivergenceCheck(const Launch &launch) : reporter(launch) {}

  void willRunCluster(Cluster &cluster) override {
    warps.assign(cluster.getNumWarps(), {});
  }
  void didTestGuard(Warp &warp, const Instruction &instruction, LaneMask lanes,
                    LaneMask enabled) override;
  void willExecute(Warp &warp, const Instruction &instruction,
                   LaneMask lanes) override;
  void didExit(Block &block) override;

private:
  /// An instruction that some warps of a warpgroup have yet to execute.
  struct Lead {
    Site site;
    unsigned numMissing;
  };

  struct WarpState {
    /// Lanes that accessed memory while others waited at an aligned
    /// instruction.
    LaneMask strays = 0;
    Site lastStray;
    /// How many of its warpgroup's `leads` the warp has executed.
    size_t numFollowed = 0;
    /// Only in the first warp of a warpgroup.
    std::deque<Lead> leads;
  };

  void followWarpgroup(Warp &warp, const Instruction &instruction);

  Reporter reporter;
  std::vector<WarpState> warps;
};
} // namespace

void DivergenceCheck::didTestGuard(Warp &warp, const Instruction &instruction,
                                   LaneMask lanes, LaneMask enabled) {
  if (enabled && enabled != lanes && instruction.rendezvous &&
      instruction.rendezvous->isAligned)
    reporter.fault(Site(warp, getFirstLane(lanes & ~enabled)),
                   formatv("divergent aligned instruction: its guard holds "
                           "only in lanes {0:x8}",
                           enabled));
}

void DivergenceCheck::willExecute(Warp &warp, const Instruction &instruction,
                                  LaneMask lanes) {
  const std::optional<Rendezvous> &rendezvous = instruction.rendezvous;
  WarpState &state = warps[warp.getIndexInCluster()];
  if (!rendezvous || !rendezvous->isAligned) {
    if (!instruction.addresses.empty() && warp.isSplitAtAlignedInstruction()) {
      state.strays |= lanes;
      state.lastStray = Site(warp, getFirstLane(lanes));
    }
    return;
  }
  // Lanes that only exit no longer count, but these went around it.
  if (LaneMask absent = std::exchange(state.strays, 0) & ~lanes)
    reporter.fault(Site(warp, getFirstLane(lanes)),
                   formatv("divergent aligned instruction: lanes {0:x8} have "
                           "gone on without it",
                           absent),
                   Note{"their last access", state.lastStray});
  if (rendezvous->spansWarpgroup)
    followWarpgroup(warp, instruction);
}

void DivergenceCheck::followWarpgroup(Warp &warp,
                                      const Instruction &instruction) {
  size_t first = alignDown(warp.getIndex(), warpsPerWarpgroup);
  unsigned size = std::min<size_t>(warpsPerWarpgroup,
                                   warp.getBlock().getWarps().size() - first);
  MutableArrayRef<WarpState> members =
      MutableArrayRef(warps).slice(warp.getWarpgroupInCluster(), size);
  std::deque<Lead> &leads = members.front().leads;
  Site site(warp, 0);
  size_t position = warps[warp.getIndexInCluster()].numFollowed++;
  if (position == leads.size())
    leads.push_back({site, size});

  Lead &lead = leads[position];
  if (lead.site.instruction != site.instruction) {
    StringRef opcode =
        reporter.getLaunch().kernel.instructions[lead.site.instruction].opcode;
    Note note{"the other", lead.site};
    if (opcode == instruction.opcode && opcode.starts_with("setmaxnreg"))
      reporter.warn(
          Assumption::ResizeAtDifferentPlaces, site,
          "the warps of a warpgroup execute setmaxnreg at different places",
          note);
    else
      reporter.fault(site,
                     "divergent aligned instruction: another warp of the "
                     "warpgroup executes another one in its place",
                     note);
  }
  if (--lead.numMissing > 0)
    return;
  leads.pop_front();
  for (WarpState &member : members)
    --member.numFollowed;
}

void DivergenceCheck::didExit(Block &block) {
  for (const Warp &warp : block.getWarps())
    if (const auto &leads = warps[warp.getIndexInCluster()].leads;
        !leads.empty())
      reporter.fault(leads.front().site,
                     formatv("divergent aligned instruction: {0} of the warps "
                             "of the warpgroup never execute it",
                             leads.front().numMissing));
}

std::unique_ptr<Observer> makeDivergenceCheck(const Launch &launch) {
  return std::make_unique<DivergenceCheck>(launch);
}

} // namespace tilering::sim
