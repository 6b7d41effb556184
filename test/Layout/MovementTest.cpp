//===- MovementTest.cpp - Conversions, for every pair of layouts ----------===//

#include "tilering/Layout/Movement.h"
#include "Banks.h"
#include "Enumerate.h"
#include "Family.h"
#include "tilering/Layout/RegisterLayouts.h"

#include "gmock/gmock.h"

using namespace tilering;
using enum Axis;
using testing::ElementsAre;
using testing::Optional;

namespace {
struct MovementTest : testing::TestWithParam<Family> {
  /// Stops at the first pair for which `check` fails.
  void forEachPair(
      llvm::function_ref<void(const Layout &, const Layout &)> check) const {
    std::vector<Layout> layouts = GetParam().listLayouts();
    for (const Layout &from : layouts) {
      for (const Layout &to : layouts) {
        check(from, to);
        ASSERT_FALSE(HasFailure()) << "from" << from << "\nto" << to;
      }
    }
  }
};
} // namespace

INSTANTIATE_TEST_SUITE_P(Tiles, MovementTest, testing::ValuesIn(listFamilies()),
                         [](const auto &info) { return info.param.getName(); });

//===----------------------------------------------------------------------===//
// Renaming
//===----------------------------------------------------------------------===//

/// Returns the element that each thread has in each register.
static std::vector<std::vector<Coordinates>> listColumns(const Layout &layout) {
  std::vector<std::vector<Coordinates>> columns(layout.getSize(Register));
  for (const Position &position : listPositions(layout))
    columns[position[Register]].push_back(layout.apply(position));
  return columns;
}

TEST_P(MovementTest, RenamingIsFoundWheneverThereIsOne) {
  forEachPair([](const Layout &from, const Layout &to) {
    auto held = listColumns(from), wanted = listColumns(to);
    auto registers = mapRegisters(from, to);
    ASSERT_EQ(registers.has_value(), llvm::all_of(wanted, [&](auto &column) {
                return llvm::is_contained(held, column);
              }));
    if (!registers)
      return;
    for (auto [source, column] : llvm::zip_equal(*registers, wanted))
      ASSERT_EQ(held[source], column);
  });
}

TEST(MapRegistersTest, ReordersWithinAThread) {
  EXPECT_THAT(mapRegisters(Layout({4}, makeBases({{1}, {2}}), {}),
                           Layout({4}, makeBases({{2}, {1}}), {})),
              Optional(ElementsAre(0, 2, 1, 3)));
}

TEST(MapRegistersTest, FailsIfTheFirstThreadLacksAnElement) {
  EXPECT_FALSE(mapRegisters(Layout({4}, makeBases({{1}}, {{2}}), {}),
                            Layout({4}, makeBases({{2}}, {{1}}), {})));
}

TEST(MapRegistersTest, FailsIfOnlyLaterThreadsDisagree) {
  EXPECT_FALSE(mapRegisters(Layout({4}, makeBases({}, {{1}, {2}}), {}),
                            Layout({4}, makeBases({}, {{2}, {1}}), {})));
}

TEST(MapRegistersTest, FailsBetweenDifferentNumbersOfWarps) {
  EXPECT_FALSE(mapRegisters(getBlockedLayout({32}, {0}, 1),
                            getBlockedLayout({32}, {0}, 2)));
}

TEST(MapRegistersTest, CountsThroughSeveralSources) {
  Layout tail = getBlockedLayout({64}, {0}, 1);
  Layout head = getBlockedLayout({32}, {0}, 1);
  Layout both = getBlockedLayout({96}, {0}, 1);
  auto getOrigin = [](Coordinates at) {
    return at[0] < 32 ? Origin{1, at} : Origin{0, {at[0] - 32}};
  };
  EXPECT_THAT(mapRegisters({&tail, &head}, both, getOrigin),
              Optional(ElementsAre(2, 0, 1)));
}

TEST(MapRegistersTest, FailsIfLanesDisagreeOnTheSource) {
  Layout layout = getBlockedLayout({32}, {0}, 1);
  EXPECT_FALSE(mapRegisters({&layout, &layout}, layout, [](Coordinates at) {
    return Origin{at[0] < 16 ? 0u : 1u, at};
  }));
}

//===----------------------------------------------------------------------===//
// Shuffles
//===----------------------------------------------------------------------===//

static void expectShuffles(const Shuffle &shuffle, const Layout &from,
                           const Layout &to) {
  ASSERT_EQ(std::ssize(shuffle.sources), to.getSize(Register));
  ASSERT_EQ(shuffle.laneImages.size(), 5u);
  for (const Position &at : listPositions(to)) {
    auto [lane, registers] = shuffle.sources[at[Register]];
    int64_t choice = 0;
    for (int bit : llvm::seq(5)) {
      if (at[Lane] >> bit & 1) {
        lane ^= shuffle.laneImages[bit];
        choice ^= shuffle.choiceMask >> bit & 1;
      }
    }
    ASSERT_LT(lane, 32);
    ASSERT_LT(registers[choice], from.getSize(Register));
    ASSERT_EQ(from.apply({{registers[choice], lane, at[Warp]}}), to.apply(at));
  }
}

TEST_P(MovementTest, ShufflesFetchEachElement) {
  forEachPair([](const Layout &from, const Layout &to) {
    if (std::optional<Shuffle> shuffle = planShuffle(from, to))
      expectShuffles(*shuffle, from, to);
    else
      EXPECT_NE(from, to);
  });
}

TEST(PlanShuffleTest, FailsIfAnElementChangesWarps) {
  EXPECT_FALSE(planShuffle(Layout({1}, {}, {{Lane, 32, 0}, {Warp, 2, 0}}),
                           Layout({1}, {}, {{Warp, 2, 0}, {Lane, 32, 0}})));
}

TEST(PlanShuffleTest, FailsBetweenDifferentNumbersOfWarps) {
  EXPECT_FALSE(planShuffle(getBlockedLayout({32}, {0}, 1),
                           getBlockedLayout({32}, {0}, 2)));
}

/// Checks that the sums of `first` become the left operand of `second` without
/// leaving their warp, and for 16 bits without leaving their thread.
template <typename Tiling>
static void expectChains(const Tiling &first, const Tiling &second) {
  Layout sums = first.getAccumulator();
  SCOPED_TRACE(sums);
  int64_t k = sums.getShape()[1];
  EXPECT_TRUE(mapRegisters(sums, second.getLhs(k, 2)));
  for (int64_t bytes : {1, 4}) {
    if (k * bytes % instructionKBytes)
      continue;
    Layout lhs = second.getLhs(k, bytes);
    std::optional<Shuffle> shuffle = planShuffle(sums, lhs);
    ASSERT_TRUE(shuffle) << bytes << " bytes";
    expectShuffles(*shuffle, sums, lhs);
  }
}

TEST(ChainTest, AnAccumulatorFeedsTheNextProductInRegisters) {
  using enum WarpMmaTiling::Share;
  for (int64_t n : {32, 64, 80, 96, 112, 192}) {
    for (auto [m, warps] :
         {std::pair(16, 1), {48, 3}, {96, 2}, {64, 4}, {128, 4}, {192, 12}})
      expectChains(WarpMmaTiling(m, n, warps, Rows),
                   WarpMmaTiling(m, 64, warps, Rows));
    for (auto [m, warps] : {std::pair(64, 4), {128, 4}, {128, 8}, {192, 12}})
      expectChains(WarpgroupMmaTiling(m, n, warps, 8),
                   WarpgroupMmaTiling(m, 64, warps, 8));
  }
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

TEST_P(MovementTest, TransitGivesEachElementOnePlace) {
  const Coordinates &shape = GetParam().shape;
  forEachPair([&](const Layout &from, const Layout &to) {
    for (int64_t bytes : {1, 2, 4, 8}) {
      auto [writer, reader, shared] = planTransit(from, to, bytes);
      ASSERT_EQ(shared.getShape(), shape);
      ASSERT_TRUE(shared.coversShape());
      ASSERT_EQ(shared.getSize(Offset), llvm::product_of(shape));
      ASSERT_TRUE(mapRegisters(from, writer));
      ASSERT_TRUE(mapRegisters(reader, to));
    }
  });
}

static void expectNoConflicts(const Layout &registers, const Layout &shared,
                              int64_t bytes, Direction direction) {
  SharedAccess plan = planSharedAccess(registers, shared, bytes, direction,
                                       /*onlyVectors=*/true);
  EXPECT_EQ(plan.kind, SharedAccess::Kind::Vector);
  EXPECT_EQ(getConflictDegree(plan, shared, bytes), 1u)
      << (direction == Direction::Read ? "reading " : "writing ") << plan.width
      << " elements of " << bytes << " bytes in" << shared;
}

TEST_P(MovementTest, TransitHasNoBankConflicts) {
  forEachPair([](const Layout &from, const Layout &to) {
    for (int64_t bytes : {1, 2, 4, 8}) {
      auto [writer, reader, shared] = planTransit(from, to, bytes);
      expectNoConflicts(writer, shared, bytes, Direction::Write);
      expectNoConflicts(reader, shared, bytes, Direction::Read);
    }
  });
}

TEST(PlanTransitTest, RegistersInCommonBecomeVectors) {
  // Both layouts repeat their pattern after 32 rows and after 32 columns.
  Layout from(
      {1, 1}, {},
      {{Lane, 32, 1}, {Register, 32, 0}, {Register, 2, 0}, {Register, 2, 1}});
  Layout to(
      {1, 1}, {},
      {{Lane, 32, 0}, {Register, 32, 1}, {Register, 2, 1}, {Register, 2, 0}});
  auto [writer, reader, shared] = planTransit(from, to, 4);
  EXPECT_EQ(planSharedAccess(writer, shared, 4, Direction::Write).width, 4);
  EXPECT_EQ(planSharedAccess(reader, shared, 4, Direction::Read).width, 4);
}
