//===- Factors.h - Layouts as products of digits ----------------*- C++ -*-===//
//
// In most register layouts each bit selects one bit of one coordinate. Such a
// layout is a list of digits, its factors, which can be regrouped for another
// shape or walked along a dimension.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_FACTORS_H
#define TILERING_LAYOUT_FACTORS_H

#include "tilering/Layout/Layout.h"

namespace tilering {

/// Returns the bits and the digits of a register layout, all as digits. Fails
/// if some bit changes several bits of the coordinates.
std::optional<llvm::SmallVector<PlacedDigit>> getFactors(const Layout &layout);

/// Returns a layout of `shape` in which each thread holds the elements that it
/// holds in `layout`, counting them in row-major order. Fails if there is none.
std::optional<Layout> reshapeLayout(const Layout &layout,
                                    llvm::ArrayRef<int64_t> shape);

/// Returns a layout of `shape`, of the same rank, that differs from `layout`
/// only in the registers that repeat its threads' pattern. Fails if an extent
/// is not a multiple of that pattern's.
std::optional<Layout> resizeLayout(const Layout &layout,
                                   llvm::ArrayRef<int64_t> shape);

/// How threads combine the elements along a dimension: by one factor after
/// another. Before each step, the registers of a thread fall into groups, each
/// with the total of the factors so far.
struct CombinePlan {
  struct Step {
    /// A digit of the registers or of the warps, or one bit of the lanes.
    PlacedDigit factor;
    /// The bits in which lanes with different totals differ.
    int64_t laneMask;
    /// Warps exchange totals through slots in memory, which from here on are
    /// ordered by group, by warp, and by the bits of `laneMask`.
    int64_t firstSlot;
  };

  llvm::SmallVector<Step> steps;
  int64_t numSlots = 0;
};

/// With `keepOrder`, each step joins neighbouring runs of elements, as a scan
/// needs. Otherwise the cheapest steps come first. `layout` must have factors.
CombinePlan planCombination(const Layout &layout, unsigned dim, bool keepOrder);

} // namespace tilering

#endif // TILERING_LAYOUT_FACTORS_H
