//===- AsyncCopy.h - Copies that are in flight ------------------*- C++ -*-===//
//
// Addresses are checked when a copy is issued, so finishing one cannot fail.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_ASYNCCOPY_H
#define TILERING_LIB_SIM_MACHINE_ASYNCCOPY_H

#include "Machine/AddressSpaces.h"
#include "Machine/Numerics.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <optional>

namespace tilering::sim {

enum class CopyKind : uint8_t { Plain, Bulk };

/// A copy reads its source and writes its destination in two separate steps.
class AsyncCopy {
public:
  /// A bulk copy counts a step for each piece of this size, which is what a
  /// warp can move with one instruction.
  static constexpr uint64_t bytesPerStep = 512;

  /// Where one end of a piece is, on the host and on the device.
  struct End {
    End operator+(uint64_t offset) const {
      return {bytes + offset, address + offset};
    }

    uint8_t *bytes = nullptr;
    uint64_t address = 0;
  };

  struct Piece {
    End destination;
    End source;
    uint32_t size;
  };

  /// A copy from registers has no source space.
  AsyncCopy(Space destinationSpace, std::optional<Space> sourceSpace)
      : destinationSpace(destinationSpace), sourceSpace(sourceSpace) {}

  /// Copies `size` bytes. Without a source it writes the fill pattern.
  void addPiece(End destination, End source, uint32_t size);
  void setFillPattern(uint64_t pattern) { fillPattern = pattern; }
  /// Combines with the destination instead of replacing it.
  void setReduction(std::optional<Reduction> value) { reduction = value; }
  void setSwizzleWidth(unsigned width) { swizzleWidth = width; }

  uint64_t getSize() const { return size; }
  bool reduces() const { return reduction.has_value(); }
  unsigned getSwizzleWidth() const { return swizzleWidth; }
  llvm::ArrayRef<Piece> getPieces() const { return pieces; }
  Location getDestination(const Piece &piece) const {
    return {destinationSpace, piece.destination.address};
  }
  /// Returns nothing unless the piece reads memory.
  std::optional<Location> getSource(const Piece &piece) const {
    if (!sourceSpace || !piece.source.bytes)
      return std::nullopt;
    return Location{*sourceSpace, piece.source.address};
  }
  Space getDestinationSpace() const { return destinationSpace; }
  std::optional<Space> getSourceSpace() const { return sourceSpace; }

  /// Spares the destination of a reduction, which is also one of its inputs.
  void poisonDestination();
  /// Does nothing the second time.
  void readSource();
  void finish();

private:
  Space destinationSpace;
  std::optional<Space> sourceSpace;
  unsigned swizzleWidth = 0;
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
