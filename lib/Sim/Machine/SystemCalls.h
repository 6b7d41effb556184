//===- SystemCalls.h - Functions that the driver provides -------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_SYSTEMCALLS_H
#define TILERING_LIB_SIM_MACHINE_SYSTEMCALLS_H

#include "Machine/Warp.h"

namespace tilering::sim {

struct SystemCall {
  /// In bytes. There is at most one result.
  llvm::ArrayRef<uint64_t> resultSizes;
  llvm::ArrayRef<uint64_t> parameterSizes;
  llvm::Expected<uint64_t> (*run)(Warp &warp, unsigned lane,
                                  llvm::ArrayRef<uint64_t> arguments);
};

/// Returns null unless `name` is `vprintf` or `__assertfail`.
const SystemCall *findSystemCall(llvm::StringRef name);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_SYSTEMCALLS_H
