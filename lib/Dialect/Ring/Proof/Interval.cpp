//===- Interval.cpp - Ranges of integers ----------------------------------===//

#include "Interval.h"

using namespace tilering::proof;

Interval Interval::meet(const Interval &other) const {
  return {!min || (other.min && *other.min > *min) ? other.min : min,
          !max || (other.max && *other.max < *max) ? other.max : max};
}

Interval Interval::hull(const Interval &other) const {
  return {min && (!other.min || *other.min < *min) ? other.min : min,
          max && (!other.max || *other.max > *max) ? other.max : max};
}

Interval Interval::operator+(const Interval &other) const {
  Interval sum;
  if (min && other.min)
    sum.min = *min + *other.min;
  if (max && other.max)
    sum.max = *max + *other.max;
  return sum;
}

Interval Interval::operator*(const Int &factor) const {
  assert(factor != 0 && "terms have no factor of zero");
  Interval product;
  if (min)
    (factor > 0 ? product.min : product.max) = *min * factor;
  if (max)
    (factor > 0 ? product.max : product.min) = *max * factor;
  return product;
}

Interval Interval::floorDiv(const Int &divisor) const {
  Interval quotient;
  if (min)
    quotient.min = llvm::floorDiv(*min, divisor);
  if (max)
    quotient.max = llvm::floorDiv(*max, divisor);
  return quotient;
}

Interval Interval::divideExactly(const Int &factor) const {
  if (factor < 0)
    return (*this * Int(-1)).divideExactly(-factor);
  Interval quotient = floorDiv(factor);
  if (min)
    quotient.min = llvm::ceilDiv(*min, factor);
  return quotient;
}
