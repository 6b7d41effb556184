//===- Arithmetic.cpp - Elementwise ops and products ----------------------===//

#include "Translator.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;
using tile::RoundedKind;
using tileir::Rounding;

template <typename OpT>
static OpT emit(ImplicitLocOpBuilder &b, Type type, ValueRange operands) {
  return OpT::create(b, type, operands);
}

template <typename SignedOp, typename UnsignedOp>
static Value emitBySign(ImplicitLocOpBuilder &b, const SourceOp &op, Type type,
                        ValueRange operands) {
  if (op.get(Key::IsSigned))
    return emit<SignedOp>(b, type, operands);
  return emit<UnsignedOp>(b, type, operands);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

template <typename OpT>
static Value emitWrapping(ImplicitLocOpBuilder &b, const SourceOp &op,
                          Type type, ValueRange operands) {
  auto result = emit<OpT>(b, type, operands);
  using enum arith::IntegerOverflowFlags;
  constexpr arith::IntegerOverflowFlags flags[] = {none, nsw, nuw, nsw | nuw};
  result.setOverflowFlags(flags[op.get<size_t>(Key::Overflow)]);
  return result;
}

static Value emitQuotient(ImplicitLocOpBuilder &b, const SourceOp &op,
                          Type type, ValueRange operands) {
  auto rounding = op.get<Rounding>(Key::Rounding);
  if (rounding == Rounding::Down)
    return emit<arith::FloorDivSIOp>(b, type, operands);
  if (rounding == Rounding::Up)
    return emitBySign<arith::CeilDivSIOp, arith::CeilDivUIOp>(b, op, type,
                                                              operands);
  return emitBySign<arith::DivSIOp, arith::DivUIOp>(b, op, type, operands);
}

static Value emitComparison(ImplicitLocOpBuilder &b, const SourceOp &op,
                            Value lhs, Value rhs) {
  auto row = op.get<size_t>(Key::Predicate);
  if (op.is(Opcode::CmpI)) {
    using enum arith::CmpIPredicate;
    constexpr arith::CmpIPredicate predicates[][2] = {
        {eq, eq}, {ne, ne}, {ult, slt}, {ule, sle}, {ugt, sgt}, {uge, sge}};
    return arith::CmpIOp::create(b, predicates[row][op.get(Key::IsSigned)], lhs,
                                 rhs);
  }
  using enum arith::CmpFPredicate;
  constexpr arith::CmpFPredicate predicates[][2] = {
      {UEQ, OEQ}, {UNE, ONE}, {ULT, OLT}, {ULE, OLE}, {UGT, OGT}, {UGE, OGE}};
  return arith::CmpFOp::create(b, predicates[row][op.get(Key::IsOrdered)], lhs,
                               rhs);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

template <typename OpT>
static Value emitFunction(ImplicitLocOpBuilder &b, Type type,
                          ValueRange operands, bool isApproximate) {
  auto result = emit<OpT>(b, type, operands);
  if (isApproximate)
    result.setFastmath(arith::FastMathFlags::afn);
  return result;
}

/// Emits `OpT` if that rounds as `op` does, and else `kind`.
template <typename OpT>
static Value emitRounded(ImplicitLocOpBuilder &b, const SourceOp &op,
                         RoundedKind kind, ValueRange operands) {
  Type type = operands.front().getType();
  bool isF32 = getElementTypeOrSelf(type).isF32();
  auto rounding = op.get<Rounding>(Key::Rounding);
  bool flushes = isF32 && op.get(Key::FlushToZero);
  // Other types have only the precise forms, which are within the same bounds.
  if (!isF32 && rounding >= Rounding::Approx)
    rounding = Rounding::Nearest;
  if (rounding == (flushes ? Rounding::Approx : Rounding::Nearest))
    return emitFunction<OpT>(b, type, operands, flushes);
  constexpr tile::Rounding roundings[] = {
      tile::Rounding::Nearest, tile::Rounding::Zero,   tile::Rounding::Down,
      tile::Rounding::Up,      tile::Rounding::Approx, tile::Rounding::Full};
  return tile::RoundedOp::create(b, type, kind, operands,
                                 roundings[llvm::to_underlying(rounding)],
                                 flushes);
}

/// Rounds an f32 to the ten bits of mantissa that a tf32 has.
static Value emitTf32(ImplicitLocOpBuilder &b, Value value, Rounding rounding) {
  constexpr int64_t lostBits = 13, half = 1 << (lostBits - 1);
  Type type = tile::withElementType(value.getType(), b.getI32Type());
  auto number = [&](int64_t n) { return emitInteger(b, type, n); };
  Value bits = arith::BitcastOp::create(b, type, value);
  Value bias = number(rounding == Rounding::Zero ? 0 : half);
  if (rounding == Rounding::Nearest) {
    Value kept = arith::ShRUIOp::create(b, bits, number(lostBits));
    Value isOdd = arith::AndIOp::create(b, kept, number(1));
    bias = arith::AddIOp::create(b, isOdd, number(half - 1));
  }
  Value isNan =
      arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, value, value);
  Value biased = arith::AddIOp::create(b, bits, bias);
  bits = arith::SelectOp::create(b, isNan, number(INT32_MAX), biased);
  return arith::BitcastOp::create(
      b, value.getType(), arith::AndIOp::create(b, bits, number(-2 * half)));
}

static Value emitFloatCast(ImplicitLocOpBuilder &b, Value value, Type type,
                           Rounding rounding) {
  auto getWidth = [](Type each) {
    return getElementTypeOrSelf(each).getIntOrFloatBitWidth();
  };
  if (value.getType() == type)
    return value;
  if (getWidth(value.getType()) < getWidth(type))
    return arith::ExtFOp::create(b, type, value);
  if (getWidth(value.getType()) == getWidth(type))
    value = arith::ExtFOp::create(
        b, tile::withElementType(type, b.getF32Type()), value);
  auto narrowed = arith::TruncFOp::create(b, type, value);
  using enum arith::RoundingMode;
  if (rounding != Rounding::Nearest)
    narrowed.setRoundingmode(rounding == Rounding::Zero   ? toward_zero
                             : rounding == Rounding::Down ? downward
                             : rounding == Rounding::Up   ? upward
                                                          : to_nearest_away);
  return narrowed;
}

/// Rounds to a whole number, unless a conversion to an integer would.
static Value emitWhole(ImplicitLocOpBuilder &b, Value value,
                       Rounding rounding) {
  switch (rounding) {
  case Rounding::Nearest:
    return math::RoundEvenOp::create(b, value);
  case Rounding::Away:
    return math::RoundOp::create(b, value);
  case Rounding::Down:
    return math::FloorOp::create(b, value);
  case Rounding::Up:
    return math::CeilOp::create(b, value);
  default:
    return value;
  }
}

static Value emitConversion(ImplicitLocOpBuilder &b, const SourceOp &op,
                            Type type, Value value) {
  auto rounding = op.get<Rounding>(Key::Rounding);
  if (op.is(Opcode::FToI))
    return emitBySign<arith::FPToSIOp, arith::FPToUIOp>(
        b, op, type, emitWhole(b, value, rounding));
  // Folding a conversion to fp8 would overflow, where the op saturates.
  if (op.is(Opcode::IToF))
    value = emitBySign<arith::SIToFPOp, arith::UIToFPOp>(
        b, op,
        op.getType().element->getWidth() == 8
            ? tile::withElementType(type, b.getF32Type())
            : type,
        value);
  value = emitFloatCast(b, value, type, rounding);
  return op.getType().element->kind == SourceType::TF32
             ? emitTf32(b, value, rounding)
             : value;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Value Translator::translateElementwise(const SourceOp &op) {
  Values operands = flatten(op.operands);
  Type type = convertTile(op.getType());
  bool isApproximate = op.get(Key::FlushToZero) ||
                       op.get<Rounding>(Key::Rounding) == Rounding::Approx;
  bool keepsNan = op.get(Key::PropagatesNan);
  using enum Opcode;
  // clang-format off
  switch (op.info->opcode) {
  case AbsF:    return emit<math::AbsFOp>(b, type, operands);
  case AbsI:    return emit<math::AbsIOp>(b, type, operands);
  case AddI:    return emitWrapping<arith::AddIOp>(b, op, type, operands);
  case AndI:    return emit<arith::AndIOp>(b, type, operands);
  case Atan2:   return emit<math::Atan2Op>(b, type, operands);
  case Bitcast: return emit<arith::BitcastOp>(b, type, operands);
  case Ceil:    return emit<math::CeilOp>(b, type, operands);
  case Cos:     return emit<math::CosOp>(b, type, operands);
  case Cosh:    return emit<math::CoshOp>(b, type, operands);
  case FPowI:   return emit<math::FPowIOp>(b, type, operands);
  case Floor:   return emit<math::FloorOp>(b, type, operands);
  case Log:     return emit<math::LogOp>(b, type, operands);
  case Log2:    return emit<math::Log2Op>(b, type, operands);
  case MulI:    return emitWrapping<arith::MulIOp>(b, op, type, operands);
  case NegF:    return emit<arith::NegFOp>(b, type, operands);
  case OrI:     return emit<arith::OrIOp>(b, type, operands);
  case Pow:     return emit<math::PowFOp>(b, type, operands);
  case RemF:    return emit<arith::RemFOp>(b, type, operands);
  case ShLI:    return emitWrapping<arith::ShLIOp>(b, op, type, operands);
  case Sin:     return emit<math::SinOp>(b, type, operands);
  case Sinh:    return emit<math::SinhOp>(b, type, operands);
  case SubI:    return emitWrapping<arith::SubIOp>(b, op, type, operands);
  case Tan:     return emit<math::TanOp>(b, type, operands);
  case TruncI:  return emitWrapping<arith::TruncIOp>(b, op, type, operands);
  case XOrI:    return emit<arith::XOrIOp>(b, type, operands);
  // clang-format on
  case AddF:
    return emitRounded<arith::AddFOp>(b, op, RoundedKind::Add, operands);
  case CmpF:
  case CmpI:
    return emitComparison(b, op, operands[0], operands[1]);
  case DivF:
    return emitRounded<arith::DivFOp>(b, op, RoundedKind::Div, operands);
  case DivI:
    return emitQuotient(b, op, type, operands);
  case Exp:
    return emitFunction<math::ExpOp>(b, type, operands, isApproximate);
  case Exp2:
    return emitFunction<math::Exp2Op>(b, type, operands, isApproximate);
  case ExtI:
    return emitBySign<arith::ExtSIOp, arith::ExtUIOp>(b, op, type, operands);
  case FToF:
  case FToI:
  case IToF:
    return emitConversion(b, op, type, operands[0]);
  case Fma:
    return emitRounded<math::FmaOp>(b, op, RoundedKind::Fma, operands);
  case MaxF:
    return keepsNan ? emitRounded<arith::MaximumFOp>(
                          b, op, RoundedKind::Maximum, operands)
                    : emitRounded<arith::MaxNumFOp>(b, op, RoundedKind::MaxNum,
                                                    operands);
  case MaxI:
    return emitBySign<arith::MaxSIOp, arith::MaxUIOp>(b, op, type, operands);
  case MinF:
    return keepsNan ? emitRounded<arith::MinimumFOp>(
                          b, op, RoundedKind::Minimum, operands)
                    : emitRounded<arith::MinNumFOp>(b, op, RoundedKind::MinNum,
                                                    operands);
  case MinI:
    return emitBySign<arith::MinSIOp, arith::MinUIOp>(b, op, type, operands);
  case MulF:
    return emitRounded<arith::MulFOp>(b, op, RoundedKind::Mul, operands);
  case MulHiI:
    return arith::MulUIExtendedOp::create(b, operands[0], operands[1])
        .getHigh();
  case NegI:
    return emitWrapping<arith::SubIOp>(b, op, type,
                                       {emitInteger(b, type, 0), operands[0]});
  case RemI:
    return emitBySign<arith::RemSIOp, arith::RemUIOp>(b, op, type, operands);
  case Rsqrt:
    return emitFunction<math::RsqrtOp>(b, type, operands, isApproximate);
  case ShRI:
    return emitBySign<arith::ShRSIOp, arith::ShRUIOp>(b, op, type, operands);
  case Sqrt:
    return emitRounded<math::SqrtOp>(b, op, RoundedKind::Sqrt, operands);
  case SubF:
    return emitRounded<arith::SubFOp>(b, op, RoundedKind::Sub, operands);
  case Tanh:
    return emitFunction<math::TanhOp>(b, type, operands, isApproximate);
  default:
    llvm_unreachable("the op is not elementwise");
  }
}

Value Translator::translateConstant(const SourceOp &op) {
  Type element = convertNumber(*op.getType().element);
  auto emitElement = [&](int64_t index, Shape shape) {
    APInt bits(element.getIntOrFloatBitWidth(), getConstantBits(op, index));
    auto type = dyn_cast<FloatType>(element);
    TypedAttr number = type
                           ? TypedAttr(b.getFloatAttr(
                                 type, APFloat(type.getFloatSemantics(), bits)))
                           : b.getIntegerAttr(element, bits);
    return emitBroadcast(b, arith::ConstantOp::create(b, number), shape);
  };
  if (isSplat(op))
    return emitElement(0, op.getType().shape);

  int64_t count = op.getType().getNumElements();
  Value positions =
      tile::IotaOp::create(b, getTileType(count, b.getI32Type()), 0);
  Value tile = emitElement(0, count);
  for (int64_t index : llvm::seq<int64_t>(1, count)) {
    Value isReached =
        arith::CmpIOp::create(b, arith::CmpIPredicate::sge, positions,
                              emitInteger(b, positions.getType(), index));
    tile =
        arith::SelectOp::create(b, isReached, emitElement(index, count), tile);
  }
  return emitReshape(b, tile, op.getType().shape);
}

Value Translator::translateProduct(const SourceOp &op) {
  Values operands = flatten(op.operands);
  // `tile.mma` takes its integers as signed.
  bool areSigned[] = {op.get(Key::IsSigned), op.get(Key::IsRhsSigned)};
  if (op.is(Opcode::MmaI) && !(areSigned[0] && areSigned[1])) {
    for (auto [operand, isSigned] : llvm::zip(operands, areSigned)) {
      Type wide = tile::withElementType(operand.getType(), b.getI16Type());
      operand = isSigned ? Value(arith::ExtSIOp::create(b, wide, operand))
                         : arith::ExtUIOp::create(b, wide, operand);
    }
  }
  auto multiply = [&](ValueRange matrices) -> Value {
    auto mma = emit<tile::MmaOp>(b, matrices.back().getType(), matrices);
    mma.setTf32(op.operands[0]->type->element->kind == SourceType::TF32);
    mma.setFast(op.get(Key::IsFast) &&
                op.operands[0]->type->element->getWidth() == 8);
    return mma;
  };
  Shape shape = op.getType().shape;
  if (shape.size() == 2)
    return multiply(operands);

  Values products;
  Value zero = arith::ConstantIndexOp::create(b, 0);
  for (int64_t batch : llvm::seq(shape[0])) {
    Values start = {arith::ConstantIndexOp::create(b, batch), zero, zero};
    Value product = multiply(llvm::map_to_vector(operands, [&](Value all) {
      Shape matrix = getShape(all).drop_front();
      Type type =
          getTileType({1, matrix[0], matrix[1]}, getElementTypeOrSelf(all));
      return emitReshape(
          b, tile::ExtractOp::create(b, type, all, start, /*scratch=*/Value()),
          matrix);
    }));
    products.push_back(emitReshape(b, product, {1, shape[1], shape[2]}));
  }
  if (products.size() == 1)
    return products.front();
  return tile::ConcatOp::create(b, operands.back().getType(), products, 0,
                                /*scratch=*/Value());
}
