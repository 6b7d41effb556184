//===- Scheduler.cpp - Decides what runs next -----------------------------===//
//
// Warps have fixed priorities, so one side of a protocol gets as far ahead as
// it can. Asynchronous work advances only when no warp can run, and only as far
// as some warp waits for it.
//
//===----------------------------------------------------------------------===//

#include "Machine/Scheduler.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

/// Threads that have polled this often, with no event in between, are taken to
/// poll forever.
constexpr unsigned maxFruitlessPolls = 1024;

static Error reportDeadlock(Block &block) {
  MapVector<std::string, SmallVector<unsigned>, StringMap<unsigned>> waiters;
  for (const Warp &warp : block.getWarps())
    for (const std::string &wait : warp.describeWaits())
      waiters[wait].push_back(warp.getIndex());
  std::string report = "deadlock in " + block.describe();
  for (const auto &[wait, warps] : waiters) {
    bool isOne = warps.size() == 1;
    report += formatv("\n  {0} {1} {2}: {3}", isOne ? "warp" : "warps",
                      make_range(warps.begin(), warps.end()),
                      isOne ? "waits" : "wait", wait);
  }
  return makeError(CUDA_ERROR_LAUNCH_TIMEOUT, "{0}", report);
}

static Error runBlock(Block &block) {
  SmallVector<Warp *> warps(make_pointer_range(block.getWarps()));
  if (block.getLaunch().options.schedule == Schedule::HighWarpsFirst)
    std::reverse(warps.begin(), warps.end());
  auto anyWarpHas = [&](Wait::Kind kind) {
    return any_of(warps, [&](Warp *warp) { return warp->hasWait(kind); });
  };

  unsigned fruitlessPolls = 0;
  uint64_t eventsAtLastPoll = 0;
  while (block.getNumLiveWarps() > 0) {
    Warp **runnable = find_if(warps, [](Warp *warp) { return warp->wake(); });
    if (runnable != warps.end()) {
      if (Error error = (*runnable)->run())
        return error;
      continue;
    }
    if (any_of(warps, [](Warp *warp) { return warp->advanceAsyncWork(); }))
      continue;

    uint64_t events = block.getNumEvents();
    if (std::exchange(eventsAtLastPoll, events) != events)
      fruitlessPolls = 0;
    if (!anyWarpHas(Wait::Kind::Yielding) &&
        (!anyWarpHas(Wait::Kind::Polling) ||
         ++fruitlessPolls > maxFruitlessPolls))
      return reportDeadlock(block);
    for (Warp *warp : warps)
      warp->interrupt();
  }
  block.retire();
  return Error::success();
}

Error runGrid(const Launch &launch) {
  for (uint32_t z = 0; z < launch.gridSize[2]; ++z) {
    for (uint32_t y = 0; y < launch.gridSize[1]; ++y) {
      for (uint32_t x = 0; x < launch.gridSize[0]; ++x) {
        Block block(launch, {x, y, z});
        if (Error error = runBlock(block))
          return error;
      }
    }
  }
  return Error::success();
}

} // namespace tilering::sim
