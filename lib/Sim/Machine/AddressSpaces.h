//===- AddressSpaces.h - How addresses are laid out -------------*- C++ -*-===//
//
// A shared address has 32 bits. As in the code that ptxas generates, the top
// eight hold the rank of a block in its cluster, also in the addresses of the
// block's own variables. An address thus means the same in every block, and
// keeps its rank through any conversion.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_ADDRESSSPACES_H
#define TILERING_LIB_SIM_MACHINE_ADDRESSSPACES_H

#include "PTX/Type.h"

namespace tilering::sim {

/// An address in a state space other than the generic one.
struct Location {
  /// For instructions that cannot reach a peer, even by a generic address.
  Location withinBlock() const {
    return {isShared(space) ? Space::Shared : space, address};
  }
  Location operator+(uint64_t offset) const {
    return {space, address + offset};
  }

  Space space;
  uint64_t address;
};

/// Returns the generic address at which `space` starts.
uint64_t getWindowBase(Space space);
/// A generic address reaches the shared memory of the whole cluster.
Location resolveGenericAddress(uint64_t address);

/// As on a GPU, the system owns the start of each block's shared memory.
constexpr uint64_t firstSharedOffset = 1024;
constexpr unsigned sharedOffsetBits = 24;

/// Stands for every rank from here up.
constexpr unsigned saturatedRank = 0xFE;
/// Marks a shared address that was made from a pointer to other memory.
constexpr unsigned strayRank = 0xFF;

constexpr unsigned getRankOf(uint64_t sharedAddress) {
  return sharedAddress >> sharedOffsetBits;
}

constexpr uint64_t getSharedBase(unsigned rank) {
  return uint64_t{rank} << sharedOffsetBits;
}

// Compilers run `cvta` and `mapa` speculatively, so these two never fail. They
// return an address that faults when it is used.

uint64_t convertGenericToShared(uint64_t address);
/// Returns the same place in the shared memory of the block with `rank`.
uint64_t mapToRank(uint64_t sharedAddress, uint64_t rank);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_ADDRESSSPACES_H
