//===- StepTest.cpp - The integer program of a launch ---------------------===//

#include "Fixture.h"

using namespace tilering;
using namespace tilering::test;
using enum Step::Kind;

namespace {
class StepTest : public KernelTest {
protected:
  /// Returns the value that the kernel receives, or the error.
  std::string evaluate(Step step) {
    addParameter({.kind = Parameter::Kind::Integer, .step = addStep(step)});
    std::string result = launch();
    if (result.empty())
      result =
          std::to_string(static_cast<int64_t>(gpu.launches.back().getWord(0)));
    variant().steps.clear();
    variant().parameters.clear();
    gpu.parameterBytes.clear();
    return result;
  }

  std::string evaluate(Step::Kind kind, int64_t lhs, int64_t rhs) {
    return evaluate(
        {.kind = kind, .lhs = addConstant(lhs), .rhs = addConstant(rhs)});
  }
};
} // namespace

TEST_F(StepTest, Inputs) {
  values[1] = matrix(base, {3, 5}, {int64_t{1} << 33, 1});
  values[2].bits = 0xfffffffe;
  EXPECT_EQ(evaluate({.kind = Constant, .value = -9}), "-9");
  EXPECT_EQ(evaluate({.kind = Scalar, .argument = 2}), "-2");
  EXPECT_EQ(evaluate({.kind = Size, .argument = 1, .dimension = 1}), "5");
  EXPECT_EQ(evaluate({.kind = Stride, .argument = 1}), "8589934592");
  EXPECT_EQ(evaluate({.kind = SmCount}), "132");
}

TEST_F(StepTest, Arithmetic) {
  EXPECT_EQ(evaluate(Add, -7, 2), "-5");
  EXPECT_EQ(evaluate(Sub, -7, 2), "-9");
  EXPECT_EQ(evaluate(Mul, -7, 2), "-14");
  EXPECT_EQ(evaluate(Div, -7, 2), "-3");
  EXPECT_EQ(evaluate(Rem, -7, 2), "-1");
  EXPECT_EQ(evaluate(Rem, INT64_MIN, -1), "0");
  EXPECT_EQ(evaluate(CeilDiv, -7, 2), "-3");
  EXPECT_EQ(evaluate(CeilDiv, 7, 2), "4");
  EXPECT_EQ(evaluate(CeilDiv, 0, 2), "0");
  EXPECT_EQ(evaluate(CeilDiv, INT64_MAX, INT64_MAX), "1");
  EXPECT_EQ(evaluate(Min, -7, 2), "-7");
  EXPECT_EQ(evaluate(Max, -7, 2), "2");
}

TEST_F(StepTest, Overflow) {
  EXPECT_EQ(evaluate(Add, INT64_MAX, 1),
            "add(9223372036854775807, 1) overflows 64 bits");
  for (Step::Kind kind : {Mul, Div, CeilDiv})
    EXPECT_THAT(evaluate(kind, INT64_MIN, -1),
                testing::EndsWith("overflows 64 bits"));
  EXPECT_THAT(evaluate(Sub, INT64_MIN, 1),
              testing::EndsWith("overflows 64 bits"));
}

TEST_F(StepTest, DivisionByZero) {
  EXPECT_EQ(evaluate(Div, 1, 0), "div(1, 0) divides by zero");
  EXPECT_EQ(evaluate(Rem, 1, 0), "rem(1, 0) divides by zero");
  EXPECT_EQ(evaluate(CeilDiv, 1, 0), "ceil_div(1, 0) divides by zero");
}

TEST_F(StepTest, AGuardExplainsADivisionByZero) {
  values[2].bits = 0;
  unsigned zero = addConstant(0);
  unsigned n = addStep({.kind = Scalar, .argument = 2});
  unsigned quotient = addStep({.kind = Div, .lhs = zero, .rhs = n});
  variant().assumptions = {
      {.kind = Assumption::Kind::Less, .lhs = quotient, .rhs = quotient},
      {.kind = Assumption::Kind::Less, .lhs = zero, .rhs = n}};
  EXPECT_EQ(launch(), "0 must be less than n, but they are 0 and 0");
}

TEST_F(StepTest, AMessageStaysShort) {
  unsigned step = addConstant(1);
  for (int i = 0; i < 64; ++i)
    step = addStep({.kind = Add, .lhs = step, .rhs = step});
  std::string error = launch();
  EXPECT_THAT(error, testing::StartsWith("add(add(add(add(..., ...), "));
  EXPECT_LT(error.size(), 200U);
}
