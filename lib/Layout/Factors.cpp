//===- Factors.cpp - Layouts as products of digits ------------------------===//

#include "tilering/Layout/Factors.h"

#include "tilering/Chip/Chip.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;

using Factors = SmallVector<PlacedDigit>;

std::optional<Factors> tilering::getFactors(const Layout &layout) {
  Factors factors;
  for (Axis axis : allAxes) {
    for (auto [bit, basis] : enumerate(layout.getBases(axis))) {
      PlacedDigit factor{{axis, 2, std::nullopt}, int64_t{1} << bit, 0};
      for (auto [dim, step] : enumerate(basis)) {
        if (step == 0)
          continue;
        if (factor.dim || !isPowerOf2_64(step))
          return std::nullopt;
        factor.dim = dim;
        factor.dimStride = step;
      }
      factors.push_back(factor);
    }
  }
  append_range(factors, layout.getDigits());
  return factors;
}

/// Removes the low part of `factor`, of the given radix, and returns it.
static PlacedDigit takeLow(PlacedDigit &factor, int64_t radix) {
  PlacedDigit low = factor;
  low.radix = radix;
  factor.radix /= radix;
  factor.axisStride *= radix;
  factor.dimStride *= radix;
  return low;
}

/// Returns true if `first` must come before `second` among a layout's digits.
/// Registers may be numbered in any order.
static bool precedes(const PlacedDigit &first, const PlacedDigit &second) {
  return (first.axis == second.axis && first.axis != Axis::Register &&
          first.axisStride < second.axisStride) ||
         (first.dim && first.dim == second.dim &&
          first.dimStride < second.dimStride);
}

/// The inverse of `getFactors`, up to the numbering of registers.
static std::optional<Layout> joinFactors(unsigned rank,
                                         const Factors &factors) {
  Factors bits, rest;
  for (PlacedDigit factor : factors) {
    if (factor.axis == Axis::Register && !factor.dim)
      continue;
    while (factor.radix % 2 == 0)
      bits.push_back(takeLow(factor, 2));
    if (factor.radix > 1)
      rest.push_back(factor);
  }

  // A bit is in the atom unless it must follow a digit.
  auto followsDigit = [&](const PlacedDigit &factor) {
    return any_of(rest, [&](auto &digit) { return precedes(digit, factor); });
  };
  while (any_of(bits, followsDigit)) {
    auto *bit = find_if(bits, followsDigit);
    rest.push_back(*bit);
    bits.erase(bit);
  }
  Coordinates atom(rank, 1);
  Bases bases;
  for (const PlacedDigit &bit : bits) {
    Coordinates &basis = bases[bit.axis].emplace_back(rank, 0);
    if (bit.dim) {
      basis[*bit.dim] = bit.dimStride;
      atom[*bit.dim] *= 2;
    }
  }

  SmallVector<Digit> digits;
  while (!rest.empty()) {
    auto *next = find_if_not(rest, followsDigit);
    if (next == rest.end() || next->axis == Axis::Lane)
      return std::nullopt;
    digits.push_back(*next);
    rest.erase(next);
  }
  return Layout(std::move(atom), std::move(bases), digits);
}

/// Returns the row-major strides of `shape`.
static Coordinates getStrides(ArrayRef<int64_t> shape) {
  Coordinates strides;
  for (size_t dim : seq(shape.size()))
    strides.push_back(product_of(shape.drop_front(dim + 1)));
  return strides;
}

std::optional<Layout> tilering::reshapeLayout(const Layout &layout,
                                              ArrayRef<int64_t> shape) {
  std::optional<Factors> factors = getFactors(layout);
  if (!factors)
    return std::nullopt;

  Coordinates oldStrides = getStrides(layout.getShape());
  Coordinates strides = getStrides(shape);
  Factors pieces;
  for (PlacedDigit factor : *factors) {
    if (!factor.dim) {
      pieces.push_back(factor);
      continue;
    }
    // Cut the factor wherever it crosses into another dimension.
    factor.dimStride *= oldStrides[*factor.dim];
    for (unsigned dim : reverse(seq<unsigned>(shape.size()))) {
      int64_t end =
          std::min(strides[dim] * shape[dim], factor.dimStride * factor.radix);
      if (end <= factor.dimStride)
        continue;
      if (end % factor.dimStride || factor.radix % (end / factor.dimStride) ||
          factor.dimStride % strides[dim])
        return std::nullopt;
      PlacedDigit &piece =
          pieces.emplace_back(takeLow(factor, end / factor.dimStride));
      piece.dim = dim;
      piece.dimStride /= strides[dim];
    }
  }
  return joinFactors(shape.size(), pieces);
}

std::optional<Layout> tilering::resizeLayout(const Layout &layout,
                                             ArrayRef<int64_t> shape) {
  std::optional<Factors> factors = getFactors(layout);
  if (!factors)
    return std::nullopt;

  for (unsigned dim : seq(layout.getRank())) {
    if (shape[dim] == layout.getShape()[dim])
      continue;
    int64_t pattern = 1;
    for (const PlacedDigit &factor : *factors)
      if (factor.dim == dim && factor.axis != Axis::Register)
        pattern = std::max(pattern, factor.dimStride * factor.radix);
    if (shape[dim] % pattern)
      return std::nullopt;
    erase_if(*factors, [&](const PlacedDigit &factor) {
      return factor.dim == dim && factor.dimStride >= pattern;
    });
    factors->push_back(
        {{Axis::Register, shape[dim] / pattern, dim}, 1, pattern});
  }
  return joinFactors(layout.getRank(), *factors);
}

CombinePlan tilering::planCombination(const Layout &layout, unsigned dim,
                                      bool keepOrder) {
  Factors factors =
      filter_to_vector(*getFactors(layout), [&](const PlacedDigit &factor) {
        return factor.dim == dim;
      });
  auto getRank = [&](const PlacedDigit &factor) {
    return std::pair(keepOrder ? Axis::Register : factor.axis,
                     factor.dimStride);
  };
  sort(factors, [&](const PlacedDigit &lhs, const PlacedDigit &rhs) {
    return getRank(lhs) < getRank(rhs);
  });

  CombinePlan plan;
  int64_t groups = layout.getSize(Axis::Register);
  int64_t laneMask = (threadsPerWarp - 1) & ~layout.getRepeatedBits(Axis::Lane);
  for (const PlacedDigit &factor : factors) {
    // Each exchange between warps costs a barrier, so neighbours share one.
    if (factor.axis == Axis::Warp && !plan.steps.empty()) {
      PlacedDigit &last = plan.steps.back().factor;
      if (last.axis == Axis::Warp &&
          last.axisStride * last.radix == factor.axisStride) {
        last.radix *= factor.radix;
        continue;
      }
    }
    plan.steps.push_back({factor, laneMask, plan.numSlots});
    if (factor.axis == Axis::Register)
      groups /= factor.radix;
    else if (factor.axis == Axis::Lane)
      laneMask &= ~factor.axisStride;
    else
      plan.numSlots += groups * layout.getSize(Axis::Warp)
                       << popcount<uint64_t>(laneMask);
  }
  return plan;
}
