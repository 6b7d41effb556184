//===- Layout.h - Where the elements of a tile live -------------*- C++ -*-===//
//
// A layout maps a position in the hardware (a register of a lane of a warp, or
// an offset into memory) to the coordinates of the element there. The map runs
// in that direction so that several positions can hold the same element.
//
// The low bits of each axis select an element of an atom, a block whose extents
// are powers of two, by a map that is linear over F2: each bit has a basis
// vector, and the vectors of the set bits are combined by exclusive or. That
// expresses matrix fragments and swizzles. The rest of each axis is a mixed-
// radix number whose digits place atoms side by side, which makes extents such
// as 80 or 192 ordinary.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_LAYOUT_H
#define TILERING_LAYOUT_LAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <optional>

namespace tilering {

/// The largest tile that a layout can describe.
inline constexpr int64_t maxTileRank = 5;
inline constexpr int64_t maxTileElements = 1 << 20;

enum class Axis : uint8_t { Register, Lane, Warp, Offset };
inline constexpr std::array allAxes = {Axis::Register, Axis::Lane, Axis::Warp,
                                       Axis::Offset};

/// One `T` for each axis.
template <typename T>
struct PerAxis {
  T &operator[](Axis axis) { return values[static_cast<size_t>(axis)]; }
  const T &operator[](Axis axis) const {
    return values[static_cast<size_t>(axis)];
  }
  bool operator==(const PerAxis &) const = default;

  std::array<T, allAxes.size()> values = {};
};

using Position = PerAxis<int64_t>;
using Coordinates = llvm::SmallVector<int64_t, maxTileRank>;
using Bases = PerAxis<llvm::SmallVector<Coordinates, 0>>;

/// A mixed-radix digit of `axis`. It counts `radix` blocks along the dimension
/// `dim` or, if it has none, `radix` copies of the same block. A block is the
/// atom with all the digits before this one.
struct Digit {
  bool operator==(const Digit &) const = default;

  Axis axis;
  int64_t radix;
  std::optional<unsigned> dim;
};

/// A digit with the steps that it takes along its axis and its dimension.
struct PlacedDigit : Digit {
  int64_t axisStride;
  int64_t dimStride;
};

class Layout {
public:
  /// Builds a layout from parts that `verify` accepts. Even digits next to the
  /// atom become bits of it, so most ways to write a map compare equal.
  Layout(Coordinates atom, Bases bases, llvm::ArrayRef<Digit> digits);

  /// Checks that the atom's extents are powers of two, that the bases lie in
  /// it, that those other than zero are independent, and that sizes are sane.
  static llvm::Error verify(const Coordinates &atom, const Bases &bases,
                            llvm::ArrayRef<Digit> digits);

  unsigned getRank() const { return atom.size(); }
  const Coordinates &getAtom() const { return atom; }
  const Coordinates &getShape() const { return shape; }
  llvm::ArrayRef<Coordinates> getBases(Axis axis) const { return bases[axis]; }
  llvm::ArrayRef<PlacedDigit> getDigits() const { return digits; }
  /// Returns the number of positions along `axis`.
  int64_t getSize(Axis axis) const { return sizes[axis]; }

  /// Returns the coordinates of the element at `position`.
  Coordinates apply(const Position &position) const;

  /// Returns true if every element of the shape is at some position.
  bool coversShape() const { return covering; }

  /// Returns the first position that holds `element`, so that
  /// `apply(locate(element)) == element`. The layout must cover its shape.
  Position locate(llvm::ArrayRef<int64_t> element) const;

  /// Returns the bits of `axis` that select no other element.
  int64_t getRepeatedBits(Axis axis) const;

  /// Returns true if some element is in several lanes or warps.
  bool repeatsThreads() const;

  /// Returns the layout whose dimension `i` is this one's `dims[i]`. Positions
  /// that differ only along the other dimensions then hold the same element.
  /// The bases must each lie along a single dimension if any is dropped.
  Layout select(llvm::ArrayRef<int64_t> dims) const;

  /// Returns the layout in which no thread holds an element twice.
  Layout dropRepeatedRegisters() const;

  /// Returns this layout with other bases in the same atom.
  Layout withBases(Bases newBases) const;
  const Bases &getBases() const { return bases; }

  bool operator==(const Layout &other) const {
    return atom == other.atom && bases == other.bases && digits == other.digits;
  }

private:
  llvm::SmallVector<Digit> copyDigits() const;
  void invert();

  Coordinates atom;
  Bases bases;
  llvm::SmallVector<PlacedDigit, 4> digits;

  Coordinates shape;
  Position sizes;
  bool covering = false;
  /// For each bit of the atom, dimension 0 first, a position that holds it.
  llvm::SmallVector<Position, 0> inverse;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing looks for it.
llvm::hash_code hash_value(const Layout &layout);

} // namespace tilering

#endif // TILERING_LAYOUT_LAYOUT_H
