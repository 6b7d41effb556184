//===- TensorMap.h - Tensor maps, encoded on the host -----------*- C++ -*-===//

#ifndef TILERING_LIB_RUNTIME_TENSORMAP_H
#define TILERING_LIB_RUNTIME_TENSORMAP_H

#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

/// The size and alignment of the memory behind the map of an empty array.
inline constexpr unsigned placeholderBytes = 128;

/// Enqueues filling `placeholder` with what `recipe` reads outside an array, in
/// the current context.
llvm::Error fillPlaceholder(const Device &device, const TensorMapRecipe &recipe,
                            CUdeviceptr placeholder, CUstream stream);

/// Encodes a map that has passed the checks of TensorMapRules.h, in the current
/// context. A map cannot be empty, so that of an empty array covers one element
/// at `placeholder` instead.
llvm::Error encodeTensorMap(const Device &device, const TensorMapRecipe &recipe,
                            const ArgumentValue &array, CUdeviceptr placeholder,
                            CUtensorMap &map);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_TENSORMAP_H
