//===- ProductCheck.cpp - Guards the registers of a wgmma -----------------===//

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class ProductCheck final : public Observer {
public:
  explicit ProductCheck(const Launch &launch) : reporter(launch) {}

  void willRunCluster(Cluster &cluster) override {
    warps.assign(
        cluster.getNumWarps(),
        {std::vector<RegisterState>(reporter.getLaunch().kernel.numRegisters)});
  }
  void willExecute(Warp &warp, const Instruction &instruction,
                   LaneMask lanes) override;
  void didFenceProducts(Warp &warp) override { ++getState(warp).numFences; }
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override;
  void didAwaitProducts(Warp &warp, uint64_t count) override {
    WarpState &state = getState(warp);
    state.numAwaited = std::max<Time>(state.numAwaited, count);
  }

private:
  struct RegisterState {
    /// The last product that used the register, counted from 1.
    Time product = 0;
    unsigned productInstruction = 0;
    /// Of that product if the register accumulated in it, and otherwise 0.
    unsigned shape = 0;
    /// The last instruction that touched it, and the fences before that.
    unsigned touch = 0;
    Time numFencesAtTouch = 0;
  };

  struct WarpState {
    std::vector<RegisterState> registers;
    Time numFences = 0;
    Time numAwaited = 0;
  };

  WarpState &getState(const Warp &warp) {
    return warps[warp.getIndexInCluster()];
  }
  Purpose getPurpose(unsigned instruction) const {
    return reporter.getLaunch().kernel.instructions[instruction].purpose;
  }
  void reportTouchInFlight(Site site, const RegisterState &reg);
  void claim(Warp &warp, Register reg, unsigned shape);

  Reporter reporter;
  std::vector<WarpState> warps;
};
} // namespace

static Site atInstruction(Site site, unsigned instruction) {
  site.instruction = instruction;
  return site;
}

void ProductCheck::reportTouchInFlight(Site site, const RegisterState &reg) {
  Note note{"the wgmma", atInstruction(site, reg.productInstruction)};
  if (!reg.shape)
    reporter.warn(Assumption::TouchOfOperand, site,
                  "this touches a register that an unfinished wgmma reads as A",
                  note);
  else if (getPurpose(site.instruction) == Purpose::Move)
    reporter.warn(Assumption::MoveOfAccumulator, site,
                  "this moves an accumulator of an unfinished wgmma", note);
  else
    reporter.fault(site, "this touches an accumulator of an unfinished wgmma",
                   note);
}

void ProductCheck::willExecute(Warp &warp, const Instruction &instruction,
                               LaneMask lanes) {
  if (instruction.purpose == Purpose::Product)
    return;
  WarpState &state = getState(warp);
  auto isInFlight = [&](Register reg) {
    return state.registers[reg].product > state.numAwaited;
  };
  auto touch = [&](Register reg) {
    RegisterState &touched = state.registers[reg];
    if (isInFlight(reg))
      reportTouchInFlight(Site(warp, getFirstLane(lanes)), touched);
    touched.touch = warp.getCurrentInstruction();
    touched.numFencesAtTouch = state.numFences;
  };
  for_each(instruction.reads, touch);
  for_each(instruction.writes, touch);
  if (instruction.purpose != Purpose::Move || instruction.reads.empty())
    return;
  // ptxas gives both the same register, so the copy is in flight too.
  const RegisterState &source = state.registers[instruction.reads.front()];
  if (source.shape && source.product > state.numAwaited)
    state.registers[instruction.writes.front()] = source;
}

void ProductCheck::claim(Warp &warp, Register reg, unsigned shape) {
  WarpState &state = getState(warp);
  RegisterState &claimed = state.registers[reg];
  Site site(warp, 0);
  bool isSameUse = claimed.shape == shape;
  if (claimed.product > state.numAwaited &&
      (claimed.shape == 0) != (shape == 0))
    reportTouchInFlight(site, claimed);
  Purpose purpose = getPurpose(claimed.touch);
  if (claimed.numFencesAtTouch == state.numFences &&
      !(purpose == Purpose::Product && isSameUse)) {
    Note note{"the access", atInstruction(site, claimed.touch)};
    if (purpose == Purpose::Move)
      reporter.warn(Assumption::UnfencedMove, site,
                    "no wgmma.fence lies between this wgmma and a move of one "
                    "of its registers",
                    note);
    else
      reporter.fault(site,
                     "missing wgmma.fence: none lies between this wgmma and an "
                     "access to one of its registers",
                     note);
  }
  claimed = {static_cast<Time>(warp.getWgmmaQueue().getNumIssued() + 1),
             site.instruction, shape, site.instruction, state.numFences};
}

void ProductCheck::willIssueProduct(Warp &warp, const ProductIssue &issue) {
  if (getState(warp).numFences == 0)
    return reporter.fault(
        Site(warp, 0),
        "missing wgmma.fence: none comes before the first wgmma");
  const WgmmaForm &form = issue.form;
  unsigned numTiles =
      form.accumulators.size() / form.accumulatorFormat.getRegistersPerTile();
  for (Register reg : form.aFragment)
    claim(warp, reg, /*shape=*/0);
  for (Register reg : form.accumulators)
    claim(warp, reg, (numTiles * maxTileDepth) + form.depth);
}

std::unique_ptr<Observer> makeProductCheck(const Launch &launch) {
  return std::make_unique<ProductCheck>(launch);
}

} // namespace tilering::sim
