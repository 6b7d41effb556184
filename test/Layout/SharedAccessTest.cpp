//===- SharedAccessTest.cpp - Plans, run on a model of the instructions ---===//

#include "tilering/Layout/SharedAccess.h"
#include "Banks.h"
#include "Enumerate.h"
#include "Family.h"
#include "tilering/Layout/RegisterLayouts.h"
#include "tilering/Layout/SharedLayout.h"

#include "gmock/gmock.h"

using namespace tilering;
using enum Axis;
using enum Direction;
using enum SharedAccess::Kind;

namespace {
/// A plan, which must move the right elements by aligned accesses.
class Move {
public:
  Move(const Layout &registers, const SharedTile &tile, Direction direction)
      : shared(tile.getLayout()), elementBytes(tile.elementBytes),
        plan(planSharedAccess(registers, shared, elementBytes, direction)) {
    expectMoves(registers);
  }

  std::pair<SharedAccess::Kind, int64_t> getInstruction() const {
    return {plan.kind, plan.width};
  }

  int64_t countAnchors() const {
    return llvm::count_if(llvm::enumerate(plan.addresses), [](auto entry) {
      return std::cmp_equal(entry.value().anchor, entry.index());
    });
  }

  size_t getConflictDegree() const {
    return tilering::getConflictDegree(plan, shared, elementBytes);
  }

private:
  void expectMoves(const Layout &registers) const {
    ASSERT_TRUE(plan.kind != TransposedMatrix || elementBytes == 2);
    ASSERT_EQ(std::ssize(plan.addresses) * plan.width,
              registers.getSize(Register));
    for (const Position &at : listPositions(registers)) {
      int64_t i = at[Register] % plan.width;
      int64_t lane = at[Lane], column = i, run = plan.width;
      if (plan.kind != Vector) {
        // Lane 8j + r points at row r of matrix j.
        int64_t perWord = 4 / elementBytes, group = at[Lane] / 4;
        int64_t inRow = perWord * (at[Lane] % 4) + i % perWord;
        lane = 8 * (i / perWord) + (plan.kind == Matrix ? group : inRow);
        column = plan.kind == Matrix ? inRow : group;
        run = 4 * perWord;
      }
      int64_t pointer =
          getPointer(plan, shared, at[Register] / plan.width, lane, at[Warp]);
      ASSERT_EQ(pointer % run, 0);
      ASSERT_EQ(shared.apply({{0, 0, 0, pointer + column}}),
                registers.apply(at));
    }
  }

  Layout shared;
  int64_t elementBytes;
  SharedAccess plan;
};
} // namespace

static std::pair<SharedAccess::Kind, int64_t>
instruction(SharedAccess::Kind kind, int64_t width) {
  return {kind, width};
}

TEST(SharedAccessTest, OperandsTakeLdmatrixWithoutConflicts) {
  WarpMmaTiling tiling(128, 256, 8);
  auto expect = [](const Move &move, SharedAccess::Kind kind) {
    EXPECT_EQ(move.getInstruction(), instruction(kind, 8));
    EXPECT_EQ(move.getConflictDegree(), 1u);
  };
  for (int64_t k : {16, 32, 64}) {
    SCOPED_TRACE(testing::Message() << "K = " << k);
    Layout lhs = tiling.getLhs(k, 2), rhs = tiling.getRhs(k, 2);
    expect({lhs, {{128, k}, {1, 0}, 2, 2 * k}, Read}, Matrix);
    expect({rhs, {{k, 256}, {0, 1}, 2, 2 * k}, Read}, Matrix);
    expect({lhs, {{128, k}, {0, 1}, 2, 128}, Read}, TransposedMatrix);
    expect({rhs, {{k, 256}, {1, 0}, 2, 128}, Read}, TransposedMatrix);
  }
}

TEST(SharedAccessTest, OtherWidthsTakeLdmatrixOnlyAlongK) {
  WarpMmaTiling tiling(64, 64, 4);
  for (int64_t bytes : {1, 4}) {
    SCOPED_TRACE(testing::Message() << bytes << " bytes");
    int64_t k = 128 / bytes;
    Layout lhs = tiling.getLhs(k, bytes), rhs = tiling.getRhs(k, bytes);
    for (const Move &move : {Move(lhs, {{64, k}, {1, 0}, bytes, 128}, Read),
                             Move(rhs, {{k, 64}, {0, 1}, bytes, 128}, Read)}) {
      EXPECT_EQ(move.getInstruction(), instruction(Matrix, 16 / bytes));
      EXPECT_EQ(move.getConflictDegree(), 1u);
    }
    EXPECT_EQ(Move(rhs, {{k, 64}, {1, 0}, bytes, 64}, Read).getInstruction(),
              instruction(Vector, 1));
  }
}

TEST(SharedAccessTest, MatricesCanBeRuledOut) {
  SharedAccess plan =
      planSharedAccess(WarpMmaTiling(16, 8, 1).getLhs(16, 2),
                       SharedTile{{16, 16}, {1, 0}, 2}.getLayout(), 2, Read,
                       /*onlyVectors=*/true);
  EXPECT_EQ(instruction(plan.kind, plan.width), instruction(Vector, 2));
}

TEST(SharedAccessTest, ResultsTakeStmatrixWithoutConflicts) {
  for (const auto &[sums, width] : {
           std::pair(WarpMmaTiling(128, 256, 8).getAccumulator(), 128),
           {WarpgroupMmaTiling(128, 256, 8, 64).getAccumulator(), 128},
           {WarpgroupMmaTiling(64, 192, 8, 8).getAccumulator(), 128},
           {WarpgroupMmaTiling(192, 96, 12, 8).getAccumulator(), 64},
           {WarpgroupMmaTiling(64, 80, 4, 8).getAccumulator(), 32},
       }) {
    Move move(sums, {sums.getShape(), {1, 0}, 2, width}, Write);
    EXPECT_EQ(move.getInstruction(), instruction(Matrix, 8));
    EXPECT_EQ(move.getConflictDegree(), 1u);
  }
}

TEST(SharedAccessTest, DenseOperandsConflict) {
  Move move(WarpMmaTiling(16, 8, 1).getLhs(64, 2), {{16, 64}, {1, 0}, 2}, Read);
  EXPECT_EQ(move.getConflictDegree(), 8u);
}

TEST(SharedAccessTest, AnOddNumberOfFragmentsTakesTwoMatrices) {
  Move move(WarpMmaTiling(16, 24, 1).getAccumulator(), {{16, 24}, {0, 1}, 2},
            Write);
  EXPECT_EQ(move.getInstruction(), instruction(TransposedMatrix, 4));
}

TEST(SharedAccessTest, WideElementsTakeVectorsIfNeighbours) {
  Layout sums = WarpMmaTiling(32, 32, 2).getAccumulator();
  EXPECT_EQ(Move(sums, {{32, 32}, {1, 0}, 4, 128}, Write).getInstruction(),
            instruction(Vector, 2));
  EXPECT_EQ(Move(sums, {{32, 32}, {0, 1}, 4, 128}, Write).getInstruction(),
            instruction(Vector, 1));
}

TEST(SharedAccessTest, VectorsStopAt16Bytes) {
  Layout runs({1}, {}, {{Register, 32, 0}, {Lane, 32, 0}});
  for (int64_t bytes : {1, 2, 4, 8})
    EXPECT_EQ(Move(runs, {{1024}, {0}, bytes}, Read).getInstruction(),
              instruction(Vector, 16 / bytes));
}

TEST(SharedAccessTest, RepeatedLanesDoNotTakeStmatrix) {
  Layout row = WarpMmaTiling(16, 32, 1)
                   .getAccumulator()
                   .select(1)
                   .dropRepeatedRegisters();
  EXPECT_EQ(Move(row, {{32}, {0}, 2}, Read).getInstruction(),
            instruction(Matrix, 8));
  EXPECT_EQ(Move(row, {{32}, {0}, 2}, Write).getInstruction(),
            instruction(Vector, 2));
}

TEST(SharedAccessTest, OnlyASwizzleNeedsSeveralAnchors) {
  Layout lhs = WarpMmaTiling(64, 8, 1).getLhs(128, 2);
  EXPECT_EQ(Move(lhs, {{64, 128}, {1, 0}, 2}, Read).countAnchors(), 1);
  // One for each 32 bytes of a panel.
  EXPECT_EQ(Move(lhs, {{64, 128}, {1, 0}, 2, 128}, Read).countAnchors(), 4);
}

TEST(SharedAccessTest, BlockedTilesArriveInAnyOrder) {
  for (int64_t columns : {8, 80, 96, 192}) {
    for (int64_t bytes : {1, 2, 4}) {
      for (const Coordinates &order : {Coordinates{1, 0}, {0, 1}}) {
        Coordinates shape = {48, columns};
        SharedTile tile{shape, order, bytes};
        tile.swizzleBytes = tile.getWidestSwizzle();
        Move move(getBlockedLayout(shape, {1, 0}, 12), tile, Write);
      }
    }
  }
}

TEST(SharedAccessTest, EveryLayoutArrivesWhateverItsElements) {
  for (const Family &family : listFamilies()) {
    auto order =
        llvm::to_vector(llvm::reverse(llvm::seq(std::ssize(family.shape))));
    for (const Layout &layout : family.listLayouts()) {
      SCOPED_TRACE(layout);
      for (int64_t bytes : {1, 2, 4, 8}) {
        SharedTile tile{family.shape, order, bytes};
        tile.swizzleBytes = tile.getWidestSwizzle();
        Move move(layout, tile, Read);
      }
    }
  }
}
