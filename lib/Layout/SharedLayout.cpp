//===- SharedLayout.cpp - Tiles in shared memory --------------------------===//

#include "tilering/Layout/SharedLayout.h"

using namespace llvm;
using namespace tilering;

bool SharedTile::fitsSwizzle() const {
  return swizzleBytes == 0 ||
         (shape.size() >= 2 && shape[order[1]] % swizzleRows == 0 &&
          shape[order[0]] * elementBytes % swizzleBytes == 0);
}

int64_t SharedTile::getWidestSwizzle() const {
  for (int64_t width : {128, 64, 32})
    if (SharedTile{shape, order, elementBytes, width}.fitsSwizzle())
      return width;
  return 0;
}

int64_t SharedTile::getAlignment() const {
  return swizzleBytes ? swizzleRows * swizzleBytes : 128;
}

Layout SharedTile::getLayout() const {
  assert(fitsSwizzle() && "the tile ends within a period");
  Coordinates atom(shape.size(), 1);
  Bases bases;
  SmallVector<int64_t> digitOrder(order);
  if (swizzleBytes) {
    atom[order[0]] = swizzleBytes / elementBytes;
    atom[order[1]] = swizzleRows;
    for (int64_t bit = elementBytes; bit < swizzleRows * swizzleBytes;
         bit *= 2) {
      // Bits 7 and up of an address flip bits 4 and up.
      int64_t dense = bit ^ (((bit >> 7) & (swizzleBytes / 16 - 1)) << 4);
      Coordinates &basis = bases[Axis::Offset].emplace_back(shape.size(), 0);
      basis[order[0]] = dense % swizzleBytes / elementBytes;
      basis[order[1]] = dense / swizzleBytes;
    }
    // A panel is complete before the next begins.
    std::rotate(digitOrder.begin(), digitOrder.begin() + 1, digitOrder.end());
  }

  SmallVector<Digit> digits;
  for (int64_t dim : digitOrder)
    digits.push_back({Axis::Offset, shape[dim] / atom[dim], dim});
  return Layout(std::move(atom), std::move(bases), digits);
}

std::optional<Coordinates> SharedTile::getCopyBox() const {
  constexpr int64_t maxBoxExtent = 256;
  constexpr int64_t rowGranule = 16;
  if (shape[order[0]] * elementBytes % rowGranule)
    return std::nullopt;

  Coordinates box(shape.size(), 1);
  int64_t bytes = elementBytes;
  for (int64_t dim : order) {
    int64_t whole = swizzleBytes && dim == order[0]
                        ? swizzleBytes / elementBytes
                        : shape[dim];
    if (whole <= maxBoxExtent) {
      box[dim] = whole;
      bytes *= whole;
      continue;
    }
    // A box is contiguous, so it ends in the first dimension that it cuts, at
    // a place where the next box may start.
    for (box[dim] = maxBoxExtent; box[dim] > 0; --box[dim])
      if (whole % box[dim] == 0 && bytes * box[dim] % getAlignment() == 0)
        return box;
    return std::nullopt;
  }
  return box;
}
