//===- Chip.h - The table of target facts -----------------------*- C++ -*-===//
//
// Passes ask a chip what it can do. None of them compares chip names.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_CHIP_CHIP_H
#define TILERING_CHIP_CHIP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace tilering {

inline constexpr int64_t threadsPerWarp = 32;
inline constexpr int64_t warpsPerWarpgroup = 4;

struct Chip {
  /// The name that ptxas knows, such as "sm_90a".
  llvm::StringRef name;
  /// 10 * major + minor.
  unsigned computeCapability;
  int64_t sharedBytesPerBlock;
  int64_t maxWarpsPerMultiprocessor;
  /// Whether the chip has `wgmma`.
  bool hasWarpgroupMma;
  /// Whether a multicast is fast, and needs no call.
  bool favoursMulticast;

  /// What each block takes of a multiprocessor's shared memory besides its own.
  int64_t reservedSharedBytes = 1024;
  int64_t maxWarpsPerBlock = 32;
  int64_t namedBarriers = 16;
  int64_t registersPerBlock = 65536;
  int64_t maxRegistersPerThread = 255;
  /// Threads get and give up registers in multiples of this.
  int64_t registerGranule = 8;

  /// Returns the shared memory of each of `occupancy` blocks on a
  /// multiprocessor.
  int64_t getSharedBytes(int64_t occupancy) const;

  /// Returns the registers that each thread starts with in one of `occupancy`
  /// blocks of `numWarps` warps that change their register counts. Their sum is
  /// the pool that the block's roles share.
  int64_t getEntryRegisters(int64_t numWarps, int64_t occupancy) const;
};

llvm::ArrayRef<Chip> getChips();

/// Returns the chip called `name`, with or without its final "a", or null.
const Chip *findChip(llvm::StringRef name);

/// Returns the message for a `name` that `findChip` does not know.
std::string describeUnknownChip(llvm::StringRef name);

/// Versions of the PTX ISA are 10 * major + minor. These convert "8.6" to that
/// and back.
std::optional<unsigned> parsePtxVersion(llvm::StringRef text);
std::string printPtxVersion(unsigned version);

/// Returns true if LLVM can write that version, and it is one with a chip that
/// has a copy engine.
bool isKnownPtxVersion(unsigned version);

/// Returns the oldest version that knows the chip `name`, which need not be one
/// of `getChips`, or nothing unless the chip has a copy engine.
std::optional<unsigned> getOldestPtxVersion(llvm::StringRef name);

} // namespace tilering

#endif // TILERING_CHIP_CHIP_H
