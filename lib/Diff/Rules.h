//===- Rules.h - The kinds of difference ------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_RULES_H
#define TILERING_LIB_DIFF_RULES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace tilering::diff {

enum class Class : uint8_t { MustMatch, Equivalent, Noise, KnownGap };

/// In the order of the table.
enum class Rule : uint8_t {
  LaunchHint,
  InnermostStride,
  Accumulator,
  StoreConversion,
  ProductOperands,
  TokenCount,
  Ordering,
  LoopStep,
  TileShape,
  Padding,
  Rounding,
  Grid,
  BlockSize,
  LostDivisibility,
  Assumption,
  Parameters,
  OtherHint,
  Computation,
  CeilDivision,
  MinMax,
  IndexSpace,
  FloorRemainder,
  AssumedValue,
  OpOrder,
  OperandOrder,
  Spelling,
  Folding,
  DeadCode,
  NeedlessBound,
  StridedView,
  DimensionFactor,
  WarpCount,
  DebugLocations,
};

struct RuleInfo {
  Rule rule;
  llvm::StringLiteral name;
  Class kind;
  /// In Markdown.
  llvm::StringLiteral summary;
};

llvm::ArrayRef<RuleInfo> getRules();

inline const RuleInfo &getInfo(Rule rule) {
  return getRules()[llvm::to_underlying(rule)];
}

/// Returns a name such as "must-match".
llvm::StringRef getName(Class kind);

/// Writes the table as a page of the manual.
void printRules(llvm::raw_ostream &os);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_RULES_H
