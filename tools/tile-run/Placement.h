//===- Placement.h - Where an array lies in its allocation ------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_PLACEMENT_H
#define TILERING_TOOLS_TILE_RUN_PLACEMENT_H

#include "Inputs.h"

namespace tilering {

/// The most bytes of a base, of which only the data has to fit the host.
inline constexpr uint64_t maxBaseBytes = uint64_t{16} << 30U;

struct Placement {
  /// What the kernel is given. Its address is an offset into the allocation.
  ArgumentValue value;
  /// Where the first element of the input's data lies.
  uint64_t dataOffset = 0;
  uint64_t allocationBytes = 0;
};

/// Lays out `input`. A plain array gets the static strides of `argument`; a
/// slice gets those that follow from its packed base, fitting or not.
llvm::Expected<Placement> placeArray(const Argument &argument,
                                     const ArrayInput &input);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_PLACEMENT_H
