//===- Witness.h - Inputs that take a path ----------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_WITNESS_H
#define TILERING_LIB_DIALECT_RING_PROOF_WITNESS_H

#include "Facts.h"

namespace tilering::proof {

struct Witness {
  /// Solves `facts` in integers. `readsAreFree` says that what is read from
  /// changing memory has nothing to do with the other inputs.
  static Witness find(const Facts &facts, llvm::ArrayRef<Term> choices,
                      bool readsAreFree);

  enum Outcome : uint8_t { Unknown, Impossible, Found };
  Outcome outcome = Unknown;
  /// Such as "'n' is 1", for each input in the `choices`.
  llvm::SmallVector<std::string> inputs;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_WITNESS_H
