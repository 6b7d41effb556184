//===- Constants.h - When two constants give the same code ------*- C++ -*-===//

#ifndef TILERING_PYTHON_RUNTIME_CONSTANTS_H
#define TILERING_PYTHON_RUNTIME_CONSTANTS_H

#include "Support.h"

namespace tilering::python {

/// Unlike `==`, tells apart 1, 1.0 and True, and 0.0 and -0.0, also in tuples,
/// and finds a NaN the same as itself.
bool isSameConstant(nb::handle lhs, nb::handle rhs);

/// Agrees with `isSameConstant`, and raises what Python's `hash` raises.
uint64_t hashConstant(nb::handle value);

inline uint64_t combineHashes(uint64_t seed, uint64_t value) {
  return (seed ^ value) * 0x9E37'79B9'7F4A'7C15;
}

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_CONSTANTS_H
