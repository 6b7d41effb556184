//===- Deadlock.h - Says who waits for what ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_DEADLOCK_H
#define TILERING_LIB_SIM_MACHINE_DEADLOCK_H

#include "Machine/Cluster.h"

namespace tilering::sim {

llvm::Error reportDeadlock(Cluster &cluster);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_DEADLOCK_H
