//===- Inputs.h - Kernel arguments from the command line --------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_INPUTS_H
#define TILERING_TOOLS_TILE_RUN_INPUTS_H

#include "Slice.h"

#include <variant>

namespace tilering {

struct ArrayInput {
  /// If it is smaller than the slice, it is the end of each dimension.
  HostArray data;
  /// What the kernel sees, if that is not just the data.
  std::optional<Slice> slice;
};

/// The bits of a scalar, or an array.
using Input = std::variant<uint64_t, ArrayInput>;

/// Reads one word for each argument: a number, the path of a .npy file, or a
/// shape such as "64x64xf16" that is filled with random data from `seed`. A
/// slice may follow a path or a shape, and "=" and smaller data a shape. The
/// inputs have the kinds of the arguments, and the types and ranks of those
/// that are not opaque.
llvm::Expected<std::vector<Input>>
parseInputs(llvm::ArrayRef<Argument> arguments,
            llvm::ArrayRef<std::string> words, uint64_t seed);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_INPUTS_H
