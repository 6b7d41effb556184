//===- KernelDecoder.h - Turns syntax into a kernel -------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_INSTRUCTIONS_KERNELDECODER_H
#define TILERING_LIB_SIM_INSTRUCTIONS_KERNELDECODER_H

#include "Instructions/SymbolTable.h"

namespace tilering::sim {

/// Fails on anything in `entry`, or in what it calls, that the simulator does
/// not model.
llvm::Expected<Kernel> decodeKernel(const ptx::Module &module,
                                    const ptx::Function &entry,
                                    const GlobalAddresses &globals);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_INSTRUCTIONS_KERNELDECODER_H
