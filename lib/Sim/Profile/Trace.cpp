//===- Trace.cpp - A timeline of roles and stages -------------------------===//
//
// Time is logical. Each warp counts its own steps, as the step limit does, and
// a wait lasts until the last of the things that it waits for. So the picture
// shows what can overlap, and not the order in which the simulator ran it.
//
//===----------------------------------------------------------------------===//

#include "Profile/Trace.h"

#include "Machine/Cluster.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tilering::sim {

namespace {
/// The rows of a block's timeline.
enum class Track : uint8_t { Warp, Products, Stores, MBarrier };

/// What a warp is seen to do, which names its role.
enum Duty : uint8_t { Loads = 1, Multiplies = 2, Stores = 4 };

struct WarpState {
  uint64_t time = 0;
  /// The work since the last wait.
  uint64_t workStart = 0;
  std::string workName = "run";
  unsigned workInstruction = 0;
  unsigned duties = 0;
  /// When each product, and each lane's copies in groups, end.
  std::vector<uint64_t> productEnds;
  std::map<std::pair<CopyKind, unsigned>, std::vector<uint64_t>> copyEnds;
  uint64_t storesEnd = 0;
};

struct BarrierState {
  uint64_t phase = 0;
  /// Of the signals in the current phase.
  std::optional<uint64_t> firstSignal;
  uint64_t lastSignal = 0;
  uint64_t bytes = 0;
  uint64_t previousEnd = 0;
};

class Trace final : public Observer {
public:
  Trace(const Kernel &kernel, raw_ostream &os) : kernel(kernel), json(os) {
    json.arrayBegin();
  }

  void willRunCluster(Cluster &next) override;
  void didExit(Block &block) override { finishBlock(block); }
  void didFault() override;
  void didEndLaunch() override { json.arrayEnd(); }
  void willExecute(Warp &warp, const Instruction &instruction,
                   LaneMask) override;
  void willInitializeMBarrier(Warp &, unsigned, BarrierId barrier) override;
  void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier, Signal signal,
                  Ordering) override;
  void didCompletePhase(BarrierId barrier) override;
  void didPass(Warp &warp, LaneMask, BarrierId barrier, Ordering) override;
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willAwaitCopies(Warp &warp, unsigned lane, CopyKind kind, uint64_t count,
                       bool) override;
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override;
  void didAwaitProducts(Warp &warp, uint64_t count) override;

private:
  struct Row {
    unsigned rank;
    Track track;
    unsigned index;
  };

  static Row getRow(const Warp &warp, Track track = Track::Warp) {
    return {warp.getBlock().getRank(), track, warp.getIndex()};
  }
  static Row getRow(BarrierId barrier) {
    return {getRankOf(barrier.address), Track::MBarrier,
            static_cast<unsigned>(barrier.address % getSharedBase(1))};
  }
  WarpState &get(const Warp &warp) { return warps[warp.getIndexInCluster()]; }

  void writeEvent(Row row, StringRef type, StringRef name,
                  function_ref<void()> rest);
  void writeName(Row row, StringRef kind, const std::string &name);
  void writeSlice(Row row, StringRef name, uint64_t start, uint64_t end,
                  const std::string &detail);
  void endWork(const Warp &warp);
  void waitUntil(const Warp &warp, uint64_t end, const Twine &what);
  void signalAt(BarrierId barrier, uint64_t start, uint64_t end);
  void finishBlock(Block &block);

  const Kernel &kernel;
  json::OStream json;
  Cluster *cluster = nullptr;
  std::vector<WarpState> warps;
  DenseMap<uint64_t, BarrierState> barriers;
  /// The number of each row of the cluster.
  std::map<std::tuple<unsigned, uint8_t, unsigned>, unsigned> threads;
  unsigned numThreads = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

void Trace::writeEvent(Row row, StringRef type, StringRef name,
                       function_ref<void()> rest) {
  // Perfetto wants a thread's number to be unique among all processes, and
  // treats 0 as the idle one.
  uint64_t process =
      (cluster->getIndex() * cluster->getNumBlocks()) + row.rank + 1;
  unsigned &thread = threads[{row.rank, to_underlying(row.track), row.index}];
  if (thread == 0)
    thread = ++numThreads;
  json.object([&] {
    json.attribute("ph", type);
    json.attribute("name", name);
    json.attribute("pid", process);
    json.attribute("tid", thread);
    rest();
  });
}

void Trace::writeName(Row row, StringRef kind, const std::string &name) {
  writeEvent(row, "M", kind,
             [&] { json.attribute("args", json::Object{{"name", name}}); });
}

void Trace::writeSlice(Row row, StringRef name, uint64_t start, uint64_t end,
                       const std::string &detail) {
  writeEvent(row, "X", name, [&] {
    json.attribute("ts", start);
    json.attribute("dur", end - start);
    json.attribute("args", json::Object{{"detail", json::fixUTF8(detail)}});
  });
}

//===----------------------------------------------------------------------===//
// Warps
//===----------------------------------------------------------------------===//

void Trace::willRunCluster(Cluster &next) {
  cluster = &next;
  warps.assign(next.getNumWarps(), {});
  barriers.clear();
  threads.clear();
}

void Trace::willExecute(Warp &warp, const Instruction &instruction, LaneMask) {
  WarpState &state = get(warp);
  if (state.time++ == state.workStart)
    state.workInstruction = warp.getCurrentInstruction();
  if (StringRef(instruction.opcode).starts_with("mma."))
    state.duties |= Multiplies;
}

void Trace::endWork(const Warp &warp) {
  WarpState &state = get(warp);
  if (state.time > state.workStart)
    writeSlice(getRow(warp), state.workName, state.workStart, state.time,
               "from " + kernel.describePlace(state.workInstruction));
  state.workStart = state.time;
}

void Trace::waitUntil(const Warp &warp, uint64_t end, const Twine &what) {
  WarpState &state = get(warp);
  if (end <= state.time)
    return;
  endWork(warp);
  writeSlice(getRow(warp), "wait", state.time, end, ("for " + what).str());
  state.time = state.workStart = end;
}

void Trace::finishBlock(Block &block) {
  writeName(getRow(block.getWarps().front()), "process_name",
            "block " + formatDim3(block.getPosition()));
  for (const Warp &warp : block.getWarps()) {
    endWork(warp);
    const WarpState &state = get(warp);
    SmallVector<StringRef> duties;
    for (auto [duty, name] :
         {std::pair{Loads, "load"}, {Multiplies, "math"}, {Stores, "store"}})
      if (state.duties & duty)
        duties.push_back(name);
    std::string name = "warp " + utostr(warp.getIndex());
    writeName(getRow(warp), "thread_name",
              duties.empty() ? name : name + ": " + join(duties, ", "));
    if (!state.productEnds.empty() && warp.getIndex() % warpsPerWarpgroup == 0)
      writeName(getRow(warp, Track::Products), "thread_name",
                "wgmma of warpgroup " +
                    utostr(warp.getIndex() / warpsPerWarpgroup));
    if (state.duties & Stores)
      writeName(getRow(warp, Track::Stores), "thread_name",
                "bulk stores of " + name);
  }
}

void Trace::didFault() {
  for (Block &block : cluster->getBlocks())
    if (!block.hasExited())
      finishBlock(block);
}

//===----------------------------------------------------------------------===//
// Barriers
//===----------------------------------------------------------------------===//

static std::string describeStage(BarrierId barrier) {
  return formatv("stage {0:x}", barrier.address % getSharedBase(1));
}

void Trace::willInitializeMBarrier(Warp &, unsigned, BarrierId barrier) {
  barriers[barrier.getKey()].phase = 0;
  writeName(getRow(barrier), "thread_name", describeStage(barrier));
}

void Trace::signalAt(BarrierId barrier, uint64_t start, uint64_t end) {
  BarrierState &state = barriers[barrier.getKey()];
  state.firstSignal = std::min(start, state.firstSignal.value_or(start));
  state.lastSignal = std::max(state.lastSignal, end);
}

void Trace::willSignal(Warp &warp, LaneMask lanes, BarrierId barrier,
                       Signal signal, Ordering) {
  WarpState &state = get(warp);
  uint64_t end = state.time;
  if (signal == Signal::ArrivalAfterCopies)
    for (unsigned lane : eachLane(lanes))
      if (const auto &ends = state.copyEnds[{CopyKind::Plain, lane}];
          !ends.empty())
        end = std::max(end, ends.back());
  signalAt(barrier, state.time, end);
}

void Trace::didCompletePhase(BarrierId barrier) {
  BarrierState &state = barriers[barrier.getKey()];
  uint64_t start = std::max(state.previousEnd, state.firstSignal.value_or(0));
  uint64_t end = std::max(start, state.lastSignal);
  if (barrier.kind == BarrierId::Kind::MBarrier)
    writeSlice(getRow(barrier), "phase " + utostr(state.phase), start, end,
               utostr(state.bytes) + " bytes of bulk copies");
  state = {.phase = state.phase + 1, .previousEnd = end};
}

void Trace::didPass(Warp &warp, LaneMask, BarrierId barrier, Ordering) {
  waitUntil(warp, barriers[barrier.getKey()].previousEnd, barrier.describe());
  if (barrier.kind != BarrierId::Kind::MBarrier)
    return;
  endWork(warp);
  get(warp).workName = describeStage(barrier);
}

//===----------------------------------------------------------------------===//
// Asynchronous work
//===----------------------------------------------------------------------===//

void Trace::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  WarpState &state = get(warp);
  uint64_t size = issue.copy.getSize();
  uint64_t steps = divideCeil(size, AsyncCopy::bytesPerStep);
  state.duties |=
      issue.completion == CopyIssue::Completion::BulkGroup ? Stores : Loads;
  if (issue.completion == CopyIssue::Completion::MBarrier) {
    BarrierId barrier = BarrierId::getMBarrier(issue.barrier);
    barriers[barrier.getKey()].bytes += size;
    signalAt(barrier, state.time, state.time + steps);
  } else if (issue.completion == CopyIssue::Completion::PlainGroup) {
    state.copyEnds[{CopyKind::Plain, issue.lane}].push_back(state.time + steps);
  } else {
    uint64_t start = std::max(state.time, state.storesEnd);
    state.storesEnd = start + steps;
    state.copyEnds[{CopyKind::Bulk, issue.lane}].push_back(state.storesEnd);
    writeSlice(getRow(warp, Track::Stores), "store", start, state.storesEnd,
               kernel.describePlace(warp.getCurrentInstruction()));
  }
}

void Trace::willAwaitCopies(Warp &warp, unsigned lane, CopyKind kind,
                            uint64_t count, bool) {
  if (count > 0)
    waitUntil(warp, get(warp).copyEnds[{kind, lane}][count - 1], "copies");
}

void Trace::willIssueProduct(Warp &warp, const ProductIssue &issue) {
  WarpState &state = get(warp);
  state.duties |= Multiplies;
  std::vector<uint64_t> &ends = state.productEnds;
  uint64_t start = std::max(state.time, ends.empty() ? 0 : ends.back());
  ends.push_back(start +
                 (issue.b.chunks.size() / SharedMatrix::chunksPerPanel));
  if (warp.getIndex() % warpsPerWarpgroup == 0)
    writeSlice(getRow(warp, Track::Products), "wgmma", start, ends.back(),
               kernel.describePlace(warp.getCurrentInstruction()));
}

void Trace::didAwaitProducts(Warp &warp, uint64_t count) {
  if (count > 0)
    waitUntil(warp, get(warp).productEnds[count - 1], "a wgmma");
}

void addTrace(const Launch &launch, raw_ostream &os) {
  launch.observers.add(std::make_unique<Trace>(launch.kernel, os));
}

} // namespace tilering::sim
