//===- Coverage.cpp - What we cannot lower --------------------------------===//

#include "Coverage.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;
using enum Opcode;

using Obstacle = std::optional<std::string>;

/// These ops become others in proportion to such a number.
static constexpr int64_t maxListedElements = 1024, maxBatch = 64;
/// The limits of `!tile.partition`.
static constexpr size_t maxRank = 5;
static constexpr int64_t maxElements = 1 << 20;

Obstacle tileir::findObstacle(const Type &type) {
  const Type *number = type.getNumber();
  if (number &&
      is_contained({Type::I4, Type::F4E2M1FN, Type::F8E5M3FNU, Type::F8E8M0FNU},
                   number->kind))
    return ("the type '" + number->getName() + "' is not supported").str();
  if (type.hasTiles() &&
      (type.shape.size() > maxRank || type.getNumElements() > maxElements))
    return "a tile in memory may have at most " + std::to_string(maxRank) +
           " dimensions and " + std::to_string(maxElements) + " elements";
  return std::nullopt;
}

static bool hasRounding(const Op &op, Rounding rounding) {
  using enum Rounding;
  bool isDirected = rounding == Zero || rounding == Down || rounding == Up;
  const Type &result = *op.getType().element;
  switch (op.info->opcode) {
  case DivI:
    return isDirected && (rounding != Down || op.get(Key::IsSigned));
  case Exp:
  case Tanh:
    return rounding == Approx || rounding == Full;
  case FToF:
    if (result.kind == Type::TF32)
      return rounding == Nearest || rounding == Zero || rounding == Away;
    return rounding == Nearest || isDirected || rounding == Away;
  case FToI:
    return rounding != Approx && rounding != Full;
  case IToF:
    return rounding == Nearest;
  default:
    return rounding == Nearest || (isDirected && result.getWidth() >= 32) ||
           (rounding == Approx && (op.is(DivF) || op.is(Sqrt))) ||
           (rounding == Full && op.is(DivF));
  }
}

static Obstacle findAccessObstacle(const Op &op) {
  if (op.get<Scope>(Key::Scope) == Scope::System)
    return "the scope 'sys' is not supported";
  if (op.get<Order>(Key::Order) == Order::Weak && !op.is(AtomicCas) &&
      !op.is(AtomicRmw) && !op.is(AtomicRedView))
    return std::nullopt;
  const Type &place = *op.operands[op.is(StoreView)]->type;
  const Type &number = *place.getNumber();
  if (number.getWidth() < 32 &&
      (op.get<Mode>(Key::Mode) != Mode::AddF || number.getWidth() < 16))
    return ("there is no such atomic access to '" + number.getName() + "'")
        .str();
  if (place.padding > Type::Padding::Zero)
    return "an atomic access can be padded only with zero";
  return std::nullopt;
}

static bool isView(const Value *value) {
  return value->type->kind != Type::Tile && value->type->kind != Type::Token;
}

Obstacle tileir::findObstacle(const Op &op) {
  if (op.info->translation.empty())
    return "it is not supported";
  for (const Value *result : op.results)
    if (Obstacle obstacle = findObstacle(*result->type))
      return obstacle;

  constexpr StringLiteral roundingNames[] = {
      "nearest_even", "zero", "negative_inf",        "positive_inf",
      "approx",       "full", "nearest_int_to_zero", "nearest_away"};
  for (auto [key, number] : op.numbers) {
    if (key == Key::Rounding && !hasRounding(op, static_cast<Rounding>(number)))
      return ("it has no rounding '" + roundingNames[number] + "' to '" +
              op.getType().element->getName() + "'")
          .str();
    if (key == Key::Order)
      return findAccessObstacle(op);
  }

  if (!op.regions.empty() &&
      (any_of(op.operands, isView) || any_of(op.results, isView)))
    return "a view passes through it";
  if (op.is(Constant) && !isSplat(op) &&
      op.getType().getNumElements() > maxListedElements)
    return "it lists more than " + std::to_string(maxListedElements) +
           " elements";
  if ((op.is(MmaF) || op.is(MmaI)) && op.getType().shape.size() == 3 &&
      op.getType().shape[0] > maxBatch)
    return "its batch has more than " + std::to_string(maxBatch) + " matrices";
  if (op.is(PtrToPtr) &&
      *op.getType().getNumber() != *op.operands[0]->type->getNumber())
    return "it changes the type pointed to";
  if (op.is(Print) && any_of(op.operands, [](const Value *value) {
        return value->type->holdsPointers();
      }))
    return "it prints a pointer";
  return std::nullopt;
}
