//===- TensorMapRules.h - What a tensor map can describe --------*- C++ -*-===//
//
// The driver answers every broken rule with the same "invalid argument", so its
// rules are checked here first.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_RUNTIME_TENSORMAPRULES_H
#define TILERING_LIB_RUNTIME_TENSORMAPRULES_H

#include "tilering/Runtime/ArgumentValue.h"

namespace tilering {

inline constexpr size_t maxMapRank = 5;
inline constexpr int64_t maxMapSize = int64_t{1} << 32;
/// Addresses, strides and the rows of a box come in units of this many bytes.
inline constexpr int64_t mapGranule = 16;
inline constexpr int64_t maxMapStrideBytes = (int64_t{1} << 40) - mapGranule;

/// Checks the rules that hold or fail for every value of `argument` alike.
llvm::Error verifyRecipe(const TensorMapRecipe &recipe,
                         const Argument &argument);

/// Checks the remaining rules.
llvm::Error checkMappable(const TensorMapRecipe &recipe,
                          const ArgumentValue &array);

/// Returns the least size of an image along `axis`, which is 0 for W, that
/// leaves a pixel between the corners of an im2col map.
int64_t getMinImageSize(const TensorMapRecipe &recipe, size_t axis);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_TENSORMAPRULES_H
