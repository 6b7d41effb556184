//===- Execute.h - Runs a kernel on inputs from the host --------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_EXECUTE_H
#define TILERING_TOOLS_TILE_RUN_EXECUTE_H

#include "Files.h"
#include "Inputs.h"
#include "tilering/Runtime/Device.h"
#include "tilering/Runtime/FunctionCode.h"

namespace tilering {

/// Copies `inputs` to `device`, launches a kernel of `bundle`, and returns
/// every array as the kernel left it. It does so `runs` times from the same
/// inputs, and results that differ are a `KernelFault`.
llvm::Expected<Outcome> execute(const Device &device, const Bundle &bundle,
                                const KernelManifest &manifest,
                                llvm::ArrayRef<Input> inputs,
                                std::optional<std::array<int64_t, 3>> grid,
                                unsigned runs);

/// The same for a host function.
llvm::Expected<Outcome> execute(const Device &device,
                                const TileRingFunctionCode &code,
                                const Signature &signature,
                                llvm::ArrayRef<Input> inputs, unsigned runs);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_EXECUTE_H
