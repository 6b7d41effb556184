//===- WarpWide.cpp - Exchanges between the lanes of a warp ---------------===//

#include "Instructions/Decoder.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

namespace {
struct Outcome {
  uint64_t value;
  bool predicate = false;
};

enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };
enum class VoteMode : uint8_t { All, Any, Uniform, Ballot };
} // namespace

/// Reads the member mask. The action finds `function(warp, lane, members)` for
/// all lanes before it writes any result.
template <typename Function>
static Action exchange(Decoder &decoder, std::pair<Register, Register> results,
                       Function function) {
  decoder.expect("sync");
  Source mask = decoder.memberMask();
  return [=](Warp &warp, LaneMask lanes) {
    std::array<Outcome, warpSize> outcomes;
    for (unsigned lane : eachLane(lanes))
      outcomes[lane] = function(warp, lane, lanes & warp.read(mask, lane));
    for (unsigned lane : eachLane(lanes)) {
      warp[results.first][lane] = outcomes[lane].value;
      warp[results.second][lane] = outcomes[lane].predicate;
    }
    return Error::success();
  };
}

/// Returns the lane that `lane` reads from, unless that is out of range.
static std::optional<int> findPartner(ShuffleMode mode, int lane, int operand,
                                      uint64_t control) {
  int segmentMask = (control >> 8) % warpSize;
  int first = lane & segmentMask;
  int bound = first | ((control % warpSize) & ~segmentMask);
  int partner = first | (operand & ~segmentMask);
  if (mode == ShuffleMode::Up)
    partner = lane - operand;
  else if (mode == ShuffleMode::Down)
    partner = lane + operand;
  else if (mode == ShuffleMode::Butterfly)
    partner = lane ^ operand;
  if (mode == ShuffleMode::Up ? partner < bound : partner > bound)
    return std::nullopt;
  return partner;
}

static Action decodeShfl(Decoder &decoder) {
  using enum ShuffleMode;
  auto mode = decoder.expectChoice<ShuffleMode>(
      {{"up", Up}, {"down", Down}, {"bfly", Butterfly}, {"idx", Index}});
  auto results = decoder.resultPair(decoder.expectType({B32}), Pred);
  Source value = decoder.source(B32);
  Source operand = decoder.source(B32);
  Source control = decoder.source(B32);
  auto shuffle = [=](const Warp &warp, unsigned lane, LaneMask members) {
    std::optional<int> partner =
        findPartner(mode, lane, warp.read(operand, lane) % warpSize,
                    warp.read(control, lane));
    unsigned from = partner.value_or(lane);
    return Outcome{members & getLaneBit(from) ? warp.read(value, from) : poison,
                   partner.has_value()};
  };
  return exchange(decoder, results, shuffle);
}

static Action decodeVote(Decoder &decoder) {
  using enum VoteMode;
  auto mode = decoder.expectChoice<VoteMode>(
      {{"all", All}, {"any", Any}, {"uni", Uniform}, {"ballot", Ballot}});
  auto results = decoder.resultPair(
      decoder.expectType({mode == Ballot ? B32 : Pred}), Pred);
  Source predicate = decoder.source(Pred);
  auto vote = [=](const Warp &warp, unsigned, LaneMask members) -> Outcome {
    LaneMask ayes = warp.select(predicate, members);
    if (mode == Ballot)
      return {ayes};
    if (mode == Any)
      return {ayes != 0};
    return {ayes == members || (mode == Uniform && ayes == 0)};
  };
  return exchange(decoder, results, vote);
}

static Action decodeMatch(Decoder &decoder) {
  bool needsAll = decoder.expectChoice<bool>({{"all", true}, {"any", false}});
  auto results = decoder.resultPair(B32, Pred);
  Source value = decoder.source(decoder.expectType({B32, B64}));
  auto match = [=](const Warp &warp, unsigned lane, LaneMask members) {
    LaneMask equal = 0;
    for (unsigned other : eachLane(members))
      if (warp.read(value, other) == warp.read(value, lane))
        equal |= getLaneBit(other);
    return Outcome{needsAll && equal != members ? 0 : equal, equal == members};
  };
  return exchange(decoder, results, match);
}

static Action decodeRedux(Decoder &decoder) {
  std::optional<Reduction::Kind> kind = decoder.acceptReductionKind();
  Type type = decoder.expectType({U32, S32, B32});
  if (!kind || !Reduction{*kind, type}.isDefined())
    return decoder.fail("expected an operation on ." + getName(type));
  auto results = decoder.resultPair(type, Pred);
  Source value = decoder.source(type);
  auto reduce = [=](const Warp &warp, unsigned, LaneMask members) {
    uint64_t total = warp.read(value, getFirstLane(members));
    for (unsigned other : drop_begin(eachLane(members)))
      total = Reduction{*kind, type}.apply(total, warp.read(value, other));
    return Outcome{total};
  };
  return exchange(decoder, results, reduce);
}

static Action decodeElect(Decoder &decoder) {
  auto elect = [](const Warp &, unsigned lane, LaneMask members) {
    return Outcome{getFirstLane(members), lane == getFirstLane(members)};
  };
  return exchange(decoder, decoder.resultPair(B32, Pred), elect);
}

static Action decodeActivemask(Decoder &decoder) {
  Register result = decoder.result(decoder.expectType({B32}));
  return [=](Warp &warp, LaneMask lanes) {
    for (unsigned lane : eachLane(lanes))
      warp[result][lane] = lanes;
    return Error::success();
  };
}

/// The rendezvous is all there is to it.
static Action decodeWarpBarrier(Decoder &decoder) {
  decoder.barrierMask();
  return withoutEffect();
}

void addWarpInstructions(InstructionSet &set) {
  set["shfl"] = decodeShfl;
  set["vote"] = decodeVote;
  set["match"] = decodeMatch;
  set["redux"] = decodeRedux;
  set["elect"] = decodeElect;
  set["activemask"] = decodeActivemask;
  set["bar.warp.sync"] = decodeWarpBarrier;
}

} // namespace tilering::sim
