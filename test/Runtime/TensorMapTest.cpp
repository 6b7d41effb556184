//===- TensorMapTest.cpp - Tensor maps ------------------------------------===//

#include "Fixture.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tilering;
using namespace tilering::test;
using testing::ElementsAre;

namespace {
class TensorMapTest : public KernelTest {
protected:
  TensorMapTest() {
    addTensorMap(0, {.order = {1, 0}, .box = {64, 8}, .swizzleBytes = 128});
  }

  TensorMapRecipe &recipe() { return variant().parameters.front().tensorMap; }

  /// Makes A a packed array of `sizes`.
  void reshape(const Extents &sizes) {
    argument(0).sizes.resize(sizes.size());
    argument(0).strides.resize(sizes.size());
    Extents strides(sizes.size(), 1);
    for (size_t dimension = sizes.size() - 1; dimension > 0; --dimension)
      strides[dimension - 1] = strides[dimension] * sizes[dimension];
    values[0] = matrix(base, sizes, strides);
  }

  void setType(ElementType type) { argument(0).type = values[0].type = type; }

  /// Returns why the bundle is refused, which must name A, or "" if it is not.
  std::string refusalOf(const TensorMapRecipe &candidate) {
    recipe() = candidate;
    std::string error = message(verifyBundle(bundle));
    llvm::StringRef reason = error;
    EXPECT_TRUE(reason.empty() ||
                reason.consume_front("kernels[0].variants[0].parameters[0]: "
                                     "the tensor map of argument 0 ('A'): "));
    return reason.str();
  }

  /// Returns why a launch is refused, which must name A, or "" if it is not.
  std::string refusalOf(const ArgumentValue &array) {
    values[0] = array;
    gpu.tensorMaps.clear();
    std::string error = launch();
    if (error.empty())
      return error;
    llvm::StringRef reason = error;
    EXPECT_TRUE(reason.consume_front("argument 0 ('A'): "));
    EXPECT_TRUE(reason.consume_back(" (required by its tensor map)"));
    EXPECT_TRUE(gpu.tensorMaps.empty());
    return reason.str();
  }
};

/// A is a batch of images in the layout NHWC.
class Im2colTest : public TensorMapTest {
protected:
  Im2colTest() {
    reshape({2, 5, 7, 16});
    recipe() = im2col({-1, 0}, {-2, -3});
  }

  static TensorMapRecipe im2col(const std::vector<int> &lower,
                                const std::vector<int> &upper,
                                const std::vector<unsigned> &box = {16, 32}) {
    TensorMapRecipe recipe = {
        .box = box, .lowerCorner = lower, .upperCorner = upper};
    llvm::append_range(recipe.order,
                       llvm::reverse(llvm::seq<unsigned>(lower.size() + 2)));
    return recipe;
  }
};
} // namespace

TEST_F(TensorMapTest, CoversTheArrayWithItsRealStrides) {
  values[0] = matrix(base + 16, {60, 50}, {128, 1});
  ASSERT_EQ(launch(), "");
  const MockGpu::TensorMap &map = gpu.tensorMaps.back();
  EXPECT_EQ(map.type, CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
  EXPECT_EQ(map.address, base + 16);
  EXPECT_THAT(map.sizes, ElementsAre(50, 60));
  EXPECT_THAT(map.strides, ElementsAre(256));
  EXPECT_THAT(map.box, ElementsAre(64, 8));
  EXPECT_THAT(map.steps, ElementsAre(1, 1));
  EXPECT_EQ(map.swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  EXPECT_EQ(map.promotion, CU_TENSOR_MAP_L2_PROMOTION_L2_128B);
  EXPECT_EQ(map.fill, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  EXPECT_THAT(gpu.launches.back().parameters[0], testing::Each(0xff));
}

TEST_F(TensorMapTest, Fp8TravelsAsBytes) {
  for (ElementType type : {ElementType::F8E4M3FN, ElementType::F8E5M2}) {
    setType(type);
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.tensorMaps.back().type, CU_TENSOR_MAP_DATA_TYPE_UINT8);
    EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(32));
  }
}

TEST_F(TensorMapTest, IntegersMayBeUnsigned) {
  auto encode = [&](ElementType type, bool isUnsigned) {
    setType(type);
    recipe() = {.order = {1, 0}, .box = {16, 8}, .isUnsigned = isUnsigned};
    EXPECT_EQ(launch(), "");
    return gpu.tensorMaps.back().type;
  };
  EXPECT_EQ(encode(ElementType::I8, true), CU_TENSOR_MAP_DATA_TYPE_UINT8);
  EXPECT_EQ(encode(ElementType::I32, false), CU_TENSOR_MAP_DATA_TYPE_INT32);
  EXPECT_EQ(encode(ElementType::I32, true), CU_TENSOR_MAP_DATA_TYPE_UINT32);
  EXPECT_EQ(encode(ElementType::I64, false), CU_TENSOR_MAP_DATA_TYPE_INT64);
  EXPECT_EQ(encode(ElementType::I64, true), CU_TENSOR_MAP_DATA_TYPE_UINT64);
  setType(ElementType::F32);
  EXPECT_EQ(refusalOf(recipe()),
            "only integers can be unsigned, but the type is f32");
}

TEST_F(TensorMapTest, OnlyWideFloatsArePaddedWithNaN) {
  using enum ElementType;
  recipe() = {.order = {1, 0}, .box = {16, 8}, .padsWithNaN = true};
  for (ElementType type : {F16, BF16, F32, F64}) {
    setType(type);
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.tensorMaps.back().fill,
              CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
  }
  for (ElementType type : {I8, I16, I32, I64, F8E4M3FN, F8E5M2}) {
    setType(type);
    EXPECT_EQ(refusalOf(recipe()),
              "padding with NaN needs f16, bf16, f32 or f64, but the type is " +
                  stringifyElementType(type).str());
  }
}

TEST_F(TensorMapTest, Promotion) {
  for (auto [bytes, promotion] : {std::pair(0, CU_TENSOR_MAP_L2_PROMOTION_NONE),
                                  {64, CU_TENSOR_MAP_L2_PROMOTION_L2_64B},
                                  {256, CU_TENSOR_MAP_L2_PROMOTION_L2_256B}}) {
    recipe().promotionBytes = bytes;
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.tensorMaps.back().promotion, promotion);
  }
  recipe().promotionBytes = 32;
  EXPECT_EQ(refusalOf(recipe()),
            "the L2 promotion must be 0, 64, 128 or 256 bytes, but is 32");
}

TEST_F(TensorMapTest, Steps) {
  recipe().steps = {1, 8};
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().steps, ElementsAre(1, 8));
  EXPECT_THAT(gpu.tensorMaps.back().box, ElementsAre(64, 8));
  auto refusalOfSteps = [&](const std::vector<unsigned> &steps) {
    return refusalOf({.order = {1, 0}, .box = {8, 8}, .steps = steps});
  };
  EXPECT_EQ(refusalOfSteps({1, 1}), "");
  EXPECT_EQ(refusalOfSteps({1, 0}), "a step must be from 1 to 8, but is 0");
  EXPECT_EQ(refusalOfSteps({1, 9}), "a step must be from 1 to 8, but is 9");
  EXPECT_EQ(refusalOfSteps({2, 1}), "the innermost step must be 1, but is 2");
  EXPECT_EQ(refusalOfSteps({1}),
            "there must be 2 steps or none, but there are 1");
}

TEST_F(TensorMapTest, AStrideNeedNotSpanTheDimensionBeforeIt) {
  for (int64_t stride : {0, 8}) {
    ASSERT_EQ(refusalOf(matrix(base, {64, 64}, {stride, 1})), "");
    EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(2 * stride));
  }
}

TEST_F(TensorMapTest, ColumnMajor) {
  recipe().order = {0, 1};
  values[0] = matrix(base, {60, 50}, {1, 64});
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().sizes, ElementsAre(60, 50));
  EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(128));
}

TEST_F(TensorMapTest, AnUnusedStrideIsMadeLegal) {
  values[0] = matrix(base, {1, 9}, {-9, 1});
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(32));
  values[0] = matrix(base, {9, 1}, {8, 77});
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(16));
}

TEST_F(TensorMapTest, EachEmptyArrayGetsZeroedMemoryOfItsOwn) {
  addTensorMap(1, recipe());
  values[0] = values[1] = matrix(1, {128, 0}, {1, 1});
  auto launchTwice = [&](const Device &, const Kernel &kernel) {
    if (llvm::Error error = kernel.launch(values, options))
      return error;
    auto *read = reinterpret_cast<uint16_t *>(gpu.tensorMaps[0].address);
    auto *written = reinterpret_cast<uint16_t *>(gpu.tensorMaps[1].address);
    std::fill_n(written, 8, 1); // A store through C's map.
    EXPECT_EQ(*read, 0);
    llvm::Error error = kernel.launch(values, options);
    EXPECT_EQ(*written, 0);
    return error;
  };
  ASSERT_EQ(withKernel(launchTwice), "");
  EXPECT_THAT(gpu.tensorMaps[0].sizes, ElementsAre(1, 1));
  EXPECT_THAT(gpu.tensorMaps[0].strides, ElementsAre(16));
}

TEST_F(TensorMapTest, AnEmptyArrayThatIsPaddedWithNaNReadsAsNaN) {
  addTensorMap(0, {.order = {1, 0}, .box = {8, 8}, .padsWithNaN = true});
  addTensorMap(1, variant().parameters.back().tensorMap);
  values[0] = values[1] = matrix(1, {0, 8}, {8, 1});
  auto getElement = [&](size_t map) {
    return reinterpret_cast<uint16_t *>(gpu.tensorMaps[map].address);
  };
  auto launchTwice = [&](const Device &, const Kernel &kernel) {
    if (llvm::Error error = kernel.launch(values, options))
      return error;
    *getElement(2) = 1; // A store through C's map.
    llvm::Error error = kernel.launch(values, options);
    EXPECT_EQ(*getElement(0), 0);
    EXPECT_EQ(*getElement(1), 0xffff);
    EXPECT_EQ(*getElement(2), 0xffff);
    return error;
  };
  EXPECT_EQ(withKernel(launchTwice), "");
}

TEST_F(TensorMapTest, SmallTensorsAreRepairedOnOlderDrivers) {
  auto getSecondWord = [&](int driverVersion, int64_t rows) {
    gpu.driverVersion = driverVersion;
    values[0] = matrix(base, {rows, 64}, {64, 1});
    EXPECT_EQ(launch(), "");
    uint64_t word = 0;
    std::memcpy(&word, &gpu.launches.back().parameters[0][8], sizeof(word));
    return word;
  };
  EXPECT_EQ(getSecondWord(13010, 1023), ~(uint64_t{1} << 21));
  EXPECT_EQ(getSecondWord(13010, 1024), UINT64_MAX);
  EXPECT_EQ(getSecondWord(13020, 1023), UINT64_MAX);
}

TEST_F(TensorMapTest, RulesForTheArray) {
  EXPECT_EQ(refusalOf(matrix(base + 16, {8, 8}, {8, 1})), "");
  EXPECT_EQ(refusalOf(matrix(base, {8, 8}, {(int64_t{1} << 39) - 8, 1})), "");
  EXPECT_EQ(refusalOf(matrix(base, {int64_t{1} << 32, 8}, {8, 1})), "");
  EXPECT_EQ(refusalOf(matrix(base + 8, {8, 8}, {8, 1})),
            "the address must be a multiple of 16 bytes, but is 0x100008");
  EXPECT_EQ(refusalOf(matrix(base + 2, {8, 8}, {8, 1})),
            "the address must be a multiple of 16 bytes, but is 0x100002");
  EXPECT_EQ(refusalOf(matrix(base, {8, 511}, {511, 1})),
            "stride 0 must be a multiple of 16 bytes and below 2^40, but is "
            "1022 bytes");
  EXPECT_EQ(refusalOf(matrix(base, {8, 8}, {int64_t{1} << 39, 1})),
            "stride 0 must be a multiple of 16 bytes and below 2^40, but is "
            "1099511627776 bytes");
  EXPECT_EQ(refusalOf(matrix(base, {8, 8}, {16, 2})),
            "stride 1 must be 1, but is 2");
  EXPECT_EQ(refusalOf(matrix(base, {(int64_t{1} << 32) + 1, 8}, {8, 1})),
            "size 0 must be at most 4294967296, but is 4294967297");
}

TEST_F(TensorMapTest, RulesForTheRecipe) {
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {8, 1}}), "");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {256, 256}}), "");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {32, 8}, .swizzleBytes = 64}),
            "");
  EXPECT_EQ(
      refusalOf({.order = {1, 0}, .box = {40, 8}, .swizzleBytes = 64}),
      "the inner box extent must fit the 64-byte swizzle, but is 80 bytes");
  EXPECT_EQ(refusalOf({.order = {1, 1}, .box = {8, 8}}),
            "the order must list each of the 2 dimensions once");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {8}}),
            "the box must have 2 extents, but has 1");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {8, 257}}),
            "a box extent must be from 1 to 256, but is 257");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {0, 8}}),
            "a box extent must be from 1 to 256, but is 0");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {12, 8}}),
            "the inner box extent must be a multiple of 16 bytes, but is 24");
  EXPECT_EQ(refusalOf({.order = {1, 0}, .box = {8, 8}, .swizzleBytes = 16}),
            "the swizzle must be 0, 32, 64 or 128 bytes, but is 16");
  EXPECT_EQ(
      refusalOf({.order = {1, 0}, .box = {64, 8}, .swizzleBytes = 64}),
      "the inner box extent must fit the 64-byte swizzle, but is 128 bytes");
}

TEST_F(TensorMapTest, Rank) {
  argument(0).sizes = argument(0).strides = {};
  EXPECT_EQ(refusalOf(TensorMapRecipe()),
            "the rank must be from 1 to 5, but is 0");
  reshape({8});
  EXPECT_EQ(refusalOf({.order = {0}, .box = {8}}), "");
  reshape(Extents(5, 8));
  EXPECT_EQ(refusalOf({.order = {4, 3, 2, 1, 0}, .box = {8, 1, 1, 1, 1}}), "");
  reshape(Extents(6, 8));
  EXPECT_EQ(refusalOf(TensorMapRecipe()),
            "the rank must be from 1 to 5, but is 6");
}

TEST_F(TensorMapTest, AnUnmappableArrayTakesTheNextVariant) {
  manifest().variants.push_back({.symbol = "general"});
  gpu.parameterBytes.clear();
  values[0].bits += 2;
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.launches.back().symbol, "general");
}

TEST_F(Im2colTest, PassesEveryOption) {
  recipe().steps = {1, 2, 3, 1};
  recipe().swizzleBytes = 32;
  recipe().padsWithNaN = true;
  recipe().promotionBytes = 64;
  ASSERT_EQ(launch(), "");
  const MockGpu::TensorMap &map = gpu.tensorMaps.back();
  EXPECT_EQ(map.type, CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
  EXPECT_EQ(map.address, base);
  EXPECT_THAT(map.sizes, ElementsAre(16, 7, 5, 2));
  EXPECT_THAT(map.strides, ElementsAre(32, 224, 1120));
  EXPECT_THAT(map.lowerCorner, ElementsAre(-1, 0));
  EXPECT_THAT(map.upperCorner, ElementsAre(-2, -3));
  EXPECT_THAT(map.box, ElementsAre(16, 32));
  EXPECT_THAT(map.steps, ElementsAre(1, 2, 3, 1));
  EXPECT_EQ(map.swizzle, CU_TENSOR_MAP_SWIZZLE_32B);
  EXPECT_EQ(map.promotion, CU_TENSOR_MAP_L2_PROMOTION_L2_64B);
  EXPECT_EQ(map.fill, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
}

TEST_F(Im2colTest, Rank) {
  reshape({8, 8});
  EXPECT_EQ(refusalOf(im2col({0}, {0})),
            "the rank of an im2col map must be from 3 to 5, but is 2");
  reshape(Extents(6, 8));
  EXPECT_EQ(refusalOf(im2col({0, 0, 0, 0}, {0, 0, 0, 0})),
            "the rank of an im2col map must be from 3 to 5, but is 6");
}

TEST_F(Im2colTest, ACornerHasAnOffsetForEachAxisOfAnImage) {
  recipe().upperCorner = {0};
  EXPECT_EQ(refusalOf(recipe()),
            "the corners must have equally many offsets, but have 2 and 1");
  recipe().lowerCorner = {};
  EXPECT_EQ(refusalOf(recipe()),
            "the corners must have equally many offsets, but have 0 and 1");
  recipe().lowerCorner = {0};
  EXPECT_EQ(refusalOf(recipe()),
            "at rank 4 the number of offsets in a corner must be 2, but is 1");
}

TEST_F(Im2colTest, TheRangeOfAnOffsetDependsOnTheRank) {
  for (auto [rank, limit] : {std::pair(3, 32768), {4, 128}, {5, 16}}) {
    reshape(Extents(rank, 8));
    std::vector<int> zeros(rank - 2);
    for (int offset : {-limit - 1, -limit, limit - 1, limit}) {
      std::vector<int> corner = zeros;
      corner.back() = offset;
      std::string expected;
      if (offset < -limit || offset == limit)
        expected = llvm::formatv(
            "a corner's offset must be from {0} to {1}, but is {2}", -limit,
            limit - 1, offset);
      EXPECT_EQ(refusalOf(im2col(corner, zeros)), expected);
      EXPECT_EQ(refusalOf(im2col(zeros, corner)), expected);
    }
  }
}

TEST_F(Im2colTest, Box) {
  auto refusalOfBox = [&](const std::vector<unsigned> &box) {
    return refusalOf(im2col({0, 0}, {0, 0}, box));
  };
  EXPECT_EQ(refusalOfBox({8, 1}), "");
  EXPECT_EQ(refusalOfBox({256, 1024}), "");
  EXPECT_EQ(refusalOfBox({8, 1, 1, 1}),
            "the box of an im2col map must have 2 extents, but has 4");
  EXPECT_EQ(refusalOfBox({0, 1}),
            "the number of channels per pixel must be from 1 to 256, but is 0");
  EXPECT_EQ(
      refusalOfBox({257, 1}),
      "the number of channels per pixel must be from 1 to 256, but is 257");
  EXPECT_EQ(refusalOfBox({8, 0}),
            "the number of pixels per column must be from 1 to 1024, but is 0");
  EXPECT_EQ(
      refusalOfBox({8, 1025}),
      "the number of pixels per column must be from 1 to 1024, but is 1025");
  EXPECT_EQ(refusalOfBox({4, 1}),
            "the inner box extent must be a multiple of 16 bytes, but is 8");
}

TEST_F(Im2colTest, SharesTheRulesOfTiledMaps) {
  EXPECT_EQ(
      refusalOf(matrix(base, {2, 5, 7, 3}, {105, 21, 3, 1})),
      "stride 2 must be a multiple of 16 bytes and below 2^40, but is 6 bytes");
  recipe().swizzleBytes = 32;
  recipe().box = {24, 8};
  EXPECT_EQ(
      refusalOf(recipe()),
      "the inner box extent must fit the 32-byte swizzle, but is 48 bytes");
  recipe().steps = {1, 9, 1, 1};
  EXPECT_EQ(refusalOf(recipe()), "a step must be from 1 to 8, but is 9");
}

TEST_F(Im2colTest, TheBoundingBoxMustEncloseAPixel) {
  auto refusalOfImage = [&](int64_t height, int64_t width) {
    reshape({2, height, width, 16});
    return refusalOf(values[0]);
  };
  EXPECT_EQ(refusalOfImage(4, 2), "");
  EXPECT_EQ(refusalOfImage(4, 1),
            "size 2 must be at least 2 for the im2col corners -1 and -2 to "
            "enclose a pixel, but is 1");
  EXPECT_EQ(refusalOfImage(3, 2),
            "size 1 must be at least 4 for the im2col corners 0 and -3 to "
            "enclose a pixel, but is 3");
}

TEST_F(Im2colTest, AnEmptyArrayKeepsItsBoundingBoxOverOneElement) {
  reshape({0, 5, 7, 16});
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().sizes, ElementsAre(1, 7, 5, 1));
  EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(0, 0, 16));
  reshape({2, 0, int64_t{1} << 33, 16});
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.tensorMaps.back().sizes,
              ElementsAre(1, uint64_t{1} << 32, 4, 1));
}

TEST_F(Im2colTest, SmallTensorsAreRepairedOnOlderDrivers) {
  gpu.driverVersion = 13010;
  for (auto [images, byte] : {std::pair(0, 0xdf), {63, 0xdf}, {64, 0xff}}) {
    reshape({images, 8, 8, 16});
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.launches.back().parameters[0][10], byte);
  }
}
