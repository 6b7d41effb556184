//===- DriverLoader.h - Finds the CUDA driver at run time -------*- C++ -*-===//

#ifndef TILERING_RUNTIME_DRIVERLOADER_H
#define TILERING_RUNTIME_DRIVERLOADER_H

#include "tilering/Runtime/Driver.h"

#include "llvm/Support/Error.h"

namespace tilering {

/// Fills a table from the library that the environment variable
/// `TILERING_DRIVER` names, or else from `libcuda.so.1`. The library stays
/// loaded until the process ends.
llvm::Expected<DriverTable> loadDriver();

} // namespace tilering

#endif // TILERING_RUNTIME_DRIVERLOADER_H
