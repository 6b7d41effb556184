//===- AsyncCopy.h - Copies that are in flight ------------------*- C++ -*-===//
//
// Addresses are checked when a copy is issued, so finishing one cannot fail.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_ASYNCCOPY_H
#define TILERING_LIB_SIM_MACHINE_ASYNCCOPY_H

#include "Machine/Numerics.h"

#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <optional>

namespace tilering::sim {

/// A copy reads its source and writes its destination in two separate steps.
class AsyncCopy {
public:
  /// Copies `size` bytes. Without a source it writes the fill pattern.
  void addPiece(uint8_t *destination, const uint8_t *source, uint32_t size);
  void setFillPattern(uint64_t pattern) { fillPattern = pattern; }
  /// Combines with the destination instead of replacing it.
  void setReduction(std::optional<Reduction> value) { reduction = value; }

  uint64_t getSize() const { return size; }

  /// Spares the destination of a reduction, which is also one of its inputs.
  void poisonDestination();
  /// Does nothing the second time.
  void readSource();
  void finish();

private:
  struct Piece {
    uint8_t *destination;
    const uint8_t *source;
    uint32_t size;
  };

  llvm::SmallVector<Piece, 2> pieces;
  llvm::SmallVector<uint8_t, 16> data;
  uint64_t size = 0;
  uint64_t fillPattern = 0;
  std::optional<Reduction> reduction;
};

/// More copies than this in one queue make the oldest finish, which is always
/// legal, so that a kernel that never waits cannot exhaust the host's memory.
constexpr size_t maxCopiesInFlight = 4096;

/// One thread's copies that complete through `commit_group` and `wait_group`.
/// Copies are numbered in the order of their issue.
class CopyQueue {
public:
  void issue(AsyncCopy copy);
  void commitGroup();

  uint64_t getNumIssued() const { return numFinished + copies.size(); }
  /// Counts the copies of all committed groups but the `newest` last ones.
  uint64_t countCopiesBefore(uint64_t newest) const;

  bool hasRead(uint64_t count) const { return numRead >= count; }
  bool hasFinished(uint64_t count) const { return numFinished >= count; }
  void read(uint64_t count);
  void finish(uint64_t count);

private:
  struct Entry {
    AsyncCopy copy;
    uint64_t group;
  };

  std::deque<Entry> copies;
  uint64_t numGroups = 0;
  uint64_t numRead = 0;
  uint64_t numFinished = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_ASYNCCOPY_H
