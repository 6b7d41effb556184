//===- Banks.h - A model of the banks of shared memory ----------*- C++ -*-===//

#ifndef TILERING_TEST_LAYOUT_BANKS_H
#define TILERING_TEST_LAYOUT_BANKS_H

#include "tilering/Layout/SharedAccess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace tilering {

/// Returns the offset in `shared` that a thread supplies to an instruction.
inline int64_t getPointer(const SharedAccess &plan, const Layout &shared,
                          int64_t instruction, int64_t lane, int64_t warp) {
  auto [anchor, offset] = plan.addresses[instruction];
  Coordinates element = plan.pointers.apply({{anchor, lane, warp}});
  return shared.locate(element)[Axis::Offset] + offset;
}

/// Returns the most words that one bank must serve at once. The 32 banks are 4
/// bytes wide, and lanes are served 128 bytes at a time.
inline size_t getConflictDegree(const SharedAccess &plan, const Layout &shared,
                                int64_t elementBytes) {
  int64_t bytes =
      plan.kind == SharedAccess::Kind::Vector ? plan.width * elementBytes : 16;
  int64_t lanes = std::min<int64_t>(128 / bytes, 32);
  size_t degree = 0;
  auto serve = [&](int64_t instruction, int64_t firstLane, int64_t warp) {
    std::array<llvm::SmallVector<int64_t>, 32> banks;
    for (int64_t lane : llvm::seq(firstLane, firstLane + lanes)) {
      int64_t start =
          getPointer(plan, shared, instruction, lane, warp) * elementBytes;
      for (int64_t word = start / 4; word * 4 < start + bytes; ++word) {
        auto &bank = banks[word % 32];
        if (!llvm::is_contained(bank, word))
          bank.push_back(word);
        degree = std::max(degree, bank.size());
      }
    }
  };
  for (int64_t instruction : llvm::seq(std::ssize(plan.addresses)))
    for (int64_t warp : llvm::seq(plan.pointers.getSize(Axis::Warp)))
      for (int64_t firstLane = 0; firstLane < 32; firstLane += lanes)
        serve(instruction, firstLane, warp);
  return degree;
}

} // namespace tilering

#endif // TILERING_TEST_LAYOUT_BANKS_H
