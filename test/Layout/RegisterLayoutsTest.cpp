//===- RegisterLayoutsTest.cpp - Fragments, against the PTX ISA -----------===//

#include "tilering/Layout/RegisterLayouts.h"
#include "Enumerate.h"

#include "gmock/gmock.h"

#include <functional>
#include <map>

using namespace tilering;
using enum Axis;
using testing::ElementsAre;

// The element that a lane holds as number `i` of a fragment, as the PTX ISA
// gives it. They use nothing of the algebra.

static Coordinates getSumElement(int64_t i, int64_t lane) {
  return {lane / 4 + 8 * (i / 2 % 2), 8 * (i / 4) + 2 * (lane % 4) + i % 2};
}

/// An operand has `packing` elements in each word.
static Coordinates getLhsElement(int64_t packing, int64_t i, int64_t lane) {
  int64_t word = i / packing;
  return {lane / 4 + 8 * (word % 2),
          packing * (lane % 4 + 4 * (word / 2)) + i % packing};
}

static Coordinates getRhsElement(int64_t packing, int64_t i, int64_t lane) {
  return {packing * (lane % 4 + 4 * (i / packing)) + i % packing, lane / 4};
}

/// Checks that `count` registers from `first` are a fragment in all lanes of
/// `warp`, and returns its corner.
static Coordinates
expectFragment(const Layout &layout, int64_t warp, int64_t first, int64_t count,
               llvm::function_ref<Coordinates(int64_t, int64_t)> getElement) {
  Coordinates corner = layout.apply({{first, 0, warp}});
  for (int64_t lane : llvm::seq(32)) {
    for (int64_t i : llvm::seq(count)) {
      Coordinates inside = getElement(i, lane);
      EXPECT_THAT(layout.apply({{first + i, lane, warp}}),
                  ElementsAre(corner[0] + inside[0], corner[1] + inside[1]));
    }
  }
  return corner;
}

/// Returns how many positions hold each element, or 0 if that varies.
static int64_t countCopies(const Layout &layout) {
  std::map<Coordinates, int64_t> counts;
  for (const Position &position : listPositions(layout))
    ++counts[layout.apply(position)];
  return llvm::all_equal(llvm::make_second_range(counts))
             ? counts.begin()->second
             : 0;
}

TEST(BlockedLayoutTest, LanesRunAlongTheInnermostDimension) {
  Layout rows = getBlockedLayout({64, 96}, {1, 0}, 4);
  Layout columns = getBlockedLayout({64, 96}, {0, 1}, 4);
  for (int64_t lane : llvm::seq(32)) {
    EXPECT_THAT(rows.apply({{0, lane}}), ElementsAre(0, lane));
    EXPECT_THAT(columns.apply({{0, lane}}), ElementsAre(lane, 0));
  }
}

TEST(BlockedLayoutTest, RunsAreAsLongAsIdlesNoThread) {
  for (auto [columns, run] :
       {std::pair(2048, 8), {1024, 8}, {768, 2}, {512, 4}, {96, 1}}) {
    Layout layout = getBlockedLayout({columns}, {0}, 4, /*maxRun=*/8);
    EXPECT_EQ(countCopies(layout),
              countCopies(getBlockedLayout({columns}, {0}, 4)));
    for (int64_t lane : llvm::seq(32))
      for (int64_t reg : llvm::seq(run))
        ASSERT_THAT(layout.apply({{reg, lane}}), ElementsAre(run * lane + reg));
  }
}

TEST(BlockedLayoutTest, RunsDivideTheRows) {
  Layout layout = getBlockedLayout({256, 12}, {1, 0}, 4, /*maxRun=*/8);
  EXPECT_THAT(layout.apply({{3, 0}}), ElementsAre(0, 3));
  EXPECT_THAT(layout.apply({{0, 1}}), ElementsAre(1, 0));
}

TEST(BlockedLayoutTest, RepeatsOnlyWhereThreadsHaveNoShare) {
  EXPECT_EQ(countCopies(getBlockedLayout({128, 80}, {1, 0}, 4)), 1);
  EXPECT_EQ(countCopies(getBlockedLayout({4, 96}, {1, 0}, 12)), 1);
  EXPECT_EQ(countCopies(getBlockedLayout({96}, {0}, 4)), 4);
  EXPECT_EQ(countCopies(getBlockedLayout({1}, {0}, 4)), 128);
}

/// Checks that each instruction has the operands that belong to its sums.
static void expectFragmentsMeet(const WarpMmaTiling &tiling, int64_t bytes) {
  constexpr int64_t stepsK = 3;
  int64_t packing = 4 / bytes, depth = 8 * packing;
  Layout sums = tiling.getAccumulator();
  Layout lhs = tiling.getLhs(stepsK * depth, bytes);
  Layout rhs = tiling.getRhs(stepsK * depth, bytes);
  int64_t stepsM = tiling.getStepsM(), stepsN = tiling.getStepsN();
  for (const Coordinates &step :
       listElements({sums.getSize(Warp), stepsK, stepsM, stepsN})) {
    int64_t warp = step[0], k = step[1], i = step[2], j = step[3];
    Coordinates corner =
        expectFragment(sums, warp, 4 * (i * stepsN + j), 4, getSumElement);
    ASSERT_THAT(expectFragment(lhs, warp, 4 * packing * (k * stepsM + i),
                               4 * packing,
                               std::bind_front(getLhsElement, packing)),
                ElementsAre(corner[0], depth * k));
    ASSERT_THAT(expectFragment(rhs, warp, 2 * packing * (k * stepsN + j),
                               2 * packing,
                               std::bind_front(getRhsElement, packing)),
                ElementsAre(depth * k, corner[1]));
  }
}

TEST(WarpMmaTilingTest, FragmentsOfOneInstructionMeet) {
  using enum WarpMmaTiling::Share;
  for (auto [m, n, warps] : {std::tuple(16, 8, 1),
                             {16, 8, 4},
                             {64, 80, 4},
                             {96, 24, 6},
                             {32, 112, 7},
                             {48, 192, 12}}) {
    SCOPED_TRACE(testing::Message() << m << "x" << n << " on " << warps);
    for (WarpMmaTiling::Share share : {Square, Rows}) {
      WarpMmaTiling tiling(m, n, warps, share);
      ASSERT_THAT(tiling.getAccumulator().getShape(), ElementsAre(m, n));
      ASSERT_EQ(tiling.getAccumulator().getSize(Warp), warps);
      for (int64_t bytes : {1, 2, 4})
        expectFragmentsMeet(tiling, bytes);
    }
  }
}

TEST(WarpMmaTilingTest, GivesWholeRowsUnlessWarpsWouldIdle) {
  using enum WarpMmaTiling::Share;
  EXPECT_EQ(WarpMmaTiling(128, 256, 8, Rows).getStepsN() * 8, 256);
  EXPECT_EQ(WarpMmaTiling(64, 256, 8, Rows).getStepsN() * 8, 128);
}

TEST(WarpMmaTilingTest, GivesEachWarpTheSquarestShare) {
  WarpMmaTiling tiling(128, 256, 8);
  EXPECT_EQ(tiling.getStepsM() * 16, 64);
  EXPECT_EQ(tiling.getStepsN() * 8, 64);
}

TEST(WarpgroupMmaTilingTest, RegistersAreTheResultsOfInstructions) {
  struct Case {
    int64_t m, n, warps, granuleN;
    int64_t instructionN, copies;
  };
  for (const Case &test : {
           Case{64, 8, 4, 8, 8, 1},
           Case{128, 80, 4, 8, 80, 1},
           Case{128, 256, 8, 64, 256, 1},
           Case{64, 384, 4, 64, 192, 1}, // Wider than any instruction.
           Case{64, 192, 8, 8, 96, 1},   // Two halves.
           Case{64, 192, 8, 64, 192, 2}, // Three panels have no halves.
           Case{192, 96, 12, 8, 96, 1},  // Three warpgroups along M.
           Case{64, 192, 12, 64, 64, 1}, // Three along N.
       }) {
    SCOPED_TRACE(testing::Message()
                 << test.m << "x" << test.n << " on " << test.warps);
    WarpgroupMmaTiling tiling(test.m, test.n, test.warps, test.granuleN);
    Layout sums = tiling.getAccumulator();
    ASSERT_THAT(sums.getShape(), ElementsAre(test.m, test.n));
    ASSERT_EQ(tiling.getInstructionN(), test.instructionN);
    EXPECT_EQ(countCopies(sums), test.copies);

    int64_t count = test.instructionN / 2;
    for (int64_t first = 0; first < sums.getSize(Register); first += count) {
      for (int64_t warp : llvm::seq(test.warps)) {
        Coordinates corner = sums.apply({{first, 0, warp - warp % 4}});
        ASSERT_EQ(corner[0] % 64, 0);
        ASSERT_EQ(corner[1] % test.granuleN, 0);
        ASSERT_THAT(expectFragment(sums, warp, first, count, getSumElement),
                    ElementsAre(corner[0] + 16 * (warp % 4), corner[1]));
      }
    }
  }
}

TEST(WarpgroupMmaTilingTest, OperandsHaveTheRowsOfTheirSums) {
  constexpr int64_t stepsK = 3;
  for (auto [m, n, warps] : {std::tuple(64, 8, 4),
                             {128, 80, 4},
                             {256, 16, 8},
                             {64, 192, 8},
                             {192, 96, 12},
                             {64, 8, 12}}) {
    SCOPED_TRACE(testing::Message() << m << "x" << n << " on " << warps);
    WarpgroupMmaTiling tiling(m, n, warps, /*granuleN=*/8);
    Layout sums = tiling.getAccumulator();
    int64_t sumsPerStep = tiling.getColumnsPerGroup() / 2;
    int64_t stepsM = sums.getSize(Register) / sumsPerStep;
    for (int64_t packing : {1, 2, 4}) {
      Layout lhs = tiling.getLhs(stepsK * 8 * packing, 4 / packing);
      for (const Coordinates &step : listElements({warps, stepsM, stepsK})) {
        int64_t warp = step[0], i = step[1], k = step[2];
        int64_t row = sums.apply({{i * sumsPerStep, 0, warp}})[0];
        ASSERT_THAT(expectFragment(lhs, warp, 4 * packing * (i * stepsK + k),
                                   4 * packing,
                                   std::bind_front(getLhsElement, packing)),
                    ElementsAre(row, 8 * packing * k));
      }
    }
  }
}
