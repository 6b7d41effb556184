//===- LaunchChecks.h - What must hold before a launch ----------*- C++ -*-===//

#ifndef TILERING_LIB_RUNTIME_LAUNCHCHECKS_H
#define TILERING_LIB_RUNTIME_LAUNCHCHECKS_H

#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

using StepValues = llvm::SmallVector<int64_t, 128>;

/// Checks `values` against the signature of a kernel. Every other check, and
/// the evaluation of steps, relies on this one.
llvm::Error checkArguments(llvm::ArrayRef<Argument> arguments,
                           llvm::ArrayRef<ArgumentValue> values);

/// Checks that `array` is packed in row-major order, as it must be for
/// `reason`.
llvm::Error checkPacked(const ArgumentValue &array, llvm::StringRef reason);

/// Whether the alignments, sizes and strides are as `variant` assumes. This
/// part of `matchVariant` is quick, since it words no reason.
bool suitsLayouts(const Variant &variant, llvm::ArrayRef<ArgumentValue> values);

/// Returns the values of the steps of `variant` if it may run on `values`, or
/// else the first reason why not.
llvm::Expected<StepValues> matchVariant(const Variant &variant,
                                        llvm::ArrayRef<Argument> arguments,
                                        llvm::ArrayRef<ArgumentValue> values,
                                        const GivenGrid &grid,
                                        const DeviceInfo &device);

/// Checks a grid, which may be empty, against the hardware's limits.
llvm::Error checkGrid(const std::array<int64_t, 3> &grid,
                      const std::array<unsigned, 3> &cluster);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_LAUNCHCHECKS_H
