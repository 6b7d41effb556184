//===- RegisterLayouts.cpp - Tiles spread over threads --------------------===//

#include "tilering/Layout/RegisterLayouts.h"

#include "tilering/Chip/Chip.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace llvm;
using namespace tilering;

Layout tilering::getBlockedLayout(ArrayRef<int64_t> shape,
                                  ArrayRef<int64_t> order, int64_t numWarps,
                                  int64_t maxRun) {
  Coordinates left(shape);
  int64_t elements = product_of(shape);
  int64_t perThread = elements / std::gcd(elements, numWarps * threadsPerWarp);
  int64_t run = std::gcd(std::gcd(maxRun, left[order.front()]), perThread);
  left[order.front()] /= run;

  SmallVector<Digit> digits = {{Axis::Register, run, order.front()}};
  auto spread = [&](Axis axis, int64_t count) {
    for (int64_t dim : order) {
      int64_t radix = std::gcd(count, left[dim]);
      digits.push_back({axis, radix, dim});
      left[dim] /= radix;
      count /= radix;
    }
    digits.push_back({axis, count, std::nullopt});
  };
  spread(Axis::Lane, threadsPerWarp);
  spread(Axis::Warp, numWarps);
  for (int64_t dim : order)
    digits.push_back({Axis::Register, left[dim], dim});
  return Layout(Coordinates(shape.size(), 1), {}, digits);
}

/// Returns a layout whose atom is the unit of all fragments: a lane holds `run`
/// neighbours along `runDim`, four lanes make a line, and the eight groups of
/// four lanes make the lines.
static Layout tileFragment(unsigned runDim, int64_t run,
                           ArrayRef<Digit> outerDigits) {
  SmallVector<Digit> digits = {{Axis::Register, run, runDim},
                               {Axis::Lane, 4, runDim},
                               {Axis::Lane, 8, 1 - runDim}};
  append_range(digits, outerDigits);
  return Layout({1, 1}, {}, digits);
}

/// The elements of an operand in one register of 32 bits.
static int64_t getPacking(int64_t elementBytes) { return 4 / elementBytes; }

WarpMmaTiling::WarpMmaTiling(int64_t m, int64_t n, int64_t numWarps,
                             Share share) {
  int64_t tilesM = m / instructionM, tilesN = n / instructionN;
  // Keep as many warps busy as possible. The share decides among equals.
  auto cost = [&](int64_t alongM, int64_t alongN) {
    return std::pair(-alongM * alongN,
                     share == Share::Rows ? alongN : m / alongM + n / alongN);
  };
  for (int64_t alongM : seq_inclusive<int64_t>(1, numWarps)) {
    if (numWarps % alongM || tilesM % alongM)
      continue;
    int64_t alongN = std::gcd(numWarps / alongM, tilesN);
    if (cost(alongM, alongN) < cost(warpsM, warpsN))
      std::tie(warpsM, warpsN) = std::pair(alongM, alongN);
  }
  copies = numWarps / (warpsM * warpsN);
  stepsM = tilesM / warpsM;
  stepsN = tilesN / warpsN;
}

Layout WarpMmaTiling::getAccumulator() const {
  return tileFragment(/*runDim=*/1, /*run=*/2,
                      {{Axis::Register, 2, 0},
                       {Axis::Register, stepsN, 1},
                       {Axis::Register, stepsM, 0},
                       {Axis::Warp, warpsN, 1},
                       {Axis::Warp, warpsM, 0},
                       {Axis::Warp, copies, std::nullopt}});
}

Layout WarpMmaTiling::getLhs(int64_t k, int64_t elementBytes) const {
  return tileFragment(
      /*runDim=*/1, getPacking(elementBytes),
      {{Axis::Register, 2, 0},
       {Axis::Register, 2, 1},
       {Axis::Register, stepsM, 0},
       {Axis::Register, k * elementBytes / instructionKBytes, 1},
       {Axis::Warp, warpsN, std::nullopt},
       {Axis::Warp, warpsM, 0},
       {Axis::Warp, copies, std::nullopt}});
}

Layout WarpMmaTiling::getRhs(int64_t k, int64_t elementBytes) const {
  return tileFragment(
      /*runDim=*/0, getPacking(elementBytes),
      {{Axis::Register, 2, 0},
       {Axis::Register, stepsN, 1},
       {Axis::Register, k * elementBytes / instructionKBytes, 0},
       {Axis::Warp, warpsN, 1},
       {Axis::Warp, warpsM * copies, std::nullopt}});
}

WarpgroupMmaTiling::WarpgroupMmaTiling(int64_t m, int64_t n, int64_t numWarps,
                                       int64_t granuleN)
    : granuleN(granuleN) {
  constexpr int64_t maxInstructionN = 256;
  // Cutting along M first keeps the instructions wide.
  int64_t numGroups = numWarps / warpsPerWarpgroup;
  groupsM = std::gcd(numGroups, m / instructionM);
  groupsN = std::gcd(numGroups / groupsM, n / granuleN);
  copies = numGroups / (groupsM * groupsN);
  stepsM = m / instructionM / groupsM;
  columnsPerGroup = n / groupsN;
  instructionN = maxInstructionN;
  while (columnsPerGroup % instructionN || instructionN % granuleN)
    --instructionN;
}

Layout WarpgroupMmaTiling::getAccumulator() const {
  return tileFragment(/*runDim=*/1, /*run=*/2,
                      {{Axis::Register, 2, 0},
                       {Axis::Register, columnsPerGroup / 8, 1},
                       {Axis::Warp, warpsPerWarpgroup, 0},
                       {Axis::Register, stepsM, 0},
                       {Axis::Warp, groupsM, 0},
                       {Axis::Warp, groupsN, 1},
                       {Axis::Warp, copies, std::nullopt}});
}

Layout WarpgroupMmaTiling::getLhs(int64_t k, int64_t elementBytes) const {
  return tileFragment(
      /*runDim=*/1, getPacking(elementBytes),
      {{Axis::Register, 2, 0},
       {Axis::Register, 2 * k * elementBytes / instructionKBytes, 1},
       {Axis::Warp, warpsPerWarpgroup, 0},
       {Axis::Register, stepsM, 0},
       {Axis::Warp, groupsM, 0},
       {Axis::Warp, groupsN * copies, std::nullopt}});
}
