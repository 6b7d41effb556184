//===- Barrier.cpp - The named barriers of a block ------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"

using namespace llvm;

namespace tilering::sim {
namespace {

class BarrierWait final : public Wait {
public:
  BarrierWait(Block &block, unsigned id)
      : block(block), barrier(block.getNamedBarrier(id)), id(id),
        generation(barrier.generation) {}

  bool tryToEnd() override { return barrier.generation != generation; }
  Description describe() const override {
    unsigned expected = barrier.expectedWarps.value_or(block.getNumLiveWarps());
    return {
        BarrierId::getNamed(block.getRank(), id).describe(),
        formatv("{0} of {1} warps", expected - barrier.arrivedWarps, expected)};
  }

private:
  const Block &block;
  const NamedBarrier &barrier;
  unsigned id;
  uint64_t generation;
};

enum class Mode : uint8_t { Sync, Arrive, Count, All, Any };

struct BarrierAction {
  Error operator()(Warp &warp, LaneMask lanes) const;
  Error expectThreads(Warp &warp, unsigned lane, NamedBarrier &barrier) const;
  void vote(Warp &warp, LaneMask lanes, NamedBarrier &barrier) const;
  bool reduces() const { return mode != Mode::Sync && mode != Mode::Arrive; }

  Mode mode;
  Register result = 0;
  Source id;
  std::optional<Source> numThreads;
  Source predicate;
};

} // namespace

Error BarrierAction::expectThreads(Warp &warp, unsigned lane,
                                   NamedBarrier &barrier) const {
  if (!numThreads)
    return Error::success();
  uint64_t count = warp.read(*numThreads, lane);
  if (count == 0 || count % warpSize != 0)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "the thread count must be a positive multiple of 32, but "
                      "is {0}",
                      count);
  if (barrier.expectedWarps && *barrier.expectedWarps != count / warpSize)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "the thread count is {0}, but earlier arrivals gave {1}",
                      count, *barrier.expectedWarps * warpSize);
  barrier.expectedWarps = count / warpSize;
  return Error::success();
}

void BarrierAction::vote(Warp &warp, LaneMask lanes,
                         NamedBarrier &barrier) const {
  barrier.votes += popcount(lanes);
  barrier.ayes += popcount(warp.select(predicate, lanes));
  barrier.listeners.push_back(
      [this, &warp, lanes](unsigned votes, unsigned ayes) {
        unsigned threshold = mode == Mode::All ? votes : 1;
        for (unsigned lane : eachLane(lanes))
          warp[result][lane] = mode == Mode::Count ? ayes : ayes >= threshold;
      });
}

Error BarrierAction::operator()(Warp &warp, LaneMask lanes) const {
  Expected<uint64_t> number = warp.readUniform(id, lanes, "the barrier");
  if (!number)
    return number.takeError();
  if (*number >= NamedBarrier::countPerBlock)
    return warp.fault(getFirstLane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "the barrier must be 0 to 15, but is {0}", *number);
  Block &block = warp.getBlock();
  NamedBarrier &barrier = block.getNamedBarrier(*number);
  if (Error error = expectThreads(warp, getFirstLane(lanes), barrier))
    return error;
  if (reduces())
    vote(warp, lanes, barrier);
  BarrierId name = BarrierId::getNamed(block.getRank(), *number);
  static constexpr Ordering ordering = {Scope::Block, true, true};
  warp.notify(&Observer::willSignal, lanes, name, Signal::Arrival, ordering);
  if (mode != Mode::Arrive) {
    barrier.listeners.push_back([&warp, lanes, name](unsigned, unsigned) {
      warp.notify(&Observer::didPass, lanes, name, ordering);
    });
    warp.suspend(lanes, std::make_unique<BarrierWait>(block, *number));
  }

  warp.earlyArrivals |= lanes;
  if (warp.earlyArrivals == warp.getLiveLanes()) {
    warp.earlyArrivals = 0;
    ++barrier.arrivedWarps;
    block.releaseIfComplete(*number);
  }
  return Error::success();
}

template <bool isAlwaysAligned>
static Action decodeBarrier(Decoder &decoder) {
  using enum Mode;
  decoder.accept("cta");
  bool isAligned = isAlwaysAligned || decoder.accept("aligned");
  decoder.gatherLiveLanes(isAligned);
  decoder.setPurpose(Purpose::Control);
  BarrierAction action{
      decoder.accept("red")
          ? decoder.expectChoice<Mode>(
                {{"popc", Count}, {"and", All}, {"or", Any}})
          : decoder.expectChoice<Mode>({{"sync", Sync}, {"arrive", Arrive}})};
  if (action.reduces())
    action.result = decoder.result(
        decoder.expectType({action.mode == Count ? Type::U32 : Type::Pred}));
  action.id = decoder.source(Type::U32);
  if (action.mode == Arrive || decoder.peek(action.reduces() ? 1 : 0))
    action.numThreads = decoder.source(Type::U32);
  if (action.reduces())
    action.predicate = decoder.source(Type::Pred);
  return action;
}

void addBarrierInstructions(InstructionSet &set) {
  set["bar"] = decodeBarrier</*isAlwaysAligned=*/true>;
  set["barrier"] = decodeBarrier</*isAlwaysAligned=*/false>;
}

} // namespace tilering::sim
