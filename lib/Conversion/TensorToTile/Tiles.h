//===- Tiles.h - Tiles with named axes --------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_TILES_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_TILES_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::fusion {

/// A loop over elements, a tile at a time.
struct Axis {
  mlir::Value size;
  int64_t extent;
  /// The number of the current tile.
  mlir::Value index = nullptr;
  /// The loops around the place where `index` is defined.
  unsigned level = 0;
  /// A parameter of the kernel, and its dimension that has this size.
  std::pair<mlir::Value, int64_t> witness = {};
};

/// A value for each position along some axes, whose extents are not 1. Without
/// any axis it is a scalar.
struct Tile {
  mlir::Value value;
  llvm::SmallVector<unsigned, 2> axes = {};
  /// The axes past whose end the value is known to be zero.
  llvm::SmallVector<unsigned, 2> zeroBeyond = {};
};

/// Where along one dimension the elements of a tile are: at the positions of an
/// axis, at a constant, or at computed positions.
struct Index {
  std::optional<unsigned> axis = std::nullopt;
  /// Whether the axis may be longer than the dimension.
  bool isPadded = false;
  int64_t constant = 0;
  Tile computed = {};
};

using Place = llvm::SmallVector<Index, 4>;

class TileBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  unsigned addAxis(mlir::Value size, int64_t extent);
  Axis &getAxis(unsigned axis) { return axes[axis]; }
  /// Returns the axes along which `place` varies within a tile.
  llvm::SmallVector<unsigned, 2> getAxesOf(llvm::ArrayRef<Index> place) const;

  mlir::Value emitIndex(int64_t value) {
    return mlir::arith::ConstantIndexOp::create(*this, value);
  }
  Tile emitZero(mlir::Type element) {
    return {mlir::arith::ConstantOp::create(*this, getZeroAttr(element))};
  }

  /// Returns `tile` with exactly the axes `wanted`, which include its own.
  mlir::Value arrange(const Tile &tile, llvm::ArrayRef<unsigned> wanted);

  /// Applies a copy of the scalar `op` to each element of `operands`.
  llvm::SmallVector<Tile, 1> map(mlir::Operation *op,
                                 llvm::ArrayRef<Tile> operands);
  /// Builds a select or a binary op from `leading` attributes and `operands`.
  template <typename OpT>
  Tile apply(llvm::ArrayRef<Tile> operands, auto... leading) {
    llvm::SmallVector<unsigned, 2> common = getCommonAxes(operands);
    llvm::SmallVector<mlir::Value, 3> values;
    for (const Tile &operand : operands)
      values.push_back(arrange(operand, common));
    if constexpr (std::is_same_v<OpT, mlir::arith::SelectOp>)
      return {createOrFold<OpT>(values[0], values[1], values[2]), common};
    else
      return {createOrFold<OpT>(leading..., values[0], values[1]), common};
  }

  Tile emitPositions(const Index &index);
  /// Replaces the elements of `tile` past the end of `axis` with `filler`.
  Tile mask(const Tile &tile, unsigned axis, const Tile &filler);

  /// Elements outside the array read as zero, and are not stored.
  Tile load(mlir::Value array, llvm::ArrayRef<Index> place);
  void store(const Tile &tile, mlir::Value array, llvm::ArrayRef<Index> place);

  /// Whether the launch is to check that the arrays along an axis agree.
  bool checksSizes = false;

private:
  llvm::SmallVector<unsigned, 2>
  getCommonAxes(llvm::ArrayRef<Tile> tiles) const;
  mlir::RankedTensorType getType(llvm::ArrayRef<unsigned> wanted,
                                 mlir::Type element) const;
  bool isTileOfArray(llvm::ArrayRef<Index> place) const;
  /// Returns the partition, and appends the indices of the tile.
  mlir::Value emitPartition(mlir::Value array, llvm::ArrayRef<Index> place,
                            llvm::SmallVectorImpl<mlir::Value> &indices);
  llvm::SmallVector<mlir::Value>
  emitElementIndices(llvm::ArrayRef<Index> place,
                     llvm::ArrayRef<unsigned> wanted);
  void checkSizes(mlir::Value array, llvm::ArrayRef<Index> place);

  llvm::SmallVector<Axis> axes;
};

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_TILES_H
