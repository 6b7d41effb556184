//===- Addresses.h - How pointers are computed ------------------*- C++ -*-===//
//
// Front ends lower arrays to pointers, and these matchers see the arrays again.
// Their searches are short, and what they miss is still translated correctly.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_TARGET_TILEIR_ADDRESSES_H
#define TILERING_LIB_TARGET_TILEIR_ADDRESSES_H

#include "Program.h"

namespace tilering::tileir {

/// A scalar `value` or else a `constant`, which a tile may repeat and widen.
struct Uniform {
  const Value *value = nullptr;
  int64_t constant = 0;

  bool isParameter() const { return value && value->parameter; }
  bool operator==(const Uniform &) const = default;
};

/// Returns what `value` is made of by `assume` alone.
const Value *skipFacts(const Value *value);

/// A pointer, as `base` plus each `index` times its `stride`.
struct Address {
  struct Term {
    const Value *index;
    /// Nothing, if the index is not multiplied by one number.
    std::optional<Uniform> stride;
  };

  explicit Address(const Value *pointer);

  const Value *base;
  llvm::SmallVector<Term> terms;
};

struct Extents {
  llvm::SmallVector<Uniform> sizes, strides;

  bool operator==(const Extents &) const = default;
};

/// Returns the sizes and the strides that a `make_tensor_view` gives.
Extents getViewExtents(const Op &view);

/// An access through pointers that checks each index against a size, as one
/// does that indexes an array.
struct IndexedAccess {
  const Value *base;
  Extents extents;
  Values indices;
  /// What else the mask requires.
  Values conditions;
};

std::optional<IndexedAccess> matchIndexedAccess(const Op &access);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_ADDRESSES_H
