//===- Rounded.cpp - Arithmetic with modifiers ----------------------------===//

#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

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

/// LLVM would fold or fuse the intrinsics of some of these forms.
static Value emitInstruction(ImplicitLocOpBuilder &b, tile::RoundedOp op,
                             ValueRange inputs) {
  // PTX has no `.NaN` for f64, where no modifier changes an extremum either.
  Type type = inputs.front().getType();
  if (type.isF64() && op.getKind() == RoundedKind::Maximum)
    return arith::MaximumFOp::create(b, inputs[0], inputs[1]);
  if (type.isF64() && op.getKind() == RoundedKind::Minimum)
    return arith::MinimumFOp::create(b, inputs[0], inputs[1]);

  std::string constraint = type.isF32() ? "f" : "d";
  std::string text = getInstruction(op) + " $0", constraints = "=" + constraint;
  for (size_t number : llvm::seq_inclusive<size_t>(1, inputs.size())) {
    text += ", $" + std::to_string(number);
    constraints += "," + constraint;
  }
  return LLVM::InlineAsmOp::create(
             b, type, inputs, text + ";", constraints,
             /*has_side_effects=*/false, /*is_align_stack=*/false,
             LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
             /*operand_attrs=*/nullptr)
      .getRes();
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
