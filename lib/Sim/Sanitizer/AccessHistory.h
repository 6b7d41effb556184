//===- AccessHistory.h - The accesses that may still race -------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_ACCESSHISTORY_H
#define TILERING_LIB_SIM_SANITIZER_ACCESSHISTORY_H

#include "Machine/Observer.h"
#include "Sanitizer/Clock.h"

#include "llvm/ADT/DenseMap.h"

namespace tilering::sim {

/// One bit for each byte of a line.
using ByteMask = uint16_t;

/// An access to some bytes of one line.
struct AccessRecord {
  struct Traits {
    bool operator==(const Traits &) const = default;

    bool writes : 1 = false;
    /// Whether it is a strong read, which is ordered after the writes it saw.
    bool observes : 1 = false;
    bool isAsyncProxy : 1 = false;
    bool initializesMBarrier : 1 = false;
    /// Whether the scope includes every thread that can reach the memory.
    bool hasFullScope : 1 = false;
    Scope scope : 2 = Scope::None;
  };

  bool isWeakWrite() const {
    return traits.writes && traits.scope == Scope::None;
  }

  Stamp stamp;
  unsigned instruction = 0;
  ByteMask bytes = 0;
  /// The index in the cluster of the warp that made or issued it.
  uint8_t warp = 0;
  Traits traits;
};

/// Sixteen bytes of memory. For each it keeps the last weak write, and the
/// reads and strong writes since.
class LineHistory {
public:
  static constexpr unsigned sizeInBytes = 16;

  llvm::ArrayRef<AccessRecord> getWeakWrites() const {
    return llvm::ArrayRef(records).take_front(numWeakWrites);
  }
  /// Returns the others, oldest first, unless none can race with `access`.
  llvm::ArrayRef<AccessRecord> getRivals(const AccessRecord &access) const;

  /// `isSealed` tells the clusters whose accesses nothing can be ordered after.
  void add(const AccessRecord &access,
           llvm::function_ref<bool(uint32_t)> isSealed);

private:
  void addWeakWrite(const AccessRecord &access);
  /// Drops what newer records stand for.
  void compact(uint32_t cluster, llvm::function_ref<bool(uint32_t)> isSealed);

  llvm::SmallVector<AccessRecord, 1> records;
  uint8_t numWeakWrites = 0;
  /// Of the other records, whether any writes, and a bit for each family.
  bool hasStrongWrite = false;
  uint8_t families = 0;
  /// A write to these is a race already, so more reads add nothing.
  ByteMask readBySealedCluster = 0;
};

/// The lines of one state space. Only pages that are accessed take memory.
class AccessHistory {
public:
  /// Returns the line that holds `address`.
  LineHistory &getLine(uint64_t address) {
    uint64_t line = address / LineHistory::sizeInBytes;
    if (line / linesPerPage != lastPageNumber)
      turnToPage(line / linesPerPage);
    return (*lastPage)[line % linesPerPage];
  }

private:
  static constexpr unsigned linesPerPage = 32;
  using Page = std::array<LineHistory, linesPerPage>;

  void turnToPage(uint64_t number);

  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
  uint64_t lastPageNumber = UINT64_MAX;
  Page *lastPage = nullptr;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_ACCESSHISTORY_H
