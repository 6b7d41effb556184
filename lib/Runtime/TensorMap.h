//===- TensorMap.h - Tensor maps, encoded on the host -----------*- C++ -*-===//
//
// The driver answers every broken rule with the same "invalid argument", so its
// rules are checked here first.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_RUNTIME_TENSORMAP_H
#define TILERING_LIB_RUNTIME_TENSORMAP_H

#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

/// The size and alignment of the memory behind the map of an empty array.
inline constexpr unsigned placeholderBytes = 128;

/// Checks the rules that hold or fail for every value of `argument` alike.
llvm::Error verifyRecipe(const TensorMapRecipe &recipe,
                         const Argument &argument);

/// Checks the remaining rules.
llvm::Error checkMappable(const TensorMapRecipe &recipe,
                          const ArgumentValue &array);

/// Encodes a map that has passed both checks, in the current context. A map
/// cannot be empty, so that of an empty array covers one element at
/// `placeholder` instead.
llvm::Error encodeTensorMap(const Device &device, const TensorMapRecipe &recipe,
                            const ArgumentValue &array, CUdeviceptr placeholder,
                            CUtensorMap &map);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_TENSORMAP_H
