//===- Copy.cpp - Asynchronous copies -------------------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"
#include "Machine/TensorCopy.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;
using enum Space;

/// A bulk copy counts a step for each piece of this size, which is what a warp
/// can move with one instruction.
constexpr uint64_t bytesPerStep = 512;
constexpr uint64_t bulkAlignment = 16;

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
  std::string describe() const override { return "their copies"; }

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
// Contiguous copies
//===----------------------------------------------------------------------===//

/// Plans to copy `readSize` bytes, and to add zeros up to `size`.
static Expected<AsyncCopy> planContiguousCopy(Warp &warp, unsigned lane,
                                              const Address &to,
                                              const Address &from,
                                              uint64_t size, uint64_t readSize,
                                              uint64_t alignment) {
  Expected<uint8_t *> destination =
      warp.access(lane, warp.locate(to, lane), size, alignment, Access::Write);
  if (!destination)
    return destination.takeError();
  AsyncCopy copy;
  if (readSize > 0) {
    Expected<uint8_t *> source = warp.access(lane, warp.locate(from, lane),
                                             readSize, alignment, Access::Read);
    if (!source)
      return source.takeError();
    copy.addPiece(*destination, *source, readSize);
  }
  copy.addPiece(*destination + readSize, nullptr, size - readSize);
  return copy;
}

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
        planContiguousCopy(warp, lane, to, from, size, readSize, size);
    if (!copy)
      return copy.takeError();
    copy->poisonDestination();
    warp.getCopyQueue(CopyKind::Plain, lane).issue(std::move(*copy));
    return Error::success();
  });
}

//===----------------------------------------------------------------------===//
// Bulk copies
//===----------------------------------------------------------------------===//

/// Consumes the state spaces and the completion mechanism. Returns whether the
/// copy goes from global to shared memory, rather than back.
static bool expectDirection(Decoder &decoder, bool reduces) {
  bool isLoad = decoder.acceptSpace({Shared, Global}) == Shared;
  decoder.acceptSpace({isLoad ? Global : Shared});
  decoder.expect(isLoad ? "mbarrier::complete_tx::bytes" : "bulk_group");
  decoder.acceptCacheHint();
  if (isLoad && reduces)
    decoder.fail("a reduction must go to global memory");
  if (decoder.accept("multicast::cluster"))
    decoder.fail("the simulator does not model multicast");
  return isLoad;
}

static Reduction::Kind expectReductionKind(Decoder &decoder) {
  std::optional<Reduction::Kind> kind = decoder.acceptReductionKind();
  if (!kind)
    decoder.fail("expected an operation");
  return kind.value_or(Reduction::Kind::Add);
}

/// Reads a load's mbarrier. The action issues what `plan(warp, lane)` returns.
template <typename Plan>
static Action issueBulkCopy(Decoder &decoder, bool isLoad, bool reduces,
                            const Plan &plan) {
  Address barrierAddress = isLoad ? decoder.address(Shared) : Address();
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    Expected<AsyncCopy> copy = plan(warp, lane);
    if (!copy)
      return copy.takeError();
    Block &block = warp.getBlock();
    block.addSteps(copy->getSize() / bytesPerStep);
    if (!reduces)
      copy->poisonDestination();
    if (!isLoad) {
      warp.getCopyQueue(CopyKind::Bulk, lane).issue(std::move(*copy));
      return Error::success();
    }
    Expected<MBarrier &> barrier =
        block.getMBarrier(warp, lane, warp.locate(barrierAddress, lane));
    if (!barrier)
      return barrier.takeError();
    barrier->defer([load = std::move(*copy)](MBarrier &self) mutable {
      load.finish();
      self.update(0, -static_cast<int64_t>(load.getSize()));
    });
    return Error::success();
  });
}

template <bool reduces>
static Action decodeBulkCopy(Decoder &decoder) {
  bool isLoad = expectDirection(decoder, reduces);
  std::optional<Reduction> reduction;
  if (reduces) {
    Type type =
        decoder.expectType({B32, B64, U32, U64, S32, S64, F16, BF16, F32, F64});
    reduction = {expectReductionKind(decoder), type, type == F32};
    decoder.accept("noftz");
    if (!reduction->isDefined())
      return decoder.fail("expected an operation on ." + getName(type));
  }
  Address to = decoder.address(isLoad ? Shared : Global);
  Address from = decoder.address(isLoad ? Global : Shared);
  Source size = decoder.source(U32);
  auto plan = [=](Warp &warp, unsigned lane) -> Expected<AsyncCopy> {
    uint64_t bytes = warp.read(size, lane);
    if (bytes % bulkAlignment != 0)
      return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                        "the size must be a multiple of 16, but is {0}", bytes);
    Expected<AsyncCopy> copy =
        planContiguousCopy(warp, lane, to, from, bytes, bytes, bulkAlignment);
    if (copy)
      copy->setReduction(reduction);
    return copy;
  };
  return issueBulkCopy(decoder, isLoad, reduces, plan);
}

static unsigned expectTiledRank(Decoder &decoder) {
  decoder.accept("tile");
  if (decoder.acceptAny({"im2col", "im2col_no_offs", "im2col::w",
                         "im2col::w::128", "tile::gather4", "tile::scatter4"}))
    decoder.fail("the simulator models only the .tile mode");
  return decoder.expectChoice<unsigned>(
      {{"1d", 1}, {"2d", 2}, {"3d", 3}, {"4d", 4}, {"5d", 5}});
}

template <bool reduces>
static Action decodeTensorCopy(Decoder &decoder) {
  unsigned rank = expectTiledRank(decoder);
  bool isLoad = expectDirection(decoder, reduces);
  std::optional<Reduction::Kind> reduction;
  if (reduces)
    reduction = expectReductionKind(decoder);
  Address shared = isLoad ? decoder.address(Shared) : Address();
  auto [map, coordinates] = decoder.tensorAddress(rank);
  if (!isLoad)
    shared = decoder.address(Shared);
  auto plan = [=](Warp &warp, unsigned lane) {
    TensorCopy copy{isLoad, reduction, warp.locate(map, lane),
                    warp.locate(shared, lane)};
    for (const Source &coordinate : coordinates)
      copy.coordinates.push_back(warp.read(coordinate, lane));
    return copy.plan(warp, lane);
  };
  return issueBulkCopy(decoder, isLoad, reduces, plan);
}

static Action decodeBulkPrefetch(Decoder &decoder) {
  decoder.expect("L2");
  decoder.expect("global");
  decoder.acceptCacheHint();
  if (decoder.accept("tensor")) {
    decoder.tensorAddress(expectTiledRank(decoder));
  } else {
    decoder.address(Global);
    decoder.source(U32);
  }
  return withoutEffect();
}

void addCopyInstructions(InstructionSet &set) {
  set["cp.async"] = decodePlainCopy;
  set["cp.async.commit_group"] = decodeCommitGroup<CopyKind::Plain>;
  set["cp.async.wait_group"] = decodeWaitGroup<CopyKind::Plain>;
  set["cp.async.wait_all"] = decodeWaitAll;
  set["cp.async.bulk"] = decodeBulkCopy</*reduces=*/false>;
  set["cp.reduce.async.bulk"] = decodeBulkCopy</*reduces=*/true>;
  set["cp.async.bulk.tensor"] = decodeTensorCopy</*reduces=*/false>;
  set["cp.reduce.async.bulk.tensor"] = decodeTensorCopy</*reduces=*/true>;
  set["cp.async.bulk.prefetch"] = decodeBulkPrefetch;
  set["cp.async.bulk.commit_group"] = decodeCommitGroup<CopyKind::Bulk>;
  set["cp.async.bulk.wait_group"] = decodeWaitGroup<CopyKind::Bulk>;
}

} // namespace tilering::sim
