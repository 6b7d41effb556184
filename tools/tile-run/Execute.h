//===- Execute.h - Runs a kernel on inputs from the host --------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_EXECUTE_H
#define TILERING_TOOLS_TILE_RUN_EXECUTE_H

#include "Files.h"
#include "Inputs.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

/// Copies `inputs` to `device`, launches a kernel of `bundle`, and returns
/// every array as the kernel left it. It does so `runs` times from the same
/// inputs, and results that differ are a `KernelFault`.
llvm::Expected<ArrayArguments>
execute(const Device &device, const Bundle &bundle,
        const KernelManifest &manifest, llvm::ArrayRef<Input> inputs,
        std::optional<std::array<int64_t, 3>> grid, unsigned runs);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_EXECUTE_H
