//===- Statistics.h - Counts the work of each source line -------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_PROFILE_STATISTICS_H
#define TILERING_LIB_SIM_PROFILE_STATISTICS_H

#include "Machine/Launch.h"

namespace tilering::sim {

/// Prints a table to `os` when the launch ends.
void addStatistics(const Launch &launch, llvm::raw_ostream &os);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_PROFILE_STATISTICS_H
