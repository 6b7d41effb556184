//===- GarbageCheck.cpp - Follows unwritten shared memory -----------------===//
//
// Reading such memory is no fault. It is one when the garbage reaches global
// memory, an address, a branch, or anything else that is more than a value.
//
//===----------------------------------------------------------------------===//

#include "Sanitizer/Checks.h"
#include "Sanitizer/GarbageFlow.h"

using namespace llvm;

namespace tilering::sim {

namespace {
/// For each of some bytes, where it stems from if it is garbage.
using ByteOrigins = SmallVector<std::optional<GarbageOrigin>, 32>;

class GarbageCheck final : public Observer {
public:
  explicit GarbageCheck(const Launch &launch) : reporter(launch) {}

  void willRunCluster(Cluster &cluster) override {
    memory = MemoryGarbage(cluster);
    warps.assign(cluster.getNumWarps(),
                 WarpGarbage(reporter.getLaunch().kernel));
  }
  void didTestGuard(Warp &warp, const Instruction &instruction, LaneMask lanes,
                    LaneMask) override;
  void willExecute(Warp &warp, const Instruction &instruction,
                   LaneMask lanes) override;
  void didAccess(Warp &warp, const ThreadAccess &access) override;
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override {
    flowThroughProduct(warp, issue, memory, get(warp));
  }
  void willReadSlots(Warp &warp, unsigned lane, ArrayRef<Slot> slots) override;
  void didWriteSlots(Warp &warp, unsigned lane, ArrayRef<Slot> slots) override;

private:
  WarpGarbage &get(const Warp &warp) { return warps[warp.getIndexInCluster()]; }
  void report(Site site, const GarbageOrigin &origin, StringRef effect);
  void checkClean(Warp &warp, ArrayRef<Register> registers, LaneMask lanes,
                  StringRef effect);
  /// Gives the results the garbage of the guard.
  void flowFromGuard(Warp &warp, const Instruction &instruction,
                     LaneMask lanes);
  void store(Site site, Location byte, const GarbageOrigin &origin);
  std::optional<GarbageOrigin> readByte(Warp &warp, Register reg, unsigned lane,
                                        unsigned byte);
  void writeByte(Warp &warp, Register reg, unsigned lane, unsigned byte,
                 const std::optional<GarbageOrigin> &origin);

  Reporter reporter;
  MemoryGarbage memory;
  std::vector<WarpGarbage> warps;
  /// Of the slots that a call or a return has just read. Empty if all is clean.
  ByteOrigins passed;
};
} // namespace

static bool onlyComputes(const Instruction &instruction) {
  return instruction.purpose == Purpose::Compute ||
         instruction.purpose == Purpose::Move;
}

void GarbageCheck::report(Site site, const GarbageOrigin &origin,
                          StringRef effect) {
  reporter.fault(
      site,
      formatv("uninitialized read: nothing wrote {0}, but its value {1}",
              describe({Space::Shared, origin.address}), effect),
      Note{"the read", origin.site});
}

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

void GarbageCheck::checkClean(Warp &warp, ArrayRef<Register> registers,
                              LaneMask lanes, StringRef effect) {
  for (Register reg : registers) {
    if (const RegisterGarbage *garbage = get(warp).find(reg, lanes)) {
      unsigned lane = getFirstLane(garbage->lanes & lanes);
      report(Site(warp, lane), garbage->origins[lane], effect);
    }
  }
}

void GarbageCheck::flowFromGuard(Warp &warp, const Instruction &instruction,
                                 LaneMask lanes) {
  const RegisterGarbage *guard = get(warp).find(instruction.guard->reg, lanes);
  if (!guard)
    return;
  for (Register reg : instruction.writes)
    for (unsigned lane : eachLane(lanes & guard->lanes))
      get(warp).add(reg, lane, guard->origins[lane]);
}

void GarbageCheck::didTestGuard(Warp &warp, const Instruction &instruction,
                                LaneMask lanes, LaneMask) {
  if (onlyComputes(instruction))
    flowFromGuard(warp, instruction, lanes);
  else
    checkClean(warp, instruction.guard->reg, lanes,
               "decides whether this executes");
}

void GarbageCheck::willExecute(Warp &warp, const Instruction &instruction,
                               LaneMask lanes) {
  WarpGarbage &garbage = get(warp);
  if (garbage.isEmpty() || instruction.purpose == Purpose::Product)
    return;
  if (onlyComputes(instruction)) {
    flowThroughComputation(warp, instruction, lanes, garbage);
    if (instruction.guard)
      flowFromGuard(warp, instruction, lanes);
    return;
  }
  checkClean(warp, instruction.addresses, lanes, "reaches this address");
  if (instruction.purpose == Purpose::Control)
    checkClean(warp, instruction.reads, lanes, "reaches an operand of this");
  for (Register reg : instruction.writes)
    if (!is_contained(instruction.reads, reg))
      garbage.clean(reg, lanes);
}

std::optional<GarbageOrigin>
GarbageCheck::readByte(Warp &warp, Register reg, unsigned lane, unsigned byte) {
  const RegisterGarbage *garbage = get(warp).find(reg);
  if (!garbage || !(garbage->bytes[lane] >> byte & 1))
    return std::nullopt;
  return garbage->origins[lane];
}

void GarbageCheck::writeByte(Warp &warp, Register reg, unsigned lane,
                             unsigned byte,
                             const std::optional<GarbageOrigin> &origin) {
  if (origin)
    get(warp).add(reg, lane, *origin, 1 << byte);
  else
    get(warp).clean(reg, getLaneBit(lane), 1 << byte);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

void GarbageCheck::store(Site site, Location byte,
                         const GarbageOrigin &origin) {
  if (byte.space == Space::Global)
    report(site, origin, "reaches this store to global memory");
  else
    memory.write(site, byte, origin);
}

void GarbageCheck::didAccess(Warp &warp, const ThreadAccess &access) {
  using enum ThreadAccess::Kind;
  bool findsGarbage = memory.mayBeIn(access.location, access.size);
  if (!findsGarbage && get(warp).isEmpty())
    return;
  Site site(warp, access.lane);
  ByteOrigins old;
  if (access.reads())
    for (unsigned offset = 0; offset < access.size; ++offset)
      old.push_back(memory.read(site, access.location + offset));
  if (!access.forEachPart) {
    for (const std::optional<GarbageOrigin> &origin : old)
      if (origin)
        report(site, *origin, "is printed");
    return;
  }
  if (access.kind == Store || access.kind == Exchange)
    memory.clean(site, access.location, access.size);
  if (!access.reads() && get(warp).isEmpty())
    return;
  access.forEachPart([&](const AccessPart &part) {
    for (unsigned index = 0; index < part.size; ++index) {
      unsigned inRegister = part.firstByteInRegister + index;
      unsigned offset = part.offset + index;
      if (part.isLoaded)
        writeByte(warp, part.reg, part.lane, inRegister, old[offset]);
      else if (auto origin = readByte(warp, part.reg, part.lane, inRegister))
        store(site, access.location + offset, *origin);
    }
  });
}

/// A read before the copy has landed is a race, so it may count as landed.
void GarbageCheck::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  const AsyncCopy &copy = issue.copy;
  Site site(warp, issue.lane);
  for (const AsyncCopy::Piece &piece : copy.getPieces()) {
    Location destination = copy.getDestination(piece);
    if (!copy.reduces())
      memory.clean(site, destination, piece.size);
    std::optional<Location> source = copy.getSource(piece);
    if (!source || !memory.mayBeIn(*source, piece.size))
      continue;
    for (unsigned offset = 0; offset < piece.size && !reporter.hasFault();
         ++offset)
      if (std::optional<GarbageOrigin> origin =
              memory.read(site, *source + offset))
        store(site, destination + offset, *origin);
  }
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

void GarbageCheck::willReadSlots(Warp &warp, unsigned lane,
                                 ArrayRef<Slot> slots) {
  passed.clear();
  if (get(warp).isEmpty() && !memory.mayBeIn({Space::Local, 0}, maxLocalBytes))
    return;
  for (const Slot &slot : slots)
    for (unsigned byte = 0; byte < slot.size; ++byte)
      passed.push_back(
          slot.isInMemory
              ? memory.read(Site(warp, lane),
                            {Space::Local, warp[slot.reg][lane] + byte})
              : readByte(warp, slot.reg, lane, byte));
}

void GarbageCheck::didWriteSlots(Warp &warp, unsigned lane,
                                 ArrayRef<Slot> slots) {
  if (passed.empty())
    return;
  Site site(warp, lane);
  const std::optional<GarbageOrigin> *origin = passed.begin();
  for (const Slot &slot : slots) {
    for (unsigned byte = 0; byte < slot.size; ++byte, ++origin) {
      Location location{Space::Local, warp[slot.reg][lane] + byte};
      if (!slot.isInMemory)
        writeByte(warp, slot.reg, lane, byte, *origin);
      else if (*origin)
        memory.write(site, location, **origin);
      else
        memory.clean(site, location, 1);
    }
  }
}

std::unique_ptr<Observer> makeGarbageCheck(const Launch &launch) {
  return std::make_unique<GarbageCheck>(launch);
}

} // namespace tilering::sim
