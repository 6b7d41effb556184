//===- ArgumentTest.cpp - Signatures and assumptions at launch ------------===//

#include "Fixture.h"

using namespace tilering;
using namespace tilering::test;

namespace {
class ArgumentTest : public KernelTest {
protected:
  /// Launches with `value` as the argument at `position`.
  std::string launchWith(size_t position, const ArgumentValue &value) {
    ArgumentValue earlier = std::exchange(values[position], value);
    std::string error = launch();
    values[position] = earlier;
    return error;
  }

  std::string launchAssuming(const Assumption &assumption) {
    variant().assumptions = {assumption};
    return launch();
  }
};
} // namespace

using enum Assumption::Kind;

TEST_F(ArgumentTest, Count) {
  values.pop_back();
  EXPECT_EQ(launch(), "the number of arguments must be 3, but is 2");
}

TEST_F(ArgumentTest, KindAndType) {
  EXPECT_EQ(launchWith(0, values[2]),
            "argument 0 ('A'): expected an array, but got a scalar");
  EXPECT_EQ(launchWith(2, values[0]),
            "argument 2 ('n'): expected a scalar, but got an array");
  argument(1).type = ElementType::BF16;
  argument(1).name = "";
  EXPECT_EQ(launch(), "argument 1: the type must be bf16, but is f16");
}

TEST_F(ArgumentTest, Shape) {
  EXPECT_EQ(launchWith(0, matrix(base, {4}, {1})),
            "argument 0 ('A'): the rank must be 2, but is 1");
  EXPECT_EQ(launchWith(0, matrix(base, {0, -1}, {1, 1})),
            "argument 0 ('A'): size 1 must not be negative, but is -1");
  argument(0).sizes[0] = 64;
  EXPECT_EQ(launch(), "");
  EXPECT_EQ(launchWith(0, matrix(base, {63, 0}, {1, 1})),
            "argument 0 ('A'): size 0 must be 64, but is 63");
}

TEST_F(ArgumentTest, AnOpaqueArgumentTakesAnyTypeAndRank) {
  argument(0).isOpaque = true;
  addParameter({.kind = Parameter::Kind::Pointer, .argument = 0});
  EXPECT_EQ(
      launchWith(0, ArgumentValue::getArray(ElementType::F64, base, {}, {})),
      "");
  ASSERT_EQ(launchWith(0, ArgumentValue::getArray(ElementType::I8, base + 1,
                                                  {2, 1, 3}, {3, -9, 1})),
            "");
  EXPECT_EQ(gpu.launches.back().getWord(0), base + 1);
  ASSERT_EQ(launchWith(0, matrix(1, {5, 0}, {7, 7})), "");
  EXPECT_EQ(gpu.launches.back().getWord(0), 0U);

  EXPECT_EQ(launchWith(0, values[2]),
            "argument 0 ('A'): expected an array, but got a scalar");
  EXPECT_EQ(launchWith(0, matrix(base, {-1}, {1})),
            "argument 0 ('A'): size 0 must not be negative, but is -1");
  EXPECT_EQ(launchWith(0, matrix(0, {1}, {1})),
            "argument 0 ('A'): the address must not be null");
  EXPECT_EQ(launchWith(0, matrix(base, Extents(16, 1), Extents(16, 1))), "");
  EXPECT_EQ(launchWith(0, matrix(base, Extents(17, 1), Extents(17, 1))),
            "argument 0 ('A'): the rank is limited to 16, but is 17");
}

TEST_F(ArgumentTest, AnOpaqueArgumentMustBePacked) {
  argument(0).isOpaque = true;
  std::string rule = "argument 0 ('A'): the kernel takes a raw pointer, so the "
                     "array must be packed in row-major order: ";
  EXPECT_EQ(launchWith(0, matrix(base, {2, 3}, {4, 1})),
            rule + "stride 0 must be 3, but is 4");
  EXPECT_EQ(launchWith(0, matrix(base, {2, 3}, {1, 2})),
            rule + "stride 1 must be 1, but is 2");
  EXPECT_EQ(launchWith(0, matrix(base, {2}, {-1})),
            rule + "stride 0 must be 1, but is -1");
}

TEST_F(ArgumentTest, AnOpaqueArgumentOverlapsByTheCallersExtent) {
  argument(0).isOpaque = true;
  variant().assumptions = {{.kind = Disjoint, .other = 1}};
  EXPECT_EQ(launchWith(0, matrix((2 * base) - 8, {4}, {1})), "");
  EXPECT_EQ(launchWith(0, matrix((2 * base) - 8, {5}, {1})),
            "argument 0 ('A'): the array must not overlap argument 1 ('C'), "
            "but does");
}

TEST_F(ArgumentTest, Strides) {
  EXPECT_EQ(launchWith(0, matrix(base, {2, 2}, {-2, 1})),
            "argument 0 ('A'): stride 0 must not be negative, but is -2");
  argument(0).strides[1] = 1;
  EXPECT_EQ(launch(), "");
  EXPECT_EQ(launchWith(0, matrix(base, {2, 2}, {1, 2})),
            "argument 0 ('A'): stride 1 must be 1, but is 2");
}

TEST_F(ArgumentTest, Address) {
  EXPECT_EQ(launchWith(0, matrix(0, {2, 2}, {2, 1})),
            "argument 0 ('A'): the address must not be null");
  EXPECT_EQ(launchWith(0, matrix(base + 1, {2, 2}, {2, 1})),
            "argument 0 ('A'): the address must be a multiple of 2 bytes, but "
            "is 0x100001");
  const char *beyond =
      "argument 0 ('A'): the array reaches beyond the address space";
  EXPECT_EQ(launchWith(0, matrix(base, {INT64_MAX, 2}, {INT64_MAX, 1})),
            beyond);
  EXPECT_EQ(launchWith(0, matrix(UINT64_MAX - 1, {2, 2}, {2, 1})), beyond);
}

TEST_F(ArgumentTest, OnlyAWrittenArrayMustNotOverlapItself) {
  ArgumentValue broadcast = matrix(base, {4, 8}, {0, 1});
  EXPECT_EQ(launchWith(0, broadcast), "");
  EXPECT_EQ(
      launchWith(1, broadcast),
      "argument 1 ('C'): the kernel writes the array, so its elements must "
      "not overlap, but with sizes [4, 8] and strides [0, 1] they do");
}

TEST_F(ArgumentTest, Aligned) {
  values[0].bits = base + 16;
  EXPECT_EQ(launchAssuming({.kind = Aligned, .value = 16}), "");
  EXPECT_EQ(
      launchAssuming(
          {.kind = Aligned, .value = 32, .reason = "the load at k.mlir:3:7"}),
      "argument 0 ('A'): the address must be a multiple of 32 bytes, but is "
      "0x100010 (required by the load at k.mlir:3:7)");
}

TEST_F(ArgumentTest, SizeMultiple) {
  EXPECT_EQ(launchAssuming({.kind = SizeMultiple, .dimension = 0, .value = 64}),
            "");
  EXPECT_EQ(launchAssuming({.kind = SizeMultiple, .dimension = 1, .value = 64}),
            "argument 0 ('A'): size 1 must be a multiple of 64, but is 32");
}

TEST_F(ArgumentTest, SizeAtMost) {
  EXPECT_EQ(launchAssuming({.kind = SizeAtMost, .argument = 1, .value = 64}),
            "");
  EXPECT_EQ(launchAssuming({.kind = SizeAtMost, .argument = 1, .value = 63}),
            "argument 1 ('C'): size 0 must be at most 63, but is 64");
}

TEST_F(ArgumentTest, StrideMultiple) {
  EXPECT_EQ(launchAssuming({.kind = StrideMultiple, .value = 32}), "");
  EXPECT_EQ(launchAssuming({.kind = StrideMultiple, .value = 64}),
            "argument 0 ('A'): stride 0 must be a multiple of 64 elements, but "
            "is 32");
}

TEST_F(ArgumentTest, Disjoint) {
  // Two column slices of one matrix.
  values[0] = matrix(base, {64, 32}, {64, 1});
  values[1] = matrix(base + 64, {64, 32}, {64, 1});
  EXPECT_EQ(launchAssuming({.kind = Disjoint, .argument = 1, .other = 0}), "");
  values[1].bits -= 2;
  EXPECT_EQ(launch(), "argument 1 ('C'): the array must not overlap argument 0 "
                      "('A'), but does");
}

TEST_F(ArgumentTest, AnUndecidedOverlapIsRefused) {
  values[0] = matrix(base, {1 << 20, 1}, {6, 1});
  values[1] = matrix(base + 2, {1 << 20, 1}, {10, 1});
  EXPECT_EQ(launchAssuming({.kind = Disjoint, .argument = 1, .other = 0}),
            "argument 1 ('C'): the array must not overlap argument 0 ('A'), "
            "but might");
  values[1] = matrix(base, {200001, 200000}, {200000, 200001});
  EXPECT_THAT(launch(),
              testing::EndsWith("strides [200000, 200001] they might"));
}

TEST_F(ArgumentTest, Comparisons) {
  unsigned n = addStep({.kind = Step::Kind::Scalar, .argument = 2});
  unsigned rows = addStep({.kind = Step::Kind::Size});
  EXPECT_EQ(launchAssuming({.kind = Equal, .lhs = n, .rhs = n}), "");
  EXPECT_EQ(launchAssuming({.kind = Equal, .lhs = n, .rhs = rows}),
            "n must equal size(A, 0), but they are 7 and 64");
  EXPECT_EQ(launchAssuming({.kind = NotEqual, .lhs = n, .rhs = rows}), "");
  EXPECT_EQ(launchAssuming({.kind = NotEqual, .lhs = n, .rhs = n}),
            "n must differ from n, but they are 7 and 7");
  EXPECT_EQ(launchAssuming({.kind = Less, .lhs = n, .rhs = rows}), "");
  EXPECT_EQ(launchAssuming({.kind = Less, .lhs = n, .rhs = n}),
            "n must be less than n, but they are 7 and 7");
  EXPECT_EQ(launchAssuming({.kind = LessOrEqual, .lhs = n, .rhs = n}), "");
  EXPECT_EQ(launchAssuming({.kind = LessOrEqual, .lhs = rows, .rhs = n}),
            "size(A, 0) must be at most n, but they are 64 and 7");
}

TEST_F(ArgumentTest, AnEmptyArrayHasNoLayout) {
  argument(1).strides = {std::nullopt, 1};
  variant().assumptions = {{.kind = Aligned, .argument = 1, .value = 16},
                           {.kind = StrideMultiple, .argument = 1, .value = 8},
                           {.kind = SizeMultiple, .argument = 1, .value = 8},
                           {.kind = Disjoint, .argument = 1, .other = 0}};
  addParameter({.kind = Parameter::Kind::Pointer, .argument = 1});
  EXPECT_EQ(launchWith(1, matrix(base + 1, {129, 0}, {-3, 5})), "");
  EXPECT_EQ(gpu.launches.back().getWord(0), 0U);
  EXPECT_EQ(launchWith(1, matrix(0, {128, 0}, {1, 1})), "");
}

TEST_F(ArgumentTest, ADimensionOfSizeOneHasNoStride) {
  argument(1).strides = {std::nullopt, 1};
  variant().assumptions = {{.kind = StrideMultiple, .argument = 1, .value = 8}};
  for (unsigned dimension : {0, 1})
    addParameter({.kind = Parameter::Kind::Integer,
                  .step = addStep({.kind = Step::Kind::Stride,
                                   .argument = 1,
                                   .dimension = dimension})});
  ASSERT_EQ(launchWith(1, matrix(base, {1, 1}, {-3, 5})), "");
  // The kernel sees strides that keep its assumptions.
  EXPECT_EQ(gpu.launches.back().getWord(0), 0U);
  EXPECT_EQ(gpu.launches.back().getWord(1), 1U);
}

TEST_F(ArgumentTest, TheFirstFittingVariantRuns) {
  variant().assumptions = {{.kind = Aligned, .value = 16}};
  manifest().variants.push_back(
      {.symbol = "k1", .assumptions = {{.kind = Aligned, .value = 4}}});
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.launches.back().symbol, "k0");
  values[0].bits = base + 4;
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.launches.back().symbol, "k1");
  values[0].bits = base + 2;
  EXPECT_EQ(launch(), "no variant of the kernel fits the arguments:\n"
                      "  variant 0: argument 0 ('A'): the address must be a "
                      "multiple of 16 bytes, but is 0x100002\n"
                      "  variant 1: argument 0 ('A'): the address must be a "
                      "multiple of 4 bytes, but is 0x100002");
}
