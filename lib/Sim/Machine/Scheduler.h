//===- Scheduler.h - Decides what runs next ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_SCHEDULER_H
#define TILERING_LIB_SIM_MACHINE_SCHEDULER_H

#include "Machine/Launch.h"

namespace tilering::sim {

/// Runs the clusters of a grid one after the other, up to the first fault.
llvm::Error runGrid(const Launch &launch);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_SCHEDULER_H
