//===- Lattice.h - Integer combinations of vectors --------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_LATTICE_H
#define TILERING_LIB_DIALECT_RING_PROOF_LATTICE_H

#include "Interval.h"
#include "llvm/ADT/SmallVector.h"

#include <map>

namespace tilering::proof {

/// All sums of integer multiples of some vectors. It can say that two counters
/// stay equal, that one runs twice as fast, or that one is always odd.
class Lattice {
public:
  /// Entries that are left out are zero.
  using Vector = std::map<unsigned, Int>;

  /// Adds a generator. Returns false if the lattice held it already.
  bool add(Vector vector);

  /// A basis in echelon form, by the first entry of each vector.
  const std::map<unsigned, Vector> &getBasis() const { return basis; }

private:
  std::map<unsigned, Vector> basis;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_LATTICE_H
