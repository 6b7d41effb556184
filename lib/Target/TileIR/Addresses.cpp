//===- Addresses.cpp - How pointers are computed --------------------------===//

#include "Addresses.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;
using enum Opcode;

static constexpr size_t maxSteps = 32;

static bool isMadeBy(const Value *value, Opcode opcode) {
  return value->definition && value->definition->is(opcode);
}

/// Follows the first operands of the ops that have one of the `opcodes`.
static const Value *skip(const Value *value, ArrayRef<Opcode> opcodes) {
  for (size_t steps = 0; steps < maxSteps && value->definition &&
                         is_contained(opcodes, value->definition->info->opcode);
       ++steps)
    value = value->definition->operands.front();
  return value;
}

const Value *tileir::skipFacts(const Value *value) {
  return skip(value, Assume);
}

static std::optional<Uniform> matchUniform(const Value *value) {
  value = skip(value, {Assume, Broadcast, ExtI, Reshape});
  unsigned width = value->type->element->getWidth();
  if (isMadeBy(value, Constant) && width >= 8 && isSplat(*value->definition))
    if (uint64_t bits = getConstantBits(*value->definition, 0);
        bits >> (width - 1) == 0)
      return Uniform{.constant = static_cast<int64_t>(bits)};
  if (value->type->isScalar())
    return Uniform{value};
  return std::nullopt;
}

/// Returns, from left to right, the values that ops of `opcode` combine.
static Values flatten(const Value *root, Opcode opcode) {
  Values leaves, pending = {root};
  while (!pending.empty()) {
    const Value *value = pending.pop_back_val();
    if (isMadeBy(value, opcode) && leaves.size() + pending.size() < maxSteps)
      append_range(pending, reverse(value->definition->operands));
    else
      leaves.push_back(value);
  }
  return leaves;
}

static Address::Term matchTerm(const Value *term) {
  if (!isMadeBy(term, MulI))
    return {term, std::nullopt};
  const Values &factors = term->definition->operands;
  if (std::optional<Uniform> stride = matchUniform(factors[1]))
    return {skipFacts(factors[0]), stride};
  return {term, std::nullopt};
}

Address::Address(const Value *pointer) {
  for (base = skip(pointer, {Assume, Broadcast, Reshape});
       isMadeBy(base, Offset) && terms.size() < maxSteps;
       base =
           skip(base->definition->operands[0], {Assume, Broadcast, Reshape})) {
    const Value *offset = skipFacts(base->definition->operands[1]);
    // Narrower arithmetic may wrap, where an index times a stride does not.
    if (offset->type->element->kind != Type::I64) {
      terms.insert(terms.begin(), {offset, std::nullopt});
      continue;
    }
    for (auto [position, term] : enumerate(flatten(offset, AddI)))
      terms.insert(terms.begin() + position, matchTerm(term));
  }
}

static SmallVector<Uniform> merge(ArrayRef<int64_t> known,
                                  ArrayRef<const Value *> operands) {
  SmallVector<Uniform> merged;
  for (int64_t number : known)
    merged.push_back(number == Type::dynamic
                         ? *matchUniform(operands.consume_front())
                         : Uniform{.constant = number});
  return merged;
}

Extents tileir::getViewExtents(const Op &view) {
  return {merge(view.getType().shape, view.indices),
          merge(view.getType().strides, view.strides)};
}

/// Returns `size` if `condition` is that `index` is from 0 to less than that.
static std::optional<Uniform> matchBound(const Value *condition,
                                         const Value *index) {
  const Op *compare = condition->definition;
  if (!isMadeBy(condition, CmpI) || compare->get(Key::IsSigned) ||
      compare->get<Predicate>(Key::Predicate) != Predicate::Less ||
      skipFacts(compare->operands[0]) != index)
    return std::nullopt;
  return matchUniform(compare->operands[1]);
}

std::optional<IndexedAccess> tileir::matchIndexedAccess(const Op &access) {
  const Value *pointer = access.operands.front();
  Address address(pointer);
  if (!access.mask || address.terms.empty())
    return std::nullopt;
  IndexedAccess indexed{.base = address.base,
                        .conditions = flatten(access.mask, AndI)};
  for (const Address::Term &term : address.terms) {
    const auto *bound =
        find_if(indexed.conditions, [&](const Value *condition) {
          return matchBound(condition, term.index);
        });
    if (!term.stride || bound == indexed.conditions.end() ||
        term.index->type->shape != pointer->type->shape)
      return std::nullopt;
    indexed.extents.sizes.push_back(*matchBound(*bound, term.index));
    indexed.extents.strides.push_back(*term.stride);
    indexed.indices.push_back(term.index);
    indexed.conditions.erase(bound);
  }
  return indexed;
}
