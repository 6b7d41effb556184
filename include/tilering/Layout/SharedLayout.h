//===- SharedLayout.h - Tiles in shared memory ------------------*- C++ -*-===//
//
// A tile in shared memory is either dense or swizzled. A swizzled tile is cut
// along its innermost dimension into panels of 32, 64 or 128 bytes. Each panel
// is dense, except that the 16-byte pieces of a row are permuted by the row's
// number. This is the form that the copy engine writes and `wgmma` reads.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_SHAREDLAYOUT_H
#define TILERING_LAYOUT_SHAREDLAYOUT_H

#include "tilering/Layout/Layout.h"

namespace tilering {

/// The rows after which a swizzle repeats.
inline constexpr int64_t swizzleRows = 8;

/// The description of a tile in shared memory. It does not own its arrays.
struct SharedTile {
  llvm::ArrayRef<int64_t> shape;
  /// The dimensions, innermost first.
  llvm::ArrayRef<int64_t> order;
  int64_t elementBytes;
  /// The width of a panel, or 0 if the tile is dense.
  int64_t swizzleBytes = 0;

  /// Returns true if the tile divides into whole periods of its swizzle.
  bool fitsSwizzle() const;

  /// Returns the widest swizzle that fits the shape, or 0.
  int64_t getWidestSwizzle() const;

  /// Returns the alignment that the copy engine needs of the tile's address.
  int64_t getAlignment() const;

  /// Returns the map from offsets, in elements, to coordinates.
  Layout getLayout() const;

  /// Returns the extents, by dimension, of the largest box that one tensor
  /// copy can move. Fails if no legal box divides the tile.
  std::optional<Coordinates> getCopyBox() const;
};

} // namespace tilering

#endif // TILERING_LAYOUT_SHAREDLAYOUT_H
