//===- ArrayWindow.h - Views of a kernel's arrays ---------------*- C++ -*-===//
//
// A tensor map covers a whole argument, and the copy engine clips only at that
// argument's edges. So a tensor copy of a view needs to know where in the
// argument the view lies.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_ANALYSIS_ARRAYWINDOW_H
#define TILERING_ANALYSIS_ARRAYWINDOW_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// Returns dimensions of size 1 without which the subview has its result's
/// shape. Upstream goes by strides, and errs where those are dynamic.
llvm::SmallBitVector findDroppedDims(mlir::memref::SubViewOp op);

/// Returns the one dimension in a reshape's `group` whose size may be other
/// than 1, if there are not several.
std::optional<int64_t> findOnlyExtent(mlir::ShapedType expanded,
                                      llvm::ArrayRef<int64_t> group);

class ArrayWindow {
public:
  /// Follows an array or a partition back to an argument of the kernel. Fails
  /// if control flow chooses it.
  static std::optional<ArrayWindow> get(mlir::Value value);

  mlir::BlockArgument getArgument() const { return argument; }

  /// Returns the window as a memref.
  mlir::Value getArray() const { return array; }

  /// Returns true if the window is the argument itself.
  bool isWhole() const { return subviews.empty(); }

  /// Returns the argument's dimension that the window's `dim` is.
  int64_t getArgumentDim(int64_t dim) const { return dims[dim]; }

  /// Returns the terms whose sum is the window's start along `argumentDim`, if
  /// it skips no elements.
  llvm::SmallVector<mlir::OpFoldResult> getOffsets(int64_t argumentDim) const;

  /// Returns true if the window is known to end, along its `dim`, where the
  /// argument does.
  bool reachesEnd(int64_t dim) const;

  /// Returns true if no tile of `copy` can cross the window's end along `dim`.
  bool holdsWholeTiles(tile::CopyOpInterface copy, int64_t dim) const;

  /// Returns true if the tiles of `copy` are known to start at multiples of 16
  /// bytes within the argument's rows.
  bool alignsRows(tile::CopyOpInterface copy) const;

  /// Returns the type of the map that moves `view` for `copy`.
  tma::MapType getMapType(tile::CopyOpInterface copy, tma::ViewType view) const;

  /// Returns why there can be no such map, or nothing if there can.
  std::optional<std::string> findMapObstacle(tile::CopyOpInterface copy) const;

private:
  /// A subview, and the argument's dimension that each of its source's is.
  struct Subview {
    mlir::memref::SubViewOp op;
    llvm::SmallVector<int64_t> dims;
  };

  llvm::SmallVector<int64_t> getArgumentDims(tile::CopyOpInterface copy) const;

  mlir::Value array;
  mlir::BlockArgument argument;
  llvm::SmallVector<Subview, 1> subviews;
  llvm::SmallVector<int64_t> dims;
};

/// Returns true if the copy engine would get the tiles of `copy` wrong that
/// cross the end of its window along `dim`.
bool needsMask(tile::CopyOpInterface copy, const ArrayWindow &window,
               int64_t dim);

/// Returns true if the copy engine gets every tile of `copy` right.
bool suitsEveryTile(tile::CopyOpInterface copy, const ArrayWindow &window);

/// Returns true if `count` is known to be the number of tiles of `partition`
/// along `dim`.
bool isTileCount(mlir::Value count,
                 mlir::TypedValue<tile::PartitionType> partition, int64_t dim);

/// Returns true if `copy` pads with bits that are all zero.
bool padsWithZero(tile::CopyOpInterface copy);

} // namespace tilering

#endif // TILERING_ANALYSIS_ARRAYWINDOW_H
