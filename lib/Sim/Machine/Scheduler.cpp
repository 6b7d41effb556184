//===- Scheduler.cpp - Decides what runs next -----------------------------===//
//
// Blocks and their warps have fixed priorities, so one side of a protocol gets
// as far ahead as it can. A block's asynchronous work advances only when none
// of its warps can run, and only as far as one of them waits for it. Only then
// does the next block of the cluster get a turn.
//
// The random schedule draws new priorities for each short turn, and also lets
// asynchronous work overtake the warps.
//
//===----------------------------------------------------------------------===//

#include "Machine/Scheduler.h"

#include "Machine/Deadlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

#include <random>

using namespace llvm;

namespace tilering::sim {

/// Threads that have polled this often, with no event in between, are taken to
/// poll forever.
constexpr unsigned maxFruitlessPolls = 1024;

/// The most steps in one turn of a warp, under the random schedule.
constexpr unsigned maxRandomTurn = 64;

namespace {
class Scheduler {
public:
  Scheduler(Cluster &cluster, std::mt19937_64 &random);

  Error run();

private:
  /// Returns whether some asynchronous work has taken the turn.
  bool drawTurn();
  /// Runs one warp or one piece of asynchronous work, if there is any.
  Expected<bool> makeProgress();
  /// Resumes the lanes that poll or yield, unless that cannot help any more.
  bool tryToInterrupt();

  Cluster &cluster;
  std::mt19937_64 &random;
  /// The warps of each block that has not exited, all by falling priority.
  SmallVector<SmallVector<Warp *>, 2> blocks;
  uint64_t stepsInTurn = UINT64_MAX;
  unsigned fruitlessPolls = 0;
  uint64_t eventsAtLastPoll = 0;
};
} // namespace

Scheduler::Scheduler(Cluster &cluster, std::mt19937_64 &random)
    : cluster(cluster), random(random) {
  for (Block &block : cluster.getBlocks())
    blocks.emplace_back(make_pointer_range(block.getWarps()));
  if (cluster.getLaunch().options.schedule != Schedule::HighWarpsFirst)
    return;
  std::ranges::reverse(blocks);
  for (SmallVector<Warp *> &warps : blocks)
    std::ranges::reverse(warps);
}

bool Scheduler::drawTurn() {
  // The standard's shuffle and distributions differ between its libraries.
  llvm::shuffle(blocks.begin(), blocks.end(), random);
  for (SmallVector<Warp *> &warps : blocks)
    llvm::shuffle(warps.begin(), warps.end(), random);
  stepsInTurn = 1 + (random() % maxRandomTurn);
  Warp &first = *blocks.front().front();
  first.wake();
  return random() % 2 == 0 && first.advanceAsyncWork();
}

Expected<bool> Scheduler::makeProgress() {
  if (cluster.getLaunch().options.schedule == Schedule::Random && drawTurn())
    return true;
  for (SmallVector<Warp *> &warps : blocks) {
    Warp **runnable = find_if(warps, [](Warp *warp) { return warp->wake(); });
    if (runnable == warps.end()) {
      if (any_of(warps, [](Warp *warp) { return warp->advanceAsyncWork(); }))
        return true;
      continue;
    }
    if (Error error = (*runnable)->run(stepsInTurn))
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
    if (Error error = cluster.getLaunch().observers.getFault())
      return error;
    if (!*hasProgressed && !tryToInterrupt())
      return reportDeadlock(cluster);
  }
  return Error::success();
}

Error runGrid(const Launch &launch) {
  scope_exit end([&] { launch.observers.notify(&Observer::didEndLaunch); });
  std::mt19937_64 random(launch.options.seed);
  auto [width, height, depth] = launch.countClusters();
  for (uint64_t index = 0; index < uint64_t{width} * height * depth; ++index) {
    Cluster cluster(launch, index);
    launch.observers.notify(&Observer::willRunCluster, cluster);
    if (Error error = Scheduler(cluster, random).run()) {
      launch.observers.notify(&Observer::didFault);
      return error;
    }
  }
  return Error::success();
}

} // namespace tilering::sim
