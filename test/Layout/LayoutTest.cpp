//===- LayoutTest.cpp - The laws of the algebra, by enumeration -----------===//

#include "Enumerate.h"
#include "tilering/Layout/Movement.h"
#include "tilering/Layout/RegisterLayouts.h"

#include "gmock/gmock.h"

#include <map>
#include <set>

using namespace tilering;
using enum Axis;
using testing::ElementsAre;

namespace {
struct Example {
  const char *name;
  Layout layout;
};

struct LawTest : testing::TestWithParam<Example> {
  const Layout &layout = GetParam().layout;
};
} // namespace

INSTANTIATE_TEST_SUITE_P(
    Layouts, LawTest,
    testing::Values(
        Example{"Blocked", getBlockedLayout({32, 16}, {1, 0}, 4)},
        Example{"Blocked80", getBlockedLayout({6, 80}, {1, 0}, 4)},
        Example{"BlockedRank3", getBlockedLayout({3, 5, 96}, {0, 2, 1}, 3)},
        Example{"SmallerThanAWarp", getBlockedLayout({2, 4}, {1, 0}, 4)},
        Example{"Warp80", WarpMmaTiling(48, 80, 4).getAccumulator()},
        Example{"WarpOperand", WarpMmaTiling(32, 96, 6).getLhs(48, 2)},
        Example{"HalvesOf96",
                WarpgroupMmaTiling(64, 192, 8, 8).getAccumulator()},
        Example{"ThreeWarpgroups",
                WarpgroupMmaTiling(192, 80, 12, 8).getAccumulator()}),
    [](const auto &info) { return info.param.name; });

TEST_P(LawTest, PositionsHoldExactlyTheElementsOfTheShape) {
  std::set<Coordinates> held;
  for (const Position &position : listPositions(layout))
    held.insert(layout.apply(position));
  EXPECT_TRUE(layout.coversShape());
  EXPECT_TRUE(llvm::equal(held, listElements(layout.getShape())));
}

TEST_P(LawTest, LocateFindsTheFirstHolder) {
  std::map<Coordinates, Position> first;
  for (const Position &position : listPositions(layout))
    first.try_emplace(layout.apply(position), position);
  for (const auto &[element, position] : first)
    ASSERT_EQ(layout.locate(element).values, position.values);
}

TEST_P(LawTest, OnlyRepeatedBitsKeepTheElement) {
  for (Axis axis : allAxes) {
    for (size_t bit : llvm::seq(layout.getBases(axis).size())) {
      bool isRepeated = (layout.getRepeatedBits(axis) >> bit) & 1;
      for (const Position &position : listPositions(layout)) {
        Position flipped = position;
        flipped[axis] ^= int64_t{1} << bit;
        ASSERT_EQ(layout.apply(flipped) == layout.apply(position), isRepeated);
      }
    }
  }
}

TEST_P(LawTest, ThreadsRepeatIfTheirSharesOverlap) {
  for (const Layout &each : {layout, layout.select(0)}) {
    size_t held = 0;
    for (const auto &[thread, share] : listShares(each))
      held += share.size();
    EXPECT_EQ(each.repeatsThreads(),
              held > listElements(each.getShape()).size());
  }
}

TEST_P(LawTest, SelectCommutesWithApply) {
  auto reversed =
      llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(layout.getRank())));
  for (llvm::ArrayRef<int64_t> dims :
       {llvm::ArrayRef(reversed), llvm::ArrayRef(reversed).drop_front(),
        llvm::ArrayRef(reversed).drop_back()}) {
    Layout selected = layout.select(dims);
    for (const Position &position : listPositions(layout)) {
      Coordinates element = layout.apply(position), expected;
      for (int64_t dim : dims)
        expected.push_back(element[dim]);
      ASSERT_EQ(selected.apply(position), expected);
    }
  }
  EXPECT_EQ(layout.select(reversed).select(reversed), layout);
}

TEST_P(LawTest, DroppingRepeatedRegistersKeepsEachShare) {
  for (int64_t dim : llvm::seq(layout.getRank())) {
    Layout repeated = layout.select(dim);
    Layout dropped = repeated.dropRepeatedRegisters();
    auto shares = listShares(dropped);
    EXPECT_EQ(shares, listShares(repeated));
    EXPECT_EQ(std::ssize(shares.begin()->second), dropped.getSize(Register));
    EXPECT_EQ(dropped.dropRepeatedRegisters(), dropped);
  }
}

TEST_P(LawTest, MappedRegistersAgreeInEveryThread) {
  for (int64_t dim : llvm::seq(layout.getRank())) {
    Layout to = layout.select(dim), from = to.dropRepeatedRegisters();
    auto sources = mapRegisters(from, to);
    ASSERT_TRUE(sources);
    for (const Position &position : listPositions(to)) {
      Position source = position;
      source[Register] = (*sources)[position[Register]];
      ASSERT_EQ(from.apply(source), to.apply(position));
    }
  }
}

TEST_P(LawTest, ItsPartsVerifyAndRebuildIt) {
  std::vector<Digit> digits(layout.getDigits().begin(),
                            layout.getDigits().end());
  EXPECT_EQ(
      toString(Layout::verify(layout.getAtom(), layout.getBases(), digits)),
      "");
  Layout rebuilt(layout.getAtom(), layout.getBases(), digits);
  EXPECT_EQ(rebuilt, layout);
  EXPECT_EQ(hash_value(rebuilt), hash_value(layout));
}

TEST(LayoutTest, BasesCombineByExclusiveOr) {
  Layout layout({4}, makeBases({{3}}, {{1}}), {});
  EXPECT_THAT(layout.apply({{1, 0}}), ElementsAre(3));
  EXPECT_THAT(layout.apply({{1, 1}}), ElementsAre(2));
  EXPECT_THAT(layout.locate({2}).values, ElementsAre(1, 1, 0, 0));
}

TEST(LayoutTest, DigitsCountBlocksLeastSignificantFirst) {
  Layout layout({1}, {}, {{Register, 3, 0}, {Warp, 5, 0}, {Register, 7, 0}});
  EXPECT_THAT(layout.getShape(), ElementsAre(105));
  for (const Position &at : listPositions(layout))
    ASSERT_THAT(layout.apply(at), ElementsAre(at[Register] % 3 + 3 * at[Warp] +
                                              15 * (at[Register] / 3)));
}

TEST(LayoutTest, TooFewBasesLeaveElementsOut) {
  EXPECT_FALSE(Layout({4}, makeBases({{2}, {0}}), {}).coversShape());
}

TEST(NormalizationTest, FactorsOfTwoJoinTheAtom) {
  EXPECT_EQ(Layout({1}, {}, {{Lane, 2, 0}, {Warp, 1, 0}, {Register, 6, 0}}),
            Layout({4}, makeBases({{2}}, {{1}}), {{Register, 3, 0}}));
}

TEST(NormalizationTest, AnEvenDigitAfterAnOddOneStays) {
  // Two halves of 3: the warp's step is no power of two.
  Layout layout({1}, {}, {{Register, 3, 0}, {Warp, 2, 0}});
  EXPECT_THAT(layout.getAtom(), ElementsAre(1));
  EXPECT_THAT(layout.apply({{0, 0, 1}}), ElementsAre(3));
}

static std::string findFault(const Coordinates &atom, const Bases &bases = {},
                             llvm::ArrayRef<Digit> digits = {}) {
  return toString(Layout::verify(atom, bases, digits));
}

TEST(VerifyTest, Rank) {
  EXPECT_EQ(findFault({1, 1, 1, 1, 1}), "");
  EXPECT_EQ(findFault({1, 1, 1, 1, 1, 1}), "rank must be from 1 to 5");
  EXPECT_EQ(findFault({}), "rank must be from 1 to 5");
}

TEST(VerifyTest, AtomExtents) {
  for (int64_t extent : {int64_t{0}, int64_t{96}, INT64_MIN})
    EXPECT_EQ(findFault({extent}),
              "extents of the atom must be powers of two, but one is " +
                  std::to_string(extent));
}

TEST(VerifyTest, BasesLieInTheAtom) {
  for (const Coordinates &basis : {Coordinates{4}, {-1}, {1, 0}, {}})
    EXPECT_EQ(findFault({4}, makeBases({basis})),
              "each basis must be an element of the atom");
}

TEST(VerifyTest, BasesAreIndependent) {
  EXPECT_EQ(findFault({4}, makeBases({{0}, {1}}, {{0}, {3}})), "");
  EXPECT_EQ(findFault({4}, makeBases({{1}, {2}}, {{3}})),
            "bases other than zero must be independent");
}

TEST(VerifyTest, Digits) {
  for (Digit digit : {Digit{Register, 0, 0}, Digit{Register, 3, 1}})
    EXPECT_EQ(findFault({1}, {}, digit),
              "each digit needs a positive radix and a dimension of the atom");
}

TEST(VerifyTest, SizesDoNotWrapAround) {
  const char *tooLarge = "layout is larger than any tile";
  EXPECT_EQ(findFault({maxTileElements}), "");
  EXPECT_EQ(findFault({maxTileElements, 2}), tooLarge);
  EXPECT_EQ(findFault({int64_t{1} << 32, int64_t{1} << 32}), tooLarge);
  EXPECT_EQ(findFault({1}, {}, {{Warp, INT64_MAX, std::nullopt}}), tooLarge);
}
