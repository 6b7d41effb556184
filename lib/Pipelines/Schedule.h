//===- Schedule.h - The middle of the pipeline ------------------*- C++ -*-===//

#ifndef TILERING_LIB_PIPELINES_SCHEDULE_H
#define TILERING_LIB_PIPELINES_SCHEDULE_H

#include "mlir/Pass/PassManager.h"

namespace tilering {

/// Adds to a pass manager for kernels the steps from a prepared kernel to
/// offsets in shared memory. A trial leaves out the checks and the remarks.
void addSchedulePasses(mlir::OpPassManager &pm, bool isTrial, bool remarks);

} // namespace tilering

#endif // TILERING_LIB_PIPELINES_SCHEDULE_H
