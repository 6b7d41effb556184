//===- Layout.cpp - Where the elements of a tile live ---------------------===//

#include "tilering/Layout/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;

static bool isZero(const Coordinates &basis) {
  return all_of(basis, [](int64_t value) { return value == 0; });
}

/// Packs the part of `element` that lies within `atom` into one vector of bits.
static uint64_t pack(ArrayRef<int64_t> element, ArrayRef<int64_t> atom) {
  uint64_t bits = 0;
  for (auto [value, extent] : reverse(zip_equal(element, atom)))
    bits = bits * extent + (value & (extent - 1));
  return bits;
}

static void combine(Position &into, const Position &other) {
  for (Axis axis : allAxes)
    into[axis] ^= other[axis];
}

namespace {
/// The bases of a layout in row echelon form, by Gaussian elimination over F2.
class Echelon {
public:
  Echelon(const Coordinates &atom, const Bases &bases) {
    for (Axis axis : allAxes) {
      for (auto [bit, basis] : enumerate(bases[axis])) {
        if (isZero(basis))
          continue;
        Row row{pack(basis, atom), {}};
        row.position[axis] = int64_t{1} << bit;
        reduce(row);
        if (row.bits)
          rows.push_back(row);
        else
          independent = false;
      }
    }
  }

  bool isIndependent() const { return independent; }

  std::optional<Position> solve(uint64_t bits) const {
    Row row{bits, {}};
    reduce(row);
    return row.bits ? std::nullopt : std::optional(row.position);
  }

private:
  /// The exclusive or of the bases that `position` selects is `bits`.
  struct Row {
    uint64_t bits;
    Position position;
  };

  void reduce(Row &row) const {
    for (const Row &pivot : rows) {
      if (!(row.bits & bit_floor(pivot.bits)))
        continue;
      row.bits ^= pivot.bits;
      combine(row.position, pivot.position);
    }
  }

  SmallVector<Row> rows;
  bool independent = true;
};
} // namespace

/// Moves one factor of two from a digit into the atom, if some digit is both
/// the lowest of its axis and the lowest along its dimension.
static bool growAtom(Coordinates &atom, Bases &bases,
                     SmallVectorImpl<Digit> &digits) {
  erase_if(digits, [](const Digit &digit) { return digit.radix == 1; });
  for (auto [index, digit] : enumerate(digits)) {
    auto precedes = [&](const Digit &other) {
      return other.axis == digit.axis || (digit.dim && other.dim == digit.dim);
    };
    if (digit.radix % 2 || any_of(ArrayRef(digits).take_front(index), precedes))
      continue;
    Coordinates &basis = bases[digit.axis].emplace_back(atom.size(), 0);
    if (digit.dim) {
      basis[*digit.dim] = atom[*digit.dim];
      atom[*digit.dim] *= 2;
    }
    digit.radix /= 2;
    return true;
  }
  return false;
}

Layout::Layout(Coordinates initialAtom, Bases initialBases,
               ArrayRef<Digit> initialDigits)
    : atom(std::move(initialAtom)), bases(std::move(initialBases)) {
  SmallVector<Digit> rest(initialDigits);
  while (growAtom(atom, bases, rest))
    ;

  shape = atom;
  for (Axis axis : allAxes)
    sizes[axis] = int64_t{1} << bases[axis].size();
  for (const Digit &digit : rest) {
    digits.push_back(
        {digit, sizes[digit.axis], digit.dim ? shape[*digit.dim] : 0});
    sizes[digit.axis] *= digit.radix;
    if (digit.dim)
      shape[*digit.dim] *= digit.radix;
  }
  invert();
}

void Layout::invert() {
  Echelon echelon(atom, bases);
  for (int64_t bit = 1, end = product_of(atom); bit < end; bit *= 2) {
    std::optional<Position> position = echelon.solve(bit);
    if (!position)
      return;
    inverse.push_back(*position);
  }
  covering = true;
}

Error Layout::verify(const Coordinates &atom, const Bases &bases,
                     ArrayRef<Digit> digits) {
  if (atom.empty() || atom.size() > maxTileRank)
    return createStringError("rank must be from 1 to " + Twine(maxTileRank));

  uint64_t elements = 1;
  for (int64_t extent : atom) {
    if (extent <= 0 || !isPowerOf2_64(extent))
      return createStringError(
          "extents of the atom must be powers of two, but one is " +
          Twine(extent));
    elements = SaturatingMultiply<uint64_t>(elements, extent);
  }

  uint64_t positions = 1;
  for (Axis axis : allAxes) {
    for (const Coordinates &basis : bases[axis]) {
      auto isInside = [](int64_t value, int64_t extent) {
        return value >= 0 && value < extent;
      };
      if (!all_of_zip(basis, atom, isInside))
        return createStringError("each basis must be an element of the atom");
      positions = SaturatingMultiply<uint64_t>(positions, 2);
    }
  }
  for (const Digit &digit : digits) {
    if (digit.radix < 1 || (digit.dim && *digit.dim >= atom.size()))
      return createStringError(
          "each digit needs a positive radix and a dimension of the atom");
    positions = SaturatingMultiply<uint64_t>(positions, digit.radix);
    if (digit.dim)
      elements = SaturatingMultiply<uint64_t>(elements, digit.radix);
  }
  if (elements > maxTileElements || positions > INT32_MAX)
    return createStringError("layout is larger than any tile");

  if (!Echelon(atom, bases).isIndependent())
    return createStringError("bases other than zero must be independent");
  return Error::success();
}

Coordinates Layout::apply(const Position &position) const {
  Coordinates element(getRank(), 0);
  for (Axis axis : allAxes) {
    uint64_t bits =
        position[axis] & maskTrailingOnes<uint64_t>(bases[axis].size());
    for (; bits; bits &= bits - 1)
      for (auto [value, step] : zip(element, bases[axis][countr_zero(bits)]))
        value ^= step;
  }
  for (const PlacedDigit &digit : digits)
    if (digit.dim)
      element[*digit.dim] += position[digit.axis] / digit.axisStride %
                             digit.radix * digit.dimStride;
  return element;
}

Position Layout::locate(ArrayRef<int64_t> element) const {
  assert(covering && "some elements are nowhere");
  Position position;
  for (uint64_t bits = pack(element, atom); bits; bits &= bits - 1)
    combine(position, inverse[countr_zero(bits)]);
  for (const PlacedDigit &digit : digits)
    if (digit.dim)
      position[digit.axis] += element[*digit.dim] / digit.dimStride %
                              digit.radix * digit.axisStride;
  return position;
}

int64_t Layout::getRepeatedBits(Axis axis) const {
  int64_t mask = 0;
  for (auto [bit, basis] : enumerate(bases[axis]))
    if (isZero(basis))
      mask |= int64_t{1} << bit;
  return mask;
}

bool Layout::repeatsThreads() const {
  return getRepeatedBits(Axis::Lane) || getRepeatedBits(Axis::Warp) ||
         any_of(digits, [](const Digit &digit) {
           return digit.axis != Axis::Register && !digit.dim;
         });
}

SmallVector<Digit> Layout::copyDigits() const {
  return SmallVector<Digit>(digits.begin(), digits.end());
}

Layout Layout::select(ArrayRef<int64_t> dims) const {
  auto pick = [&](const Coordinates &from) {
    Coordinates picked;
    for (int64_t dim : dims)
      picked.push_back(from[dim]);
    return picked;
  };
  Bases newBases;
  for (Axis axis : allAxes)
    append_range(newBases[axis], map_range(bases[axis], pick));

  SmallVector<Digit> newDigits = copyDigits();
  for (Digit &digit : newDigits) {
    const int64_t *found = digit.dim ? find(dims, *digit.dim) : dims.end();
    digit.dim = found == dims.end()
                    ? std::nullopt
                    : std::optional<unsigned>(found - dims.begin());
  }
  return Layout(pick(atom), std::move(newBases), newDigits);
}

Layout Layout::dropRepeatedRegisters() const {
  Bases newBases = bases;
  erase_if(newBases[Axis::Register], isZero);
  SmallVector<Digit> newDigits = copyDigits();
  erase_if(newDigits, [](const Digit &digit) {
    return digit.axis == Axis::Register && !digit.dim;
  });
  return Layout(atom, std::move(newBases), newDigits);
}

Layout Layout::withBases(Bases newBases) const {
  return Layout(atom, std::move(newBases), copyDigits());
}

hash_code tilering::hash_value(const Layout &layout) {
  hash_code hash = hash_combine_range(layout.getShape());
  for (Axis axis : allAxes)
    for (const Coordinates &basis : layout.getBases(axis))
      hash = hash_combine(hash, axis, hash_combine_range(basis));
  return hash;
}
