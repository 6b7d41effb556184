//===- Parameters.h - Which parameters make up an array ---------*- C++ -*-===//
//
// A kernel of Tile IR takes only pointers and scalars, but TMA and the checks
// of a launch need arrays.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_TARGET_TILEIR_PARAMETERS_H
#define TILERING_LIB_TARGET_TILEIR_PARAMETERS_H

#include "Addresses.h"

namespace tilering::tileir {

/// What a pointer among a kernel's parameters points to.
struct ArrayParameter {
  enum Kind : uint8_t {
    /// Its sizes and then its strides are the parameters that follow. They
    /// become part of the one argument.
    Described,
    /// A tensor view takes them from constants and other parameters, which
    /// stay.
    Viewed,
    /// Nothing gives its shape, so it is a vector of any length.
    Plain,
  };

  Kind kind = Plain;
  Extents extents;
  /// In bytes, if the kernel assumes one.
  uint64_t alignment = 0;
};

/// Returns an entry for each parameter of `kernel`, which is empty unless that
/// is a pointer.
std::vector<std::optional<ArrayParameter>> findArrays(const Kernel &kernel);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_PARAMETERS_H
