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
#include <string>

namespace tilering {

inline constexpr int64_t threadsPerWarp = 32;
inline constexpr int64_t warpsPerWarpgroup = 4;

struct Chip {
  /// The name that ptxas knows, such as "sm_90a".
  llvm::StringRef name;
  /// 10 * major + minor.
  unsigned computeCapability;
  /// The oldest PTX ISA, as 10 * major + minor, that knows both the chip and
  /// tensor copies into `.shared::cta`.
  unsigned ptxVersion;
  int64_t sharedBytesPerBlock;
  /// Whether the chip has `wgmma`.
  bool hasWarpgroupMma;

  int64_t maxWarpsPerBlock = 32;
  int64_t namedBarriers = 16;
  int64_t registersPerBlock = 65536;
  int64_t maxRegistersPerThread = 255;
  /// Threads get and give up registers in multiples of this.
  int64_t registerGranule = 8;

  /// Returns the registers that each thread starts with in a block of
  /// `numWarps` warps that has a multiprocessor to itself and changes its
  /// register counts. Their sum is the pool that its roles share.
  int64_t getEntryRegisters(int64_t numWarps) const;
};

llvm::ArrayRef<Chip> getChips();

/// Returns the chip called `name`, with or without its final "a", or null.
const Chip *findChip(llvm::StringRef name);

/// Returns the message for a `name` that `findChip` does not know.
std::string describeUnknownChip(llvm::StringRef name);

} // namespace tilering

#endif // TILERING_CHIP_CHIP_H
