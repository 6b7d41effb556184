//===- Inputs.h - Kernel arguments from the command line --------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_INPUTS_H
#define TILERING_TOOLS_TILE_RUN_INPUTS_H

#include "HostArray.h"

#include <variant>

namespace tilering {

/// The bits of a scalar, or an array.
using Input = std::variant<uint64_t, HostArray>;

/// Reads one word for each argument: a number, the path of a .npy file, or a
/// shape such as "64x64xf16" that is filled with random data from `seed`. The
/// inputs have the kinds, types and ranks of the arguments.
llvm::Expected<std::vector<Input>>
parseInputs(llvm::ArrayRef<Argument> arguments,
            llvm::ArrayRef<std::string> words, uint64_t seed);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_INPUTS_H
