//===- Warp.cpp - Thirty-two threads and where each of them is ------------===//

#include "Machine/Warp.h"

#include "Machine/Cluster.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

static Row makeRow(uint64_t value) {
  Row row;
  row.fill(value);
  return row;
}

Warp::Warp(Block &block, unsigned index)
    : block(block), kernel(block.getLaunch().kernel),
      observers(block.getLaunch().observers), index(index),
      indexInCluster((block.getRank() * block.getNumLiveWarps()) + index),
      liveLanes(maskTrailingOnes<LaneMask>(std::min(
          warpSize, block.getLaunch().getNumThreads() - (index * warpSize)))),
      registers(kernel.numRegisters, makeRow(poison)), ready({{0, liveLanes}}),
      wgmmaQueue(registers) {
  for (auto [reg, value] : kernel.constants)
    registers[reg].fill(value);
  for (auto [reg, offset] : kernel.sharedAddresses)
    registers[reg].fill(getSharedBase(block.getRank()) + offset);
  callStacks.reserve(warpSize);
  for (unsigned lane : eachLane(liveLanes)) {
    callStacks.emplace_back(registers, lane, kernel.localBytes);
    ThreadPosition position = getPosition(lane);
    for (const SpecialRegister &special : kernel.specialRegisters)
      registers[special.reg][lane] = special.read(position, special.axis);
  }
}

ThreadPosition Warp::getPosition(unsigned lane) const {
  const Launch &launch = block.getLaunch();
  return {.gridSize = launch.gridSize,
          .clusterSize = launch.clusterSize,
          .blockSize = launch.blockSize,
          .block = block.getPosition(),
          .thread = delinearize((index * warpSize) + lane, launch.blockSize),
          .warp = index,
          .lane = lane,
          .dynamicSharedBytes = launch.dynamicSharedBytes,
          .rank = block.getRank(),
          .isExplicitCluster = launch.isExplicitCluster};
}

std::string Warp::makeReport(unsigned instruction, unsigned lane,
                             StringRef cause) const {
  return formatv("{0}: {1}\n  in '{2}', {3}, thread {4}",
                 kernel.describePlace(instruction), cause,
                 kernel.instructions[instruction].opcode, block.describe(),
                 formatDim3(getPosition(lane).thread));
}

Error Warp::makeFault(unsigned lane, CUresult result, StringRef cause) const {
  constexpr size_t maxCallsShown = 8;
  std::string report = makeReport(current.next, lane, cause);
  const CallStack &stack = callStacks[lane];
  for (size_t level = 0; level < std::min(stack.getDepth(), maxCallsShown);
       ++level)
    report += "\n  called from " +
              kernel.describePlace(stack.getCall(level).instruction);
  return make_error<DriverError>(result, std::move(report));
}

//===----------------------------------------------------------------------===//
// Registers and copies
//===----------------------------------------------------------------------===//

LaneMask Warp::select(const Source &predicate, LaneMask lanes) const {
  LaneMask selected = 0;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    selected |= read(predicate, lane) << lane;
  return selected & lanes;
}

Expected<uint64_t> Warp::readUniform(const Source &source, LaneMask lanes,
                                     StringRef what) const {
  uint64_t first = read(source, getFirstLane(lanes));
  for (unsigned lane : eachLane(lanes))
    if (uint64_t value = read(source, lane); value != first)
      return fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                   "{0} must be the same in every lane, but is {1:x} and {2:x}",
                   what, first, value);
  return first;
}

void Warp::finishCopies() {
  for (CopyQueue &queue : make_second_range(copyQueues))
    queue.finish(queue.getNumIssued());
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Warp::makeReady(Path path) {
  if (!path.lanes)
    return;
  unsigned rank = kernel.instructions[path.next].rank;
  Path *place = find_if(ready, [&](Path other) {
    return kernel.instructions[other.next].rank <= rank;
  });
  if (place != ready.end() && place->next == path.next)
    place->lanes |= path.lanes;
  else
    ready.insert(place, path);
}

void Warp::jump(LaneMask lanes, unsigned target) {
  current.lanes &= ~lanes;
  makeReady({target, lanes});
}

void Warp::suspend(LaneMask lanes, std::unique_ptr<Wait> wait) {
  current.lanes &= ~lanes;
  suspended.push_back({{current.next, lanes}, std::move(wait)});
}

namespace {
class YieldWait final : public Wait {
  Kind getKind() const override { return Kind::Yielding; }
  bool tryToEnd() override { return false; }
  Description describe() const override { return {"their next turn"}; }
};
} // namespace

void Warp::yield(LaneMask lanes) {
  suspend(lanes, std::make_unique<YieldWait>());
}

void Warp::exit(LaneMask lanes) {
  current.lanes &= ~lanes;
  liveLanes &= ~lanes;
  // These lanes may have been all that a rendezvous still lacked.
  for (Path path : std::exchange(gathering, {}))
    makeReady(path);
  if (!liveLanes)
    block.noteWarpExit();
  block.getCluster().releaseBarrierIfComplete();
}

/// Returns the live lanes that those of `path` need at their rendezvous.
LaneMask Warp::getMembers(Path path) const {
  const std::optional<Rendezvous> &rendezvous =
      kernel.instructions[path.next].rendezvous;
  assert(rendezvous && "the path is not at a rendezvous");
  LaneMask members = 0;
  for (unsigned lane : eachLane(path.lanes))
    members |= read(rendezvous->members, lane);
  return members & liveLanes;
}

bool Warp::isSplitAtAlignedInstruction() const {
  return any_of(gathering, [&](Path path) {
    return kernel.instructions[path.next].rendezvous->isAligned;
  });
}

Error Warp::execute(Path path) {
  current = path;
  const Instruction &instruction = kernel.instructions[path.next];
  notify(&Observer::willExecute, instruction, path.lanes);
  if (Error error = instruction.action(*this, path.lanes))
    return error;
  makeReady({path.next + 1, current.lanes});
  return Error::success();
}

/// Lanes with different member masks have separate meetings.
void Warp::announceMeetings(ArrayRef<Path> parts) {
  SmallMapVector<uint64_t, LaneMask, 2> meetings;
  const Rendezvous *rendezvous = nullptr;
  for (Path part : parts) {
    rendezvous = &*kernel.instructions[part.next].rendezvous;
    for (LaneMask rest = part.lanes; rest;) {
      LaneMask members = read(rendezvous->members, getFirstLane(rest));
      meetings[members] |= rest & members;
      rest &= ~members;
    }
  }
  for (LaneMask lanes : make_second_range(meetings))
    notify(&Observer::didMeet, *rendezvous, lanes);
}

/// Brings `path` to its rendezvous, and executes that if it is now complete.
Error Warp::meet(Path path) {
  const Instruction &instruction = kernel.instructions[path.next];
  const Rendezvous &rendezvous = *instruction.rendezvous;
  for (unsigned lane : eachLane(path.lanes))
    if (!(read(rendezvous.members, lane) & getLaneBit(lane)))
      return fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                   "lane {0} is not in its own member mask {1:x}", lane,
                   read(rendezvous.members, lane));
  if (rendezvous.needsWholeWarp && liveLanes != allLanes)
    return fault(getFirstLane(path.lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "the instruction needs all 32 lanes, but only {0:x8} are live",
                 liveLanes);

  Path *same =
      find_if(gathering, [&](Path other) { return other.next == path.next; });
  if (same == gathering.end())
    gathering.push_back(path);
  else
    same->lanes |= path.lanes;

  auto takesPart = [&](Path other) {
    return other.next == path.next ||
           (rendezvous.spansInstructions &&
            kernel.instructions[other.next].opcode == instruction.opcode &&
            (getMembers(other) & path.lanes));
  };
  SmallVector<Path> parts(make_filter_range(gathering, takesPart));
  LaneMask present = 0;
  LaneMask members = 0;
  for (Path part : parts) {
    present |= part.lanes;
    members |= getMembers(part);
  }
  if (members & ~present)
    return Error::success();
  erase_if(gathering, takesPart);
  announceMeetings(parts);
  for (Path part : parts)
    if (Error error = execute(part))
      return error;
  return Error::success();
}

Error Warp::step() {
  Path path = current = ready.pop_back_val();
  if (block.isOutOfSteps())
    return fault(
        getFirstLane(path.lanes), CUDA_ERROR_LAUNCH_TIMEOUT,
        "the block reached the step limit of {0}; raise --step-limit if "
        "the kernel does end",
        block.getLaunch().options.stepLimit);
  if (const Options &options = block.getLaunch().options;
      options.isInterrupted && options.isInterrupted())
    return fault(getFirstLane(path.lanes), CUDA_ERROR_LAUNCH_TIMEOUT,
                 "the kernel was interrupted");
  block.addSteps(1);
  const Instruction &instruction = kernel.instructions[path.next];
  if (instruction.guard) {
    LaneMask enabled = select(*instruction.guard, path.lanes);
    notify(&Observer::didTestGuard, instruction, path.lanes, enabled);
    makeReady({path.next + 1, path.lanes & ~enabled});
    if (!enabled)
      return Error::success();
    path.lanes = enabled;
  }
  return instruction.rendezvous ? meet(path) : execute(path);
}

Error Warp::run(uint64_t maxSteps) {
  const Cluster &cluster = block.getCluster();
  uint64_t events = cluster.getNumEvents();
  for (; maxSteps > 0 && !ready.empty() && cluster.getNumEvents() == events &&
         !observers.hasFault();
       --maxSteps)
    if (Error error = step())
      return error;
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Waiting
//===----------------------------------------------------------------------===//

void Warp::resumeIf(function_ref<bool(Wait &)> predicate) {
  erase_if(suspended, [&](Suspension &suspension) {
    if (!predicate(*suspension.wait))
      return false;
    makeReady({suspension.path.next + 1, suspension.path.lanes});
    return true;
  });
}

bool Warp::wake() {
  resumeIf([](Wait &wait) { return wait.tryToEnd(); });
  return !ready.empty();
}

void Warp::interrupt() {
  resumeIf([](Wait &wait) { return wait.getKind() != Wait::Kind::Blocking; });
}

bool Warp::hasWait(Wait::Kind kind) const {
  return any_of(suspended, [&](const Suspension &suspension) {
    return suspension.wait->getKind() == kind;
  });
}

bool Warp::advanceAsyncWork() {
  return any_of(suspended, [](Suspension &suspension) {
    return suspension.wait->advance();
  });
}

std::vector<Warp::WaitingLanes> Warp::describeWaits() const {
  std::vector<WaitingLanes> waits;
  for (const auto &[path, wait] : suspended)
    waits.push_back({path.lanes, path.next, wait->describe()});
  for (Path path : gathering) {
    const Instruction &instruction = kernel.instructions[path.next];
    waits.push_back(
        {path.lanes,
         path.next,
         {formatv("the other lanes of a {0}'{1}'",
                  instruction.rendezvous->isAligned ? "divergent aligned " : "",
                  instruction.opcode),
          formatv("lanes {0:x8}", getMembers(path) & ~path.lanes)}});
  }
  return waits;
}

} // namespace tilering::sim
