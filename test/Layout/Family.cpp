//===- Family.cpp - The register layouts that a tile can have -------------===//

#include "Family.h"
#include "tilering/Layout/RegisterLayouts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tilering;

std::string Family::getName() const {
  return llvm::formatv("{0:$[x]}_on_{1}", llvm::iterator_range(shape),
                       numWarps);
}

static void addProductLayouts(int64_t rows, int64_t columns, int64_t numWarps,
                              std::vector<Layout> &layouts) {
  using enum WarpMmaTiling::Share;
  constexpr int64_t otherExtent = 32;
  auto isDepth = [](int64_t k, int64_t bytes) {
    return k * bytes % instructionKBytes == 0;
  };
  for (WarpMmaTiling::Share share : {Square, Rows}) {
    if (rows % 16 == 0 && columns % 8 == 0)
      layouts.push_back(
          WarpMmaTiling(rows, columns, numWarps, share).getAccumulator());
    for (int64_t bytes : {1, 2, 4}) {
      if (rows % 16 == 0 && isDepth(columns, bytes))
        layouts.push_back(WarpMmaTiling(rows, otherExtent, numWarps, share)
                              .getLhs(columns, bytes));
      if (columns % 8 == 0 && isDepth(rows, bytes))
        layouts.push_back(WarpMmaTiling(otherExtent, columns, numWarps, share)
                              .getRhs(rows, bytes));
    }
  }

  if (rows % 64 || columns % 8 || numWarps % 4)
    return;
  WarpgroupMmaTiling tiling(rows, columns, numWarps, /*granuleN=*/8);
  layouts.push_back(tiling.getAccumulator());
  for (int64_t bytes : {1, 2, 4})
    if (isDepth(columns, bytes))
      layouts.push_back(tiling.getLhs(columns, bytes));
}

/// Adds what is left of `rows` by `columns` when only `dim` stays.
static void addSlices(int64_t rows, int64_t columns, int64_t dim,
                      int64_t numWarps, std::vector<Layout> &layouts) {
  for (const Layout &whole : Family{{rows, columns}, numWarps}.listLayouts())
    layouts.push_back(whole.select(dim).dropRepeatedRegisters());
}

std::vector<Layout> Family::listLayouts() const {
  std::vector<Layout> layouts;
  auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  do {
    for (int64_t run : {1, 4, 16})
      layouts.push_back(getBlockedLayout(shape, order, numWarps, run));
  } while (std::ranges::next_permutation(order).found);

  if (shape.size() == 2)
    addProductLayouts(shape[0], shape[1], numWarps, layouts);
  if (shape.size() == 1) {
    addSlices(shape[0], 32, /*dim=*/0, numWarps, layouts);
    addSlices(64, shape[0], /*dim=*/1, numWarps, layouts);
  }

  std::vector<Layout> distinct;
  for (Layout &layout : layouts)
    if (!llvm::is_contained(distinct, layout))
      distinct.push_back(std::move(layout));
  return distinct;
}

std::vector<Family> tilering::listFamilies() {
  return {{{1}, 4},      {{24}, 2},     {{64}, 4},       {{80}, 1},
          {{96}, 6},     {{112}, 7},    {{192}, 12},     {{3, 5}, 2},
          {{2, 4}, 4},   {{7, 96}, 3},  {{16, 8}, 1},    {{16, 8}, 11},
          {{16, 24}, 9}, {{16, 80}, 5}, {{16, 112}, 1},  {{16, 192}, 2},
          {{32, 32}, 1}, {{48, 16}, 3}, {{80, 8}, 10},   {{64, 24}, 12},
          {{64, 32}, 4}, {{64, 16}, 8}, {{3, 4, 24}, 3}, {{4, 8, 16}, 2}};
}

std::ostream &tilering::operator<<(std::ostream &stream, const Family &family) {
  return stream << family.getName();
}

std::ostream &tilering::operator<<(std::ostream &stream, const Layout &layout) {
  constexpr PerAxis<const char *> names = {
      {"registers", "lanes", "warps", "offsets"}};
  for (Axis axis : allAxes) {
    if (!layout.getBases(axis).empty())
      stream << ' ' << names[axis] << ' ';
    for (const Coordinates &basis : layout.getBases(axis))
      stream << llvm::formatv("({0})", llvm::iterator_range(basis)).str();
  }
  for (const Digit &digit : layout.getDigits()) {
    stream << ", " << digit.radix << ' ' << names[digit.axis];
    if (digit.dim)
      stream << " along " << *digit.dim;
  }
  return stream;
}
