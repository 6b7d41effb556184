//===- Lattice.cpp - Integer combinations of vectors ----------------------===//

#include "Lattice.h"

using namespace tilering::proof;

static void subtract(Lattice::Vector &from, const Lattice::Vector &vector,
                     const Int &times) {
  for (const auto &[row, entry] : vector)
    if ((from[row] -= entry * times) == 0)
      from.erase(row);
}

bool Lattice::add(Vector vector) {
  std::erase_if(vector, [](const auto &entry) { return entry.second == 0; });
  bool hasGrown = false;
  // Euclid's algorithm on the first entries, with whole vectors.
  while (!vector.empty()) {
    unsigned row = vector.begin()->first;
    Vector &pivot = basis[row];
    if (!pivot.empty())
      subtract(vector, pivot, vector[row] / pivot[row]);
    if (vector.contains(row)) {
      std::swap(vector, pivot);
      hasGrown = true;
    }
  }
  return hasGrown;
}
