//===- BundleTest.cpp - Printing, parsing and verifying bundles -----------===//

#include "Fixture.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace tilering;
using namespace tilering::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace {
class BundleTest : public KernelTest {
protected:
  /// Parses the bundle's text with the first `from` changed to `to`.
  std::string parseEdited(const std::string &from, const std::string &to) {
    std::string text = printBundle(bundle);
    return message(parseBundle(text.replace(text.find(from), from.size(), to)));
  }

  /// Returns the reason that `broken` is refused as the kernel's variant.
  std::string refusalOf(const Variant &broken) {
    variant() = broken;
    std::string error = message(parseBundle(printBundle(bundle)));
    llvm::StringRef reason = error;
    EXPECT_TRUE(reason.consume_front("kernels[0].variants[0]"));
    return reason.ltrim(".: ").str();
  }
};
} // namespace

/// The file holds every field and every kind that version 1 has.
TEST_F(BundleTest, Version1KeepsItsMeaning) {
  auto file = llvm::MemoryBuffer::getFile(INPUTS_DIR "/version-1.bundle");
  ASSERT_TRUE(file);
  ASSERT_EQ(message(parseBundle((*file)->getBuffer()).moveInto(bundle)), "");
  EXPECT_EQ(printBundle(bundle), (*file)->getBuffer());
  EXPECT_THAT(bundle.modules[0].cubin, StartsWith("\177ELF"));
  using enum Step::Kind;
  EXPECT_THAT(llvm::map_to_vector(variant().steps,
                                  [](const Step &step) { return step.kind; }),
              ElementsAre(Constant, Scalar, Size, Stride, SmCount, Add, Sub,
                          Mul, Div, Rem, CeilDiv, Min, Max));
  // These come in the order of their enumerations, so no two have been swapped.
  for (auto [position, assumption] : llvm::enumerate(variant().assumptions))
    EXPECT_EQ(static_cast<size_t>(assumption.kind), position);
  for (auto [position, parameter] : llvm::enumerate(variant().parameters))
    EXPECT_EQ(static_cast<size_t>(parameter.kind), position);
}

/// The file holds every field and every kind that version 2 has.
TEST_F(BundleTest, Version2KeepsItsMeaning) {
  auto file = llvm::MemoryBuffer::getFile(INPUTS_DIR "/version-2.bundle");
  ASSERT_TRUE(file);
  ASSERT_EQ(message(parseBundle((*file)->getBuffer()).moveInto(bundle)), "");
  EXPECT_EQ(printBundle(bundle), (*file)->getBuffer());
  EXPECT_FALSE(argument(1).isOpaque);
  EXPECT_TRUE(argument(2).isOpaque);
  EXPECT_EQ(variant().extraSharedBytes, 7U);
  const TensorMapRecipe &images = variant().parameters[5].tensorMap;
  EXPECT_THAT(images.steps, ElementsAre(1, 2, 3, 1));
  EXPECT_THAT(images.lowerCorner, ElementsAre(-1, -2));
  EXPECT_THAT(images.upperCorner, ElementsAre(-3, 0));
  EXPECT_TRUE(images.padsWithNaN);
  EXPECT_EQ(images.promotionBytes, 256U);
  EXPECT_TRUE(variant().parameters[6].tensorMap.isUnsigned);

  KernelManifest parsed;
  ASSERT_EQ(message(parseManifest(printManifest(manifest())).moveInto(parsed)),
            "");
  manifest() = parsed;
  EXPECT_EQ(printBundle(bundle), (*file)->getBuffer());
}

/// The file holds every field and every kind that version 3 has.
TEST_F(BundleTest, Version3KeepsItsMeaning) {
  auto file = llvm::MemoryBuffer::getFile(INPUTS_DIR "/version-3.bundle");
  ASSERT_TRUE(file);
  ASSERT_EQ(message(parseBundle((*file)->getBuffer()).moveInto(bundle)), "");
  EXPECT_EQ(printBundle(bundle), (*file)->getBuffer());
  EXPECT_EQ(variant().steps.back().kind, Step::Kind::Grid);
  EXPECT_EQ(variant().steps.back().dimension, 2U);
  EXPECT_EQ(variant().clusterBlocks, variant().steps.size() - 1);
  EXPECT_EQ(variant().zeroedBytes, 4096U);
  EXPECT_TRUE(variant().startsEarly);
}

TEST_F(BundleTest, ABundleGetsTheOldestVersionThatHoldsIt) {
  addTensorMap(0, {.order = {1, 0}, .box = {8, 8}});
  EXPECT_THAT(printBundle(bundle), HasSubstr("\"version\": 1"));
  TensorMapRecipe &recipe = variant().parameters[0].tensorMap;
  recipe.promotionBytes = 0;
  EXPECT_THAT(printBundle(bundle), HasSubstr("\"version\": 2"));
  recipe.promotionBytes = 128;
  variant().extraSharedBytes = addConstant(0);
  EXPECT_THAT(printBundle(bundle), HasSubstr("\"version\": 2"));
  variant().steps.push_back({.kind = Step::Kind::Grid});
  EXPECT_THAT(printBundle(bundle), HasSubstr("\"version\": 3"));
  EXPECT_NE(parseEdited("\"version\": 3", "\"version\": 2"), "");
}

TEST_F(BundleTest, EachVersionHasExactlyItsOwnFields) {
  EXPECT_EQ(parseEdited("\"version\": 1", "\"version\": 2"),
            "kernels[0].arguments[0]: missing field 'opaque'");
  argument(1).isOpaque = true;
  EXPECT_EQ(parseEdited("\"version\": 2", "\"version\": 1"),
            "kernels[0].arguments[0]: unknown field 'opaque'");
}

TEST_F(BundleTest, ACornerHas32Bits) {
  addTensorMap(0, {.lowerCorner = {-77}});
  EXPECT_THAT(
      parseEdited("-77", "-2147483649"),
      HasSubstr(
          "lower_corner[0]: expected a 32-bit integer, but found -2147483649"));
}

TEST_F(BundleTest, AManifestRoundTrips) {
  addConstant(INT64_MIN);
  variant().module = 5;
  variant().assumptions = {{.value = 16, .reason = "\"[\\\xff"}};
  KernelManifest parsed;
  ASSERT_EQ(message(parseManifest(printManifest(manifest())).moveInto(parsed)),
            "");
  EXPECT_EQ(printManifest(parsed), printManifest(manifest()));
  EXPECT_EQ(parsed.variants[0].steps[0].value, INT64_MIN);
  EXPECT_EQ(parsed.variants[0].assumptions[0].reason, "\"[\\\ufffd");
}

TEST_F(BundleTest, EveryTruncationIsRefused) {
  std::string text = printBundle(bundle);
  for (size_t size = 0; size < text.rfind('}'); ++size)
    ASSERT_THAT(message(parseBundle(text.substr(0, size))),
                StartsWith("truncated or malformed JSON at ["));
}

TEST_F(BundleTest, Header) {
  EXPECT_EQ(message(parseBundle("[1]")), "expected an object, but found [1]");
  EXPECT_EQ(message(parseBundle("{}")),
            "not a bundle: 'format' must be \"tilering-bundle\"");
  EXPECT_EQ(parseEdited("\"version\": 1", "\"version\": 0"),
            "there is no format version 0");
  EXPECT_EQ(
      message(parseBundle(
          R"({"format": "tilering-bundle", "version": 4, "new": 0})")),
      "the bundle has format version 4, but this runtime reads only up to "
      "version 3; upgrade TileRing");
}

TEST_F(BundleTest, Limits) {
  EXPECT_EQ(message(parseBundle(std::string(1000000, '['))),
            "byte 32: nesting is limited to 32 levels");
  bundle.modules[0].ptx = "\\\"" + std::string(100, '{');
  EXPECT_EQ(message(parseBundle(printBundle(bundle))), "");
  auto huge =
      llvm::WritableMemoryBuffer::getNewUninitMemBuffer(maxBundleBytes + 1);
  ASSERT_TRUE(huge);
  EXPECT_EQ(
      message(parseBundle(huge->getMemBufferRef().getBuffer())),
      "a bundle is limited to 1073741824 bytes, but this one has 1073741825");
}

TEST_F(BundleTest, DamageToTheCubin) {
  EXPECT_EQ(parseEdited("f0VMRg==", "f0VMRw=="),
            "modules[0]: 'cubin' is damaged: it does not match 'cubin_sha256'");
  EXPECT_THAT(parseEdited("f0VMRg==", "f0V?Rg=="),
              StartsWith("modules[0]: 'cubin' is damaged: Invalid Base64"));
}

TEST_F(BundleTest, Fields) {
  addConstant(-5);
  EXPECT_EQ(parseEdited("\"symbol\"", "\"sym\""),
            "kernels[0].variants[0]: missing field 'symbol'");
  EXPECT_EQ(parseEdited("\"symbol\"", "\"x\": 0, \"symbol\""),
            "kernels[0].variants[0]: unknown field 'x'");
  EXPECT_EQ(parseEdited("\"f16\"", "\"f8\""),
            "kernels[0].arguments[0].type: expected an element type, but found "
            "\"f8\"");
  EXPECT_EQ(parseEdited("\"constant\"", "\"pow\""),
            "kernels[0].variants[0].steps[0].kind: expected a known kind, but "
            "found \"pow\"");
  EXPECT_THAT(parseEdited("-5", "1.5"),
              HasSubstr("value: expected a 64-bit integer, but found 1.5"));
  EXPECT_THAT(parseEdited("-5", "9223372036854775808"),
              HasSubstr("value: expected a 64-bit integer"));
  EXPECT_THAT(
      parseEdited("\"module\": 0", "\"module\": 4294967296"),
      HasSubstr(
          "module: expected an unsigned 32-bit integer, but found 4294967296"));
  EXPECT_THAT(parseEdited("\"k0\"", "0"),
              HasSubstr("symbol: expected a string, but found 0"));
  EXPECT_THAT(parseEdited("true", '"' + std::string(50, 'y') + '"'),
              HasSubstr("array: expected a boolean, but found \"" +
                        std::string(39, 'y') + "..."));
  EXPECT_THAT(parseEdited("[]", "{}"),
              HasSubstr("assumptions: expected an array, but found {}"));
  EXPECT_THAT(parseEdited("\"block\": [", "\"block\": [1,"),
              HasSubstr("block: expected 3 elements, but found 4"));
}

TEST_F(BundleTest, InconsistentArguments) {
  argument(1).strides[0] = -1;
  EXPECT_EQ(message(verifyBundle(bundle)),
            "kernels[0].arguments[1]: sizes and strides must not be negative, "
            "but one is -1");
  argument(1).sizes.resize(3);
  EXPECT_EQ(message(verifyManifest(manifest())),
            "arguments[1]: there are 3 sizes, but 2 strides");
  argument(1).sizes.resize(17);
  EXPECT_EQ(message(verifyManifest(manifest())),
            "arguments[1]: the rank is limited to 16, but is 17");
}

TEST_F(BundleTest, InconsistentSteps) {
  using enum Step::Kind;
  EXPECT_EQ(refusalOf({.steps = {{}, {.kind = Add, .rhs = 1}}}),
            "steps[1]: an operand must be less than 1, but is 1");
  EXPECT_EQ(refusalOf({.steps = {{.kind = Size, .argument = 3}}}),
            "steps[0]: the argument must be less than 3, but is 3");
  EXPECT_EQ(refusalOf({.steps = {{.kind = Stride, .dimension = 2}}}),
            "steps[0]: the dimension must be less than 2, but is 2");
  EXPECT_EQ(refusalOf({.steps = {{.kind = Scalar}}}),
            "steps[0]: argument 0 ('A') must be a scalar");
  argument(2).type = ElementType::F32;
  EXPECT_EQ(refusalOf({.steps = {{.kind = Scalar, .argument = 2}}}),
            "steps[0]: argument 2 ('n') must be an integer");
}

TEST_F(BundleTest, InconsistentAssumptions) {
  using enum Assumption::Kind;
  EXPECT_EQ(refusalOf({.assumptions = {{.kind = SizeMultiple}}}),
            "assumptions[0]: the value must be positive, but is 0");
  EXPECT_EQ(
      refusalOf(
          {.assumptions = {{.kind = Aligned, .argument = 2, .value = 1}}}),
      "assumptions[0]: argument 2 ('n') must be an array");
  EXPECT_EQ(refusalOf({.assumptions = {{.kind = Disjoint, .other = 2}}}),
            "assumptions[0]: argument 2 ('n') must be an array");
  EXPECT_EQ(refusalOf({.assumptions = {{.kind = SizeAtMost, .dimension = 2}}}),
            "assumptions[0]: the dimension must be less than 2, but is 2");
  EXPECT_EQ(refusalOf({.assumptions = {{.kind = Less}}}),
            "assumptions[0]: a step must be less than 0, but is 0");
}

TEST_F(BundleTest, InconsistentParameters) {
  using enum Parameter::Kind;
  EXPECT_EQ(refusalOf({.parameters = {{.kind = Pointer, .argument = 2}}}),
            "parameters[0]: argument 2 ('n') must be an array");
  EXPECT_EQ(refusalOf({.parameters = {{.kind = TensorMap, .argument = 9}}}),
            "parameters[0]: the argument must be less than 3, but is 9");
  EXPECT_EQ(refusalOf({.parameters = {{.kind = Integer, .step = 4}}}),
            "parameters[0]: a step must be less than 0, but is 4");
  EXPECT_EQ(refusalOf({.parameters = {{.kind = Workspace}}}),
            "parameters[0]: the variant has no workspace");
}

TEST_F(BundleTest, AnOpaqueArgumentHasOnlyAnAddress) {
  argument(0).isOpaque = true;
  variant().parameters = {{.kind = Parameter::Kind::Pointer}};
  variant().assumptions = {{.kind = Assumption::Kind::Aligned, .value = 16},
                           {.kind = Assumption::Kind::Disjoint, .other = 1},
                           {.kind = Assumption::Kind::Disjoint, .argument = 1}};
  EXPECT_EQ(message(verifyBundle(bundle)), "");

  std::string reason =
      "[0]: argument 0 ('A') is opaque, so only its address may be used";
  for (Step::Kind kind : {Step::Kind::Size, Step::Kind::Stride})
    EXPECT_EQ(refusalOf({.steps = {{.kind = kind}}}), "steps" + reason);
  using enum Assumption::Kind;
  for (Assumption::Kind kind : {SizeMultiple, SizeAtMost, StrideMultiple})
    EXPECT_EQ(refusalOf({.assumptions = {{.kind = kind, .value = 1}}}),
              "assumptions" + reason);
  EXPECT_EQ(refusalOf({.parameters = {{.kind = Parameter::Kind::TensorMap}}}),
            "parameters" + reason);
}

TEST_F(BundleTest, InconsistentVariants) {
  EXPECT_EQ(refusalOf({.extraSharedBytes = 0}),
            "extra_shared_step: a step must be less than 0, but is 0");
  EXPECT_EQ(refusalOf({.module = 1}),
            "the module must be less than 1, but is 1");
  EXPECT_EQ(refusalOf({.steps = {{}}, .grid = {{0, 1, 0}}}),
            "grid_steps: a step must be less than 1, but is 1");
  EXPECT_EQ(refusalOf({.workspaceBytes = 0}),
            "workspace_step: a step must be less than 0, but is 0");
  EXPECT_EQ(refusalOf({.block = {32, 33, 1}}),
            "block: the product must be from 1 to 1024, but is 1056");
  EXPECT_EQ(refusalOf({.block = {1, 1, 65}}),
            "block: z must be at most 64, but is 65");
  EXPECT_EQ(refusalOf({.cluster = {2, 0, 1}}),
            "cluster: the product must be from 1 to 8, but is 0");
  manifest().variants.clear();
  EXPECT_EQ(message(verifyBundle(bundle)),
            "kernels[0].variants: a kernel needs at least one");
}

TEST_F(BundleTest, KernelNames) {
  EXPECT_EQ(message(findKernel(Bundle(), "")), "there is no kernel to run");
  bundle.kernels.push_back(manifest());
  EXPECT_EQ(message(verifyBundle(bundle)),
            "kernels[1].name: an earlier kernel is also called 'k'");
  bundle.kernels[1].name = "j";
  EXPECT_EQ(&llvm::cantFail(findKernel(bundle, "j")), &bundle.kernels[1]);
  EXPECT_EQ(message(findKernel(bundle, "")),
            "there are several kernels; name one of: k, j");
  EXPECT_EQ(message(findKernel(bundle, "i")),
            "there is no kernel 'i'; name one of: k, j");
}
