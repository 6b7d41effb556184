//===- SharedLayoutTest.cpp - Swizzles and boxes, against the PTX ISA -----===//

#include "tilering/Layout/SharedLayout.h"
#include "Enumerate.h"

#include "gmock/gmock.h"

using namespace tilering;
using testing::ElementsAre;
using testing::Optional;

/// What the copy engine and `wgmma` do to an address in bytes.
static int64_t swizzle(int64_t address, int64_t width) {
  return width ? address ^ (((address >> 7) & (width / 16 - 1)) << 4) : address;
}

static int64_t getAddress(const Layout &layout, llvm::ArrayRef<int64_t> element,
                          int64_t elementBytes) {
  return layout.locate(element)[Axis::Offset] * elementBytes;
}

/// Checks that copying box by box, each packed densely and then swizzled, puts
/// every element where the layout says.
static void expectBoxesFill(const SharedTile &tile) {
  Layout layout = tile.getLayout();
  ASSERT_EQ(llvm::ArrayRef(layout.getShape()), tile.shape);
  ASSERT_EQ(layout.getSize(Axis::Offset), llvm::product_of(tile.shape));
  std::optional<Coordinates> box = tile.getCopyBox();
  ASSERT_TRUE(box);
  for (const Coordinates &element : listElements(tile.shape)) {
    Coordinates corner = element;
    int64_t index = 0;
    for (int64_t dim : llvm::reverse(tile.order)) {
      int64_t inside = element[dim] % (*box)[dim];
      corner[dim] -= inside;
      index = index * (*box)[dim] + inside;
    }
    int64_t start = getAddress(layout, corner, tile.elementBytes);
    ASSERT_EQ(start % tile.getAlignment(), 0);
    ASSERT_EQ(getAddress(layout, element, tile.elementBytes),
              swizzle(start + index * tile.elementBytes, tile.swizzleBytes));
  }
}

TEST(SharedLayoutTest, MatchesTheCopyEngine) {
  for (int64_t width : {0, 32, 64, 128}) {
    for (int64_t bytes : {1, 2, 4, 8}) {
      SCOPED_TRACE(testing::Message()
                   << "swizzle " << width << ", " << bytes << " bytes");
      expectBoxesFill({{80, 256 / bytes}, {1, 0}, bytes, width});
      expectBoxesFill({{128 / bytes, 24}, {0, 1}, bytes, width});
      expectBoxesFill({{320, 128 / bytes}, {1, 0}, bytes, width});
      expectBoxesFill({{8, 3, 256 / bytes}, {2, 0, 1}, bytes, width});
    }
  }
  expectBoxesFill({{96, 192}, {1, 0}, 2, 128});
  expectBoxesFill({{16, 80}, {1, 0}, 2, 32});
  expectBoxesFill({{3, 1024}, {1, 0}, 4});
}

TEST(SharedLayoutTest, MatchesTheDescriptorOfAKMajorOperand) {
  for (int64_t width : {32, 64, 128}) {
    Layout layout = SharedTile{{96, 192}, {1, 0}, 2, width}.getLayout();
    int64_t stride = 8 * width;
    for (const Coordinates &at : listElements({96, 192})) {
      int64_t row = at[0], k = at[1] % 16;
      int64_t start = getAddress(layout, {0, at[1] - k}, 2);
      ASSERT_EQ(
          getAddress(layout, at, 2),
          swizzle(start + row / 8 * stride + row % 8 * width + 2 * k, width));
    }
  }
}

TEST(SharedLayoutTest, MatchesTheDescriptorOfAnMNMajorOperand) {
  for (int64_t width : {32, 64, 128}) {
    Layout layout = SharedTile{{48, 192}, {1, 0}, 2, width}.getLayout();
    int64_t stride = 8 * width, leading = 48 * width;
    for (const Coordinates &at : listElements({48, 192})) {
      int64_t k = at[0], byte = 2 * at[1];
      ASSERT_EQ(getAddress(layout, at, 2),
                swizzle(byte / width * leading + byte % width + k / 8 * stride +
                            k % 8 * width,
                        width));
    }
  }
}

TEST(SharedTileTest, WidestSwizzleDividesTheRows) {
  auto widest = [](int64_t rows, int64_t columns) {
    return SharedTile{{rows, columns}, {1, 0}, 2}.getWidestSwizzle();
  };
  EXPECT_EQ(widest(8, 192), 128);
  EXPECT_EQ(widest(8, 96), 64);
  EXPECT_EQ(widest(8, 80), 32);
  EXPECT_EQ(widest(8, 24), 0);
  EXPECT_EQ(widest(12, 64), 0);
  EXPECT_EQ((SharedTile{{256}, {0}, 2}.getWidestSwizzle()), 0);
}

TEST(SharedTileTest, AlignmentIsOnePeriod) {
  for (auto [width, alignment] :
       {std::pair(0, 128), {32, 256}, {64, 512}, {128, 1024}})
    EXPECT_EQ((SharedTile{{8, 64}, {1, 0}, 2, width}.getAlignment()),
              alignment);
}

static std::optional<Coordinates> getBox(int64_t rows, int64_t columns,
                                         int64_t width) {
  return SharedTile{{rows, columns}, {1, 0}, 2, width}.getCopyBox();
}

TEST(CopyBoxTest, IsTheLargestThatIsLegal) {
  EXPECT_THAT(getBox(128, 64, 128), Optional(ElementsAre(128, 64)));
  EXPECT_THAT(getBox(64, 128, 128), Optional(ElementsAre(64, 64)));
  EXPECT_THAT(getBox(512, 64, 128), Optional(ElementsAre(256, 64)));
  EXPECT_THAT(getBox(320, 64, 128), Optional(ElementsAre(160, 64)));
  EXPECT_THAT(getBox(4, 512, 0), Optional(ElementsAre(1, 256)));
}

TEST(CopyBoxTest, NeedsRowsOf16Bytes) { EXPECT_FALSE(getBox(8, 12, 0)); }

TEST(CopyBoxTest, NeedsAnAlignedPlaceToCut) { EXPECT_FALSE(getBox(257, 8, 0)); }
