//===- Family.h - The register layouts that a tile can have -----*- C++ -*-===//

#ifndef TILERING_TEST_LAYOUT_FAMILY_H
#define TILERING_TEST_LAYOUT_FAMILY_H

#include "tilering/Layout/Layout.h"

#include <ostream>
#include <string>
#include <vector>

namespace tilering {

/// A tile and the warps that hold it.
struct Family {
  Coordinates shape;
  int64_t numWarps;

  /// Returns a name such as `16x80_on_4`.
  std::string getName() const;

  /// Returns, once each, the blocked layouts, the layouts of the operands and
  /// results of products, and what reductions leave of all these.
  std::vector<Layout> listLayouts() const;
};

/// Returns small tiles of even and odd extents on 1 to 12 warps.
std::vector<Family> listFamilies();

std::ostream &operator<<(std::ostream &stream, const Family &family);
std::ostream &operator<<(std::ostream &stream, const Layout &layout);

} // namespace tilering

#endif // TILERING_TEST_LAYOUT_FAMILY_H
