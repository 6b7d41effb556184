//===- SharedAccess.h - Moving a tile to or from registers ------*- C++ -*-===//
//
// Derives the instructions that move a tile between a register layout and a
// shared layout. It knows neither by name: it tries each instruction, widest
// first, against the offsets that the two layouts give.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_SHAREDACCESS_H
#define TILERING_LAYOUT_SHAREDACCESS_H

#include "tilering/Layout/Layout.h"

namespace tilering {

/// The most that one thread can move at once, in shared or global memory.
inline constexpr int64_t maxVectorBytes = 16;

/// A series of equal instructions. Instruction `i` moves the registers from
/// `i * width` up to `(i + 1) * width`.
struct SharedAccess {
  enum class Kind {
    /// Each lane moves neighbouring elements.
    Vector,
    /// `ldmatrix` or `stmatrix`, plain or with `.trans`.
    Matrix,
    TransposedMatrix,
  };

  /// In every thread, an instruction's address is `offset` elements past that
  /// of the instruction `anchor`. Only anchors need computing.
  struct Address {
    int64_t anchor;
    int64_t offset;
  };

  Kind kind;
  int64_t width;
  /// The element whose address each thread supplies. Its register axis counts
  /// instructions.
  Layout pointers;
  llvm::SmallVector<Address> addresses;
};

enum class Direction { Read, Write };

/// Returns the cheapest way to move a tile of elements of `elementBytes` bytes.
SharedAccess planSharedAccess(const Layout &registers, const Layout &shared,
                              int64_t elementBytes, Direction direction,
                              bool onlyVectors = false);

} // namespace tilering

#endif // TILERING_LAYOUT_SHAREDACCESS_H
