//===- FactorsTest.cpp - Regrouping and walking factors, by enumeration ---===//

#include "tilering/Layout/Factors.h"
#include "Enumerate.h"
#include "Family.h"
#include "tilering/Layout/RegisterLayouts.h"

#include "gmock/gmock.h"

using namespace tilering;
using enum Axis;
using testing::ElementsAre;

namespace {
struct FactorsTest : testing::TestWithParam<Family> {
  const Coordinates &shape = GetParam().shape;
  std::vector<Layout> layouts = GetParam().listLayouts();
};
} // namespace

INSTANTIATE_TEST_SUITE_P(Tiles, FactorsTest, testing::ValuesIn(listFamilies()),
                         [](const auto &info) { return info.param.getName(); });

static int64_t getDigit(const Position &position, const PlacedDigit &factor) {
  return position[factor.axis] / factor.axisStride % factor.radix;
}

TEST_P(FactorsTest, AddUpToTheElement) {
  for (const Layout &layout : layouts) {
    SCOPED_TRACE(layout);
    auto factors = getFactors(layout);
    ASSERT_TRUE(factors);
    for (const Position &position : listPositions(layout)) {
      Coordinates element(layout.getRank(), 0);
      for (const PlacedDigit &factor : *factors)
        if (factor.dim)
          element[*factor.dim] += getDigit(position, factor) * factor.dimStride;
      ASSERT_EQ(element, layout.apply(position));
    }
  }
}

TEST(GetFactorsTest, FailsIfABitChangesSeveral) {
  for (const Coordinates &basis : {Coordinates{0, 3}, {1, 1}}) {
    Bases bases;
    bases[Lane] = {basis};
    Layout layout({4, 4}, bases, {});
    EXPECT_FALSE(getFactors(layout));
    EXPECT_FALSE(reshapeLayout(layout, {16}));
    EXPECT_FALSE(resizeLayout(layout, {4, 8}));
  }
}

//===----------------------------------------------------------------------===//
// Reshaping and resizing
//===----------------------------------------------------------------------===//

/// Returns each thread's elements by their numbers in row-major order.
static std::vector<std::vector<int64_t>> listFlatShares(const Layout &layout) {
  std::vector<std::vector<int64_t>> shares;
  for (const Position &position : listPositions(layout)) {
    if (position[Register] == 0)
      shares.emplace_back();
    int64_t number = 0;
    for (auto [index, extent] :
         llvm::zip_equal(layout.apply(position), layout.getShape()))
      number = number * extent + index;
    shares.back().push_back(number);
  }
  for (std::vector<int64_t> &share : shares)
    llvm::sort(share);
  return shares;
}

/// Returns all shapes of ranks 1 and 2 with `elements`, and some of rank 3.
static std::vector<Coordinates> listShapes(int64_t elements) {
  std::vector<Coordinates> shapes = {{elements}};
  for (int64_t rows : llvm::seq_inclusive<int64_t>(1, elements)) {
    if (elements % rows == 0)
      shapes.push_back({rows, elements / rows});
    if (elements % (rows * 6) == 0)
      shapes.push_back({rows, 6, elements / rows / 6});
  }
  return shapes;
}

TEST_P(FactorsTest, ReshapingKeepsEachShareAndCanBeUndone) {
  for (const Layout &layout : layouts) {
    SCOPED_TRACE(layout);
    auto shares = listFlatShares(layout);
    for (const Coordinates &other : listShapes(llvm::product_of(shape))) {
      SCOPED_TRACE(testing::PrintToString(other));
      std::optional<Layout> reshaped = reshapeLayout(layout, other);
      if (!reshaped)
        continue;
      ASSERT_EQ(reshaped->getShape(), other);
      ASSERT_TRUE(reshaped->coversShape());
      ASSERT_EQ(listFlatShares(*reshaped), shares);
      std::optional<Layout> back = reshapeLayout(*reshaped, shape);
      ASSERT_TRUE(back);
      ASSERT_EQ(listFlatShares(*back), shares);
    }
  }
}

TEST_P(FactorsTest, UnitDimensionsCanAlwaysBeAdded) {
  for (const Layout &layout : layouts) {
    for (size_t dim : llvm::seq_inclusive<size_t>(0, shape.size())) {
      Coordinates other = shape;
      other.insert(other.begin() + dim, 1);
      EXPECT_TRUE(reshapeLayout(layout, other)) << layout;
    }
  }
}

TEST(ReshapeLayoutTest, PowersOfTwoTakeAnyShape) {
  for (const Layout &layout : Family{{64, 32}, 4}.listLayouts())
    for (const Coordinates &other : listShapes(2048))
      EXPECT_TRUE(reshapeLayout(layout, other)) << layout;
}

TEST(ReshapeLayoutTest, FailsIfLanesWouldCrossAnOddExtent) {
  Layout layout = getBlockedLayout({96}, {0}, 1);
  EXPECT_TRUE(reshapeLayout(layout, {3, 32}));
  EXPECT_FALSE(reshapeLayout(layout, {32, 3}));
}

/// Returns the least extent along `dim` after which each element is in the same
/// threads as one before it.
static int64_t findPattern(const Layout &layout, size_t dim) {
  int64_t extent = layout.getShape()[dim];
  auto shares = listShares(layout);
  auto repeatsAfter = [&](int64_t period) {
    return llvm::all_of(llvm::make_second_range(shares), [&](auto &share) {
      return llvm::all_of(share, [&](Coordinates element) {
        element[dim] = (element[dim] + period) % extent;
        return share.contains(element);
      });
    });
  };
  return *llvm::find_if(llvm::seq_inclusive<int64_t>(1, extent), repeatsAfter);
}

/// Returns the shares of `layout` in a tile where `dim` wraps at `period`.
static auto listWrappedShares(const Layout &layout, size_t dim,
                              int64_t period) {
  auto shares = listShares(layout);
  for (auto &share : llvm::make_second_range(shares)) {
    for (Coordinates element : std::exchange(share, {})) {
      element[dim] %= period;
      share.insert(element);
    }
  }
  return shares;
}

TEST_P(FactorsTest, ResizingRepeatsThePatternAndCanBeUndone) {
  for (const Layout &layout : layouts) {
    SCOPED_TRACE(layout);
    for (size_t dim : llvm::seq(shape.size())) {
      int64_t pattern = findPattern(layout, dim);
      auto wrapped = listWrappedShares(layout, dim, pattern);
      for (int64_t repeats : {1, 2, 3}) {
        Coordinates other = shape;
        other[dim] = pattern * repeats;
        SCOPED_TRACE(testing::PrintToString(other));
        std::optional<Layout> resized = resizeLayout(layout, other);
        ASSERT_TRUE(resized);
        ASSERT_EQ(resized->getShape(), other);
        ASSERT_TRUE(resized->coversShape());
        ASSERT_EQ(resized->getSize(Register) * shape[dim],
                  layout.getSize(Register) * other[dim]);
        ASSERT_EQ(listWrappedShares(*resized, dim, pattern), wrapped);
        std::optional<Layout> back = resizeLayout(*resized, shape);
        ASSERT_TRUE(back);
        ASSERT_EQ(listFlatShares(*back), listFlatShares(layout));
      }
      Coordinates ragged = shape;
      ++ragged[dim];
      EXPECT_EQ(resizeLayout(layout, ragged).has_value(), pattern == 1);
    }
  }
}

//===----------------------------------------------------------------------===//
// Combining
//===----------------------------------------------------------------------===//

namespace {
/// Runs a plan with concatenation as the combiner. Each position has the list
/// of the elements in its total.
class Combination {
public:
  Combination(const Layout &layout, unsigned dim, bool keepOrder)
      : layout(layout), dim(dim), positions(listPositions(layout)) {
    for (const Position &position : positions)
      totals.push_back({layout.apply(position)[dim]});
    CombinePlan plan = planCombination(layout, dim, keepOrder);
    slots.resize(plan.numSlots);
    for (const CombinePlan::Step &step : plan.steps) {
      if (step.factor.axis == Warp)
        fillSlots(step);
      combine(step.factor);
    }
  }

  const std::vector<Coordinates> &getTotals() const { return totals; }

private:
  int64_t getIndex(const Position &at) const {
    return (at[Warp] * 32 + at[Lane]) * layout.getSize(Register) + at[Register];
  }

  /// Returns the first element of the run that the total at `at` stands for.
  Coordinates getOwner(const Position &at) const {
    Coordinates element = layout.apply(at);
    element[dim] = *llvm::min_element(totals[getIndex(at)]);
    return element;
  }

  void combine(const PlacedDigit &factor) {
    std::vector<Coordinates> joined(totals.size());
    for (const Position &at : positions) {
      Position other = at;
      other[factor.axis] -= getDigit(at, factor) * factor.axisStride;
      for (int64_t digit = 0; digit < factor.radix; ++digit) {
        ASSERT_LT(other[factor.axis], layout.getSize(factor.axis));
        llvm::append_range(joined[getIndex(at)], totals[getIndex(other)]);
        other[factor.axis] += factor.axisStride;
      }
    }
    totals = std::move(joined);
  }

  /// No slot may get two totals, in one step or in different ones.
  void fillSlots(const CombinePlan::Step &step) {
    std::map<Coordinates, int64_t> groups;
    for (int64_t reg : llvm::seq(layout.getSize(Register)))
      groups.try_emplace(getOwner({{reg}}), groups.size());

    for (const Position &at : positions) {
      int64_t slot = groups[getOwner({{at[Register]}})];
      slot = slot * layout.getSize(Warp) + at[Warp];
      for (int64_t bit = 16; bit; bit /= 2)
        if (step.laneMask & bit)
          slot = 2 * slot + (at[Lane] & bit ? 1 : 0);
      slot += step.firstSlot;
      ASSERT_LT(slot, std::ssize(slots));
      std::pair content(step.firstSlot, getOwner(at));
      ASSERT_EQ(slots[slot].value_or(content), content);
      slots[slot] = content;
    }
  }

  const Layout &layout;
  unsigned dim;
  std::vector<Position> positions;
  std::vector<Coordinates> totals;
  std::vector<std::optional<std::pair<int64_t, Coordinates>>> slots;
};
} // namespace

TEST_P(FactorsTest, CombiningMeetsEachElementOfALineOnce) {
  for (const Layout &layout : layouts) {
    SCOPED_TRACE(layout);
    for (unsigned dim : llvm::seq(layout.getRank())) {
      auto line = llvm::to_vector<maxTileRank>(llvm::seq(shape[dim]));
      Combination combination(layout, dim, /*keepOrder=*/false);
      for (Coordinates total : combination.getTotals()) {
        llvm::sort(total);
        ASSERT_EQ(total, line);
      }
    }
  }
}

TEST_P(FactorsTest, CombiningCanKeepTheOrder) {
  for (const Layout &layout : layouts) {
    SCOPED_TRACE(layout);
    for (unsigned dim : llvm::seq(layout.getRank())) {
      auto line = llvm::to_vector<maxTileRank>(llvm::seq(shape[dim]));
      Combination combination(layout, dim, /*keepOrder=*/true);
      for (const Coordinates &total : combination.getTotals())
        ASSERT_EQ(total, line);
    }
  }
}

static std::vector<Axis> listAxes(const CombinePlan &plan) {
  std::vector<Axis> axes;
  for (const CombinePlan::Step &step : plan.steps)
    axes.push_back(step.factor.axis);
  return axes;
}

TEST(PlanCombinationTest, TheCheapestStepsComeFirst) {
  Layout layout({1, 1}, {},
                {{Warp, 2, 0}, {Lane, 2, 0}, {Register, 3, 0}, {Lane, 16, 1}});
  EXPECT_THAT(listAxes(planCombination(layout, 0, /*keepOrder=*/false)),
              ElementsAre(Register, Lane, Warp));
  EXPECT_THAT(listAxes(planCombination(layout, 0, /*keepOrder=*/true)),
              ElementsAre(Warp, Lane, Register));
}

TEST(PlanCombinationTest, TwelveWarpsShareOneExchange) {
  CombinePlan plan = planCombination(getBlockedLayout({384}, {0}, 12), 0,
                                     /*keepOrder=*/false);
  EXPECT_THAT(listAxes(plan), ElementsAre(Lane, Lane, Lane, Lane, Lane, Warp));
  EXPECT_EQ(plan.numSlots, 12);
}

TEST(PlanCombinationTest, WholeRowsNeedNoSlots) {
  WarpMmaTiling tiling(64, 128, 4, WarpMmaTiling::Share::Rows);
  EXPECT_EQ(
      planCombination(tiling.getAccumulator(), 1, /*keepOrder=*/false).numSlots,
      0);
}
