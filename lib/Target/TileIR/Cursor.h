//===- Cursor.h - Reads the numbers of the bytecode -------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_CURSOR_H
#define TILERING_LIB_TARGET_TILEIR_CURSOR_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"

#include <optional>

namespace tilering::tileir {

/// The first thing that was wrong with a file.
struct Fault {
  size_t offset;
  std::string message;
};

/// A place in a part of a file. After a fault in any cursor of the file, all
/// reads give zeros and empty lists, so a caller need not check each one.
class Cursor {
public:
  Cursor(llvm::StringRef file, std::optional<Fault> &fault)
      : file(file), part(file), fault(&fault) {}

  bool hasFailed() const { return fault->has_value(); }
  bool atEnd() const { return hasFailed() || position == part.size(); }
  size_t getOffset() const { return part.data() - file.data() + position; }

  /// Records a fault here unless `condition` holds, and returns that.
  bool require(bool condition, const llvm::Twine &message);
  /// Requires the part to have ended with `what`.
  void requireEnd(const llvm::Twine &what);

  uint64_t readNumber();
  int64_t readSigned();
  uint64_t readFixed(unsigned bytes);
  /// Reads a number that must be below `limit`.
  uint64_t readBelow(uint64_t limit, const llvm::Twine &what);
  /// Reads a number of items, each of which takes at least `bytes`.
  size_t readCount(unsigned bytes = 1);
  /// Reads a count, and that many signed integers of `bytes` each.
  llvm::SmallVector<int64_t, 4> readList(unsigned bytes);
  llvm::StringRef readBytes(uint64_t count);
  llvm::StringRef readRest() { return readBytes(part.size() - position); }
  /// Skips to a multiple of `alignment` from the start of the part.
  void align(uint64_t alignment);

  /// Returns a cursor over the next `count` bytes, and skips them.
  Cursor readPart(uint64_t count);
  /// Reads a count, offsets of `bytes` each, and the rest as the entries.
  std::vector<Cursor> readTable(unsigned bytes);

private:
  llvm::StringRef file, part;
  size_t position = 0;
  std::optional<Fault> *fault;
};

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_CURSOR_H
