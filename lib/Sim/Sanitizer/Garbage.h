//===- Garbage.h - Where unwritten bytes have spread ------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_GARBAGE_H
#define TILERING_LIB_SIM_SANITIZER_GARBAGE_H

#include "Sanitizer/Reporter.h"

#include <unordered_map>

namespace tilering::sim {

/// The read of unwritten shared memory that some garbage stems from.
struct GarbageOrigin {
  Site site;
  uint64_t address = 0;
};

struct RegisterGarbage {
  LaneMask lanes = 0;
  /// For each lane, a bit for each byte of the register.
  std::array<uint8_t, warpSize> bytes = {};
  std::array<GarbageOrigin, warpSize> origins;
};

/// The garbage in the registers of one warp.
class WarpGarbage {
public:
  explicit WarpGarbage(const Kernel &kernel) : kernel(&kernel) {}

  bool isEmpty() const { return registers.empty(); }
  /// Returns null if the register is clean in all of `lanes`.
  const RegisterGarbage *find(Register reg, LaneMask lanes = allLanes) const;
  /// These take a bit for each byte of the register.
  void add(Register reg, unsigned lane, const GarbageOrigin &origin,
           uint8_t bytes = 0xFF);
  void clean(Register reg, LaneMask lanes, uint8_t bytes = 0xFF);

private:
  const Kernel *kernel;
  std::unordered_map<Register, RegisterGarbage> registers;
};

/// The garbage in the shared and local memory of one cluster.
class MemoryGarbage {
public:
  MemoryGarbage() = default;
  explicit MemoryGarbage(Cluster &cluster);

  /// Each takes the thread that makes the access. Other memory is always clean.
  bool mayBeIn(Location location, uint64_t size) const;
  std::optional<GarbageOrigin> read(Site site, Location byte) const;
  void write(Site site, Location byte, const GarbageOrigin &origin);
  void clean(Site site, Location location, uint64_t size);

private:
  /// For each block, whether each byte of its shared memory is garbage.
  std::vector<llvm::BitVector> shared;
  /// By address, of those that are garbage although something wrote them.
  llvm::DenseMap<uint64_t, GarbageOrigin> sharedOrigins;
  llvm::DenseMap<uint64_t, GarbageOrigin> localOrigins;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_GARBAGE_H
