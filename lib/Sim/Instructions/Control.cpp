//===- Control.cpp - Branches and a warp's resources ----------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"

using namespace llvm;

namespace tilering::sim {

static Action decodeBra(Decoder &decoder) {
  decoder.accept("uni");
  decoder.endPath();
  return [target = decoder.label()](Warp &warp, LaneMask lanes) {
    warp.jump(lanes, target);
    return Error::success();
  };
}

static Action decodeBrx(Decoder &decoder) {
  decoder.accept("uni");
  decoder.endPath();
  Source index = decoder.source(Type::U32);
  SmallVector<unsigned> targets = decoder.labelList();
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    uint64_t chosen = warp.read(index, lane);
    if (chosen >= targets.size())
      return warp.fault(lane, CUDA_ERROR_INVALID_PC,
                        "the index is {0}, but there are {1} branch targets",
                        chosen, targets.size());
    warp.jump(getLaneBit(lane), targets[chosen]);
    return Error::success();
  });
}

static Action decodeTrap(Decoder &decoder) {
  decoder.endPath();
  return [](Warp &warp, LaneMask lanes) {
    return warp.fault(getFirstLane(lanes), CUDA_ERROR_LAUNCH_FAILED,
                      "the kernel trapped");
  };
}

/// A sleep may last no time at all.
static Action decodeNanosleep(Decoder &decoder) {
  decoder.source(decoder.expectType({Type::U32}));
  return withoutEffect();
}

/// A grid starts only after the one before it has ended.
static Action decodeGridDependency(Decoder &decoder) {
  decoder.expectAny({"launch_dependents", "wait"});
  return withoutEffect();
}

namespace {
class RegisterWait final : public Wait {
public:
  RegisterWait(Warp &warp, unsigned count) : warp(warp), count(count) {}

  bool tryToEnd() override {
    return warp.getBlock().tryToResizeRegisters(warp, count);
  }
  Description describe() const override {
    return {formatv("the overdrawn register pool, to go from {0} to {1}",
                    warp.ownedRegisters, count),
            formatv("{0} registers a thread",
                    count - warp.ownedRegisters -
                        warp.getBlock().getFreeRegisters())};
  }

private:
  Warp &warp;
  unsigned count;
};
} // namespace

static Action decodeSetmaxnreg(Decoder &decoder) {
  if (decoder.getTarget().suffix.empty())
    return decoder.fail("expected a target such as sm_90a or sm_120a");
  bool grows = decoder.expectChoice<bool>({{"inc", true}, {"dec", false}});
  decoder.expectSyncAligned(/*spansWarpgroup=*/true);
  decoder.expectType({Type::U32});
  int64_t count = decoder.immediate();
  if (count < 24 || count > 256 || count % 8 != 0)
    return decoder.fail("expected a multiple of 8 from 24 to 256");
  return [=](Warp &warp, LaneMask lanes) {
    warp.notify(&Observer::willResizeRegisters, count, grows);
    if (!warp.getBlock().tryToResizeRegisters(warp, count))
      warp.suspend(lanes, std::make_unique<RegisterWait>(warp, count));
    return Error::success();
  };
}

void addControlInstructions(InstructionSet &set) {
  set["bra"] = decodeBra;
  set["brx.idx"] = decodeBrx;
  set["trap"] = decodeTrap;
  set["nanosleep"] = decodeNanosleep;
  set["griddepcontrol"] = decodeGridDependency;
  set["setmaxnreg"] = decodeSetmaxnreg;
}

} // namespace tilering::sim
