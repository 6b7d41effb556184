//===- Trace.h - A timeline of roles and stages -----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_PROFILE_TRACE_H
#define TILERING_LIB_SIM_PROFILE_TRACE_H

#include "Machine/Launch.h"

namespace tilering::sim {

/// Writes one JSON array of Chrome's trace events to `os`, as the launch runs.
void addTrace(const Launch &launch, llvm::raw_ostream &os);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_PROFILE_TRACE_H
