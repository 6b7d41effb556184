//===- MBarrier.cpp - Barriers in shared memory ---------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

/// A state token holds the pending count above the parity of the phase.
static uint64_t makeStateToken(const MBarrier &barrier) {
  return Make_64(barrier.getPendingArrivals(), barrier.getPhase() % 2);
}

/// Whether an instruction can act on the mbarrier of a peer.
enum class Reach : uint8_t { Block, Cluster };

/// Consumes the state space and the type, which all these instructions have.
static Space expectSpaceAndType(Decoder &decoder, Reach reach = Reach::Block) {
  using enum Space;
  decoder.expectType({B64});
  return reach == Reach::Block
             ? decoder.acceptSpace({Generic, Shared})
             : decoder.acceptSpace({Generic, Shared, ClusterShared});
}

/// Calls `body(warp, lane, barrier)`, which returns an `Error`, for each lane.
template <typename Body>
static Action signalEach(Address address, Reach reach, Signal signal,
                         Ordering ordering, Body body) {
  return [=](Warp &warp, LaneMask lanes) -> Error {
    // Lanes with one address are announced together, unless a phase ends.
    const MBarrier *announced = nullptr;
    uint64_t announcedPhase = 0;
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane);
      Expected<MBarrier &> barrier = Block::getMBarrier(
          warp, lane,
          reach == Reach::Block ? location.withinBlock() : location);
      if (!barrier)
        return barrier.takeError();
      if (&*barrier != announced || barrier->getPhase() != announcedPhase) {
        announced = &*barrier;
        announcedPhase = barrier->getPhase();
        LaneMask run = 0;
        for (unsigned later : eachLane(lanes & (allLanes << lane))) {
          if (warp.locate(address, later).address != location.address)
            break;
          run |= getLaneBit(later);
        }
        warp.notify(&Observer::willSignal, run,
                    BarrierId::getMBarrier(location.address), signal, ordering);
      }
      if (Error error = body(warp, lane, *barrier))
        return error;
    }
    return Error::success();
  };
}

static Error checkCount(Warp &warp, unsigned lane, StringRef what,
                        int64_t count, int64_t min,
                        int64_t max = MBarrier::maxCount) {
  if (count >= min && count <= max)
    return Error::success();
  return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                    "{0} must be {1} to {2}, but is {3}", what, min, max,
                    count);
}

static Error addPendingBytes(Warp &warp, unsigned lane, MBarrier &barrier,
                             int64_t bytes) {
  if (Error error =
          checkCount(warp, lane, "the mbarrier's count of pending bytes",
                     barrier.getPendingBytes() + bytes, -MBarrier::maxCount))
    return error;
  barrier.update(0, bytes);
  return Error::success();
}

static Action decodeInit(Decoder &decoder) {
  Address address = decoder.address(expectSpaceAndType(decoder));
  Source count = decoder.source(U32);
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    int64_t arrivals = warp.read(count, lane);
    if (Error error = checkCount(warp, lane, "the arrival count", arrivals, 1))
      return error;
    return warp.getBlock().initializeMBarrier(
        warp, lane, warp.locate(address, lane), arrivals);
  });
}

static Action decodeInval(Decoder &decoder) {
  Address address = decoder.address(expectSpaceAndType(decoder));
  return forEachLane([=](Warp &warp, unsigned lane) {
    return warp.getBlock().invalidateMBarrier(warp, lane,
                                              warp.locate(address, lane));
  });
}

template <int sign>
static Action decodeTransaction(Decoder &decoder) {
  Ordering ordering = decoder.acceptOrdering({"relaxed"}, {Scope::Block});
  Address address =
      decoder.address(expectSpaceAndType(decoder, Reach::Cluster));
  Source bytes = decoder.source(U32);
  return signalEach(address, Reach::Cluster, Signal::Bytes, ordering,
                    [=](Warp &warp, unsigned lane, MBarrier &barrier) {
                      return addPendingBytes(warp, lane, barrier,
                                             sign * warp.read(bytes, lane));
                    });
}

template <bool drops>
static Action decodeArrive(Decoder &decoder) {
  Ordering ordering = decoder.acceptOrdering(
      {"release", "relaxed"}, {.scope = Scope::Block, .releases = true});
  bool expectsBytes = decoder.accept("expect_tx");
  bool mustNotComplete = !expectsBytes && decoder.accept("noComplete");
  Space space = expectSpaceAndType(decoder, Reach::Cluster);
  Register token = decoder.result(B64);
  // No value comes back from a peer.
  Reach reach =
      token == decoder.getSymbols().getSink() ? Reach::Cluster : Reach::Block;
  Address address = decoder.address(space);
  Source bytes = expectsBytes ? decoder.source(U32) : decoder.constant(0, U32);
  Source count = !expectsBytes && decoder.peek() ? decoder.source(U32)
                                                 : decoder.constant(1, U32);
  auto arrive = [=](Warp &warp, unsigned lane, MBarrier &barrier) -> Error {
    int64_t arrivals = warp.read(count, lane);
    if (Error error = checkCount(warp, lane, "the arrival count", arrivals, 1))
      return error;
    if (arrivals > barrier.getPendingArrivals())
      return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                        "too many arrivals: {0} more, but phase {1} of the "
                        "mbarrier lacks only {2} arrivals and {3} bytes",
                        arrivals, barrier.getPhase(),
                        barrier.getPendingArrivals(),
                        barrier.getPendingBytes());
    if (Error error =
            addPendingBytes(warp, lane, barrier, warp.read(bytes, lane)))
      return error;
    warp[token][lane] = makeStateToken(barrier);
    uint64_t phase = barrier.getPhase();
    if (drops)
      barrier.dropArrivals(arrivals);
    barrier.update(-arrivals, 0);
    if (mustNotComplete && barrier.getPhase() != phase)
      return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                        "a .noComplete arrival completed the phase");
    return Error::success();
  };
  return signalEach(address, reach, Signal::Arrival, ordering, arrive);
}

static Action decodeArriveAfterCopies(Decoder &decoder) {
  int64_t addedArrivals = decoder.accept("noinc") ? 0 : 1;
  Address address = decoder.address(expectSpaceAndType(decoder));
  return signalEach(
      address, Reach::Block, Signal::ArrivalAfterCopies, {Scope::Block},
      [=](Warp &warp, unsigned lane, MBarrier &barrier) {
        CopyQueue &queue = warp.getCopyQueue(CopyKind::Plain, lane);
        barrier.update(addedArrivals, 0);
        barrier.defer([&queue, count = queue.getNumIssued()](MBarrier &self) {
          queue.finish(count);
          self.update(-1, 0);
        });
        return Error::success();
      });
}

static Action decodePendingCount(Decoder &decoder) {
  return compute(decoder, U32, Hi_32, decoder.expectType({B64}));
}

namespace {
class PhaseWait final : public Wait {
public:
  PhaseWait(Block &block, uint64_t address)
      : block(block), address(address),
        phase(block.findMBarrier(address)->getPhase()) {}

  Kind getKind() const override { return Kind::Polling; }
  bool tryToEnd() override {
    MBarrier *barrier = block.findMBarrier(address);
    return !barrier || barrier->getPhase() != phase;
  }
  bool advance() override { return block.findMBarrier(address)->deliverOne(); }
  Description describe() const override {
    MBarrier *barrier = block.findMBarrier(address);
    return {formatv("phase {0} of {1}", phase,
                    BarrierId::getMBarrier(address).describe()),
            formatv("{0} arrivals and {1} bytes", barrier->getPendingArrivals(),
                    barrier->getPendingBytes())};
  }

private:
  Block &block;
  uint64_t address;
  uint64_t phase;
};
} // namespace

/// A test that fails for the first time returns at once, so that code which
/// ignores the result goes wrong. One that fails again suspends its lanes.
template <bool takesTimeHint>
static Action decodeTest(Decoder &decoder) {
  Ordering ordering = decoder.acceptOrdering(
      {"acquire", "relaxed"}, {.scope = Scope::Block, .acquires = true});
  bool takesParity = decoder.accept("parity");
  Space space = expectSpaceAndType(decoder);
  Register result = decoder.result(Pred);
  Address address = decoder.address(space);
  Source awaited = decoder.source(takesParity ? U32 : B64);
  if (takesTimeHint && decoder.peek())
    decoder.source(U32);
  return [=](Warp &warp, LaneMask lanes) -> Error {
    Block &block = warp.getBlock();
    LaneMask &failedBefore = warp.getFailedPolls();
    SmallMapVector<uint64_t, LaneMask, 1> passed, failed, waiting;
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane).withinBlock();
      Expected<MBarrier &> barrier = Block::getMBarrier(warp, lane, location);
      if (!barrier)
        return barrier.takeError();
      bool isComplete = (barrier->getPhase() ^ warp.read(awaited, lane)) & 1;
      warp[result][lane] = isComplete;
      LaneMask bit = getLaneBit(lane);
      (isComplete ? passed : failed)[location.address] |= bit;
      if (isComplete)
        failedBefore &= ~bit;
      else if (std::exchange(failedBefore, failedBefore | bit) & bit)
        waiting[location.address] |= bit;
    }
    for (auto [at, group] : passed)
      warp.notify(&Observer::didPass, group, BarrierId::getMBarrier(at),
                  ordering);
    for (auto [at, group] : failed)
      warp.notify(&Observer::didFailTest, group, BarrierId::getMBarrier(at));
    for (auto [at, waiters] : waiting)
      warp.suspend(waiters, std::make_unique<PhaseWait>(block, at));
    return Error::success();
  };
}

void addMBarrierInstructions(InstructionSet &set) {
  set["mbarrier.init"] = decodeInit;
  set["mbarrier.inval"] = decodeInval;
  set["mbarrier.expect_tx"] = decodeTransaction<1>;
  set["mbarrier.complete_tx"] = decodeTransaction<-1>;
  set["mbarrier.arrive"] = decodeArrive</*drops=*/false>;
  set["mbarrier.arrive_drop"] = decodeArrive</*drops=*/true>;
  set["mbarrier.test_wait"] = decodeTest</*takesTimeHint=*/false>;
  set["mbarrier.try_wait"] = decodeTest</*takesTimeHint=*/true>;
  set["mbarrier.pending_count"] = decodePendingCount;
  set["cp.async.mbarrier.arrive"] = decodeArriveAfterCopies;
}

} // namespace tilering::sim
