//===- Memory.h - Global memory and the generic address space ---*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_MEMORY_H
#define TILERING_LIB_SIM_MACHINE_MEMORY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"

#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tilering::sim {

/// Fills whatever has no defined value. Any aligned part of it is a NaN in
/// every floating-point type, and no valid address.
constexpr uint64_t poison = 0x7FFF'7FFF'7FFF'7FFF;

/// Repeats the little-endian `pattern` over `bytes`.
void fillWith(llvm::MutableArrayRef<uint8_t> bytes, uint64_t pattern);
std::vector<uint8_t> makePoisonedBytes(size_t size);

static_assert(llvm::endianness::native == llvm::endianness::little,
              "values move between registers and memory as they are");

inline uint64_t loadBits(const uint8_t *from, unsigned size) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, size);
  return bits;
}

inline void storeBits(uint8_t *to, uint64_t bits, unsigned size) {
  std::memcpy(to, &bits, size);
}

/// Stores like `storeBits`, and returns whether that changed any byte.
inline bool replaceBits(uint8_t *to, uint64_t bits, unsigned size) {
  bool differs = false;
  for (unsigned index = 0; index < size; ++index, bits >>= 8)
    differs |= std::exchange(to[index], bits) != static_cast<uint8_t>(bits);
  return differs;
}

/// The device's allocations. They lie far apart and their addresses are never
/// reused, so that a stray access finds nothing. Only the pages that are
/// accessed take memory on the host.
class GlobalMemory {
public:
  /// Returns the address of `size` poisoned bytes.
  llvm::Expected<uint64_t> allocate(uint64_t size);
  /// Returns an address for the caller's `bytes`, which keep their contents.
  llvm::Expected<uint64_t> borrow(llvm::MutableArrayRef<uint8_t> bytes);
  llvm::Error deallocate(uint64_t address);

  /// Returns the bytes from `address` to the end of its allocation, if any.
  /// They must be committed before they are accessed.
  llvm::MutableArrayRef<uint8_t> getBytesFrom(uint64_t address);
  /// Readies bytes of one allocation, and the rest of their pages, for access.
  llvm::Error commit(uint64_t address, uint64_t size);

  /// Says where `address` lies relative to the nearest allocation.
  std::string describe(uint64_t address) const;

private:
  static constexpr uint64_t spacing = uint64_t{1} << 36;

  struct Unmap {
    void operator()(uint8_t *bytes) const;
    uint64_t size;
  };

  struct Allocation {
    llvm::MutableArrayRef<uint8_t> getBytes() const {
      if (!mapping)
        return borrowed;
      return {mapping.get(), mapping.get_deleter().size};
    }

    std::unique_ptr<uint8_t, Unmap> mapping;
    llvm::BitVector committedPages;
    /// Takes the place of a mapping, and starts `lead` bytes into its range of
    /// addresses.
    llvm::MutableArrayRef<uint8_t> borrowed;
    uint64_t lead = 0;
  };

  std::map<uint64_t, Allocation> allocations;
  uint64_t nextAddress = 16 * spacing;
  uint64_t numCommittedPages = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_MEMORY_H
