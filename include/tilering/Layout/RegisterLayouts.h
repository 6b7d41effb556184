//===- RegisterLayouts.h - Tiles spread over threads ------------*- C++ -*-===//
//
// The layouts that the tensor cores dictate, and the one that suits memory.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LAYOUT_REGISTERLAYOUTS_H
#define TILERING_LAYOUT_REGISTERLAYOUTS_H

#include "tilering/Layout/Layout.h"

namespace tilering {

/// Returns a layout of `shape` over `numWarps` warps in which neighbouring
/// lanes hold neighbouring elements. `order` lists the dimensions, innermost
/// first. Threads for which the extents leave no share repeat others. Each
/// holds runs of up to `maxRun` elements, a power of two, where that idles
/// none.
Layout getBlockedLayout(llvm::ArrayRef<int64_t> shape,
                        llvm::ArrayRef<int64_t> order, int64_t numWarps,
                        int64_t maxRun = 1);

/// The bytes along K of an operand of any one matrix instruction.
inline constexpr int64_t instructionKBytes = 32;

/// How a product of `m` by `n` results is divided among warps that each issue
/// `mma.sync.m16n8`.
class WarpMmaTiling {
public:
  static constexpr int64_t instructionM = 16;
  static constexpr int64_t instructionN = 8;

  /// What each warp gets: the squarest share, which loads the fewest operand
  /// elements, or whole rows, which can be reduced or multiplied again in
  /// place.
  enum class Share { Square, Rows };

  /// The extents must be multiples of the instruction's.
  WarpMmaTiling(int64_t m, int64_t n, int64_t numWarps,
                Share share = Share::Square);

  /// The instructions that each warp issues along M and along N.
  int64_t getStepsM() const { return stepsM; }
  int64_t getStepsN() const { return stepsN; }

  /// Registers hold one fragment after another: N fastest, then M, then K.
  Layout getAccumulator() const;
  Layout getLhs(int64_t k, int64_t elementBytes) const;
  Layout getRhs(int64_t k, int64_t elementBytes) const;

private:
  int64_t warpsM = 1, warpsN = 1, copies = 1;
  int64_t stepsM = 1, stepsN = 1;
};

/// How a product of `m` by `n` results is divided among warpgroups that each
/// issue `wgmma.m64nN`.
class WarpgroupMmaTiling {
public:
  static constexpr int64_t instructionM = 64;

  /// `m` must be a multiple of the instruction's, and `numWarps` of four. N is
  /// cut only at multiples of `granuleN`, a multiple of 8 that divides `n`.
  WarpgroupMmaTiling(int64_t m, int64_t n, int64_t numWarps, int64_t granuleN);

  /// The widest instruction that divides a warpgroup's columns.
  int64_t getInstructionN() const { return instructionN; }
  int64_t getColumnsPerGroup() const { return columnsPerGroup; }
  int64_t getGranuleN() const { return granuleN; }

  /// Registers hold the results of one instruction after another.
  Layout getAccumulator() const;

  /// Registers hold one fragment after another: K fastest, then M.
  Layout getLhs(int64_t k, int64_t elementBytes) const;

private:
  int64_t granuleN, groupsM, groupsN, copies;
  int64_t stepsM, columnsPerGroup, instructionN;
};

} // namespace tilering

#endif // TILERING_LAYOUT_REGISTERLAYOUTS_H
