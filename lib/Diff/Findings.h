//===- Findings.h - The differences of two kernels --------------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_FINDINGS_H
#define TILERING_LIB_DIFF_FINDINGS_H

#include "Rules.h"
#include "mlir/IR/Location.h"

#include <array>

namespace tilering::diff {

enum Side : uint8_t { Old, New };
inline constexpr std::array sides = {Old, New};
inline Side getOther(Side side) { return side == Old ? New : Old; }

template <typename T>
using Both = std::array<T, 2>;

/// What one side has where the kernels differ.
struct Remark {
  mlir::Location loc;
  std::string text;
};

struct Finding {
  Rule rule;
  Both<Remark> remarks;

  /// Takes the remark of `side` first.
  static Finding of(Rule rule, Side side, const Remark &own,
                    const Remark &other) {
    return {rule, {side == Old ? own : other, side == Old ? other : own}};
  }
};

using Findings = std::vector<Finding>;

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_FINDINGS_H
