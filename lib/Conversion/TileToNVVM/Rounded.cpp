//===- Rounded.cpp - Arithmetic with modifiers ----------------------------===//

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/Patterns.h"

using namespace mlir;
using namespace tilering;
using tile::RoundedKind;
using tile::Rounding;

static StringRef getModifier(Rounding rounding) {
  switch (rounding) {
  case Rounding::Nearest:
    return ".rn";
  case Rounding::Zero:
    return ".rz";
  case Rounding::Down:
    return ".rm";
  case Rounding::Up:
    return ".rp";
  case Rounding::Approx:
    return ".approx";
  case Rounding::Full:
    return ".full";
  }
  llvm_unreachable("unknown rounding");
}

static std::string getInstruction(tile::RoundedOp op) {
  StringRef name = stringifyRoundedKind(op.getKind());
  std::string text = op.isExtremum()
                         ? name.take_front(3).str()
                         : (name + getModifier(op.getRounding())).str();
  if (op.getFlush())
    text += ".ftz";
  if (op.getKind() == RoundedKind::Maximum ||
      op.getKind() == RoundedKind::Minimum)
    text += ".NaN";
  return text + (getElementTypeOrSelf(op.getType()).isF32() ? ".f32" : ".f64");
}

static Value emitInstruction(ImplicitLocOpBuilder &b, tile::RoundedOp op,
                             ValueRange inputs) {
  // PTX has no `.NaN` for f64, where no modifier changes an extremum either.
  Type type = inputs.front().getType();
  if (type.isF64() && op.getKind() == RoundedKind::Maximum)
    return arith::MaximumFOp::create(b, inputs[0], inputs[1]);
  if (type.isF64() && op.getKind() == RoundedKind::Minimum)
    return arith::MinimumFOp::create(b, inputs[0], inputs[1]);

  return emitFloatInstruction(b, getInstruction(op), inputs);
}

static Results lowerRounded(ThreadBuilder &b, tile::RoundedOp op,
                            Registers<tile::RoundedOp> operands) {
  ArrayRef<ValueRange> inputs = operands.getInputs();
  return {llvm::map_to_vector(llvm::seq(inputs.front().size()), [&](size_t i) {
    return emitInstruction(
        b, op, llvm::map_to_vector(inputs, [&](ValueRange r) { return r[i]; }));
  })};
}

void tilering::addRoundedLowerings(Lowerings &lowerings) {
  lowerings.add(lowerRounded);
}
