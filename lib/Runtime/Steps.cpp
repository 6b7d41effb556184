//===- Steps.cpp - The integer program of a variant -----------------------===//

#include "Steps.h"

#include "BundleSchema.h"
#include "tilering/Runtime/Error.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;

static bool isDivision(Step::Kind kind) {
  using enum Step::Kind;
  return is_contained({Div, Rem, CeilDiv}, kind);
}

/// Returns nothing on overflow. A divisor must not be zero.
static std::optional<int64_t> combine(Step::Kind kind, int64_t lhs,
                                      int64_t rhs) {
  using enum Step::Kind;
  if (isDivision(kind) && divideSignedWouldOverflow(lhs, rhs))
    return kind == Rem ? std::optional<int64_t>(0) : std::nullopt;
  // `checkedAdd` and its like take several times as long.
  int64_t result = 0;
  switch (kind) {
  case Add:
    return AddOverflow(lhs, rhs, result) ? std::nullopt : std::optional(result);
  case Sub:
    return SubOverflow(lhs, rhs, result) ? std::nullopt : std::optional(result);
  case Mul:
    return MulOverflow(lhs, rhs, result) ? std::nullopt : std::optional(result);
  case Div:
    return lhs / rhs;
  case Rem:
    return lhs % rhs;
  case CeilDiv:
    return divideCeilSigned(lhs, rhs);
  case Min:
    return std::min(lhs, rhs);
  case Max:
    return std::max(lhs, rhs);
  default:
    llvm_unreachable("the step has no operands");
  }
}

/// A stride that no element uses is exempt from every check, so the kernel gets
/// one that passes them all in place of the caller's.
static int64_t getStride(const Argument &argument, const ArgumentValue &array,
                         unsigned dimension) {
  if (array.usesStride(dimension))
    return array.strides[dimension];
  return argument.strides[dimension].value_or(0);
}

Error tilering::evaluateSteps(ArrayRef<Step> steps,
                              ArrayRef<Argument> arguments,
                              ArrayRef<ArgumentValue> values, unsigned smCount,
                              const GivenGrid &grid,
                              SmallVectorImpl<int64_t> &results) {
  using enum Step::Kind;
  for (auto [position, step] : enumerate(steps)) {
    std::optional<int64_t> result;
    switch (step.kind) {
    case Constant:
      result = step.value;
      break;
    case Scalar:
      result = SignExtend64(values[step.argument].bits,
                            8 * getByteWidth(values[step.argument].type));
      break;
    case Size:
      result = values[step.argument].sizes[step.dimension];
      break;
    case Stride:
      result = getStride(arguments[step.argument], values[step.argument],
                         step.dimension);
      break;
    case SmCount:
      result = smCount;
      break;
    case Grid:
      assert(grid && "the caller has checked that there is a grid");
      result = (*grid)[step.dimension];
      break;
    default:
      if (isDivision(step.kind) && results[step.rhs] == 0)
        return makeError("{0} divides by zero",
                         describeStep(steps, arguments, position));
      result = combine(step.kind, results[step.lhs], results[step.rhs]);
    }
    if (!result)
      return makeError("{0} overflows 64 bits",
                       describeStep(steps, arguments, position));
    results.push_back(*result);
  }
  return Error::success();
}

static std::string describeToDepth(ArrayRef<Step> steps,
                                   ArrayRef<Argument> arguments,
                                   const Step &step, unsigned depth) {
  using enum Step::Kind;
  auto getArgumentName = [&] {
    const std::string &name = arguments[step.argument].name;
    return name.empty() ? "arg" + std::to_string(step.argument) : name;
  };
  StringRef kind = schema::getSpelling(step.kind);
  switch (step.kind) {
  case Constant:
    return std::to_string(step.value);
  case Scalar:
    return getArgumentName();
  case Size:
  case Stride:
    return formatv("{0}({1}, {2})", kind, getArgumentName(), step.dimension);
  case SmCount:
    return kind.str();
  case Grid:
    return formatv("{0}({1})", kind, step.dimension);
  default:
    if (depth == 0)
      return "...";
    return formatv(
        "{0}({1}, {2})", kind,
        describeToDepth(steps, arguments, steps[step.lhs], depth - 1),
        describeToDepth(steps, arguments, steps[step.rhs], depth - 1));
  }
}

std::string tilering::describeStep(ArrayRef<Step> steps,
                                   ArrayRef<Argument> arguments,
                                   size_t position) {
  // Steps share operands, so the full text can be exponentially long.
  return describeToDepth(steps, arguments, steps[position], /*depth=*/4);
}
