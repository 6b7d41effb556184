//===- Destinations.h - Where results are to be written ---------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_DESTINATIONS_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_DESTINATIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tilering::fusion {

/// Prepares a function whose ops are fused for upstream's bufferization, so
/// that results are written in place where they can be, and only there.
void arrangeDestinations(mlir::func::FuncOp function);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_DESTINATIONS_H
