//===- Enumerate.h - Building and enumerating layouts -----------*- C++ -*-===//

#ifndef TILERING_TEST_LAYOUT_ENUMERATE_H
#define TILERING_TEST_LAYOUT_ENUMERATE_H

#include "tilering/Layout/Layout.h"

#include "llvm/ADT/Sequence.h"

#include <map>
#include <set>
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

inline Bases makeBases(llvm::ArrayRef<Coordinates> registers,
                       llvm::ArrayRef<Coordinates> lanes = {}) {
  Bases bases;
  bases[Axis::Register].assign(registers);
  bases[Axis::Lane].assign(lanes);
  return bases;
}

/// Returns the elements that each thread holds, by lane and warp.
inline auto listShares(const Layout &layout) {
  std::map<std::pair<int64_t, int64_t>, std::set<Coordinates>> shares;
  for (const Position &position : listPositions(layout))
    shares[{position[Axis::Lane], position[Axis::Warp]}].insert(
        layout.apply(position));
  return shares;
}

} // namespace tilering

#endif // TILERING_TEST_LAYOUT_ENUMERATE_H
