//===- Verifier.h - The types of Tile IR ops --------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_VERIFIER_H
#define TILERING_LIB_TARGET_TILEIR_VERIFIER_H

#include "Cursor.h"
#include "Program.h"

namespace tilering::tileir {

/// Checks all that the translation relies on: the counts and the types of
/// operands, results and regions. Ops that it refuses are not checked.
std::optional<Fault> verify(const Kernel &kernel);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_VERIFIER_H
