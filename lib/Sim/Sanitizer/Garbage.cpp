//===- Garbage.cpp - Where unwritten bytes have spread --------------------===//

#include "Sanitizer/Garbage.h"

using namespace llvm;

namespace tilering::sim {

const RegisterGarbage *WarpGarbage::find(Register reg, LaneMask lanes) const {
  auto found = registers.find(reg);
  return found != registers.end() && (found->second.lanes & lanes)
             ? &found->second
             : nullptr;
}

void WarpGarbage::add(Register reg, unsigned lane, const GarbageOrigin &origin,
                      uint8_t bytes) {
  bytes &=
      maskTrailingOnes<unsigned>(divideCeil(kernel->registerWidths[reg], 8));
  if (!bytes)
    return;
  RegisterGarbage &garbage = registers[reg];
  if (!garbage.bytes[lane])
    garbage.origins[lane] = origin;
  garbage.bytes[lane] |= bytes;
  garbage.lanes |= getLaneBit(lane);
}

void WarpGarbage::clean(Register reg, LaneMask lanes, uint8_t bytes) {
  auto found = registers.find(reg);
  if (found == registers.end())
    return;
  RegisterGarbage &garbage = found->second;
  for (unsigned lane : eachLane(lanes & garbage.lanes))
    if (!(garbage.bytes[lane] &= ~bytes))
      garbage.lanes &= ~getLaneBit(lane);
  if (!garbage.lanes)
    registers.erase(found);
}

MemoryGarbage::MemoryGarbage(Cluster &cluster) {
  for (Block &block : cluster.getBlocks())
    shared.emplace_back(block.getSharedMemory().size(), true);
}

static unsigned getSharedIndex(Location location) {
  return (location.address % getSharedBase(1)) - firstSharedOffset;
}

static uint64_t getLocalKey(Site site, Location location) {
  return Make_64((site.warp * warpSize) + site.lane, location.address);
}

bool MemoryGarbage::mayBeIn(Location location, uint64_t size) const {
  if (!isShared(location.space))
    return location.space == Space::Local && !localOrigins.empty();
  unsigned first = getSharedIndex(location);
  return shared[getRankOf(location.address)].find_first_in(first,
                                                           first + size) >= 0;
}

std::optional<GarbageOrigin> MemoryGarbage::read(Site site,
                                                 Location byte) const {
  if (!mayBeIn(byte, 1))
    return std::nullopt;
  if (isShared(byte.space))
    return sharedOrigins.lookup_or(byte.address,
                                   GarbageOrigin{site, byte.address});
  auto found = localOrigins.find(getLocalKey(site, byte));
  return found == localOrigins.end() ? std::nullopt
                                     : std::optional(found->second);
}

void MemoryGarbage::write(Site site, Location byte,
                          const GarbageOrigin &origin) {
  if (!isShared(byte.space)) {
    localOrigins[getLocalKey(site, byte)] = origin;
    return;
  }
  shared[getRankOf(byte.address)].set(getSharedIndex(byte));
  sharedOrigins[byte.address] = origin;
}

void MemoryGarbage::clean(Site site, Location location, uint64_t size) {
  if (isShared(location.space)) {
    unsigned first = getSharedIndex(location);
    shared[getRankOf(location.address)].reset(first, first + size);
  } else if (mayBeIn(location, size)) {
    for (uint64_t offset = 0; offset < size; ++offset)
      localOrigins.erase(getLocalKey(site, location + offset));
  }
}

} // namespace tilering::sim
