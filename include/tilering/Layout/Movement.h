//===- Movement.h - From one register layout to another ---------*- C++ -*-===//
//
// There are three ways, each more general and dearer than the one before:
// renaming registers, shuffling them between lanes, and passing through shared
// memory.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_MOVEMENT_H
#define TILERING_LAYOUT_MOVEMENT_H

#include "tilering/Layout/Layout.h"

namespace tilering {

/// An element of one of several tiles.
struct Origin {
  size_t source;
  Coordinates element;
};

/// Returns, for each register of `to`, a register that holds the origin of its
/// element in every thread, counting through the registers of all `sources`.
/// Fails if some element has to change threads.
std::optional<llvm::SmallVector<int64_t>>
mapRegisters(llvm::ArrayRef<const Layout *> sources, const Layout &to,
             llvm::function_ref<Origin(Coordinates)> getOrigin);

/// The same for two layouts of one tile.
std::optional<llvm::SmallVector<int64_t>> mapRegisters(const Layout &from,
                                                       const Layout &to);

/// A conversion in which each register is one of two that another lane holds.
struct Shuffle {
  struct Source {
    int64_t laneOffset;
    std::array<int64_t, 2> registers;
  };

  /// A lane reads from the exclusive or of `laneOffset` and of the images of
  /// its own set bits.
  llvm::SmallVector<int64_t> laneImages;
  /// It takes the second register if it has an odd number of these bits.
  int64_t choiceMask = 0;
  /// One for each register of the result.
  llvm::SmallVector<Source> sources;
};

/// Fails if some element has to change warps, or if the pattern is another.
std::optional<Shuffle> planShuffle(const Layout &from, const Layout &to);

/// A conversion through shared memory, by vectors that are as wide as the two
/// layouts allow and that have no bank conflicts.
struct Transit {
  /// The two layouts, with the registers of each vector next to each other.
  Layout writer, reader;
  Layout shared;
};

Transit planTransit(const Layout &from, const Layout &to, int64_t elementBytes);

} // namespace tilering

#endif // TILERING_LAYOUT_MOVEMENT_H
