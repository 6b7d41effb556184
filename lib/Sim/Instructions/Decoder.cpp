//===- Decoder.cpp - Takes one statement apart ----------------------------===//

#include "Instructions/Decoder.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace tilering::sim {

using Kind = ptx::Operand::Kind;

Decoder::Decoder(const ptx::Statement &statement, StringRef modifierText,
                 SymbolTable &symbols, ptx::Target target)
    : statement(statement), symbols(symbols), target(target),
      operands(statement.operands) {
  modifierText.split(modifiers, '.', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
}

Action Decoder::fail(const Twine &message) {
  if (!failure)
    failure = message.str();
  return {};
}

Expected<Instruction> Decoder::finish(Action action, unsigned index,
                                      SmallVectorImpl<unsigned> &successors) {
  bool computes = !writes.empty() && addresses.empty();
  Instruction instruction{.action = std::move(action),
                          .rendezvous = rendezvous,
                          .line = statement.line,
                          .origin = statement.origin,
                          .opcode = statement.opcode,
                          .purpose = purpose.value_or(
                              computes ? Purpose::Compute : Purpose::Control),
                          .reads = reads.takeVector(),
                          .writes = writes.takeVector(),
                          .addresses = addresses.takeVector()};
  if (statement.guard)
    instruction.guard = toSource(*statement.guard, Type::Pred);
  if (!modifiers.empty())
    fail("unknown modifier '." + modifiers.front() + "'");
  if (!operands.empty())
    fail("too many operands");
  if (failure)
    return makeError(CUDA_ERROR_INVALID_PTX, "PTX line {0}: {1} in '{2}'",
                     statement.line, *failure, statement.opcode);
  append_range(successors, labels);
  if (fallsThrough)
    successors.push_back(index + 1);
  return instruction;
}

//===----------------------------------------------------------------------===//
// Modifiers
//===----------------------------------------------------------------------===//

bool Decoder::accept(StringRef modifier) {
  StringRef *found = find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

bool Decoder::acceptAny(ArrayRef<StringRef> choices) {
  return any_of(choices, [&](StringRef choice) { return accept(choice); });
}

void Decoder::expectAny(ArrayRef<StringRef> choices) {
  if (!acceptAny(choices))
    fail(Twine("expected ") + (choices.size() > 1 ? "one of ." : ".") +
         join(choices, ", ."));
}

std::optional<Type> Decoder::peekType() const {
  for (StringRef modifier : modifiers)
    if (std::optional<Type> type = parseType(modifier))
      return type;
  return std::nullopt;
}

Type Decoder::expectType(ArrayRef<Type> allowed) {
  std::optional<Type> type = peekType();
  if (type && is_contained(allowed, *type)) {
    accept(getName(*type));
    return *type;
  }
  auto names = map_range(allowed, [](Type each) { return getName(each); });
  fail("expected a type among ." + join(names, ", ."));
  return allowed.front();
}

Dim3 Decoder::expectMatrixShape() {
  for (StringRef modifier : modifiers) {
    StringRef rest = modifier;
    Dim3 shape = {};
    auto parse = [&](StringRef letter, uint32_t &extent) {
      return rest.consume_front(letter) && !rest.consumeInteger(10, extent);
    };
    if (parse("m", shape[0]) && parse("n", shape[1]) && parse("k", shape[2]) &&
        rest.empty()) {
      accept(modifier);
      return shape;
    }
  }
  fail("expected a shape");
  return {};
}

Space Decoder::acceptSpace(ArrayRef<Space> allowed) {
  for (StringRef modifier : modifiers) {
    Space space =
        StringSwitch<Space>(modifier)
            .Case("global", Space::Global)
            .Case("const", Space::Const)
            .Case("local", Space::Local)
            .Cases({"param", "param::entry", "param::func"}, Space::Param)
            .Cases({"shared", "shared::cta"}, Space::Shared)
            .Case("shared::cluster", Space::ClusterShared)
            .Default(Space::Generic);
    if (space == Space::Generic)
      continue;
    if (!is_contained(allowed, space))
      fail("the state space cannot be ." + modifier);
    accept(modifier);
    return space;
  }
  if (!is_contained(allowed, Space::Generic))
    fail("expected a state space");
  return Space::Generic;
}

std::optional<RoundingMode> Decoder::acceptRounding() {
  return acceptChoice<RoundingMode>({{"rn", nearestEven},
                                     {"rz", RoundingMode::TowardZero},
                                     {"rm", RoundingMode::TowardNegative},
                                     {"rp", RoundingMode::TowardPositive}});
}

std::optional<Reduction::Kind> Decoder::acceptReductionKind() {
  using enum Reduction::Kind;
  return acceptChoice<Reduction::Kind>({{"add", Add},
                                        {"min", Min},
                                        {"max", Max},
                                        {"inc", Inc},
                                        {"dec", Dec},
                                        {"and", And},
                                        {"or", Or},
                                        {"xor", Xor}});
}

Reduction::Kind Decoder::expectReductionKind() {
  std::optional<Reduction::Kind> kind = acceptReductionKind();
  if (!kind)
    fail("expected an operation");
  return kind.value_or(Reduction::Kind::Add);
}

unsigned Decoder::acceptVectorLength() {
  return acceptChoice<unsigned>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1);
}

std::optional<Scope> Decoder::acceptScope() {
  return acceptChoice<Scope>({{"cta", Scope::Block},
                              {"cluster", Scope::Cluster},
                              {"gpu", Scope::Grid},
                              {"sys", Scope::Grid}});
}

Ordering Decoder::acceptOrdering(ArrayRef<StringRef> orders,
                                 Ordering fallback) {
  Scope scope = acceptScope().value_or(fallback.scope);
  for (StringRef order : orders) {
    if (!accept(order))
      continue;
    bool doesBoth = order == "acq_rel" || order == "sc";
    // Such as `.volatile`, which is `.relaxed.sys`.
    return {scope == Scope::None ? Scope::Grid : scope,
            doesBoth || order == "acquire", doesBoth || order == "release"};
  }
  return {scope, fallback.acquires, fallback.releases};
}

void Decoder::acceptCacheHint() {
  if (!accept("L2::cache_hint") || operands.empty())
    return;
  toSource(operands.consume_back(), Type::B64);
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

const ptx::Operand *Decoder::peek(unsigned ahead) const {
  return ahead < operands.size() ? &operands[ahead] : nullptr;
}

bool Decoder::nextIs(Kind kind, unsigned ahead) const {
  return peek(ahead) && peek(ahead)->kind == kind;
}

bool Decoder::nextIsPredicate() {
  return nextIs(Kind::Name) && resolve(*peek()).type == Type::Pred;
}

const ptx::Operand &Decoder::next() {
  if (!operands.empty())
    return operands.consume_front();
  fail("too few operands");
  static const ptx::Operand placeholder;
  return placeholder;
}

ArrayRef<ptx::Operand> Decoder::nextVector(unsigned count) {
  const ptx::Operand &operand = next();
  ArrayRef<ptx::Operand> elements = operand.kind == Kind::Vector
                                        ? ArrayRef(operand.elements)
                                        : ArrayRef(operand);
  if (elements.size() != count)
    fail(formatv("expected a vector of {0}, but found {1}", count,
                 elements.size()));
  return elements;
}

SymbolTable::Value Decoder::resolve(const ptx::Operand &operand) {
  if (operand.kind != Kind::Name)
    fail("expected a register");
  else if (auto value = symbols.lookUpValue(operand, statement.scope))
    return *value;
  else
    fail("unknown name '" + operand.name + operand.component + "'");
  return {symbols.getSink(), Type::B64};
}

void Decoder::checkType(const ptx::Operand &operand, Type declared, Type used) {
  if (getBitWidth(declared) < getBitWidth(used) ||
      (declared == Type::Pred) != (used == Type::Pred))
    fail(formatv("'{0}' is .{1}, but is used as .{2}", operand.name,
                 getName(declared), getName(used)));
}

Register Decoder::toResult(const ptx::Operand &operand, Type type) {
  if (operand.name == "_")
    return symbols.getSink();
  SymbolTable::Value value = resolve(operand);
  if (!value.isWritable || operand.isNegated || operand.value != 0)
    fail("'" + operand.name + "' cannot be written");
  checkType(operand, value.type, type);
  writes.insert(value.reg);
  return value.reg;
}

static Source makeSource(Register reg, Type type) {
  unsigned width = getBitWidth(type);
  uint64_t sign = isSigned(type) ? uint64_t{1} << (width - 1) : 0;
  return {reg, maskTrailingOnes<uint64_t>(width), sign, sign};
}

Source Decoder::constant(uint64_t value, Type type) {
  return makeSource(symbols.getConstant(value), type);
}

Source Decoder::toSource(const ptx::Operand &operand, Type type) {
  if (operand.isLiteral()) {
    std::optional<uint64_t> bits = operand.getBitsAs(type);
    if (!bits)
      fail("a literal is not of type ." + getName(type));
    return constant(bits.value_or(0), type);
  }
  SymbolTable::Value value = resolve(operand);
  checkType(operand, value.type, type);
  if (value.isWritable && operand.value != 0)
    fail("a register takes an offset only as an address");
  reads.insert(value.reg);
  Source source = makeSource(value.reg, type);
  if (operand.isNegated && type != Type::Pred)
    fail("only a predicate can be negated");
  source.flip ^= operand.isNegated;
  return source;
}

std::pair<Register, Register> Decoder::resultPair(Type first, Type second) {
  if (!nextIs(Kind::Pair))
    return {result(first), symbols.getSink()};
  ArrayRef<ptx::Operand> pair = next().elements;
  return {toResult(pair[0], first), toResult(pair[1], second)};
}

SmallVector<Register> Decoder::results(Type type, unsigned count) {
  SmallVector<Register> registers;
  for (const ptx::Operand &element : nextVector(count))
    registers.push_back(toResult(element, type));
  return registers;
}

SmallVector<Source> Decoder::sources(Type type, unsigned count) {
  SmallVector<Source> values;
  for (const ptx::Operand &element : nextVector(count))
    values.push_back(toSource(element, type));
  return values;
}

SmallVector<Register> Decoder::sourceRegisters(Type type, unsigned count) {
  return map_to_vector(sources(type, count),
                       [](const Source &source) { return source.reg; });
}

int64_t Decoder::immediate() {
  const ptx::Operand &operand = next();
  if (operand.kind != Kind::Integer)
    fail("expected an integer literal");
  return static_cast<int64_t>(operand.value);
}

Address Decoder::toAddress(const ptx::Operand &operand, Space space,
                           size_t numParts) {
  if (operand.kind != Kind::Address || operand.elements.size() != numParts) {
    fail(numParts == 1 ? "expected an address"
                       : "expected a tensor map and coordinates");
    return {};
  }
  const ptx::Operand &base = operand.elements.front();
  if (base.kind == Kind::Integer) {
    Source literal = constant(base.value, Type::U64);
    addresses.insert(literal.reg);
    return {space, literal};
  }
  SymbolTable::Value value = resolve(base);
  reads.insert(value.reg);
  addresses.insert(value.reg);
  checkType(base, value.type, Type::B32);
  Type type = getBitWidth(value.type) == 64 ? Type::U64 : Type::U32;
  // The parameters of a call lie in local memory.
  if (space == Space::Generic ||
      (space == Space::Param && value.space == Space::Local))
    space = value.space;
  // LLVM also reads them through the address that `mov` gave, as ptxas allows.
  if (space == Space::Param && value.isWritable && symbols.isInDeviceFunction())
    space = Space::Local;
  // A variable's address already includes the offset.
  return {space, makeSource(value.reg, type),
          value.isWritable ? base.value : 0};
}

std::pair<Address, SmallVector<Source>> Decoder::tensorAddress(unsigned rank) {
  const ptx::Operand &operand = next();
  Address map = toAddress(operand, Space::Generic, 2);
  SmallVector<Source> coordinates;
  if (!failure)
    for (const ptx::Operand &element : operand.elements.back().elements)
      coordinates.push_back(toSource(element, Type::S32));
  if (coordinates.size() != rank)
    fail("expected " + Twine(rank) + " coordinates");
  return {map, coordinates};
}

unsigned Decoder::toLabel(StringRef name) {
  std::optional<unsigned> index = symbols.lookUpLabel(name, statement.scope);
  if (!index)
    fail("unknown label '" + name + "'");
  return labels.emplace_back(index.value_or(0));
}

unsigned Decoder::label() { return toLabel(next().name); }

SmallVector<unsigned> Decoder::labelList() {
  StringRef list = next().name;
  for (StringRef name : symbols.lookUpBranchTargets(list, statement.scope))
    toLabel(name);
  if (labels.empty())
    fail("unknown list of branch targets '" + list + "'");
  return labels;
}

const ptx::Function *Decoder::function() {
  StringRef name = next().name;
  const ptx::Function *found = symbols.lookUpFunction(name);
  if (!found)
    fail("unknown function '" + name + "'");
  return found;
}

Slot Decoder::toSlot(const ptx::Operand &operand) {
  SymbolTable::Value value = resolve(operand);
  bool isInMemory = value.space == Space::Local;
  if ((!isInMemory && !value.isWritable) || operand.isNegated ||
      operand.value != 0)
    fail("expected a register or the parameter of a call");
  return {value.reg,
          isInMemory ? value.size : divideCeil(getBitWidth(value.type), 8),
          isInMemory};
}

ArrayRef<ptx::Operand> Decoder::nextList() {
  return nextIs(Kind::List) ? ArrayRef(next().elements)
                            : ArrayRef<ptx::Operand>();
}

std::vector<Slot> Decoder::resultSlots() {
  std::vector<Slot> slots;
  for (const ptx::Operand &operand : nextList())
    if (!slots.emplace_back(toSlot(operand)).isInMemory)
      writes.insert(slots.back().reg);
  return slots;
}

std::vector<Slot> Decoder::argumentSlots(ArrayRef<ptx::Formal> formals) {
  std::vector<Slot> slots;
  for (auto [index, operand] : enumerate(nextList())) {
    if (!operand.isLiteral()) {
      reads.insert(slots.emplace_back(toSlot(operand)).reg);
      continue;
    }
    // A literal takes the size of its parameter.
    uint64_t size =
        index < formals.size() ? std::min<uint64_t>(formals[index].size, 8) : 8;
    Type type = size == 8 ? Type::B64 : Type::B32;
    if (operand.kind != Kind::Integer)
      type = size == 8 ? Type::F64 : Type::F32;
    slots.push_back({toSource(operand, type).reg, size, /*isInMemory=*/false});
  }
  return slots;
}

//===----------------------------------------------------------------------===//
// Rendezvous
//===----------------------------------------------------------------------===//

Source Decoder::memberMask() {
  rendezvous = {source(Type::B32)};
  return rendezvous->members;
}

void Decoder::barrierMask() {
  rendezvous = {.members = source(Type::B32),
                .spansInstructions = true,
                .ordersMemory = true};
}

void Decoder::gatherLiveLanes(bool isAligned) {
  rendezvous = {.members = constant(allLanes, Type::B32),
                .spansInstructions = !isAligned,
                .isAligned = isAligned};
}

void Decoder::expectSyncAligned(bool spansWarpgroup) {
  expect("sync");
  expect("aligned");
  rendezvous = {.members = constant(allLanes, Type::B32),
                .needsWholeWarp = true,
                .isAligned = true,
                .spansWarpgroup = spansWarpgroup};
}

} // namespace tilering::sim
