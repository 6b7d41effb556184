//===- Constants.cpp - When two constants give the same code --------------===//

#include "Constants.h"

#include <bit>

using namespace tilering;
using namespace tilering::python;

/// Tuples that nest deeper are left to Python, which guards its own recursion.
static constexpr unsigned maxDepth = 32;

static uint64_t getBits(nb::handle number) {
  return std::bit_cast<uint64_t>(PyFloat_AsDouble(number.ptr()));
}

static bool isSame(nb::handle lhs, nb::handle rhs, unsigned depth) {
  if (lhs.is(rhs))
    return true;
  if (!lhs.type().is(rhs.type()))
    return false;
  if (PyLong_CheckExact(lhs.ptr()) || PyUnicode_CheckExact(lhs.ptr()))
    return lhs.equal(rhs);
  if (PyFloat_CheckExact(lhs.ptr()))
    return getBits(lhs) == getBits(rhs);
  // Only its spelling shows the types inside any other object.
  if (!PyTuple_CheckExact(lhs.ptr()) || depth == maxDepth)
    return lhs.equal(rhs) && nb::repr(lhs).equal(nb::repr(rhs));

  auto left = nb::borrow<nb::tuple>(lhs), right = nb::borrow<nb::tuple>(rhs);
  if (left.size() != right.size())
    return false;
  for (size_t position = 0; position < left.size(); ++position)
    if (!isSame(left[position], right[position], depth + 1))
      return false;
  return true;
}

static uint64_t getHash(nb::handle value, unsigned depth) {
  if (PyFloat_CheckExact(value.ptr()))
    return getBits(value);
  if (!PyTuple_CheckExact(value.ptr()) || depth == maxDepth)
    return nb::hash(value);
  uint64_t hash = 0;
  for (nb::handle item : nb::borrow<nb::tuple>(value))
    hash = combineHashes(hash, getHash(item, depth + 1));
  return hash;
}

bool python::isSameConstant(nb::handle lhs, nb::handle rhs) {
  return isSame(lhs, rhs, 0);
}

uint64_t python::hashConstant(nb::handle value) { return getHash(value, 0); }
