//===- Decoder.h - Takes one statement apart --------------------*- C++ -*-===//
//
// A decoding function consumes the modifiers that it understands, then the
// operands in order, and returns the instruction's action. Whatever it leaves
// over is an error, so no modifier can be ignored by accident. The decoder
// keeps the first error and hands out placeholders after it.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_INSTRUCTIONS_DECODER_H
#define TILERING_LIB_SIM_INSTRUCTIONS_DECODER_H

#include "Instructions/SymbolTable.h"
#include "Machine/Numerics.h"
#include "Machine/Warp.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace tilering::sim {

class Decoder {
public:
  template <typename T>
  using Choices = std::initializer_list<std::pair<llvm::StringRef, T>>;

  /// `modifiers` is the part of the opcode after the instruction's name.
  Decoder(const ptx::Statement &statement, llvm::StringRef modifiers,
          SymbolTable &symbols, ptx::Target target);

  /// Records an error, and returns an action that is never run.
  Action fail(const llvm::Twine &message);

  //===--------------------------------------------------------------------===//
  // Modifiers
  //===--------------------------------------------------------------------===//

  /// Consumes `modifier`, wherever it stands.
  bool accept(llvm::StringRef modifier);
  bool acceptAny(llvm::ArrayRef<llvm::StringRef> choices);
  void expect(llvm::StringRef modifier) { expectAny({modifier}); }
  void expectAny(llvm::ArrayRef<llvm::StringRef> choices);

  template <typename T>
  std::optional<T> acceptChoice(Choices<T> choices) {
    for (const auto &[name, value] : choices)
      if (accept(name))
        return value;
    return std::nullopt;
  }

  template <typename T>
  T expectChoice(Choices<T> choices) {
    if (std::optional<T> value = acceptChoice(choices))
      return *value;
    expectAny(llvm::to_vector(llvm::make_first_range(choices)));
    return choices.begin()->second;
  }

  /// These look at the first modifier that names a type.
  std::optional<Type> peekType() const;
  Type expectType(llvm::ArrayRef<Type> allowed);

  /// Consumes `.mMnNkK`.
  Dim3 expectMatrixShape();
  /// Returns the first state space, which must be allowed, or `Generic`.
  Space acceptSpace(llvm::ArrayRef<Space> allowed);
  std::optional<llvm::RoundingMode> acceptRounding();
  std::optional<Reduction::Kind> acceptReductionKind();
  Reduction::Kind expectReductionKind();
  /// Returns 1 without a `.v2`, `.v4` or `.v8`.
  unsigned acceptVectorLength();
  std::optional<Scope> acceptScope();
  /// Consumes one of `orders` and a scope. Each has its default in `fallback`.
  Ordering acceptOrdering(llvm::ArrayRef<llvm::StringRef> orders,
                          Ordering fallback = {});
  /// Consumes `.L2::cache_hint` and its operand, which is the last.
  void acceptCacheHint();

  //===--------------------------------------------------------------------===//
  // Operands
  //===--------------------------------------------------------------------===//

  /// Returns null past the last operand.
  const ptx::Operand *peek(unsigned ahead = 0) const;
  bool nextIs(ptx::Operand::Kind kind, unsigned ahead = 0) const;
  bool nextIsPredicate();

  Register result(Type type) { return toResult(next(), type); }
  /// Reads `a` or `a|b`.
  std::pair<Register, Register> resultPair(Type first, Type second);
  llvm::SmallVector<Register> results(Type type, unsigned count);
  Source source(Type type) { return toSource(next(), type); }
  llvm::SmallVector<Source> sources(Type type, unsigned count);
  /// For values that move as they are, whatever their type.
  llvm::SmallVector<Register> sourceRegisters(Type type, unsigned count);
  Source constant(uint64_t value, Type type);
  int64_t immediate();
  Address address(Space space) { return toAddress(next(), space, 1); }
  /// Reads `[map, {coordinates}]`.
  std::pair<Address, llvm::SmallVector<Source>> tensorAddress(unsigned rank);
  unsigned label();
  llvm::SmallVector<unsigned> labelList();
  /// Reads the name of a function. Returns null after an error.
  const ptx::Function *function();
  /// Read one side of a call, `(a, b)`, which may be left out if it is empty.
  std::vector<Slot> resultSlots();
  std::vector<Slot> argumentSlots(llvm::ArrayRef<ptx::Formal> formals);

  //===--------------------------------------------------------------------===//
  // Properties of the instruction
  //===--------------------------------------------------------------------===//

  /// Reads a member mask, whose lanes execute the instruction together.
  Source memberMask();
  /// The same, but the lanes may be at different places, and memory is ordered.
  void barrierMask();
  /// Makes the lanes that have not exited execute the instruction together.
  void gatherLiveLanes(bool isAligned);
  /// Consumes `.sync.aligned`: all 32 lanes execute the instruction together.
  void expectSyncAligned(bool spansWarpgroup = false);
  /// By default, an instruction with a result and without an address computes,
  /// and any other controls.
  void setPurpose(Purpose value) { purpose = value; }
  /// Notes that lanes which execute the instruction never reach the next one.
  void endPath() { fallsThrough = statement.guard.has_value(); }
  ptx::Target getTarget() const { return target; }
  SymbolTable &getSymbols() { return symbols; }

  /// Adds to `successors` where lanes can go from the instruction at `index`.
  llvm::Expected<Instruction>
  finish(Action action, unsigned index,
         llvm::SmallVectorImpl<unsigned> &successors);

private:
  const ptx::Operand &next();
  llvm::ArrayRef<ptx::Operand> nextVector(unsigned count);
  SymbolTable::Value resolve(const ptx::Operand &operand);
  void checkType(const ptx::Operand &operand, Type declared, Type used);
  Register toResult(const ptx::Operand &operand, Type type);
  Source toSource(const ptx::Operand &operand, Type type);
  Address toAddress(const ptx::Operand &operand, Space space, size_t numParts);
  llvm::ArrayRef<ptx::Operand> nextList();
  Slot toSlot(const ptx::Operand &operand);
  unsigned toLabel(llvm::StringRef name);

  const ptx::Statement &statement;
  SymbolTable &symbols;
  ptx::Target target;
  llvm::SmallVector<llvm::StringRef, 8> modifiers;
  llvm::ArrayRef<ptx::Operand> operands;
  std::optional<std::string> failure;
  std::optional<Rendezvous> rendezvous;
  std::optional<Purpose> purpose;
  llvm::SmallSetVector<Register, 8> reads;
  llvm::SmallSetVector<Register, 8> writes;
  llvm::SmallSetVector<Register, 2> addresses;
  llvm::SmallVector<unsigned> labels;
  bool fallsThrough = true;
};

/// Maps the name of each instruction, such as `cp.async.bulk`, to its decoding
/// function. The longest name that starts an opcode is taken.
using InstructionSet = llvm::StringMap<Action (*)(Decoder &)>;

void addAddressInstructions(InstructionSet &set);
void addAtomicInstructions(InstructionSet &set);
void addBarrierInstructions(InstructionSet &set);
void addBitInstructions(InstructionSet &set);
void addBulkCopyInstructions(InstructionSet &set);
void addCallInstructions(InstructionSet &set);
void addClusterBarrierInstructions(InstructionSet &set);
void addComparisonInstructions(InstructionSet &set);
void addControlInstructions(InstructionSet &set);
void addConversionInstructions(InstructionSet &set);
void addCopyInstructions(InstructionSet &set);
void addFloatInstructions(InstructionSet &set);
void addIntegerInstructions(InstructionSet &set);
void addMBarrierInstructions(InstructionSet &set);
void addMmaInstructions(InstructionSet &set);
void addMoveInstructions(InstructionSet &set);
void addWarpInstructions(InstructionSet &set);
void addWgmmaInstructions(InstructionSet &set);

//===----------------------------------------------------------------------===//
// Common shapes of actions
//===----------------------------------------------------------------------===//

/// For an instruction whose effect lies outside what the simulator models.
inline Action withoutEffect() {
  return [](Warp &, LaneMask) { return llvm::Error::success(); };
}

/// For an instruction that matters only to the observers of a launch.
template <typename Event, typename... Args>
Action announce(Event event, Args... args) {
  return [=](Warp &warp, LaneMask lanes) {
    warp.notify(event, lanes, args...);
    return llvm::Error::success();
  };
}

/// Calls `body(warp, lane)`, which returns an `Error`, for each lane.
template <typename Body>
Action forEachLane(Body body) {
  return [body = std::move(body)](Warp &warp, LaneMask lanes) -> llvm::Error {
    for (unsigned lane : eachLane(lanes))
      if (llvm::Error error = body(warp, lane))
        return error;
    return llvm::Error::success();
  };
}

/// Sets `result` to `function(sources...)` in each lane.
template <typename Function, typename... Sources>
Action mapLanes(Register result, Function function, Sources... sources) {
  return [=](Warp &warp, LaneMask lanes) {
    Row &row = warp[result];
    for (unsigned lane : eachLane(lanes))
      row[lane] = function(warp.read(sources, lane)...);
    return llvm::Error::success();
  };
}

/// Reads the operands of an instruction that computes one value from others of
/// the given types, which `function` receives extended to 64 bits.
template <typename Function, typename... Types>
Action compute(Decoder &decoder, Type resultType, Function function,
               Types... sourceTypes) {
  Register result = decoder.result(resultType);
  // Braces fix the order in which the operands are read.
  std::tuple sources{decoder.source(sourceTypes)...};
  return std::apply(
      [&](auto... each) { return mapLanes(result, function, each...); },
      sources);
}

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_INSTRUCTIONS_DECODER_H
