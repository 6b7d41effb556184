//===- Steps.h - The integer program of a variant ---------------*- C++ -*-===//

#ifndef TILERING_LIB_RUNTIME_STEPS_H
#define TILERING_LIB_RUNTIME_STEPS_H

#include "tilering/Runtime/ArgumentValue.h"

namespace tilering {

/// Appends the value of each step to `results`, up to the first that overflows
/// or divides by zero.
llvm::Error evaluateSteps(llvm::ArrayRef<Step> steps,
                          llvm::ArrayRef<Argument> arguments,
                          llvm::ArrayRef<ArgumentValue> values,
                          unsigned smCount, const GivenGrid &grid,
                          llvm::SmallVectorImpl<int64_t> &results);

/// Spells a step out for a message, such as "ceil_div(size(A, 0), 128)".
std::string describeStep(llvm::ArrayRef<Step> steps,
                         llvm::ArrayRef<Argument> arguments, size_t position);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_STEPS_H
