//===- Overlap.cpp - Whether strided arrays share bytes -------------------===//
//
// Both questions reduce to one: can a sum of strides, each taken a bounded
// number of times, reach a given distance?
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;

/// The most partial sums that one search tries.
static constexpr unsigned searchBudget = 1U << 16U;

namespace {
/// The multiples of `stride` from 0 to `count * stride`.
struct Term {
  int64_t getReach() const { return stride * count; }

  int64_t stride;
  int64_t count;
};
using Terms = SmallVector<Term, 8>;
} // namespace

static void sortByStride(Terms &terms) {
  llvm::sort(terms, [](Term lhs, Term rhs) { return lhs.stride < rhs.stride; });
}

static int64_t getReach(ArrayRef<Term> terms) {
  int64_t reach = 0;
  for (Term term : terms)
    reach += term.getReach();
  return reach;
}

/// Appends the dimensions of `array` that move its address, in bytes.
static void appendTerms(const ArgumentValue &array, Terms &terms) {
  for (auto [dimension, size, stride] : enumerate(array.sizes, array.strides))
    if (array.usesStride(dimension))
      terms.push_back({stride * getByteWidth(array.type), size - 1});
}

/// Sorts `terms` and joins neighbours whose sums form one progression without
/// gaps. Slices of one array then leave the search little to choose.
static Terms coalesce(Terms terms) {
  sortByStride(terms);
  Terms joined;
  for (Term term : terms) {
    if (term.getReach() == 0)
      continue;
    if (!joined.empty() && term.stride % joined.back().stride == 0 &&
        term.stride / joined.back().stride <= joined.back().count + 1)
      joined.back().count += term.getReach() / joined.back().stride;
    else
      joined.push_back(term);
  }
  return joined;
}

/// Tries each useful multiple of the largest stride, which is the last.
static Overlap searchSums(ArrayRef<Term> terms, int64_t distance,
                          unsigned &budget) {
  if (terms.empty())
    return distance == 0 ? Overlap::Yes : Overlap::No;
  auto [stride, count] = terms.consume_back();
  int64_t first = std::max<int64_t>(
      0, divideCeilSigned(distance - getReach(terms), stride));
  int64_t last = std::min(count, divideFloorSigned(distance, stride));
  for (int64_t times = first; times <= last; ++times) {
    if (budget == 0)
      return Overlap::Unknown;
    --budget;
    Overlap found = searchSums(terms, distance - (times * stride), budget);
    if (found != Overlap::No)
      return found;
  }
  return Overlap::No;
}

static Overlap canReach(const Terms &terms, int64_t distance) {
  unsigned budget = searchBudget;
  return searchSums(coalesce(terms), distance, budget);
}

Overlap tilering::findSelfOverlap(const ArgumentValue &array) {
  Terms dimensions;
  appendTerms(array, dimensions);
  sortByStride(dimensions);

  // Two elements meet if one or more steps along some dimension are undone by
  // steps in either direction along those with smaller strides.
  Terms bothWays;
  int64_t innerReach = 0;
  for (Term outer : dimensions) {
    if (outer.stride <= innerReach) {
      Terms terms = bothWays;
      terms.push_back({outer.stride, outer.count - 1});
      Overlap found = canReach(terms, innerReach - outer.stride);
      if (found != Overlap::No)
        return found;
    }
    bothWays.push_back({outer.stride, 2 * outer.count});
    innerReach += outer.getReach();
  }
  return Overlap::No;
}

Overlap tilering::findOverlap(const ArgumentValue &lhs,
                              const ArgumentValue &rhs) {
  uint64_t lhsEnd = lhs.bits + lhs.getSpanBytes();
  uint64_t rhsEnd = rhs.bits + rhs.getSpanBytes();
  if (lhs.isEmpty() || rhs.isEmpty() || lhsEnd <= rhs.bits ||
      rhsEnd <= lhs.bits)
    return Overlap::No;

  // Walk forward from the first byte of `lhs` and back from the last of `rhs`.
  Terms terms = {{1, getByteWidth(lhs.type) - 1},
                 {1, getByteWidth(rhs.type) - 1}};
  appendTerms(lhs, terms);
  appendTerms(rhs, terms);
  return canReach(terms, static_cast<int64_t>(rhsEnd - 1 - lhs.bits));
}
