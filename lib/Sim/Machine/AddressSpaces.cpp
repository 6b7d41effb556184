//===- AddressSpaces.cpp - How addresses are laid out ---------------------===//

#include "Machine/AddressSpaces.h"

#include <algorithm>

namespace tilering::sim {

uint64_t getWindowBase(Space space) {
  // No base is a multiple of 2^32, so truncation cannot stand in for `cvta`.
  switch (space) {
  case Space::Param:
    return 0x1'1000'0000;
  case Space::Local:
    return 0x1'3000'0000;
  case Space::Shared:
  case Space::ClusterShared:
    return 0x2'2000'0000;
  default:
    return 0;
  }
}

static uint64_t getWindowBytes(Space space) {
  return uint64_t{1} << (isShared(space) ? 32 : 24);
}

Location resolveGenericAddress(uint64_t address) {
  for (Space space : {Space::Param, Space::Local, Space::ClusterShared})
    if (uint64_t offset = address - getWindowBase(space);
        offset < getWindowBytes(space))
      return {space, offset};
  return {Space::Global, address};
}

uint64_t convertGenericToShared(uint64_t address) {
  Location location = resolveGenericAddress(address);
  if (isShared(location.space))
    return location.address;
  // In the middle of the rank, so that offsets of either sign keep the mark.
  return getSharedBase(strayRank) + (getSharedBase(1) / 2);
}

uint64_t mapToRank(uint64_t sharedAddress, uint64_t rank) {
  if (getRankOf(sharedAddress) == strayRank)
    return sharedAddress;
  return getSharedBase(std::min<uint64_t>(rank, saturatedRank)) +
         (sharedAddress % getSharedBase(1));
}

} // namespace tilering::sim
