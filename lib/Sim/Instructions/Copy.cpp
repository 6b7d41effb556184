//===- Copy.cpp - cp.async, and groups of copies --------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/ContiguousCopy.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;
using enum Space;

//===----------------------------------------------------------------------===//
// Groups
//===----------------------------------------------------------------------===//

template <CopyKind kind>
static Action decodeCommitGroup(Decoder &) {
  return forEachLane([](Warp &warp, unsigned lane) {
    warp.getCopyQueue(kind, lane).commitGroup();
    return Error::success();
  });
}

namespace {
class CopyWait final : public Wait {
public:
  CopyWait(Warp &warp, LaneMask lanes, CopyKind kind, uint64_t newestGroups,
           bool onlyReads)
      : onlyReads(onlyReads) {
    for (unsigned lane : eachLane(lanes)) {
      CopyQueue &queue = warp.getCopyQueue(kind, lane);
      uint64_t count = queue.countCopiesBefore(newestGroups);
      warp.notify(&Observer::willAwaitCopies, lane, kind, count, onlyReads);
      if (!(onlyReads ? queue.hasRead(count) : queue.hasFinished(count)))
        pending.emplace_back(&queue, count);
    }
  }

  bool tryToEnd() override { return pending.empty(); }
  bool advance() override {
    for (auto [queue, count] : std::exchange(pending, {})) {
      if (onlyReads)
        queue->read(count);
      else
        queue->finish(count);
    }
    return true;
  }
  Description describe() const override { return {"their copies"}; }

private:
  bool onlyReads;
  SmallVector<std::pair<CopyQueue *, uint64_t>> pending;
};
} // namespace

static Error awaitCopies(Warp &warp, LaneMask lanes, CopyKind kind,
                         uint64_t newestGroups, bool onlyReads) {
  auto wait =
      std::make_unique<CopyWait>(warp, lanes, kind, newestGroups, onlyReads);
  if (!wait->tryToEnd())
    warp.suspend(lanes, std::move(wait));
  return Error::success();
}

template <CopyKind kind>
static Action decodeWaitGroup(Decoder &decoder) {
  bool onlyReads = kind == CopyKind::Bulk && decoder.accept("read");
  uint64_t newestGroups = decoder.immediate();
  return [=](Warp &warp, LaneMask lanes) {
    return awaitCopies(warp, lanes, kind, newestGroups, onlyReads);
  };
}

static Action decodeWaitAll(Decoder &) {
  return [](Warp &warp, LaneMask lanes) {
    for (unsigned lane : eachLane(lanes))
      warp.getCopyQueue(CopyKind::Plain, lane).commitGroup();
    return awaitCopies(warp, lanes, CopyKind::Plain, /*newestGroups=*/0,
                       /*onlyReads=*/false);
  };
}

//===----------------------------------------------------------------------===//
// cp.async
//===----------------------------------------------------------------------===//

static Action decodePlainCopy(Decoder &decoder) {
  decoder.expectAny({"ca", "cg"});
  decoder.acceptAny({"L2::64B", "L2::128B", "L2::256B"});
  decoder.acceptCacheHint();
  Address to = decoder.address(decoder.acceptSpace({Shared}));
  Address from = decoder.address(decoder.acceptSpace({Global}));
  uint64_t size = decoder.immediate();
  if (size != 4 && size != 8 && size != 16)
    return decoder.fail("expected a size of 4, 8 or 16");
  Source ignoresSource = decoder.nextIsPredicate() ? decoder.source(Pred)
                                                   : decoder.constant(0, Pred);
  Source sourceSize =
      decoder.peek() ? decoder.source(U32) : decoder.constant(size, U32);
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    uint64_t readSize =
        warp.read(ignoresSource, lane) ? 0 : warp.read(sourceSize, lane);
    if (readSize > size)
      return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                        "the source size must be at most {0}, but is {1}", size,
                        readSize);
    Expected<AsyncCopy> copy =
        ContiguousCopy{warp.locate(to, lane), warp.locate(from, lane), size,
                       readSize, size}
            .plan(warp, lane);
    if (!copy)
      return copy.takeError();
    copy->poisonDestination();
    warp.notify(&Observer::willIssueCopy,
                CopyIssue{*copy, lane, CopyIssue::Completion::PlainGroup});
    warp.getCopyQueue(CopyKind::Plain, lane).issue(std::move(*copy));
    return Error::success();
  });
}

void addCopyInstructions(InstructionSet &set) {
  set["cp.async"] = decodePlainCopy;
  set["cp.async.commit_group"] = decodeCommitGroup<CopyKind::Plain>;
  set["cp.async.wait_group"] = decodeWaitGroup<CopyKind::Plain>;
  set["cp.async.wait_all"] = decodeWaitAll;
  set["cp.async.bulk.commit_group"] = decodeCommitGroup<CopyKind::Bulk>;
  set["cp.async.bulk.wait_group"] = decodeWaitGroup<CopyKind::Bulk>;
}

} // namespace tilering::sim
