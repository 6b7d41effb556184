//===- OverlapTest.cpp - Overlap, against an enumeration of bytes ---------===//

#include "Overlap.h"

#include "gtest/gtest.h"

#include <random>
#include <set>

using namespace tilering;

static std::multiset<uint64_t> listBytes(const ArgumentValue &array) {
  unsigned width = getByteWidth(array.type);
  std::multiset<uint64_t> bytes;
  for (unsigned i = 0; i < width; ++i)
    bytes.insert(array.bits + i);
  for (auto [size, stride] : llvm::zip_equal(array.sizes, array.strides))
    for (uint64_t byte : std::exchange(bytes, {}))
      for (int64_t i = 0; i < size; ++i)
        bytes.insert(byte + (i * stride * width));
  return bytes;
}

static ArgumentValue drawArray(std::mt19937 &engine) {
  ArgumentValue array = {.type = static_cast<ElementType>(engine() % 3),
                         .isArray = true,
                         .bits = 1000 + (engine() % 32)};
  for (unsigned rank = engine() % 4; rank > 0; --rank) {
    array.sizes.push_back(engine() % 5);
    array.strides.push_back(engine() % 14);
  }
  return array;
}

static Overlap toOverlap(bool overlaps) {
  return overlaps ? Overlap::Yes : Overlap::No;
}

static ArgumentValue floats(uint64_t element, const Extents &sizes,
                            const Extents &strides) {
  return ArgumentValue::getArray(ElementType::F32, 4096 + (4 * element), sizes,
                                 strides);
}

TEST(OverlapTest, SmallArraysAreDecidedExactly) {
  for (unsigned seed = 0; seed < 20000; ++seed) {
    std::mt19937 engine(seed);
    ArgumentValue lhs = drawArray(engine), rhs = drawArray(engine);
    std::multiset<uint64_t> lhsBytes = listBytes(lhs),
                            rhsBytes = listBytes(rhs);
    bool repeats = std::ranges::adjacent_find(lhsBytes) != lhsBytes.end();
    bool shares = llvm::any_of(
        lhsBytes, [&](uint64_t byte) { return rhsBytes.contains(byte); });
    ASSERT_EQ(findSelfOverlap(lhs), toOverlap(repeats)) << "seed " << seed;
    ASSERT_EQ(findOverlap(lhs, rhs), toOverlap(shares)) << "seed " << seed;
  }
}

TEST(OverlapTest, SlicesOfLargeArraysAreDecided) {
  // Q and K, packed as [batch, token, 3, head, 128].
  Extents sizes = {64, 1 << 20, 32, 128};
  Extents strides = {int64_t{12288} << 20, 12288, 128, 1};
  EXPECT_EQ(
      findOverlap(floats(0, sizes, strides), floats(4096, sizes, strides)),
      Overlap::No);
  EXPECT_EQ(
      findOverlap(floats(0, sizes, strides), floats(4095, sizes, strides)),
      Overlap::Yes);
  // Even and odd columns.
  sizes = {1 << 20, 1 << 20};
  strides = {1 << 21, 2};
  EXPECT_EQ(findOverlap(floats(0, sizes, strides), floats(1, sizes, strides)),
            Overlap::No);
  // The left half, and every other row of the transposed right half.
  EXPECT_EQ(findOverlap(floats(0, {1 << 20, 64}, {128, 1}),
                        floats(64, {64, 1 << 19}, {1, 256})),
            Overlap::No);
}

TEST(OverlapTest, TheSearchGivesUp) {
  // Even and odd elements, which only a long search tells apart.
  EXPECT_EQ(findOverlap(floats(0, {1 << 20}, {6}), floats(1, {1 << 20}, {10})),
            Overlap::Unknown);
}
