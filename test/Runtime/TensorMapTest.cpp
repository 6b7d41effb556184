//===- TensorMapTest.cpp - Tensor maps ------------------------------------===//

#include "Fixture.h"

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

  /// Returns the reason that the bundle is refused, which must name A.
  std::string refusalOf(const TensorMapRecipe &broken) {
    recipe() = broken;
    std::string error = launch();
    llvm::StringRef reason = error;
    EXPECT_TRUE(reason.consume_front("kernels[0].variants[0].parameters[0]: "
                                     "the tensor map of argument 0 ('A'): "));
    return reason.str();
  }

  std::string refusalOf(const ArgumentValue &array) {
    values[0] = array;
    std::string error = launch();
    llvm::StringRef reason = error;
    EXPECT_TRUE(reason.consume_front("argument 0 ('A'): "));
    EXPECT_TRUE(reason.consume_back(" (required by its tensor map)"));
    EXPECT_TRUE(gpu.tensorMaps.empty());
    return reason.str();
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
  EXPECT_EQ(map.swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  EXPECT_THAT(gpu.launches.back().parameters[0], testing::Each(0xff));
}

TEST_F(TensorMapTest, Fp8TravelsAsBytes) {
  for (ElementType type : {ElementType::F8E4M3FN, ElementType::F8E5M2}) {
    argument(0).type = values[0].type = type;
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.tensorMaps.back().type, CU_TENSOR_MAP_DATA_TYPE_UINT8);
    EXPECT_THAT(gpu.tensorMaps.back().strides, ElementsAre(32));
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
  argument(0).sizes.resize(6);
  argument(0).strides.resize(6);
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
