//===- Enumerate.h - All positions and elements of a layout -----*- C++ -*-===//

#ifndef TILERING_TEST_LAYOUT_ENUMERATE_H
#define TILERING_TEST_LAYOUT_ENUMERATE_H

#include "tilering/Layout/Layout.h"

#include "llvm/ADT/Sequence.h"

#include <vector>

namespace tilering {

inline std::vector<Position> listPositions(const Layout &layout) {
  std::vector<Position> positions;
  for (int64_t offset : llvm::seq(layout.getSize(Axis::Offset)))
    for (int64_t warp : llvm::seq(layout.getSize(Axis::Warp)))
      for (int64_t lane : llvm::seq(layout.getSize(Axis::Lane)))
        for (int64_t reg : llvm::seq(layout.getSize(Axis::Register)))
          positions.push_back({{reg, lane, warp, offset}});
  return positions;
}

inline std::vector<Coordinates> listElements(llvm::ArrayRef<int64_t> shape) {
  std::vector<Coordinates> elements(1);
  for (int64_t extent : shape)
    for (const Coordinates &prefix : std::exchange(elements, {}))
      for (int64_t index : llvm::seq(extent))
        elements.emplace_back(prefix).push_back(index);
  return elements;
}

} // namespace tilering

#endif // TILERING_TEST_LAYOUT_ENUMERATE_H
