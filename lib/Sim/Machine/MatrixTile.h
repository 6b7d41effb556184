//===- MatrixTile.h - The product of one 16x8 tile --------------*- C++ -*-===//
//
// `mma.sync` computes one such tile, and each warp of a `wgmma` a row of them.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_MATRIXTILE_H
#define TILERING_LIB_SIM_MACHINE_MATRIXTILE_H

#include "Machine/Kernel.h"

#include "llvm/ADT/ArrayRef.h"

#include <limits>

namespace tilering::sim {

constexpr unsigned tileRows = 16;
constexpr unsigned tileColumns = 8;
constexpr unsigned maxTileDepth = 64;

/// Eight rows of A or eight columns of B, indexed by k first. A `float` holds
/// every input type but f64 exactly, and also any sum of integer products.
using Panel = std::array<std::array<float, 8>, maxTileDepth>;
/// The upper and the lower half of a tile's A.
using PanelPair = std::array<Panel, 2>;
/// In row-major order.
using TileProduct = std::array<float, size_t{tileRows} * tileColumns>;

/// Returns the types that B may have if A has `type`.
llvm::SmallVector<Type, 2> getPartnerTypes(Type type);
bool canAccumulate(Type sumType, Type inputType);

/// Turns the elements of a matrix into values.
class ElementReader {
public:
  explicit ElementReader(Type type);

  /// Fills a panel from sixteen rows of 16 bytes. They are two core matrices,
  /// one after the other along k.
  void readCoreMatrices(llvm::ArrayRef<const uint8_t *> rows, bool isTransposed,
                        Panel &panel) const;

  /// Fills a panel from a register of an A or B fragment, which is the `step`th
  /// of that panel along k.
  void readFragment(const Row &words, unsigned step, Panel &panel) const;

private:
  unsigned width;
  /// Empty for tf32.
  llvm::ArrayRef<float> values;
};

TileProduct multiply(const PanelPair &a, const Panel &b, unsigned depth);

/// The type of a tile's sums, and how a warp's registers hold them.
struct AccumulatorFormat {
  unsigned getRegistersPerTile() const { return type == Type::F16 ? 2 : 4; }
  /// Adds `product` to the tile in `registers`, which may hold only the upper
  /// eight rows.
  void accumulate(const TileProduct &product,
                  llvm::MutableArrayRef<Row> registers) const;

  Type type;
  bool saturates = false;
  /// Of an f32 sum, the significant bits that an instruction keeps. It drops
  /// the others without rounding.
  unsigned precision = std::numeric_limits<float>::digits;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_MATRIXTILE_H
