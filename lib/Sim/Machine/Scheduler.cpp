//===- Scheduler.cpp - Decides what runs next -----------------------------===//
//
// Blocks and their warps have fixed priorities, so one side of a protocol gets
// as far ahead as it can. A block's asynchronous work advances only when none
// of its warps can run, and only as far as one of them waits for it. Only then
// does the next block of the cluster get a turn.
//
//===----------------------------------------------------------------------===//

#include "Machine/Scheduler.h"

#include "Machine/Cluster.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

/// Threads that have polled this often, with no event in between, are taken to
/// poll forever.
constexpr unsigned maxFruitlessPolls = 1024;

/// Returns a line, after `separator`, for each thing that warps wait for.
static std::string describeWaits(Block &block, StringRef separator) {
  MapVector<std::string, SmallVector<unsigned>, StringMap<unsigned>> waiters;
  for (const Warp &warp : block.getWarps())
    for (const std::string &wait : warp.describeWaits())
      waiters[wait].push_back(warp.getIndex());
  std::string lines;
  for (const auto &[wait, warps] : waiters) {
    bool isOne = warps.size() == 1;
    lines += formatv("{0}{1} {2} {3}: {4}", separator, isOne ? "warp" : "warps",
                     make_range(warps.begin(), warps.end()),
                     isOne ? "waits" : "wait", wait);
  }
  return lines;
}

static Error reportDeadlock(Cluster &cluster) {
  if (cluster.getNumBlocks() == 1)
    return makeError(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock in {0}{1}",
                     cluster.getBlock(0).describe(),
                     describeWaits(cluster.getBlock(0), "\n  "));
  std::string lines;
  for (Block &block : cluster.getBlocks())
    lines +=
        "\n  " + block.describeAsPeer() +
        (block.hasExited() ? " has exited" : describeWaits(block, "\n    "));
  return makeError(CUDA_ERROR_LAUNCH_TIMEOUT,
                   "deadlock in kernel '{0}', cluster {1}{2}",
                   cluster.getLaunch().kernel.name,
                   formatDim3(cluster.getPosition()), lines);
}

namespace {
class Scheduler {
public:
  explicit Scheduler(Cluster &cluster);

  Error run();

private:
  /// Runs one warp or one piece of asynchronous work, if there is any.
  Expected<bool> makeProgress();
  /// Resumes the lanes that poll or yield, unless that cannot help any more.
  bool tryToInterrupt();

  Cluster &cluster;
  /// The warps of each block that has not exited, all by falling priority.
  SmallVector<SmallVector<Warp *>, 2> blocks;
  unsigned fruitlessPolls = 0;
  uint64_t eventsAtLastPoll = 0;
};
} // namespace

Scheduler::Scheduler(Cluster &cluster) : cluster(cluster) {
  for (Block &block : cluster.getBlocks())
    blocks.emplace_back(make_pointer_range(block.getWarps()));
  if (cluster.getLaunch().options.schedule != Schedule::HighWarpsFirst)
    return;
  std::ranges::reverse(blocks);
  for (SmallVector<Warp *> &warps : blocks)
    std::ranges::reverse(warps);
}

Expected<bool> Scheduler::makeProgress() {
  for (SmallVector<Warp *> &warps : blocks) {
    Warp **runnable = find_if(warps, [](Warp *warp) { return warp->wake(); });
    if (runnable == warps.end()) {
      if (any_of(warps, [](Warp *warp) { return warp->advanceAsyncWork(); }))
        return true;
      continue;
    }
    if (Error error = (*runnable)->run())
      return error;
    if (Block &block = (*runnable)->getBlock(); block.hasExited()) {
      if (Error error = cluster.retire(block))
        return error;
      blocks.erase(&warps);
    }
    return true;
  }
  return false;
}

bool Scheduler::tryToInterrupt() {
  auto anyWarpHas = [&](Wait::Kind kind) {
    return any_of(blocks, [&](ArrayRef<Warp *> warps) {
      return any_of(warps, [&](Warp *warp) { return warp->hasWait(kind); });
    });
  };
  uint64_t events = cluster.getNumEvents();
  if (std::exchange(eventsAtLastPoll, events) != events)
    fruitlessPolls = 0;
  if (!anyWarpHas(Wait::Kind::Yielding) &&
      (!anyWarpHas(Wait::Kind::Polling) ||
       ++fruitlessPolls > maxFruitlessPolls))
    return false;
  for (ArrayRef<Warp *> warps : blocks)
    for (Warp *warp : warps)
      warp->interrupt();
  return true;
}

Error Scheduler::run() {
  while (!blocks.empty()) {
    Expected<bool> hasProgressed = makeProgress();
    if (!hasProgressed)
      return hasProgressed.takeError();
    if (!*hasProgressed && !tryToInterrupt())
      return reportDeadlock(cluster);
  }
  return Error::success();
}

Error runGrid(const Launch &launch) {
  auto countClusters = [&](unsigned axis) {
    return launch.gridSize[axis] / launch.clusterSize[axis];
  };
  for (uint32_t z = 0; z < countClusters(2); ++z) {
    for (uint32_t y = 0; y < countClusters(1); ++y) {
      for (uint32_t x = 0; x < countClusters(0); ++x) {
        Cluster cluster(launch, {x, y, z});
        if (Error error = Scheduler(cluster).run())
          return error;
      }
    }
  }
  return Error::success();
}

} // namespace tilering::sim
