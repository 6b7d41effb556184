//===- CarriedWords.h - Narrow elements across steps ------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_CARRIEDWORDS_H
#define TILERING_LIB_CONVERSION_TILETONVVM_CARRIEDWORDS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilering {

/// Carries as one word the narrow values that `loop` carries only to pack them.
/// Each would otherwise take a register, and be unpacked and packed every step.
void carryWords(mlir::scf::ForOp loop);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_CARRIEDWORDS_H
