//===- Printf.h - Text from the memory of a thread --------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_PRINTF_H
#define TILERING_LIB_SIM_MACHINE_PRINTF_H

#include "Machine/Warp.h"

namespace tilering::sim {

/// Reads from a generic `address` up to a NUL, or at most `maxSize` bytes. A
/// null address gives "(null)".
llvm::Expected<std::string> readString(Warp &warp, unsigned lane,
                                       uint64_t address,
                                       uint64_t maxSize = UINT64_MAX);

struct Printout {
  std::string text;
  unsigned numArguments = 0;
};

/// Formats as CUDA's `printf` does. The arguments lie one after the other, each
/// aligned to its size. A specifier that CUDA lacks is printed as it stands.
llvm::Expected<Printout> formatPrintf(Warp &warp, unsigned lane,
                                      uint64_t formatAddress,
                                      uint64_t argumentsAddress);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_PRINTF_H
