//===- LaunchProgram.cpp - Kernel values on the host ----------------------===//

#include "tilering/Analysis/LaunchProgram.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace tilering;
using Kind = Step::Kind;

std::string tilering::describePlace(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return llvm::formatv(" at {0}:{1}:{2}",
                       llvm::sys::path::filename(place.getFilename()),
                       place.getLine(), place.getColumn());
}

unsigned LaunchProgram::add(const Step &step) {
  variant.steps.push_back(step);
  return variant.steps.size() - 1;
}

unsigned LaunchProgram::addConstant(int64_t value) {
  return add({.kind = Kind::Constant, .value = value});
}

std::optional<unsigned> LaunchProgram::addSize(Value array, unsigned dim) {
  std::optional<ArrayWindow> window = ArrayWindow::get(array);
  if (!window || !window->isWhole())
    return std::nullopt;
  return add({.kind = Kind::Size,
              .argument = window->getArgument().getArgNumber(),
              .dimension = dim});
}

void LaunchProgram::requireNonNegativeOperands(Operation *op) {
  for (Value operand : op->getOperands())
    if (getConstantIntValue(operand).value_or(-1) < 0)
      variant.assumptions.push_back(
          {.kind = Assumption::Kind::LessOrEqual,
           .lhs = addConstant(0),
           .rhs = steps.at(operand),
           .reason = "the unsigned operation" + describePlace(op->getLoc())});
}

/// Narrower integers would wrap where the launch's do not.
static bool isWide(Type type) { return type.isIndex() || type.isInteger(64); }

static std::optional<Kind> getBinaryKind(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddIOp) { return Kind::Add; })
      .Case([](arith::SubIOp) { return Kind::Sub; })
      .Case([](arith::MulIOp) { return Kind::Mul; })
      .Case<arith::DivSIOp, arith::DivUIOp>([](auto) { return Kind::Div; })
      .Case<arith::RemSIOp, arith::RemUIOp>([](auto) { return Kind::Rem; })
      .Case<arith::CeilDivSIOp, arith::CeilDivUIOp>(
          [](auto) { return Kind::CeilDiv; })
      .Case<arith::MinSIOp, arith::MinUIOp>([](auto) { return Kind::Min; })
      .Case<arith::MaxSIOp, arith::MaxUIOp>([](auto) { return Kind::Max; })
      .Default(std::nullopt);
}

/// The integer operands of `op` must be translated already.
std::optional<unsigned> LaunchProgram::translateOp(Operation *op) {
  if (std::optional<int64_t> value = getConstantIntValue(op->getResult(0)))
    return addConstant(*value);

  if (isa<tile::MultiprocessorsOp>(op))
    return add({.kind = Kind::SmCount});
  if (auto grid = dyn_cast<tile::GivenGridOp>(op))
    return add({.kind = Kind::Grid,
                .dimension = static_cast<unsigned>(grid.getDim())});
  if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex())
    return addSize(dim.getSource(), *dim.getConstantIndex());
  if (auto count = dyn_cast<tile::CountOp>(op)) {
    std::optional<unsigned> size =
        addSize(count.getPartition(), count.getDim());
    if (!size)
      return std::nullopt;
    int64_t extent =
        count.getPartition().getType().getTileShape()[count.getDim()];
    return add(
        {.kind = Kind::CeilDiv, .lhs = *size, .rhs = addConstant(extent)});
  }

  if (!isWide(op->getResult(0).getType()))
    return std::nullopt;
  if (isa<arith::CeilDivUIOp, arith::DivUIOp, arith::ExtUIOp,
          arith::IndexCastUIOp, arith::MaxUIOp, arith::MinUIOp, arith::RemUIOp>(
          op))
    requireNonNegativeOperands(op);
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op))
    return steps.at(op->getOperand(0));
  if (std::optional<Kind> kind = getBinaryKind(op))
    return add({.kind = *kind,
                .lhs = steps.at(op->getOperand(0)),
                .rhs = steps.at(op->getOperand(1))});
  return std::nullopt;
}

/// Returns the step for `value` if that is a stride of an argument.
static std::optional<Step> findStride(Value value) {
  auto metadata = value.getDefiningOp<memref::ExtractStridedMetadataOp>();
  if (!metadata)
    return std::nullopt;
  std::optional<ArrayWindow> window = ArrayWindow::get(metadata.getSource());
  for (auto [dim, stride] : llvm::enumerate(metadata.getStrides()))
    if (stride == value && window && window->isWhole())
      return Step{.kind = Kind::Stride,
                  .argument = window->getArgument().getArgNumber(),
                  .dimension = static_cast<unsigned>(dim)};
  return std::nullopt;
}

Operation *LaunchProgram::findObstacle(Value root) {
  SmallVector<Value> stack = {root};
  while (!stack.empty()) {
    Value value = stack.back();
    if (steps.contains(value)) {
      stack.pop_back();
      continue;
    }
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      steps[value] =
          add({.kind = Kind::Scalar, .argument = argument.getArgNumber()});
      continue;
    }

    Operation *op = value.getDefiningOp();
    if (std::optional<Step> step = findStride(value)) {
      steps[value] = add(*step);
      continue;
    }
    size_t depth = stack.size();
    for (Value operand : op->getOperands())
      if (operand.getType().isIntOrIndex() && !steps.contains(operand))
        stack.push_back(operand);
    if (stack.size() > depth)
      continue;
    std::optional<unsigned> step = translateOp(op);
    if (!step)
      return op;
    steps[value] = *step;
  }
  return nullptr;
}

FailureOr<unsigned> LaunchProgram::translate(Value value, Operation *user) {
  Operation *op = findObstacle(value);
  if (!op)
    return steps.at(value);
  InFlightDiagnostic error =
      user->emitOpError("needs a value that the launch cannot compute");
  error.attachNote(op->getLoc())
      << "'" << op->getName() << "' is not index arithmetic on arguments";
  return error;
}

bool LaunchProgram::canCheck(tile::AssumeOp assume) {
  if (!isa<tile::KernelOp>(assume->getParentOp()) ||
      !assume.getCondition().getType().isInteger())
    return false;
  if (getConstantIntValue(assume.getCondition()))
    return true;
  auto compare = assume.getCondition().getDefiningOp<arith::CmpIOp>();
  return compare && canCompute(compare.getLhs()) &&
         canCompute(compare.getRhs());
}

bool LaunchProgram::canCompute(Value value) {
  Variant variant;
  return !LaunchProgram(variant).findObstacle(value);
}

bool LaunchProgram::canAlwaysCompute(Value value) {
  Variant variant;
  auto mayBeNegative = [](const Step &step) {
    return step.kind == Kind::Scalar || step.kind == Kind::Sub ||
           step.value < 0;
  };
  return !LaunchProgram(variant).findObstacle(value) &&
         (variant.assumptions.empty() ||
          llvm::none_of(variant.steps, mayBeNegative));
}

LogicalResult LaunchProgram::addAssumption(tile::AssumeOp assume) {
  std::string reason = ("the assumption" + describePlace(assume.getLoc()) +
                        ": " + assume.getMessage())
                           .str();
  if (std::optional<int64_t> known =
          getConstantIntValue(assume.getCondition())) {
    if (*known == 0)
      return assume.emitOpError("never holds: ") << assume.getMessage();
    return success();
  }

  auto compare = assume.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return assume.emitOpError("needs the result of an 'arith.cmpi'");
  FailureOr<unsigned> lhs = translate(compare.getLhs(), assume);
  if (failed(lhs))
    return failure();
  FailureOr<unsigned> rhs = translate(compare.getRhs(), assume);
  if (failed(rhs))
    return failure();

  using enum arith::CmpIPredicate;
  auto is = [&](auto... predicates) {
    return llvm::is_contained({predicates...}, compare.getPredicate());
  };
  if (is(ult, ule, ugt, uge))
    requireNonNegativeOperands(compare);
  if (is(sgt, sge, ugt, uge))
    std::swap(lhs, rhs);
  Assumption::Kind kind = is(eq)   ? Assumption::Kind::Equal
                          : is(ne) ? Assumption::Kind::NotEqual
                          : is(slt, sgt, ult, ugt)
                              ? Assumption::Kind::Less
                              : Assumption::Kind::LessOrEqual;
  variant.assumptions.push_back(
      {.kind = kind, .lhs = *lhs, .rhs = *rhs, .reason = reason});
  return success();
}

LogicalResult LaunchProgram::addAssumption(tile::SameSizeOp op) {
  std::optional<unsigned> lhs = addSize(op.getLhs(), op.getLhsDim());
  std::optional<unsigned> rhs = addSize(op.getRhs(), op.getRhsDim());
  if (!lhs || !rhs)
    return op.emitOpError(
        "needs arguments, not views or arrays chosen at run time");
  variant.assumptions.push_back(
      {.kind = Assumption::Kind::Equal,
       .lhs = *lhs,
       .rhs = *rhs,
       .reason = "'tile.same_size'" + describePlace(op.getLoc())});
  return success();
}
